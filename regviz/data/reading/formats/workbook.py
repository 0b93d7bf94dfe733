"""Excel and OpenDocument workbooks. A sheet is searched for its table just as a text file is."""

import io
import logging
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from pathlib import Path

import fastexcel
import polars as pl

from regviz.base.errors import RegvizError
from regviz.base.limits import require_memory
from regviz.base.tasks import checkpoint, interruptible
from regviz.data.reading.assembly import READING_SHARE, assemble, needing_text
from regviz.data.reading.formats.sheet_marks import column_number, is_chart
from regviz.data.reading.formats.sheet_text import SheetText, sheet_text
from regviz.data.reading.layout.search import FirstRecords, Layout, find_layout
from regviz.data.reading.layout.shape import take_sample
from regviz.data.reading.layout.sieve import Sieve
from regviz.data.reading.notes import Notes, listing, numbered, quote
from regviz.data.reading.options import ReadOptions
from regviz.data.reading.store import Store
from regviz.data.reading.text.records import Record
from regviz.data.reading.values.cells import VALUES, classify
from regviz.data.reading.values.markers import Markers
from regviz.data.reading.values.numerals import Style
from regviz.data.reading.written import Written, from_store
from regviz.data.table import Table, suggest

_DAMAGED = "the workbook is damaged, cut short or locked by a password. Save it again."
_HEAD_ROWS = 2_000
_CELLS_AT_ONCE = 200_000
# The library holds a sheet as a full rectangle, however few of its cells are used.
_BYTES_PER_CELL = 64
_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="(?:\w+:)?([A-Z]{1,3})(\d+)"')
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d+)"[^>]*(?<!/)>')
_ODS_INDENT = re.compile(rb"(?<=>)\s+(?=<table:(?:covered-)?table-cell|</table:table-row>)")
_PLACE = "sheet row"
_WAY_OUT = "Save the sheet as CSV."

# With no handler, Python would print the library's remark about each chart sheet.
logging.getLogger("calamine").addHandler(logging.NullHandler())


@dataclass(frozen=True)
class _Sheet:
    name: str
    names: tuple[str, ...]
    text: SheetText

    @property
    def cells(self) -> pl.DataFrame:
        return self.text.cells

    def records(self) -> Iterator[Record]:
        for line, row in enumerate(self.cells.iter_rows(), 1):
            yield Record(line, list(row))

    def unmerged(self, start: int, notes: Notes) -> "_Sheet":
        """From the line `start` on, a merged cell is copied to each row of data that it spans."""
        merges = [merge for merge in self.text.merges if merge.top >= start - 1]
        if not merges:
            return self
        filled = self.cells.select(pl.any_horizontal(pl.all() != "")).to_series().to_numpy()
        columns = {merge.column: self.cells[:, merge.column].to_list() for merge in merges}
        lines = set()
        for column, top, bottom in merges:
            for row in range(top + 1, bottom + 1):
                if filled[row] and columns[column][top] and not columns[column][row]:
                    columns[column][row] = columns[column][top]
                    lines.add(row + 1)
        if lines:
            notes.add(f"Copied merged cells down to {numbered(_PLACE, sorted(lines))}.")
        cells = self.cells.with_columns(pl.Series(str(i), column) for i, column in columns.items())
        return replace(self, text=self.text._replace(cells=cells))


class Workbook:
    """Unless the options name a sheet, the `usual` one is read if the workbook has it."""

    def __init__(
        self, path: Path, options: ReadOptions, head_only: bool, usual: str | None = None
    ) -> None:
        self._options = options
        if head_only:
            status = path.stat()
            stamp = (status.st_mtime_ns, status.st_size)
            # In large steps, so that most changes of the header row find the sheet in the cache.
            rows = _HEAD_ROWS * (1 + round((options.header_row or 0) / _HEAD_ROWS))
            self._sheet = _load_head(path, stamp, options.sheet, rows)
        else:
            self._sheet = _load(path, options.sheet, None, usual)
        self.sheets = self._sheet.names
        self.detected = replace(options, delimiter=None, encoding=None, sheet=self._sheet.name)

    def raw(self, count: int) -> list[str]:
        records = islice(self._sheet.records(), count)
        return ["\t".join(record.cells).replace("\n", " ").rstrip() for record in records]

    def read(self, name: str) -> Table:
        notes, options = Notes(), self._options
        layout = self._layout(notes)
        store = self._rows(layout, needing_text(layout, options), notes)
        # A sheet is remembered by its name, since another workbook may have it in another place.
        given = replace(options, sheet=options.sheet and self._sheet.name)
        table, decimal, day_first = assemble(name, layout, store, given, notes)
        self.detected = replace(self.detected, decimal=decimal, day_first=day_first)
        return table

    def written(self, name: str) -> Written:
        notes = Notes()
        layout = self._layout(notes)
        store = self._rows(layout, set(range(layout.width)), notes)
        written = from_store(name, layout, store, notes)
        shown = self._sheet.text.percent_columns
        names = tuple(label for index, label in enumerate(written.cells) if index in shown)
        return replace(written, style=replace(written.style, percent_columns=names))

    def _layout(self, notes: Notes) -> Layout:
        options, sheet = self._options, self._sheet
        if options.sheet is None and len(self.sheets) > 1:
            others = listing(quote(other) for other in self.sheets if other != sheet.name)
            notes.add(f"Read the sheet {quote(sheet.name)}. The workbook also has {others}.")
        above = (options.header_row or 1) - 1
        sample = FirstRecords(take_sample(islice(sheet.records(), above, None)), place=_PLACE)
        layout = find_layout(sample, options.header_row, notes)
        self.detected = replace(self.detected, header_row=layout.header.line)
        return layout

    def _rows(self, layout: Layout, as_text: set[int], notes: Notes) -> Store:
        options, sheet = self._options, self._sheet.unmerged(layout.start, notes)
        while True:
            style = Style(options.decimal, typed=True)
            store = Store(layout.width, style, Markers(options.missing), as_text, _PLACE)
            sieve = Sieve(layout, _PLACE)
            records = islice(sheet.records(), layout.start - 1, None)
            while batch := list(islice(records, _CELLS_AT_ONCE // layout.width)):
                checkpoint(READING_SHARE * batch[0].line / len(sheet.cells))
                store.add_records(sieve.sift(batch))
            if not store.demoted:
                break
            as_text |= store.demoted
        sieve.report(notes)
        return store


@lru_cache(maxsize=4)
def _load_head(path: Path, stamp: tuple[int, int], wanted: str | None, rows: int) -> _Sheet:
    """Remembered, because even its first rows cost a whole sheet, and a preview asks often."""
    return _load(path, wanted, rows)


def _load(path: Path, wanted: str | None, rows: int | None, usual: str | None = None) -> _Sheet:
    require_memory(path.stat().st_size, "reading it", _WAY_OUT)
    # As bytes, so that the content decides the format and not the file's suffix.
    content = interruptible(path.read_bytes)
    try:
        # Excel keeps the theme of an .xls file in a ZIP archive, which `is_zipfile` also finds.
        if content.startswith(b"PK") and zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                _require_room(archive)
                content = _without_indents(archive) or content
    except (RuntimeError, UnicodeError):
        # How zipfile reports a password, or a version, method or name that makes no sense.
        raise RegvizError(_DAMAGED) from None

    def load() -> _Sheet:
        book = fastexcel.read_excel(content)
        names = tuple(book.sheet_names)
        if wanted is not None:
            name = _named(names, wanted)
        else:
            name = (
                usual if usual is not None and usual in names else _first_with_table(book, content)
            )
        return _Sheet(name, names, sheet_text(book, content, name, rows))

    try:
        return interruptible(load)
    except fastexcel.FastExcelError:
        raise RegvizError(_DAMAGED) from None


def _without_indents(archive: zipfile.ZipFile) -> bytes | None:
    """Gnumeric indents the cells of an .ods file, and fastexcel refuses white space there."""
    if "content.xml" not in archive.namelist():
        return None
    xml, indents = _ODS_INDENT.subn(b"", archive.read("content.xml"))
    if not indents:
        return None
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as copy:
        for name in dict.fromkeys(archive.namelist()):
            copy.writestr(name, xml if name == "content.xml" else archive.read(name))
    return packed.getvalue()


def _named(names: tuple[str, ...], wanted: str) -> str:
    if wanted in names:
        return wanted
    for name in names:
        if name.strip().casefold() == wanted.strip().casefold():
            return name
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise RegvizError(f"it has no sheet {quote(wanted)}. {suggest(wanted, names)}")


def _first_with_table(book: fastexcel.ExcelReader, content: bytes) -> str:
    """Pass over charts, cover sheets, contents and notes, which published workbooks put first."""
    if not book.sheet_names:
        raise RegvizError(_DAMAGED)
    if len(book.sheet_names) == 1:
        return book.sheet_names[0]
    best, most = book.sheet_names[0], -1
    for name in book.sheet_names:
        try:
            sheet = book.load_sheet(name, header_row=None, n_rows=100, dtypes="string")
        except fastexcel.FastExcelError:
            # A chart has a tab but no cells.
            continue
        if sheet.visible != "visible" or not sheet.width or is_chart(content, name):
            continue
        rows = sheet.to_polars().rows()
        counts = [sum(classify(cell or "") in VALUES for cell in row[:50]) for row in rows]
        if sum(count > 1 for count in counts) > 1:
            return name
        # Failing a clear table, a later sheet must have far more values to displace an earlier one.
        score = sum(counts) if sum(counts) > 1 else 0
        if score > 2 * most:
            best, most = name, score
    return best


def _require_room(archive: zipfile.ZipFile) -> None:
    """Refuse from the archive's index and the sheets' stated sizes, before anything is unpacked."""
    members = archive.infolist()
    if not any(m.filename.startswith("xl/") or m.filename == "content.xml" for m in members):
        raise RegvizError("it is a ZIP archive, not a workbook. Unpack it and open the table.")
    require_memory(sum(member.file_size for member in members), "unpacking it", _WAY_OUT)
    for member in members:
        if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", member.filename):
            continue
        with archive.open(member) as stream:
            stated = _extent(_DIMENSION.findall(stream.read(4096)))
        # Formatting alone can stretch the stated size, so a large one is checked cell by cell.
        if not stated or stated * _BYTES_PER_CELL > 20 * member.file_size + 2**26:
            cells = _extent(_FILLED_CELL.findall(archive.read(member)))
            require_memory(cells * _BYTES_PER_CELL, "its largest sheet", _WAY_OUT)


def _extent(references: list[tuple[bytes, bytes]]) -> int:
    """The cells in the rectangle from A1 that holds all of these, each as letters and a row."""
    if not references:
        return 0
    columns = max(map(column_number, {letters for letters, _ in references}))
    return columns * max(int(row) for _, row in references)
