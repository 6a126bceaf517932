"""A form of judging that a small model can do: the reference, one claim at a time.

Such a model can't follow a rubric, but it can tell whether one text implies another. So it is asked
that about each claim of the reference, and its probabilities of "yes" become 0, 1 or 2 points.
"""

import re
import statistics
from collections.abc import Mapping, Sequence

YES_NO = ("yes", "no")
# The mean support that earns 1 point, and 2. benchmarks/judge.py measures them against people.
THRESHOLDS = (0.2, 0.5)

_BREAK = re.compile(
    r"(?<=[.!?;:。；])(?<!e\.g\.)(?<!i\.e\.)\s+|,\s+(?=(?:and|but|so|while|with)\b)"
)
_FEWEST_WORDS = 3
_PASSAGE_WORDS = 250  # With a claim, this fits the 512 tokens that small models are trained on.
_LEAST_PROBABILITY = 0.1  # Of "yes" and "no" together. With less, the judge said something else.


def split_claims(reference: str) -> list[str]:
    """The reference's sentences and clauses. One that is too short to judge joins its neighbour.

    >>> split_claims("The flower is sharp, and the wall is soft. Lovely.")
    ['The flower is sharp', 'and the wall is soft, Lovely']
    """
    claims: list[str] = []
    for piece in _BREAK.split(" ".join(reference.split())):
        if not (piece := piece.strip(" .;:")):
            continue
        if claims and min(len(piece.split()), len(claims[-1].split())) < _FEWEST_WORDS:
            claims[-1] += f", {piece}"
        else:
            claims.append(piece)
    return claims or [reference]


def claim_prompts(claim: str, reply: str) -> list[str]:
    """One for each passage of the reply. Most replies are one passage."""
    # On one line, so that a reply can't add lines of the form, and with no sentence repeated.
    line = " ".join(reply.encode(errors="replace").decode().split()) or "Nothing was said."
    words = " ".join(dict.fromkeys(re.split(r"(?<=[.!?]) ", line))).split()
    return [
        f"Premise: {' '.join(words[start : start + _PASSAGE_WORDS])}\nHypothesis: {claim}.\n"
        "Does the premise entail the hypothesis? Answer yes or no."
        for start in range(0, len(words), _PASSAGE_WORDS)
    ]


def in_latin_script(text: str) -> bool:
    """The form is in English, and to a small model all text in another script can look alike."""
    letters = [character for character in text if character.isalpha()]
    return 2 * sum(map(str.isascii, letters)) >= len(letters)


def support(probabilities: Mapping[str, float] | None) -> float | None:
    """How sure the judge is that the reply makes a claim. None if it didn't answer yes or no."""
    yes, no = ((probabilities or {}).get(word, 0.0) for word in YES_NO)
    return yes / (yes + no) if yes + no >= _LEAST_PROBABILITY else None


def points_for(supports: Sequence[float], thresholds: Sequence[float] = THRESHOLDS) -> int:
    """0, 1 or 2, from the support for each claim."""
    return sum(statistics.fmean(supports) >= threshold for threshold in thresholds)


def explain(claims: Sequence[str], supports: Sequence[float]) -> str:
    """A verdict's reason, for people to read."""
    return "\n".join(
        f"{share:.0%} sure that it says: {claim}"
        for claim, share in zip(claims, supports, strict=True)
    )
