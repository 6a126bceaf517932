"""The demo: 16 questions on four painted clips, with keys that are true by construction.

It is not the official set. `tools/paint_demo` in the repository paints it.
"""

from pathlib import Path

DEMO = Path(__file__).with_name("demo_set") / "questions.jsonl"  # Its clips lie beside it.
