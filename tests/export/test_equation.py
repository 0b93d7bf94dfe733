import csv
import re
import shutil
import subprocess

import numpy as np
import pytest
import xlsxwriter
from scipy.special import eval_chebyt

from regviz.analysis.workspace import Workspace
from regviz.base.errors import RegvizError
from regviz.export.equations.equation import equation
from regviz.export.markup import latex_text
from regviz.export.tables.coefficients import coefficient_text
from regviz.features.formulas import FUNCTIONS, quote
from regviz.workflow.examples import example
from tests.export.models import CASES, NEW, ODD, TARGET, cells, expected, fitted, table

MODELS = CASES | {
    "no terms": {},
    "degree 25": {"source": table(400), "inputs": ("year",), "basis": "poly", "degree": 25},
    "years from 0": {"inputs": ("year",), "basis": "poly", "degree": 3, "intercept": False},
}
NAMES = {**FUNCTIONS, "pi": np.pi}
NAMES |= {f"T{k}": lambda u, k=k: eval_chebyt(k, u) for k in range(41)}


def tolerance(fit):
    """A date or a timestamp resolves a narrow range to fewer digits than a float has."""
    coarse = {"day", "stamp"} & set(fit.sample.columns)
    return {"rel": 1e-9, "abs": 1e-9} if coarse else {"rel": 1e-11, "abs": 1e-11}


def evaluated(lines, fit, name, level):
    """Definitions in Python's syntax but for ^, square brackets and the user's own words."""
    columns, results = cells(), []
    for index, column in enumerate(columns):
        for spelled in fit.sample.table[column].levels:
            lines = lines.replace(
                f"[{name(column)} = {level(spelled)}]", f"(c{index} == {spelled!a})"
            )
        if column in (ODD, TARGET) or "\\" in name(column):
            lines = lines.replace(name(column), f"c{index}")
    main, *definitions = lines.replace("[", "(").replace("]", ")").replace("^", "**").split(";")
    for row in range(NEW.rows):
        known = NAMES | {column: values[row] for column, values in columns.items()}
        known |= {f"c{index}": values[row] for index, values in enumerate(columns.values())}
        for definition in (*definitions, main):
            symbol, _, meaning = definition.partition(" = ")
            known[symbol.strip()] = value = eval(f"({meaning})", known)
        results.append(value)
    return results


@pytest.mark.parametrize("case", MODELS)
def test_text_evaluates_to_the_predictions(case):
    fit = fitted(**MODELS[case])
    main, _, where = equation(fit, "text").partition("\nwhere\n")
    lines = ";".join([main, *re.findall(r"^  (u\d* = .*)", where.replace(quote(ODD), "c1"), re.M)])
    found = evaluated(lines, fit, quote, lambda level: '"' + level.replace('"', '""') + '"')
    assert found == pytest.approx(expected(fit), **tolerance(fit))


@pytest.mark.parametrize("case", MODELS)
def test_latex_evaluates_to_the_predictions(case):
    fit = fitted(**MODELS[case])
    rows = [row.removesuffix(r" \\").strip() for row in equation(fit, "latex").split("\n")[2:-2]]
    lines = "".join(
        row.removeprefix(r"&\quad") if row[0] == "&" else ";" + row.replace(" &= ", " = ")
        for row in rows
        if not row.startswith(r"&\text{where")
    )[1:]
    for index, column in enumerate(NEW.columns):
        lines = lines.replace(rf"\textit{{{latex_text(column.name)}}}", f"c{index}")
        for level in column.levels:
            words = rf"[c{index} = \text{{{latex_text(level)}}}]"
            lines = lines.replace(words, f"(c{index} == {level!a})")
    for pattern, python in (
        (r" \\times 10\^\{(-?\d+)\}", r"e\1"),
        (r"\\operatorname\{(\w+)\}", r"\1"),
        (r"_\{(\d+)\}", r"\1"),
        (r"\\left|\\right|\\frac|\\(?=pi|sqrt)", ""),
        (r"\\cdot", "*"),
        (r"\\le ", "<= "),
        (r"\}\{", ")/("),
        (r"\{", "("),
        (r"\}", ")"),
    ):
        lines = re.sub(pattern, python, lines)
    assert evaluated(lines, fit, str, str) == pytest.approx(expected(fit), **tolerance(fit))


def sheet_rows(fit):
    columns = cells() | {"day": ((NEW["day"].values - 1970) * 365.2425 + 25_569).tolist()}
    return [[columns[name][row] for name in fit.sample.columns] for row in range(NEW.rows)]


@pytest.mark.parametrize("case", MODELS)
def test_the_formula_evaluates_with_numbers_cut_to_15_digits(case):
    fit = fitted(**MODELS[case])
    formula = equation(fit, "spreadsheet")
    assert formula[0] == "="
    assert not re.search(r"[\n\t]", formula)
    parts = re.split(r'("(?:[^"]|"")*")', formula[1:])
    parts[1::2] = [repr(text[1:-1].replace('""', '"')) for text in parts[1::2]]
    parts[::2] = [
        re.sub(r"\d+\.\d+(E[-+]\d+)?", lambda n: f"{float(n[0]):.15g}", code)
        .replace("^", "**")
        .replace("&", "+")
        for code in parts[::2]
    ]
    known = {name.upper(): function for name, function in FUNCTIONS.items()}
    known |= {"INT": np.floor, "ACOSH": np.arccosh, "LOG": lambda x, base: np.log(x) / np.log(base)}
    known |= {"IF": lambda test, a, b: a if test else b, "EXACT": lambda a, b: a == b}
    known |= {"PI": lambda: np.pi, "NA": lambda: np.nan, "N": lambda text: 0, "CHAR": chr}
    with np.errstate(invalid="ignore"):
        found = [
            eval("".join(parts), known | dict(zip(("A2", "B2", "C2", "D2"), row, strict=False)))
            for row in sheet_rows(fit)
        ]
    assert found == pytest.approx(expected(fit), rel=1e-9, abs=1e-9)


@pytest.mark.skipif(not shutil.which("ssconvert"), reason="Gnumeric is not installed")
def test_a_real_spreadsheet_agrees(tmp_path):
    fits = [fitted(**model) for model in MODELS.values()]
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
    fits = [fitted(**model) for model in MODELS.values()]
    body = "\n\n".join(equation(f, "latex") + coefficient_text(f, "latex") for f in fits)
    document = rf"\documentclass{{article}}\usepackage{{amsmath}}\begin{{document}}{body}"
    # pdfLaTeX has no emoji, as it has no Chinese.
    (tmp_path / "a.tex").write_text(document.replace("😀", "") + r"\end{document}", "utf-8")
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
