"""The terminal, notebooks and exported files."""

import csv
import io
import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from analysis.made_up import OPEN, by_luck, graded, make_run, question, varied
from markdown_it import MarkdownIt

from videoaesbench import compare, write_report
from videoaesbench.grading.grade import Grade, Status
from videoaesbench.report.latex import to_latex
from videoaesbench.report.table import Column, Table, to_csv, to_markdown
from videoaesbench.runs.usage import Usage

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


def exported(runs, folder):
    return write_report(runs, out=folder / "report.html").files


@pytest.mark.parametrize("count", [4, 30])
def test_one_screen_holds_the_scores_by_type_and_the_dollars(tmp_path, count):
    questions = varied(240)
    runs = [
        replace(
            make_run(
                tmp_path / str(n),
                questions,
                by_luck(questions, 0.3 + n / 50, n),
                model=f"local:HuggingFaceTB/SmolVLM2-{n}00M-Video-Instruct",
            ),
            usage=Usage(240, 1000, 10, 1.25),
            notes=["Stopped: " + "a long cause " * 30] * (count // 5),
        )
        for n in range(count)
    ]
    comparison, summary = compare(runs), runs[0].summary
    one, all_ = repr(runs[0]), repr(comparison)
    assert max(map(len, f"{one}\n{all_}".splitlines())) <= 80 and "…" not in one + all_
    assert len(one.splitlines()) <= 26 and len(all_.splitlines()) <= 26
    assert f"Overall: {summary['overall']['accuracy']:.2f}% (95% interval" in one
    assert "Single choice" in one and "US$1.25" in one and f"US${1.25 * count:.2f}" in all_
    best = comparison.scores.ranking[0]
    scores = [own.scores[best.name].accuracy for own in comparison.scores.by_type.values()]
    assert re.search(" +".join(f"{score:.2f}" for score in [*scores, best.accuracy]), all_)
    assert ("more warning" in one, "more rows" in all_) == (count > 4, count > 4)


def test_what_qualifies_a_score_is_said_with_it(tmp_path):
    labelled = {"dimension_labelled_by": "model"}
    questions = [question(n, dimension="color", extra=labelled) for n in range(2)]
    grades = [*graded(questions, [1, None]), Grade("o", Status.UNJUDGED)]
    run = make_run(tmp_path, [*questions, question("o", OPEN)], grades, judges=())
    text = " ".join(repr(run).split())
    assert "(closed questions only, model-labelled, incomplete run)" in text
    assert "Incomplete: 1 failed. 50% of the questions" in text and "50.00% to 100.00%" in text
    for path in exported([run], tmp_path):
        if "dimension" in path.stem:
            assert b"model-labelled" in path.read_bytes()


def test_text_stays_text_in_a_terminal_and_a_notebook(tmp_path):
    runs = hostile_runs(tmp_path)
    comparison = compare(runs, rename={"[bold]b": "[bold]b"})
    text = repr(runs[0]) + repr(comparison) + repr(runs[1])
    assert "\x1b" not in text and "[red]x[/blue] :smile:" in text and "[bold]b" in text
    page = runs[0]._repr_html_() + comparison._repr_html_()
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

    latex = to_latex(table).split("\n", 1)[1].replace("\\\\", " ")
    ours = {"begin", "end", "centering", "caption", "toprule", "midrule", "bottomrule"}
    ours |= {"label", "fontsize", "selectfont", "setlength", "tabcolsep", "shortstack", "smallskip"}
    ours |= {"ifdefined", "else", "fi"}
    assert all(c in ours or c.startswith("text") for c in re.findall(r"\\([a-z]+)", latex))
    assert not re.search(r"(?<!\\)[%#$_^~]", latex) and latex.count(" & ") == 2


def test_exports_are_well_formed_and_stay_in_their_folder(tmp_path):
    folder = tmp_path / "report-files"
    paths = exported(hostile_runs(tmp_path), tmp_path)
    assert {*paths, folder, tmp_path / "report.html"} == set(tmp_path.rglob("*"))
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
    run = make_run(tmp_path, questions, by_luck(questions, 0.6))
    exported([run], tmp_path)
    _, first, *_ = csv.DictReader(io.StringIO((tmp_path / "report-files/scores.csv").read_text()))
    own = run.summary["by_type"]["single_choice"]
    keys = ("n", "Score", "95% interval low", "95% interval high")
    assert [float(first[key]) for key in keys] == [own["n"], own["accuracy"], *own["ci95"]]
