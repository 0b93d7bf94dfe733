"""What a spreadsheet's cell holds where the file has a percentage, a time or a level."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from regviz.base.errors import RegvizError
from regviz.data.conventions import Conventions, Format
from regviz.data.dates import EPOCH_YEAR, SECONDS_PER_DAY, SECONDS_PER_YEAR

DAYS_PER_YEAR = round(SECONDS_PER_YEAR / SECONDS_PER_DAY, 4)
# A spreadsheet's number for 1 January 1970.
EPOCH_SERIAL = 25_569
# The calendar repeats every 400 years. Excel's DATE would add 1900 to an earlier year.
_YEARS_AHEAD, _DAYS_AHEAD = 2000, 5 * 146_097
_BARE_NUMBER = r"[-+(]?[$€£¥]?[-0-9.,]+(?:[eE][-+]?[0-9]+)?(?: ?[€£¥])?\)?"


class CellUnits(NamedTuple):
    """The model's number is `factor` times the cell's."""

    factor: int
    words: str


SCALES: dict[Format, CellUnits] = {
    "percent": CellUnits(100, "a percentage"),
    "time": CellUnits(24, "a time"),
    # A spreadsheet takes 55:00 for 55 hours, and 0:30 for the start of the first day.
    "minutes": CellUnits(24, "a time with its hours, such as 0:55:00"),
    "overnight": CellUnits(24, "a time that goes on past midnight, such as 24:30"),
    "duration": CellUnits(SECONDS_PER_DAY, "a duration"),
    "boolean": CellUnits(1, "TRUE or FALSE"),
}


def day_number(cell: str, digits: int) -> str:
    """For a cell that holds a date, or a number of so many `digits` that spells one: 20240131."""
    year, month, day = (
        f"MID({cell},{start},{length})" if start < digits else "1"
        for start, length in ((1, 4), (5, 2), (7, 2))
    )
    clock = ((9, 24), (11, 24 * 60), (13, SECONDS_PER_DAY))
    time = "".join(f"+MID({cell},{start},2)/{parts}" for start, parts in clock if start < digits)
    spelt = f"{cell}<10000" if digits == 4 else f"{cell}>=100000"
    return f"IF({spelt},DATE({year}+{_YEARS_AHEAD},{month}+0,{day}+0)-{_DAYS_AHEAD}{time},{cell})"


class Converted(NamedTuple):
    """What a spreadsheet makes of a level such as 2.50, 15%, 6:30, 2024-01-31 or true."""

    value: float | str
    rounded: bool = False
    """Whether the spreadsheet's own arithmetic may give other last digits."""
    shared: bool = False
    """Whether another level becomes the same value, as 01 and 1 do."""


def converted_levels(levels: Sequence[str], conventions: Conventions) -> dict[str, Converted]:
    cells = {level: cell for level in levels if (cell := _converted(level, conventions))}
    counts = Counter(cell.value for cell in cells.values())
    return {level: cell._replace(shared=counts[cell.value] > 1) for level, cell in cells.items()}


def _converted(level: str, conventions: Conventions) -> Converted | None:
    if level.lower() in ("true", "false"):
        return Converted(level.upper())
    if level.isascii() and level.isdecimal() and len(level) < 16:
        return Converted(float(level))
    if not any(map(str.isdecimal, level)):
        return None
    import polars as pl

    from regviz.data.reading.notes import Notes
    from regviz.data.reading.options import ReadOptions
    from regviz.data.reading.values.columns import Interpreter
    from regviz.data.reading.values.numerals import Style

    options, style = ReadOptions(day_first=conventions.day_first), Style(usual=conventions.decimal)
    interpreter = Interpreter(options, style, Notes(), str)
    try:
        column = interpreter.text("", pl.Series([level]), None)
    except RegvizError:
        return None
    value, convention = float(column.values[0]), interpreter.conventions().of("")
    if column.levels or math.isnan(value) or interpreter.guessed or convention.first_month:
        return None
    if column.kind == "date":
        return Converted(round((value - EPOCH_YEAR) * DAYS_PER_YEAR + EPOCH_SERIAL, 8), True)
    if convention.format in SCALES:
        return Converted(value / SCALES[convention.format].factor, True)
    # A number with a unit or a flag, such as 5 kg, stays text.
    return Converted(value) if re.fullmatch(_BARE_NUMBER, level) else None
