"""The benchmark itself: ask each question, grade the replies, and keep the run."""
