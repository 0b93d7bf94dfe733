"""Weights and error bars that a model cannot take. Each is refused with its row."""

import math

import numpy as np

from regviz.base.arrays import Floats, Ints, Mask
from regviz.base.errors import Question, RegvizError
from regviz.base.notes import Remedy
from regviz.base.words import counted, format_number
from regviz.data.table import Column
from regviz.model.refusals import LARGEST, excluding, numeric
from regviz.model.settings import Data


def checked_weights(column: Column, data: Data, kept: Mask) -> Floats:
    """Only the rows that are `kept` are checked."""
    values = numeric(column, "the weights").values
    if (negative := np.flatnonzero((values < 0) & kept)).size:
        row = int(negative[0])
        raise RegvizError(
            f"Weights cannot be negative, but “{column.name}” is {column.text(row)} "
            f"in row {row + 1:,}."
        )
    is_count = data.weights_are == "counts"
    if is_count and (broken := np.flatnonzero((np.floor(values) < values) & kept)).size:
        row = int(broken[0])
        raise RegvizError(
            f"Counts are whole numbers, but “{column.name}” is {column.text(row)} in row "
            f"{row + 1:,}. Use these weights as precisions."
        )
    with np.errstate(divide="ignore", invalid="ignore"):
        heavy = _far_below_the_rest(np.where(kept & (values > 0), values**-0.5, np.nan), 1e10)
    if 0 < 2 * len(heavy) <= np.count_nonzero(kept):
        raise RegvizError(
            f"The weight “{column.name}” is {column.text(int(heavy[0]))} in row {heavy[0] + 1:,}, "
            "so the other rows would count for nothing. It may come from an SD that is 0 but for "
            "rounding. Correct such rows, or leave them out.",
            excluding(heavy, data),
        )
    return values


def require_kind_of_weights(column: Column, data: Data, kept: Mask) -> None:
    """Ask whether whole numbers are counts or precisions, unless both give the same answer."""
    if data.weights_are or (column.values % 1 > 0).any():
        return
    rows, total = np.count_nonzero(column.values[kept]), float(column.values[kept].sum())
    if total > rows:
        raise Question(
            f"The weights “{column.name}” are whole numbers, so they may count repeated "
            "observations, or be precisions such as 1/σ². Counts give standard errors that are "
            f"about {format_number(math.sqrt(total / rows), 2)} times smaller. Say which they are "
            "(--weights-are counts or precisions).",
            Remedy(f"Counts: {total:,.0f} observations", {"weights_are": "counts"}),
            Remedy(
                f"Precisions: {counted(int(rows), 'observation')}", {"weights_are": "precisions"}
            ),
        )


def _far_below_the_rest(sizes: Floats, ratio: float) -> Ints:
    """Return the rows below a gap of this ratio between one size and the next. NaN is no size."""
    if not np.fmax.reduce(sizes, initial=0.0) > ratio * np.fmin.reduce(sizes, initial=np.inf):
        return np.empty(0, np.intp)
    rising = np.sort(sizes)
    gaps = np.flatnonzero(rising[1:] > ratio * rising[:-1])
    return np.flatnonzero(sizes <= rising[gaps].max(initial=0.0))


def _refuse_rounding(column: Column, bars: Floats, target: Floats, data: Data) -> None:
    """Refuse an SD of equal replicates. A one-pass formula leaves up to 1e-7 of their size."""
    reach = np.fmax.reduce(np.abs(target), initial=0.0)
    apart = _far_below_the_rest(bars, 1e5)
    is_rounding = bars <= 2 * np.spacing(np.abs(target))
    is_rounding[apart] |= bars[apart] <= 1e-7 * reach
    if (rows := np.flatnonzero(is_rounding)).size:
        raise RegvizError(
            f"An error bar must be above 0, but “{column.name}” is {bars[rows[0]]:.2g} in row "
            f"{rows[0] + 1:,}, which is 0 but for rounding. Equal replicates give such an SD. "
            "Correct such rows, or leave them out.",
            excluding(rows, data),
        )


def checked_sigma(column: Column, target: Column, data: Data, used: Mask) -> Floats:
    """Missing in the rows that are not `used`, if it could not be an SD there."""
    values = numeric(column, "the error bars").values
    if column.kind == "date":
        raise RegvizError(f"“{column.name}” holds dates, so it cannot be the error bars.")
    usable = (values > LARGEST**-0.5) & (values < LARGEST**0.5)
    if (rows := np.flatnonzero(~usable & used)).size:
        row = int(rows[0])
        wanted = "above 0" if values[row] <= 0 else "from 1e-70 to 1e70"
        more = f", and {counted(len(rows) - 1, 'other row')} cannot be used either"
        raise RegvizError(
            f"An error bar must be {wanted}, but “{column.name}” is {column.text(row)} in row "
            f"{row + 1:,}{more if len(rows) > 1 else ''}. Correct such rows, or leave them out.",
            excluding(rows, data),
        )
    _refuse_rounding(column, np.where(used, values, np.nan), target.values, data)
    return np.where(usable, values, np.nan)
