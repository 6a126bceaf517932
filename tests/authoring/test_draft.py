import hashlib
import json
import random
import re
import shutil
from collections import Counter
from itertools import product
from pathlib import Path

import pytest
from service import Say
from support import make_video, read_rows, run_command

from videoaesbench import InputError, Question, load_questions
from videoaesbench.api.review import SCORING
from videoaesbench.questions.taxonomy import QuestionType
from videoaesbench.review.opening import open_review
from videoaesbench.review.target import Target
from videoaesbench.tasks.draft.flags import NEEDS_NO_VIDEO, SIMILAR, VIDEO_CHANGED, near_duplicates
from videoaesbench.tasks.draft.notes import read_notes


def word(*about):
    return hashlib.sha256(repr(about).encode()).hexdigest()[:8]


def writer(seen):
    """Fills in whatever form it is given, and without the video picks the first option."""
    if seen.images:
        return Say(f"A calm scene, {word(seen.images[0])}.")
    if seen.judging:
        return Say("Score: 0")
    labels = re.findall(r"^(\w+): <", seen.text, re.MULTILINE)
    lines = [f"**{label}:** {label.lower()} {word(seen.text, n)}" for n, label in enumerate(labels)]
    return Say("\n".join(lines) or "A")


def draft(data, service, *more):
    videos = sorted(data.parent.glob("*.mp4"))
    words = ["draft", *videos, "--model", service.spec(), "--out", "drafts/d.jsonl", "--json"]
    return run_command(*words, *more)


def test_drafts_are_valid_balanced_and_keyed_to_what_the_writer_said(data, service):
    service.behave = writer

    assert draft(data, service, "--per-video", 8).exit_code == 0

    drafts = load_questions("drafts/d.jsonl")
    assert Counter(q.type for q in drafts) == dict.fromkeys(QuestionType, 8)
    assert Counter(q.answer for q in drafts if q.type == "true_false") == {True: 4, False: 4}
    assert set(Counter(q.answer for q in drafts if q.type == "single_choice").values()) == {2}
    for q in drafts:
        assert drafts.locate(q.videos[0]).is_file()
        assert (q.extra["labelled_by"], q.extra.get("flags")) == ("model", None)
        for letter, option in zip(q.letters, q.options, strict=True):
            assert option.startswith("right") == (letter in q.answer)
        if q.type == "true_false":
            assert q.question.startswith(str(q.answer).lower())
    service.seen.clear()
    assert draft(data, service, "--per-video", 8).exit_code == 0
    assert not service.seen


def test_a_draft_once_written_never_changes(data, service):
    def first_try(seen):
        failing = "True: <" in seen.text or ("not shown" in seen.text and "A. wrong" in seen.text)
        return Say("", finish="length") if failing else writer(seen)

    def bare(rows):
        return [row | {"flags": None} for row in rows]

    service.behave = first_try
    assert draft(data, service).exit_code == 1
    first = read_rows("drafts/d.jsonl")
    service.behave = writer
    assert draft(data, service).exit_code == 0
    second = read_rows("drafts/d.jsonl")
    assert (len(first), len(second), bare(second[:12])) == (12, 16, bare(first))
    assert any(row["flags"] for row in first)
    assert not any(row["flags"] for row in second)

    before = Path("drafts/d.jsonl").read_text()
    for seed in range(4):
        make_video(data.with_name(f"a{seed}.mp4"), 10 + seed)
    counts = json.loads(draft(data, service, "--seed", 7).stdout)
    assert (counts["questions"], counts["kept"], counts["asked_for"]) == (32, 16, 32)
    assert Path("drafts/d.jsonl").read_text().startswith(before)
    keys = Counter(row["answer"] for row in read_rows("drafts/d.jsonl") if row["type"][0] in "st")
    assert keys == {True: 4, False: 4, "A": 2, "B": 2, "C": 2, "D": 2}


def test_drafts_of_the_first_release_stay_and_follow_their_video(data, service):
    stored = Path(__file__).parents[1] / "stored"
    shutil.copytree(stored / "reviews-format-1", ".", dirs_exist_ok=True)
    shutil.copy(stored / "format-1" / "v0.mp4", "renamed.mp4")
    service.behave, before = writer, read_rows("drafts.jsonl")
    other = make_video(Path("other.mp4"), 20)

    def again(*videos):
        run_command("draft", *videos, "--model", service.spec(), "--out", "drafts.jsonl")
        return read_rows("drafts.jsonl")

    moved = [row | {"video": "renamed.mp4"} for row in before]
    assert (again("renamed.mp4"), service.seen) == (moved, [])
    assert again(other)[:4] == moved
    words = ["review", "drafts.jsonl", "--export", "new.jsonl", "--reviewers", 2, "--json"]
    assert json.loads(run_command(*words).stdout)["accepted"] == 3
    make_video(Path("renamed.mp4"), 21)
    assert [row["flags"] for row in again("renamed.mp4")] == [[VIDEO_CHANGED]] * 4 + [[]] * 8


def test_the_manuals_example_builds_a_set(data, service, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs" / "authoring.md").read_text()
    example = manual.split("## Build a set")[1].split("\n## ")[0]
    monkeypatch.setenv("OPENAI_BASE_URL", f"{service.url}/v1")
    monkeypatch.setenv("OPENAI_API_KEY", "a-key-for-the-test")
    service.behave = lambda seen: (
        writer(seen) if "Describe this" in seen.text or not seen.images else Say("A")
    )
    Path("footage").mkdir()
    shutil.copy(data.with_name("v0.mp4"), "footage/beach.mp4")
    Path("notes.csv").write_text(re.search(r"```csv\n(.*?)```", example, re.DOTALL)[1])

    for line in re.findall(r"^videoaesbench (.*)", example, re.MULTILINE):
        words = line.split()
        if words[0] == "review" and "--export" not in words:
            three_people_accept(words[1])
        else:
            done = run_command(*words)
            assert done.exit_code == 0, (line, done.stderr)

    assert [row["labelled_by"] for row in read_rows("checked.jsonl")] == ["people"] * 4
    assert len(list(Path("runs").glob("*/report.html"))) == 2


def three_people_accept(drafts):
    queue = open_review(Target(drafts), SCORING, None, None).load()
    for entry, name in product(queue.entries, ["R1", "R2", "R3"]):
        queue.decide(entry, name, "answer", "A" if queue.card(entry, name).options else "True")
        queue.decide(entry, name, "accept", None)


def test_a_question_that_needs_no_video_is_flagged(data, service):
    def sees_through(seen):
        if "not shown" not in seen.text:
            return writer(seen)
        rights = re.findall(r"^(\w)\. right", seen.text, re.MULTILINE)
        return Say(", ".join(rights) or "True")  # "True" to everything is only luck.

    service.behave = sees_through
    draft(data, service)

    for row in read_rows("drafts/d.jsonl"):
        assert row["flags"] == [NEEDS_NO_VIDEO] * ("options" in row)


def test_an_invalid_draft_is_sent_back_once_and_then_left_out(data, service):
    def careless(seen):
        if "True: <" in seen.text:
            return Say("True: The same.\nFalse: the same")
        if "Answer: <" in seen.text and "rejected" not in seen.text:
            return Say("Question: What does the caption say?\nAnswer: Calm.")
        return writer(seen)

    service.behave = careless

    done = draft(data, service)

    assert done.exit_code == 1
    assert json.loads(done.stdout)["by_type"].keys() == {
        "single_choice",
        "multiple_choice",
        "open_ended",
    }
    assert done.stderr.count("two lines said the same") == 4


def test_notes_reach_their_videos_caption_and_choose_its_dimensions(data, service):
    service.behave = writer
    Path("notes.csv").write_text("Video,Depth of Field,Colour\nv0,Very shallow,\nv0.mp4,,Teal\n")

    draft(data, service, "--notes", "notes.csv", "--per-video", 2)

    (noted,) = [seen for seen in service.seen if "Very shallow" in seen.text]
    assert "color: Teal" in noted.text
    assert len(noted.images) == 16
    own = {row["dimension"] for row in read_rows("drafts/d.jsonl") if row["id"].startswith("v0")}
    assert own == {"depth_of_field", "color"}


def test_a_note_on_an_unknown_video_is_named(tmp_path):
    notes = tmp_path / "notes.jsonl"
    notes.write_text(
        '{"video": "a", "dimension": "light", "note": "Soft"}\n{"video": "b", "note": "x"}'
    )

    assert read_notes(notes, [Path("a.mp4"), Path("b.mp4")])[Path("a.mp4")] == [
        ("lighting", "Soft")
    ]
    with pytest.raises(InputError, match=r"notes\.jsonl, line 2: .b. is none of the videos"):
        read_notes(notes, [Path("a.mp4")])


def test_near_duplicates_are_those_that_comparing_every_pair_finds():
    dice = random.Random(0)
    bags = [set(dice.sample("abcdefghijklmn", dice.randint(6, 11))) for _ in range(150)]
    kind = QuestionType.TRUE_FALSE
    questions = [Question(str(n), ("v",), kind, " ".join(bag), True) for n, bag in enumerate(bags)]
    originals, expected = [], {}
    for n, bag in enumerate(bags):
        if like := [o for o in originals if len(bag & bags[o]) >= SIMILAR * len(bag | bags[o])]:
            expected[str(n)] = str(like[0])
        else:
            originals.append(n)

    assert len(expected) > 10
    assert near_duplicates(questions) == expected
