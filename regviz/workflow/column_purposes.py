"""What each column seems to be for, judged by its name and a sample of its values."""

import re
from collections import Counter
from typing import Literal, TypeAlias

import numpy as np

from regviz.base.limits import MAX_GROUPS
from regviz.data.table import Column, Table

Purpose: TypeAlias = Literal["measurement", "level", "family", "time", "label", "uncertainty"]
"""A level is a number with few values, such as a dose. A family is like nm900, nm902, …"""

FEW_VALUES = 10
_SMALLEST_FAMILY = 5
_WORDS = re.compile(r"[A-Z]?[a-z]+|[^\W\d_a-z]+(?![a-z])")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_UNIT = re.compile(r"\s*[(\[].*")
_CALENDAR = {"year", "yr", "yyyy", "date", "month", "quarter", "timestamp", "jahr", "datum"}
_CALENDAR_LETTERS = re.compile("|".join(_CALENDAR), re.IGNORECASE)
# Only as the whole name: “reaction time” and “length mm” are measurements.
_CLOCK = {"t", "time", "times", "week", "day", "hour", "mm", "dd", "doy"}
_UNCERTAINTY = {"unc", "uncertainty", "sd", "sdev", "stdev", "std", "se", "sem", "stderr", "sigma"}
_UNCERTAINTY |= {"err", "error", "ci", "ndays", "nobs", "flag", "qc"}
_LABELS = {"run", "batch", "subject", "replicate", "rep", "trial", "fold", "rank", "id", "index"}


def purposes(table: Table) -> dict[str, Purpose]:
    """For each column of numbers or dates."""
    numeric = [c for c in table.columns if c.kind in ("number", "date")]
    stems = [_NUMBER.sub("#", column.name) for column in numeric]
    sizes = Counter(stems)
    by_name: dict[str, Purpose] = {
        column.name: "family"
        if stem != column.name and sizes[stem] >= _SMALLEST_FAMILY
        else _purpose(column)
        for column, stem in zip(numeric, stems, strict=True)
    }
    sds = [c for c in numeric if by_name[c.name] == "uncertainty"][:1]
    return by_name | {c.name: "uncertainty" for c in numeric for sd in sds if _weighs(c, sd)}


def _weighs(column: Column, sd: Column) -> bool:
    """Whether it holds 1/sd², perhaps rounded."""
    with np.errstate(all="ignore"):
        product = column.values * sd.values**2
    known = product[~np.isnan(product)]
    return bool(known.size and (np.abs(known - 1) < 0.01).all())


def distinct(column: Column) -> int:
    return len(np.unique(column.values[~np.isnan(column.values)]))


def has_few_values(column: Column, most: int = FEW_VALUES) -> bool:
    """Each of them repeated, so that the count is not small only because the table is."""
    return distinct(column) <= min(most, column.valid / 3)


def may_number_groups(column: Column) -> bool:
    """Whole numbers that repeat, as those of subjects do."""
    is_whole = column.kind == "number" and not (column.values % 1 > 0).any()
    return is_whole and has_few_values(column, MAX_GROUPS)


def is_calendar(column: Column) -> bool:
    """Dates, or numbers with a name such as “year”."""
    words = words_of(column.name) if _CALENDAR_LETTERS.search(column.name) else []
    is_named = not _CALENDAR.isdisjoint([*words[:1], *words[-1:]]) and "per" not in words
    return column.kind == "date" or (column.kind == "number" and is_named)


def is_named_like_time(name: str) -> bool:
    return " ".join(words_of(name)) in _CLOCK


def words_of(name: str) -> list[str]:
    return [word.casefold() for word in _WORDS.findall(_UNIT.sub("", name))]


def _purpose(column: Column) -> Purpose:
    words = words_of(column.name)
    whole, ends = " ".join(words), {*words[:1], *words[-1:]}
    if column.identifier or whole in _LABELS:
        return "label"
    if is_calendar(column) or is_named_like_time(column.name):
        return "time"
    if ends & _UNCERTAINTY:
        return "uncertainty"
    return "level" if has_few_values(column) or _is_in_blocks(column) else "measurement"


def _is_in_blocks(column: Column) -> bool:
    """Each value fills one block of rows, and most blocks are equally long, as if by design."""
    if not (column.valid and may_number_groups(column)):
        return False
    lengths = np.diff(np.flatnonzero(np.diff(column.values, prepend=np.nan, append=np.nan)))
    return len(lengths) == distinct(column) and bool(2 * np.bincount(lengths).max() > len(lengths))
