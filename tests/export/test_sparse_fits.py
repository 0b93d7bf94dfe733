"""A fit that selects terms reads as those terms in every form."""

import csv
import re

import numpy as np
import pytest

from regviz.analysis.workspace import Workspace
from regviz.cli.main import main
from regviz.export.equations.equation import EXPANDED, equation
from regviz.export.report import save_report
from regviz.export.tables.coefficients import coefficient_text
from regviz.figures.catalog import describe
from regviz.figures.core.scene import Look, Scene
from regviz.workflow.examples import example
from tests.export.models import expected, fitted
from tests.export.readers import READERS

LASSO = {"degree": 9, "penalty": "lasso", "lam": 0.05}


@pytest.fixture(autouse=True)
def few_refits(monkeypatch):
    monkeypatch.setattr("regviz.analysis.resampling.refits.REPEATS", 40)


@pytest.fixture
def scene():
    workspace = Workspace()
    return Scene(workspace.fit(example("sine").changed(**LASSO)), Look(), workspace)


def kept_names(fit):
    names = [name for name, b in zip(fit.design.names, fit.scaled_coefficients, strict=True) if b]
    assert 1 < len(names) < 7
    return names


@pytest.mark.parametrize("form", READERS)
@pytest.mark.parametrize("column", ["x", "year"])
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("basis", ["poly", "legendre"])
def test_each_equation_is_the_fit(form, column, intercept, basis):
    model = {"inputs": (column,), "basis": basis, "degree": 6, "intercept": intercept}
    fit = fitted(**model, penalty="subset", size=2)
    assert READERS[form](equation(fit, form), fit) == pytest.approx(expected(fit), 1e-9)


def test_the_equation_has_one_summand_for_each_kept_term(scene):
    powers = [name.partition("^")[2] for name in kept_names(scene.fit)]
    first, second = equation(scene.fit, "text").split(EXPANDED)
    assert "*x^" in second
    assert re.findall(r"\*u(?:\^(\d))?", first) == powers
    assert equation(scene.fit, "spreadsheet").count("(A2-") == len(powers)


def test_an_expansion_has_no_coefficient_that_is_only_rounding(tmp_path, capsys):
    x = np.linspace(-0.3, 0.1 + 0.2, 21)
    np.savetxt(tmp_path / "a.csv", np.c_[x, x**3], delimiter=",", header="x,y", comments="")
    flags = "--x x --y y --basis poly --degree 5 --penalty subset --size 1"
    assert main(["fit", str(tmp_path / "a.csv"), *flags.split()]) == 0
    expanded = capsys.readouterr().out.partition("Expanded")[2].partition("This is")[0]
    assert expanded.split()[-4:] == ["(intercept)", "0", "x^3", "1"]


def test_the_table_lists_the_kept_terms_then_the_dropped_then_the_expansion(scene):
    fit, names = scene.fit, kept_names(scene.fit)
    terms, estimate = (column.values for column in describe("table", scene).table[:2])
    assert terms[: len(names) + 1] == ["(intercept)", *names]
    assert not estimate[len(names) + 1 : 10].any()
    x = fit.sample.table["x"].values[fit.sample.training]
    u = 2 * x - 1
    for rows, values in ((slice(10), u), (slice(10, None), x)):
        powers = [0 if "(" in name else int(name.partition("^")[2] or 1) for name in terms[rows]]
        curve = values[:, None] ** powers @ estimate[rows]
        assert curve == pytest.approx(fit.fitted[fit.sample.training], abs=1e-9)
    assert all(name.startswith("expanded: ") for name in terms[10:])


def test_the_report_and_markdown_lead_with_the_kept_terms(scene, tmp_path):
    save_report(scene, [], tmp_path / "a.html")
    html = (tmp_path / "a.html").read_text("utf-8").partition("<h2>Coefficients")[2]
    first, _, second = html.partition("Expanded in original units")
    assert re.findall(r"<tr><td>(x[^<]*)", first) == kept_names(scene.fit)
    assert "expanded coefficient" in second
    first = coefficient_text(scene.fit, "markdown").partition("Expanded")[0]
    assert first.count("\n| x") == scene.fit.nonzero


def test_the_csv_says_which_terms_were_kept_and_keeps_its_estimates(scene):
    rows = list(csv.DictReader(coefficient_text(scene.fit, "csv").splitlines()))
    assert [row["penalised term"] for row in rows if row["kept"] == "yes"] == kept_names(scene.fit)
    assert [float(row["estimate"]) for row in rows] == pytest.approx(scene.fit.original, 1e-12)


def test_the_digits_shown_of_a_quadratic_in_years_give_its_curve():
    fit = fitted(inputs=("year",), basis="poly", degree=2)
    estimate = describe("table", Scene(fit, Look(), Workspace())).table[1]
    shown = [float(f"{value:.{estimate.digits}g}") for value in estimate.values]
    years, curve = (v[fit.sample.training] for v in (fit.sample.table["year"].values, fit.fitted))
    assert np.polyval(shown[::-1], years) == pytest.approx(curve, abs=0.01 * np.ptp(curve))


@pytest.mark.parametrize("intercept", [True, False])
def test_a_polynomial_of_degree_one_reads_as_the_same_straight_lines(intercept):
    workspace = Workspace()
    lines = example("statecrime").changed(penalty="lasso", lam=20.0, intercept=intercept)
    fits = [workspace.fit(lines.changed(basis=basis, degree=1)) for basis in ("linear", "poly")]
    plain, mapped = (describe("table", Scene(fit, Look(), workspace)) for fit in fits)
    assert 0 < fits[0].nonzero < len(fits[0].design.names)
    assert "original units" in mapped.remark
    assert mapped.table[0].values == plain.table[0].values
    for ours, theirs in zip(mapped.table[1:], plain.table[1:], strict=True):
        np.testing.assert_allclose(ours.values, theirs.values, rtol=1e-7, atol=1e-9)
    assert coefficient_text(fits[1], "markdown") == coefficient_text(fits[0], "markdown")
    assert EXPANDED not in equation(fits[1], "text")


@pytest.mark.parametrize("form", READERS)
@pytest.mark.parametrize("intercept", [True, False])
def test_the_equation_of_degree_one_is_the_fit(form, intercept):
    model = {"inputs": ("x", "year"), "basis": "poly", "degree": 1, "intercept": intercept}
    fit = fitted(**model, penalty="lasso", lam=0.01)
    assert READERS[form](equation(fit, form), fit) == pytest.approx(expected(fit), 1e-9)
