"""Columns that label the rows, and so are not inputs by default."""

import re

import numpy as np

from regviz.base.arrays import Floats
from regviz.data.reading.values.vocabulary import FIRST_YEAR, LAST_YEAR
from regviz.data.reading.values.words import as_series
from regviz.data.table import Column

_ID_NAME = re.compile(
    r"(?i:(?:.*[ _.-])?(?:id|uuid|guid)|id[ _.-].*|row[ _.]?(?:id|names?))|.*[a-z]I[dD]"
)
_COUNTER_NAME = re.compile(r"(?i)index|idx|row(?:[ _.]?n[a-z]*)?|obs|#|n[or]\.|nr|level_0")
# What pandas, readr and Arrow call a column that had no name.
_NO_NAME = re.compile(r"|Unnamed: 0(?:\.\d)?|\.\.\.1|__index_level_0__")


def is_identifier(column: Column, written: str, position: int) -> bool:
    """`written` is its name in the file, before any numbering."""
    unnamed = bool(_NO_NAME.fullmatch(written)) and (position == 0 or written != "")
    counter = bool(_COUNTER_NAME.fullmatch(written))
    if not (unnamed or counter or _ID_NAME.fullmatch(written)) or not column.valid:
        return False
    if column.kind == "text":
        return as_series(column.levels).is_unique().all()
    if column.kind != "number":
        return False
    values = column.values[~np.isnan(column.values)]
    if (values != np.round(values)).any():
        return False
    # Years, wavelengths and price indices are whole and distinct too, but do not start low.
    if counter and values.min() > 1:
        return False
    if unnamed and not written and values.min() > 1 and _is_axis(values):
        return False
    # Most are in order, which spares the sort.
    return bool((np.diff(values) > 0).all()) or len(np.unique(values)) == len(values)


def _is_axis(values: Floats) -> bool:
    """Years, dates in digits or even steps, unlike the row numbers left after filtering."""
    years = values.min() >= FIRST_YEAR and values.max() <= LAST_YEAR
    years_with_months = values.min() > 100 * FIRST_YEAR
    steps = np.diff(values)
    even = len(steps) > 1 and (steps == steps[0]).all() and values[0] >= 100
    return bool(years or years_with_months or even)
