"""The manual's examples, run as they are written."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import COMMAND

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
    assert len(scripts) == 2
    for script in scripts:
        subprocess.run([sys.executable, "-c", script], check=True)


def test_choosing_between_a_gpt_and_a_gemini_on_probes(data, service, monkeypatch):
    (commands,) = blocks(README, "## Choose a model", "sh")
    Path("footage").mkdir()
    shutil.copy(data.with_name("v0.mp4"), "footage")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{service.url}/v1")
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", service.url)
    for name in ("OPENAI_API_KEY", "GEMINI_API_KEY"):
        monkeypatch.setenv(name, "a-key-for-the-test")

    done = shell(commands)

    assert done.returncode == 0, done.stderr
    assert {seen.service for seen in service.seen} == {"openai", "gemini"}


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
