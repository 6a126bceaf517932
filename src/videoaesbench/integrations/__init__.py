"""Tasks for other harnesses, on our loader, frames, prompts and grading."""
