"""How often two raters give the same verdict, and how far that is beyond chance."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from videoaesbench.analysis.clusters import Ints
from videoaesbench.analysis.intervals import Estimate, beyond_chance, estimate


@dataclass(frozen=True, kw_only=True)
class GradeAgreement(Estimate):
    """`value` is the share of equal verdicts. Like `kappa`, it is in percent."""

    kappa: Estimate


def agreement(items: Sequence[Sequence[tuple[Hashable, Hashable]]], units: Ints) -> GradeAgreement:
    """Each item has one or more pairs of verdicts, and counts once.

    With one rater's verdict first in every pair, kappa is Cohen's. With every ordered pair of a
    panel's verdicts, as `itertools.permutations(verdicts, 2)` gives them, it is Fleiss'.

    >>> agreement([[(2, 2)], [(0, 0)], [(2, 0)], [(0, 0)]], np.arange(4)).kappa.value
    50.0
    """
    same = np.array([sum(a == b for a, b in pairs) / len(pairs) for pairs in items])
    first, second = defaultdict[Hashable, float](float), defaultdict[Hashable, float](float)
    for pairs in items:
        for a, b in pairs:
            first[a] += 1 / len(pairs) / len(items)
            second[b] += 1 / len(pairs) / len(items)
    chance = round(sum(share * second[verdict] for verdict, share in first.items()), 9)
    kappa = beyond_chance(same, units, chance, lowest=-100.0)
    return GradeAgreement(**vars(estimate(same, units)), kappa=kappa)
