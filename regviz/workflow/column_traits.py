"""What each column seems to be for and to be like, judged by its name and some of its values."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import permutations
from typing import Literal, TypeAlias

import numpy as np

from regviz.base.limits import MAX_GROUPS
from regviz.data.sampling import sampled, typical_rows
from regviz.data.subjects import subject_columns
from regviz.data.table import Column, Table

Purpose: TypeAlias = Literal["measurement", "level", "family", "time", "label", "uncertainty"]
"""A level is a number with few values, such as a dose. A family is like nm900, nm902, …"""

FEW_VALUES = 10
_SMALLEST_FAMILY = 5
_WORDS = re.compile(r"[A-Z]?[a-z]+|[^\W\d_a-z]+(?![a-z])")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_UNIT = re.compile(r"\s*[(\[].*")
_CALENDAR = {"year", "yr", "yyyy", "date", "month", "quarter", "timestamp", "jahr", "datum"}
# Only as the whole name: “reaction time” and “length mm” are measurements.
_CLOCK = {"t", "time", "times", "week", "day", "hour", "mm", "dd", "doy"}
_UNCERTAINTY = {"unc", "uncertainty", "sd", "sdev", "stdev", "std", "se", "sem", "stderr", "sigma"}
_UNCERTAINTY |= {"err", "error", "ci", "ndays", "nobs", "flag", "qc"}
_LABELS = {"run", "batch", "subject", "replicate", "rep", "trial", "fold", "rank", "id", "index"}
_KINDS = {"diet", "group", "grp", "treatment", "trt", "treat", "type", "kind", "category", "site"}
_KINDS |= {"arm", "batch", "block", "region", "species", "variety", "breed", "race", "origin"}
_KINDS |= {"method", "brand", "machine", "operator", "lab", "clinic", "centre", "center", "drug"}
# One search for these letters spares nearly all of thousands of names their split into words.
_CALENDAR_LETTERS, _KIND_LETTERS = (re.compile("|".join(words)) for words in (_CALENDAR, _KINDS))
_SAMPLED_ROWS, _MOST_COLUMNS = 2000, 1000
_MOST_PAIRED = 30
_MANY_YEARS, _MOST_CODES = 20, 30
_WIDE_RATIO, _SKEW = 30, 1.5
_TWO_DECADES, _MOST_DILUTIONS = 100, 24
_DOSE_WORDS = {"dose", "doses", "dosage", "conc", "concentration", "dilution"}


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


def is_yes_or_no(table: Table, name: str) -> bool:
    """Return whether a column has two words, or 0 and 1 apart from its codes for a gap."""
    column = table[name]
    if column.kind != "number":
        return len(column.levels) == 2
    zeros, ones = (np.count_nonzero(column.values == value) for value in (0, 1))
    codes = [code for s in table.suspicions if s.certain for x, code in s.codes if x == name]
    totals = [row for s in table.suspicions if s.certain and not s.codes for row in s.rows]
    is_ignored = np.isin(column.values, [0, 1, *codes]) | np.isnan(column.values)
    is_ignored[totals] = True
    return bool(zeros and ones and is_ignored.all())


def holds_counts(column: Column) -> bool:
    values = column.values
    return column.kind == "number" and not ((values < 0) | (values % 1 > 0)).any()


def may_be_trials(trials: Column, successes: Column) -> bool:
    """Both must hold counts."""
    spare = trials.values - successes.values
    return bool((spare > 0).any() and not (spare < 0).any() and not trials.identifier)


def is_calendar(column: Column) -> bool:
    """Dates, or numbers with a name such as “year”."""
    if column.kind != "number" or not _CALENDAR_LETTERS.search(column.name.casefold()):
        return column.kind == "date"
    words = words_of(column.name)
    return not _CALENDAR.isdisjoint([*words[:1], *words[-1:]]) and "per" not in words


def is_named_like_a_kind(name: str) -> bool:
    """The noun of a name comes last, so “site code” counts, and “group size” does not."""
    if not _KIND_LETTERS.search(name.casefold()):
        return False
    words = [word for word in words_of(name) if word not in ("code", "id")]
    return not _KINDS.isdisjoint(words[-1:]) and "per" not in words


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


@dataclass(frozen=True)
class ColumnTraits:
    """Each field holds the names of some columns."""

    few_valued: frozenset[str] = frozenset()
    times: frozenset[str] = frozenset()
    """Dates or years with many different values."""
    seasonal: frozenset[str] = frozenset()
    """Those of the `times` that cover two years or more, and fall at many times of the year."""
    skewed: frozenset[str] = frozenset()
    """Positive, and so spread out that their log is worth offering."""
    codes: tuple[tuple[str, tuple[int, ...]], ...] = ()
    """Those that repeat a few whole numbers, such as the number of a run, with those numbers."""
    nested: frozenset[tuple[str, str]] = frozenset()
    """Pairs of a category, and another column that never varies within one of its levels."""
    repeated: frozenset[str] = frozenset()
    """Whole numbers that may stand for groups, such as the numbers of subjects."""
    spanning_decades: frozenset[str] = frozenset()
    """Never negative, and with values that are spaced more evenly in their logarithms."""
    doses: frozenset[str] = frozenset()
    """Those of `spanning_decades` that are named as doses, or repeat a series of dilutions."""
    subjects: tuple[str, ...] = ()
    """Those that may be the subject, with the likeliest first."""
    yes_or_no: frozenset[str] = frozenset()
    """Those of two words, or of 0 and 1. As a target, each gets the logistic loss unasked."""
    two_valued: frozenset[str] = frozenset()
    """Those that the logistic loss takes without trials."""
    counts: frozenset[str] = frozenset()
    """Whole numbers that are never negative."""
    exposures: frozenset[str] = frozenset()
    """Numbers that are never negative."""
    trials: frozenset[tuple[str, str]] = frozenset()
    """Pairs of `counts`, of which the first is never above the second."""


@np.errstate(all="ignore")
def column_traits(table: Table) -> ColumnTraits:
    """From a sample of the rows, and from the first columns of a very wide table."""
    numeric = tuple(c for c in table.columns if c.kind in ("number", "date"))[:_MOST_COLUMNS]
    columns = [c for c in typical_rows(replace(table, columns=numeric)).columns if c.valid]
    few = frozenset(c.name for c in columns if has_few_values(c))
    times = [c for c in columns if _is_time(c) and c.name not in few]
    wide = [c for c in columns if _spans_decades(c)]
    two_valued = {c.name for c in columns if c.kind == "number" and distinct(c) == 2}
    # A sample may miss a rare value, or hold a code for a gap.
    candidates = [c.name for c in columns if distinct(c) <= FEW_VALUES and c.kind == "number"]
    candidates += [c.name for c in table.columns if len(c.levels) == 2]
    yes_or_no = frozenset(name for name in candidates if is_yes_or_no(table, name))
    counts = [c for c in columns if holds_counts(c)]
    paired = permutations(counts[:_MOST_PAIRED], 2)
    return ColumnTraits(
        few,
        frozenset(c.name for c in times),
        frozenset(c.name for c in times if _is_seasonal(c)),
        frozenset(c.name for c in columns if _is_skewed(c)),
        tuple((c.name, codes) for c in columns if len(codes := _codes(c)) > 1),
        _nested(sampled(replace(table, columns=table.columns[:_MOST_PAIRED]), _SAMPLED_ROWS)),
        frozenset(c.name for c in columns if c not in times and may_number_groups(c)),
        frozenset(c.name for c in wide),
        frozenset(c.name for c in wide if _is_a_dose(c)),
        subjects=subject_columns(table),
        yes_or_no=yes_or_no,
        two_valued=yes_or_no | two_valued,
        counts=frozenset(c.name for c in counts),
        exposures=frozenset(
            c.name for c in columns if c.kind == "number" and np.nanmin(c.values) >= 0
        ),
        trials=frozenset((k.name, n.name) for k, n in paired if may_be_trials(n, k)),
    )


def _spans_decades(column: Column) -> bool:
    if column.kind != "number" or np.nanmin(column.values) < 0:
        return False
    levels = np.unique(column.values[column.values > 0])
    if len(levels) < 3 or levels[-1] < _TWO_DECADES * levels[0]:
        return False
    return bool(levels[len(levels) // 2] < levels[-1] / 5)


def _is_a_dose(column: Column) -> bool:
    is_named = not _DOSE_WORDS.isdisjoint(words_of(column.name))
    return is_named or (
        has_few_values(column, _MOST_DILUTIONS) and bool(np.nanmin(column.values) > 0)
    )


def _codes(column: Column) -> tuple[int, ...]:
    if column.kind != "number" or not has_few_values(column, _MOST_CODES):
        return ()
    values = np.unique(column.values[~np.isnan(column.values)])
    return () if (values % 1).any() else tuple(map(int, values))


def _nested(table: Table) -> frozenset[tuple[str, str]]:
    def is_fixed_by(groups: Column, other: Column) -> bool:
        known = ~(np.isnan(groups.values) | np.isnan(other.values))
        rows = np.flatnonzero(known)[np.argsort(groups.values[known])]
        together = np.diff(groups.values[rows]) == 0
        return (
            2 * together.sum() >= len(rows) > 0 and not np.diff(other.values[rows])[together].any()
        )

    return frozenset(
        (groups.name, other.name)
        for groups in table.columns
        if groups.kind == "category"
        or (groups.valid and (has_few_values(groups) or may_number_groups(groups)))
        for other in table.columns
        if other is not groups and is_fixed_by(groups, other)
    )


def _is_time(column: Column) -> bool:
    """Not the number of a month, nor a few years that say when each row was last updated."""
    if not is_calendar(column):
        return False
    is_long = distinct(column) >= min(_MANY_YEARS, column.valid / 2)
    return column.kind == "date" or bool(is_long and np.nanmin(column.values) > 1000)


def _is_seasonal(column: Column) -> bool:
    years = column.values[~np.isnan(column.values)]
    return bool(np.ptp(years) >= 2 and len(np.unique(np.round(years % 1 * 12) % 12)) >= 4)


def _is_skewed(column: Column) -> bool:
    values = column.values[~np.isnan(column.values)]
    is_wide = 0 < _WIDE_RATIO * values.min() <= values.max()
    return bool(is_wide and not column.identifier and values.mean() > _SKEW * np.median(values))
