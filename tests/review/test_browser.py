"""The real command in a real browser, by keyboard alone."""

import json
from pathlib import Path

from browser import browser, page  # noqa: F401

import videoaesbench as work
from videoaesbench.review.export import export_accepted
from videoaesbench.review.target import Target
from videoaesbench.tasks.quiz.run import load_run

# ruff: noqa: F811


def settle(page):
    page.wait_for_selector("main[aria-busy=false] h1, main[aria-busy=false] form")


def press(page, *keys):
    for key in keys:
        settle(page)
        page.keyboard.press(key)
    settle(page)


def write(page, text):
    settle(page)
    page.keyboard.type(text)


def watch(page, count=1):
    page.wait_for_function(
        "n => [...document.querySelectorAll('video')].filter(v => v.currentTime > 0).length === n",
        arg=count,
    )


def test_grading_stands_in_for_the_judge(page, serve, make_run):
    folder = make_run().folder
    server = serve(folder)
    page.goto(server.url)
    write(page, "Zoë / 李")
    press(page, "Enter")
    watch(page)
    first = page.inner_text(".reply")
    press(page, "0", "ArrowLeft")
    assert page.inner_text("[aria-pressed=true] kbd") == "0"
    assert page.inner_text(".reply") == first
    press(page, "2")
    second = page.inner_text(".reply")
    press(page, "1")
    page.get_by_text("results and report are up to date").wait_for()

    run = load_run(folder)
    assert {g.reply: g.score for g in run.grades[3:]} == {first: 1.0, second: 0.5}
    assert {first, second} == {"It is <b>calm</b>.", "It is harsh."}
    assert run.summary["overall"]["accuracy"] == 70
    assert run.grades[3].verdicts[0].judge == "human:Zoë / 李"
    assert (folder / "report.html").exists()

    press(page, "ArrowLeft", "0")
    server.stop()
    assert load_run(folder).summary["overall"]["accuracy"] == 60


def test_the_test_survives_a_restart_and_becomes_a_baseline(page, serve, questions, make_run):
    words = (questions, "--name", "Ann", "--out", "ann")
    server = serve(*words)
    page.goto(server.url)
    watch(page)
    assert page.locator("img").count() == 0
    press(page, "Enter")
    assert page.inner_text("#problem") == "Choose an answer."
    press(page, "b", "a", "Enter", "1", "b", "c", "b", "Enter")
    watch(page, 2)
    press(page, " ")
    assert page.evaluate("() => [...document.querySelectorAll('video')].every(v => v.paused)")
    press(page, "f", "Enter")
    write(page, "Calm, / at 2.")

    server.kill()
    page.keyboard.press("Enter")
    page.get_by_text("The server has stopped").wait_for()
    again = serve(*words, port=server.port)
    assert again.url != server.url
    page.get_by_text("Describe the light.").wait_for()
    write(page, "Half a thought")
    page.reload()
    settle(page)
    assert page.input_value("textarea") == "Half a thought"
    assert page.inner_text("#count") == "4 of 5 done"
    watch(page)

    page.goto("about:blank")  # Leaving the page updates the run.
    while "answered 4 of 5" not in (line := again.process.stderr.readline()):
        assert line
    run = load_run("ann")
    assert run.info.settings.model == "human:Ann"
    assert [g.reply for g in run.grades] == ["A", "A, C", "False", "Calm, / at 2.", None]
    assert [g.score for g in run.grades] == [1, 1, 0, None, None]
    [pair] = work.compare("ann", make_run().folder).pairs
    assert pair["difference"] == 0


def test_checking_drafts(page, serve, drafts):
    server = serve(drafts, "--name", "Ann")
    page.goto(server.url.partition("?")[0])
    settle(page)
    assert "Open the link" in page.inner_text("#problem")
    page.goto(server.url)
    watch(page)
    assert "secret" not in page.content().lower()
    press(page, "b", "Enter")
    assert page.inner_text(".right .prose") == "Red"
    assert page.inner_text(".wrong .prose") == "Green"
    assert page.inner_text(".flags") == "secret flag"
    press(page, "e", "Tab", "ArrowDown", "Tab", "Control+a")
    write(page, "Red")
    press(page, "Enter")
    assert "two options are the same" in page.inner_text("#problem")
    write(page, "dish")
    press(page, "Enter")
    press(page, "a", "c", "Enter", "e", "Escape", "a")
    press(page, "t", "Enter", "a", "ArrowLeft", "r")
    write(page, "Calm")
    press(page, "Enter")
    assert page.inner_text(".reference") == "Secretly calm."
    press(page, "a", "End")
    assert page.inner_text("h1") == "1 still to do"

    export_accepted(Target(str(drafts)), Path("kept.jsonl"), reviewers=1)
    rows = [json.loads(line) for line in Path("kept.jsonl").read_text().splitlines()]
    assert [row["id"] for row in rows] == ["secret-0", "secret-1", "secret-3"]
    assert (rows[0]["options"][1], rows[0]["answer"]) == ("Reddish", "B")
