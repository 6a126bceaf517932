"""The bill at list prices, beside that of one live call a question with no cache.

    python benchmarks/bill.py

Whole runs go through the vendors' SDKs to the tests' loopback service, which counts tokens and
cache hits by the vendors' published rules. Each of the 16 frames counts as one of 512x288. The
figures hold no timings, so they are the same on any machine.
"""

import argparse
import os
import sys
import tempfile
from itertools import cycle
from pathlib import Path

from videoaesbench import evaluate
from videoaesbench.models.endpoint import SERVICES
from videoaesbench.runs.dry_run import CLOSED_TOKENS, OPEN_TOKENS

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from batch_service import BatchService, PromptCache
from service import KEY, Say, plainly
from support import OPTIONS, make_video, write_rows

MODELS = ["openai:gpt-6.1-terra", "anthropic:claude-sonnet-5-6", "gemini:gemini-3.8-flash"]
JUDGE = "openai:gpt-6.2-sol"
OFFICIAL_TYPES = {
    "single_choice": 735,
    "multiple_choice": 322,
    "true_false": 385,
    "open_ended": 362,
}
OFFICIAL_QUESTIONS, OFFICIAL_VIDEOS = 1804, 1641
KEYS = {
    "single_choice": {"options": OPTIONS, "answer": "A"},
    "multiple_choice": {"options": OPTIONS, "answer": ["A", "C"]},
    "true_false": {"answer": True},
    "open_ended": {"answer": "Low, warm light from one side models the faces. " * 5},
}


def write_set(path, questions, videos):
    """The official set's types, in proportion."""
    types = [
        kind
        for kind, count in OFFICIAL_TYPES.items()
        for _ in range(round(count * questions / OFFICIAL_QUESTIONS))
    ]
    rows = [
        {"id": f"q{n}", "video": video, "type": kind, **KEYS[kind]}
        | {"question": f"Which best describes how the light shapes the mood of shot {n}?"}
        for n, (kind, video) in enumerate(zip(types, cycle(videos), strict=False))
    ]
    return write_rows(path, rows)


def reply(seen):
    """As long as a model's that doesn't reason."""
    if seen.judging:
        return Say(plainly(seen).text, output_tokens=OPEN_TOKENS)
    if "True or False" in seen.text or OPTIONS[0] in seen.text:
        return Say(plainly(seen).text, output_tokens=CLOSED_TOKENS)
    return Say("The light is low and warm. " * 15, output_tokens=OPEN_TOKENS)


def bill(service, behave, data, model, **options):
    service.behave = behave
    with tempfile.TemporaryDirectory() as out:
        result = evaluate(data, model, out=out, quiet=True, **options)
    service.seen.clear()
    service.created.clear()
    assert result.complete
    return result.summary["usage"]["cost"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=int, default=OFFICIAL_QUESTIONS)
    questions = parser.parse_args().questions
    service = BatchService()
    for name, each in SERVICES.items():
        os.environ[each.url_variable] = service.spec(name).partition("@")[2]
        os.environ.update(dict.fromkeys(each.key_variables, KEY))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ["VIDEOAESBENCH_CACHE"] = str(folder / "cache")
        count = round(questions * OFFICIAL_VIDEOS / OFFICIAL_QUESTIONS)
        videos = [make_video(folder / f"{seed}.mp4", seed, 16).name for seed in range(count)]
        official = write_set(folder / "official.jsonl", questions, videos)
        fours = write_set(folder / "fours.jsonl", 100, videos[:25])
        print("| Model | Official mix | By batch | Four a video, cached | Both | Both, no hits |")
        print("|---|---|---|---|---|---|")
        for model in MODELS:
            plain, no_hits = PromptCache(reply).uncached, PromptCache(reply, in_batches=False)
            live = bill(service, plain, official, model, judge=JUDGE)
            batched = bill(service, no_hits, official, model, judge=JUDGE, batch=True)
            apart = bill(service, plain, fours, model)
            together = [
                bill(service, PromptCache(reply, 0.02), fours, model),
                bill(service, PromptCache(reply), fours, model, batch=True),
                bill(service, PromptCache(reply, in_batches=False), fours, model, batch=True),
            ]
            shares = [batched / live, *(cost / apart for cost in together)]
            cells = " | ".join(f"{share:.3f}" for share in shares)
            print(f"| `{model}` | ${live:.2f} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
