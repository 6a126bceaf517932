"""The tables and charts for a paper, compiled with a real LaTeX."""

import csv
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from analysis.made_up import by_luck, graded, make_run, question, varied
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfgen.canvas import Canvas
from service import Say
from support import COMMAND, OPTIONS, make_video, write_rows

from videoaesbench import InputError, write_report
from videoaesbench.questions.question_set import Subset
from videoaesbench.report.drawing import Chart, Label, to_pdf
from videoaesbench.video.frame import Sampling

needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="no pdflatex on PATH")
QUESTIONS = varied(480)
MODELS = [
    "anthropic:claude-sonnet-4-5",
    "anthropic:claude-opus-4-1",
    "local:Qwen/Qwen3-VL-8B-Instruct",
    "local:Qwen/Qwen3-VL-32B-Instruct",
    "local:HuggingFaceTB/SmolVLM2-256M-Video-Instruct",
    "local:out/InternVL3_5_241B_A28B_lora_r64_alpha128_lr1e-4_100%_#2_MMMMWWWWMMMMWWWWMMMMWWWW",
    *(f"openai:model-{n}" for n in range(17)),
]


def run(folder, accuracy, seed=0, questions=QUESTIONS, **settings):
    settings = {"model": f"openai:{folder.name}"} | settings
    return make_run(folder, questions, by_luck(questions, accuracy, seed), **settings)


def exported(tmp_path, *runs, **options):
    return write_report(runs, out=tmp_path / "report.html", **options).folder


def rows_of(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def compile_all(folder):
    body = [rf"\input{{{path.name}}}\clearpage" for path in sorted(folder.glob("*.tex"))]
    body += [
        rf"\begin{{figure}}\includegraphics{{{path.name}}}\caption{{A chart.}}\end{{figure}}"
        for path in sorted(folder.glob("*.pdf"))
    ]
    (folder / "paper.tex").write_text(
        r"\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}"
        + "\\begin{document}Text.\n"
        + "\n".join(body)
        + r"\end{document}"
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]
    assert not re.findall(r"Overfull.*|Float too large.*|multiply.defined", done.stdout)


@needs_latex
def test_everything_fits_a_two_column_paper_at_23_models(tmp_path):
    runs = [
        run(tmp_path / str(n), 0.9 - n / 40, n, model=model, official=True)
        for n, model in enumerate(MODELS)
    ]
    runs += [replace(runs[5], folder=tmp_path / "again")]
    runs += [run(tmp_path / "blind", 0.3, model=MODELS[5], control="blind", official=True)]
    runs += [run(tmp_path / "4", 0.7, model=MODELS[2], sampling=Sampling(4), official=True)]
    folder = exported(tmp_path, *runs)

    assert len(list(folder.iterdir())) < 40
    for name in ("main", "dimensions"):
        tex = (folder / f"{name}.tex").read_text()
        assert tex.count(r"\begin{tabular}") == 1 and rf"\label{{tab:{name}}}" in tex
    chart = (folder / "leaderboard.svg").read_text()
    assert all(model.split(":")[1].split("/")[-1] in chart for model in MODELS[:5])
    compile_all(folder)


@needs_latex
def test_a_set_with_many_long_labels_of_its_own_fits_too(tmp_path):
    questions = [
        question(
            n,
            dimension=f"Camera & framing_{n % 30} ≥ Δ 通义 Wałęsa «é» 😀",
            extra={"edit": f"e{n % 7}", "strength": 1},
        )
        for n in range(60)
    ]
    runs = [run(tmp_path / str(n), 1 - n / 20, n, questions, model=MODELS[n]) for n in range(9)]
    compile_all(exported(tmp_path, *runs, rename={"model-0": "Ours-β 通义 \\input{x} 50% þ"}))
    compile_all(write_report(runs[0], out=tmp_path / "one.html").folder)


def test_the_best_is_bold_and_its_ties_are_marked(tmp_path):
    runs = [run(tmp_path / "weak", 0.3), run(tmp_path / "best", 0.8), run(tmp_path / "near", 0.795)]
    folder = exported(tmp_path, *runs)

    best, near, weak = rows = rows_of(folder / "main.csv")
    assert [row["Model"] for row in rows] == ["best", "near", "weak"]
    assert list(best)[1:9] == [
        *("Single choice", "Multiple choice", "True/False", "Open-ended"),
        *("Visual form", "Visual style", "Visual affectiveness", "Overall"),
    ]
    assert [float(row["Overall"]) for row in (weak, best, near)] == [
        each.summary["overall"]["accuracy"] for each in runs
    ]
    assert "Overall" in best["Best in"] and "Overall" in near["Tied with the best in"]
    assert weak["Best in"] == weak["Tied with the best in"] == ""
    tex, scores = (folder / "main.tex").read_text(), [float(row["Overall"]) for row in rows]
    assert rf"\textbf{{{scores[0]:.2f}}} \\" in tex and rf"\underline{{{scores[1]:.2f}}} \\" in tex
    assert f"**{scores[0]:.2f}** |\n" in (folder / "main.md").read_text()


def test_incomplete_runs_and_controls_are_marked_everywhere_and_never_best(tmp_path):
    scores = [None if n % 4 == 0 else 1.0 for n in range(len(QUESTIONS))]
    flaky = make_run(tmp_path / "flaky", QUESTIONS, graded(QUESTIONS, scores), model="openai:flaky")
    a, b = run(tmp_path / "a", 0.7), run(tmp_path / "b", 0.5)
    blind = run(tmp_path / "a-blind", 0.9, model="openai:a", control="blind")
    folder = exported(tmp_path, flaky, a, b, blind, rename={"a-blind": "Guess"})

    for path in folder.iterdir():
        text = "" if path.suffix == ".pdf" or path.stem == "scores" else path.read_text()
        assert not re.search(r"flaky(?! \(incomplete|: incomplete)|Guess(?! \(blind)", text), path
    rows = rows_of(folder / "main.csv")
    assert [bool(row["Best in"]) for row in rows] == [True, False, False, False]
    assert float(rows[0]["Overall"]) == a.summary["overall"]["accuracy"]


@pytest.mark.parametrize(
    "subset, whole",
    [
        (None, True),
        (Subset(480, 484, "4 rows skipped", 4), True),
        (Subset(480, 600, "120 rows skipped", 120), False),
        (Subset(480, 1804, "source=aigc"), False),
        (Subset(480, 482, "first 480"), False),
    ],
)
def test_only_whole_runs_stand_beside_published_scores(tmp_path, subset, whole):
    folder = exported(tmp_path, run(tmp_path / "a", 0.6, official=True, subset=subset))

    page = (tmp_path / "report.html").read_text()
    assert ("73.33 | 64.91 | 68.83 | 58.43" in (folder / "main.md").read_text()) is whole
    assert ("Claude-Sonnet" in page) is whole
    assert ("the official set" in page) is (subset is None)
    for path in folder.iterdir():
        if subset and path.suffix != ".pdf":
            assert subset.by in " ".join(re.sub("<[^>]*>", " ", path.read_text()).split()), path


def test_beside_a_subset_the_published_rows_get_their_own_table(tmp_path):
    part = run(
        tmp_path / "part",
        0.6,
        0,
        QUESTIONS[:100],
        official=True,
        subset=Subset(100, 480, "first 100"),
    )
    folder = exported(tmp_path, run(tmp_path / "whole", 0.6, official=True), part)

    assert [row["Model"] for row in rows_of(folder / "main.csv")] == ["whole", "part (subset)"]
    assert [row["Origin"] for row in rows_of(folder / "published.csv")] == ["measured"] + [
        "reported"
    ] * 4


def test_the_caption_carries_doubts_about_the_judge(tmp_path):
    own = run(tmp_path / "j", 0.6, official=True)
    other = run(tmp_path / "b", 0.6, questions=QUESTIONS[:100], judges=("openai:k",))
    caption = (exported(tmp_path, own, other) / "main.tex").read_text()
    assert "judged its own replies" in caption and "Different judges" in caption


def test_checkpoints_under_one_spec_each_have_a_line_against_frames(tmp_path):
    runs = [
        run(tmp_path / f"{name}{n}", 0.5, model="openai:m", name=name, sampling=Sampling(n))
        for name in ("early", "late")
        for n in (8, 4)
    ]
    rows = rows_of(exported(tmp_path, *runs) / "frames.csv")
    assert [f"{row['Model']} {row['Frames']}" for row in rows] == [
        "early 4",
        "early 8",
        "late 4",
        "late 8",
    ]


def test_a_figure_says_when_another_run_cuts_its_questions_down(tmp_path):
    runs = [run(tmp_path / str(n), 0.5, model="openai:m", sampling=Sampling(n)) for n in (4, 8)]
    assert "common" not in (exported(tmp_path, *runs) / "frames.svg").read_text()
    folder = exported(tmp_path, *runs, run(tmp_path / "part", 0.5, questions=QUESTIONS[:400]))
    for name in ("frames.svg", "frames.csv", "by_type.svg", "pairs.csv"):
        assert "on 400 questions common to all runs" in (folder / name).read_text()
    assert "common to all" not in (folder / "regressions.csv").read_text()


def test_a_caption_names_a_judge_without_its_server(tmp_path):
    spec = "openai:j@http://lab.example:8000/v1"
    folder = exported(tmp_path, run(tmp_path / "a", 0.6, model=spec, judges=(spec,)))
    caption = (folder / "main.tex").read_text()
    assert "The judge j judged its own replies" in caption and "lab.example" not in caption


@pytest.mark.parametrize("name", ["α-Жук-ł", "模型", "שלום", "\U000f0000"])
def test_a_pdf_draws_no_box_for_a_letter_that_its_font_lacks(name, monkeypatch):
    drawn = []

    def note(canvas, x, y, text):
        glyphs = pdfmetrics.getFont(canvas._fontname).face.charToGlyph
        drawn.extend(glyphs.get(ord(letter)) for letter in text)

    monkeypatch.setattr(Canvas, "drawString", note)
    to_pdf(Chart("chart", name, 20, [Label(0, 10, name)]))
    assert len(drawn) == 2 * len(name) and all(drawn)


@pytest.mark.skipif(not any(Path("/usr/share/fonts").rglob("DejaVuSans.ttf")), reason="no DejaVu")
def test_a_pdf_takes_other_letters_from_an_installed_font():
    assert b"+DejaVuSans" in to_pdf(Chart("chart", "α-Жук", 20, []))
    assert b"+DejaVuSans" not in to_pdf(Chart("chart", "Café", 20, []))


def test_the_users_own_reported_rows(tmp_path):
    theirs = tmp_path / "theirs.csv"
    theirs.write_text("\ufeffModel;Multiple choice;Colour;Overall\nTheirs;61,5;40;55%\nOld;-;;50\n")
    whole = run(tmp_path / "a", 0.6)
    folder = exported(tmp_path, whole, published=theirs)

    _, row, old = rows_of(folder / "main.csv")
    assert (row["Multiple choice"], row["Overall"], old["Multiple choice"]) == ("61.5", "55.0", "")
    assert rows_of(folder / "dimensions.csv")[1]["Color"] == "40.0"
    with pytest.raises(InputError, match="only beside complete, whole runs"):
        exported(tmp_path, whole, published=theirs, where="source=aigc")
    for text, cause in [
        ("model,overall\na,high\n", "line 2, overall: 'high' is not a score"),
        ("model,overall\na,0.67\n", "in percent"),
        ("model,T/F,Avg.\na,50,60\n", "name it overall"),
        ("model,year\na,2026\n", "a column of scores"),
    ]:
        theirs.write_text(text)
        with pytest.raises(InputError, match=cause):
            exported(tmp_path, whole, published=theirs)


def test_nothing_is_left_from_an_earlier_report_but_the_users_own_files(tmp_path):
    a, b = run(tmp_path / "a", 0.6), run(tmp_path / "b", 0.5)
    folder = exported(tmp_path, a, b)
    for name in ("1-a/by_type.tex", "grid_by_type.tex", "notes.tex", "main.pdf"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("")

    files = write_report(a, out=tmp_path / "report.html").files

    assert set(folder.rglob("*")) == {*files, folder / "notes.tex", folder / "main.pdf"}
    page = (tmp_path / "report.html").read_text()
    assert all(f'href="report-files/{path.name}"' in page for path in files)


def answer(seen):
    """The second checkpoint is the best, and better with more frames. The third has regressed."""
    if seen.judging:
        right = seen.text.count("The light is warm") > 1
        return Say(f"Score: {2 * right}")
    if seen.model == "judge":
        return Say("lighting" if "lighting" in seen.text else "composition")
    skill = {"step-1000": 10, "step-2000": 14 + min(8, len(seen.images)), "step-3000": 8}
    right = int(re.search(r"shot (\d+)", seen.text)[1]) * 7 % 24 < skill[seen.model]
    if "True or False" in seen.text:
        return Say(str(right))
    if "sentences" in seen.text:
        return Say("The light is warm." if right else "It is dark.")
    return Say("A" if right else "B")


@needs_latex
def test_the_manuals_worked_example(tmp_path, service, monkeypatch):
    monkeypatch.chdir(tmp_path)
    kinds = [{"options": OPTIONS, "answer": "A"}] * 2 + [{"answer": True}]
    kinds += [{"type": "open_ended", "answer": "The light is warm."}]
    rows = [
        {"id": n, "video": make_video(Path(f"{n}.mp4"), n, 8).name, "question": f"In shot {n}?"}
        | {"aspect": ("visual_form", "visual_style")[n // 12], **kinds[n % 4]}
        for n in range(24)
    ]
    write_rows(Path("questions.jsonl"), rows)
    service.behave = answer
    manual = (Path(__file__).parents[2] / "docs" / "paper.md").read_text()
    blocks = {
        language: "".join(re.findall(rf"```{language}\n(.*?)```", manual, re.DOTALL))
        for language in ("sh", "latex", "python")
    }
    Path("paper").mkdir()
    Path("paper/paper.tex").write_text(blocks["latex"])
    monkeypatch.setenv("PATH", f"{Path(COMMAND).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("SERVER", f"{service.url}/v1")

    done = subprocess.run(
        ["sh", "-ec", blocks["sh"]], capture_output=True, text=True, stdin=subprocess.DEVNULL
    )

    assert done.returncode == 0, done.stderr
    assert "Status 3" in done.stdout
    assert not re.search("Overfull|undefined", Path("paper/paper.log").read_text(errors="replace"))
    table = rows_of(Path("paper/results-files/main.csv"))
    assert [(row["Model"], row["Overall"]) for row in table] == [
        ("Ours", "91.67"),
        ("step-1000", "41.67"),
        ("step-3000", "33.33"),
    ]
    ablation = rows_of(Path("paper/ablation-files/frames.csv"))
    assert [(row["Model"], row["Frames"], row["Score"]) for row in ablation] == [
        ("Ours", "2", "66.67"),
        ("Ours", "4", "75.0"),
        ("Ours", "8", "91.67"),
    ]
    lost = {row["id"] for row in rows_of(Path("regressions-files/regressions.csv"))}
    assert lost == {str(n) for n in range(24) if 8 <= n * 7 % 24 < 22}
    assert "model-labelled" in Path("paper/results-files/dimensions.tex").read_text()
    subprocess.run([sys.executable, "-c", blocks["python"]], check=True)
