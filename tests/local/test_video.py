"""The video path must give what transformers gives for the same frames of a real video."""

import io
from dataclasses import replace

import pytest
import transformers as tf
from local.tiny_models import VIDEO_FAMILIES, ask_all, conversation, frame
from PIL import Image
from transformers.video_utils import VideoMetadata

from videoaesbench.models.base import CallError, Fault, Request, VideoFrames
from videoaesbench.video.frame import Frame

QUESTIONS = ["Which light is soft?", "Which light is hard, or soft? " * 3, "Describe the colour."]
FRAME_RATE = 25


def video(seed, count, step=4.0):
    """Frames from the middle of equal parts of a video, each `step` seconds long."""
    frames = (replace(frame(seed + n), time=(n + 0.5) * step) for n in range(count))
    return VideoFrames(tuple(frames))


def generate(model, processor, asked, room):
    [times] = [[f.time for f in part.frames] for part in asked.parts if not isinstance(part, str)]
    duration = times[0] + times[-1]
    numbers = [round(time * FRAME_RATE) for time in times]
    timing = VideoMetadata(duration * FRAME_RATE, FRAME_RATE, None, None, duration, None, numbers)
    text = processor.apply_chat_template(conversation(asked), add_generation_prompt=True)
    if "Onevision" in type(processor).__name__:  # We write its video into the text, in its place.
        text = text.replace("<video>\n", "\n<video>")
    inputs = processor(
        text=[text],
        videos=[asked.images],
        video_metadata=[timing],
        do_sample_frames=False,
        return_tensors="pt",
    )
    length = inputs["input_ids"].shape[1]
    tokens = model.generate(**inputs, max_new_tokens=room)[0, length:].tolist()
    ends = model.generation_config.eos_token_id
    kept = tokens[:-1] if tokens[-1] in (ends if isinstance(ends, list) else [ends]) else tokens
    return processor.decode(kept, skip_special_tokens=True).strip(), length, len(tokens)


def reference(source):
    model = tf.AutoModelForImageTextToText.from_pretrained(source, dtype="float32")
    return model, tf.AutoProcessor.from_pretrained(source)


def facts(reply):
    text = reply.text.replace("<think>", "").replace("</think>", "").strip()
    return text, reply.input_tokens, reply.output_tokens


@pytest.mark.parametrize("family", VIDEO_FAMILIES)
def test_replies_equal_those_of_generate(family, local, checkpoint):
    videos = [video(10, 4), video(20, 5, step=0.8)]
    requests = [Request((one, question)) for one in videos for question in QUESTIONS]
    model = local(family)
    assert model.media == {"frames", "frames_as_video"}
    replies = ask_all(model, requests)

    plain = reference(checkpoint(family))
    assert [facts(reply) for reply in replies] == [generate(*plain, one, 12) for one in requests]
    assert len({reply.text for reply in replies}) >= 3
    assert {reply.sent["path"] for reply in replies} == {"plain" if family == "hybrid" else "fast"}


@pytest.mark.parametrize("family", ["smolvlm", "qwen", "gemma4"])
def test_a_later_question_reads_only_its_own_words(family, local, passes):
    model, shown = local(family, max_tokens=1), video(10, 4)
    model.ask(Request((shown, "Which light?")))
    model.ask(Request((*shown.frames, "Which light?")))  # The same frames, on the other path.
    passes.clear()
    model.ask(Request((shown, "Describe")))
    assert sum(tokens for _, tokens in passes) < 25


@pytest.mark.parametrize("family", ["qwen", "qwen2", "glm", "onevision"])
def test_one_frame_a_change_of_size_and_two_videos(family, local):
    model = local(family, max_tokens=1)
    resized = VideoFrames((frame(1), frame(2, (32, 64))))
    shown = [(video(10, 1),), (resized,), ("A:", video(10, 2), "B:", video(20, 2))]
    lone, _, pair = ask_all(model, [Request((*parts, "Which?")) for parts in shown])
    assert pair.input_tokens > lone.input_tokens


def test_a_model_with_no_video_input_says_so(local):
    with pytest.raises(CallError, match="no video input") as caught:
        local("llava").ask(Request((video(10, 2), "Which?")))
    assert caught.value.fault is Fault.FATAL


def test_a_placeholder_in_a_question_stays_text(local):
    assert local("smolvlm").ask(Request((video(10, 2), "Is <video> a tag?"))).output_tokens


def test_the_real_model_watches_a_video(local):
    name, jpeg = "HuggingFaceTB/SmolVLM2-256M-Video-Instruct", io.BytesIO()
    Image.new("RGB", (256, 144), "red").save(jpeg, "JPEG")
    shown = VideoFrames((Frame(2.0, jpeg.getvalue(), 256, 144),))
    asked = Request((shown, "What colour is the video? Answer in one word."))
    reply = local(name, max_tokens=4).ask(asked)
    assert "red" in reply.text.lower()
    assert facts(reply) == generate(*reference(name), asked, 4)
