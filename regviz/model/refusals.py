"""Values that a model cannot take. Each is refused with its row, and with a way to leave it out."""

import numpy as np

from regviz.base.arrays import Ints, Mask
from regviz.base.errors import RegvizError
from regviz.base.notes import Remedy
from regviz.base.words import counted
from regviz.data.formula_parser import quote
from regviz.data.table import Column, Table
from regviz.features.formulas import Formula
from regviz.features.spec import Span
from regviz.model.settings import Data, row_set

# Sums of squares of anything larger could overflow.
LARGEST = 1e140


def check_magnitude(span: Span) -> Span:
    if max(-span.low, span.high) > LARGEST:
        raise RegvizError(
            f"“{span.name}” has values beyond ±{LARGEST:g}, too large to square. Rescale it."
        )
    return span


def numeric(column: Column, purpose: str) -> Column:
    if column.kind in ("category", "text") and column.valid:
        raise RegvizError(
            f"“{column.name}” holds words, so it cannot be {purpose}. Choose a column of numbers."
        )
    return column


def excluding(rows: Ints, data: Data) -> Remedy:
    excluded = row_set(np.union1d(data.excluded.rows, rows))
    return Remedy(f"Leave out {counted(len(rows), 'row')}", {"excluded": excluded})


def name_first_cell(column: Column, rows: Ints, with_count: bool = False) -> str:
    """Return words such as: “w” is 0 in row 5, and 2 other rows cannot be used either."""
    row, others = int(rows[0]), len(rows) - 1 if with_count else 0
    more = f", and {counted(others, 'other row')} cannot be used either" if others else ""
    return f"“{column.name}” is {column.text(row)} in row {row + 1:,}{more}"


def require(
    holds: Mask, rule: str, column: Column, data: Data, used: Mask, advice: str = ""
) -> None:
    """Refuse the `used` rows that break the `rule`."""
    if (rows := np.flatnonzero(used & ~holds)).size:
        cell = name_first_cell(column, rows, with_count=True)
        text = f"{rule}, but {cell}. Correct such rows, or leave them out. {advice}"
        raise RegvizError(text.strip(), excluding(rows, data))


def check_defined(name: str, formula: Formula, table: Table, data: Data, used: Mask) -> None:
    if table[name].missing and (rows := np.flatnonzero(np.isnan(table[name].values) & used)).size:
        row = int(rows[0])
        where = ", ".join(f"{x} = {table[x].text(row)}" for x in formula.inputs[:3])
        raise RegvizError(
            f"“{name}” is undefined or infinite in {counted(len(rows), 'row')}, first in row "
            f"{row + 1:,} ({where}). Change the formula, or leave out such rows with a filter.",
            excluding(rows, data),
        )


def not_positive(
    column: Column, is_formula: bool, data: Data, used: Mask, what: str, zero: bool
) -> RegvizError:
    """For a target that `what` cannot take. With `zero`, only negative values are at fault."""
    rows = np.flatnonzero((column.values < 0 if zero else column.values <= 0) & used)
    test = f"{column.name if is_formula else quote(column.name)} {'>=' if zero else '>'} 0"
    return RegvizError(
        f"{what} needs a target {'of 0 or more' if zero else 'above 0'}, but "
        f"{name_first_cell(column, rows, with_count=True)}. Leave out such rows with the filter "
        f"{test}.",
        Remedy(
            f"Leave out {counted(len(rows), 'row')}",
            {"where": f"({data.where}) and {test}" if data.where else test},
        ),
    )
