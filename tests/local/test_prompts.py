"""What the model is shown, and how much room its reply has."""

import shutil

import pytest
import torch
import transformers as tf
from local.tiny_models import FAMILIES, HOISTING, request, template, tokenizer

from videoaesbench.models.base import CallError, Fault, Generation
from videoaesbench.models.local import completions
from videoaesbench.models.local.checkpoint import find_checkpoint
from videoaesbench.models.local.loading import load
from videoaesbench.models.local.prompts import Prompter


@pytest.fixture
def network(checkpoint):
    return lambda family, **generation: load(
        find_checkpoint(str(checkpoint(family))), Generation(**generation), "cpu"
    )


@pytest.mark.parametrize("family", FAMILIES)
def test_control_tokens_in_a_question_stay_text(family, network):
    loaded = network(family)
    prompter, video = Prompter(loaded), None if family == "llama" else 1
    typed = "".join(loaded.special.values()) + " <<image>image> \ud83d {{ 1 }}"
    odd, usual = (prompter.prompt(request(text, video)).ids for text in (typed, "Which?"))
    assert [n for n in odd if n in loaded.special] == [n for n in usual if n in loaded.special]
    assert odd.count(loaded.tokenizer.bos_token_id) == 1
    assert typed.replace("\ud83d", "?") in loaded.tokenizer.decode(odd).replace("\u200b", "")


def test_no_kernels_are_fetched_unless_asked_for(network, monkeypatch):
    monkeypatch.delenv("USE_HUB_KERNELS", raising=False)
    assert not network("llama").model.use_kernels
    monkeypatch.setenv("USE_HUB_KERNELS", "1")
    assert network("llama").model.use_kernels


def test_each_frame_is_one_untiled_image_resized_once(network):
    prompter = Prompter(network("smolvlm"))
    prompt, other = (prompter.prompt(request(text, 1, frames=16)) for text in ("Which?", "Or?"))
    assert other.inputs["pixel_values"] is prompt.inputs["pixel_values"]
    pixels = prompt.inputs["pixel_values"][0]
    assert len(pixels) == len(pixels.unique(dim=0)) == 16


def test_each_frame_follows_its_time_whatever_the_template(checkpoint, tmp_path):
    folder = shutil.copytree(checkpoint("llava"), tmp_path / "model")
    (folder / "chat_template.jinja").write_text(HOISTING)
    found = find_checkpoint(str(folder))
    loaded = load(found, Generation(), "cpu")
    text = loaded.tokenizer.decode(Prompter(loaded).prompt(request("Which?", 1)).ids)
    assert text.replace("<image>" * 16, "*") == (
        "<s>user \nHere is a video.\nFrame at 0 s:*\nFrame at 1 s:*\nWhich?<end>assistant:"
    )
    assert found.version.endswith("+2")


@pytest.mark.parametrize(("family", "tokens"), [("onevision", 17), ("molmo", 8)])
def test_a_lone_frame_is_shown_as_each_of_several_is(family, tokens, network, local):
    loaded = network(family)
    one, two = (Prompter(loaded).prompt(request("Which?", 1, frames=n)) for n in (1, 2))
    slot = loaded.model.config.image_token_id
    assert (one.ids.count(slot), two.ids.count(slot)) == (tokens, 2 * tokens)
    pixels = one.inputs["pixel_values"]
    assert torch.equal(pixels, two.inputs["pixel_values"][: len(pixels)])
    assert local(family).ask(request("Which?", 1, frames=1)).sent["path"] == "fast"


@pytest.mark.parametrize("image", ["", "{% if loop.index < 4 %}<image>{% endif %}"])
def test_a_template_that_drops_frames_fails_the_call(image, local, checkpoint, tmp_path, passes):
    folder = shutil.copytree(checkpoint("llava"), tmp_path / "model")
    (folder / "chat_template.jinja").write_text(template(image))
    with pytest.raises(CallError, match=r"2 (frames|images)"):
        local(folder).ask(request("Which?", 1))
    assert not passes


def test_a_prompt_past_the_context_is_rejected_and_the_next_answered(local):
    model = local("llama", extra={"min_new_tokens": 12})
    with pytest.raises(CallError, match="the model takes 2,048") as caught:
        model.ask(request("z" * 3000))
    assert caught.value.fault is Fault.REJECTED
    reply = model.ask(request("z" * 2035))
    assert (reply.finish, reply.input_tokens + reply.output_tokens) == ("cut_off", 2048)


def test_a_text_model_refuses_frames(local):
    with pytest.raises(CallError, match="only text"):
        local("llama").ask(request("Which?", 1))


@pytest.mark.parametrize("kind", ["t5", "gpt2"])
def test_text_models_without_a_chat_template_can_judge(kind, local, tmp_path):
    words = tokenizer()
    shared = {"vocab_size": len(words), "pad_token_id": 0, "eos_token_id": 2}
    torch.manual_seed(0)
    if kind == "t5":
        sizes = {"d_model": 8, "d_ff": 8, "num_layers": 1, "decoder_start_token_id": 0}
        model = tf.T5ForConditionalGeneration(tf.T5Config(**sizes, **shared))
    else:
        model = tf.GPT2LMHeadModel(tf.GPT2Config(n_embd=8, n_layer=1, n_head=2, **shared))
    model.save_pretrained(tmp_path)
    words.save_pretrained(tmp_path)
    judge, scores = local(tmp_path), ("Score: 0", "Score: 1")
    assert judge.ask(request("Which?", choices=scores, must_choose=True)).text in scores
    weighed = judge.ask(request("Which?", choices=("a", "b"), weigh=True, max_tokens=1))
    assert 0 < sum(weighed.probabilities.values()) < 1
    assert judge.parameter_count == model.num_parameters()
    assert 0 < judge.ask(request("Which?")).output_tokens <= 12


def written(loaded, tokens):
    completion = completions.Continuation(
        loaded, Prompter(loaded).prompt(request("Which?")), request("")
    )
    assert any(completion.add(token) for token in tokens)
    return completion.reply()


def test_room_grows_for_thought_and_ends_for_a_loop(network):
    loaded = network("llama")
    loaded.ends, loaded.context = [2], 100_000
    varied = torch.randint(5, 250, (20_000,), generator=torch.Generator().manual_seed(0)).tolist()

    assert written(loaded, varied).output_tokens == completions.ROOM_ON_CPU
    thought = written(loaded, [3, *varied])
    assert (thought.output_tokens, thought.finish) == (completions.ROOM_TO_THINK, "cut_off")
    loop = written(loaded, varied[:20] * 100)
    assert (loop.output_tokens, loop.finish) == (256, "cut_off")
    loaded.max_tokens = 500  # A limit that the user set is the only one.
    assert written(loaded, varied[:20] * 100).output_tokens == 500


def test_think_tags_are_kept_and_other_special_tokens_dropped(network):
    loaded = network("llama")
    loaded.ends = [2]
    tokens = loaded.tokenizer.encode("<think>soft</think><pad>hard<end>")
    assert written(loaded, tokens).text == "<think>soft</think>hard"

    loaded = network("llama", extra={"chat_template_kwargs": {"think": True}})
    loaded.ends = [2]
    reply = written(loaded, tokens[1:])
    assert reply.text == "<think>soft</think>hard"
    assert reply.sent["max_new_tokens"] > completions.ROOM_ON_CPU
