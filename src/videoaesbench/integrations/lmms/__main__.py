"""Print the folder to give lmms-eval as `--include_path`."""

from pathlib import Path

print(Path(__file__).absolute().with_name("task"))
