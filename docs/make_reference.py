"""Print docs/commands.md, from the command's own help."""

from typer.main import get_command
from typer.testing import CliRunner

from videoaesbench.cli import app


def reference():
    sections = ["# Commands\n\n`make docs` generates this page from `--help`."]
    for words in [[], *([name] for name in get_command(app).commands)]:
        shown = CliRunner().invoke(
            app, [*words, "--help"], prog_name="videoaesbench", terminal_width=100
        )
        heading = f"## {words[0]}\n\n" if words else ""
        sections.append(f"{heading}```text\n{shown.stdout.rstrip()}\n```")
    return "\n\n".join(sections) + "\n"


if __name__ == "__main__":
    print(reference(), end="")
