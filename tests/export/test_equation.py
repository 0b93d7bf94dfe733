import csv
import shutil
import subprocess
from functools import cache

import pytest
import xlsxwriter

from regviz.analysis.workspace import Workspace
from regviz.base.errors import RegvizError
from regviz.export.equations.equation import equation
from regviz.export.tables.coefficients import coefficient_text
from regviz.workflow.examples import example
from tests.export.models import CASES, expected, fitted, table
from tests.export.readers import READERS, sheet_rows

MODELS = CASES | {
    "no terms": {},
    "degree 25": {"source": table(400), "inputs": ("year",), "basis": "poly", "degree": 25},
    "years from 0": {"inputs": ("year",), "basis": "poly", "degree": 3, "intercept": False},
}


@cache
def fit_of(case):
    return fitted(**MODELS[case])


@pytest.mark.parametrize("form", READERS)
@pytest.mark.parametrize("case", MODELS)
def test_the_equation_evaluates_to_the_predictions(case, form):
    fit = fit_of(case)
    # A date or a timestamp resolves a narrow range to fewer digits than a float has.
    coarse = form == "spreadsheet" or {"day", "stamp"} & set(fit.sample.columns)
    tolerance = 1e-9 if coarse else 1e-11
    found = READERS[form](equation(fit, form), fit)
    # A spreadsheet gives the target itself. The other forms have its power on the left.
    wanted = (
        expected(fit)
        if form == "spreadsheet"
        else fit.likelihood.transform.transform(expected(fit))
    )
    assert found == pytest.approx(wanted, rel=tolerance, abs=tolerance)


def test_the_left_side_is_what_was_fitted():
    assert equation(fitted(**CASES["log target"]), "text").startswith("log(w) = ")
    assert equation(fitted(**CASES["root target"]), "text").startswith("(w^0.5 - 1)/0.5 = ")
    assert equation(fitted(**CASES["formulas"]), "text").startswith("w/x = ")


@pytest.mark.skipif(not shutil.which("ssconvert"), reason="Gnumeric is not installed")
def test_a_real_spreadsheet_agrees(tmp_path):
    fits = [fit_of(case) for case in MODELS]
    with xlsxwriter.Workbook(tmp_path / "a.xlsx", {"strings_to_formulas": False}) as book:
        results = book.add_worksheet()
        for index, fit in enumerate(fits):
            sheet = book.add_worksheet(f"fit_{index}")
            sheet.write_row("A2", sheet_rows(fit)[3])
            sheet.write_formula("H2", equation(fit, "spreadsheet"))
            results.write_formula(index, 0, f"=fit_{index}!H2")
    command = ["ssconvert", "--recalc", "a.xlsx", "a.csv"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    found = [float(cell) for (cell,) in csv.reader((tmp_path / "a.csv").read_text().split())]
    assert found == pytest.approx([expected(fit)[3] for fit in fits], rel=1e-9, abs=1e-9)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
def test_latex_compiles(tmp_path):
    fits = [fit_of(case) for case in MODELS]
    body = "\n\n".join(equation(f, "latex") + coefficient_text(f, "latex") for f in fits)
    document = rf"\documentclass{{article}}\usepackage{{amsmath}}\begin{{document}}{body}"
    (tmp_path / "a.tex").write_text(document + r"\end{document}", "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-draftmode", "a.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert run.returncode == 0, run.stdout[-800:]


def test_the_plainest_accurate_form_is_chosen():
    sparse = Workspace().fit(example("sparse-polynomial"))
    plain = equation(sparse, "text")
    assert (plain.count("*x"), "where" in plain) == (sparse.nonzero, False)
    assert "*u^6" in equation(fitted(**MODELS["poly of years"]), "text")
    assert "*T25(u)" in equation(fitted(**MODELS["degree 25"]), "text")


def test_refusals():
    with pytest.raises(RegvizError, match="8,192"):
        equation(fitted(inputs=("day", "x"), basis="spline", count=40), "spreadsheet")
    with pytest.raises(RegvizError, match="Choose text"):
        equation(fitted(), "word")
    with pytest.raises(RegvizError, match="no equation yet"):
        equation(Workspace().fit(example("blank")), "text")
