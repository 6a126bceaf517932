"""The tables of a paper: a row for each model, with the best in bold and its ties marked."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from videoaesbench.analysis.compare import compare_runs
from videoaesbench.analysis.comparison import ComparisonSummary, SliceComparison, with_marks
from videoaesbench.analysis.findings import judge_doubts, listed, subset_words
from videoaesbench.analysis.matching import (
    ScoredRun,
    common_questions,
    is_nearly_whole,
    on_one_set,
    on_same_questions,
)
from videoaesbench.analysis.names import model_names
from videoaesbench.analysis.paired import ALPHA, holm
from videoaesbench.analysis.scores import Score
from videoaesbench.errors import InputError
from videoaesbench.questions.taxonomy import ASPECT_OF, in_slice_order
from videoaesbench.report.published import OVERALL, PUBLISHED, Measure, Reported
from videoaesbench.report.table import Column, Emphasis, Table
from videoaesbench.report.words import SHORT_LABELS, label
from videoaesbench.text import plural

CLOSED = ("closed", "")
_MOST_NOTES = 4

# Each table's key, what its columns are, and the fields that give them.
_TABLES = (
    ("main", "question type and aspect", ("type", "aspect")),
    ("dimensions", "dimension", ("dimension",)),
    ("sources", "source of the video", ("source",)),
)
_DETAILS = (
    Column("95% interval", "interval", csv_only=True),
    Column("n", "share", csv_only=True),
    Column("Origin", csv_only=True),
    Column("Subset", csv_only=True),
)


@dataclass(frozen=True)
class _Paper:
    runs: Sequence[ScoredRun]  # In the order of the rows.
    contest: ComparisonSummary | None  # Of the runs that can be best.

    @cached_property
    def elsewhere(self) -> dict[str, str]:
        return {run.name: _other_questions(run, self.runs[0]) for run in self.runs}


def paper_tables(
    runs: Sequence[ScoredRun],
    official: Collection[str],
    comparison: ComparisonSummary | None,
    reported: Sequence[Reported] = (),
) -> dict[str, Table]:
    """Each run is shown on all of its own questions, so one incomplete run changes no other row.

    Reported rows stand only beside full runs. Where there are others too, they get their own table.
    """
    if not runs:
        return {}
    contest = _contest(runs, comparison)
    runs = sorted(runs, key=lambda run: _place(run, contest))
    full = [run for run in runs if _is_full(run)]
    if reported and not full:
        raise InputError("--published: reported scores stand only beside complete, whole runs.")
    if on_official := [run for run in full if run.name in official]:
        full, reported = on_official, [*reported, *PUBLISHED]
    beside = reported if len(full) == len(runs) else ()
    paper = _Paper(runs, contest)
    tables = [_table(paper, key, what, fields, beside) for key, what, fields in _TABLES]
    if reported and not beside:
        _, what, fields = _TABLES[0]
        tables.append(_table(_Paper(full, contest), "published", what, fields, reported))
    return {table.key: table for table in tables if table.rows}


def _other_questions(run: ScoredRun, first: ScoredRun) -> str:
    """A mark for a run that wasn't asked what the first row was, unless its `subset` says so."""
    if on_one_set([first, run]):
        return ""
    ours, theirs = ({question.id for question in each.questions} for each in (run, first))
    changed = common_questions([first, run]).changed
    whole = not (first.summary.subset or run.summary.subset)
    if run.set_name != first.set_name and (changed or ours != theirs):
        return f"on {run.set_name}"
    if changed or (whole and ours - theirs):
        return "on another version of the set"
    # A file that was cut short, or a slice in format 1, doesn't know that it is a part.
    return f"subset, {len(ours):,} of {len(theirs):,}" if whole and ours != theirs else ""


def _is_full(run: ScoredRun) -> bool:
    subset = run.summary.subset
    return run.summary.complete and (not subset or is_nearly_whole(subset))


def _contest(
    runs: Sequence[ScoredRun], comparison: ComparisonSummary | None
) -> ComparisonSummary | None:
    """The complete contestants that were scored on the same, largest, set of questions."""
    if not comparison:
        return None
    ranked = {own.name for own in comparison.ranking if own.rank and not own.same_replies_as}
    complete = [run for run in runs if run.name in ranked and run.summary.complete]
    complete = [run for run in complete if _is_full(run)] or complete
    groups: list[list[ScoredRun]] = []
    for run in complete:
        if alike := next((own for own in groups if on_same_questions(own[0], run)), None):
            alike.append(run)
        else:
            groups.append([run])
    rivals = max(groups, key=lambda own: (len(own) > 1, len(own[0].scores), len(own)), default=[])
    if len(rivals) < 2:
        return None
    if {run.name for run in rivals} == ranked and comparison.n == len(rivals[0].scores):
        return comparison
    return compare_runs(rivals)


def _rivals(contest: ComparisonSummary | None) -> list[str]:
    ranking = contest.ranking if contest else []
    return [own.name for own in ranking if own.rank and not own.same_replies_as]


def _place(run: ScoredRun, contest: ComparisonSummary | None) -> tuple[int, float]:
    """The section of the table that a run is in, and its place there."""
    usual = run.name in _rivals(contest) if contest else _is_full(run) and not run.control
    return 0 if usual else 2 if run.control else 1, -(run.summary.headline.accuracy or 0)


def _score(run: ScoredRun, measure: Measure) -> Score | None:
    if measure in (OVERALL, CLOSED):
        return run.summary.overall if measure == OVERALL else run.summary.closed
    return run.summary.by(measure[0]).get(measure[1])


def _accuracy(run: ScoredRun, measure: Measure) -> float | None:
    score = _score(run, measure)
    return score.accuracy if score else None


def _measures(paper: _Paper, fields: Sequence[str], reported: Sequence[Reported]) -> list[Measure]:
    """The columns. One with no score in any row is left out."""
    slices = [
        (field, value)
        for field in fields
        for value in in_slice_order(field, (v for run in paper.runs for v in run.summary.by(field)))
    ]
    closed = [CLOSED] * any(run.summary.closed_only for run in paper.runs)
    return [
        measure
        for measure in (*slices, *closed, OVERALL)
        if any(_accuracy(run, measure) is not None for run in paper.runs)
        or any(measure in row.scores for row in reported)
    ]


def _column(measure: Measure) -> Column:
    field, value = measure
    if not value:
        return Column(field.capitalize(), "percent")
    groups = {"type": "Question type", "aspect": "Aspect", "dimension": ASPECT_OF.get(value, "")}
    group = label(groups.get(field, ""))
    return Column(label(value), "percent", short=SHORT_LABELS.get(value, ""), group=group)


def _table(
    paper: _Paper, key: str, what: str, fields: Sequence[str], reported: Sequence[Reported]
) -> Table:
    reported = [
        row for row in reported if "type" in fields or any(f in fields for f, _ in row.scores)
    ]
    measures = _measures(paper, fields, reported)
    present = [field for field in fields if any(own == field for own, _ in measures)]
    if not present and "type" not in fields:
        return Table(key, "", [], [])
    rows: list[list[object]] = []
    for run in paper.runs:
        own, part = run.summary.headline, run.summary.subset and subset_words(run.summary.subset)
        scores = (_accuracy(run, measure) for measure in measures)
        rows.append([_name(run, paper), *scores, own.ci95, (own.n, own.of), "measured", part])
    for row in reported:
        scores = (row.scores.get(measure) for measure in measures)
        rows.append([with_marks(row.model, ["reported"]), *scores, None, None, "reported", None])
    sections = [_place(run, paper.contest)[0] for run in paper.runs] + [3] * len(reported)
    emphasis = dict(_emphasis(paper, measures))
    return Table(
        key,
        _title(paper, "question type" if present == ["type"] else what, "dimension" in fields),
        [Column("Model"), *map(_column, measures), *_DETAILS],
        rows,
        " ".join(_notes(paper, bool(emphasis), reported)),
        emphasis,
        [row for row in range(1, len(rows)) if sections[row] != sections[row - 1]],
    )


def _all_closed(paper: _Paper) -> bool:
    return all(run.summary.closed_only for run in paper.runs)


def _name(run: ScoredRun, paper: _Paper) -> str:
    closed = ["closed questions only"] * (run.summary.closed_only and not _all_closed(paper))
    elsewhere = paper.elsewhere[run.name]
    return with_marks(run.label, [*run.marks, *[elsewhere] * (elsewhere not in run.label), *closed])


def _title(paper: _Paper, what: str, dimensions: bool) -> str:
    labelled = {part for run in paper.runs for part in run.summary.model_labelled}
    marks = {
        "closed questions only": _all_closed(paper),
        "model-labelled": "questions" in labelled or (dimensions and "dimensions" in labelled),
    }
    part = "a subset of " * all("subset" in run.marks for run in paper.runs)
    title = f"Accuracy in percent on {part}{paper.runs[0].set_name}, by {what}"
    return with_marks(title, [mark for mark, holds in marks.items() if holds])


def _emphasis(
    paper: _Paper, measures: Sequence[Measure]
) -> Iterator[tuple[tuple[int, int], Emphasis]]:
    if not (contest := paper.contest):
        return
    rivals = set(_rivals(contest))
    rows = {run.name: row for row, run in enumerate(paper.runs) if run.name in rivals}
    whole = SliceComparison({own.name: own for own in contest.ranking}, contest.pairs)
    for column, (field, value) in enumerate(measures, 1):
        own = contest.by(field).get(value) if value else whole
        if not own or len(rows) < 2 or (not value and contest.closed_only != (field == "closed")):
            continue
        top = max(own.scores[name].accuracy or 0 for name in rows)
        best = {name for name in rows if own.scores[name].accuracy == top}
        pairs = [pair for pair in own.pairs if pair.family == "models"]
        tests = zip(pairs, holm([pair.p_raw for pair in pairs]), strict=True)
        beaten = {pair.order[1] for pair, p in tests if p < ALPHA and pair.order[0] in best} - best
        for name in rows.keys() - beaten:
            yield (rows[name], column), "best" if name in best else "tied"


def _notes(paper: _Paper, emphasised: bool, reported: Sequence[Reported]) -> Iterator[str]:
    counts = Counter(run.summary.headline.n for run in paper.runs if run.summary.complete)
    if len(counts) == 1:
        yield f"Each complete run is scored on {plural(max(counts), 'question')}."
    if emphasised:
        yield (
            "The best score in each column is bold, and those that are tied with it are underlined "
            "(paired test by video, at the 5% level, Holm-corrected within the column)."
        )
        if (rivals := len(_rivals(paper.contest))) < len(paper.runs) + len(reported):
            yield f"Only the first {rivals} rows compete."
    yield from _part_notes(paper.runs)
    yield from _judge_notes(paper.runs)
    if reported:
        yield "Reported rows come from other work, whose prompts, frames and decoding may differ."
    if PUBLISHED[-1] in reported:
        yield "The reported random Overall covers only single choice and True/False."


def _part_notes(runs: Sequence[ScoredRun]) -> Iterator[str]:
    parts: dict[str, list[str]] = {}
    for run in runs:
        own = run.summary.headline
        if run.summary.subset:
            parts.setdefault(f"only {subset_words(run.summary.subset)}", []).append(run.label)
        if not run.summary.complete:
            parts.setdefault(f"incomplete, {own.n:,} of {own.of:,} scored", []).append(run.label)
    for words, names in list(parts.items())[:_MOST_NOTES]:
        yield f"{'Every run' if len(names) == len(runs) else listed(names, 3)}: {words}."
    if len(parts) > _MOST_NOTES:
        yield "Further rows are subsets or incomplete, as marked."


def _judge_notes(runs: Sequence[ScoredRun]) -> Iterator[str]:
    judged = [run for run in runs if run.summary.judging]
    if len({repr(run.settings.get("judges")) for run in judged}) > 1:
        yield "Different judges graded the open-ended replies."
    doubts = (doubt for run in judged for doubt in judge_doubts(run.summary, _judge_name))
    yield from list(dict.fromkeys(doubts))[:3]


def _judge_name(spec: str) -> str:
    """A server's address or a folder's path has no place in a paper."""
    return f"The judge {model_names([spec])[0]}"
