"""The report, in a real browser."""

import io
from dataclasses import replace

import av
import numpy as np
import pytest
from analysis.made_up import OPEN, answered, by_luck, graded, make_run, question, varied
from browser import browser, page  # noqa: F401
from PIL import Image

from videoaesbench import write_report
from videoaesbench.grading.grade import AuditResult, Grade, Status, Verdict
from videoaesbench.report import page as report_page
from videoaesbench.runs.views import Clip
from videoaesbench.tasks.quiz.plan import frames_shown
from videoaesbench.video.encode import write_video
from videoaesbench.video.frame import Sampling
from videoaesbench.video.hashes import content_hash
from videoaesbench.video.pool import read_frames

SAMPLING = Sampling(frames=6)
ATTACK = '</script><!--<script><img src=x onerror="window.hit=1">{{ 7*7 }} \ud83d'


@pytest.fixture
def show(page, tmp_path):  # noqa: F811
    def show(*runs, **options):
        write_report(runs, out=tmp_path / "out" / "report.html", **options)
        page.goto((tmp_path / "out" / "report.html").as_uri())
        return page

    return show


def film(path, first=20):
    """Ever brighter, so that a frame's grey says which it is."""
    write_video(path, (np.full((72, 128, 3), first + 35 * n, np.uint8) for n in range(6)), 6)
    return Clip(path, content_hash(path))


def filmed(folder, clip, **settings):
    questions = [question("q", videos=("v.mp4",))]
    grades = answered(questions, [("A",)])
    return make_run(
        folder, questions, grades, videos={"v.mp4": clip}, sampling=SAMPLING, **settings
    )


def greys(pictures):
    return [Image.open(io.BytesIO(data)).convert("L").getpixel((60, 20)) for data in pictures]


def open_first(tab):
    tab.locator(".question > summary").first.click()
    tab.locator(".detail").wait_for()


def test_it_opens_on_the_answer_offline_and_fits_a_phone(show, page, tmp_path):  # noqa: F811
    questions = varied(240)
    run = make_run(tmp_path, questions, by_luck(questions, 0.7), model="openai:" + "m" * 90)
    run = replace(run, info=replace(run.info, data=replace(run.info.data, origin="demo")))
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    tab, overall = show(run), run.summary["overall"]
    header = tab.inner_text("header")
    assert f"{overall['accuracy']:.2f}" in header and f"{overall['ci95'][0]:.1f} to" in header
    assert "Complete" in header and "Weakest" in header and "not the official set" in header
    assert tab.locator("#slices svg").count() == 4 and len(requests) == 1
    assert run.info.command in tab.inner_text("#settings")

    light = tab.evaluate("getComputedStyle(document.body).backgroundColor")
    tab.emulate_media(color_scheme="dark")
    assert tab.evaluate("getComputedStyle(document.body).backgroundColor") != light
    tab.set_viewport_size({"width": 360, "height": 740})
    tab.evaluate("document.querySelectorAll('details').forEach(own => own.open = true)")
    tab.locator(".detail").first.wait_for()
    assert tab.evaluate("document.documentElement.scrollWidth") == 360


def test_a_leaderboard_and_its_filters(show, tmp_path):
    questions = varied(240)
    a, b = by_luck(questions, 0.7, 1), by_luck(questions, 0.7, 2)
    blind = make_run(tmp_path / "blind", questions, by_luck(questions, 0.2), control="blind")
    tab = show(
        make_run(tmp_path / "a", questions, a), make_run(tmp_path / "b", questions, b), blind
    )
    assert tab.locator("header svg text", has_text="1= ").count() == 2
    assert "Seeing the video" in tab.inner_text("#controls")

    tab.click("#more")
    assert tab.locator(".question").count() == 40
    tab.select_option("[name=run]", "m (a)")
    tab.select_option("[name=versus]", "m (b)")
    changes = [x.score - y.score for x, y in zip(a, b, strict=True)]
    assert tab.inner_text("#count") == f"{240 - changes.count(0)} of 240 questions"
    for change, sign in (("better", 1), ("worse", -1)):
        tab.select_option("[name=change]", change)
        assert tab.inner_text("#count") == f"{changes.count(sign)} of 240 questions"
    tab.select_option("[name=dimension]", label="Composition")
    assert 0 < changes[::12].count(-1) == tab.locator(".question").count()
    tab.fill("[name=search]", "no such words")
    assert tab.inner_text("#count") == "0 of 240 questions"
    assert tab.locator("header .verdict, header .findings li:visible").count() == 3


def test_the_address_holds_the_filters_and_the_open_question(show, tmp_path):
    questions = varied(60)
    grades = [
        *graded(questions[:58], [1, 0.5, 0] * 19 + [1]),
        *(Grade(q.id, Status.FAILED, error="429: slow down") for q in questions[58:]),
    ]
    tab = show(make_run(tmp_path, questions, grades))
    tab.select_option("[name=status]", "lost")
    tab.click("#more")
    tab.locator(".question > summary").nth(30).click()
    tab.click("nav >> text=Scores")
    tab.reload()
    assert tab.inner_text("#count") == "38 of 60 questions"
    assert "What of q46?" in tab.inner_text(".question[open]") and tab.is_visible(".detail")

    tab.go_back()
    assert tab.locator(".question[open]").count() == 0 and "38 of" in tab.inner_text("#count")
    tab.go_back()
    assert tab.inner_text("#count") == "60 of 60 questions"
    tab.type("[name=search]", "slow")
    assert tab.inner_text("#list").count("429: slow down") == 2
    tab.go_back()
    assert tab.input_value("[name=search]") == ""


def test_printing_lists_every_question(show, tmp_path):
    questions = varied(24)
    tab = show(make_run(tmp_path, questions, graded(questions, [1] * 23 + [0])))
    tab.evaluate("addEventListener('beforeprint', () => window.printed = list.children.length)")
    tab.pdf()
    assert tab.evaluate("window.printed") == 24 and tab.locator(".question").count() == 20
    tab.add_style_tag(content="body { font-family: 'DejaVu Sans', monospace }")
    assert tab.locator(".extremes b", has_text="100.0").first.bounding_box()["height"] < 30


def test_a_frame_can_be_enlarged(show, tmp_path):
    clip = film(tmp_path / "v.mp4")
    tab = show(filmed(tmp_path, clip))
    open_first(tab)
    tab.locator(".frames .frame").nth(2).click()
    tab.keyboard.press("ArrowRight")
    tab.locator("dialog >> text=from the clip").wait_for()
    large = tab.locator("dialog .frame")
    assert large.bounding_box()["width"] > 700
    assert greys([large.screenshot()]) == pytest.approx([20 + 35 * 3], abs=8)
    tab.keyboard.press("Escape")
    assert not tab.is_visible("dialog")


def test_hevc_with_sound_is_named_and_not_a_black_box(show, tmp_path):
    with av.open(tmp_path / "v.mp4", "w") as file:
        video = file.add_stream(
            "libx265", 6, {"x265-params": "log-level=none"}, width=128, height=72
        )
        sound = file.add_stream("aac", 8000, layout="mono")
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.float32), "fltp", "mono")
        silence.sample_rate = 8000
        for picture in [av.VideoFrame(128, 72) for _ in range(6)] + [None]:
            file.mux(video.encode(picture))
        file.mux(sound.encode(silence) + sound.encode(None))
    tab = show(filmed(tmp_path, Clip(tmp_path / "v.mp4", content_hash(tmp_path / "v.mp4"))))
    open_first(tab)
    assert "v.mp4" in tab.inner_text(".gone") and tab.locator("video").count() == 0


def test_clips_that_have_moved_are_found_by_their_content(show, tmp_path):
    run = filmed(tmp_path, film(tmp_path / "v.mp4"))
    (tmp_path / "moved" / "deeper").mkdir(parents=True)
    (tmp_path / "v.mp4").rename(tmp_path / "moved" / "deeper" / "renamed.mp4")
    film(tmp_path / "moved" / "v.mp4", first=40)
    tab = show(run, videos=tmp_path / "moved")
    open_first(tab)
    assert tab.get_attribute("video", "src") == "../moved/deeper/renamed.mp4"
    assert tab.locator(".frames .frame").count() == 6


def test_text_stays_text(show, tmp_path):
    extra = {"edit": ATTACK, "strength": 1, "unit": ATTACK}
    questions = [
        question(ATTACK, OPEN, question=ATTACK, answer=ATTACK, dimension=ATTACK),
        question("__proto__", options=(ATTACK, "b"), source=ATTACK, extra=extra),
    ]
    verdicts = (Verdict(ATTACK, 0, 1, ATTACK),)
    grades = [
        Grade(q.id, Status.GRADED, ATTACK, score=0.5, prompt=ATTACK, verdicts=verdicts)
        for q in questions
    ]
    settings = {
        "model": f"python:{ATTACK}",
        "judges": (f"python:{ATTACK}", ATTACK),
        "prompts": {ATTACK: ATTACK},
    }
    audit = [AuditResult(ATTACK, "order", ATTACK, 0, 2)]
    runs = [
        make_run(tmp_path / n, questions, grades, audit=audit, **settings) for n in ("<i>", "b")
    ]
    for tab in (show(*own) for own in (runs[:1], runs)):
        open_first(tab)
        assert tab.inner_text(".detail").count(ATTACK[:-2]) >= 5
        assert "1 of 2" in tab.inner_text(".detail")
        assert "judged its own replies" in tab.inner_text("header")
        assert tab.locator("img").count() == 0 and tab.evaluate("window.hit") is None


@pytest.mark.parametrize("control", [None, "shuffled", "one-frame", "blind"])
def test_the_frames_are_those_that_the_model_saw(show, tmp_path, control):
    clip = film(tmp_path / "a #1 100%.mp4")
    run = filmed(tmp_path, clip, control=control)
    tab = show(run)
    open_first(tab)
    sent = frames_shown(read_frames(clip.path, SAMPLING), run.info.settings, clip.digest)
    seen = [frame.screenshot() for frame in tab.locator(".frames .frame").all()]
    assert greys(seen) == pytest.approx(greys(frame.jpeg for frame in sent), abs=6)
    assert tab.locator(".frames time").count() == (0 if control == "shuffled" else len(sent))
    assert tab.get_attribute("video", "src") == "../a%20%231%20100%25.mp4"
    tab.wait_for_function("document.querySelector('video').currentTime > 0")


def test_a_changed_video_is_never_shown(show, tmp_path):
    run = filmed(tmp_path, film(tmp_path / "v.mp4"))
    film(tmp_path / "v.mp4", first=40)
    tab = show(run)
    open_first(tab)
    assert tab.locator("img, video").count() == 0
    assert "no frames of this video" in tab.inner_text(".detail")


def test_thumbnails_outlive_their_video_and_a_damaged_cache(show, tmp_path, cache):
    clip = film(tmp_path / "v.mp4")
    run = filmed(tmp_path, clip)
    write_report([run], out=tmp_path / "first.html")
    for sheet in cache.rglob("*.sheet"):
        sheet.write_text("{")
    write_report([run], out=tmp_path / "second.html")
    clip.path.unlink()
    tab = show(run)
    open_first(tab)
    assert tab.locator(".frames .frame").count() == 6 and tab.locator("video").count() == 0


def test_a_run_with_no_scores(show, tmp_path):
    questions = varied(48)
    tab = show(make_run(tmp_path, questions, [Grade(q.id, Status.FAILED) for q in questions]))
    assert "Incomplete: 48 failed" in tab.inner_text("header")
    assert "No question has a score" in tab.inner_text("header")


def test_a_question_gives_the_cause_of_the_chosen_runs_failure_alone(show, tmp_path):
    questions = varied(12)
    grades = by_luck(questions, 0.5)
    failed = [Grade("q0", Status.FAILED, error="Out of memory"), *grades[1:]]
    tab = show(
        make_run(tmp_path / "a", questions, grades), make_run(tmp_path / "b", questions, failed)
    )
    for run, shown in enumerate((True, False, True)):
        tab.select_option("[name=run]", index=run)
        assert ("Out of memory" in tab.inner_text("#list")) == shown


def test_what_does_not_fit_is_left_out_and_said(show, tmp_path, monkeypatch):
    monkeypatch.setattr(report_page, "MOST_BYTES", 300_000)
    questions = [replace(q, videos=(f"{n % 40}",)) for n, q in enumerate(varied(1000))]
    grades = [replace(g, reply=f"{g.id} {'构' * 2000} end") for g in by_luck(questions, 0.5)]
    videos = {str(n): Clip(tmp_path / "gone.mp4", f"{n:064}") for n in range(40)}
    tab = show(make_run(tmp_path, questions, grades, videos=videos))
    assert (tmp_path / "out" / "report.html").stat().st_size < 330_000
    notes = tab.inner_text("#questions")
    assert "of 1,000 questions are listed" in notes and "Texts are cut" in notes
    assert "Frames are left out" in notes and "1,000 of 1,000" in tab.inner_text("header")
