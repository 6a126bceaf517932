"""Ratings and agreement in sentences and tables."""

from collections.abc import Mapping, Sequence

from videoaesbench.analysis.intervals import Estimate
from videoaesbench.analysis.ratings.agreement import CriterionAgreement, Figures
from videoaesbench.analysis.ratings.ranking import GapTest
from videoaesbench.grading.rating import Method
from videoaesbench.questions.cells import listing
from videoaesbench.questions.ratings.criteria import LEVELS, OVERALL
from videoaesbench.report.table import Column, Table
from videoaesbench.tasks.rating.agreement import Agreement
from videoaesbench.tasks.rating.ratings import Ratings
from videoaesbench.text import plural

PEOPLE = "Among people"
FIGURES = {"srcc": "SRCC", "plcc": "PLCC", "krcc": "KRCC", "pair_accuracy": "Pair accuracy, %"}
METHODS = {
    Method.PROBABILITIES: "the five levels, weighted by their probabilities",
    Method.NUMBER: "the number that the model wrote",
}


def title(criterion: str) -> str:
    return criterion.replace("_", " ").capitalize()


def level(score: float) -> str:
    return LEVELS[int(score + 0.5) - 1]


def shown(estimate: Estimate, decimals: int = 2) -> str | None:
    if estimate.value is None:
        return None
    bounds = " to ".join(f"{bound:.{decimals}f}" for bound in estimate.ci95 or ())
    return f"{estimate.value:.{decimals}f}" + (f" ({bounds})" if bounds else "")


def decimals_of(found: CriterionAgreement) -> int:
    return 2 if found.ties is None else 1


def _lead(names: Sequence[str], tests: Sequence[GapTest]) -> str:
    """Whether the first of a ranking is really ahead of the rest."""
    beaten = {test.b for test in tests if test.real and test.a == names[0] and test.difference < 0}
    level = [name for name in names[1:] if name not in beaten]
    if not level:
        return f"Its lead over {names[1] if len(names) == 2 else 'every other'} is real."
    return f"These videos can't tell it from {listing(level, 4)}."


def ratings_verdict(ratings: Ratings) -> str:
    means = {name: g.means[OVERALL] for name, g in ratings.groups.items() if g.rank is not None}
    if not means:
        return "No video has a rating."
    best, mean = next(iter(means.items()))
    if len(means) == 1:
        return f"The mean rating of {plural(mean.n, 'video')} is {shown(mean)} out of 5."
    lead = _lead(list(means), ratings.pairs) if ratings.pairs else "No gap could be tested."
    return f"{best} is rated highest, at {shown(mean)} out of 5. {lead}"


def agreement_verdict(found: CriterionAgreement) -> list[str]:
    """Which model is best, whether that is real, and how it stands beside the raters."""
    votes = found.ties is not None
    measured = [model for model in found.models if model.main.value is not None]

    def figure(estimate: Estimate) -> str:
        text = shown(estimate, decimals_of(found)) or ""
        value, space, interval = text.partition(" ")
        share = f"{value}% of the pairs{space}{interval}"
        return share if votes else f"a rank correlation of {text}"

    sentences = []
    if measured:
        best, verb = measured[0], "agrees best" if len(measured) > 1 else "agrees"
        sentences.append(
            f"{best.name} {verb} with people, {'on' if votes else 'at'} {figure(best.main)}."
        )
        if not best.main.ci95 or best.main.ci95[0] <= (50 if votes else 0):
            sentences[0] = (
                f"No model clearly agrees with people: {best.name} has {figure(best.main)}."
            )
        if len(measured) > 1:
            sentences.append(_lead([model.name for model in measured], found.pairs))
    people = found.people and next(iter(found.people.figures.values()))
    if people and people.value is not None:
        sentences.append(
            f"People agree with each other {'on' if votes else 'at'} {figure(people)}."
        )
    else:
        sentences.append("Too few videos have two raters to say how well people agree.")
    if unmeasured := [model.name for model in found.models if model not in measured]:
        cause = (
            "no vote chooses between two scored videos"
            if votes
            else "the scores don't vary, or are too few"
        )
        sentences.append(f"There is no figure for {listing(unmeasured, 4)}: {cause}.")
    return sentences


def groups_table(ratings: Ratings) -> Table:
    columns = [
        Column("Rank", "count"),
        Column("Group"),
        Column("Rated", "share"),
        Column("Overall"),
    ]
    rows = [
        [group.rank, name, (group.means[OVERALL].n, group.n), shown(group.means[OVERALL])]
        for name, group in ratings.groups.items()
    ]
    return Table("groups", "Mean rating, with its 95% interval", columns, rows)


def profile_table(ratings: Ratings, most: int) -> Table:
    groups = dict(list(ratings.groups.items())[:most])
    rows = [
        [title(name), *(group.means[name].value for group in groups.values())]
        for name in ratings.criteria
    ]
    columns = [Column("Dimension"), *(Column(name, "rating") for name in groups)]
    note = "--json has the other groups." * (len(groups) < len(ratings.groups))
    return Table("profile", "Mean rating on each dimension", columns, rows, note)


def tests_table(tests: Sequence[GapTest], what: str, decimals: int = 2) -> Table:
    rows = [
        [
            test.a,
            test.b,
            shown(
                Estimate(test.n, 0.0 - test.difference, (0.0 - test.ci95[1], 0.0 - test.ci95[0])),
                decimals,
            ),
            f"{test.n:,} {'paired' if test.paired else 'unpaired'}",
            test.p_value,
            "real" if test.real else "could be noise",
        ]
        for test in tests
    ]
    columns = [
        Column("Ahead"),
        Column("Behind"),
        Column("Lead"),
        Column("On"),
        Column("p", "p"),
        Column("Gap"),
    ]
    note = "Each p has Holm's correction for the number of tests."
    return Table("tests", f"Gaps in {what}", columns, rows, note)


def standings(found: CriterionAgreement) -> dict[str, Figures]:
    """Each model's figures, best first, and then the raters'."""
    people = {PEOPLE: found.people.figures} if found.people else {}
    return {model.name: model.figures for model in found.models} | people


def _figures_table(
    key: str, heading: str, first: str, rows: Mapping[str, Figures], decimals: int
) -> Table:
    columns = [Column(first), *(Column(FIGURES[name]) for name in next(iter(rows.values()), ()))]
    cells = [[name, *(shown(e, decimals) for e in own.values())] for name, own in rows.items()]
    return Table(key, heading, columns, cells)


def agreement_table(criterion: str, found: CriterionAgreement) -> Table:
    basis = plural(found.n, "video")
    if found.ties is not None:
        basis = f"{plural(found.n, 'vote')} for one side ({plural(found.ties, 'tie')} left out)"
    heading = f"{title(criterion)}, on {basis}"
    return _figures_table("agreement", heading, "Model", standings(found), decimals_of(found))


def raters_table(found: CriterionAgreement) -> Table:
    raters = found.people.raters if found.people else {}
    return _figures_table("raters", "Each rater against the mean of the others", "Rater", raters, 2)


def dimensions_table(agreement: Agreement) -> Table:
    by_dimension = {name: standings(found) for name, found in agreement.by_dimension.items()}
    names = list(dict.fromkeys(name for own in by_dimension.values() for name in own))
    key, decimals = (
        "pair_accuracy" if agreement.labels.votes else "srcc",
        decimals_of(agreement.main),
    )
    rows = [
        [title(name), *(shown(own[n][key], decimals) if n in own else None for n in names)]
        for name, own in by_dimension.items()
    ]
    columns = [Column("Dimension"), *map(Column, names)]
    return Table("dimensions", f"{FIGURES[key]} on each dimension", columns, rows)
