"""The cells of a sheet as text that means what the sheet shows."""

from typing import NamedTuple

import fastexcel
import polars as pl

from regviz.data.reading.formats.sheet_marks import Merge, read_marks
from regviz.data.reading.values.percents import times_100
from regviz.data.reading.values.steps import fits_when_scaled

# A time is stored as a moment soon after the calendar starts, which is in 1900 or in 1904.
_EARLY = r"^(?:1899|190[0-9])-\d\d-\d\d \d\d:"
_DAY = 86_400_000


class SheetText(NamedTuple):
    """`percent_columns` hold fractions that the sheet shows as percentages.

    The cells start in the first row, but after the `left` empty columns. `hidden` has the lines
    that the sheet hides, and `unsaved` has for each column those whose formula has no result.
    """

    cells: pl.DataFrame
    merges: tuple[Merge, ...] = ()
    percent_columns: tuple[int, ...] = ()
    left: int = 0
    hidden: frozenset[int] = frozenset()
    unsaved: tuple[tuple[int, list[int]], ...] = ()

    def cropped(self, columns: slice) -> "SheetText":
        """Return these columns of the sheet alone."""
        start, stop = (max(end - self.left, 0) for end in (columns.start, columns.stop))
        cells = self.cells[:, start:stop]
        kept = range(start, stop)
        return SheetText(
            cells.rename({name: str(index) for index, name in enumerate(cells.columns)}),
            tuple(m._replace(column=m.column - start) for m in self.merges if m.column in kept),
            tuple(index - start for index in self.percent_columns if index in kept),
            self.left + start,
            self.hidden,
            tuple((index - start, lines) for index, lines in self.unsaved if index in kept),
        )


def sheet_text(
    book: fastexcel.ExcelReader, content: bytes, name: str, rows: int | None
) -> SheetText:
    def load(dtype: "fastexcel.DType") -> fastexcel.ExcelSheet:
        return book.load_sheet(name, header_row=None, skip_rows=0, n_rows=rows, dtypes=dtype)

    sheet = load("string")
    texts = sheet.to_polars()
    if texts.is_empty():
        return SheetText(texts)
    height, left = len(texts), sheet.selected_columns[0].absolute_index
    stacked = pl.DataFrame(
        {
            "text": pl.concat(texts.get_columns()),
            "number": pl.concat(load("float").to_polars().get_columns()),
        }
    )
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
            numbers = stacked["number"].slice(index * height, height)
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
    return SheetText(frame, merges, tuple(percent_columns), left, hidden, tuple(unsaved))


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
