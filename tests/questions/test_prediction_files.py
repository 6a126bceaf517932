from pathlib import Path

import pytest

from videoaesbench.errors import InputError
from videoaesbench.questions.open import open_set
from videoaesbench.questions.predictions import predictions_in, read_predictions

TEXTS = ["How wide?", "How warm?", "How sharp?"]


@pytest.fixture
def three(load):
    """Three questions with these ids, or with none."""

    def three(*ids, column="id"):
        rows = [
            {"video": f"v{n}.mp4", "question": text, "options": ["x", "y", "z"], "answer": "ABC"[n]}
            | ({column: ids[n]} if ids else {})
            for n, text in enumerate(TEXTS)
        ]
        return load(rows).select()

    return three


@pytest.fixture
def read(save):
    def read(rows, questions, name="replies.jsonl", fields=None):
        return read_predictions(save(rows, name), questions, fields)

    return read


def numbered(column, *ids):
    return [{column: name, "prediction": f"to {name}"} for name in ids]


def logged(doc_id, reply, **more):
    prompt = f"{TEXTS[doc_id]}\nA. x\nB. y\nC. z\nAnswer with a letter."
    return {
        "doc_id": doc_id,
        "target": "ABC"[doc_id],
        "filtered_resps": reply,
        "input": prompt,
    } | more


def test_missing_unknown_and_repeated_ids_are_named(three, read):
    found = read(numbered("id", "a", "a", "z", "C"), three("a", "b", "c"))
    assert found.replies == {"a": "to a", "c": "to C"}
    assert (found.missing, found.unknown, found.repeated) == (("b",), ("z",), ("a",))


def test_questions_that_were_left_out_are_not_unknown(three, read):
    found = read(numbered("index", 0, 1, 2), three().select(["id=2"]))
    assert (found.replies, found.missing, found.unknown) == ({"2": "to 1"}, (), ())


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([{"id": "a", "reply": "A"}, {"id": "a", "reply": "B"}], "replies: a.*line 1, line 2"),
        (numbered("id", 0, 1, 2), "no id matches.*0, 1, 2.*a, b, c"),
        ([{"id": "a", "question": TEXTS[1], "reply": "A"}], "'a': it asks 'How warm"),
        ([{"id": "a", "question": TEXTS[0], "answer": "A"}], "--field reply=COLUMN"),
        ([{"reply": "A"}], "--field prediction_id=COLUMN"),
        ('{"id": "a", "reply": "A"}\n{"id": "b", "re', "line 2: not valid JSON"),
        ('{"a": "A", "a": "B"}', "'a' is given twice"),
        ([logged(0, [["-1.2", "False"], ["-3", "False"]])], "not one text"),
    ],
)
def test_what_could_give_a_wrong_score_is_refused(three, read, rows, cause):
    with pytest.raises(InputError, match=f"(?s)replies.jsonl.*{cause}"):
        read(rows, three("a", "b", "c"))


def test_our_own_results(three, read):
    rows = [
        {"id": "a", "status": "no_answer", "reply": None},
        {"id": "b", "status": "failed", "reply": "half a rep", "error": "timed out"},
        {"id": "c", "status": "unjudged", "reply": " C\n"},
    ]
    found = read(rows, three("a", "b", "c"))
    assert (found.replies, found.failed) == ({"a": "", "c": " C\n"}, {"b": "timed out"})


def test_null_is_a_failure_and_a_retry_replaces_it(three, read):
    pairs = [("a", None), ("b", ""), ("c", "C"), ("c", None)]
    found = read([{"id": name, "reply": reply} for name, reply in pairs], three("a", "b", "c"))
    assert (found.replies, list(found.failed)) == ({"b": "", "c": "C"}, ["a"])


def test_a_mapping_from_ids(three, read):
    found = read('{"a": "A", "b": ["A", "C"], "c": true}', three("a", "b", "c"), "r.json")
    assert found.replies == {"a": "A", "b": "A, C", "c": "True"}


@pytest.mark.parametrize("name", ["r.xlsx", "r.tsv"])
def test_vlmevalkit(three, read, name):
    replies = [True, 2.0 if name == "r.xlsx" else 2, "Failed to obtain answer via API."]
    rows = [
        {"index": n + 7.0, "question": TEXTS[n], "answer": "ABC"[n], "prediction": reply}
        for n, reply in enumerate(replies)
    ]
    found = read(rows, three("007", "008", "009"), name)
    assert (found.replies, list(found.failed)) == ({"007": "True", "008": "2"}, ["009"])


def test_an_index_beside_real_ids_needs_the_questions_to_agree(three, read):
    rows = [{"index": n, "question": text, "prediction": text} for n, text in enumerate(TEXTS)]
    for ids in ("abc", (1, 2, 3)):
        assert list(read(rows, three(*ids)).replies.values()) == TEXTS
    with pytest.raises(InputError, match="shifted by one"):
        read(numbered("index", 0, 1, 2), three(1, 2, 3))


def test_a_column_that_both_files_have(load, read):
    row = {"video": "v", "question": "Dark?", "answer": "No"}
    questions = load([row | {"question_id": 1, "index": 2}, row | {"question_id": 2, "index": 1}])
    assert read(numbered("index", 1, 2), questions).replies == {"1": "to 2", "2": "to 1"}


@pytest.mark.parametrize(
    ("rows", "replies"),
    [
        (numbered("index", 0, 1), {"1": "to 0", "2": "to 1"}),
        (numbered("index", 0, 1, "Total"), {"1": "to 0", "2": "to 1"}),
        (numbered("index", 2, 3), {"2": "to 2", "3": "to 3"}),
        (numbered("id", 1, 2), {"1": "to 1", "2": "to 2"}),
        ([{"index": 1, "question": TEXTS[1], "prediction": "B"}], {"2": "B"}),
        ([{"reply": reply} for reply in "CAB"], {"1": "C", "2": "A", "3": "B"}),
    ],
)
def test_a_set_with_no_ids(three, read, rows, replies):
    assert read(rows, three()).replies == replies


def test_row_numbers_that_could_start_anywhere(three, read):
    with pytest.raises(InputError, match="from 0 or from 1"):
        read(numbered("index", 1, 2), three())


@pytest.mark.parametrize("ids", [(), ("a", "b", "c"), (1, 2, 3), (2, 0, 1)])
def test_lmms_eval_counts_rows_from_zero_whatever_the_ids(three, read, ids):
    questions = three(*ids)
    rows = [
        logged(2, "[LMMS_EVAL_REQUEST_FAILED after 5 retries] 429"),
        logged(1, ["B"], resps=[["I think B"]]),
        logged(0, "A"),
    ]
    found = read(rows, questions)
    assert found.replies == {questions[0].id: "A", questions[1].id: "I think B"}
    assert list(found.failed) == [questions[2].id]


def test_lmms_eval_in_another_order(three, read):
    questions = three("a", "b", "c")
    for change in ({"input": TEXTS[1]}, {"target": "B"}):
        with pytest.raises(InputError, match="disagrees with question 'a'"):
            read([logged(0, "A") | change], questions)
    assert read([logged(1, "B") | {"doc_id": 0, "doc": {"id": "b"}}], questions).replies == {
        "b": "B"
    }


def test_lmms_eval_logs_a_failure_as_nothing(three, read):
    assert list(read([logged(0, "")], three()).failed) == ["1"]


def test_q_bench_video_results(load, read):
    base = {"video_name": "a.mp4", "question_type": "what/how", "correct_choice": "A"}
    rows = [
        base | {"question": "How sharp?", "answers": ["Low", "High"]},
        base | {"question": "Is it sharp?", "answers": ["No", "Yes"]},
        base | {"question": "Is it sharp?", "answers": ["Yes", "No"], "video_name": "b.mp4"},
    ]
    questions = load(rows, "set.json")
    results = [row | {"answer": reply} for row, reply in zip(rows, "ABC", strict=True)]
    assert read(results, questions, "r.json").replies == {"1": "A", "2": "B", "3": "C"}
    assert read(results[:0:-1], questions, "r.json").replies == {"2": "B", "3": "C"}


@pytest.mark.parametrize("marker", ["[LMMS_EVAL_BUDGET_EXCEEDED]", "[GENERATION_FAILED] no memory"])
def test_lmms_evals_other_markers_are_failures(three, read, marker):
    assert list(read([logged(0, marker)], three()).failed) == ["1"]


def test_fields(three, read):
    rows, questions = [{"nr": "b", "said": "B"}], three("a", "b", "c")
    for name in ("id", "prediction_id"):
        fields = {name: "nr", "reply": "said", "question": "only in the set"}
        assert read(rows, questions, fields=fields).replies == {"b": "B"}


def test_lmms_eval_repeats_a_reply_that_it_padded_with():
    cases = Path(__file__).parent / "cases"
    questions = open_set(cases / "padded_log_questions.json")
    found = read_predictions(cases / "padded_log_predictions.json", questions)
    assert found.replies == {"q0": "A", "q1": "B"}


def test_ids_that_restart_in_each_video(read):
    questions = open_set(Path(__file__).parent / "cases/ids_restart_in_each_video.csv")
    rows = [{"video": 12, "qid": 1, "reply": "B"}, {"video": 11, "qid": 1, "reply": "A"}]
    assert read(rows, questions).replies == {"11_1": "A", "12_1": "B"}
    assert read([{"id": "11_2", "reply": "C"}], questions).replies == {"11_2": "C"}


FAULTS = """ERROR|Error: 429 rate limit|nan|NaN|None|null|<NA>|#N/A|N/A|[ERROR]|$ERROR$|FAILED
|timeout|Request timed out.|API error|API_ERROR
|Error code: 500 - {'error': {}}|{"error": {"code": 429}}
|Connection error.|openai.RateLimitError: slow down|Exception: no memory|HTTP 502 Bad Gateway
|503 Service Unavailable|500 Internal Server Error|CUDA out of memory. Tried to allocate 2 GB
|Traceback (most recent call last): A|An error occurred while generating a reply|Rate limit exceeded
|Error processing video a.mp4|No response|[Errno 111] Connection refused|error - try again
|Exception occurred: x|Error in generating response|Sorry, an error occurred.|Something went wrong.
|Timed out after 60 seconds|Failed after 3 retries|The model is overloaded. Please try again later.
|Deadline Exceeded|Invalid API key|Could not load video|File not found: a.mp4|请求失败
|inf|-inf|BLOCKED|[blocked]|Response blocked due to SAFETY|PROHIBITED_CONTENT|Cancelled|<empty>
|403 Forbidden|Permission denied|#DIV/0!|Invalid request"""
REPLIES = """Errors in exposure wash out the sky.|Error in focus makes it soft.|None of the above.
|Failed attempts at symmetry.|Nancy holds the lamp.|A. Error|The video failed to hold my eye.
|Error-free exposure.|No|Timeouts slow the game.|429|Exceptional light.|I can't see the video.
|Not found in the video: B|Unable to see the video|Skipped frames make it choppy|exhausted
|Blocked view of the subject.|Infinity focus|Filtered light|Safety cones fill the frame."""


@pytest.mark.parametrize(
    ("texts", "failed"), [(FAULTS, True), (REPLIES, False)], ids=["faults", "replies"]
)
def test_a_fault_is_no_reply(three, read, texts, failed):
    questions = three("a", "b", "c")
    for text in map(str.strip, texts.split("|")):
        assert ("a" in read([{"id": "a", "reply": text}], questions).failed) is failed, text
        assert ("a" in predictions_in({"a": text}, questions).failed) is failed, text


def test_a_word_that_answers_the_question_is_no_fault(load):
    rows = [{"options": ["Timeout", "None of these"], "answer": "A"}, {"answer": "A lamp."}]
    questions = load([{"video": "a", "question": "What?"} | row for row in rows])
    for replies in ({"1": "Timeout.", "2": "None"}, {"1": "None"}):
        assert predictions_in(replies, questions).replies == replies


def test_one_reply_of_a_rotated_run_is_not_its_answer(three, read):
    turns = [{"reply": "A", "score": 1}, {"reply": "A", "score": 0}]
    with pytest.raises(InputError, match=r"line 2: it is from a rotated run.*rescore"):
        read(
            [
                {"id": "b", "reply": "B", "rotations": []},
                {"id": "a", "reply": "A", "rotations": turns},
            ],
            three("a", "b", "c"),
        )
