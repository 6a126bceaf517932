"""The paper's construction: videos and notes, to a caption, to questions for people to check."""
