import csv
import html
import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from PIL import Image

from regviz.cli.arguments import parse
from regviz.cli.main import main
from regviz.figures.core.description import Box
from regviz.figures.core.scene import Look
from regviz.project.format import Project, load_project, save_project
from regviz.project.lesson import Lesson, Step, StepView
from regviz.workflow.examples import example


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    rows = [f"{i},{'ab'[i % 2]},{2 * i + 5 * (i % 2) + i * i % 7 / 10}" for i in range(20)]
    Path("data.csv").write_text("\n".join(["x,kind,y", *rows]))
    Path("new.csv").write_text("kind;x\na;1,5\nb;40\nb;\n")
    assert main(["fit", "data.csv", "--y", "y", "--save", "p.regviz"]) == 0
    capsys.readouterr()


@pytest.fixture
def record(capsys):
    def run(words):
        assert main([*words.split(), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def predictions():
    return list(csv.DictReader(Path("out.csv").read_text().splitlines()))


def test_a_project_gives_the_same_numbers_without_its_file(record):
    first = record("fit data.csv --y y --basis poly --penalty ridge --save q.regviz")
    columns = record("inspect data.csv")
    Path("data.csv").unlink()
    again = record("fit q.regviz")
    for key in ("coefficients", "lambda", "rss", "df"):
        assert again[key] == first[key]
    assert again["cv_mse"] == pytest.approx(first["cv_mse"], 1e-12)
    assert any("a little optimistic" in note for note in first["notes"]) and not first["warnings"]
    assert record("inspect q.regviz") == columns
    assert load_project(Path("q.regviz")).read_from.origin.name == "data.csv"


def test_flags_are_laid_over_a_project(record):
    flags = "--penalty ridge --lambda 2"
    assert record(f"fit p.regviz {flags}") == record(f"fit data.csv --y y {flags}")


def test_a_model_without_inputs_is_not_given_any(record):
    save_project(Project(example("sine").changed(inputs=())), Path("q.regviz"))
    assert record("fit q.regviz")["terms"] == []


def test_predict(record):
    model = record("fit p.regviz")
    notes = record("predict p.regviz --out out.csv new.csv")["notes"]
    low, high, blank = predictions()
    wanted = model["intercept"] + 1.5 * model["coefficients"][0]
    assert float(low["prediction"]) == pytest.approx(wanted, rel=1e-12)
    assert float(low["prediction_low"]) < float(low["confidence_low"]) < wanted
    assert (low["extrapolated"], high["extrapolated"], blank["prediction"]) == ("false", "true", "")
    assert any("No prediction for 1 row" in note for note in notes)


def test_predict_takes_an_example_and_a_project_of_rows(record):
    record("predict --example sine p.regviz --out out.csv")
    assert len(predictions()) == 20
    assert list(predictions()[0])[-6:-3] == ["prediction", "extrapolated", "confidence_low"]


def test_export_follows_the_look_of_a_project(record):
    look = Look(zooms=(("fit", Box(700, 900, 0, 1)),), fit_view="observed")
    project = replace(load_project(Path("p.regviz")), look=look, plots=("fit",))
    save_project(project, Path("p.regviz"))
    record("export p.regviz --out a.svg")
    picture = Path("a.svg").read_text("utf-8")
    assert ">800<" in picture
    assert "Coefficients" not in picture


def test_export_sizes_and_the_report(record):
    record("export p.regviz --figure fit --page 4x3in --dpi 100 --greyscale --out a.png")
    with Image.open("a.png") as picture:
        assert picture.size == (400, 300)
    record("export p.regviz --figure fit qq --out a.html")
    assert Path("a.html").read_text("utf-8").count("<img") == 2


@pytest.mark.parametrize(
    ("words", "other", "cause"),
    [
        ("predict p.regviz other.csv --out out.csv", "x\n1\n2\n", "needs “kind”"),
        ("predict p.regviz new.csv --out p.regviz", "", "overwrite"),
        ("predict p.regviz new.csv --out no/out.csv", "", "Could not write"),
        ("predict p.regviz --out out.csv", "", "a file of rows"),
        ("fit data.csv --y y --save data.csv", "", "must end with .regviz"),
        ("fit p.regviz --delimiter tab", "", "reading flags"),
        ("fit --example sine --decimal ,", "", "reading flags"),
        ("fit other.regviz", "x,y", "damaged"),
        ("export p.regviz --page 85 --out a.png", "", "85x60mm"),
        ("export p.regviz --dpi 0 --out a.png", "", "dpi"),
        ("export p.regviz --dpi 90 --out a.html", "", "report"),
    ],
)
def test_a_refusal_changes_no_file(words, other, cause, capsys):
    for name in ("other.csv", "other.regviz"):
        Path(name).write_text(other)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert main(words.split()) == 2
    assert cause in capsys.readouterr().err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_the_window_has_a_self_test_flag():
    assert (parse(["--self-test"]).self_test, parse([]).self_test) == (True, False)


def test_a_project_without_folds_gets_them_for_the_map_alone(record):
    model = "export p.regviz --y y --x x --basis poly --penalty ridge --lambda 1"
    notes = record(f"{model} --figure map --out map.svg")["notes"]
    assert any("10-fold CV" in note for note in notes)
    record(f"{model} --figure map error --out both.svg")
    both = Path("both.svg").read_text("utf-8")
    assert "10-fold CV error" in both
    assert "± SE" not in both
    record(f"{model} --figure map error --out a.html")
    assert Path("a.html").read_text("utf-8").count("<img") == 2


def test_the_text_and_the_report_state_the_whole_model(record, capsys):
    flags = "--y y --x x --by kind --power 0.5 --order x --cv 3 --where x>1 --robust-errors"
    found = record(f"fit data.csv {flags}")
    assert main(f"fit data.csv {flags}".split()) == 0
    text = capsys.readouterr().out
    record(f"export data.csv {flags} --out r.html")
    page = html.unescape(Path("r.html").read_text("utf-8"))
    said = ["(y^0.5 − 1)/0.5", "separate curves by kind", "where x>1", "3 forward folds", "HC3"]
    said += ["residual SD", "adjusted R²", "Durbin–Watson", "separate against parallel curves"]
    assert [words for words in said if words not in text or words not in page] == []
    assert f"{found['group_test']['f']:.10g}" in text and f"{found['group_test']['f']:.6g}" in page
    assert 'alt="Likelihood of the power' in page and 'alt="Autocorrelation' in page


def test_a_report_leads_with_a_cross_validated_error_unasked(record):
    record("export data.csv --y y --figure fit --out r.html")
    name, value = re.search(
        r"<th>(.*?)</th><td>(.*?)</td>", Path("r.html").read_text("utf-8")
    ).groups()
    assert (name, value) == ("CV MSE", f"{record('fit data.csv --y y --cv 10')['cv_mse']:.3g}")


def test_a_fit_saved_from_a_lesson_is_a_project_and_never_replaces_it(tmp_path, capsys):
    view = StepView(example("sine"))
    lesson = Project(view.settings, lesson=Lesson("Mine", (Step(view, "Look."),)))
    save_project(lesson, path := tmp_path / "lesson.regviz")
    assert main(["fit", str(path), "--save", str(path)]) == 2
    assert "overwrite the lesson" in capsys.readouterr().err
    assert not main(["fit", str(path), "--save", str(tmp_path / "fit.regviz")])
    assert load_project(tmp_path / "fit.regviz").lesson is None
