"""The terminal, notebooks and exported files."""

import csv
import io
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from analysis.made_up import OPEN, by_luck, graded, make_run, question, varied
from markdown_it import MarkdownIt
from rich.console import Console

from videoaesbench.api.results import Comparison, Result
from videoaesbench.grading.grade import Grade, Status
from videoaesbench.report.comparison import comparison_of
from videoaesbench.report.export import write_exports
from videoaesbench.report.table import Column, Table, to_csv, to_latex, to_markdown
from videoaesbench.report.terminal import print_comparison, print_summary
from videoaesbench.report.words import short_names
from videoaesbench.tasks.quiz.comparing import names_of

HOSTILE = [
    "=cmd|' /C calc'!A0",
    " \t+1",
    "@SUM(A1)",
    "a;=1+1",
    "<script>alert(1)</script>",
    "[red]x[/blue] :smile: \x1b[2J",
    "![x](http://example.com/a.png) **b** | `c` $d$ &amp;\n# e",
    "\\input{secrets} 100% #1 ^^5c ~_",
    "../../up \ud83d \uffff 构图",
]


def hostile_runs(folder):
    questions = [
        question(n, source=text, extra={"edit": text, "strength": 1, "unit": text})
        for n, text in enumerate(HOSTILE)
    ]
    return [
        make_run(folder / name, questions, by_luck(questions, 0.5), model=HOSTILE[n])
        for n, name in ((4, "=a<b>"), (5, "[bold]b"))
    ]


def printed(show, results):
    console = Console(file=io.StringIO(), width=80)
    show(results, console)
    return console.file.getvalue()


def test_numbers_stay_whole_in_80_columns(tmp_path):
    questions = varied(1804)
    runs = [
        make_run(tmp_path / f"HuggingFaceTB-SmolVLM2-{n}00M-Video-Instruct-demo", questions, grades)
        for n, grades in enumerate(by_luck(questions, 0.3 + n / 5, n) for n in range(4))
    ]
    comparison, summary = comparison_of(runs), runs[0].summary
    one, all_ = printed(print_summary, summary), printed(print_comparison, comparison)
    assert max(map(len, (one + all_).splitlines())) <= 80 and "…" not in one + all_
    assert f"Overall: {summary['overall']['accuracy']:.2f}% (95% interval" in one
    for pair in comparison["pairs"]:
        assert re.search(rf"\{pair['difference']:+.2f} +{pair['ci95'][0]:.1f} to ", all_)
    for own in comparison["by_dimension"].values():
        assert all(f"{score['accuracy']:.2f}" in all_ for score in own["scores"].values())


def test_what_qualifies_a_score_is_said_with_it(tmp_path):
    labelled = {"dimension_labelled_by": "model"}
    questions = [question(n, dimension="color", extra=labelled) for n in range(2)]
    grades = [*graded(questions, [1, None]), Grade("o", Status.UNJUDGED)]
    run = make_run(tmp_path, [*questions, question("o", OPEN)], grades, judges=())
    text = " ".join(printed(print_summary, run.summary).split())
    assert "By dimension (closed questions only, model-labelled, incomplete run)" in text
    assert "By type (closed questions only, incomplete run)" in text
    assert "Incomplete: 1 failed. 50% of the questions" in text and "50.00% to 100.00%" in text
    for path in write_exports([run], tmp_path):
        if path.stem == "by_dimension":
            assert b"model-labelled" in path.read_bytes()


def test_text_stays_text_in_a_terminal_and_a_notebook(tmp_path):
    runs = hostile_runs(tmp_path)
    comparison = comparison_of(runs)
    text = printed(print_summary, runs[0].summary) + printed(print_comparison, comparison)
    assert "\x1b" not in text and "[red]x[/blue] :smile:" in text and "[bold]b" in text
    page = Result(**vars(runs[0]))._repr_html_() + Comparison(comparison)._repr_html_()
    assert "<script" not in page and "<b>" not in page and "&lt;script&gt;" in page


@pytest.mark.parametrize("text", HOSTILE)
def test_text_stays_text_in_every_format(text):
    table = Table("t", text, [Column(text), Column("Gap", "points")], [[text, -1.5]], text)
    rendered = MarkdownIt().enable(["table", "strikethrough"]).render(to_markdown(table))
    tags = re.findall(r"<(\w+)", rendered)
    assert tags == ["h3", "table", "thead", "tr", "th", "th", "tbody", "tr", "td", "td", "p"]

    for delimiter in ",;":
        cells = [
            c for row in csv.reader(io.StringIO(to_csv(table)), delimiter=delimiter) for c in row
        ]
        assert not [cell for cell in cells if cell != "-1.5" and re.match(r"\s*[=+\-@]", cell)]
    assert list(csv.reader(io.StringIO(to_csv(table))))[1][1] == "-1.5"

    latex = to_latex(table).split("\n", 1)[1]
    ours = {"begin", "end", "centering", "caption", "toprule", "midrule", "bottomrule"}
    assert all(c in ours or c.startswith("text") for c in re.findall(r"\\([a-z]+)", latex))
    assert not re.search(r"(?<!\\)[%#$_^~]", latex) and latex.count(" & ") == 2


def test_exports_are_well_formed_and_stay_in_their_folder(tmp_path):
    folder = tmp_path / "files"
    paths = write_exports(hostile_runs(tmp_path), folder)
    assert sorted(paths) == sorted(path for path in tmp_path.rglob("*") if path.is_file())
    assert all(folder in path.resolve().parents for path in paths)
    assert {path.suffix for path in paths} == {".md", ".tex", ".csv", ".svg", ".pdf"}
    for path in paths:
        if path.suffix == ".svg":
            tags = {node.tag.rpartition("}")[2] for node in ElementTree.parse(path).iter()}
            assert tags <= {"svg", "title", "rect", "g", "line", "circle", "text"}
        elif path.suffix == ".pdf":
            assert b"/FontFile2" in path.read_bytes() and b"Helvetica" not in path.read_bytes()


def test_exported_numbers_are_the_summarys(tmp_path):
    questions = varied(100)
    run = make_run(tmp_path, questions, by_luck(questions, 0.6), official=True)
    write_exports([run], tmp_path)
    first = next(csv.DictReader(io.StringIO((tmp_path / "by_type.csv").read_text())))
    own = run.summary["by_type"]["single_choice"]
    keys = ("n", "Score", "95% interval low", "95% interval high")
    assert [float(first[key]) for key in keys] == [own["n"], own["accuracy"], *own["ci95"]]
    published = (tmp_path / "published.md").read_text(encoding="utf-8")
    assert "| reported | 73.33 | 64.91 | 68.83 | 58.43 | 67.88 |" in published
    assert "settings that we don't know" in published


def test_runs_get_short_distinct_names():
    folders = ["/x/a/run", "/x/b/run", "/x/c", "/x/c"]
    runs = [make_run(Path(folder), [], []) for folder in folders]
    assert names_of(runs) == ["a/run", "b/run", "c", "c (2)"]


def test_charts_keep_the_words_that_tell_long_names_apart():
    names = [f"clips-SmolVLM2-{size}-Video-Instruct" for size in ("256M", "500M")]
    names.append(f"{names[0]}-blind")
    assert list(short_names(names).values()) == ["256M", "500M", "256M-blind"]
    assert list(short_names(["demo-a", "demo-b"]).values()) == ["demo-a", "demo-b"]
