"""Each written form of a model, read back and computed on the rows of `NEW`."""

import ast
import functools
import operator
import re
import runpy
import shutil
import subprocess
from itertools import pairwise

import numpy as np
import pytest
from scipy.special import eval_chebyt

from regviz.data.formula_parser import FUNCTIONS, OF_TWO, quote
from regviz.export.equations.equation import EXPANDED
from regviz.export.markup import latex_text
from tests.export.models import NEW, cells

_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.Eq: operator.eq,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.GtE: operator.ge,
}
_NAMES = {**FUNCTIONS, **OF_TWO, "pi": np.pi}
_NAMES |= {f"T{k}": functools.partial(eval_chebyt, k) for k in range(41)}
_SHEET_NAMES = {name.upper(): function for name, function in FUNCTIONS.items()}
_SHEET_NAMES |= {"INT": np.floor, "ACOSH": np.arccosh, "LOG": lambda x, b: np.log(x) / np.log(b)}
_SHEET_NAMES |= {"IF": lambda test, a, b: a if test else b, "EXACT": operator.eq, "CHAR": chr}
_SHEET_NAMES |= {"PI": lambda: np.pi, "NA": lambda: np.nan, "N": lambda text: 0}
_SHEET_NAMES |= {"MIN": min, "MAX": max, "COUNTBLANK": lambda *cells: 0}


def _value(node, known):
    match node:
        case ast.Constant(value):
            return value
        case ast.Name(name):
            return known[name]
        case ast.UnaryOp(op, operand):
            return _OPERATORS[type(op)](_value(operand, known))
        case ast.BinOp(left, op, right):
            return _OPERATORS[type(op)](_value(left, known), _value(right, known))
        case ast.Call(function, arguments):
            return _value(function, known)(*(_value(argument, known) for argument in arguments))
        case ast.Compare(left, ops, others):
            pairs = pairwise(_value(part, known) for part in (left, *others))
            return all(_OPERATORS[type(op)](*pair) for op, pair in zip(ops, pairs, strict=True))
    raise AssertionError(f"not arithmetic: {ast.dump(node)}")


def _parsed(code):
    return ast.parse(f"({code})", mode="eval").body


def _numbered(lines, name, level):
    """With c0, c1 and so on for the columns, and each level's condition in Python's syntax."""
    for index, column in enumerate(NEW.columns):
        for spelled in column.levels:
            condition = f"[{name(column.name)} = {level(spelled)}]"
            lines = lines.replace(condition, f"(c{index} == {spelled!a})")
        if not name(column.name).isidentifier():
            lines = lines.replace(name(column.name), f"c{index}")
    return lines


def _computed(lines):
    """An equation and then its definitions, with a semicolon between them."""
    main, *definitions = lines.replace("[", "(").replace("]", ")").replace("^", "**").split(";")
    parts = [line.partition(" = ") for line in (*definitions, main)]
    steps = [(symbol.strip(), _parsed(meaning)) for symbol, _, meaning in parts]
    columns, results = cells(), []
    for row in range(NEW.rows):
        known = _NAMES | {column: values[row] for column, values in columns.items()}
        known |= {f"c{index}": values[row] for index, values in enumerate(columns.values())}
        for symbol, meaning in steps:
            known[symbol] = value = _value(meaning, known)
        results.append(value)
    return results


def read_text(text, fit):
    text = _numbered(text, quote, lambda level: '"' + level.replace('"', '""') + '"')
    main, _, where = text.partition("\nwhere\n")
    return _computed(";".join([main, *re.findall(r"^  (u\d* = .*)", where, re.M)]))


def read_latex(text, fit):
    body = text.partition("\\begin{align*}\n")[2].split("\n")[:-2]
    rows = [row.removesuffix(r" \\").strip() for row in body]
    lines = "".join(
        row.removeprefix(r"&\quad") if row[0] == "&" else ";" + row.replace(" &= ", " = ")
        for row in rows
        if not row.startswith(r"&\text{where")
    )[1:]
    lines = _numbered(
        lines, lambda x: rf"\textit{{{latex_text(x)}}}", lambda x: rf"\text{{{latex_text(x)}}}"
    )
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
    return _computed(lines)


def sheet_rows(fit):
    columns = cells() | {"day": ((NEW["day"].values - 1970) * 365.2425 + 25_569).tolist()}
    return [[columns[name][row] for name in fit.sample.sources] for row in range(NEW.rows)]


def read_spreadsheet(formula, fit):
    """With its numbers cut to 15 digits, as a spreadsheet cuts them."""
    assert formula[0] == "="
    assert not re.search(r"[\n\t]", formula)
    parts = re.split(r'("(?:[^"]|"")*")', formula[1:])
    parts[1::2] = [repr(text[1:-1].replace('""', '"')) for text in parts[1::2]]
    parts[::2] = [
        re.sub(r"\d+\.\d+(E[-+]\d+)?", lambda n: f"{float(n[0]):.15g}", code)
        .replace("^", "**")
        .replace("&", "+")
        .replace(":", ",")
        .replace("=0,", "==0,")
        for code in parts[::2]
    ]
    tree = _parsed("".join(parts))
    with np.errstate(invalid="ignore"):
        return [
            _value(tree, _SHEET_NAMES | dict(zip(("A2", "B2", "C2", "D2"), row, strict=False)))
            for row in sheet_rows(fit)
        ]


def _with_expansion(read):
    """The first equation is read. An expansion after it must be the same curve."""

    def read_both(text, fit):
        first, *others = (read(part, fit) for part in text.split(f"{EXPANDED}\n"))
        for other in others:
            assert other == pytest.approx(first, rel=1e-9, abs=1e-9)
        return first

    return read_both


READERS = {
    "text": _with_expansion(read_text),
    "latex": _with_expansion(read_latex),
    "spreadsheet": read_spreadsheet,
}


def run_python(script, folder):
    (folder / "fit.py").write_text(script, encoding="utf-8")
    return runpy.run_path(str(folder / "fit.py"))


@functools.cache
def _has_glmnet():
    command = ["Rscript", "-e", "library(glmnet)"]
    return shutil.which("Rscript") and not subprocess.run(command, capture_output=True).returncode


def _r_value(value):
    if isinstance(value, str):
        return f"intToUtf8(c({', '.join(str(ord(c)) for c in value)}))"
    return repr(value)


def run_r(scripts, folder, function="model$predict"):
    """For each script, what it printed and what its function gives; in one process."""
    if not _has_glmnet():
        pytest.skip("R with glmnet is not installed")
    # Compiling a long expression takes R longer than computing it once or twice.
    lines = ["invisible(compiler::enableJIT(0))", "new <- list()"]
    for name, values in cells().items():
        lines.append(f"new[[{_r_value(name)}]] <- c({', '.join(map(_r_value, values))})")
    for index, script in enumerate(scripts):
        (folder / f"{index}.R").write_text(script, encoding="ascii")
        lines.append(f'own <- new.env(); source("{index}.R", own)')
        lines.append(f'cat("<<", sprintf("%.17g", own${function}(new)), ">>")')
    (folder / "all.R").write_text("\n".join(lines))
    run = subprocess.run(["Rscript", "all.R"], cwd=folder, capture_output=True)
    assert run.returncode == 0, run.stderr.decode()
    parts = (part.split("<<") for part in run.stdout.decode(errors="replace").split(">>")[:-1])
    return [(printed, np.array(numbers.split(), float)) for printed, numbers in parts]
