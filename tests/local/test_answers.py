"""Both paths must give what transformers itself gives, asked in the ordinary way."""

import io
import os
import random

import pytest
import torch
import transformers as tf
from local.tiny_models import FAMILIES, ask_all, auto_class, conversation, request
from PIL import Image

from videoaesbench.models.base import CallError, Fault, Request
from videoaesbench.models.local import batch, choices, fast
from videoaesbench.video.frame import Frame

QUESTIONS = ["Which light is soft?", "Which light is hard, or soft? " * 3, "Describe the colour."]
SCORES = ("Score: 0", "Score: 1", "Score: 2")


class Reference:
    def __init__(self, family, folder):
        self.model = auto_class(family).from_pretrained(folder)
        self.processor = tf.AutoProcessor.from_pretrained(folder)
        self.tokenizer = getattr(self.processor, "tokenizer", self.processor)
        self.options = {"do_image_splitting": False} if family == "smolvlm" else {}

    def inputs(self, asked):
        return self.processor.apply_chat_template(
            conversation(asked),
            add_generation_prompt=True,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
            processor_kwargs=self.options,
        )

    def answer(self, asked, **arguments):
        inputs = self.inputs(asked)
        length = inputs["input_ids"].shape[1]
        tokens = self.model.generate(**inputs, max_new_tokens=12, **arguments)[0, length:].tolist()
        ends = self.model.generation_config.eos_token_id
        dropped = set(ends) | set(self.tokenizer.added_tokens_decoder) - {3, 4}
        text = self.tokenizer.decode([token for token in tokens if token not in dropped])
        return text.strip(), "stop" if tokens[-1] in ends else "cut_off", length, len(tokens)

    def log_probability(self, asked, reply):
        inputs, tokens = self.inputs(asked), self.tokenizer.encode(reply, add_special_tokens=False)
        start = inputs["input_ids"].shape[1]
        logits = self.model.generate(
            **inputs,
            max_new_tokens=len(tokens),
            eos_token_id=0,
            prefix_allowed_tokens_fn=lambda _, ids: [tokens[len(ids) - start]],
            output_logits=True,
            return_dict_in_generate=True,
        ).logits
        return sum(row[0].log_softmax(-1)[token] for row, token in zip(logits, tokens, strict=True))


def facts(reply):
    return reply.text, reply.finish, reply.input_tokens, reply.output_tokens


def mixed(family):
    videos = [None] if family == "llama" else [1, 2, 3, None]
    return [
        request(question, video, frames=1 + (video or 0), choices=("A", "B") * (index % 2))
        for video in videos
        for index, question in enumerate(QUESTIONS)
    ]


@pytest.mark.parametrize("family", FAMILIES)
def test_replies_equal_those_of_generate(family, local, checkpoint, passes, monkeypatch):
    monkeypatch.setattr(batch, "SPARE", 3)  # So that the cache moves often.
    requests, model = mixed(family), local(family)
    model.ask(request("Something else."))  # The trial of the fast path.
    passes.clear()
    replies = ask_all(model, requests)
    read = sum(tokens for _, tokens in passes if tokens > 1)
    widest = max(rows for rows, _ in passes)

    reference = Reference(family, checkpoint(family))
    assert [facts(reply) for reply in replies] == [reference.answer(one) for one in requests]
    assert len({reply.text for reply in replies}) >= 3
    assert (widest == 1) == (family == "hybrid")
    assert (read < sum(reply.input_tokens for reply in replies)) == (family != "hybrid")
    assert {reply.sent["path"] for reply in replies} == {"plain" if family == "hybrid" else "fast"}


def test_replies_with_no_penalty_equal_those_of_generate(local, checkpoint):
    requests, reference = mixed("qwen")[:6], Reference("qwen", checkpoint("qwen"))
    replies = ask_all(local("qwen", extra={"repetition_penalty": 1.0}), requests)
    expected = [reference.answer(one, repetition_penalty=1.0) for one in requests]
    assert [facts(reply) for reply in replies] == expected


@pytest.mark.parametrize("family", ["smolvlm", "qwen", "gemma", "hybrid"])
def test_frames_are_encoded_once_even_for_later_questions(family, local):
    encoded = []

    def note(module, args):
        if isinstance(module, torch.nn.Conv2d | torch.nn.Conv3d):
            encoded.append(len(args[0]))

    model = local(family)
    with torch.nn.modules.module.register_module_forward_pre_hook(note):
        model.ask(request(QUESTIONS[0], 1))
        model.ask(request(QUESTIONS[0], 2))
        once = list(encoded)
        for question in QUESTIONS:
            model.ask(request(question, 1))
    assert once and encoded == once


def test_a_model_that_fails_its_trial_takes_the_plain_path(local, checkpoint, monkeypatch):
    step = batch.RunningBatch.step
    monkeypatch.setattr(batch.RunningBatch, "step", lambda *args: step(*args).roll(1, -1))
    requests, reference = mixed("llava")[:4], Reference("llava", checkpoint("llava"))
    replies = ask_all(local("llava"), requests)
    assert [facts(reply) for reply in replies] == [reference.answer(one) for one in requests]


@pytest.mark.parametrize(
    "extra",
    [
        {"repetition_penalty": 3.0, "min_new_tokens": 9},
        {"no_repeat_ngram_size": 1},
        {"num_beams": 2},
        {"stop_strings": ["e", "h"]},
    ],
    ids=lambda extra: next(iter(extra)),
)
def test_extra_arguments_reach_generate(extra, local, checkpoint):
    requests, reference = mixed("qwen")[:4], Reference("qwen", checkpoint("qwen"))
    replies = ask_all(local("qwen", extra=extra), requests)
    expected = [reference.answer(one, tokenizer=reference.tokenizer, **extra) for one in requests]
    assert [reply.text for reply in replies] == [answer[0] for answer in expected]
    device = os.environ.get("TEST_DEVICE", "cpu")
    assert replies[0].sent.items() >= (extra | {"dtype": "float32", "device": device}).items()


def test_sampling_follows_seed_and_draw_on_both_paths(local, monkeypatch):
    requests = [request(QUESTIONS[0], 1, draw=draw) for draw in range(4)]

    def texts(seed):
        return [r.text for r in ask_all(local("qwen", temperature=2, seed=seed), requests)]

    batched = texts(1)
    assert len(set(batched)) == 4
    assert texts(2) != batched
    monkeypatch.setattr(fast, "may_share", lambda network: False)
    assert texts(1) == batched


@pytest.mark.parametrize("family", ["llama", "qwen", "hybrid"])
def test_the_likeliest_choice_is_returned(family, local, checkpoint):
    reference, words = Reference(family, checkpoint(family)), random.Random(0)
    requests = [
        request(
            "".join(words.choices("abcdef ", k=20)),
            None if family == "llama" else index,
            choices=SCORES[index % 3 :] + SCORES[: index % 3],
            must_choose=True,
        )
        for index in range(6)
    ]
    chosen = [reply.text for reply in ask_all(local(family), requests)]
    assert chosen == [
        max(SCORES, key=lambda score: reference.log_probability(one, f" {score}"))
        for one in requests
    ]


@pytest.mark.parametrize("family", ["llama", "qwen", "gemma", "hybrid"])
def test_choices_are_weighed_over_their_spellings(family, local, checkpoint, monkeypatch):
    monkeypatch.setattr(choices, "NEGLIGIBLE", 1e-30)
    reference, video = Reference(family, checkpoint(family)), None if family == "llama" else 1
    requests = [
        request(question, video, choices=("soft", "4"), weigh=True, max_tokens=room)
        for question, room in zip(QUESTIONS, (1, 1, None), strict=True)
    ]
    replies = ask_all(local(family), requests)
    spellings = {"soft": ("soft", "Soft", "SOFT"), "4": ("4",)}
    for asked, reply in zip(requests, replies, strict=True):
        expected = {
            choice: sum(
                reference.log_probability(asked, gap + text).exp().item()
                for text in texts
                for gap in ("", " ")
            )
            for choice, texts in spellings.items()
        }
        assert reply.probabilities == pytest.approx(expected, rel=1e-3)
    assert [reply.output_tokens for reply in replies[:2]] == [1, 1]
    assert facts(replies[2]) == reference.answer(requests[2])


def test_a_request_can_lower_the_models_limit_but_not_raise_it(local):
    model = local("llama", max_tokens=6, extra={"min_new_tokens": 9})
    replies = [model.ask(request("Which?", max_tokens=ceiling)) for ceiling in (3, 100)]
    assert [(r.output_tokens, r.finish) for r in replies] == [(3, "cut_off"), (6, "cut_off")]
    assert replies[0].probabilities is None


def test_ranking_favours_neither_short_names_nor_prefixes():
    end, followed = 9, []

    def best(spellings, likely):
        def follow(tokens):
            followed.append(tokens)
            logits = torch.zeros(len(tokens), 10)
            for index, row in enumerate(logits):
                for token, logit in likely.get(tuple(tokens[:index]), {}).items():
                    row[token] = logit
            return logits

        ahead = choices.Lookahead({}, follow)
        telling = choices.telling_starts([tuple(tokens) for tokens in spellings])
        return max(range(len(telling)), key=lambda index: ahead.log_probability(telling[index]))

    assert best([[1, end], [2, 3, 4, 5, end]], {(): {1: 5, 2: 5.1}}) == 1
    assert len(followed) == 1
    assert best([[1, end], [1, 2, end]], {(1,): {2: 3}}) == 1
    assert best([[1, end], [1, 2, end]], {(1,): {end: 3}}) == 0
    assert best([[1, 2, end], [1, 3, end], [4, end]], {(): {1: 5.1, 4: 5}}) == 2


@pytest.mark.parametrize("family", ["llama", "hybrid"])
@pytest.mark.parametrize("must_choose", [False, True])
def test_scores_that_are_not_numbers_give_no_answer(family, must_choose, local):
    def spoil(module, args, output):
        return output * torch.nan if getattr(module, "out_features", 0) > 256 else None

    with (
        torch.nn.modules.module.register_module_forward_hook(spoil),
        pytest.raises(CallError, match="not numbers") as caught,
    ):
        local(family).ask(request("Which?", choices=SCORES, must_choose=must_choose))
    assert caught.value.fault is Fault.REJECTED


def test_the_real_model_sees_a_frame_and_judges(local):
    jpeg = io.BytesIO()
    Image.new("RGB", (256, 144), "red").save(jpeg, "JPEG")
    video = ("Frame at 0.50 s:", Frame(0.5, jpeg.getvalue(), 256, 144))
    model = local("HuggingFaceTB/SmolVLM2-256M-Video-Instruct", max_tokens=8)
    question, colours = "What colour is the image? Answer in one word.", ("Blue", "Red", "Green")
    written, chosen = ask_all(
        model,
        [Request((*video, question)), Request((*video, question), colours, must_choose=True)],
    )
    assert "red" in written.text.lower()
    assert (chosen.text, chosen.sent["path"]) == ("Red", "fast")
    assert 64 < written.input_tokens < 128  # One frame's tokens, and no tiles.
    assert len(model.version) == 40
