"""Choosing a sheet of a workbook, and loading its cells as text that means what it shows."""

import io
import logging
import re
import zipfile
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import fastexcel
import polars as pl

from regviz.base.errors import RegvizError
from regviz.base.limits import require_memory
from regviz.base.tasks import checkpoint, interruptible
from regviz.data.reading.cell_range import column_number
from regviz.data.reading.formats.sheet_marks import Merge, is_chart, read_marks
from regviz.data.reading.notes import Notes, numbered, quote
from regviz.data.reading.packing import unpacked_bytes
from regviz.data.reading.text.records import Record
from regviz.data.reading.values.cells import VALUES, classify
from regviz.data.reading.values.percents import times_100
from regviz.data.reading.values.steps import fits_when_scaled
from regviz.data.table import suggest

# A time is stored as a moment soon after the calendar starts, which is in 1900 or in 1904.
_EARLY = r"^(?:1899|190[0-9])-\d\d-\d\d \d\d:"
_DAY = 86_400_000
PLACE = "sheet row"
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
_WAY_OUT = "Save the sheet as CSV."

# With no handler, Python would print the library's remark about each chart sheet.
logging.getLogger("calamine").addHandler(logging.NullHandler())


class Worksheet(NamedTuple):
    """One of a workbook's sheets, which have the `names`.

    `percent_columns` hold fractions that the sheet shows as percentages.
    The cells start in the first row, but after the `left` empty columns. `hidden` has the lines
    that the sheet hides, and `unsaved` has for each column those whose formula has no result.
    """

    name: str
    names: tuple[str, ...]
    cells: pl.DataFrame
    merges: Sequence[Merge] = ()
    percent_columns: Sequence[int] = ()
    left: int = 0
    hidden: frozenset[int] = frozenset()
    unsaved: Sequence[tuple[int, list[int]]] = ()

    def cropped(self, columns: slice) -> "Worksheet":
        """Return these columns of the sheet alone."""
        start, stop = (max(end - self.left, 0) for end in (columns.start, columns.stop))
        cells = self.cells[:, start:stop]
        kept = range(start, stop)
        return self._replace(
            cells=cells.rename({name: str(index) for index, name in enumerate(cells.columns)}),
            merges=[m._replace(column=m.column - start) for m in self.merges if m.column in kept],
            percent_columns=[index - start for index in self.percent_columns if index in kept],
            left=self.left + start,
            unsaved=[(index - start, lines) for index, lines in self.unsaved if index in kept],
        )

    def records(self) -> Iterator[Record]:
        for line, row in enumerate(self.cells.iter_rows(), 1):
            yield Record(line, list(row))

    def unmerged(self, start: int, notes: Notes) -> "Worksheet":
        """From the line `start` on, a merged cell is copied to each row of data that it spans."""
        merges = [merge for merge in self.merges if merge.top >= start - 1]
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
        return self._replace(cells=cells)


def _read_sheet(
    book: fastexcel.ExcelReader, content: bytes, name: str, rows: int | None
) -> Worksheet:
    def load(dtype: "fastexcel.DType") -> fastexcel.ExcelSheet:
        return book.load_sheet(name, header_row=None, skip_rows=0, n_rows=rows, dtypes=dtype)

    sheet = load("string")
    texts, names = sheet.to_polars(), tuple(book.sheet_names)
    if texts.is_empty():
        return Worksheet(name, names, texts)
    height, left = len(texts), sheet.selected_columns[0].absolute_index
    floats = pl.concat(load("float").to_polars().get_columns())
    stacked = pl.DataFrame({"text": pl.concat(texts.get_columns()), "number": floats})
    # The library's text has nine decimals at most, so numbers are taken from a second reading.
    text, number = pl.col("text"), pl.col("number")
    rounded = text.cast(pl.Float64, strict=False) != number
    exact = pl.when(rounded).then(number.cast(pl.String)).otherwise(text).str.strip_chars()
    cells = stacked.select(exact.str.strip_suffix(" 00:00:00").fill_null("")).to_series()
    columns = [cells.slice(i * height, height) for i in range(texts.width)]
    marks = read_marks(content, name)
    unsaved = []
    for place, uncomputed in marks.unsaved.items():
        uncomputed = [row for row in uncomputed if row < height]
        if uncomputed and 0 <= (index := place - left) < len(columns):
            columns[index] = columns[index].clone().scatter(uncomputed, "#N/A")
            unsaved.append((index, [row + 1 for row in uncomputed]))
    early = stacked["text"].str.contains(_EARLY).arg_true() // height
    if len(early):
        durations = load("duration").to_polars()
        for index in early.unique():
            elapsed = marks.elapsed.get(index + left)
            columns[index] = _with_times(columns[index], durations[:, index], elapsed)
    for place, times in marks.times.items():
        loaded = {row: time for row, time in times.items() if row < height}
        if loaded and 0 <= (index := place - left) < len(columns):
            columns[index] = columns[index].clone().scatter(list(loaded), list(loaded.values()))
    percent_columns = []
    for place, shown in marks.percent.items():
        if 0 <= (index := place - left) < len(columns):
            numbers = floats.slice(index * height, height)
            shown = shown.filter((shown < height) & ~shown.is_in(marks.unsaved.get(place, [])))
            shown = shown.filter(numbers.gather(shown).is_not_null())
            if _mixes_scales(columns[index], numbers, shown):
                signed = pl.Series(times_100(numbers.gather(shown).to_numpy())).cast(pl.String)
                signed = signed.str.strip_suffix(".0") + "%"
                columns[index] = columns[index].clone().scatter(shown, signed)
            elif len(shown) > numbers.count() / 2:
                percent_columns.append(index)
    merges = tuple(
        Merge(column - left, top, min(bottom, height - 1))
        for column, top, bottom in marks.merges
        if 0 <= column - left < len(columns) and 0 <= top < min(bottom, height - 1)
    )
    frame = pl.DataFrame({str(index): column for index, column in enumerate(columns)})
    hidden = frozenset(row + 1 for rows in marks.hidden for row in rows[:height] if row < height)
    return Worksheet(name, names, frame, merges, percent_columns, left, hidden, unsaved)


def _with_times(cells: pl.Series, durations: pl.Series, elapsed: pl.Series | None) -> pl.Series:
    """With hours, minutes and seconds for those of the moments that are times or durations."""
    length = durations.dt.total_milliseconds()
    early = length.filter(length < 3660 * _DAY)
    # Real dates of 1900 run on into later years, or are whole days that cover months.
    days_only = (early % _DAY == 0).all() and (early > 59 * _DAY).any()
    all_times = len(early) > length.count() / 2 and (early < 366 * _DAY).all() and not days_only
    is_time = length < 366 * _DAY if all_times else cells.str.starts_with("1899-12-3")
    is_time = (is_time & length.is_not_null()).fill_null(False)
    if elapsed is not None:
        is_time = is_time.scatter(elapsed.filter(elapsed < len(cells)), True) & length.is_not_null()
    size = pl.col("length").abs()

    def digits(number: pl.Expr, width: int) -> pl.Expr:
        return number.cast(pl.String).str.zfill(width)

    clock = pl.format(
        "{}{}:{}:{}.{}",
        pl.when(pl.col("length") < 0).then(pl.lit("-")).otherwise(pl.lit("")),
        digits(size // 3_600_000, 2),
        digits(size // 60_000 % 60, 2),
        digits(size // 1000 % 60, 2),
        digits(size % 1000, 3),
    ).str.strip_suffix(".000")
    return length.to_frame("length").select(pl.when(is_time).then(clock).otherwise(cells))[:, 0]


def _mixes_scales(cells: pl.Series, numbers: pl.Series, shown: pl.Series) -> bool:
    """Whether the other cells have 15% or 15 where those `shown` as percentages have 0.15."""
    if shown.is_empty():
        return False
    # Numbers above the first percentage may be headings, such as years.
    others = numbers.clone().scatter(shown, None).slice(max(shown[0] - 1, 0))
    if others.count() == 1 and others[0] is not None:
        others = others.clear()
    fractions = numbers.gather(shown).to_numpy()
    return bool(cells.str.contains(r"^[-+−]?[0-9.,]+\s?%$").any()) or fits_when_scaled(
        fractions, 100, others.to_numpy()
    )


@lru_cache(maxsize=4)
def load_head(path: Path, stamp: tuple[int, int], wanted: str | None, rows: int) -> Worksheet:
    """Remembered, because even its first rows cost a whole sheet, and a preview asks often."""
    return load_sheet(path, wanted, rows)


def load_sheet(
    path: Path, wanted: str | None, rows: int | None, usual: str | None = None
) -> Worksheet:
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

    def load() -> Worksheet:
        book = fastexcel.read_excel(content)
        names = tuple(book.sheet_names)
        if wanted is not None:
            name = _named(names, wanted)
        elif usual is not None and usual in names:
            name = usual
        else:
            name = _first_with_table(book, content)
        return _read_sheet(book, content, name, rows)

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
