"""The coefficient table as CSV, Markdown or LaTeX."""

import math
from collections.abc import Callable, Sequence

from regviz.analysis import inference
from regviz.analysis.fit import Fit
from regviz.errors import RegvizError
from regviz.export.cells import Cell, csv_text
from regviz.export.markup import latex_number, latex_text, markdown_text

FORMS = ("csv", "markdown", "latex")
DIGITS = 6


def coefficient_text(fit: Fit, form: str) -> str:
    """CSV keeps every digit; the forms for reading are rounded, and say so."""
    if form not in FORMS:
        raise RegvizError(f"A coefficient table cannot be “{form}”. Choose {', '.join(FORMS)}.")
    rows = coefficient_rows(fit)
    if form == "csv":
        return csv_text(rows)
    words = [title.endswith("term") for title in map(str, rows[0])]
    if form == "markdown":
        head, *body = (_written(row, markdown_text, str) for row in rows)
        rule = [":--" if word else "--:" for word in words]
        lines = [f"| {' | '.join(cells)} |" for cells in (head, rule, *body)]
        return "\n".join([*lines, "", legend(fit), ""])
    # The braces keep a leading [ or * from being read as part of the line break before it.
    top, *rest = (
        " & ".join(_written(row, lambda s: f"{{{latex_text(s)}}}", _mathematics)) + r" \\"
        for row in rows
    )
    begin = rf"\begin{{tabular}}{{{''.join('l' if word else 'r' for word in words)}}}"
    lines = [
        f"% {legend(fit)}",
        begin,
        r"\hline",
        top,
        r"\hline",
        *rest,
        r"\hline",
        r"\end{tabular}",
    ]
    return "\n".join([*lines, ""])


def coefficient_rows(fit: Fit) -> list[Sequence[Cell]]:
    """The titles, then a row a term. Tests appear only where they mean what they seem to."""
    if not fit.sample.train_count:
        raise RegvizError("There are no coefficients yet. Add some points first.")
    design = fit.design
    columns: dict[str, Sequence[Cell]] = {
        "term": ("(intercept)", *design.original_names),
        "estimate": fit.original.tolist(),
    }
    if inference.why_not_classical(fit) is None:
        tests, tail = inference.coefficient_tests(fit), 50 * (1 - inference.LEVEL)
        titles = ("std. error", "t", "p", f"{tail:g}%", f"{100 - tail:g}%")
        numbers = (tests.std_error, tests.t, tests.p, tests.low, tests.high)
        columns |= {title: values.tolist() for title, values in zip(titles, numbers, strict=True)}
    elif not fit.is_least_squares:
        if design.names != design.original_names:
            columns["penalised term"] = (None, *design.names)
        columns["as penalised"] = (None, *fit.scaled_coefficients.tolist())
    body = list(zip(*columns.values(), strict=True))
    return [list(columns), *body[not fit.problem.intercept :]]


def legend(fit: Fit) -> str:
    """What the reader of a rounded table must know."""
    text = (
        f"Estimates are in original units, to {DIGITS} significant digits. "
        "To compute predictions, use the equation, which keeps every digit."
    )
    if fit.is_least_squares:
        return text
    if fit.has_scaled_powers:
        text += " As penalised, powers are of inputs scaled to lie within -1 and 1."
    if fit.problem.standardize:
        text += " The penalty falls on standardised terms."
    return text


def rounded(number: float | None) -> str:
    if number is None:
        return ""
    return "n/a" if math.isnan(number) else f"{number:.{DIGITS}g}"


def _written(
    row: Sequence[Cell], words: Callable[[str], str], number: Callable[[str], str]
) -> list[str]:
    return [words(cell) if isinstance(cell, str) else number(rounded(cell)) for cell in row]


def _mathematics(number: str) -> str:
    return number if number in ("", "n/a") else f"${latex_number(number)}$"
