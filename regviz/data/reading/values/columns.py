"""What each column holds: numbers, dates, a category or text."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from regviz.base.arrays import Floats, Ints
from regviz.base.errors import RegvizError
from regviz.base.notes import WarningNote
from regviz.data.conventions import ColumnConventions, Conventions
from regviz.data.reading.notes import MOST_LISTED, Notes, listing, numbered, quote
from regviz.data.reading.options import ReadOptions
from regviz.data.reading.values.cells import Markers, is_other_marker
from regviz.data.reading.values.dates import (
    DIGITS_ONLY,
    LOOKS_LIKE_DATE,
    are_serial_days,
    read_dates,
    read_serial_days,
)
from regviz.data.reading.values.findings import Ambiguity, Changes, Findings, Trained
from regviz.data.reading.values.numerals import Numerals, Style
from regviz.data.reading.values.times import LOOKS_LIKE_TIME, read_hours
from regviz.data.reading.values.vocabulary import is_total
from regviz.data.reading.values.words import LazyLevels, as_series, look_alikes, word_column
from regviz.data.table import Column, Doubt, Kind

DATE_NAME = re.compile(
    r"(?i)(?:.*[ _.])?(?:date|datum|datetime|timestamp|fecha|yyyymm(?:dd)?|yearmonth)(?:[ _.].*)?"
)
_CELLS_SAMPLED = 300
_INFINITE = r"(?i)^[-+−]?(?:∞|inf|infinity|1\.#inf0*)$"
# With fewer sampled cells than this like a kind, the column is not worth parsing as that kind.
_SIGNIFICANT_SHARE = 0.2
_MAYBE_NUMBER = re.compile(r"\W{0,4}(?:[A-Z]{1,3}|kr|zł)?\W{0,4}\d.{0,40}|[-+]?(?i:inf)")
_MOSTLY_DIGITS = re.compile(r"\W{0,3}\d.*")
_ONE_NUMBER = re.compile(r"\W{0,3}\d[\d.,]*\D*")
_DIGITS_ONLY = re.compile(DIGITS_ONLY)
_REGION_NAME = re.compile("country|continent|region|iso|land|nation|geo|code|alpha", re.IGNORECASE)
_CORRECT_THEM = "If they stand for values, correct them in the file."
_LOOK_ALIKES = WarningNote(
    "Levels that are spelt almost alike were kept apart in {}. "
    "If they are one level, correct the spelling in the file."
)


class Interpreter:
    """Turns the columns of one table into their kinds, and records what it assumed on the way."""

    def __init__(
        self,
        options: ReadOptions,
        style: Style,
        notes: Notes,
        locate: Callable[[int], str],
        trained: Trained | None = None,
    ) -> None:
        """`trained` is for reading one column of new rows."""
        self._trained = trained
        self._dated = False
        # The columns that a model may need to read again, as its training data were read.
        self._noted: set[str] = set()
        # The columns that were read as words, with a warning that says why.
        self._explained: set[str] = set()
        self._options = options
        self.markers = Markers(options.missing)
        self._style = style
        self._notes = notes
        self._locate = locate
        self.decimal = style.chosen or style.seen
        self.day_first = options.day_first
        # Rows labelled as totals in a column of numbers or dates, which keeps no text.
        self.totals: set[int] = set()
        # The columns whose date order or decimal mark was a guess.
        self.guessed: set[str] = set()
        self.columns: dict[str, ColumnConventions] = {}
        self.signs: dict[str, tuple[str, ...]] = {}

    def conventions(self) -> Conventions:
        """Of the columns so far."""
        # The point of a workbook's or a frame's true numbers says nothing of how text is written.
        shown = None if self._style.typed and self.decimal == "." else self.decimal
        implied = "." if self._style.delimiter == "," else None
        decimal = self._options.decimal or shown or implied
        settled = replace(self._options, decimal=decimal, day_first=self.day_first)
        return settled.conventions(tuple(self.columns.items()))

    def doubts(self, columns: Sequence[Column]) -> tuple[Doubt, ...]:
        """Return the questions on those of the `columns` that could be read in another way."""
        by_name, doubts = {column.name: column for column in columns}, []
        for template, name, warning in self._notes.column_warnings():
            if isinstance(template, Ambiguity) and name in by_name:
                cells = as_series(by_name[name].written)
                read = partial(self._read_again, by_name[name], cells)
                doubts.append(template.about(name, warning, cells, read))
        return tuple(filter(None, doubts))

    def _read_again(self, column: Column, cells: pl.Series, changes: Changes) -> Column:
        options = replace(self._options, **changes)
        style = replace(self._style, chosen=options.decimal)
        other = Interpreter(options, style, Notes(), self._locate)
        other.day_first = self.day_first if options.day_first is None else options.day_first
        return other.text(column.name, cells, column.kind)

    def numbers(self, name: str, values: Floats) -> Column:
        """A column that is numeric already. Takes ownership of `values`."""
        self.markers.clear_numbers(values, self.decimal)
        if np.isinf(values).any():
            raise RegvizError(
                f"{self._locate(int(np.isinf(values).argmax()))} has an infinite value in "
                f"{quote(name)}. Correct it, or add inf to the missing markers."
            )
        return self.finite_numbers(name, values)

    def finite_numbers(self, name: str, values: Floats) -> Column:
        if DATE_NAME.fullmatch(name) and are_serial_days(values):
            self._notes.merge(
                "The numbers in {} may be a spreadsheet's dates. "
                "If so, set the kind to date (--kind).",
                name,
            )
        return Column(name, "number", values)

    def text(self, name: str, written: pl.Series, kind: Kind | None) -> Column:
        """A column of stripped cells, as the `kind` asked for or else as what they look like."""
        cells = self.markers.without_words(written)
        if kind not in ("category", "text") and cells.count():
            sample = _spread(cells)
            readers = [] if kind == "number" else [self._as_dates]
            if kind != "date":
                readers += [self._as_hours, self._as_numbers]
            for reader in readers:
                if column := reader(name, cells, sample, kind is not None):
                    if name in self.guessed or name in self._noted:
                        return replace(column, written=LazyLevels(written.fill_null("")))
                    return column
        if kind in ("number", "date") or not cells.count():
            return Column(name, kind or "text", np.full(len(cells), np.nan))
        column = word_column(name, self._keep_namibia(name, written, cells), kind)
        if kind is None and name not in self._explained:
            self._explain_words(column, _spread(cells))
        if column.kind == "category" and (pair := look_alikes(column.levels)):
            self._notes.merge(_LOOK_ALIKES, name, listing(map(quote, pair)))
        return column

    def _explain_words(self, column: Column, sample: list[str]) -> None:
        """Say why a column that is mostly digits holds no numbers."""
        digits = [
            cell
            for cell in sample
            if _MOSTLY_DIGITS.fullmatch(cell)
            and sum(map(str.isdecimal, cell)) >= sum(map(str.isalpha, cell))
        ]
        if len(digits) <= len(sample) / 2:
            return
        values = Numerals(pl.Series(digits)).resolve(self._style).values
        example = quote(digits[int(np.isnan(values).argmax())])
        template = "Read {} as words, because too many cells are neither numbers nor dates."
        # Codes and ranges are words on purpose, but cells such as 12k and <0.5 hold values.
        if column.kind == "text" and _share(digits, _ONE_NUMBER) > 0.5:
            template = WarningNote(f"{template} {_CORRECT_THEM}")
        self._notes.merge(template, column.name, f"such as {example}")

    def _as_numbers(
        self, name: str, cells: pl.Series, sample: list[str], forced: bool
    ) -> Column | None:
        if not forced and sample and _share(sample, _MAYBE_NUMBER) < _SIGNIFICANT_SHARE:
            return None
        numbers = Numerals(cells).resolve(self._style, self._options.percent)
        values = numbers.values
        values[cells.str.contains(_INFINITE).arg_true().to_numpy()] = np.inf
        if not self._accept(name, cells, values, "number", forced):
            return None
        for template, detail in numbers.notes:
            self._notes.merge(template, name, detail)
        self.signs[name] = numbers.signs
        self.decimal = self.decimal or numbers.mark
        if numbers.unit == "%":
            self._noted.add(name)
        if numbers.guessed:
            self.guessed.add(name)
        self.columns[name] = ColumnConventions(
            decimal=None if self._style.typed and numbers.mark == "." else numbers.mark,
            format="percent" if numbers.unit == "%" else "plain",
        )
        return replace(self.numbers(name, values), unit=numbers.unit)

    def _as_hours(
        self, name: str, cells: pl.Series, sample: list[str], forced: bool
    ) -> Column | None:
        if _share(sample, LOOKS_LIKE_TIME) < 0.5:
            return None
        values, findings = read_hours(cells, self._options.times, self._trained, self._dated)
        if not self._accept(name, cells, values, "number", forced=False):
            return None
        self._keep(name, findings)
        return Column(name, "number", values, unit="h")

    def _as_dates(
        self, name: str, cells: pl.Series, sample: list[str], forced: bool
    ) -> Column | None:
        digits = bool(DATE_NAME.fullmatch(name)) and _share(sample, _DIGITS_ONLY) > 0.9
        if not forced and not digits and _share(sample, LOOKS_LIKE_DATE) < _SIGNIFICANT_SHARE:
            return None
        years, findings = read_dates(
            cells, self._options, self.day_first, self._trained, digits or forced
        )
        if forced and np.isnan(years).all():
            years, findings = read_serial_days(cells), Findings()
        elif digits or forced:
            findings.decide(date_digits=max((len(c) for c in sample if c.isdecimal()), default=0))
        if not self._accept(name, cells, years, "date", forced):
            return None
        if digits and not forced:
            self._notes.merge("Read digits as year, month and day in {}.", name)
        self._keep(name, findings)
        self._dated = True
        if self.day_first is None and not findings.guessed:
            self.day_first = findings.conventions.day_first
        return Column(name, "date", years)

    def _keep(self, name: str, findings: Findings) -> None:
        self.columns[name] = findings.conventions
        if findings.guessed:
            self.guessed.add(name)
        for template in findings.notes:
            self._noted.add(name)
            self._notes.merge(template, name)

    def _accept(
        self, name: str, cells: pl.Series, values: Floats, kind: Kind, forced: bool
    ) -> bool:
        """Whether so few cells failed that the column is of this kind. If so, list them."""
        rows = np.flatnonzero(np.isnan(values) & cells.is_not_null().to_numpy())
        failed = cells.gather(rows)
        marked = is_other_marker(failed)
        strays = failed.filter(~marked)
        good = cells.count() - len(rows)
        # A lone kind of marker is a column with nothing in it, unless it is a tick.
        lone_marker = not good and not len(strays) and failed.n_unique() == 1
        vacant = lone_marker and failed[0] not in ("x", "X")
        if not forced and not vacant and not _are_few(strays, good):
            if good >= 0.3 * (good + len(strays)) and good > 1:
                doubt = WarningNote(
                    f"Read {{}} as words, although many cells are {kind}s. "
                    "If that is wrong, set the column's kind (--kind)."
                )
                self._notes.merge(doubt, name, f"{quote(strays[0])} is not")
                self._explained.add(name)
            return False
        for marker in failed.filter(marked).unique(maintain_order=True).head(3):
            self._notes.merge(f"Counted {quote(marker)} as missing in {{}}.", name)
        if len(strays):
            self._list_strays(name, strays, rows[~marked.to_numpy()], kind)
        return True

    def _list_strays(self, name: str, strays: pl.Series, rows: Ints, kind: Kind) -> None:
        distinct = strays.unique(maintain_order=True)
        places = [
            f"{quote(word)} in {numbered('row', (rows[(strays == word).to_numpy()] + 1).tolist())}"
            for word in distinct.head(MOST_LISTED)
        ]
        template = f"Cells that are not {kind}s count as missing in {{}}."
        # Cells such as <0.5 and 12k hold values, so the rows that remain are a biased sample.
        if distinct.str.contains("[0-9]").any():
            template = WarningNote(f"{template} {_CORRECT_THEM}")
        self._notes.merge(template, name, listing(places, len(distinct)))
        totals = [word for word in distinct.head(100) if is_total(word)]
        if totals:
            self.totals.update(rows[strays.is_in(totals).to_numpy()].tolist())

    def _keep_namibia(self, name: str, written: pl.Series, cells: pl.Series) -> pl.Series:
        """Among country or continent codes, NA is one of them."""
        if cells.null_count() == 0 or "na" in self.markers.added:
            return cells
        codes = (written == "NA").arg_true()
        if not len(codes) or not _REGION_NAME.search(name):
            return cells
        if not cells.str.contains("^[A-Z]{2,4}$").all():
            return cells
        self._notes.merge(
            "Kept NA as a code like the others in {}. If it is not, add it to the missing markers.",
            name,
        )
        return cells.clone().scatter(codes, "NA")


def _spread(cells: pl.Series) -> list[str]:
    """Cells from all over the column, less those that only say that a value is missing."""
    present = cells.drop_nulls()
    if len(present) > _CELLS_SAMPLED:
        # Seeded and random, since even steps could fall in with a pattern of the rows.
        rows = np.random.default_rng(0).integers(len(present), size=_CELLS_SAMPLED)
        present = present.gather(rows)
    return present.filter(~is_other_marker(present)).str.head(100).to_list()


def _share(sample: list[str], pattern: re.Pattern[str]) -> float:
    return sum(bool(pattern.fullmatch(cell)) for cell in sample) / max(len(sample), 1)


def _are_few(strays: pl.Series, good: int) -> bool:
    """Few in number, or outnumbered and few in kind, as “pending” and “<0.5” are."""
    if len(strays) <= good / 3:
        return good > 0
    words = strays.filter(~strays.str.contains("^[<>≤≥]"))
    return len(strays) < good and words.n_unique() <= 2
