import hashlib
import json
import random
import re
from collections import Counter
from pathlib import Path

import pytest
from service import Say
from support import read_rows, run_command

from videoaesbench import InputError, Question, load_questions
from videoaesbench.questions.taxonomy import QuestionType
from videoaesbench.tasks.draft.flags import NEEDS_NO_VIDEO, SIMILAR, near_duplicates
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
