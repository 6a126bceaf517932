"""Intervals and tests, against SciPy and statsmodels and by simulation."""

from itertools import combinations, pairwise, permutations

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from videoaesbench.analysis.agreement import agreement
from videoaesbench.analysis.intervals import Z, mean_interval
from videoaesbench.analysis.paired import Gap, holm

SHAPES = {
    "20 videos": [1] * 20,
    "12 videos of 2": [2] * 12,
    "12 videos of 20": [20] * 12,
    "60 videos of 5": [5] * 60,
    "one large video": [40, 10, 5] + [1] * 20,
}


def units_for(sizes):
    return np.repeat(np.arange(len(sizes)), sizes)


def draw(dice, units, accuracy, likeness):
    """Right or wrong, where answers on one video correlate by `likeness`."""
    own = dice.random(len(units)) < accuracy
    videos = dice.random(units[-1] + 1) < accuracy
    return np.where(dice.random(len(units)) < likeness**0.5, videos[units], own).astype(float)


@pytest.mark.parametrize("right, count", [(0, 5), (5, 5), (3, 10), (60, 86), (1225, 1804)])
def test_one_question_a_video_gives_wilsons_interval(right, count):
    values = (np.arange(count) < right).astype(float)
    _, *bounds = mean_interval(values, np.arange(count))
    assert bounds == pytest.approx(proportion_confint(right, count, method="wilson"), abs=1e-9)


@pytest.mark.parametrize("right", [0, 1, 7, 12])
def test_copies_of_a_question_add_no_certainty(right):
    values = (np.arange(12) < right).astype(float)
    copied = mean_interval(np.repeat(values, 30), units_for([30] * 12))
    assert copied == pytest.approx(mean_interval(values, np.arange(12)))


def test_a_large_set_matches_cluster_robust_errors():
    dice = np.random.default_rng(0)
    units = units_for(dice.integers(1, 9, 600))
    values = (draw(dice, units, 0.7, 0.5) + draw(dice, units, 0.7, 0.5)) / 2
    fit = sm.OLS(values, np.ones(len(values))).fit(cov_type="cluster", cov_kwds={"groups": units})
    _, low, high = mean_interval(values, units)
    assert (high - low) / 2 == pytest.approx(Z * fit.bse[0], rel=0.02)


def test_coverage_of_small_slices_by_exact_sums():
    for count in (2, 5, 10, 20, 86):
        bounds = [
            mean_interval((np.arange(count) < right) * 1.0, np.arange(count))[1:]
            for right in range(count + 1)
        ]
        low, high = np.array(bounds).T[:, :, None]
        truths = np.linspace(0.005, 0.995, 199)
        chances = stats.binom.pmf(np.arange(count + 1)[:, None], count, truths)
        coverage = (chances * ((low <= truths) & (truths <= high))).sum(axis=0)
        assert coverage.min() > 0.9 and coverage.mean() > 0.945


@pytest.mark.parametrize("shape", SHAPES)
def test_coverage_of_scores(shape):
    dice, units = np.random.default_rng(1), units_for(SHAPES[shape])
    for likeness, truth in [(0, 0.5), (0.3, 0.8), (1, 0.5), (1, 0.97)]:
        found = [mean_interval(draw(dice, units, truth, likeness), units) for _ in range(300)]
        assert np.mean([low <= truth <= high for _, low, high in found]) > 0.91


@pytest.mark.parametrize("shape", SHAPES)
def test_coverage_of_gaps_and_false_positives(shape):
    dice, units = np.random.default_rng(2), units_for(SHAPES[shape])

    def gaps(a, b):
        return [
            Gap.of(draw(dice, units, b, 0.5) - draw(dice, units, a, 0.5), units) for _ in range(300)
        ]

    assert np.mean([gap.p_value() < 0.05 for gap in gaps(0.6, 0.6)]) < 0.07
    intervals = [gap.interval() for gap in gaps(0.5, 0.8)]
    assert np.mean([low <= 0.3 <= high for low, high in intervals]) > 0.92


@pytest.mark.parametrize("wins, losses", [(5, 0), (6, 0), (9, 2), (40, 22), (3, 3), (290, 240)])
def test_one_question_a_video_gives_mcnemars_test(wins, losses):
    differences = np.array([1.0] * wins + [-1.0] * losses + [0.0] * 50)
    gap = Gap.of(differences, np.arange(len(differences)))
    assert gap.p_value() == pytest.approx(stats.binomtest(wins, wins + losses).pvalue, rel=0.005)
    assert (gap.interval()[0] > 0) == (gap.p_value() < 0.05)


def test_part_marks_give_the_exact_permutation_test():
    sums = np.array([1.5, -0.5, 2, 0.25, 1 / 3, 1, -1 / 6, 3, 0.5, 0])
    exact = stats.permutation_test((sums,), np.sum, permutation_type="samples").pvalue
    assert Gap.of(np.repeat(sums / 3, 3), units_for([3] * 10)).p_value() == pytest.approx(exact)


def test_equal_runs_are_not_certain_to_be_equal():
    gap = Gap.of(np.zeros(30), np.arange(30))
    low, high = gap.interval()
    assert gap.p_value() == 1 and low < -0.05 and high > 0.05


def test_the_detectable_gap_is_found_about_four_times_in_five():
    dice, units = np.random.default_rng(3), units_for([2] * 300)

    def gap(size):
        return Gap.of(draw(dice, units, 0.6 + size, 0.3) - draw(dice, units, 0.6, 0.3), units)

    size = gap(0.05).detectable(1)
    assert 0.72 < np.mean([gap(size).p_value() < 0.05 for _ in range(300)]) < 0.92
    assert Gap.of(np.ones(500), units_for([100] * 5)).detectable(1) is None


def test_holm():
    p_values = np.random.default_rng(4).random(40) ** 4
    assert holm(list(p_values)) == pytest.approx(multipletests(p_values, method="holm")[1])


EVERY_PAIR = np.array(list(combinations(range(10), 2)))
PAIRINGS = {
    "45 pairs of 10 videos": EVERY_PAIR,
    "three questions on each": np.repeat(EVERY_PAIR, 3, axis=0),
    "300 pairs of 60 videos": np.random.default_rng(0).integers(60, size=(300, 2)),
    "a chain": np.array([(n, n + 1) for n in range(40)]),
    "3 references": np.array([(n % 3, 3 + n) for n in range(45)]),
}


def draw_pairs(dice, pairs, accuracy, likeness):
    """With the chance `likeness`, one of a pair's two videos decides the answer."""
    videos = dice.random(pairs.max() + 1) < accuracy
    deciding = pairs[np.arange(len(pairs)), dice.integers(2, size=len(pairs))]
    own = dice.random(len(pairs)) < accuracy
    return np.where(dice.random(len(pairs)) < likeness, videos[deciding], own).astype(float)


@pytest.mark.parametrize("pairing", PAIRINGS)
@pytest.mark.parametrize("likeness", [0.6, 1])
def test_coverage_where_pairs_share_videos(pairing, likeness):
    dice, pairs = np.random.default_rng(5), PAIRINGS[pairing]
    runs = [draw_pairs(dice, pairs, 0.7, likeness) for _ in range(201)]
    found = [mean_interval(run, pairs) for run in runs]
    assert np.mean([low <= 0.7 <= high for _, low, high in found]) > 0.91
    gaps = [Gap.of(a - b, pairs) for a, b in pairwise(runs)]
    assert np.mean([gap.p_value() < 0.05 for gap in gaps]) < 0.07
    assert np.mean([low <= 0 <= high for low, high in map(Gap.interval, gaps)]) > 0.92


def test_pairs_cost_little_certainty_unless_their_videos_decide():
    values = (np.random.default_rng(6).random(300) < 0.7).astype(float)
    alone = mean_interval(values, np.arange(300))
    assert mean_interval(values, np.arange(600).reshape(300, 2)) == alone
    _, low, high = mean_interval(values, PAIRINGS["300 pairs of 60 videos"])
    assert 1 < (high - low) / (alone[2] - alone[1]) < 1.4


@pytest.mark.parametrize("seed", range(20))
def test_kappa_is_fleiss_and_its_interval_stays_on_its_scale(seed):
    votes = (np.random.default_rng(seed).random((3 + seed, 3)) < 0.9).astype(int)
    votes[0] = (0, 1, 1)
    pairs = [list(permutations(panel, 2)) for panel in votes.tolist()]
    kappa = agreement(pairs, np.arange(len(votes))).kappa
    assert kappa.value == pytest.approx(100 * fleiss_kappa(aggregate_raters(votes)[0]), abs=0.01)
    assert -100 <= kappa.ci95[0] <= kappa.value <= kappa.ci95[1] <= 100


def test_kappa_is_undefined_where_every_verdict_is_the_same():
    assert agreement([[(2, 2)]] * 7, np.arange(7)).kappa.value is None
