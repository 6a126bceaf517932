"""Finding and loading checkpoints, good and bad."""

import json
import os
import shutil
import sys

import pytest
import transformers as tf
from huggingface_hub import constants
from local.tiny_models import TEXT, request
from safetensors.torch import load_file, save_file

from videoaesbench.errors import InputError
from videoaesbench.models.base import CallError, Fault


@pytest.fixture
def folder(checkpoint, tmp_path):
    return shutil.copytree(checkpoint("llava"), tmp_path / "my model@2")


def test_media_comes_from_the_config(local):
    assert local("llava").media == local("gemma").media == {"frames"}
    assert local("llama").media == set()


@pytest.mark.parametrize(
    ("family", "mended"),
    [("onevision", True), ("molmo", True), ("smolvlm", False), ("qwen", False), ("llava", False)],
)
def test_only_mended_families_have_a_new_version(family, mended, local):
    assert len(local(family).version) == (18 if mended else 16)


def test_the_version_follows_the_weights_and_nothing_else(local, folder):
    weights = folder / "model.safetensors"
    weights.write_bytes(bytes(2 << 20))
    before = local(folder).version
    (folder / "train.log").write_text("step 1")
    assert local(folder).version == before
    weights.write_bytes(bytes((2 << 20) - 1) + b"x")
    os.utime(weights, (1, 1))
    assert local(folder).version != before


def test_a_cached_hub_model_works_offline(local, checkpoint, tmp_path, monkeypatch):
    commit, repo = "a" * 40, tmp_path / "models--some--model"
    shutil.copytree(checkpoint("llama"), repo / "snapshots" / commit)
    (repo / "refs").mkdir()
    for name in ("main", "v2"):
        (repo / "refs" / name).write_text(commit)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert {local(f"some/model{at}").version for at in ("", "@v2", f"@{commit}")} == {commit}
    assert local("some/model").ask(request("Which?")).output_tokens
    with pytest.raises(InputError, match="can't find local:some/other"):
        _ = local("some/other").version


@pytest.mark.parametrize("name", ["./nowhere/at/all", "", "two words"])
def test_a_name_that_is_no_model(name, local):
    with pytest.raises(InputError, match="neither"):
        _ = local(name).version


def test_a_missing_extra_is_named_at_once(local, monkeypatch):
    monkeypatch.setitem(sys.modules, "accelerate", None)
    with pytest.raises(InputError, match="'local' extra"):
        local("some/model")


def test_a_folder_without_its_tokenizer_is_refused(local, tmp_path):
    config = tf.Qwen2Config(vocab_size=8, **TEXT)
    tf.Qwen2ForCausalLM(config).save_pretrained(tmp_path)
    with pytest.raises(InputError, match="no tokenizer"):
        local(tmp_path).prepare()


def drop_a_weight(folder):
    weights = load_file(folder / "model.safetensors")
    del weights[next(name for name in weights if "q_proj" in name)]
    save_file({name: value.clone() for name, value in weights.items()}, folder / "new")
    (folder / "new").replace(folder / "model.safetensors")


def need_own_code(folder):
    config = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "own.py").write_text("raise SystemExit('this ran')")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (drop_a_weight, "lacks 1 weight"),
        (need_own_code, "its own Python code"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"cut"), "can't load"),
        (lambda folder: (folder / "processor_config.json").unlink(), "processor"),
        (lambda folder: (folder / "config.json").unlink(), "config.json"),
        (lambda folder: (folder / "config.json").write_text("[]"), "not a JSON object"),
        (lambda folder: (folder / "config.json").rename(folder / "adapter_config.json"), "merge"),
    ],
)
def test_a_broken_checkpoint_gives_one_line(spoil, message, local, folder):
    spoil(folder)
    with pytest.raises(InputError, match=message) as caught:
        local(folder).prepare()
    assert "\n" not in str(caught.value)
    with pytest.raises(CallError) as failed:
        local(folder).ask(request("Which?"))
    assert failed.value.fault is Fault.FATAL


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"device": "cuda:99"}, "no device 'cuda:99'"),
        ({"dtype": "int3"}, "dtype must be"),
        ({"extra": {"top_pp": 0.5}}, "top_pp"),
        ({"extra": {"trust_remote_code": True}}, "can't be set"),
        ({"temperature": -1}, "temperature"),
    ],
)
def test_bad_settings_stop_before_any_call(settings, message, local):
    with pytest.raises(InputError, match=message):
        local("llama", **settings).prepare()


def test_the_dtype_is_obeyed_and_keeps_the_fast_path(local):
    sent = local("qwen", dtype="bf16").ask(request("Which?", 1)).sent
    assert (sent["dtype"], sent["path"]) == ("bfloat16", "fast")
