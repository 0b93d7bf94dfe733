"""An equation as a spreadsheet's formula."""

import re
from collections.abc import Sequence

from regviz.base.errors import RegvizError
from regviz.data.dates import EPOCH_YEAR
from regviz.export.equations.sheet_cells import (
    DAYS_PER_YEAR,
    EPOCH_SERIAL,
    SCALES,
    CellUnits,
    converted_levels,
    day_number,
)
from regviz.export.equations.styles import Text
from regviz.export.markup import one_line
from regviz.features.indicators import Indicators
from regviz.features.notation import Binding, Expression
from regviz.model.rows.sample import Sample

# Excel's limits.
_LONGEST_FORMULA, _LONGEST_LITERAL, _MOST_CELLS = 8192, 255, 16_384


class Spreadsheet(Text):
    """Reads the inputs from A2, B2 and so on, with functions that every spreadsheet has."""

    space = ""

    def __init__(self, sample: Sample, stepped: bool, pooled: str | None = None) -> None:
        super().__init__(sample, stepped, pooled)
        self._conventions = sample.table.conventions
        self._converted = {
            name: converted_levels(described.levels, self._conventions)
            for name, described in sample.inputs.items()
            if isinstance(described, Indicators)
        }
        self.cells = {name: f"{_letters(index)}2" for index, name in enumerate(sample.sources)}

    def number(self, value: float) -> Expression:
        text, binding = super().number(value)
        return Expression(text.upper(), binding)

    def pi(self) -> Expression:
        return Expression("PI()")

    def call(self, function: str, argument: Expression) -> Expression:
        if function == "log2":
            return Expression(f"LOG({argument.text},2)")
        return super().call({"log": "ln", "floor": "int"}.get(function, function).upper(), argument)

    def capped(self, part: Expression, limit: float, is_upper: bool = True) -> Expression:
        return Expression(f"{'MIN' if is_upper else 'MAX'}({part.text},{self.number(limit).text})")

    def with_value_at_zero(self, term: Expression, x: Expression, value: float) -> Expression:
        return Expression(f"IF({x.text}=0,{self.number(value).text},{term.text})")

    def own_column(self, name: str) -> Expression:
        cell = Expression(self.cells[name])
        if scale := self._scale(name):
            scaled = self.multiply(cell, self.number(scale.factor))
            # 0.29*100 is just below 29.
            return Expression(f"ROUND({scaled.text},10)") if self.stepped else scaled
        if self.sample.sources[name].kind != "date":
            return cell
        if digits := self._conventions.of(name).date_digits:
            cell = Expression(day_number(cell.text, digits))
        return self.add(self.shifted(cell, EPOCH_SERIAL, DAYS_PER_YEAR), self.number(EPOCH_YEAR))

    def abbreviated(self, meaning: Expression) -> Expression:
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
        formula = "=" + self.sample.likelihood.transform.write_restore(self, total).text
        for name, described in self.sample.inputs.items():
            if isinstance(described, Indicators) and name != self.pooled:
                # Or else a mistyped level would pass for the reference.
                known = "+".join(self._matches(name, level) for level in described.levels)
                formula += f"+IF({known},0,NA())"
        if cells := list(self.cells.values()):
            # A spreadsheet takes an empty cell for 0.
            formula += f"+IF(COUNTBLANK({cells[0]}:{cells[-1]}),NA(),0)"
        if self.sample.target.kind == "date":
            formula = f"=({formula[1:]}-{EPOCH_YEAR})*{DAYS_PER_YEAR}+{EPOCH_SERIAL}"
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
        return SCALES.get(self._conventions.of(name).format)

    def _described(self, name: str) -> str:
        scale = self._scale(name)
        return one_line(name) + (f" as {scale.words}" if scale else "")

    def _matches(self, name: str, level: str) -> str:
        """The cell holds the level as text, or the value that a spreadsheet makes of that text."""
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


def _letters(index: int) -> str:
    return ("" if index < 26 else _letters(index // 26 - 1)) + chr(ord("A") + index % 26)
