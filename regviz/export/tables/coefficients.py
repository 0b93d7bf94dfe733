"""The coefficient table as CSV, Markdown or LaTeX."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from regviz.analysis.assumptions.subjects import shared_errors
from regviz.analysis.estimates import inference
from regviz.analysis.estimates.coefficients import Sum, expansion, is_sparse, kept_terms
from regviz.analysis.estimates.ratios import ratio_columns
from regviz.analysis.parameters.estimates import reported
from regviz.base.arrays import Floats
from regviz.base.errors import RegvizError
from regviz.base.words import counted
from regviz.export.markup import latex_number, latex_text, markdown_text, with_stand_ins
from regviz.export.tables.cells import Cell, csv_text
from regviz.model.fits.fit import FittedModel

FORMS = ("csv", "markdown", "latex")
DIGITS = 6
_MOST_NAMED = 30


class Listing(NamedTuple):
    heading: str
    rows: list[Sequence[Cell]]
    """The titles come first."""
    remark: str = ""


def sparse_sections(fit: FittedModel) -> list[Listing]:
    """Return the kept terms, and then their expansion if that has other terms."""
    names, kept = fit.design.names, kept_terms(fit)
    rows = _rows(fit, names, kept, "estimate")
    if fit.is_standardized:
        scaled = (fit.scaled_coefficients * (kept.coefficients != 0))[kept.used].tolist()
        column: list[Cell] = ["standardised", *([None] if fit.has_intercept else []), *scaled]
        rows = [[*row, cell] for row, cell in zip(rows, column, strict=True)]
    if fit.design.names == fit.design.original_names:
        listed = np.append(0, kept.used + 1)[not fit.has_intercept :]
        for title, ratios in ratio_columns(fit).items():
            cells = [title, *_known(ratios[listed])]
            rows = [[*row, cell] for row, cell in zip(rows, cells, strict=True)]
    heading = f"Kept: {len(kept.used):,} of {counted(len(names), 'term')}"
    if fit.design.mixes_terms:
        heading += ", with powers of inputs scaled to lie within -1 and 1"
    dropped = [name for name, b in zip(names, fit.scaled_coefficients, strict=True) if not b]
    remark = f"Dropped: {', '.join(dropped)}." if 0 < len(dropped) <= _MOST_NAMED else ""
    sections = [Listing(heading, rows, remark)]
    if expanded := expansion(fit):
        rows = _rows(fit, fit.design.original_names, expanded, "expanded coefficient")
        remark = "This is the same curve. Expanding a kept term also gives lower powers."
        sections.append(Listing("Expanded in original units", rows, remark))
    return sections


def _rows(fit: FittedModel, names: Sequence[str], listed: Sum, title: str) -> list[Sequence[Cell]]:
    rows: list[Sequence[Cell]] = [["term", title]]
    if fit.has_intercept:
        rows.append(["(intercept)", listed.intercept])
    return rows + [[names[j], float(listed.coefficients[j])] for j in listed.used]


def coefficient_text(fit: FittedModel, form: str) -> str:
    """CSV keeps every digit; the forms for reading are rounded, and say so."""
    if form not in FORMS:
        raise RegvizError(f"A coefficient table cannot be “{form}”. Choose {', '.join(FORMS)}.")
    if form == "csv":
        return csv_text(whole_table(fit))
    first, *others = coefficient_sections(fit)
    first = first._replace(rows=first.rows + _estimate_rows(fit, first.rows[0]))
    write = _as_markdown if form == "markdown" else _as_latex
    return "\n".join([*write([first, *others], legend(fit)), ""])


def coefficient_sections(fit: FittedModel) -> list[Listing]:
    """Return the tables for a reader. A fit that selects terms lists only those that it kept."""
    if is_sparse(fit) and fit.sample.train_count:
        return sparse_sections(fit)
    return [Listing("", coefficient_rows(fit))]


def whole_table(fit: FittedModel) -> list[Sequence[Cell]]:
    """Return the titles, the terms, and then the named parameters and quantities."""
    rows = coefficient_rows(fit)
    return rows + _estimate_rows(fit, rows[0])


def coefficient_rows(fit: FittedModel) -> list[Sequence[Cell]]:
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
        titles = ("std. error", fit.distribution.letter, "p", f"{tail:g}%", f"{100 - tail:g}%")
        numbers = (tests.std_error, tests.t, tests.p, tests.low, tests.high)
        columns |= {title: values.tolist() for title, values in zip(titles, numbers, strict=True)}
    elif is_sparse(fit):
        columns = _with_selection(fit, columns["term"])
    elif not fit.is_unpenalized:
        if design.names != design.original_names:
            columns["penalised term"] = (None, *design.names)
        columns["as penalised"] = (None, *fit.scaled_coefficients.tolist())
    if shared := shared_errors(fit):
        columns["std. error"] = _known(shared.errors)
    for title, ratios in ratio_columns(fit).items():
        is_named = fit.likelihood.link and title == fit.likelihood.link.ratio
        columns[f"{title} of {fit.likelihood.event}" if is_named else title] = _known(ratios)
    body = list(zip(*columns.values(), strict=True))
    return [list(columns), *(body if fit.has_intercept else body[1:])]


def _known(values: Floats) -> list[Cell]:
    return [None if math.isnan(value) else value for value in values.tolist()]


def _with_selection(fit: FittedModel, terms: Sequence[Cell]) -> dict[str, Sequence[Cell]]:
    """Return columns with a row for every term. If `estimate` is an expansion, it comes last."""
    scaled, expanded = fit.scaled_coefficients.tolist(), expansion(fit) or kept_terms(fit)
    original = {"term": terms, "estimate": [expanded.intercept, *expanded.coefficients.tolist()]}
    selection: dict[str, Sequence[Cell]] = {
        "as penalised": (None, *scaled),
        "kept": (None, *("yes" if b else "no" for b in scaled)),
    }
    if fit.design.mixes_terms:
        return {"penalised term": (None, *fit.design.names), **selection, **original}
    return {**original, **selection}


def _estimate_rows(fit: FittedModel, titles: Sequence[Cell]) -> list[Sequence[Cell]]:
    """For named parameters, and the quantities of a ready-made curve. They have no t test."""
    known = ("term", "estimate", "std. error", *inference.TAIL_NAMES)
    cells = (dict(zip(known, (row.label, *row[1:5]), strict=True)) for row in reported(fit))
    return [[row.get(str(title)) for title in titles] for row in cells]


def legend(fit: FittedModel) -> str:
    """What the reader of a rounded table must know."""
    units = "rounded" if is_sparse(fit) and fit.design.mixes_terms else "in original units,"
    text = (
        f"Estimates are {units} to {DIGITS} significant digits. "
        "To compute predictions, use the equation, which keeps every digit."
    )
    if on_scale := fit.likelihood.scale.legend:
        text += f" {on_scale}"
    if fit.fitted_parameters:
        text += " The parameters are at a local optimum."
    if fit.errors_label:
        text += f" Standard errors are {fit.errors_label}."
    if fit.is_unpenalized:
        return text
    if fit.has_scaled_powers and not is_sparse(fit):
        text += " As penalised, powers are of inputs scaled to lie within -1 and 1."
    if fit.is_standardized:
        text += " The penalty falls on standardised terms."
    return text


def rounded(number: float | None) -> str:
    if number is None:
        return ""
    return "n/a" if math.isnan(number) else f"{number:.{DIGITS}g}"


def _as_markdown(sections: list[Listing], note: str) -> Iterator[str]:
    for heading, rows, remark in sections:
        if heading:
            yield f"**{markdown_text(heading)}**\n"
        head, *body = (_written(row, markdown_text, str) for row in rows)
        rule = [":--" if words else "--:" for words in _of_words(rows[0])]
        yield from (f"| {' | '.join(cells)} |" for cells in (head, rule, *body))
        yield f"\n{markdown_text(remark)}\n" if remark else ""
    yield note


def _as_latex(sections: list[Listing], note: str) -> list[str]:
    def braced(text: str) -> str:
        # Or else a leading [ or * would be read as part of the line break before it.
        return "{" + latex_text(text) + "}"

    paragraphs = []
    for heading, rows, remark in sections:
        head, *body = (" & ".join(_written(row, braced, _mathematics)) + r" \\" for row in rows)
        alignment = "".join("l" if words else "r" for words in _of_words(rows[0]))
        begin, rule, end = r"\begin{tabular}{" + alignment + "}", r"\hline", r"\end{tabular}"
        table = "\n".join([begin, rule, head, rule, *body, rule, end])
        paragraphs += [latex_text(heading), table, latex_text(remark)]
    return [f"% {note}", with_stand_ins("\n\n".join(filter(None, paragraphs)))]


def _of_words(titles: Sequence[Cell]) -> list[bool]:
    return [str(title).endswith("term") for title in titles]


def _written(
    row: Sequence[Cell], words: Callable[[str], str], number: Callable[[str], str]
) -> list[str]:
    return [words(cell) if isinstance(cell, str) else number(rounded(cell)) for cell in row]


def _mathematics(number: str) -> str:
    return number if number in ("", "n/a") else f"${latex_number(number)}$"
