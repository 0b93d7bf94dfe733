"""What one cell holds: a quick guess that finds the table, and the markers of a missing value."""

import math
import re
from collections.abc import Sequence
from enum import Enum

import numpy as np
import polars as pl

from regviz.base.arrays import Floats
from regviz.base.tasks import checkpoint
from regviz.data.reading.values.dates import LOOKS_LIKE_MOMENT
from regviz.data.reading.values.vocabulary import CURRENCY, ORDINARY_MISSING, OTHER_MISSING, is_unit

# Among numbers only, and not while looking for the header, where x is a name.
_AMONG_VALUES = rf"(?i)^(?:{OTHER_MISSING}|x|\([a-z]{{1,2}}\))$"
_THOUSANDS = re.compile(r"[-−]?[1-9]\d{0,2}(,\d{3})+")


class Cell(Enum):
    EMPTY = 0
    MISSING = 1
    NUMBER = 2
    DATE = 3
    WORD = 4


VALUES = (Cell.NUMBER, Cell.DATE)

PLAIN_NUMBER = re.compile(r"[-+]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?")
_NUMBER = re.compile(
    rf"[(<>≤≥]? ?[-+−–]?(?:{CURRENCY}\s?)?[-−(]?"
    r"(?:\d{1,3}(?:,\d\d)*(?:[.,'’\s]\d{3})+(?:[.,]\d*)?|\d+[.,]?\d*|[.,]\d+)(?:[eEdD][-+−]?\d+)?"
    rf"\s?(?:%|{CURRENCY})?[-)]?(?:\s?[*#†‡]+|\s?[(\[]\w{{1,3}}[)\]])?"
    r"|[-+]?\d*[.,]\d+ ?[a-zA-Z]|\d+ [a-z]|[-+−]?(?i:inf|infinity|∞)"
)
# In brackets, a letter is more often a unit than a reason for a missing value.
_MISSING = re.compile(rf"(?!\[)(?:{OTHER_MISSING})|\[[xzcu]\]")
_LONGEST_VALUE = 64


def classify(text: str) -> Cell:
    # Every guess about a file's layout comes through here.
    checkpoint()
    if not text:
        return Cell.EMPTY
    if len(text) > _LONGEST_VALUE:
        return Cell.WORD
    if PLAIN_NUMBER.fullmatch(text) or _NUMBER.fullmatch(text):
        return Cell.NUMBER
    if LOOKS_LIKE_MOMENT.fullmatch(text):
        return Cell.DATE
    lower = text.lower()
    if lower in ORDINARY_MISSING or _MISSING.fullmatch(lower):
        return Cell.MISSING
    amount, _, unit = text.partition(" ")
    return Cell.NUMBER if PLAIN_NUMBER.fullmatch(amount) and is_unit(unit) else Cell.WORD


class Markers:
    """The ordinary spellings of missing, and those that the user `added`."""

    def __init__(self, added: Sequence[str]) -> None:
        self.added = tuple(marker.lower() for marker in added)
        self._words = ["", *ORDINARY_MISSING, *self.added]

    def is_missing(self, cells: pl.Series) -> pl.Series:
        return cells.str.to_lowercase().is_in(self._words).fill_null(True)

    def is_added(self, cells: pl.Series) -> pl.Series:
        return cells.str.to_lowercase().is_in(list(self.added)).fill_null(False)

    def without_words(self, cells: pl.Series) -> pl.Series:
        """The cells, with null for each marker."""
        return cells.clone().scatter(self.is_missing(cells).arg_true(), None)

    def clear_numbers(self, values: Floats, decimal: str | None) -> None:
        """Set numeric markers to NaN, in place. `decimal` is the file's mark, if known."""
        numbers = [n for marker in self.added if (n := _number(marker, decimal)) is not None]
        if any(map(math.isinf, numbers)):
            numbers += [math.inf, -math.inf]
        if numbers:
            values[np.isin(values, numbers)] = np.nan


def is_other_marker(cells: pl.Series) -> pl.Series:
    """Less common markers, which mean missing among numbers and dates."""
    return cells.str.contains(_AMONG_VALUES).fill_null(False)


def _number(marker: str, decimal: str | None) -> float | None:
    grouped = decimal != "," and _THOUSANDS.fullmatch(marker)
    try:
        return float(marker.replace("−", "-").replace(",", "" if grouped else "."))
    except ValueError:
        return None
