"""Gaps in inputs: filled alike in the fit and in new rows, or dropped with a plain word."""

import csv
import shutil
import subprocess

import numpy as np
import pytest
import xlsxwriter

import regviz
from regviz.analysis.predicting.prediction import predict
from regviz.analysis.predicting.solving import solve
from regviz.analysis.workspace import Workspace
from regviz.base.notes import warnings_in
from regviz.data.frames import as_table
from regviz.export.equations.equation import equation
from regviz.export.pictures.sheet import page_figure
from regviz.export.scripts.python_script import python_script
from regviz.export.scripts.r_script import r_script
from regviz.export.scripts.saving import save_script
from regviz.export.scripts.steps import AGREES
from regviz.figures.catalog import PLOTS
from regviz.figures.core.description import Points
from regviz.figures.core.scene import Look, Scene
from regviz.model.settings import Data, Settings
from tests.export.readers import run_python

rng, N = np.random.default_rng(3), 60
X, Z = rng.uniform(1, 9, N), rng.standard_normal(N)
G = [None if i % 11 == 3 else "ab"[i % 2] for i in range(N)]
Y = 2 * X + Z + np.arange(N) % 2 + 0.3 * rng.standard_normal(N)
GAPS, TRAIN = np.arange(N) % 7 == 0, np.arange(N) < 45
ROWS = {"x": np.where(GAPS, np.nan, X), "z": Z, "g": G, "y": Y, "part": 1.0 * TRAIN}
NEW = {"x": [2.0, np.nan, 3.0, 4.0], "z": [0.5, 1.0, np.nan, 0.0], "g": ["a", None, "b", "c"]}


def fitted(rows=ROWS, **model):
    model = {"inputs": ("x", "z", "g"), "fill": True} | model
    return Workspace().fit(Settings(Data(as_table(rows), "y")).changed(**model))


def by_hand(value):
    levels = [[g == level for g in G] for level in ("b", None)]
    return np.column_stack([np.ones(N), np.where(GAPS, value, X), Z, *levels, GAPS])


def test_the_fit_is_least_squares_on_the_training_mean_and_a_marker():
    fit, A = fitted(split="part"), by_hand(X[TRAIN & ~GAPS].mean())
    beta = np.linalg.lstsq(A[TRAIN], Y[TRAIN])[0]
    assert fit.design.names == ("x", "z", "g=b", "g=(missing)", "x=(missing)")
    assert fit.original == pytest.approx(beta)
    assert fit.test_error == pytest.approx(np.mean((Y - A @ beta)[~TRAIN] ** 2))
    assert predict(fit, as_table(ROWS)).values == pytest.approx(A @ beta)


def test_nothing_leaks_from_the_test_rows():
    model = {"split": "part", "basis": "poly", "degree": 2, "penalty": "ridge", "lam": 3.0}
    other = ROWS | {"x": np.where(TRAIN, ROWS["x"], 1e3), "z": np.where(TRAIN, Z, np.nan)}
    assert np.array_equal(fitted(**model).original, fitted(other, **model).original)


def test_least_squares_validates_as_if_each_fold_had_its_own_mean():
    folds, errors = np.arange(N) % 5, []
    for held in (folds == k for k in range(5)):
        A = by_hand(X[~held & ~GAPS].mean())
        errors += list(Y[held] - A[held] @ np.linalg.lstsq(A[~held], Y[~held])[0])
    fit = regviz.fit(ROWS | {"fold": folds}, "y", ["x", "z", "g"], fill=True, folds="fold")
    assert fit.cv_mse == pytest.approx(np.mean(np.square(errors)))


def test_columns_with_the_same_gaps_share_a_marker():
    fit = fitted(ROWS | {"z": np.where(GAPS, np.nan, Z)}, inputs=("x", "z"))
    assert fit.design.names == ("x", "z", "x=(missing)") and fit.std_errors is not None


def test_counts_weigh_the_mean_as_repeated_rows_do():
    counts = 1 + np.arange(N) % 3
    weighted = fitted(ROWS | {"n": counts}, weights="n", weights_are="counts")
    repeated = fitted({name: np.repeat(cells, counts).tolist() for name, cells in ROWS.items()})
    assert weighted.original == pytest.approx(repeated.original)


def test_a_code_for_a_missing_value_is_filled_too(tmp_path):
    lines = [f"{-999 if gap else x},{y}" for gap, x, y in zip(GAPS, X, Y, strict=True)]
    (tmp_path / "codes.csv").write_text("\n".join(["x,y", *lines]))
    settings = fitted(inputs=("x",)).settings
    table = regviz.read_table(tmp_path / "codes.csv")
    coded = Workspace().fit(settings.changed(source=table))
    assert coded.original == pytest.approx(fitted(inputs=("x",)).original)


def test_a_column_with_no_training_value_is_refused():
    with pytest.raises(regviz.RegvizError, match="“x” has no value in any training row"):
        fitted(ROWS | {"x": np.where(TRAIN, np.nan, X)}, split="part")


def test_an_unseen_level_empties_only_its_own_row():
    fit, new = fitted(), as_table(NEW)
    result = predict(fit, new, intervals=True)
    assert np.isnan(result.values).tolist() == [False, False, False, True]
    assert any("“c” as its “g”. It is row 4" in note for note in warnings_in(result.notes))
    solved = solve(fit, as_table(NEW | {"y": np.nan_to_num(result.values)}), "z")
    assert solved.values[:2] == pytest.approx(NEW["z"][:2])
    assert np.isnan(solved.values[3]) and solved.remarks[3] == "new level"


@pytest.fixture(scope="module")
def curved():
    fit = fitted(inputs=("log(x)", "z", "g"), basis="poly", degree=2)
    return fit, pytest.approx(predict(fit, as_table(NEW)).values, nan_ok=True)


def test_the_python_script_fills_alike(curved, tmp_path, capsys):
    script = run_python(python_script(curved[0]), tmp_path)
    with pytest.warns(UserWarning, match="'c'"):
        assert script["predict"](NEW) == curved[1]
    assert AGREES in capsys.readouterr().out


def test_a_script_reads_gaps_from_its_data_file(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    fit = fitted({name: np.tile(ROWS[name], 100) for name in "xy"}, inputs=("x",))
    assert save_script(fit, tmp_path / "large.py")
    run_python((tmp_path / "large.py").read_text(), tmp_path)
    assert AGREES in capsys.readouterr().out


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_the_r_script_fills_alike(curved, tmp_path):
    new = 'list(x = c(2, NA, 3, 4), z = c(0.5, 1, NA, 0), g = c("a", NA, "b", "c"))'
    last = f'cat(sprintf("%.15g", model$predict({new})))\n'
    (tmp_path / "fit.R").write_text(r_script(curved[0]) + last)
    run = subprocess.run(["Rscript", "fit.R"], cwd=tmp_path, capture_output=True, text=True)
    assert AGREES in run.stdout and "lacks: c" in run.stderr
    assert [float(x) for x in run.stdout.splitlines()[-1].replace("NA", "nan").split()] == curved[1]


@pytest.mark.skipif(not shutil.which("ssconvert"), reason="Gnumeric is not installed")
def test_the_spreadsheet_fills_alike(curved, tmp_path):
    formula = equation(curved[0], "spreadsheet")
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate(zip(*NEW.values(), strict=True), 2):
            sheet.write_row(row - 1, 0, [x if x == x else None for x in cells])
            moved = formula.replace("A2", f"A{row}").replace("B2", f"B{row}")
            sheet.write_formula(row - 1, 3, moved.replace("C2", f"C{row}"))
    subprocess.run(["ssconvert", "--recalc", "in.xlsx", "out.csv"], cwd=tmp_path, check=True)
    rows = list(csv.reader((tmp_path / "out.csv").read_text().splitlines()))[-4:]
    assert [float(row[3].replace("#N/A", "nan")) for row in rows] == curved[1]
    assert f"a missing x is replaced by {X[~GAPS].mean():.6f}"[:-1] in equation(curved[0], "text")


@pytest.mark.parametrize("model", [{"inputs": ("x",)}, {"inputs": ("log(x)", "z"), "by": "part"}])
def test_no_plot_draws_a_filled_row_as_measured(model):
    scene, drawn = Scene(fitted(**model), Look(), Workspace()), 0
    for name in ("fit", "effects", "residuals", "residuals-input"):
        assert name in PLOTS
        figure = page_figure(name, scene)
        for mark in (*figure.marks, *(mark for tile in figure.tiles for mark in tile.marks)):
            if isinstance(mark, Points) and mark.rows is not None and GAPS[mark.rows].any():
                assert GAPS[mark.rows].all() and (mark.hollow, mark.label) == (True, "gap filled")
                drawn += 1
    assert drawn >= 3


def test_dropped_rows_are_a_warning_if_they_are_many_or_take_a_level():
    assert not warnings_in(fitted(inputs=("x",), fill=False).sample.notes)
    [many] = warnings_in(fitted(fill=False).sample.notes)
    assert "23% of the table" in many and many.remedy.changes == {"fill": True}
    rare = ROWS | {"g": np.where(GAPS, "rare", "usual")}
    [level] = warnings_in(fitted(rare, fill=False).sample.notes)
    assert "No row is left whose “g” is “rare”" in level and "keeps 9 of them" in level
