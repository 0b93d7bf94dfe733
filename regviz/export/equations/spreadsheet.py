"""An equation as a spreadsheet's formula, for cells that hold what the file has."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import starmap
from typing import NamedTuple

from regviz.base.errors import RegvizError
from regviz.data.conventions import Conventions, Format
from regviz.data.dates import EPOCH_YEAR, SECONDS_PER_DAY
from regviz.data.reading.cell_range import column_letters
from regviz.export.equations.styles import DAYS_PER_YEAR, Text
from regviz.export.markup import one_line
from regviz.features.indicators import Indicators
from regviz.features.markers import MISSING
from regviz.features.notation import Binding, Expression
from regviz.model.rows.categories import parts_of
from regviz.model.rows.sample import Sample

# A spreadsheet's number for 1 January 1970.
_EPOCH_SERIAL = 25_569
# The calendar repeats every 400 years. Excel's DATE would add 1900 to an earlier year.
_YEARS_AHEAD, _DAYS_AHEAD = 2000, 5 * 146_097
_BARE_NUMBER = r"[-+(]?[$€£¥]?[-0-9.,]+(?:[eE][-+]?[0-9]+)?(?: ?[€£¥])?\)?"
# Excel's limits.
_LONGEST_FORMULA, _LONGEST_LITERAL, _MOST_CELLS = 8192, 255, 16_384


class CellUnits(NamedTuple):
    """The model's number is `factor` times the cell's."""

    factor: int
    words: str


_SCALES: dict[Format, CellUnits] = {
    "percent": CellUnits(100, "a percentage"),
    "time": CellUnits(24, "a time"),
    # A spreadsheet takes 55:00 for 55 hours, and 0:30 for the start of the first day.
    "minutes": CellUnits(24, "a time with its hours, such as 0:55:00"),
    "overnight": CellUnits(24, "a time that goes on past midnight, such as 24:30"),
    "duration": CellUnits(SECONDS_PER_DAY, "a duration"),
    "boolean": CellUnits(1, "TRUE or FALSE"),
}


def _day_number(cell: str, digits: int) -> str:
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


def _converted_levels(levels: Sequence[str], conventions: Conventions) -> dict[str, Converted]:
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
        return Converted(round((value - EPOCH_YEAR) * DAYS_PER_YEAR + _EPOCH_SERIAL, 8), True)
    if convention.format in _SCALES:
        return Converted(value / _SCALES[convention.format].factor, True)
    # A number with a unit or a flag, such as 5 kg, stays text.
    return Converted(value) if re.fullmatch(_BARE_NUMBER, level) else None


class Spreadsheet(Text):
    """Reads the inputs from A2, B2 and so on, with functions that every spreadsheet has."""

    space = ""

    def __init__(self, sample: Sample, stepped: bool, pooled: str | None = None) -> None:
        super().__init__(sample, stepped, pooled)
        self._conventions = sample.table.conventions
        self._converted = {
            name: _converted_levels(described.levels, self._conventions)
            for name, described in sample.source_inputs.items()
            if isinstance(described, Indicators)
        }
        self.cells = {name: f"{column_letters(i)}2" for i, name in enumerate(sample.sources, 1)}

    def number(self, value: float) -> Expression:
        text, binding = super().number(value)
        return Expression(text.upper(), binding)

    def pi(self) -> Expression:
        return Expression("PI()")

    def call(self, function: str, argument: Expression) -> Expression:
        if function == "log2":
            return Expression(f"LOG({argument.text},2)")
        return super().call({"log": "ln", "floor": "int"}.get(function, function).upper(), argument)

    def only_where(self, condition: Expression, term: Expression) -> Expression:
        return Expression(f"IF({condition.text},{term.text},0)")

    def capped(self, part: Expression, limit: float, is_upper: bool = True) -> Expression:
        return Expression(f"{'MIN' if is_upper else 'MAX'}({part.text},{self.number(limit).text})")

    def with_value_at_zero(self, term: Expression, x: Expression, value: float) -> Expression:
        return Expression(f"IF({x.text}=0,{self.number(value).text},{term.text})")

    def own_column(self, name: str) -> Expression:
        given = self._given(name)
        if (mean := self.sample.filling.means.get(name)) is None:
            return given
        return Expression(f"IF({self._is_gap(name)},{self.number(mean).text},{given.text})")

    def _is_gap(self, name: str) -> str:
        levels = self.sample.sources[name].levels
        words = ["", *([] if "NA" in levels else ["NA"]), *([MISSING] if levels else [])]
        return f"OR({','.join(self._matches_text(name, word) for word in words)})"

    def _given(self, name: str) -> Expression:
        cell = Expression(self.cells[name])
        if scale := self._scale(name):
            scaled = self.multiply(cell, self.number(scale.factor))
            # 0.29*100 is just below 29.
            return Expression(f"ROUND({scaled.text},10)") if self.stepped else scaled
        if self.sample.sources[name].kind != "date":
            return cell
        if digits := self._conventions.of(name).date_digits:
            cell = Expression(_day_number(cell.text, digits))
        return self.add(self.shifted(cell, _EPOCH_SERIAL, DAYS_PER_YEAR), self.number(EPOCH_YEAR))

    def abbreviated(self, meaning: Expression, letter: str = "u") -> Expression:
        return meaning

    def chebyshev(self, degree: int, u: Expression) -> Expression:
        sign = f"SIGN({u.text})*" if degree % 2 else ""
        outside = f"{sign}COSH({degree}*ACOSH(ABS({u.text})))"
        return Expression(f"IF(ABS({u.text})<=1,COS({degree}*ACOS({u.text})),{outside})")

    def is_level(self, name: str, level: str) -> Expression:
        # A plain = would ignore capitals.
        return Expression(f"IF({self._matches(name, level)},1,0)")

    def within(self, x: Expression, low: float | None, high: float | None) -> Expression:
        ends = ((">=", low), ("<", high))
        tests = [f"({x.text}{sign}{self.number(e).text})" for sign, e in ends if e is not None]
        return Expression(f"({'*'.join(tests)})" if len(tests) > 1 else tests[0])

    def finished(self, summands: Sequence[str]) -> str:
        total = Expression("".join(summands), Binding.SUM)
        formula = "=" + self.sample.likelihood.write_to_response(self, total).text
        for name, described in self.sample.inputs.items():
            if isinstance(described, Indicators) and name != self.pooled:
                # Or else a mistyped level would pass for the reference.
                known = "+".join(self._matches(name, level) for level in described.levels)
                formula += f"+IF({known},0,NA())"
        if cells := [x for name, x in self.cells.items() if name not in self.sample.filling.names]:
            # A spreadsheet takes an empty cell for 0.
            ranges = cells if len(cells) < len(self.cells) else [f"{cells[0]}:{cells[-1]}"]
            formula += f"+IF({'+'.join(f'COUNTBLANK({x})' for x in ranges)},NA(),0)"
        if self.sample.target.kind == "date":
            formula = f"=({formula[1:]}-{EPOCH_YEAR})*{DAYS_PER_YEAR}+{_EPOCH_SERIAL}"
        elif result := self._scale(self.sample.response.name):
            formula = f"=({formula[1:]})/{result.factor}"
        if len(formula) > _LONGEST_FORMULA or len(self.cells) > _MOST_CELLS:
            raise RegvizError(
                f"The formula has {len(formula):,} characters, and a spreadsheet takes "
                f"{_LONGEST_FORMULA:,}. Use fewer terms, or export the predictions instead."
            )
        # N of a text is 0, which makes it the one way to leave a comment in a formula.
        places = [f"{cell} is {self._described(name)}" for name, cell in self.cells.items()]
        if self._scale(target := self.sample.response.name) or target in self.sample.derived:
            places.append(f"the result is {self._described(target)}")
        legend = ", ".join(places)
        short = f"the {len(self.cells)} inputs are in row 2 from A, in the model's order"
        for comment in (legend, short):
            note = f"+N({self.level(comment)})"
            if comment and len(note) <= min(_LONGEST_LITERAL, _LONGEST_FORMULA - len(formula)):
                return formula + note
        return formula

    def _scale(self, name: str) -> CellUnits | None:
        return _SCALES.get(self._conventions.of(name).format)

    def _described(self, name: str) -> str:
        scale = self._scale(name)
        return one_line(name) + (f" as {scale.words}" if scale else "")

    def _matches(self, name: str, level: str) -> str:
        return "*".join(starmap(self._holds, parts_of(self.sample.table[name], level).items()))

    def _holds(self, name: str, level: str) -> str:
        """The cell holds the level as text, or the value that a spreadsheet makes of that text."""
        if level == MISSING and name in self.sample.filling.names:
            return self._is_gap(name)
        cell, as_text = self.cells[name], self._matches_text(name, level)
        if (converted := self._converted[name].get(level)) is None:
            return as_text
        if converted.shared:
            return f"ISTEXT({cell})*{as_text}"
        if isinstance(converted.value, str):
            return f"IF(ISLOGICAL({cell}),{cell}={converted.value},{as_text})"
        value = self.number(converted.value).text
        if value == level and level.isdecimal():
            return as_text
        same = f"ABS({cell}-({value}))<1E-7" if converted.rounded else f"{cell}={value}"
        return f"IF(ISNUMBER({cell}),{same},{as_text})"

    def _matches_text(self, name: str, level: str) -> str:
        """A tab or line break would split the formula when it is pasted."""
        pieces = re.findall(rf"[\x00-\x1f]|[^\x00-\x1f]{{1,{_LONGEST_LITERAL // 2}}}", level)
        texts = [f"CHAR({ord(p)})" if p < " " else self.level(p) for p in pieces]
        return f"EXACT({self.cells[name]},{'&'.join(texts) or self.level('')})"
