"""Reading the points that a judge gave."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from videoaesbench.grading.reading import split_reasoning
from videoaesbench.grading.reading.markup import BOX, CLOSED, JSON, TAG, plain_reply
from videoaesbench.grading.reading.reasoning import REVISES

_NAME = r"(?:(?:final|overall|my)[ _])?(?:score|rating|grade|verdict|得分|评分|分数)"
_FIELD = re.compile(rf"""(?i)["']({_NAME}|points)["']\s*:|<({_NAME})>""")
# A number with whatever makes it a range, a hedge or a mark on another scale.
_NUMBER = r"""-?\d++(?:[.,]\d++)?
    (?: (?: \ ?[-/~] | ,(?=\ \d\b[,. ]+or) | \ to | \ and(?=\ \d(?!\ ?\w))
          | [,\ (]* (?:\ ?(?:or|maybe|perhaps|possibly|arguably)(?:\ a)?)+
          | \ ?\(?(?:(?:out\ )?of|on\ a\ scale\ (?:of|from)\ \d\ ?(?:to|-)) ) \ ?\d++ | \? )*+"""
_SCORE = re.compile(
    rf"""(?xm) (?: (?<![a-z]){_NAME} (?:\ ?[(\[]0[-,\ 12or]+[)\]])?
            (?: \ ?[:=|\n] | \ is:? | \ - | (?P<named>\ ) )
        | ^(?:points|judge?ment|result):(?=\ \S+$)
        | (?P<prose> \b(?:deserves|earns|gets|merits|receives|warrants|scores
            |should\ (?:get|receive|be\ (?:scored|given|awarded)))(?:\ a)?(?:\ score\ of)?
          | \ba\ score\ of(?=\ \d\ (?:is|seems)\ (?:appropriate|fair|right|warranted|justified))
          | \bi(?:'d|'ll|\ would|\ will)?\ (?:give|award|assign|rate|score)
            (?:\ it|\ th(?:is|e)(?:\ reply|\ answer)?)? (?:\ an?)? (?:\ score\ of)? )
        | [{TAG}{BOX}{JSON}] | \[result\] | ^(?=[(\[]?{_NUMBER}[)\].]?$) | \A(?=\d\ -\ |[02]\.\ ) )
    [\s(\[{TAG}{BOX}]*+ (?P<number>{_NUMBER}) (?![a-z%]) (?!(?<=\n1)\.\ .*\n2\.\ )
    (?(prose) (?!\ (?!points?\b|because|for|as|since|is\b|seems)[a-z]) )"""
)
_ON_THE_SCALE = re.compile(r"([012])(?:\.0+)?(?: ?\(?(?:/|(?:out )?of|on a scale \w+ 0\D+) ?2)?")
# In the words that lead up to a score, these show that it is denied, imagined or only quoted.
_NOT_GIVEN = re.compile(
    r"""(?x) \b(?: if | unless | had\ it | (?<!\bi\ )(?:would|could|might) )\b [^;]{0,60} \Z
    | (?: n't | \b(?:not|cannot|never|than|opposed|vs\.?|versus|no\ (?:reason|case|grounds)
        |instead\ of|short\ of|for\ a|(?:needed|required)\ for
        |to\ (?:get|earn|reach)
        |says?|said|writes?|wrote|claim\w*|ask\w*|request\w*|demand\w*|orders?|tells?|ends\ with
        |contains?|includes?|quot\w+) ) (?:\ [\w']+){0,4} \ \Z"""
)
_NEW_CLAUSE = re.compile(r"\b(?:so|but|therefore|thus|hence)\b|(?<=\w) - ")
_ONLY_NAMED = re.compile(
    r"[)\]]? (?:if|would|means|requires|needs|is (?:too|for|not|only|reserved)|of the)\b"
)
_LIST_GAP = re.compile(r"[ ,/]*(?:or |and )?")
_SENTENCE_END = re.compile(rf"(?<!\bvs)[.!?]\)? |[\n。{CLOSED}]")


@dataclass(frozen=True)
class _Score:
    points: int | None  # None where it is off the scale, or one of a list.
    start: int
    end: int
    heads_line: bool
    in_passing: bool  # A "score 2" inside a sentence.


def read_verdict(text: str) -> int | None:
    """The one score that a judge's reply gives, wherever it stands. None if there is no such one.

    >>> read_verdict("Score: 1. It misses the haze, so it cannot get Score: 2")
    1
    """
    given = scores_given(text)
    return given.pop() if len(given) == 1 else None


def scores_given(text: str) -> set[int | None]:
    """The scores that still stand at the end of a reply. None is one that is off the scale."""
    answer = split_reasoning(text)[0]
    plain = plain_reply(_FIELD.sub(r"\n\1\2: ", answer)).lower()
    standing: list[_Score] = []
    for score in _scores(plain):
        if standing and _LIST_GAP.fullmatch(plain, standing[-1].end, score.start):
            standing.append(score)  # "Score: 1 or Score: 2"
        elif standing and REVISES.search(plain, standing[-1].end, score.end):
            standing = [score]
        elif score.heads_line:  # It outranks what was said in passing before it.
            standing = [*(earlier for earlier in standing if earlier.heads_line), score]
        elif not (score.in_passing and standing and standing[-1].heads_line):
            standing.append(score)
    return {score.points for score in standing}


def _scores(plain: str) -> Iterator[_Score]:
    for match in _SCORE.finditer(plain):
        before = plain[max(match.start() - 160, 0) : match.start()]
        clause = _NEW_CLAUSE.split(_SENTENCE_END.split(before)[-1])[-1]
        if _NOT_GIVEN.search(clause) or _ONLY_NAMED.match(plain, match.end()):
            continue
        on_scale = _ON_THE_SCALE.fullmatch(match["number"])
        if on_scale or not match["prose"]:
            heads_line = not before.rpartition("\n")[2].strip(f"-([ {TAG}{BOX}")
            points = int(on_scale[1]) if on_scale else None
            yield _Score(points, *match.span(), heads_line, bool(match["named"]))
