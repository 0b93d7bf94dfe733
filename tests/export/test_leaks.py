"""No export holds anything of the columns and rows that the model does not use.

Each is searched for marks. It must also be the same for two files that differ only in those
columns and rows, which finds them in pixels and in statistics too.
"""

import re
from dataclasses import replace

import pytest

from regviz.analysis.translation.tools import translations
from regviz.analysis.workspace import Workspace
from regviz.base.notes import WarningNote, warnings_in
from regviz.cli.main import main
from regviz.data.reading.reader import read
from regviz.export.equations.equation import equation
from regviz.export.pictures.sheet import page_figure
from regviz.export.report import shared_notes
from regviz.export.scripts import steps
from regviz.export.scripts.saving import save_script
from regviz.export.tables.coefficients import coefficient_text
from regviz.export.tables.numbers import figure_rows
from regviz.figures.catalog import PLOTS
from regviz.figures.core.scene import Look, Scene
from regviz.model.settings import Data, Settings
from regviz.project.format import Project, save_project
from tests.export.marked import MARKS, contents, marked_file, marked_settings, marks_in

MODELS = {
    "several inputs": {},
    "groups": {"inputs": ("x",), "by": "site", "penalty": "ridge", "lam": 0.1},
}
FIGURES = ["--figure", "fit", "residuals", "leverage"]


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")
    return [marked_file(tmp_path, version) for version in range(len(MARKS))]


def assert_clean(exports, folder):
    """`exports` has the bytes of one export for each version of the file."""
    for version, export in enumerate(exports):
        assert marks_in(export, folder, version) == []
    # Matplotlib gives the parts of an SVG random names.
    first, second = (re.sub(rb"\b(image|[mp])[0-9a-f]{10}\b", b"", export) for export in exports)
    assert first.splitlines() == second.splitlines()


def written(files, command, name, *flags, **model):
    for path in files:
        project, out = path.with_suffix(".regviz"), path.with_name(name)
        save_project(Project(marked_settings(path, **model)), project)
        assert main([command, str(project), *flags, "--out", str(out)]) == 0
        yield contents(out)


@pytest.mark.parametrize("name", ["a.png", "a.pdf", "a.svg"])
def test_pictures(files, tmp_path, name):
    assert_clean(list(written(files, "export", name, *FIGURES, "--dpi", "50")), tmp_path)


def test_an_animation(files, tmp_path):
    flags = "--figure", "residuals", "--sweep-range", "1", "2", "--pixels", "300"
    model = {"penalty": "subset", "size": 2}
    assert_clean(list(written(files, "export", "a.gif", *flags, **model)), tmp_path)


def test_a_live_page(files, tmp_path):
    flags = *FIGURES, "table", "--sweep", "penalty", "--sweep-range", "1", "2"
    model = {"penalty": "pcr", "size": 2}
    assert_clean(list(written(files, "export", "a.html", *flags, **model)), tmp_path)


@pytest.mark.parametrize("model", MODELS)
def test_a_report(files, tmp_path, model):
    assert_clean(list(written(files, "export", "a.html", **MODELS[model])), tmp_path)


def test_a_report_straight_from_the_file(files, tmp_path):
    for path in files:
        flags = "--y", "y", "--x", "x", "--where", "x < 100", "--figure", "table"
        assert main(["export", str(path), *flags, "--out", str(path.with_name("a.html"))]) == 0
    reports = [contents(path.with_name("a.html")) for path in files]
    assert_clean(reports, tmp_path)
    assert b'<td>x</td><td>number</td><td class="number">0</td>' in reports[0]
    assert b'<td class="number">9.83333</td>' in reports[0]


def test_a_report_keeps_only_the_notes_on_what_the_model_uses(tmp_path):
    rows = [f"Qzone {k},2020-01-{k + 1:02},{k % 7},{k % 7 + k}" for k in range(30)]
    total = f"Total of Qzone,,{sum(k % 7 for k in range(30))},{sum(k % 7 + k for k in range(30))}"
    (path := tmp_path / "t.csv").write_text("\n".join(["Qzone_who,Qzone_day,x,y", *rows, total]))
    table = read(path)
    on_reading = "Read “x” as times.", "Read “x” and “Qzone_day”.", "In “x” (73519).", "“Qzone”."
    table = replace(table, notes=(*table.notes, *on_reading, WarningNote("“y” has “Qzone”.")))
    fit = Workspace().fit(Settings(Data(table, "y")).changed(inputs=("x",)))
    notes = shared_notes(fit, ["Not used as inputs: “Qzone_who”.", "--mix has no effect."])
    assert marks_in(" ".join(notes).encode(), tmp_path) == []
    assert {on_reading[0], "--mix has no effect."} <= set(notes)
    assert any(note.startswith("Left out 1 row with totals") for note in notes)
    on_file, on_neighbours = warnings_in(notes)
    assert "not repeated here" in on_file and "Neighbours in another column" in on_neighbours


def test_predictions(files, tmp_path):
    (rows := tmp_path / "new.csv").write_text("x,z,site\n1,2,a\n3,4,b\n")
    assert_clean(list(written(files, "predict", "p.csv", str(rows))), tmp_path)


@pytest.mark.parametrize("model", MODELS)
def test_the_numbers_and_words_of_every_plot(files, tmp_path, model):
    exports = []
    for path in files:
        workspace, parts = Workspace(), []
        fit = workspace.fit(marked_settings(path, **MODELS[model]))
        for name in PLOTS:
            look = Look(input="site" if name == "residuals-input" else None)
            figure = page_figure(name, Scene(fit, look, workspace))
            parts += [figure.title, figure.remark, figure.explanation, figure.message]
            parts += [figure.x.label, figure.x.names, figure.y.label, figure.y.names]
            parts += [(m.label, getattr(m, "texts", "")) for m in (*figure.marks, *figure.keys)]
            if figure.marks or figure.table or not (figure.message or name == "normal-equations"):
                parts += figure_rows(figure)
        exports.append("\n".join(map(str, parts)).encode())
    assert_clean(exports, tmp_path)


@pytest.mark.parametrize("model", MODELS)
def test_tables_equations_and_calls(files, tmp_path, model):
    exports = []
    for path in files:
        fit = Workspace().fit(marked_settings(path, **MODELS[model]))
        texts = [coefficient_text(fit, form) for form in ("csv", "markdown", "latex")]
        texts += [equation(fit, form) for form in ("text", "latex", "spreadsheet")]
        exports.append("\n".join([*texts, repr(translations(fit))]).encode())
    assert_clean(exports, tmp_path)


@pytest.mark.parametrize("name", ["fit.py", "fit.R"])
@pytest.mark.parametrize("count", [1, 2], ids=["alone", "with a data file"])
def test_scripts(files, tmp_path, monkeypatch, name, count):
    if count == 2:
        monkeypatch.setattr(steps, "_MOST_EMBEDDED_CELLS", 0)
    exports = []
    for path in files:
        (folder := path.with_name("out")).mkdir()
        save_script(Workspace().fit(marked_settings(path)), folder / name)
        saved = sorted(folder.iterdir())
        assert len(saved) == count
        exports.append(b"".join(map(contents, saved)))
    assert_clean(exports, tmp_path)


@pytest.mark.parametrize("name", ["a.svg", "a.html"])
def test_a_chosen_column_names_the_points_and_the_search_finds_it(files, tmp_path, name):
    flags = "--figure", "residuals", "--label", "Qzone_who"
    assert marks_in(next(written(files, "export", name, *flags)), tmp_path) == [b"Qzone"]


def test_a_label_is_taken_back_or_refused(files, tmp_path, capsys):
    project, out = tmp_path / "p.regviz", tmp_path / "a.svg"
    save_project(Project(marked_settings(files[0]), Look(label="Qzone_who")), project)
    command = ["export", str(project), "--figure", "qq", "--out", str(out)]
    assert main(command) == 0 and "Qzone" in out.read_text("utf-8")
    assert main([*command, "--label", "none"]) == 0 and "Qzone" not in out.read_text("utf-8")
    assert ">row " in out.read_text("utf-8")
    assert main([*command, "--label", "Qzone_wh"]) != 0
    assert "Did you mean “Qzone_who”?" in capsys.readouterr().err
