"""Measure a small local judge against people's grades of short answers.

python benchmarks/judge.py FOLDER            the table in docs/protocol.md, from the held-out half
python benchmarks/judge.py FOLDER --tuning   the half on which the form and thresholds are chosen

FOLDER is the UNT Computer Science Short Answer Dataset 2.0 (Mohler, Bunescu and Mihalcea, 2011),
unpacked. Two people graded each answer from 0 to 5. The halves share no question.
"""

import argparse
import random
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr

from videoaesbench.grading.claims import YES_NO, claim_prompts, points_for, split_claims, support
from videoaesbench.models.base import Access, Generation, Model, Request
from videoaesbench.models.local import LocalModel

ANSWERS_PER_QUESTION = 6


@dataclass(frozen=True)
class Answer:
    question: str
    reference: str
    text: str
    grades: tuple[float, float]  # Each person's, from 0 to 5.


def read_lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8", errors="replace").splitlines()


def without_id(line: str) -> str:
    return " ".join(line.replace("<br>", " ").split()[1:])


def read_half(folder: Path, *, tuning: bool) -> list[Answer]:
    data = folder / "data"
    references = {line.split()[0]: without_id(line) for line in read_lines(data / "raw/answers")}
    used = [name for name in map(str.strip, read_lines(data / "docs/files")) if name[:1].isdigit()]
    answers = []
    for name in used[0 if tuning else 1 :: 2]:
        scale = 2 if name.startswith(("11.", "12.")) else 1  # The exams were graded out of 10.
        grades = [read_lines(data / "scores" / name / person) for person in ("me", "other")]
        own = [
            Answer(name, references[name], without_id(text), (float(a) / scale, float(b) / scale))
            for text, a, b in zip(read_lines(data / "raw" / name), *grades, strict=True)
        ]
        answers += random.Random(name).sample(own, ANSWERS_PER_QUESTION)
    return answers


def as_points(grades: np.ndarray) -> np.ndarray:
    return (grades > 2.5).astype(int) + (grades >= 4.5)


def judge_points(judge: Model, answer: Answer) -> int:
    def ask(prompt: str) -> float:
        return support(
            judge.ask(Request((prompt,), YES_NO, weigh=True, max_tokens=1)).probabilities
        )

    claims = split_claims(answer.reference)
    return points_for([max(map(ask, claim_prompts(claim, answer.text))) for claim in claims])


def shared_words(answer: Answer) -> float:
    reference, said = (set(re.findall(r"\w+", t.lower())) for t in (answer.reference, answer.text))
    return len(reference & said) / len(reference)


def kappa(first: np.ndarray, second: np.ndarray) -> float:
    """Cohen's kappa with quadratic weights."""
    return 1 - np.mean((first - second) ** 2) / np.mean((first[:, None] - second) ** 2)


def overlap_points(answers: list[Answer], tuning: list[Answer]) -> np.ndarray:
    """The baseline: points for the share of the reference's words, with its own best thresholds."""

    def points(rows: list[Answer], thresholds: tuple[float, float]) -> np.ndarray:
        return np.digitize([shared_words(row) for row in rows], thresholds)

    people = as_points(np.mean([row.grades for row in tuning], axis=1))
    steps = np.arange(0.05, 1, 0.05)
    pairs = [(low, high) for low in steps for high in steps if low < high]
    return points(answers, max(pairs, key=lambda pair: kappa(points(tuning, pair), people)))


def print_row(name: str, first: np.ndarray, second: np.ndarray, answers: list[Answer]) -> None:
    questions = np.array([answer.question for answer in answers])
    groups = [np.flatnonzero(questions == question) for question in np.unique(questions)]
    draws = np.random.default_rng(0).integers(len(groups), size=(1000, len(groups)))
    samples = (np.concatenate([groups[group] for group in draw]) for draw in draws)
    low, high = np.percentile([kappa(first[rows], second[rows]) for rows in samples], [2.5, 97.5])
    print(
        f"| {name} | {kappa(first, second):.2f} [{low:.2f}, {high:.2f}]",
        f"| {spearmanr(first, second).statistic:.2f} | {100 * np.mean(first == second):.0f}%",
        f"| {50 * first.mean():.0f} and {50 * second.mean():.0f} |",
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Measure a small local judge against people.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--judge", default="google/flan-t5-base", help="a name on the Hub")
    parser.add_argument("--tuning", action="store_true", help="use the other half")
    arguments = parser.parse_args()
    answers = read_half(arguments.folder, tuning=arguments.tuning)
    judge = LocalModel(arguments.judge, Generation(), Access())
    judge.prepare()
    with ThreadPoolExecutor(judge.concurrency) as pool:
        judged = np.array(list(pool.map(lambda answer: judge_points(judge, answer), answers)))
    judge.close()
    grades = np.array([answer.grades for answer in answers])
    people = as_points(grades.mean(axis=1))
    print(f"{len(answers)} answers to {len(answers) // ANSWERS_PER_QUESTION} questions\n")
    print("| Between | Weighted kappa | Spearman | Equal points | Mean scores |")
    print("|---|---|---|---|---|")
    print_row(f"`{arguments.judge}` and the people", judged, people, answers)
    baseline = overlap_points(answers, read_half(arguments.folder, tuning=True))
    print_row("Shared words and the people", baseline, people, answers)
    print_row("One person and the other", *as_points(grades).T, answers)
