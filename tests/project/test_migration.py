"""The files in `released` were written by release 0.1.0, and must never be written again."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

from regviz.analysis.workspace import Workspace
from regviz.cli.main import main
from regviz.figures.core.description import Box
from regviz.figures.core.scene import Look, Scene
from regviz.figures.styling.drawing import drawn
from regviz.lessons.reading import read_lesson
from regviz.project.format import load_project
from regviz.project.migration import migrate_look
from regviz.workflow.examples import example

RELEASED = Path(__file__).with_name("released")
RESULTS = json.loads((RELEASED / "results.json").read_text())
"""What 0.1.0 gave for each project."""


@pytest.fixture
def record(capsys):
    def run(*words):
        assert main([*map(str, words), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


@pytest.mark.parametrize(
    ("name", "warning"),
    [
        ("whole-weights", "saved as counts"),
        ("other-weights", None),
        ("totals", "still fits them"),
        ("codes", "still fits them"),
        ("far-value", None),
        ("dates", None),
        ("smooth", None),
        ("unused-split", None),
        ("order-and-folds", "do not follow the order"),
    ],
)
def test_a_stored_model_stays_the_same_model(record, tmp_path, name, warning):
    again = tmp_path / "again.regviz"
    for found in (
        record("fit", RELEASED / f"{name}.regviz", "--save", again),
        record("fit", again),
    ):
        for key, value in RESULTS[name].items():
            assert found[key] == (value and pytest.approx(value, rel=1e-7)), key
        said = " ".join(found["warnings"])
        assert warning in said if warning else "saved" not in said and "code" not in said


def test_a_cut_through_one_time_opens_corrected(record):
    found = record("fit", RELEASED / "cut-in-one-time.regviz")
    assert (RESULTS["cut-in-one-time"]["rows_tested"], found["rows_tested"]) == (18, 21)
    assert "has been corrected" in found["warnings"][0]


@pytest.mark.parametrize(("name", "rss"), [("log-dose", 57.919522), ("narrow-peak", 79000.756)])
def test_a_wrong_curve_opens_corrected(record, name, rss):
    """The right RSS is SciPy's, started at the true parameters."""
    found = record("fit", RELEASED / f"{name}.regviz")
    assert found["rss"] == pytest.approx(rss) and "has been corrected" in found["warnings"][0]


def test_an_error_bar_of_only_rounding_opens_left_out(record):
    path = RELEASED / "rounded-bar.regviz"
    table, found = load_project(path).settings.data.source, record("fit", path)
    x, y, sd = (np.delete(table[name].values, 3) for name in ("x", "mean", "sd"))
    assert found["coefficients"] == pytest.approx([np.polyfit(x, y, 1, w=1 / sd)[0]])
    assert "has been corrected" in " ".join(found["warnings"])


@pytest.mark.parametrize("name", ["shops.toml", "shops-lesson.regviz"])
def test_a_stored_lesson_keeps_its_model_rows_weights_and_plots(name):
    path = RELEASED / name
    lesson = read_lesson(path) if path.suffix == ".toml" else load_project(path).lesson
    cubic, mean = (Workspace().fit(step.start.settings) for step in lesson.steps)
    assert cubic.original == pytest.approx([60.4674222, -2.49968946, 0.0946829472, -1.79813621e-4])
    assert (*mean.original, *mean.std_errors) == pytest.approx((228.60714286, 14.19401753))
    assert lesson.steps[1].start.plots == ("fit", "coefficients", "path", "error")


def test_a_lesson_of_format_2_starts_from_the_usual_defaults(tmp_path):
    (tmp_path / "shops.csv").write_bytes((RELEASED / "shops.csv").read_bytes())
    step = '[[step]]\ntext = "a"\nfile = "shops.csv"\nset = { y = "sales", degree = 1 }'
    (tmp_path / "new.toml").write_text(f'format = 2\ntitle = "t"\n{step}')
    fit = Workspace().fit(read_lesson(tmp_path / "new.toml").steps[0].start.settings)
    assert fit.original[1] == pytest.approx(-71 / 81)


def test_a_project_keeps_the_warnings_on_its_choices(record, tmp_path):
    rng, data, saved = np.random.default_rng(1), tmp_path / "d.csv", tmp_path / "p.regviz"
    np.savetxt(data, rng.normal(size=(40, 3)), delimiter=",", header="a,b,y", comments="")
    first = record(
        "fit", data, "--y", "y", "--penalty", "lasso", "--lambda", "bic", "--save", saved
    )
    assert record("fit", saved)["warnings"] == first["warnings"] != []
    assert record("fit", saved, "--lambda", "0.5")["warnings"] == []


def test_a_project_finds_its_data_after_both_have_moved(record, tmp_path):
    for folder in ("data", "models"):
        (tmp_path / "private" / folder).mkdir(parents=True)
    data = tmp_path / "private/data/shops.csv"
    data.write_bytes((RELEASED / "shops.csv").read_bytes())
    record("fit", data, "--y", "sales", "--save", tmp_path / "private/models/p.regviz")
    moved = (tmp_path / "private").rename(tmp_path / "sent").resolve()
    assert load_project(moved / "models/p.regviz").read_from.origin == moved / "data/shops.csv"
    with zipfile.ZipFile(moved / "models/p.regviz") as archive:
        assert b"private" not in archive.read("project.json")


def test_a_zoom_on_the_stems_keeps_its_range_of_coefficients():
    look = migrate_look(Look(zooms=(("coefficients", Box(0, 5, -0.5, 7)),)))
    workspace = Workspace()
    axis = drawn("coefficients", Scene(workspace.fit(example("sine")), look, workspace)).y
    assert (axis.low, axis.high, look.zooms) == (-0.5, 7, ())


def test_a_step_of_format_1_still_swaps_its_target_and_starts_a_subset_at_three(tmp_path):
    (tmp_path / "shops.csv").write_bytes((RELEASED / "shops.csv").read_bytes())
    step = 'text = "a"\nfile = "shops.csv"\nset = { target = "ads", penalty = "subset" }'
    (tmp_path / "old.toml").write_text(f'title = "t"\n[[step]]\n{step}')
    settings = read_lesson(tmp_path / "old.toml").steps[0].start.settings
    assert (settings.features.inputs, settings.penalization.size) == (("sales",), 3)
