import pytest

OPTIONS = ("Warm, soft", "Cold", "A dim light", "Bad")
BASE = {"video": "a.mp4", "question": "Which?"}


@pytest.fixture
def read(load):
    """Each argument is what a row has besides a video and a question."""
    return lambda *rows, **options: load([BASE | row for row in rows], **options)


@pytest.mark.parametrize(
    "cells",
    [
        {"options": list(OPTIONS)},
        {"choices": ["A. Warm, soft", "B. Cold", "C. A dim light", "D. Bad"]},
        {"Candidates": ["(a) Warm, soft", "(b) Cold", "(c) A dim light", "(d) Bad", None]},
        {"options": ["B) Cold", "A) Warm, soft", "D) Bad", "C) A dim light"]},
        {"options": ["A. Warm, soft", "B.Cold", "A dim light", "D: Bad"]},
        {"options": {"D": "Bad", "C": "A dim light", "B": "Cold", "A": "Warm, soft"}},
        {"options": [{"label": k, "text": v} for k, v in zip("ABCD", OPTIONS, strict=True)]},
        {"options": str(list(OPTIONS))},
        {"options": "['Warm, soft' 'Cold'\n 'A dim light' 'Bad']"},
        {"options": "Warm, soft | Cold | A dim light | Bad"},
        {"options": "A. Warm, soft; B. Cold; C. A dim light; D. Bad"},
        dict(zip("abcd", OPTIONS, strict=True)),
        {f"Option {n}": text for n, text in enumerate(OPTIONS, 1)},
        {f"a{n}": text for n, text in enumerate(OPTIONS)},
        {"question": "Which?\nOptions:\nA. Warm, soft\nB. Cold\nC. A dim light\nD. Bad\nAnswer: B"},
        {"question": "<video>\nWhich? (A) Warm, soft (B) Cold (C) A dim light (D) Bad"},
        {"question": "Which?\nA. Warm, soft\nB. Cold\nC. A dim light\nD. Bad", "options": OPTIONS},
    ],
)
def test_options_in_every_shape(read, cells):
    [question] = read(cells | {"answer": "B"}).select()
    assert (question.question, question.options, question.answer) == ("Which?", OPTIONS, ("B",))


@pytest.mark.parametrize(
    "options",
    [
        ("A-roll", "B-roll"),
        ("A. Adams", "Weston"),
        ("1.5 stops", "2.5 stops"),
        ("J. Ford", "S. Lee"),
    ],
)
def test_text_that_only_looks_lettered_is_kept(read, options):
    assert read({"options": options, "answer": "A"}).select()[0].options == options


def test_a_literal_is_never_run(read, tmp_path):
    found = read({"options": f"['a', open({str(tmp_path / 'ran')!r}, 'w')]", "answer": "A"})
    assert "neither valid JSON nor a Python literal" in found.problems[0]
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("letters", "keys"),
    [
        ("B", ["B", "b", " (B) ", "B.", "Ｂ", "Option B", "B. Cold", "cold.", ["B"], "['B']"]),
        ("A", ["Warm, soft", "A. Warm, soft", "A. Warm,soft"]),
        ("C", ["A dim light", "(C) A dim light"]),
        ("D", ["BAD", "bad"]),
        ("AC", ["A,C", "AC", "ac", "C, A", "A and C", "A、C", "A;C", ["C", "a"], "['A' 'C']"]),
        ("AB", ["A. Warm, soft, B. Cold", ["Cold", "Warm, soft"], "Warm, soft; Cold"]),
        ("BD", ["Cold, Bad", "B. Cold\nD. Bad", "(B)(D)"]),
    ],
)
def test_keys_in_every_shape(read, letters, keys):
    found = read(*({"options": OPTIONS, "answer": key} for key in keys)).select()
    assert [q.answer for q in found] == [tuple(letters)] * len(keys)


@pytest.mark.parametrize(
    "key",
    [
        "E",
        "AE",
        "A or B",
        "Colt",
        "A. Cold",
        "A, Cold",
        "B. Cold, C. Hot",
        True,
        4,
        0,
        "1.5",
        {"x": 1},
    ],
)
def test_a_bad_key_is_a_problem(read, key):
    found = read({"options": OPTIONS, "answer": "A"}, {"options": OPTIONS, "answer": key})
    assert len(found) == 1
    assert "line 2: the key" in found.problems[0]


@pytest.mark.parametrize(
    ("keys", "letters"),
    [([0, 2], "AC"), ([4, 2], "DB"), (["4.0", "1"], "DA"), ([1, 2], ""), ([0, 4], "")],
)
def test_a_number_needs_the_file_to_show_its_base(read, keys, letters):
    found = read(*({"options": OPTIONS, "answer": key} for key in keys))
    assert "".join(q.answer[0] for q in found) == letters
    assert sum("from 0 or from 1" in problem for problem in found.problems) == 2 - len(letters)


def test_numbered_options_show_the_base(read):
    assert read({"options": ["1. Up", "2. Down", "3. Flat"], "answer": 2})[0].answer == ("B",)


def test_a_number_can_be_an_options_text(read):
    counts = {"options": ["3", "1", "2"], "answer": 2}
    assert read(counts, {"options": OPTIONS, "answer": "Cold"})[0].answer == ("C",)
    positions = [{"options": OPTIONS, "answer": key} for key in (4, 1)]
    assert read(counts, *positions)[0].answer == ("B",)
    assert "is a number" in read(counts).problems[0]
    assert read(counts, {"options": ["8", "9"], "answer": 8})[0].answer == ("C",)


@pytest.mark.parametrize(
    ("cells", "truth"),
    [
        ({"answer": "Yes."}, True),
        ({"answer": "FALSE", "options": "N/A"}, False),
        ({"answer": "B", "options": "True / False"}, False),
        ({"answer": 0, "type": "T/F"}, False),
        ({"options": ["No", "Yes"], "answer": "A"}, False),
        ({"options": ["No", "Yes"], "answer": True}, True),
        ({"options": ["A. True", "B. False"], "answer": "B. False", "type": "MCQ"}, False),
        ({"question": "Which?\nA. Yes\nB. No", "answer": "A", "type": "yes-or-no"}, True),
    ],
)
def test_true_or_false(read, cells, truth):
    [question] = read(cells).select()
    assert (question.type, question.options, question.question) == ("true_false", (), "Which?")
    assert question.answer is truth


def test_our_own_layout_means_what_it_says(read):
    found = read(
        {"id": "a", "type": "single_choice", "options": ["Yes", "No"], "answer": "B"},
        {"id": "b", "type": "multiple_choice", "options": OPTIONS, "answer": ["B"]},
        {"id": "c", "type": "open_ended", "answer": "Yes", "ground_truth": "x", "category": "y"},
    ).select()
    assert [(q.type, q.answer) for q in found] == [
        ("single_choice", ("B",)),
        ("multiple_choice", ("B",)),
        ("open_ended", "Yes"),
    ]
    assert found[2].extra == {"ground_truth": "x", "category": "y"}


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"answer": "B"}, "names options, but the row has none"),
        ({"answer": 1}, "means nothing"),
        ({"answer": "A", "type": "true_false"}, "neither True nor False"),
        ({"answer": "Cold", "type": "single"}, "no options"),
        ({"answer": "AB", "type": "single", "options": OPTIONS}, "has one answer"),
        ({"answer": "C", "options": ["x", "", "z"]}, "option B is empty"),
        ({"answer": "C", "options": ["A. x", "B. y", "D. z"]}, "marked 'A, B, D'"),
        ({"answer": "x", "options": ["x", "x", "z"]}, "the text of 2 options"),
        ({"answer": "No", "aspect": "style", "dimension": "emotion"}, "not to visual_style"),
    ],
)
def test_a_row_is_never_guessed_at(read, cells, cause):
    [problem] = read(cells).problems
    assert cause in problem


@pytest.mark.parametrize(
    ("keys", "types"),
    [("A B C", "sss"), ("AB C BD", "mmm"), ("A B C D A AB", "sssssm")],
)
def test_the_keys_settle_what_multiple_choice_means(read, keys, types):
    found = read(
        *({"type": "Multiple Choice", "options": OPTIONS, "answer": k} for k in keys.split())
    )
    assert "".join(q.type[0] for q in found) == types


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        ({"Dimension": "Visual Affectiveness"}, ("visual_affectiveness", None, None)),
        ({"dim": "DoF", "video_type": "AI-generated"}, ("visual_form", "depth_of_field", "aigc")),
        ({"aspect": "Elements & Structure"}, ("visual_form", "elements_and_structure", None)),
        ({"category": "Visual Style / Colour"}, ("visual_style", "color", None)),
        ({"type": "UGC videos", "ability": "VF"}, ("visual_form", None, "ugc")),
        ({"category": "Gaming"}, (None, None, "game")),
        ({"dimension": "Pacing", "source": "Film/AI"}, (None, "Pacing", "Film/AI")),
    ],
)
def test_labels_in_any_spelling(read, cells, labels):
    [question] = read(cells | {"answer": "No"}).select()
    assert (question.aspect, question.dimension, question.source) == labels


@pytest.mark.parametrize(
    "label", ["SC", "Single-Choice Question", "Multiple choice (single answer)"]
)
def test_spellings_of_a_type(read, label):
    assert "has one answer" in read({"type": label, "options": OPTIONS, "answer": "AB"}).problems[0]


def test_spellings_of_an_unknown_label_are_one_slice(read):
    found = read(*({"answer": "No", "source": name} for name in ("Stop motion", "stop_motion ")))
    assert {q.source for q in found} == {"Stop motion"}


def test_other_columns_stay_out_of_the_question(read):
    [question] = read({"answer": "No", "explanation": "It is No.", "weight": float("nan")})
    assert (question.question, question.extra) == ("Which?", {"explanation": "It is No."})


def test_references_in_a_column_of_their_own(read):
    found = read({"options": OPTIONS, "answer": "A"}, {"answer": None, "reference": "Low sun."})
    assert [q.answer for q in found] == [("A",), "Low sun."]
