"""Cells to a table, either as written or finished with names, kinds, identifiers and notes."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from regviz.base.arrays import Floats
from regviz.base.errors import RegvizError
from regviz.base.tasks import checkpoint, interruptible
from regviz.data.reading.layout.doubtful import range_question
from regviz.data.reading.layout.header import Header, distinct_names
from regviz.data.reading.layout.search import NO_ROWS, FirstRecords, Layout, find_layout
from regviz.data.reading.missing_codes import find_codes
from regviz.data.reading.notes import Notes, quote
from regviz.data.reading.options import ReadOptions
from regviz.data.reading.store import Store
from regviz.data.reading.text.records import Record
from regviz.data.reading.totals import find_totals
from regviz.data.reading.values.columns import DATE_NAME, Interpreter
from regviz.data.reading.values.dates import proven_order
from regviz.data.reading.values.numerals import Style
from regviz.data.reading.values.vocabulary import FIRST_YEAR, LAST_YEAR
from regviz.data.reading.values.words import as_series
from regviz.data.table import Column, Doubt, Kind, ReadingQuestion, Suspicion, Table, suggest

# Reading the cells takes this share of the progress bar, and interpreting them the rest.
READING_SHARE = 0.9
# Up to this many cells are interpreted before anyone could want to cancel.
_QUICK_ROWS = 200_000
_ID_NAME = re.compile(
    r"(?i:(?:.*[ _.-])?(?:id|uuid|guid)|id[ _.-].*|row[ _.]?(?:id|names?))|.*[a-z]I[dD]"
)
_COUNTER_NAME = re.compile(r"(?i)index|idx|row(?:[ _.]?n[a-z]*)?|obs|#|n[or]\.|nr|level_0")
# What pandas, readr and Arrow call a column that had no name.
_NO_NAME = re.compile(r"|Unnamed: 0(?:\.\d)?|\.\.\.1|__index_level_0__")


def in_row(row: int) -> str:
    return f"row {row + 1}"


@dataclass(frozen=True, eq=False)
class Written:
    """A table whose cells are still text, or have a Parquet type. `notes` are on the layout."""

    name: str
    cells: dict[str, pl.Series]
    units: dict[str, str | None]
    style: Style
    notes: tuple[str, ...] = ()
    locate: Callable[[int], str] = in_row
    doubts: tuple[Doubt, ...] = ()

    def texts(self) -> list[pl.Series]:
        """Every column as text that loses nothing. An empty cell is an empty string."""
        return [_as_text(cells).fill_null("") for cells in self.cells.values()]


def _as_text(cells: pl.Series) -> pl.Series:
    dtype = cells.dtype
    if dtype.is_nested():
        return pl.Series([c if c is None else str(c) for c in cells.to_list()], dtype=pl.String)
    if dtype == pl.Binary:
        return cells.bin.encode("hex")
    if dtype == pl.Duration:
        return cells.dt.to_string("iso")
    if dtype == pl.Time:
        return cells.dt.to_string("%H:%M:%S%.f")
    if isinstance(dtype, pl.Datetime):
        return cells.dt.to_string("%Y-%m-%d %H:%M:%S%.f" + ("%:z" if dtype.time_zone else ""))
    return cells.cast(pl.String)


def chosen_kinds(names: Sequence[str], options: ReadOptions) -> dict[str, Kind]:
    for name, _ in options.kinds:
        if name not in names:
            raise RegvizError(
                f"it has no column {quote(name)} to set the kind of. {suggest(name, names)}"
            )
    return dict(options.kinds)


class TextCells(ABC):
    """Lines of cells in which the table has to be found: a text file, or a sheet.

    `detected` gathers the options in effect as they become known, even if reading then fails.
    After reading, `question` is what must be asked about the table as a whole, if anything.
    """

    detected: ReadOptions
    sheets: tuple[str, ...] = ()
    question: ReadingQuestion | None = None
    _options: ReadOptions
    _reads_to_end: bool
    # The empty columns at the left of a sheet, which its records leave out.
    _margin = 0

    @abstractmethod
    def cells(self, first: int, count: int) -> list[Record]:
        """Return so many records as they stand, from the line `first` on."""

    @abstractmethod
    def _first_records(self, notes: Notes) -> FirstRecords:
        """Return the records in which the layout is looked for."""

    @abstractmethod
    def _rows(self, layout: Layout, as_text: set[int], notes: Notes) -> Store:
        """Read the rows, and keep the text of the columns `as_text`."""

    def read(self, name: str) -> Table:
        notes, options = Notes(), self._options
        header, names, store = self._table(notes, all_text=False)
        kinds = dict(options.kinds)
        interpreter = Interpreter(options, store.style, notes, store.locate)
        if options.day_first is None:
            orders = set(map(proven_order, store.first_texts())) - {None}
            interpreter.day_first = orders.pop() if len(orders) == 1 else None
        columns = []
        for index, label in enumerate(names):
            checkpoint(READING_SHARE + (1 - READING_SHARE) * index / len(names))
            cells = store.take(index)
            if isinstance(cells, pl.Series):
                interpret = partial(interpreter.text, label, cells, kinds.get(label))
                column = interruptible(interpret) if len(cells) > _QUICK_ROWS else interpret()
            else:
                column = interpreter.numbers(label, cells)
            if label not in kinds and _is_empty(column):
                column = replace(column, kind="text")
            # A unit in the cells, such as hours for 12:30, is the one that the values are in.
            columns.append(replace(column, unit=column.unit or header.units[index]))
        written = header.names if header.line else names
        kept = _without_margins(header.names, lambda i: _is_empty(columns[i]), store.style)
        table = finish(name, columns[kept], written[kept], notes, interpreter)
        self.detected = replace(
            self.detected, decimal=interpreter.decimal or ".", day_first=interpreter.day_first
        )
        return table

    def written(self, name: str) -> Written:
        notes = Notes()
        header, names, store = self._table(notes, all_text=True)
        cells = [pl.Series(store.take(index)) for index in range(len(names))]
        kept = _without_margins(header.names, lambda i: not (cells[i] != "").any(), store.style)
        by_name = dict(zip(names[kept], cells[kept], strict=True))
        units = dict(zip(names, header.units, strict=True))
        return Written(name, by_name, units, store.style, notes.sentences(), store.locate)

    def _table(self, notes: Notes, all_text: bool) -> tuple[Header, list[str], Store]:
        """Return the header, the distinct names of the columns, and their cells."""
        options, sample = self._options, self._first_records(notes)
        layout = find_layout(sample, options, notes)
        self.detected = replace(self.detected, header_row=layout.header.line)
        names = distinct_names(layout.header.names, renamed := Notes())
        kinds = {} if all_text else chosen_kinds(names, options)
        # The text of these columns matters even if it is all plain numbers.
        as_text = {
            index
            for index, name in enumerate(names)
            if all_text or kinds.get(name, "number") != "number" or DATE_NAME.fullmatch(name)
        }
        store = self._rows(layout, as_text, notes)
        if not store.rows:
            raise RegvizError(NO_ROWS)
        if options.header_row is None and options.range is None:
            last = store.last_line if self._reads_to_end else None
            self.question = range_question(layout, sample, last, self._margin) or self.question
        notes.extend(renamed)
        return layout.header, names, store


def finish(
    name: str,
    columns: Sequence[Column],
    written: Sequence[str],
    notes: Notes,
    interpreter: Interpreter,
) -> Table:
    """Mark identifiers by the names as `written`, and point out suspicious rows."""
    columns = [
        replace(column, identifier=True) if _is_identifier(column, written[i], i) else column
        for i, column in enumerate(columns)
    ]
    suspicions = find_suspicions(columns, interpreter.totals)
    for suspicion in suspicions:
        notes.add(suspicion.note)
    said, conventions = notes.sentences(), interpreter.conventions()
    doubted, others = notes.doubted(), tuple(notes.other_tables)
    doubts = interpreter.doubts(columns)
    return Table(
        name, tuple(columns), said, tuple(suspicions), doubted, conventions, others, doubts
    )


def find_suspicions(columns: Sequence[Column], labelled: Collection[int]) -> list[Suspicion]:
    """Return the rows that may be no observations. The `labelled` rows are called totals."""
    return [*find_totals(columns, labelled), *find_codes(columns)]


def _is_empty(column: Column) -> bool:
    # The first cell spares most columns the count.
    return bool(np.isnan(column.values[0])) and not column.valid


def _without_margins(names: Sequence[str], is_empty: Callable[[int], bool], style: Style) -> slice:
    """A delimiter at the end of every line closes the row, and bars may open it too."""
    stop = len(names)
    while stop > 1 and not names[stop - 1] and is_empty(stop - 1):
        stop -= 1
    opened = style.delimiter == "|" and stop > 1 and not names[0] and is_empty(0)
    return slice(int(opened), stop)


def _is_identifier(column: Column, written: str, position: int) -> bool:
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
