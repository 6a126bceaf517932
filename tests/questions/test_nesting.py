"""Every question of a file is loaded, skipped or a problem, however the file nests it."""

import json
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from videoaesbench.errors import InputError
from videoaesbench.questions.open import open_set

CASES = Path(__file__).parent / "cases"
DARK = {"question": "Dark?", "answer": "Yes"}
WARM = {"question": "Warm?", "answer": "No"}
A, B = ("A",), ("B",)


@pytest.mark.parametrize(
    ("name", "keys", "skipped"),
    [
        ("two_lists_under_one_video.json", [True, False, True, False], 0),
        ("one_list_per_question_type.json", [B, True, "Calm and slow."] * 2, 0),
        ("top_level_lists_per_type.json", [B, A, "Calm and slow."], 0),
        ("list_of_lists.json", [A, B], 0),
        ("ids_restart_in_each_video.csv", [A, ("C",), B], 0),
        ("open_answer_looks_like_letters.json", ["AC", "E", A], 0),
        ("open_answer_is_the_word_none.json", ["Calm", "None"], 0),
        ("key_na_without_slash.json", [B], 1),
    ],
)
def test_sound_files(name, keys, skipped):
    found = open_set(CASES / name).select()
    assert ([q.answer for q in found], len(found.skipped)) == (keys, skipped)


def test_the_names_on_the_way_down_are_fields(load):
    found = open_set(CASES / "two_lists_under_one_video.json")
    assert [(q.videos[0], q.dimension) for q in found][2:] == [
        ("harbour", "color"),
        ("forest", "lighting"),
    ]
    document = {"data": {"v1": {"speed": [DARK, WARM], "order": [DARK]}, "v2": {"speed": [WARM]}}}
    chosen = load(document, "set.json").select(["level_2=speed"])
    assert [(q.id, q.videos[0]) for q in chosen] == [("1", "v1"), ("2", "v1"), ("4", "v2")]


def test_a_list_named_for_a_type_gives_it(load):
    one_letter = {"question": "Which?", "options": ["x", "y", "z"], "answer": "A"}
    row = {"video": "a", "single": [one_letter], "multi_select": [one_letter], "open": [DARK]}
    assert [q.type for q in load([row])] == ["single_choice", "multiple_choice", "open_ended"]


def test_ids_from_a_mapping_are_no_videos():
    with pytest.raises(InputError, match="no column holds the video"):
        open_set(CASES / "no_video_column_found.json")
    found = open_set(CASES / "no_video_column_found.json", fields={"video": "key"}).select()
    assert [(q.id, *q.videos, q.answer) for q in found] == [
        ("0", "clip-01", A),
        ("1", "clip-02", B),
    ]


@pytest.mark.parametrize(
    "record",
    [
        {"basic": DARK, "trick": WARM},
        {"qa": [[DARK], [], [WARM]]},
        {"prompt": "a dark harbour", "label": "sea", "meta": {"prompt": "x"}, "qa": [DARK, WARM]},
        DARK | {"follow_up": [WARM]},
        DARK | {"follow_up": WARM},
        {"a": [DARK], "b": [{"statement": "Warm?", "label": False}]},
        {"questions": ["Dark?", "Warm?"], "answers": ["Yes", "No"]},
        {"question_1": "Dark?", "answer_1": "Yes", "question_2": "Warm?", "answer_2": "No"},
        DARK | {"tf_question": "Warm?", "tf_answer": "No", "question_3": "", "answer_3": ""},
        DARK | {"shot_size": [WARM]},
        DARK | {"originality": [WARM], "subtitles": [{"text": "Who?"}]},
        {"qa": json.dumps([DARK, WARM])},
        {"a": [DARK], "b": [{"Q": "Warm?", "A": "No"}]},
        {"conversations": [{"value": text} for text in ("<video>\nDark?", "Yes", "Warm?", "No")]},
        {
            "clips": [
                {"start": 0, "by": {"me": {"1": DARK}}},
                {"start": 5, "by": {"me": {"1": WARM}}},
            ]
        },
    ],
)
@pytest.mark.parametrize("name", ["set.jsonl", "set.json"])
def test_two_questions_on_a_video(load, record, name):
    rows = [{"id": "x", "video": "a.mp4"} | record, {"video": "b.mp4", "questions": []}]
    found = load(rows, name, fields={"id": ""} if "question" in record else None)
    assert [(q.videos, q.question, q.answer) for q in found] == [
        (("a.mp4",), "Dark?", True),
        (("a.mp4",), "Warm?", False),
    ]
    assert found.subset is None


def test_nested_parquet(load):
    found = load([{"video": "a", "light": [DARK], "color": [WARM, DARK]}], "set.parquet")
    assert [q.dimension for q in found] == ["lighting", "color", "color"]


def test_what_is_no_question_among_questions_is_named(load):
    document = {"v1": {"a": [DARK, "oops", {"note": 1}], "b": [{"text": "Warm?", "answer": "No"}]}}
    found = load(document, "set.json")
    assert len(found) == 1
    assert [problem.split(":")[0] for problem in found.problems] == [
        "set.json, row 2 at v1/a/2",
        "set.json, row 3 at v1/a/3",
        "set.json, row 4 at v1/b/1",
    ]


@pytest.mark.parametrize(
    "others",
    [
        {"more": [{"ask": "Warm?", "truth": "No"}]},
        {"more": [["Warm?", "No"]]},
        {"more": {"Warm?": "No"}},
        {"true_false": [{"text": "It is warm.", "holds": False}]},
    ],
)
def test_questions_under_names_that_we_dont_know_are_problems(load, others):
    found = load([{"video": "a", "light": [DARK]} | others])
    assert len(found) == 1 and found.problems


def test_a_field_may_go_by_two_names(load):
    row = {"video": "a", "light": [DARK], "more": [{"ask": "Warm?", "truth": "No"}]}
    found = load([row], fields={"question": "question,ask", "answer": "answer,truth"})
    assert [q.answer for q in found.select()] == [True, False]


def test_numbered_columns_are_a_question_each_unless_one_is_chosen(load):
    text = "video,question 1,answer 1,question 2,answer 2\na,Dark?,Yes,Warm?,No\nb,Cold?,No,,\n"
    assert [q.question for q in load(text, "set.csv").select()] == ["Dark?", "Warm?", "Cold?"]
    first = load(text, "set.csv", fields={"question": "question 1", "answer": "answer 1"})
    assert [q.question for q in first] == ["Dark?", "Cold?"]


def test_a_models_answer_in_another_part_is_not_the_key(load):
    parts = {"gt": {"answer": "Yes"}, "model": {"answer": "No"}}
    assert load([{"video": "a", "question": "Dark?"} | parts])[0].answer is True


def test_half_a_character_in_options_that_are_spelt_out(load):
    row = {"video": "a", "question": "Which?", "options": '["x\\ud800", "y"]', "answer": "B"}
    assert "half a character" in load([row]).problems[0]


def test_a_long_list_beside_the_questions_is_not_copied_into_each(load):
    document = [{"video": "a", "frames": list(range(5000)), "fps": 24, "qa": [DARK, WARM]}]
    assert [q.extra for q in load(document, "set.json")] == [{"fps": 24}] * 2


NAMES = st.sampled_from(["data", "questions", "light", "part 2", "7", "options", "true_false"])
TREES = st.recursive(
    st.sampled_from([DARK | {"video": "a"}, {"question": "Blank?", "answer": "", "video": "a"}]),
    lambda inner: st.lists(inner, min_size=1) | st.dictionaries(NAMES, inner, min_size=1),
    max_leaves=12,
)


@settings(
    max_examples=60,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
@given(TREES)
def test_no_nesting_loses_a_question(load, tree):
    text = json.dumps(tree)
    found = load(text, "set.json")
    assert (len(found), len(found.bad_rows)) == (text.count("Dark?"), text.count("Blank?"))


@pytest.mark.parametrize(
    ("rows", "ids"),
    [
        ([("a.mp4", 1), ("a.mp4", 2), ("b.mp4", 1), ("b.mp4", 2)], "a_1 a_2 b_1 b_2"),
        ([("a", 1), ("b", 1), ("b", 1)], "a_1 b_1"),
        ([("a", 1), ("b", 2), ("c", 1)], "1 2"),
        ([("a", 1), ("b", 1)], "1"),
    ],
)
def test_ids_may_restart_but_a_slip_is_a_problem(load, rows, ids):
    found = load([DARK | {"video": video, "qid": id} for video, id in rows])
    assert [q.id for q in found] == ids.split()
    assert ["--field id=" in line for line in found.problems] == [True] * (len(rows) - len(found))


def test_ids_that_restart_in_each_list(load):
    two = [DARK | {"id": 1, "video": "a"}, WARM | {"id": 2, "video": "b"}]
    found = load({"dev": two, "test": two}, "set.json").select(["level_1=test"])
    assert [q.id for q in found] == ["test_1", "test_2"]


@pytest.mark.parametrize(
    ("keys", "others", "read"),
    [
        (["E", 3, "None"], ["Calm."], 3),
        ([3, 0, 12], ["Calm."] * 12, 3),
        ([1999, 2024], [], 2),
        (["A", "B", "C"], ["Calm."] * 3, 0),  # Their options are in a column that we don't know.
        ([0, 1, 2], [], 0),
        (["None", "None"], [], 0),
    ],
)
def test_a_reference_that_looks_like_a_key(load, keys, others, read):
    found = load([{"video": "a", "question": "What?", "answer": key} for key in keys + others])
    assert [q.answer for q in found] == [*map(str, keys[:read]), *others]


def test_a_row_that_lost_its_options_is_no_open_question(load):
    keys = [{"options": ["x", "y"], "answer": "A"}, {"answer": "B"}, *[{"answer": "Calm."}] * 9]
    [problem] = load([{"video": "a", "question": "What?"} | key for key in keys]).problems
    assert "line 2: the key 'B' names options" in problem


def test_counts_are_references_and_a_type_can_be_given(load):
    def numbers(text, **options):
        rows = [{"video": "a", "question": text, "answer": number} for number in (0, 1)]
        return load(rows, **options)

    assert [q.answer for q in numbers("How many lamps?")] == ["0", "1"]
    assert "add --field type=open_ended or type=true_false" in numbers("Lamps?").problems[0]
    assert [q.answer for q in numbers("Lamps?", fields={"type": "open_ended"})] == ["0", "1"]
    assert [q.answer for q in numbers("Lamps?", fields={"type": "true_false"})] == [False, True]


@pytest.mark.parametrize("marks", [("Caption A:", "Caption B:"), ("Option 1:", "Option 2:")])
def test_options_behind_a_word(load, marks):
    row = {"question": "Which?\n{} Warm.\n{} Cold.".format(*marks), "answer": f"{marks[1]} Cold."}
    [question] = load([row | {"video": "a"}])
    assert (question.question, question.options, question.answer) == (
        "Which?",
        ("Warm.", "Cold."),
        B,
    )


@pytest.mark.parametrize("name", ["history", "original", "few_shot"])
def test_a_questions_background_is_no_question(load, name):
    assert [q.question for q in load([DARK | {"video": "a", name: [WARM]}])] == ["Dark?"]


@pytest.mark.parametrize("name", ["metaphor", "shot", "contextual"])
def test_a_name_that_only_starts_like_background_holds_questions(load, name):
    assert len(load([DARK | {"video": "a", name: [WARM]}])) == 2


def test_claims_under_unknown_names_are_accounted_for(load):
    claims = [{"line": "It is dark.", "holds": True}, {"line": "It is red.", "holds": "no"}]
    found = load([{"video": "a", "asked": [DARK], "claims": claims}])
    assert (len(found), len(found.problems)) == (1, 2)
    events = [{"description": "A dog runs.", "visible": True}]
    assert not load([{"video": "a", "asked": [DARK], "events": events}]).problems


def test_objects_of_questions_and_of_answers_side_by_side(load):
    asked, keys = {"light": "Dark?", "colour": "Warm?"}, {"colour": "No", "light": "Yes"}
    found = load([{"video": "a", "questions": asked, "answers": keys}])
    assert [(q.question, q.answer) for q in found] == [("Dark?", True), ("Warm?", False)]
    parts = {"question": {"text": "Dark?", "lang": "en"}, "answer": {"text": "No", "lang": "en"}}
    assert "en" not in [q.question for q in load([parts | {"video": "a"}])]


def test_a_list_of_questions_on_every_line(load):
    assert len(load([[DARK | {"video": "a"}, WARM | {"video": "a"}], [DARK | {"video": "b"}]])) == 3


def test_an_entry_of_a_mapping_lends_nothing_to_the_others(load):
    document = {"v1": {"light": [DARK]}, "v2": {"source": "aigc", "light": []}}
    assert [(q.videos, q.source) for q in load(document, "set.json")] == [(("v1",), None)]
    found = load({"p": DARK | {"video": "a"}, "q": {"video": "b", "options": ["x", "y"]}}, "s.json")
    assert (found[0].options, len(found.problems)) == ((), 1)


def test_a_question_and_its_key_in_two_parts(load):
    [question] = load(
        [{"id": "q", "video": "a", "ask": {"question": "Dark?"}, "gold": {"answer": "No"}}]
    )
    assert (question.id, question.answer) == ("q", False)


def test_lines_of_one_question_are_not_several(load):
    assert "not text" in load([{"video": "a", "question": ["P", "Q"], "answer": "No"}]).problems[0]


def test_a_sets_own_word_for_a_type(load):
    kinds = ["yes/no", "yes/no", "yes/no", "advice", "advice", "yse/no"]
    rows = [DARK | {"video": "a", "type": kind} for kind in kinds]
    found = load(rows[:3] + [row | {"answer": "Lower it."} for row in rows[3:]])
    assert [q.closed for q in found] == [True, True, True, False, False]
    assert "'yse/no'" in found.problems[0]


def test_a_field_inside_another_and_a_key_that_says_it_is_an_index(load):
    row = {"inputs": {"video 1": {"id": "a"}}, "question": "How many?", "choices": ["1", "0", "2"]}
    document = {"p": row | {"correct_idx": 0}, "q": row | {"correct_idx": 1}}
    found = load(document, "set.json", fields={"video": "inputs.video 1.id"})
    assert [(q.id, q.videos, q.answer) for q in found] == [("p", ("a",), A), ("q", ("a",), B)]


def test_the_letter_f_is_not_always_false(load):
    texts = ["Which letter is on the wall?", "The wall is lit."]
    assert [
        q.answer
        for q in load(
            [{"video": "a", "question": t, "answer": "F"} for t in texts]
            + [{"video": "a", "question": "Mood?", "answer": "Calm."}]
        )
    ] == ["F", False, "Calm."]
