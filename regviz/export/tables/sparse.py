"""The coefficients of a fit that selects terms, as tables for reading."""

from collections.abc import Sequence
from typing import NamedTuple

from regviz.analysis.diagnostics.kept_terms import Sum, expansion, kept_terms
from regviz.base.words import counted
from regviz.export.tables.cells import Cell
from regviz.model.fit import FittedModel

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
    heading = f"Kept: {len(kept.used):,} of {counted(len(names), 'term')}"
    if fit.design.maps_inputs:
        heading += ", with powers of inputs scaled to lie within -1 and 1"
    dropped = [name for name, b in zip(names, fit.scaled_coefficients, strict=True) if not b]
    remark = f"Dropped: {', '.join(dropped)}." if 0 < len(dropped) <= _MOST_NAMED else ""
    sections = [Listing(heading, rows, remark)]
    if expanded := expansion(fit):
        rows = _rows(fit, fit.design.original_names, expanded, "expanded coefficient")
        remark = "This is the same curve. Expanding a kept term also gives lower powers."
        sections.append(Listing("Expanded in original units", rows, remark))
    return sections


def _rows(fit: FittedModel, names: Sequence[str], own: Sum, title: str) -> list[Sequence[Cell]]:
    rows: list[Sequence[Cell]] = [["term", title]]
    if fit.has_intercept:
        rows.append(["(intercept)", own.intercept])
    return rows + [[names[j], float(own.coefficients[j])] for j in own.used]
