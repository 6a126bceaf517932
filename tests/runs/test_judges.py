import itertools

from support import by_id

from videoaesbench import score

REPLIES = {"q3": "The secret reference 3.", "q7": "Something else."}
OPEN = "type=open_ended"


def strict(request):
    reference = request.prompt.split("Reference answer: ")[1].split("\n")[0]
    return f"Reasons.\nScore: {2 if request.prompt.count(reference) == 2 else 0}"


def generous(request):
    return "2"


def test_the_score_is_half_the_mean_over_judges_and_rounds_with_every_verdict_kept(data):
    result = score(data, REPLIES, judge=[strict, generous], rounds=3, where=OPEN, audit=0)

    assert [grade.score for grade in result.grades] == [1, 0.5]
    verdicts = by_id(result)["q7"].verdicts
    assert [(v.judge, v.round) for v in verdicts] == list(
        itertools.product(["python:strict", "python:generous"], range(3))
    )
    assert verdicts[0].reason == "Reasons.\nScore: 0"


def test_one_judge_without_a_verdict_leaves_the_reply_unjudged(data):
    result = score(data, REPLIES, judge=[generous, lambda request: "Score: 7"], where=OPEN)

    assert result.summary["status"]["unjudged"] == 2
    assert not result.complete


def test_the_audit_tells_a_sound_judge_from_a_generous_one(data):
    result = score(data, REPLIES, judge=[strict, generous], where=OPEN)

    missed = {(each.judge, each.case) for each in result.audit if each.points != each.expected}
    assert missed == {("python:generous", case) for case in ("other_reference", "empty", "order")}


def test_an_empty_reply_scores_nothing_whatever_the_judge_would_say(data):
    result = score(data, {"q3": " ", "q7": "<think>Hmm"}, judge=generous, where=OPEN)

    assert [(grade.status, grade.score) for grade in result.grades] == [("no_answer", 0)] * 2
