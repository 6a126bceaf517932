"""The taxonomy, and the files that questions and predictions come in."""
