"""The manual's examples, run as they are written."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from service import KEY, Say
from support import COMMAND, run_command

ROOT = Path(__file__).parents[2]
README = (ROOT / "README.md").read_text()


def blocks(text, heading, language):
    section = text.split(heading)[1].split("\n## ")[0]
    return re.findall(rf"```{language}\n(.*?)```", section, re.DOTALL)


def shell(script):
    path = f"{Path(COMMAND).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        ["sh", "-ec", script], env=os.environ | {"PATH": path}, capture_output=True, text=True
    )


def test_the_examples_that_need_no_model(data, service):
    (commands,) = blocks(README, "## Try it with no model", "sh")
    scripts = blocks(README, "## Try it with no model", "python")
    scripts += blocks((ROOT / "docs" / "python.md").read_text(), "# Python", "python")

    done = shell(commands)

    assert done.returncode == 0, done.stderr
    assert "not the official" in done.stdout
    assert Path("report.html").is_file()
    assert len(scripts) == 3
    subprocess.run([sys.executable, "-c", "\n".join(scripts)], check=True)


def test_rating_videos_and_checking_the_model_against_people(data, service, monkeypatch):
    (commands,) = blocks(README, "## Rate your own videos", "sh")
    rate, _, agree = commands.splitlines()  # The review page has tests of its own.
    shutil.copytree(data.parent, "clips", ignore=shutil.ignore_patterns("*.jsonl"))
    Path("people.csv").write_text(
        "video,score\n" + "".join(f"v{n}.mp4,{n + 1}\n" for n in range(4))
    )
    monkeypatch.setenv("OPENAI_BASE_URL", f"{service.url}/v1")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    service.behave = lambda seen: Say(f"{1 + len(seen.images[0]) % 40 / 10}")

    done = shell(f"{rate}\n{agree}")

    assert done.returncode == 0, done.stderr
    assert "SRCC" in done.stdout


def test_scoring_a_model_from_a_trial_to_a_study(data, service, monkeypatch):
    page = (ROOT / "docs" / "scoring.md").read_text()
    Path("study.toml").write_text(re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1])
    monkeypatch.setenv("OPENAI_BASE_URL", f"{service.url}/v1")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    commands = "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL)).splitlines()

    for command in commands:
        done = run_command(*shlex.split(command)[1:])
        assert done.exit_code == 0, (command, done.stderr)

    assert len(commands) == 9
    assert any(seen.judging for seen in service.seen)
    assert Path("ablation/report.html").is_file()


@pytest.mark.parametrize(
    "page", [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")], ids=lambda p: p.name
)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]
