"""Choosing a sheet of a workbook, and loading its cells as text."""

import io
import logging
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import fastexcel
import polars as pl

from regviz.base.errors import RegvizError
from regviz.base.limits import require_memory
from regviz.base.tasks import checkpoint, interruptible
from regviz.data.reading.cell_range import column_number
from regviz.data.reading.formats.sheet_marks import is_chart
from regviz.data.reading.formats.sheet_text import SheetText, sheet_text
from regviz.data.reading.notes import Notes, numbered, quote
from regviz.data.reading.packing import unpacked_bytes
from regviz.data.reading.text.records import Record
from regviz.data.reading.values.cells import VALUES, classify
from regviz.data.table import suggest

_DAMAGED = "the workbook is damaged, cut short or locked by a password. Save it again."
# The library holds a sheet as a full rectangle, however few of its cells are used.
_BYTES_PER_CELL = 64
_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="(?:\w+:)?([A-Z]{1,3})(\d+)"')
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d+)"[^>]*(?<!/)>')
_ODS_INDENT = re.compile(rb"(?<=>)\s+(?=<table:(?:covered-)?table-cell|</table:table-row>)")
# The error values that Excel has gained since 2007, such as #SPILL!.
_NEW_ERROR = re.compile(
    rb'( t="e"[^>]*>(?:\s*<(?:\w+:)?f\b[^>]*?(?:/>|>[^<]*<[^>]*>))?\s*<(?:\w+:)?v>)'
    rb"(?!#(?:DIV/0!|N/A|NAME\?|NULL!|NUM!|REF!|VALUE!)<)[^<]*"
)
_WORKSHEET = re.compile(r"xl/worksheets/[^/]+\.xml")
PLACE = "sheet row"
_WAY_OUT = "Save the sheet as CSV."

# With no handler, Python would print the library's remark about each chart sheet.
logging.getLogger("calamine").addHandler(logging.NullHandler())


@dataclass(frozen=True)
class LoadedSheet:
    name: str
    names: tuple[str, ...]
    text: SheetText

    @property
    def cells(self) -> pl.DataFrame:
        return self.text.cells

    def records(self) -> Iterator[Record]:
        for line, row in enumerate(self.cells.iter_rows(), 1):
            yield Record(line, list(row))

    def unmerged(self, start: int, notes: Notes) -> "LoadedSheet":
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
            notes.add(f"Copied merged cells down to {numbered(PLACE, sorted(lines))}.")
        cells = self.cells.with_columns(pl.Series(str(i), column) for i, column in columns.items())
        return replace(self, text=self.text._replace(cells=cells))


@lru_cache(maxsize=4)
def load_head(path: Path, stamp: tuple[int, int], wanted: str | None, rows: int) -> LoadedSheet:
    """Remembered, because even its first rows cost a whole sheet, and a preview asks often."""
    return load_sheet(path, wanted, rows)


def load_sheet(
    path: Path, wanted: str | None, rows: int | None, usual: str | None = None
) -> LoadedSheet:
    # As bytes, so that the content decides the format and not the file's suffix.
    content = unpacked_bytes(path, _WAY_OUT)
    try:
        # Excel keeps the theme of an .xls file in a ZIP archive, which `is_zipfile` also finds.
        if content.startswith(b"PK") and zipfile.is_zipfile(io.BytesIO(content)):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                _require_room(archive)
                content = _repaired(archive) or content
    except (RuntimeError, UnicodeError):
        # How zipfile reports a password, or a version, method or name that makes no sense.
        raise RegvizError(_DAMAGED) from None

    def load() -> LoadedSheet:
        book = fastexcel.read_excel(content)
        names = tuple(book.sheet_names)
        if wanted is not None:
            name = _named(names, wanted)
        else:
            name = (
                usual if usual is not None and usual in names else _first_with_table(book, content)
            )
        return LoadedSheet(name, names, sheet_text(book, content, name, rows))

    try:
        return interruptible(load)
    except fastexcel.FastExcelError:
        raise RegvizError(_DAMAGED) from None


def _repaired(archive: zipfile.ZipFile) -> bytes | None:
    """Return a copy without what fastexcel refuses, or None if there is nothing of the kind.

    That is a new error value, and the white space with which Gnumeric indents an .ods file.
    """
    repairs = {}
    for name in archive.namelist():
        checkpoint()
        if name == "content.xml":
            xml, count = _ODS_INDENT.subn(b"", archive.read(name))
        elif _WORKSHEET.fullmatch(name):
            xml, count = _NEW_ERROR.subn(rb"\1#N/A", archive.read(name))
        else:
            continue
        if count:
            repairs[name] = xml
    if not repairs:
        return None
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as copy:
        for name in dict.fromkeys(archive.namelist()):
            copy.writestr(name, repairs.get(name) or archive.read(name))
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
        if not _WORKSHEET.fullmatch(member.filename):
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
