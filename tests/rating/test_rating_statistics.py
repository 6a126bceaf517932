"""The figures equal SciPy's, and the intervals cover."""

import numpy as np
import pytest
from scipy import stats

from videoaesbench.analysis.ratings.agreement import agree_on_scores, agree_on_votes
from videoaesbench.analysis.ratings.correlation import CORRELATIONS
from videoaesbench.analysis.ratings.groups import GroupScores, compare_groups, crowding
from videoaesbench.analysis.ratings.influence import Spread
from videoaesbench.questions.ratings.labels import FIRST, SECOND, TIE, Opinion, Vote

SCIPY = {"srcc": stats.spearmanr, "plcc": stats.pearsonr, "krcc": stats.kendalltau}


def on_scores(people, units=None, **models):
    names = [str(n) for n in range(len(people))]
    return agree_on_scores(
        [Opinion(name, "", score) for name, score in zip(names, people, strict=True)],
        {model: dict(zip(names, own, strict=True)) for model, own in models.items()},
        dict(zip(names, range(len(names)) if units is None else units, strict=True)),
    )


@pytest.mark.parametrize("key", SCIPY)
@pytest.mark.parametrize(("count", "decimals"), [(5, 3), (40, 0), (333, 1), (3000, 5)])
def test_correlations_and_each_videos_influence_are_scipys(key, count, decimals):
    rng = np.random.default_rng(count)
    x = rng.normal(size=count).round(decimals)
    y = (x + rng.normal(size=count)).round(1)
    found = CORRELATIONS[key].measure(x, y)
    assert found.value == pytest.approx(SCIPY[key](x, y)[0], abs=1e-12)
    if count > 300:
        moves = [found.value - SCIPY[key](np.delete(x, n), np.delete(y, n))[0] for n in range(9)]
        assert found.influence[:9] == pytest.approx(moves, abs=0.06 / count)


@pytest.mark.parametrize("freedom", [1, 2.5, 9, 300, 20_000])
def test_students_t_is_scipys(freedom):
    spread = Spread(1, freedom)
    assert spread.quantile == pytest.approx(stats.t.ppf(0.975, freedom), rel=1e-5)
    assert spread.p_value(2.7) == pytest.approx(2 * stats.t.sf(2.7, freedom), rel=1e-4)


def clips_from_prompts(rng, prompts, each):
    units = np.repeat(np.arange(prompts), each)

    def draw():
        return 0.85 * rng.normal(size=prompts)[units] + 0.5 * rng.normal(size=len(units))

    truth = draw()
    return np.clip(np.round(3 + truth + 0.4 * draw()), 1, 5), units, truth + draw(), truth + draw()


@pytest.mark.parametrize(("prompts", "each"), [(25, 1), (30, 6)])
def test_intervals_cover_and_equal_models_are_seldom_told_apart(prompts, each):
    rng = np.random.default_rng(0)
    people, _, model, _ = clips_from_prompts(rng, 60_000, 1)
    truth = {key: measure(model, people)[0] for key, measure in SCIPY.items()}
    covered, false = [], []
    for _ in range(200):
        people, units, a, b = clips_from_prompts(rng, prompts, each)
        found = on_scores(people, units, a=a, b=b)
        figures = next(model.figures for model in found.models if model.name == "a")
        covered.append([figures[k].ci95[0] <= truth[k] <= figures[k].ci95[1] for k in truth])
        false.append(found.pairs[0].real)
    assert list(np.mean(covered, axis=0)) == pytest.approx([0.96] * 3, abs=0.04)
    assert np.mean(false) <= 0.07


def test_pair_accuracy_covers_where_pairs_share_videos():
    rng = np.random.default_rng(1)

    def world(videos, pairs):
        truth, first = rng.normal(size=videos), rng.integers(videos, size=pairs)
        second = (first + rng.integers(1, videos, size=pairs)) % videos
        choice = np.sign(truth[first] - truth[second] + 0.5 * rng.normal(size=pairs))
        return truth + rng.normal(size=videos), first, second, choice

    model, first, second, choice = world(200_000, 200_000)
    truth, covered = 100 * np.mean((model[first] - model[second]) * choice > 0), []
    for _ in range(150):
        model, *sides = world(30, 250)
        votes = [Vote(a, b, "", choice) for a, b, choice in zip(*sides, strict=True)]
        found = agree_on_votes(votes, {"m": dict(enumerate(model))}, {n: n for n in range(30)})
        low, high = found.models[0].main.ci95
        covered.append(low <= truth <= high)
    assert np.mean(covered) >= 0.92


def test_a_strict_model_that_tracks_people_beats_a_noisy_one_and_a_constant_one():
    rng = np.random.default_rng(2)
    people = rng.integers(2, 6, 80).astype(float)
    strict, noisy = people - 1 + rng.normal(0, 0.2, 80), people + rng.normal(0, 2, 80)
    found = on_scores(people, always=np.full(80, 4.0), noisy=noisy, strict=strict)
    assert [(m.name, m.rank) for m in found.models] == [
        ("strict", 1),
        ("noisy", 2),
        ("always", None),
    ]
    assert (found.models[2].main.value, found.models[2].main.ci95) == (None, None)


def test_a_perfect_correlation_on_few_videos_is_no_certainty():
    low, high = on_scores([1, 2, 3, 4, 5], m=[1, 2, 3, 4, 5]).models[0].main.ci95
    assert low < 0.5 and high == 1


def test_peoples_ties_are_left_out_and_a_models_tie_is_wrong():
    votes = [
        Vote("a", "b", "ann", FIRST),
        Vote("b", "a", "bo", SECOND),
        Vote("a", "b", "cy", SECOND),
        Vote("b", "c", "ann", FIRST),
        Vote("a", "c", "ann", TIE),
    ]
    found = agree_on_votes(votes, {"m": {"a": 2, "b": 1, "c": 1}}, {"a": 0, "b": 1, "c": 2})
    assert (found.n, found.ties, found.models[0].main.value) == (4, 1, 50)
    assert found.people.figures["pair_accuracy"].value == 33.33


def test_groups_are_paired_by_prompt_where_they_can_be():
    rng = np.random.default_rng(3)
    a = rng.uniform(2, 4, 12)
    b, c = a - 0.1 + rng.normal(0, 0.05, 12), rng.uniform(2, 4, 7)
    named = {"a": enumerate(a), "b": enumerate(b), "c": enumerate(c, 100)}
    groups = {name: GroupScores.of(own) for name, own in named.items()}
    paired, unpaired, _ = compare_groups(groups)
    assert paired.paired and paired.real and not unpaired.paired
    assert paired.ci95 == pytest.approx(stats.ttest_rel(b, a).confidence_interval(), abs=1e-5)
    assert unpaired.p_raw == pytest.approx(stats.ttest_ind(a, c, equal_var=False)[1], abs=1e-5)
    interval = stats.ttest_1samp(a, 0).confidence_interval()
    assert groups["a"].estimate().ci95 == pytest.approx(interval, abs=1e-5)


def test_two_equal_scores_are_no_certainty_and_many_are_crowding():
    assert GroupScores.of([("x", 4), ("y", 4)]).estimate().ci95 == (1, 5)
    assert crowding([4.0] * 19 + [1.0]) == (4.0, 19)
    assert crowding(np.linspace(3.9, 4.1, 20)) == (4.0, 20)
    assert crowding(np.linspace(3.0, 3.5, 20)) is None
