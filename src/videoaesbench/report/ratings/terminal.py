"""Ratings and agreement in a terminal."""

from rich.console import Console

from videoaesbench.report.brief import Brief
from videoaesbench.report.ratings import words
from videoaesbench.report.table import Column
from videoaesbench.report.terminal import print_lines, print_table
from videoaesbench.runs.folder import REPORT
from videoaesbench.tasks.rating.agreement import Agreement
from videoaesbench.tasks.rating.ratings import TABLE, Ratings

_MOST_GROUPS = 5  # Side by side, in 80 characters.


def ratings_brief(ratings: Ratings) -> Brief:
    headline = [*ratings.warnings, words.ratings_verdict(ratings)]
    return Brief(headline, [words.groups_table(ratings)], [], ratings.notes)


def agreement_brief(agreement: Agreement) -> Brief:
    table = words.agreement_table(agreement.dimension, agreement.main)
    return Brief(words.agreement_verdict(agreement.main), [table], [], agreement.notes)


def print_ratings(ratings: Ratings, console: Console) -> None:
    print_lines(ratings.warnings, console, "yellow")
    if len(ratings.criteria) > 1:
        print_table(words.profile_table(ratings, _MOST_GROUPS), console)
    print_table(words.groups_table(ratings), console)
    print_lines([words.ratings_verdict(ratings)], console, "bold")
    if method := ratings.info.method:
        print_lines([f"Scores by {ratings.info.name}: {words.METHODS[method]}."], console)
    if cost := ratings.usage.get("cost"):
        print_lines([f"The calls behind them cost ${Column('', 'dollars').show(cost)}."], console)
    print_lines(ratings.notes, console, "yellow")
    print_lines(
        [f"Ratings: {ratings.folder / TABLE}", f"Report: {ratings.folder / REPORT}"], console
    )


def print_agreement(agreement: Agreement, console: Console) -> None:
    main = agreement.main
    tables = [
        words.raters_table(main),
        words.tests_table(main.pairs, "agreement", words.decimals_of(main)),
        words.agreement_table(agreement.dimension, main),
    ]
    if len(agreement.by_dimension) > 1:
        tables.insert(0, words.dimensions_table(agreement))
    for table in tables:
        if table.rows and len(table.columns) > 1:
            print_table(table, console)
    print_lines(words.agreement_verdict(main), console, "bold")
    print_lines(agreement.notes, console, "yellow")
    print_lines([f"Report: {agreement.report}"], console)
