"""Time the `local:` back end beside a plain `generate` loop.

    python benchmarks/local_model.py clips FOLDER     four questions a video, and one
    python benchmarks/local_model.py ratings FOLDER   thirteen ratings of a video, and one
    python benchmarks/local_model.py profile FOLDER   where a CPU's time goes, at 16 frames
    python benchmarks/local_model.py gpu FOLDER       a random 8B model on the official mix of types

Loading weights and decoding videos are left out of both sides' times.
"""

import argparse
import math
import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import torch
import transformers as tf
from torch.utils.flop_counter import FlopCounterMode, sdpa_flop_count

from videoaesbench.grading.prompts import PROMPTS, fill
from videoaesbench.grading.rating import Method, rating_prompt
from videoaesbench.models.base import Generation, Request, VideoFrames
from videoaesbench.models.local import LocalModel
from videoaesbench.models.local.checkpoint import find_checkpoint
from videoaesbench.models.local.engine import LocalEngine
from videoaesbench.models.local.kernels import attention_for_any_length
from videoaesbench.models.local.loading import choose_device, choose_dtype, load
from videoaesbench.models.local.network import Network
from videoaesbench.models.local.prefixes import read_whole
from videoaesbench.models.local.prompts import Prompter
from videoaesbench.questions.ratings.criteria import LEVELS, choose_criteria
from videoaesbench.video.frame import Sampling
from videoaesbench.video.pool import read_frames

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from local.tiny_models import conversation, qwen

SMALL_MODEL, RANDOM_8B, RANDOM_TINY = (
    "HuggingFaceTB/SmolVLM2-256M-Video-Instruct",
    "random-8b",
    "random-tiny",
)
RATINGS = [rating_prompt([one], Method.PROBABILITIES) for one in choose_criteria(["all"], [])]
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


def read_videos(args, count):
    """The folder's clips, over and over. Shifted times make each use of a clip a new video."""
    kinds = (".mp4", ".mkv", ".webm", ".mov")
    paths = [path for path in sorted(args.folder.iterdir()) if path.suffix in kinds]
    if not paths:
        sys.exit(f"{args.folder} has no videos")
    clips = [read_frames(path, Sampling(frames=args.frames)) for path in paths[:count]]
    return [
        tuple(replace(frame, time=frame.time + n / 100) for frame in clips[n % len(clips)])
        for n in range(count)
    ]


def shown(frames):
    labelled = ((fill(PROMPTS["frame_label"], time=f"{f.time:.2f}"), f) for f in frames)
    return (PROMPTS["frames"], *(part for pair in labelled for part in pair))


def quiz(frames, kind, ending=""):
    question, options = QUESTIONS[kind]
    prompt = fill(PROMPTS[kind], question=question, options=options) + ending
    return Request((*shown(frames), prompt), choices=() if kind == "open_ended" else ("A", "B"))


def rating(frames, prompt):
    return Request((*shown(frames), prompt), LEVELS, weigh=True, max_tokens=1)


def as_video(asked):
    return replace(asked, parts=(PROMPTS["video"], VideoFrames(tuple(asked.frames)), asked.prompt))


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
    """The results, and the seconds that each took."""
    began = time.perf_counter()
    with ThreadPoolExecutor(threads) as pool:
        results = list(pool.map(work, items))
    return results, (time.perf_counter() - began) / len(items)


def timed_local(network, warm_up, requests):
    engine = LocalEngine(network)
    engine.ask(warm_up)
    results = timed(engine.ask, requests, LocalModel.concurrency)
    engine.close()
    return results


def show(title, plain, ours):
    print(f"{title}: plain {plain:.3f} s, ours {ours:.3f} s: {plain / ours:.2f}x", flush=True)


def random_model(name):
    """Qwen3-VL with random weights, and a tokenizer in which each word of ours is one token."""
    corpus = " ".join([*PROMPTS.values(), *RATINGS, *LEVELS, *map(" ".join, QUESTIONS.values())])
    text, vision = (TEXT_8B, VISION_8B) if name == RANDOM_8B else ({}, {})
    config, processor = qwen(
        text={"vocab_size": 2048} | text | {"max_position_embeddings": 32768},
        vision=vision | {"patch_size": 16},
        corpus=corpus,
    )
    processor.tokenizer.add_tokens([f"<{kind}>" for kind in REPLY_TOKENS])
    device = choose_device(None)
    if device.type == "cpu" and name == RANDOM_8B:
        sys.exit(f"there is no GPU here; --model {RANDOM_TINY} tries the benchmark without one")
    with device:
        model = tf.AutoModelForImageTextToText.from_config(config, dtype=choose_dtype(None, device))
    return model.eval(), processor


def both_sides(args, generation):
    """The plain loop's `generate`, and our network, on the same device and in the same dtype."""
    if args.model in (RANDOM_8B, RANDOM_TINY):
        model, processor = random_model(args.model)
        return partial(generate, model, processor), Network(model, processor, generation, {})
    ours = load(find_checkpoint(args.model), generation, args.device)
    place = {"dtype": ours.model.dtype, "device_map": ours.model.device}
    model = tf.AutoModelForImageTextToText.from_pretrained(args.model, use_kernels=False, **place)
    return partial(generate, model, tf.AutoProcessor.from_pretrained(args.model)), ours


def on_clips(args):
    videos, kinds = read_videos(args, args.videos), list(QUESTIONS)
    plain, network = both_sides(args, Generation(args.max_tokens))
    warm_up = quiz(videos[0][:1], "true_false")
    plain(warm_up, max_new_tokens=2)
    four = [quiz(video, kind) for video in videos for kind in kinds]
    one = [quiz(video, kinds[index % 4]) for index, video in enumerate(videos)]
    differing = 0
    for title, requests in [("Four questions a video", four), ("One a video", one)]:
        replies, our_time = timed_local(network, warm_up, requests)
        tokens, plain_time = timed(partial(plain, max_new_tokens=args.max_tokens), requests)
        show(title, plain_time, our_time)
        texts = network.processor.batch_decode(tokens, skip_special_tokens=True)
        differing += sum(r.text != text.strip() for r, text in zip(replies, texts, strict=True))
    print(f"{differing} of {len(four) + len(one)} answers differ")
    return differing


def on_ratings(args):
    spare, *videos = read_videos(args, args.videos + 1)
    plain, network = both_sides(args, Generation())
    warm_up, seconds = rating(spare, RATINGS[0]), []
    for prompts in (RATINGS[:1], RATINGS):
        requests = [rating(video, prompt) for video in videos for prompt in prompts]
        seconds.append(timed_local(network, warm_up, requests)[1] * len(prompts))
    one, thirteen = seconds
    print(f"A video: one rating {one:.3f} s, thirteen {thirteen:.3f} s: {thirteen / one:.2f}x")
    plain(warm_up, max_new_tokens=1)
    # The loop shares nothing between ratings, so one of each video stands for all thirteen.
    some = [rating(video, RATINGS[n % len(RATINGS)]) for n, video in enumerate(videos)]
    plain_time = timed(partial(plain, max_new_tokens=1), some)[1]
    show("Thirteen ratings", plain_time * len(RATINGS), thirteen)


def matrix_rate():
    """The best of several large float32 products, by MKL or oneDNN, in operations a second."""
    a = torch.randn(2048, 2048)
    forms = [a, a.to_mkldnn()] if torch.backends.mkldnn.is_available() else [a]
    multiply = partial(torch.nn.functional.linear, weight=a)
    return 2 * len(a) ** 3 / min(timed(multiply, [form])[1] for form in forms * 10)


def linear_operations(given, weight, *_, **__):
    return 2 * math.prod(given) * weight[0]


def attention_operations(query, key, value, dropout=0.0, is_causal=False, **_):
    """Causal attention skips half the work."""
    key, value = ((*query[:2], *shape[2:]) for shape in (key, value))
    return sdpa_flop_count(query, key, value) // (2 if is_causal else 1)


@torch.inference_mode()
def profile(args):
    network = load(find_checkpoint(args.model), Generation(), "cpu")
    prompter, rate = Prompter(network), matrix_rate()
    spare, *requests = (
        quiz(video, "single_choice") for video in read_videos(args, args.videos + 1)
    )
    uncounted = {
        torch.ops.aten._scaled_dot_product_flash_attention_for_cpu: attention_operations,
        torch.ops.mkldnn._linear_pointwise: linear_operations,
    }
    with FlopCounterMode(display=False, custom_mapping=uncounted) as counter:
        read_whole(network, prompter.prompt(spare))
    prompts, resizing = timed(prompter.prompt, requests)
    with torch.profiler.profile() as profiler:
        began = time.perf_counter()
        for prompt in prompts:
            read_whole(network, prompt)
        reading = (time.perf_counter() - began) / len(prompts)

    operations, whole = counter.get_total_flops(), resizing + reading
    print(f"{torch.get_num_threads()} threads multiply matrices at {rate / 1e9:.0f} GFLOP/s")
    print(f"A video takes {operations / 1e9:.0f} GFLOP and {whole:.2f} s", end=": ")
    print(f"{operations / whole / rate:.0%} of that rate")
    print(f"{resizing / whole:6.1%}  the processor")
    for event in sorted(profiler.key_averages(), key=lambda event: -event.self_cpu_time_total)[:8]:
        print(f"{event.self_cpu_time_total / 1e6 / len(prompts) / whole:6.1%}  {event.key}")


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


def official_mix(args):
    """Questions in the benchmark's proportions of types, at its 1.1 for each video."""
    kinds = random.Random(0).choices(*zip(*OFFICIAL_MIX.items(), strict=True), k=args.questions)
    videos = read_videos(args, args.questions)
    requests = [quiz(videos[int(n / 1.1)], kind, f"<{kind}>") for n, kind in enumerate(kinds)]
    warm_up = quiz(videos[0][1:], "true_false", "<true_false>")
    return warm_up, requests, [REPLY_TOKENS[kind] for kind in kinds]


def on_gpu(args):
    warm_up, requests, lengths = official_mix(args)
    model, processor = random_model(args.model)
    limits = {"max_new_tokens": 200, "logits_processor": [fixed_lengths(processor.tokenizer)]}
    network = Network(model, processor, Generation(extra=limits), {})
    replies, our_time = timed_local(network, warm_up, requests)
    watched, video_time = timed_local(network, as_video(warm_up), list(map(as_video, requests)))

    right = [r.output_tokens for r in replies] == [r.output_tokens for r in watched] == lengths

    def plain_time():
        """The loop shares nothing, so a few replies of each length give its time for the mix."""
        plain, total = partial(generate, model, processor, **limits), 0
        plain(warm_up)
        for length in set(lengths):
            alike = [one for one, due in zip(requests, lengths, strict=True) if due == length]
            written, seconds = timed(plain, alike[: args.plain])
            assert {len(tokens) for tokens in written} == {length}
            total += seconds * len(alike)
        return total / len(requests)

    print(f"Seconds a question, on {model.device.type} in {model.dtype}")
    with attention_for_any_length(model.device):
        show("With the same attention kernels", plain_time(), our_time)
    show("With torch's default kernels in the loop", plain_time(), our_time)
    print(f"On the video path: ours {video_time:.3f} s")
    print("Every reply has its fixed length" if right else "Some replies have the wrong length")
    return not right


def arguments(given=None):
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    modes = parser.add_subparsers(required=True)
    for name, run, model, frames in [
        ("clips", on_clips, SMALL_MODEL, 4),
        ("ratings", on_ratings, SMALL_MODEL, 16),
        ("profile", profile, SMALL_MODEL, 16),
        ("gpu", on_gpu, RANDOM_8B, 16),
    ]:
        mode = modes.add_parser(name)
        mode.set_defaults(run=run)
        mode.add_argument("folder", type=Path)
        mode.add_argument("--frames", type=int, default=frames)
        mode.add_argument("--model", default=model, help=f"or {RANDOM_8B}, or {RANDOM_TINY}")
        if name == "gpu":
            mode.add_argument("--questions", type=int, default=300)
            mode.add_argument("--plain", type=int, default=4, help="loop turns for each length")
        else:
            mode.add_argument("--videos", type=int, default=2 if frames > 4 else 4)
        if name in ("clips", "ratings"):
            mode.add_argument("--device")
        if name == "clips":
            mode.add_argument("--max-tokens", type=int, default=128)
    return parser.parse_args(given)


if __name__ == "__main__":
    tf.logging.set_verbosity_error()
    chosen = arguments()
    sys.exit(bool(chosen.run(chosen)))
