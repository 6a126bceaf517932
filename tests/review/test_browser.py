"""The page in a real browser."""

import io
import json
from pathlib import Path

import av
import numpy as np
import pytest
from browser import browser, page  # noqa: F401
from PIL import Image
from support import make_video, write_rows

import videoaesbench as work
from videoaesbench.review.export import export_accepted
from videoaesbench.review.target import Target
from videoaesbench.tasks.quiz.run import load_run
from videoaesbench.video.pictures import pictures

# ruff: noqa: F811


def settle(page):
    page.wait_for_function(
        """() => document.querySelector('main[aria-busy=false] :is(h1, form)')
            && !document.querySelector('figure:not(.failed) .note:not([hidden])')"""
    )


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
    page.on("dialog", lambda dialog: dialog.accept())  # It asks before leaving unsaved work.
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
    assert "Options A and B are the same" in page.inner_text("#problem")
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


def visit(page, tab):
    page.goto(tab.url)
    settle(page)
    return tab


def test_moving_on_saves_what_was_chosen_changed_or_typed(page, host, questions):
    tab = visit(page, host(questions, name="Ann"))
    press(page, "End")
    assert "Nothing is done yet" in page.inner_text("#panel")
    assert not page.is_visible("#state")
    press(page, "Enter", "b")
    assert page.inner_text("#saved") == "Not saved yet"
    press(page, "ArrowRight", "ArrowLeft", "c", "/", "a", "c", "ArrowRight", "ArrowRight")
    write(page, "Calm")
    page.get_by_role("button", name="Finish for now").click()
    page.get_by_text("Your answers are now a run").wait_for()
    [run] = map(load_run, Path("runs").glob("*-human-*"))
    assert [grade.reply for grade in run.grades] == ["C", "A, C", None, "Calm", None]
    assert tab.post("progress", name="Ann")["done"].count(True) == 3


def test_an_unsaved_edit_outlasts_esc_a_move_and_another_persons_edit(page, host, drafts):
    drafts.write_text(drafts.read_text().replace('"flags"', '"dimension": "visual_tone", "flags"'))
    tab = visit(page, host(drafts))
    write(page, "Ann")
    press(page, "Enter", "a", "Enter")
    assert page.inner_text(".eyebrow") == "secret-0 · Visual tone"
    press(page, "e", "Control+a", "Delete", "Enter")
    assert page.inner_text("#problem").startswith("The question is empty.")
    write(page, "Which hue?")
    press(page, "Escape", "Escape")
    assert page.input_value("[name=question]") == "Which hue?"

    seen = tab.decide("Ben", 0, "answer", "B")
    options = ["Red", "Teal", *seen["options"][2:]]
    tab.decide(
        "Ben", seen, "edit", {"question": seen["question"], "options": options, "answer": "B"}
    )
    press(page, "ArrowRight")
    assert page.inner_text(".changes") == "Option B: Green → Teal"
    press(page, "b", "Enter")
    assert page.inner_text(".changes").endswith("Key: A → B")
    page.get_by_text("Next", exact=False).first.click()
    page.get_by_text("Which two?").wait_for()
    saved = tab.card("Ann", 0)
    assert (saved["question"], saved["options"], saved["key"]) == ("Which hue?", options, "B")


@pytest.mark.parametrize("by", ["mouse", "key"])
def test_a_double_tap_decides_once(page, host, make_run, by):
    tab = visit(page, host(make_run().folder, name="Ann"))
    box = page.locator("button.option").first.bounding_box()
    page.clock.install()
    page.clock.pause_at(
        page.evaluate("Date.now()") / 1000 + 60
    )  # So that a slow machine can't add to the gap.

    def tap():
        page.keyboard.press("2") if by == "key" else page.mouse.click(box["x"] + 9, box["y"] + 30)

    tap()
    page.get_by_text("2 / 2").wait_for()
    page.clock.run_for(250)
    tap()
    page.clock.resume()
    settle(page)
    assert tab.post("progress", name="Ann")["done"] == [True, False]
    tap()
    page.get_by_text("All done").wait_for()


def test_grades_need_the_reply_in_view_and_as_it_is_now(page, host, make_run):
    long = {"secret-3": "Calm. " * 900, "secret-4": "Soft. " * 900}
    page.set_viewport_size({"width": 1280, "height": 800})
    tab = visit(page, host(make_run(long).folder, name="Ann"))
    last = page.locator("button.option").last.bounding_box()
    assert last["y"] + last["height"] <= page.locator("footer").bounding_box()["y"]

    press(page, "+")
    page.wait_for_function("() => document.fullscreenElement")
    press(page, "2", "ArrowRight", "+")
    page.wait_for_function("() => !document.fullscreenElement")
    assert tab.post("progress", name="Ann")["done"] == [False, False]

    first = page.inner_text(".reply")
    press(page, "2")
    make_run({id: "Changed." if reply == first else reply for id, reply in long.items()})
    press(page, "1")
    assert page.inner_text("h1") == "1 still to do"
    press(page, "Enter")
    assert page.inner_text(".reply") == "Changed."


def test_the_blind_answer_waits_for_the_video_and_a_broken_one_can_be_rejected(page, host, drafts):
    drafts.with_name("secret-blue.mp4").write_bytes(b"not a video")
    tab, held = host(drafts, name="Ann"), []
    page.route("**/video/*", lambda route: held.append(route))
    page.goto(tab.url)
    page.wait_for_selector("main[aria-busy=false] form")
    for key in ("b", "Enter"):
        page.keyboard.press(key)
    page.get_by_text("Wait for the video").wait_for()
    page.keyboard.press("End")
    page.get_by_text("Your work on card 1 is not saved yet").wait_for()
    assert "key" not in tab.card("Ann", 0)

    for route in held:
        route.abort()
    page.unroute("**/video/*")
    press(page, "Enter", "Enter", "a", "ArrowRight", "r")
    assert tab.card("Ann", 0)["answer"] == "B"
    assert tab.card("Ann", 2)["verdict"] == "reject"
    assert "key" not in tab.card("Ann", 2)


def one_question(*videos):
    row = {"id": "q", "video": videos, "type": "true_false", "question": "Red?", "answer": True}
    return write_rows(Path("one.jsonl"), [row])


@pytest.mark.parametrize(("size", "tag"), [((1280, 544), 2), ((640, 360), 6), ((320, 180), 1)])
def test_people_see_the_colours_that_the_model_saw(page, host, size, tag):
    with av.open("clip.mp4", "w") as container:
        stream = container.add_stream("libx264", 5, width=size[0], height=size[1])
        codec = stream.codec_context
        codec.colorspace = codec.color_primaries = codec.color_trc = tag  # 2 is no tag at all.
        picture = np.full((size[1], size[0], 3), (200, 60, 40), np.uint8)
        for _ in range(3):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="rgb24")))
        container.mux(stream.encode(None))
    visit(page, host(one_question("clip.mp4"), name="Ann"))
    watch(page)
    screen = Image.open(io.BytesIO(page.locator("video").screenshot(caret="initial"))).convert(
        "RGB"
    )
    shown = screen.getpixel((screen.width // 2, screen.height // 2))
    seen = next(pictures(Path("clip.mp4"), 0, None, 64))[1][9, 9]
    assert np.abs(seen.astype(int) - shown).max() <= 5  # Rounding; a wrong matrix gives 12.


def test_a_pair_starts_each_lap_together(page, host):
    pair = [str(make_video(Path(f"{count}.mp4"), count=count)) for count in (10, 17)]
    visit(page, host(one_question(*pair), name="Ann"))
    gaps = page.evaluate(
        """() => new Promise((done) => {
            const [short, long] = document.querySelectorAll('video'), gaps = [];
            long.addEventListener('seeked', () => {
                gaps.push(Math.abs(long.currentTime - short.currentTime));
                if (gaps.length === 3) done(gaps);
            });
        })"""
    )
    assert max(gaps) < 0.1
    press(page, " ", ".", ".")
    short, long = page.evaluate("[...document.querySelectorAll('video')].map(v => v.currentTime)")
    assert short == pytest.approx(min(long, 0.5), abs=0.001)


def test_rating_is_blind_and_takes_a_key_for_each_video(page, host, clips):
    sent = []
    page.on("response", lambda response: "/api/" in response.url and sent.append(response))
    tab = visit(page, host(clips, name="Ann", limit=2))
    assert page.locator("button.option b").all_inner_texts() == [
        *("Bad", "Poor", "Fair", "Good", "Excellent")
    ]
    press(page, "1", "ArrowLeft", "4", "5")
    assert page.inner_text("h1") == "All done. Thank you."
    assert [tab.card("Ann", place)["rating"] for place in (0, 1)] == [4, 5]
    assert "secret" not in "".join(r.text() for r in sent if "update" not in r.url)
