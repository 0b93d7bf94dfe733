"""The cells of a table as they are read, block by block.

A column of plain numbers goes straight into its final array. Any other is kept as text, to be
interpreted once all of it is known. A column that stops being plain after its first rows is
`demoted`: its text is gone by then, so the caller reads the file again.
"""

from array import array
from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import polars as pl

from regviz.base.arrays import Floats, Mask
from regviz.base.limits import MAX_CELL_BYTES, require_memory
from regviz.data.reading.text.records import Record, oversized_cell
from regviz.data.reading.values.cells import Markers
from regviz.data.reading.values.numerals import LARGEST_EXACT, Numerals, Style

_CELLS_SURVEYED = 50_000
_MARKERS_SURVEYED = 1_000
_BYTES_PER_NUMBER = 8
# The text itself, and the working copies made in interpreting it.
_BYTES_PER_TEXT = 48


class Store:
    def __init__(
        self, width: int, style: Style, markers: Markers, as_text: Collection[int], place: str
    ) -> None:
        self.width = width
        self.style = style
        self.rows = 0
        self.demoted: set[int] = set()
        self.null_words: dict[int, str] = {}
        self._markers = markers
        self._as_text = as_text
        self._place = place
        self._numbers: dict[int, Floats] = {}
        self._texts: dict[int, list[pl.Series]] = {}
        self._capacity = 0
        self._first_rows: list[int] = []
        self._lines: list[Sequence[int]] = []

    @property
    def plain(self) -> Collection[int]:
        return self._numbers.keys()

    @property
    def mark(self) -> str | None:
        """The decimal mark of the plain columns. With None, they have held whole numbers only."""
        style = self.style
        return style.chosen or style.seen or ("." if style.delimiter == "," else None)

    def locate(self, row: int) -> str:
        """The line of the file that a row came from, in words."""
        piece = bisect_right(self._first_rows, row) - 1
        return f"{self._place} {self._lines[piece][row - self._first_rows[piece]]}"

    def lines(self) -> Iterator[int]:
        """Yield the line of the file that each row came from."""
        return chain.from_iterable(self._lines)

    @property
    def last_line(self) -> int:
        return self._lines[-1][-1]

    def first_texts(self) -> list[pl.Series]:
        """Return the first block of each column that is kept as text."""
        return [pieces[0] for pieces in self._texts.values() if pieces]

    def expect(self, rows: int) -> None:
        """Make room for so many rows. Pages that are never written cost nothing."""
        if rows <= self._capacity:
            return
        size = _BYTES_PER_NUMBER * len(self._numbers) + _BYTES_PER_TEXT * len(self._texts)
        require_memory((rows - self.rows) * size, "it", "Keep fewer rows or columns.")
        self._capacity = rows + rows // 4
        for index, old in self._numbers.items():
            self._numbers[index] = np.empty(self._capacity)
            self._numbers[index][: self.rows] = old[: self.rows]

    def add_records(self, records: Sequence[Record]) -> None:
        if records:
            columns = zip(*(record.cells for record in records), strict=True)
            stacked = pl.Series([cell for column in columns for cell in column], dtype=pl.String)
            self.add_text(stacked, [record.line for record in records])

    def add_text(self, stacked: pl.Series, lines: Sequence[int]) -> None:
        """Add stripped cells, given column after column: one series makes width cost nothing."""
        count = len(lines)
        self._check_lengths(stacked, lines)
        if not self.rows:
            self._survey(stacked, count)
        self.expect(self.rows + count)
        if self._numbers:
            values, sound = self._plain_values(stacked, count)
            for index in list(self._numbers):
                if not sound[index]:
                    self._demote(index)
                else:
                    self._numbers[index][self.rows : self.rows + count] = values[index]
        for index, pieces in self._texts.items():
            # A copy, since a slice would keep the text of every other column alive.
            pieces.append(stacked.slice(index * count, count) + "")
        self._advance(lines)

    def add_parsed(self, columns: Sequence[pl.Series], lines: Sequence[int]) -> bool:
        """Add columns whose plain numbers polars has parsed, unless their text needs a look."""
        count = len(lines)
        self.expect(self.rows + count)
        values = pl.DataFrame([columns[index] for index in self._numbers]).to_numpy().T
        if _may_be_rounded(values):
            return False
        for target, parsed in zip(self._numbers.values(), values, strict=True):
            target[self.rows : self.rows + count] = parsed
        for index in self._texts:
            self._check_lengths(columns[index], lines)
        for index, pieces in self._texts.items():
            pieces.append(columns[index])
        self._advance(lines)
        return True

    def take(self, index: int) -> Floats | pl.Series:
        """Hand over one finished column, and let go of it."""
        if index in self._texts:
            return pl.concat(self._texts.pop(index), rechunk=True)
        values = self._numbers.pop(index)
        values.resize(self.rows, refcheck=False)
        return values

    def _advance(self, lines: Sequence[int]) -> None:
        self._first_rows.append(self.rows)
        unbroken = lines[-1] - lines[0] == len(lines) - 1
        self._lines.append(range(lines[0], lines[-1] + 1) if unbroken else array("q", lines))
        self.rows += len(lines)

    def _demote(self, index: int) -> None:
        del self._numbers[index]
        self._texts[index] = []
        if self.rows:
            self.demoted.add(index)

    def _check_lengths(self, stacked: pl.Series, lines: Sequence[int]) -> None:
        long = (stacked.str.len_bytes() >= MAX_CELL_BYTES).arg_true()
        if len(long):
            raise oversized_cell(f"{self._place} {lines[long[0] % len(lines)]}")

    def _survey(self, stacked: pl.Series, count: int) -> None:
        """From the first rows: the file's decimal mark, and the columns that may be plain."""
        depth = min(count, max(_CELLS_SURVEYED // self.width, 5), 500)
        head = stacked.gather((np.arange(self.width)[:, None] * count + np.arange(depth)).ravel())
        numerals = Numerals(head)

        def counts(mask: Mask) -> Floats:
            return np.asarray(mask.reshape(self.width, depth).sum(axis=1), np.float64)

        missing = self._markers.is_missing(head).to_numpy()
        # A stray 1.2 among labels says nothing about how the numbers are written.
        numeric = counts(~np.isnan(numerals.values)) >= counts(~missing) / 2
        points, commas = counts(numerals.point) * numeric, counts(numerals.comma) * numeric
        # Each column has one vote, and a semicolon file breaks a tie in favour of the comma.
        balance = int(np.sign(commas - points).sum())
        if balance:
            self.style = replace(self.style, seen="," if balance > 0 else ".")
        elif points.any() and self.style.delimiter == ";":
            self.style = replace(self.style, seen=",")
        elif numeric.sum() > 1 and self.style.delimiter != ",":
            bare = head.filter(~np.isnan(numerals.values)).str.contains(r"^-?\d+,\d{3}$")
            self.style = replace(self.style, all_commas=bool(bare.all()))
        for index in range(self.width):
            if numeric[index] and index not in self._as_text:
                self._numbers[index] = np.empty(0)
            else:
                self._texts[index] = []
        # polars takes one marker a column. A block with another falls back to text, only slower.
        spelt_out = missing & (head != "").fill_null(False).to_numpy()
        for position in np.flatnonzero(spelt_out)[:_MARKERS_SURVEYED].tolist():
            self.null_words.setdefault(position // depth, head[position])

    def _plain_values(self, stacked: pl.Series, count: int) -> tuple[Floats, Mask]:
        """Every cell as a number, and for each column whether that says all there is to say."""
        pointed = stacked.str.replace(",", ".", literal=True) if self.mark == "," else stacked
        values = pointed.cast(pl.Float64, strict=False).to_numpy()
        odd = np.isnan(values)
        failed = np.flatnonzero(odd)
        odd[failed] = ~self._markers.is_missing(stacked.gather(failed)).to_numpy()
        # A whole number that lost digits needs a note, and an infinity a refusal.
        large = np.flatnonzero(np.abs(values) >= LARGEST_EXACT)
        exponent = stacked.gather(large).str.contains("[eE]").to_numpy()
        odd[large] = ~exponent | np.isinf(values[large])
        if self.mark != ".":
            odd |= stacked.str.contains(".", literal=True).fill_null(False).to_numpy()
        return values.reshape(self.width, count), ~odd.reshape(self.width, count).any(axis=1)


def _may_be_rounded(values: Floats) -> bool:
    low, high = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
    return bool(high >= LARGEST_EXACT or low <= -LARGEST_EXACT)
