"""Each vendor's and gateway's own names, parameters and errors."""

import json
import re
from pathlib import Path
from typing import get_args

import pytest
from service import Fail, Say, plainly, write_response

from videoaesbench import InputError, evaluate
from videoaesbench.models.base import Reply, Request

ROOT = Path(__file__).parents[2]


def test_the_docs_name_only_models_that_openai_anthropic_and_gemini_still_serve():
    from anthropic.types import Model
    from google.genai._gaos.types.interactions import model as gemini
    from openai.types.shared import ResponsesModel, chat_model

    def names(kind):
        return {kind} if isinstance(kind, str) else set().union(*map(names, get_args(kind)))

    deprecated = Path(chat_model.__file__).read_text().partition("Deprecated values")[2]
    listed = names(ResponsesModel) | names(Model) | names(gemini.Model)
    served = listed - set(re.findall(r'"([\w.-]+)"', deprecated)) - {"gemini-2.5-pro"}
    pages = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md"), *(ROOT / "examples").glob("*.*")]
    spec = r"(?:openai|anthropic|gemini|vertex)[:/]((?:gpt-|o\d|claude-|gemini-)[\w.-]*\w)"
    named = {(page.name, name) for page in pages for name in re.findall(spec, page.read_text())}

    assert len(named) > 3
    assert not {(page, name) for page, name in named if name not in served}


@pytest.mark.parametrize(
    ("spec", "extra", "greedy"),
    [
        ("openai:gpt-5.2", {}, True),
        ("openai:gpt-5.4-mini", {}, True),
        ("openai:gpt-5.4", {"reasoning_effort": "high"}, False),
        ("openai:gpt-5.5", {}, False),
        ("openai:gpt-6.1-terra", {"reasoning_effort": "none"}, True),
        ("openai:gpt-oss-20b", {}, True),
        ("anthropic:claude-haiku-4-5", {}, False),
        ("gemini:gemini-2.5-flash", {}, True),
        ("gemini:gemini-2.5-pro", {}, False),
        ("gemini:gemini-flash-latest", {}, False),
        ("gemini:models/gemini-3.8-flash", {}, False),
    ],
)
def test_temperature_0_goes_to_the_models_that_take_it(
    service, opened, rerouted, spec, extra, greedy
):
    opened(spec, extra=extra).ask(Request(("Hello",)))

    (seen,) = service.seen
    assert seen.body.get("generationConfig", seen.body).get("temperature") == (
        0 if greedy else None
    )


def test_only_openai_is_told_a_level_of_detail(data, service, rerouted):
    for spec in ("openai:gpt-5.2", "openai:gemini-3.8-flash", service.spec(name="gpt-5.2")):
        evaluate(data, spec, limit=1)

    assert ['"detail": "low"' in json.dumps(s.body) for s in service.seen] == [True, False, False]


@pytest.mark.parametrize(
    ("asked", "served", "another"),
    [
        ("gemini:gemini-2.5-pro", "gemini-3.8-flash", True),
        ("gemini:gemini-flash-latest", "gemini-3.8-flash", True),
        ("gemini:models/gemini-3.8-flash", "gemini-3.8-flash-001", False),
        ("openai:gpt-5.2", "gpt-5.2-2025-12-11 fp_1", False),
        ("openai:gpt-5.4", "gpt-5.4-mini-2026-03-17", True),
        ("openai:qwen/qwen3-vl:free", "Qwen/Qwen3-VL", False),
        ("openai:step-1000", "step-2000", True),
        ("anthropic:claude-haiku-4-5", "claude-haiku-4-5-20251001", False),
        ("anthropic:claude-sonnet-5", "claude-sonnet-5-6", True),
        ("bedrock:us.anthropic.claude-haiku-4-5-20251001-v1:0", "claude-haiku-4-5-20251001", False),
        ("openai:gpt-5.2", None, False),
    ],
)
def test_another_model_is_told_from_a_snapshot(opened, asked, served, another):
    said = opened(asked).answers_as_another(Reply("A", served_by=served))

    assert said == (served if another else None)


def test_a_run_says_when_gemini_answers_as_another_model(data, service, rerouted):
    service.behave = lambda seen: Say(model="gemini-3.8-flash")

    notes = [
        " ".join(evaluate(data, f"gemini:{name}", limit=1).summary["notes"])
        for name in ("gemini-2.5-pro", "gemini-3.8-flash")
    ]

    assert ["gemini-3.8-flash" in each for each in notes] == [True, False]


@pytest.mark.parametrize(("name", "refused"), [("gpt-5.5-pro", 0), ("gpt-7-new", 1)])
def test_a_model_that_works_only_on_responses_is_asked_there(
    data, service, rerouted, name, refused
):
    elsewhere = Fail(
        404, "This model is only supported in v1/responses and not in v1/chat/completions."
    )
    service.behave = lambda seen: plainly(seen) if "responses" in seen.path else elsewhere

    result = evaluate(
        data, f"openai:{name}", limit=3, concurrency=1, extra={"reasoning_effort": "high"}
    )

    assert [grade.status for grade in result.grades] == ["graded"] * 3
    assert len(service.seen) == 3 + refused
    last = service.seen[-1]
    assert len(last.images) == 16
    assert {block["type"] for block in last.body["input"][0]["content"]} == {
        "input_text",
        "input_image",
    }
    assert (last.body["max_output_tokens"], last.body["reasoning"]) == (16384, {"effort": "high"})


def for_first_question(action):
    return lambda seen: action if "<0>" in seen.text else plainly(seen)


@pytest.mark.parametrize(
    ("vendor", "refusal"),
    [
        ("openai", {"error": {"code": 403, "message": "Blocked by Google: PROHIBITED_CONTENT"}}),
        ("openai", {"choices": [{"error": {"code": "400", "message": "PROHIBITED_CONTENT"}}]}),
        ("openai", Fail(400, "Input data may be inappropriate.", "data_inspection_failed")),
        ("openai", Fail(400, "Image count 16 exceeds limit 4")),
        ("anthropic", Say(None, "refusal")),
        *(("gemini", Say(None, why)) for why in ("ESCALATION", "PUP_LIMITED_DISABLED", "LANGUAGE")),
        ("gemini", Say("A", "MODEL_ARMOR")),
        ("gemini", Say("It is", "SAFETY")),
    ],
)
def test_a_lasting_refusal_fails_one_question_after_one_try(data, service, vendor, refusal):
    service.behave = for_first_question(refusal)

    result = evaluate(data, service.spec(vendor), limit=3)

    assert [grade.status for grade in result.grades] == ["failed", "graded", "graded"]
    assert len(service.seen) == 3


@pytest.mark.parametrize("vendor", ["openai", "anthropic"])
def test_a_model_that_declines_in_words_scores_0(data, service, vendor):
    service.behave = lambda seen: Say("I can't help with option A.", "refusal")

    (grade,) = evaluate(data, service.spec(vendor), limit=1).grades

    assert (grade.status, grade.score) == ("no_answer", 0)


@pytest.mark.parametrize(
    "throttle",
    [
        Fail(402, "Too much in flight", "in_flight_budget_exhausted", {"Retry-After": "0.01"}),
        Fail(429, "You exceeded your quota, see /error-code#token-limit", "insufficient_quota"),
        {"choices": [{"message": {"content": "B"}, "error": {"code": 502, "message": "lost"}}]},
    ],
)
def test_a_passing_throttle_is_waited_out(data, service, throttle):
    service.behave = lambda seen: throttle if len(service.seen) < 3 else plainly(seen)

    assert evaluate(data, service.spec(), limit=1).grades[0].score == 1


@pytest.mark.parametrize(
    "empty", [Fail(400, "Access denied", "Arrearage"), Fail(402, "You can only afford 3 tokens")]
)
def test_an_empty_account_stops_the_run(data, service, empty):
    service.behave = lambda seen: empty

    with pytest.raises(InputError, match="out of credit"):
        evaluate(data, service.spec(), concurrency=1)


@pytest.mark.parametrize(
    ("message", "reasoning", "status"),
    [
        ({"content": ["A"]}, None, "graded"),
        ({"content": {"type": "text", "text": "A"}}, None, "graded"),
        ({"content": [{"type": "thinking", "thinking": [{"text": "B?"}]}, "A"]}, "B?", "graded"),
        ({"reasoning": {"summary": [{"text": "B?"}], "effort": 3}}, "B?", "graded"),
        ({"reasoning_content": 7, "refusal": False}, None, "graded"),
        ({"content": 1}, None, "failed"),
        ({"content": {"answer": "A"}}, None, "failed"),
        ({"content": [{"type": "text", "text": None}]}, None, "failed"),
    ],
)
def test_content_that_is_not_plain_text_is_paid_for_once(data, service, message, reasoning, status):
    def oddly(seen):
        body = write_response(seen, Say()) | {"model": 5, "system_fingerprint": {}}
        body["choices"][0]["message"] |= message
        body["usage"] |= {"completion_tokens": "10", "prompt_tokens_details": []}
        return body

    service.behave = oddly

    (grade,) = evaluate(data, service.spec(), limit=1).grades

    assert (grade.status, grade.reasoning, len(service.seen)) == (status, reasoning, 1)
    evaluate(data, service.spec(), limit=1)
    assert len(service.seen) == (1 if status == "graded" else 2)


def test_gemini_samples_a_video_at_a_fixed_rate_of_at_most_24(data, service):
    evaluate(data, service.spec("gemini"), native_video=True, limit=1)

    assert service.seen[0].body["contents"][0]["parts"][1]["mediaProcessing"] == "STATIC"
    with pytest.raises(InputError, match="at most 24"):
        evaluate(data, service.spec("gemini"), native_video=True, fps=25, limit=1)
