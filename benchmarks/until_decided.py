"""What --until-decided saves, and how often it errs, replayed on real results.

    python benchmarks/until_decided.py RESULTS.csv

The file has `id`, `video` and `task`, and then a column of 0 and 1 for each model.
"""

import argparse
import csv
import random
from itertools import combinations
from statistics import fmean

from videoaesbench.questions.question import Question
from videoaesbench.questions.sampling import asking_order
from videoaesbench.questions.taxonomy import QuestionType
from videoaesbench.tasks.quiz.deciding import UntilDecided


def replay(order, one, other):
    """The share of the calls that were made, and whether the two were told apart."""
    schedule = UntilDecided(order)
    scores = [[[model[q.id] for q in video] for video in order] for model in (one, other)]
    so_far = [[], []]
    while targets := schedule.next_round(so_far):
        so_far = [own[:target] for own, target in zip(scores, targets, strict=True)]
    return sum(map(len, so_far[0])) / len(one), not schedule.unsettled(so_far)


def made_equal(order, one, other, dice):
    """Two models with these models' disagreements and no true gap: a coin swaps each video."""
    swapped = {q.id for video in order if dice.random() < 0.5 for q in video}
    first = {id: (other if id in swapped else one)[id] for id in one}
    return first, {id: one[id] + other[id] - first[id] for id in one}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results")
    parser.add_argument("--seeds", type=int, default=30)
    arguments = parser.parse_args()
    with open(arguments.results, newline="") as file:  # noqa: PTH123
        rows = list(csv.DictReader(file))
    models = [{row["id"]: float(row[name]) for row in rows} for name in list(rows[0])[3:]]
    kind = QuestionType.TRUE_FALSE
    questions = [Question(row["id"], (row["video"],), kind, "", True) for row in rows]
    wide, null = [], []
    for seed in range(arguments.seeds):
        order, dice = asking_order(questions, seed), random.Random(seed)
        for one, other in combinations(models, 2):
            if abs(fmean(one.values()) - fmean(other.values())) >= 0.05:
                wide.append(replay(order, one, other))
            null.append(replay(order, *made_equal(order, one, other, dice))[1])
    shares, found = zip(*wide, strict=True)
    print(f"Gaps of 5 points or more, {len(wide):,} replays:")
    print(f"  {fmean(shares):.1%} of the calls, and {fmean(found):.1%} of the gaps found")
    print(f"Equal models, {len(null):,} replays: {fmean(null):.1%} false findings")


if __name__ == "__main__":
    main()
