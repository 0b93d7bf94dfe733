"""Text to numbers: decimal marks, thousands separators and exponents.

Every cell is first rewritten as a bare numeral, so that the one parser, polars', rounds them all.
"""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
import polars as pl

from regviz.base.arrays import Floats, Mask
from regviz.base.notes import WarningNote
from regviz.base.tasks import checkpoint
from regviz.data.conventions import Percent
from regviz.data.reading.notes import quote
from regviz.data.reading.values.affixes import apply_affixes
from regviz.data.reading.values.findings import Ambiguity
from regviz.data.reading.values.percents import are_fractions, times_100
from regviz.data.reading.values.vocabulary import CURRENCY

# 1.234 and 1,234: a thousand and more, or a little over one.
_AMBIGUOUS = r"^[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}$"
# India groups by twos above the thousands: 12,34,567.
_GROUPED_BY_COMMAS = r"^[1-9][0-9]{0,2}(?:,[0-9]{2})*(?:,[0-9]{3})+(?:\.[0-9]*)?$"
_GROUPED_BY_POINTS = r"^[1-9][0-9]{0,2}(?:\.[0-9]{3})+(?:,[0-9]*)?$"
_PARTS = (
    rf"^(?P<before>[-+−–(\s]*(?:{CURRENCY}[-+−–(\s]*)?)"
    r"(?P<digits>[0-9]{1,3}(?:['’\s][0-9]{3})+(?:[.,][0-9]*)?|[.,]?[0-9][0-9.,]*)"
    r"(?:[eEdD](?P<power>[-+−]?[0-9]+))?"
    r"(?P<after>[^0-9]{0,14}|\s?[\[(][0-9]{1,2}[\])]|\s[^0-9]{1,12}[23])$"
)
_FULL_WIDTH, _HALF_WIDTH = list("０１２３４５６７８９．，－＋％"), list("0123456789.,-+%")
# From here on, a float cannot hold every whole number.
LARGEST_EXACT = 2.0**53
ROUNDED_NOTE = "Rounded whole numbers of more than 15 digits in {}."
_BOTH_MARKS = WarningNote(
    "Both points and commas were read as decimal marks in {}. "
    "If one of them separates thousands, set the decimal mark (--decimal)."
)
_TOOK_THOUSANDS = WarningNote(
    "Took a thousands separator in {}. If that is wrong, set the decimal mark (--decimal)."
)
_TOOK_DECIMALS = WarningNote(
    "Took a decimal mark in {}. If it separates thousands, set the decimal mark (--decimal)."
)
_EITHER_MARK = Ambiguity(
    "The mark may be a decimal mark or may separate thousands in {}",
    "took the likelier",
    "Set the decimal mark to point or comma (--decimal).",
    {"Decimal point": {"decimal": "."}, "Decimal comma": {"decimal": ","}},
)
_ONE_UNIT = "If the units differ, convert the cells to one unit in the file."
_SEVERAL_SIGNS = WarningNote(
    f"Different signs were dropped without converting the numbers in {{}}. {_ONE_UNIT}"
)
_RARE_SIGN = WarningNote(f"Dropped a sign without converting the numbers in {{}}. {_ONE_UNIT}")

_Pending: TypeAlias = list[tuple[str, str]]
"""Notes as templates with their details, to be told only if the column stays numeric."""


@dataclass(frozen=True)
class Style:
    """What is known about decimal marks before a column is looked at.

    `chosen` is the user's word, and `seen` what the file's other numbers show. Among `typed`
    cells, those of a workbook or a frame, true numbers have a point whatever the text beside them.
    `usual` is the mark of a model's training file, for new rows that do not show their own.
    """

    chosen: str | None = None
    seen: str | None = None
    delimiter: str | None = None
    typed: bool = False
    # Every number in several columns is like 1,234, as no mix of large and small counts would be.
    all_commas: bool = False
    usual: str | None = None
    # The columns of a workbook whose numbers are shown as percentages: 0.15 as 15%.
    percent_columns: tuple[str, ...] = ()

    def trusts_points(self, mark: str) -> bool:
        """Whether 1.234 can be read with a decimal point here, and nothing said about it."""
        return mark == "." and (self.typed or self.delimiter == ",")


class Numerals:
    """The cells of a column taken apart. `point` and `comma` mark those that prove a mark."""

    def __init__(self, cells: pl.Series) -> None:
        self._cells = cells
        self.values = _parse(cells)
        self.point, self.comma, self._grouped = (np.zeros(len(cells), bool) for _ in range(3))
        self._affixes = pl.DataFrame()
        self._signs: tuple[str, ...] = ()
        bare = cells
        rest = np.flatnonzero(np.isnan(self.values) & cells.is_not_null().to_numpy())
        if len(rest):
            parts = _take_apart(cells.gather(rest)).with_columns(row=rest).drop_nulls("bare")
            rows = parts["row"].to_numpy()
            bare = cells.clone().scatter(rows, parts["bare"])
            self.values[rows] = _parse(parts["bare"])
            self.point[rows] = parts["by_commas"].to_numpy()
            self.comma[rows] = parts["by_points"].to_numpy()
            self._grouped = self.point | self.comma
            self._affixes = parts.select("row", "affix").filter(~np.isnan(self.values[rows]))
        parsed = ~np.isnan(self.values)
        self._ambiguous = _matches(bare, _AMBIGUOUS)
        self._has_point = _matches(bare, r"\.") & parsed
        self._has_comma = _matches(bare, ",") & parsed
        self.point |= self._has_point & ~self._ambiguous
        self.comma |= self._has_comma & ~self._ambiguous

    def resolve(self, style: Style, percent: Percent | None = None) -> "Numbers":
        """Settle the decimal mark and what stands around the digits. NaN where not a number."""
        values = self.values.copy()
        notes: _Pending = []
        mark = self._settle_mark(values, style, notes)
        unit = self._settle_affixes(values, style, percent, notes)
        large = np.flatnonzero(np.abs(values) >= LARGEST_EXACT)
        if len(large) and _matches(self._cells.gather(large), r"^[-+]?[0-9]+[1-9]$").any():
            notes.append((ROUNDED_NOTE, ""))
        return Numbers(values, unit, mark, notes, self._signs)

    def _settle_mark(self, values: Floats, style: Style, notes: _Pending) -> str | None:
        """So far `values` has 1,234 and 1.234 as fractions. Put right those that are thousands."""
        points, commas = int(self.point.sum()), int(self.comma.sum())
        proven = None
        if points or commas:
            proven = "," if commas > points else "."
        shown = style.chosen or proven or style.seen
        usual = None if shown else self._usual_mark(style)
        mark = shown or usual or self._guess_mark(style)
        foreign = self.point if mark == "," else self.comma
        thousands = self._ambiguous & (self._has_point if mark == "," else self._has_comma)
        if style.typed and mark == ",":
            # A cell that is a number shows no trailing zero, so one that does was typed as text.
            if not _matches(self._cells.filter(thousands), r"0\D*$").any():
                foreign, thousands = foreign | thousands, np.zeros_like(thousands)
            foreign = foreign & self._grouped if style.chosen else foreign
        values[thousands] = np.round(values[thousands] * 1000)
        if style.chosen:
            values[foreign] = np.nan
            return mark
        if foreign.any():
            notes.append((_BOTH_MARKS, self._example(foreign, values)))
        certain = (self._grouped & ~foreign).any()
        # Commas between semicolons are nearly always decimal marks, whatever is usual.
        unlikely = usual == "." and style.delimiter == ";" and thousands.any()
        trusted = style.trusts_points(mark) and (style.typed or style.usual != ",")
        if usual and self._ambiguous.any() and not unlikely:
            template = "Took the decimal mark of the training data in {}."
            notes.append((template, self._example(self._ambiguous, values)))
        elif not shown and self._is_open(style):
            notes.append((_EITHER_MARK, self._example(self._ambiguous, values)))
        elif thousands.any() and not certain:
            notes.append((_TOOK_THOUSANDS, self._example(thousands, values)))
        elif self._ambiguous.any() and not (shown or trusted):
            notes.append((_TOOK_DECIMALS, self._example(self._ambiguous, values)))
        return mark if proven or self._ambiguous.any() else None

    def _is_open(self, style: Style) -> bool:
        """Whether the cells are like 1,234, and neither they nor the delimiter say what that is."""
        if not self._ambiguous.any() or style.typed or self._is_padded():
            return False
        if self._has_comma.any():
            return style.delimiter not in (",", ";") and not style.all_commas
        return style.delimiter == ";"

    def _is_padded(self) -> bool:
        """Three decimals on 12.500 but none on 987 is how thousands are written, not fractions."""
        wholes = np.abs(self.values[~self._has_point & ~self._has_comma])
        return bool(
            ((wholes > 0) & (wholes < 1000)).any()
            and _matches(self._cells, r"[.,][0-9]{2}0\b").any()
        )

    def _usual_mark(self, style: Style) -> str | None:
        return None if style.trusts_points(".") and not self._has_comma.any() else style.usual

    def _guess_mark(self, style: Style) -> str:
        """With only cells like 1,234 to go by."""
        padded = self._is_padded()
        if self._has_comma.any():
            return "," if (style.delimiter == ";" and not padded) or style.all_commas else "."
        return "," if padded and style.delimiter != "," else "."

    def _settle_affixes(
        self, values: Floats, style: Style, percent: Percent | None, notes: _Pending
    ) -> str | None:
        if self._affixes.is_empty():
            return None
        total = int(np.count_nonzero(~np.isnan(values)))
        fractional = bool((self._has_point | self._has_comma).sum() > total / 2)
        applied = apply_affixes(values, self._affixes, fractional)
        self._signs = tuple(applied.signs)
        if applied.flagged.any():
            template = "Dropped the flags after numbers in {}."
            notes.append((template, self._example(applied.flagged, values)))
        if applied.bracketed.any():
            template = "Read numbers in brackets as negative in {}."
            notes.append((template, self._example(applied.bracketed, values)))
        if set(applied.signs) == {"%"} and applied.signs["%"] < total:
            bare = ~applied.signed & ~np.isnan(values)
            fractions, note = are_fractions(
                values[bare], values[applied.signed], percent, style.typed
            )
            if fractions:
                values[bare] = times_100(values[bare])
            if note:
                notes.append((note, self._example(bare, values)))
            if note or percent:
                return "%"
        return _unit_among(applied.signs, total, notes)

    def _example(self, where: Mask, values: Floats) -> str:
        row = int(where.argmax())
        return f"{quote(self._cells[row])} in row {row + 1} is {values[row]:.15g}"


class Numbers(NamedTuple):
    values: Floats
    unit: str | None
    mark: str | None
    notes: _Pending
    signs: tuple[str, ...]
    """Every sign or unit that was dropped from a cell."""

    @property
    def guessed(self) -> bool:
        """Whether the other decimal mark would fit the cells as well."""
        guesses = (_TOOK_THOUSANDS, _TOOK_DECIMALS, _EITHER_MARK)
        return any(template in guesses for template, _ in self.notes)


def _unit_among(signs: Counter[str], total: int, notes: _Pending) -> str | None:
    """The column's unit: its only sign, if most of its `total` numbers carry it."""
    if not signs:
        return None
    if len(signs) > 1:
        notes.append((_SEVERAL_SIGNS, ", ".join(signs)))
        return None
    [(sign, count)] = signs.items()
    share = "" if count == total else f", on {count:,} of {total:,} cells"
    if count > total / 2:
        notes.append(("Took the sign beside the numbers for the unit of {}.", sign + share))
        return sign
    notes.append((_RARE_SIGN, sign + share))
    return None


def _take_apart(cells: pl.Series) -> pl.DataFrame:
    digits = pl.col("digits")
    clear = ~digits.str.contains(_AMBIGUOUS)
    ungrouped = (
        pl.when("by_commas")
        .then(digits.str.replace_all(",", "", literal=True))
        .when("by_points")
        .then(digits.str.replace_all(".", "", literal=True))
        .otherwise(digits.str.replace_all(r"['’\s]", ""))
    )
    power = ("e" + pl.col("power").str.replace("−", "-", literal=True)).fill_null("")
    return (
        cells.str.replace_many(_FULL_WIDTH, _HALF_WIDTH)
        .str.extract_groups(_PARTS)
        .struct.unnest()
        .with_columns(
            by_commas=digits.str.contains(_GROUPED_BY_COMMAS) & clear,
            by_points=digits.str.contains(_GROUPED_BY_POINTS) & clear,
        )
        .select(
            "by_commas",
            "by_points",
            bare=ungrouped + power,
            affix=pl.col("before") + "|" + pl.col("after"),
        )
    )


def _parse(cells: pl.Series) -> Floats:
    pointed = cells.str.replace(",", ".", literal=True)
    return pointed.cast(pl.Float64, strict=False).to_numpy(writable=True)


def _matches(cells: pl.Series, pattern: str) -> Mask:
    checkpoint()
    return cells.str.contains(pattern).fill_null(False).to_numpy()
