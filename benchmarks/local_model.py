"""Time the `local:` back end beside a plain `generate` loop.

    python benchmarks/local_model.py clips FOLDER    a real model, at four questions a video and one
    python benchmarks/local_model.py gpu FOLDER      a random 8B model, on the official mix of types

Loading weights and decoding videos are left out of both sides' times.
"""

import argparse
import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import torch
import transformers as tf

from videoaesbench.grading.prompts import PROMPTS, fill
from videoaesbench.models.base import Access, Generation, Request
from videoaesbench.models.local import LocalModel
from videoaesbench.models.local.engine import Engine
from videoaesbench.models.local.loading import choose_device, choose_dtype
from videoaesbench.models.local.network import Network
from videoaesbench.video.frame import Sampling
from videoaesbench.video.pool import read_frames

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from local.tiny_models import conversation, qwen

QUESTIONS = {
    "single_choice": (
        "Which shot size does the video mostly use?",
        "A. Close-up\nB. Medium shot\nC. Full shot\nD. Extreme long shot",
    ),
    "multiple_choice": (
        "Which of these describe the video's colour?",
        "A. Warm\nB. Saturated\nC. Muted\nD. High in contrast",
    ),
    "true_false": ("The background is blurred to set the subject apart.", ""),
    "open_ended": ("How does the lighting shape the mood of the video?", ""),
}
OFFICIAL_MIX = {"single_choice": 735, "multiple_choice": 322, "true_false": 385, "open_ended": 362}
REPLY_TOKENS = {"single_choice": 2, "multiple_choice": 6, "true_false": 2, "open_ended": 150}

# The sizes of Qwen3-VL-8B.
TEXT_8B = {
    "hidden_size": 4096,
    "intermediate_size": 12288,
    "num_hidden_layers": 36,
    "num_attention_heads": 32,
    "num_key_value_heads": 8,
    "head_dim": 128,
    "vocab_size": 151936,
    "rope_parameters": {"rope_type": "default", "rope_theta": 5e6, "mrope_section": [24, 20, 20]},
    "initializer_range": 0.02,
}
VISION_8B = {
    "depth": 27,
    "hidden_size": 1152,
    "intermediate_size": 4304,
    "num_heads": 16,
    "out_hidden_size": 4096,
    "num_position_embeddings": 2304,
    "deepstack_visual_indexes": [8, 16, 24],
    "initializer_range": 0.02,
}


def read_videos(folder, count, frames):
    paths = [p for p in sorted(folder.iterdir()) if p.suffix in (".mp4", ".mkv", ".webm", ".mov")]
    if not paths:
        sys.exit(f"{folder} has no videos")
    return [read_frames(path, Sampling(frames=frames)) for path in paths[:count]]


def request(frames, kind, ending=""):
    parts = [PROMPTS["frames"]]
    for frame in frames:
        parts += [fill(PROMPTS["frame_label"], time=f"{frame.time:.2f}"), frame]
    question, options = QUESTIONS[kind]
    prompt = fill(PROMPTS[kind], question=question, options=options) + ending
    return Request((*parts, prompt), choices=() if kind == "open_ended" else ("A", "B"))


def generate(model, processor, asked, **limits):
    """One turn of the loop that most people would write. Returns the new tokens."""
    tiles = hasattr(processor.image_processor, "do_image_splitting")
    inputs = processor.apply_chat_template(
        conversation(asked),
        add_generation_prompt=True,
        tokenize=True,
        return_dict=True,
        return_tensors="pt",
        processor_kwargs={"do_image_splitting": False} if tiles else {},
    ).to(model.device, model.dtype)
    output = model.generate(**inputs, do_sample=False, use_cache=True, **limits)
    return output[0, inputs["input_ids"].shape[1] :].tolist()


def timed(work, items, threads=1):
    began, began_cpu = time.perf_counter(), time.process_time()
    with ThreadPoolExecutor(threads) as pool:
        results = list(pool.map(work, items))
    return results, (time.perf_counter() - began, time.process_time() - began_cpu)


def show(title, count, plain, ours, goal):
    print(
        f"{title}: plain {plain[0] / count:.2f} s a question, ours {ours[0] / count:.2f} s: "
        f"{plain[0] / ours[0]:.2f}x ({plain[1] / ours[1]:.2f}x in CPU time; the goal is {goal})"
    )


def on_clips(args):
    videos, kinds = read_videos(args.folder, args.videos, args.frames), list(QUESTIONS)
    processor = tf.AutoProcessor.from_pretrained(args.model)
    model = tf.AutoModelForImageTextToText.from_pretrained(args.model, dtype=torch.float32)
    warm_up = request(videos[0][:1], "true_false")
    generate(model, processor, warm_up, max_new_tokens=2)

    def plain(asked):
        tokens = generate(model, processor, asked, max_new_tokens=args.max_tokens)
        return processor.decode(tokens, skip_special_tokens=True).strip()

    four = [request(video, kind) for video in videos for kind in kinds]
    one = [request(video, kinds[index % 4]) for index, video in enumerate(videos)]
    differing = 0
    for title, requests, goal in [("Four a video", four, "3x"), ("One a video", one, "1x")]:
        local = LocalModel(args.model, Generation(args.max_tokens), Access(device="cpu"))
        local.ask(warm_up)
        replies, our_time = timed(local.ask, requests, local.concurrency)
        local.close()
        expected, plain_time = timed(plain, requests)
        show(title, len(requests), plain_time, our_time, goal)
        differing += sum(r.text != text for r, text in zip(replies, expected, strict=True))
    print(f"{differing} of {len(four) + len(one)} answers differ")
    return differing


def random_model(tiny, corpus):
    text = ({} if tiny else TEXT_8B) | {"max_position_embeddings": 32768}
    config, processor = qwen(
        text=text, vision=({} if tiny else VISION_8B) | {"patch_size": 16}, corpus=corpus
    )
    device = choose_device(None)
    if device.type == "cpu" and not tiny:
        sys.exit("there is no GPU here; --tiny tries the benchmark without one")
    with device:
        model = tf.AutoModelForImageTextToText.from_config(config, dtype=choose_dtype(None, device))
    return model.eval(), processor


def fixed_lengths(tokenizer):
    """A logits processor that ends a reply by the mark, one for each type, that ends its prompt."""
    after_mark = len(tokenizer.encode("<end>assistant:"))
    marks = {tokenizer.encode(f"<{kind}>")[0]: length for kind, length in REPLY_TOKENS.items()}

    def rule(ids, scores):
        due = sum(ids[:, -(after_mark + length) :][:, 0] == mark for mark, length in marks.items())
        scores[:, min(marks) : max(marks) + 1] = -1e9
        scores[:, tokenizer.eos_token_id] = due * 2e9 - 1e9
        return scores

    return rule


def on_gpu(args):
    clips = read_videos(args.folder, None, args.frames)
    kinds = random.Random(0).choices(*zip(*OFFICIAL_MIX.items(), strict=True), k=args.questions)
    requests = []
    for index, kind in enumerate(kinds):
        video = int(index / 1.1)  # Shifted times make each use of a clip a new video.
        frames = [replace(f, time=f.time + video / 100) for f in clips[video % len(clips)]]
        requests.append(request(frames, kind, ending=f"<{kind}>"))

    model, processor = random_model(args.tiny, " ".join(asked.text for asked in requests))
    processor.tokenizer.add_tokens([f"<{kind}>" for kind in REPLY_TOKENS])
    if args.tiny:
        model.resize_token_embeddings(len(processor.tokenizer), mean_resizing=False)
    limits = {"max_new_tokens": 200, "logits_processor": [fixed_lengths(processor.tokenizer)]}
    generate(model, processor, requests[-1], **limits)
    expected, plain_time = timed(lambda one: generate(model, processor, one, **limits), requests)

    engine = Engine(Network(model, processor, Generation(extra=limits), {}))
    engine.ask(request(clips[0][:1], "true_false", ending="<true_false>"))
    replies, our_time = timed(engine.ask, requests, LocalModel.concurrency)
    engine.close()
    show(f"{model.device.type}, {model.dtype}", len(requests), plain_time, our_time, "5x")
    lengths = [REPLY_TOKENS[kind] for kind in kinds]
    right = [reply.output_tokens for reply in replies] == list(map(len, expected)) == lengths
    print("Every reply has its fixed length" if right else "Some replies have the wrong length")
    return not right


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    modes = parser.add_subparsers(required=True)
    clips, gpu = modes.add_parser("clips"), modes.add_parser("gpu")
    for mode, run, frames in [(clips, on_clips, 4), (gpu, on_gpu, 16)]:
        mode.add_argument("folder", type=Path)
        mode.add_argument("--frames", type=int, default=frames)
        mode.set_defaults(run=run)
    clips.add_argument("--model", default="HuggingFaceTB/SmolVLM2-256M-Video-Instruct")
    clips.add_argument("--videos", type=int, default=4)
    clips.add_argument("--max-tokens", type=int, default=128)
    gpu.add_argument("--questions", type=int, default=300)
    gpu.add_argument("--tiny", action="store_true", help="a small model, to try the benchmark")
    args = parser.parse_args()
    tf.logging.set_verbosity_error()
    sys.exit(bool(args.run(args)))


if __name__ == "__main__":
    main()
