"""Typed filters such as `species == "Gentoo" and year > 2007`. They are never executed.

either     = both { "or" both }
both       = negated { "and" negated }
negated    = "not" negated | "(" either ")" | comparison
comparison = side relation side { relation side } | side [ "not" ] "in" "(" side { "," side } ")"
side       = formula | category | level | date

A comparison with a missing value is unknown, and is combined as in R and SQL.
R's `%in% c(…)` is another way to write `in (…)`.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from regviz.base.arrays import Floats, Mask
from regviz.base.limits import MAX_FORMULA_DEPTH
from regviz.data.dates import date_text, typed_date
from regviz.data.formula_parser import TOKEN, Parser, Token, unquoted
from regviz.data.table import Column, Table, suggest
from regviz.features.formulas import Formula, numeric_names

FALSE, UNKNOWN, TRUE = 0, 1, 2
Truths: TypeAlias = NDArray[np.int8]
_Test: TypeAlias = Callable[[], Truths]

_RELATIONS: dict[str, np.ufunc] = {
    **dict.fromkeys(("==", "="), np.equal),
    **dict.fromkeys(("!=", "<>", "≠"), np.not_equal),
    **dict.fromkeys(("<=", "≤"), np.less_equal),
    **dict.fromkeys((">=", "≥"), np.greater_equal),
    "<": np.less,
    ">": np.greater,
}
_OR, _AND, _NOT = ("or", "|", "||"), ("and", "&", "&&"), ("not", "!")
_CLOSING = {"(": ")", "[": "]"}
_LOGIC = {*_RELATIONS, *_OR, *_AND, *_NOT, "in", "%in%"}
# A date needs a token of its own, or 2020-01-01 would be a subtraction.
_TOKEN = re.compile(
    r"""(?P<date>[0-9]{4}-[0-9]{2}(?:-[0-9]{2}(?:[T ][0-9]{2}:[0-9:.]+)?)?(?![0-9.]))
      | (?P<text>“[^”]*”|‘[^’]*’) | (?P<logic>[=!<>]=|<>|&&|\|\||%in%) |"""
    + TOKEN.pattern,
    re.VERBOSE,
)


@dataclass(frozen=True, eq=False)
class Condition:
    """Parsed against one table."""

    text: str
    inputs: tuple[str, ...]
    notes: tuple[str, ...]
    levels: tuple[tuple[str, int], ...]
    """The levels that it names, each as its column and its code."""
    evaluate: _Test
    """It gives `TRUE`, `FALSE` or `UNKNOWN` for each row."""


def parse_condition(text: str, table: Table) -> Condition:
    return _ConditionParser(text, table).condition()


class _Side(NamedTuple):
    """A `formula`, a `column` of words, or else the `text` of a level or a date."""

    token: Token
    formula: Formula | None = None
    column: Column | None = None

    @property
    def text(self) -> str:
        return unquoted(self.token.text) if self.is_quoted else self.token.text

    @property
    def is_quoted(self) -> bool:
        return self.token.kind in ("quoted", "text")


class _ConditionParser(Parser):
    pattern = _TOKEN

    def __init__(self, text: str, table: Table) -> None:
        super().__init__(text, numeric_names(table), "filter")
        self._table = table
        self._inputs: dict[str, None] = {}
        self._notes: dict[str, None] = {}
        self._levels: list[tuple[str, int]] = []

    def condition(self) -> Condition:
        test = self._either()
        if (token := self._ahead[-1]).kind != "end":
            self._fail(token, f"“{token.text}” does not belong here. Join tests with and, or.")
        inputs, notes, levels = tuple(self._inputs), tuple(self._notes), tuple(self._levels)
        return Condition(self._text.strip(), inputs, notes, levels, test)

    def _takes(self, *words: str) -> bool:
        if matches := self._ahead[-1].text.lower() in words:
            self._ahead.pop()
        return matches

    def _either(self) -> _Test:
        return self._joined(_OR, np.maximum, lambda: self._joined(_AND, np.minimum, self._negated))

    def _joined(self, words: tuple[str, ...], join: np.ufunc, part: Callable[[], _Test]) -> _Test:
        tests = [part()]
        while self._takes(*words):
            tests.append(part())
        return _combined(join, tests)

    def _negated(self) -> _Test:
        if self._depth > MAX_FORMULA_DEPTH:
            self._fail(self._ahead[-1], f"a filter may nest at most {MAX_FORMULA_DEPTH} levels.")
        self._depth += 1
        if self._takes(*_NOT):
            test = _opposite(self._negated())
        elif self._opens_condition():
            opening, test = self._ahead.pop(), self._either()
            if not self._takes(")"):
                self._fail(opening, "this bracket is never closed.")
        else:
            test = self._comparison()
        self._depth -= 1
        return test

    def _opens_condition(self) -> bool:
        """Whether a bracket comes next, and holds more than arithmetic."""
        depth = 0
        for token in reversed(self._ahead):
            depth += (token.text == "(") - (token.text == ")")
            if depth <= 0 or token.text.lower() in _LOGIC:
                break
        return depth > 0

    def _comparison(self) -> _Test:
        left = self._side(None)
        if self._takes("not"):
            if not self._takes("in"):
                self._fail(self._ahead[-1], "“in” must follow “not” here.")
            return _opposite(self._among(left))
        if self._takes("in"):
            return self._among(left)
        if self._takes("%in%"):
            self._takes("c")
            return self._among(left)
        tests = []
        while self._ahead[-1].text in _RELATIONS:
            relation, right = self._ahead.pop(), self._side(left)
            tests.append(self._compared(left, _RELATIONS[relation.text], right))
            left = right
        if not tests:
            if not (left.formula or left.column):
                self._no_column(left)
            self._fail(self._ahead[-1], "a comparison such as ==, > or in is missing.")
        return _combined(np.minimum, tests)

    def _among(self, left: _Side) -> _Test:
        if (opening := self._ahead.pop()).text not in _CLOSING:
            self._fail(opening, 'a list in brackets must follow “in”, as in ("a", "b").')
        tests = [self._compared(left, np.equal, self._side(left))]
        while self._takes(","):
            tests.append(self._compared(left, np.equal, self._side(left)))
        if not self._takes(_CLOSING[opening.text]):
            self._fail(opening, "this bracket is never closed.")
        return _combined(np.maximum, tests)

    def _side(self, other: _Side | None) -> _Side:
        """Beside a column of words, text in quotes is a level even if a column has that name."""
        side = _Side(self._ahead[-1])
        kind, is_called = side.token.kind, len(self._ahead) > 1 and self._ahead[-2].text == "("
        is_level = side.is_quoted and other and other.column and side.token.text[0] != "`"
        if kind in ("date", "text") or is_level:
            return _Side(self._ahead.pop())
        if kind in ("name", "quoted") and not is_called and side.text not in self._columns:
            if side.text in self._table:
                self._inputs[side.text] = None
                return _Side(self._ahead.pop(), column=self._table[side.text])
            if side.is_quoted or (other and other.column):
                return _Side(self._ahead.pop())
        formula = Formula("", self.arithmetic())
        self._inputs |= dict.fromkeys(formula.inputs)
        return side._replace(formula=formula)

    def _compared(self, left: _Side, relation: np.ufunc, right: _Side) -> _Test:
        if left.column or right.column:
            words, other = (left, right) if left.column else (right, left)
            assert words.column is not None
            if relation not in (np.equal, np.not_equal):
                problem = f"“{words.text}” holds words, which have no order. Use ==, != or in."
                self._fail(words.token, problem)
            same = self._has_level(words.column, other)
            return same if relation is np.equal else _opposite(same)
        if not any(side.formula and side.formula.inputs for side in (left, right)):
            self._no_column(left if left.is_quoted or not right.is_quoted else right)
        first, second = self._numbers(left, right), self._numbers(right, left)

        def test() -> Truths:
            a, b = first(), second()
            return _truths(relation(a, b), np.isnan(a) | np.isnan(b))

        return test

    def _has_level(self, column: Column, level: _Side) -> _Test:
        if level.column or (level.formula and level.formula.inputs):
            self._fail(level.token, f'compare “{column.name}” with a level in "quotes".')
        text = level.text
        if level.formula and (level.token.kind != "number" or len(level.formula.steps) > 1):
            text = f"{level.formula.evaluate({})[0, 0]:.15g}"
        # Each program has its own capitals for true and false.
        fold = str.lower if text.lower() in ("true", "false") else str
        codes = [code for code, known in enumerate(column.levels) if fold(known) == fold(text)]
        if not codes:
            advice = suggest(text, list(filter(None, column.levels[:1000])))
            self._fail(level.token, f"no row has “{text}” as its “{column.name}”. {advice}")
        self._levels += [(column.name, code) for code in codes]
        values = column.values
        return lambda: _truths(np.isin(values, codes), np.isnan(values))

    def _numbers(self, side: _Side, other: _Side) -> Callable[[], Floats]:
        table, formula = self._table, side.formula
        if formula and formula.inputs:
            names = formula.inputs
            return lambda: formula.evaluate({n: table[n].values for n in names})[0]
        assert other.formula is not None
        (name, *more), text = other.formula.steps, side.text
        is_date = isinstance(name, str) and not more and table[name].kind == "date"
        is_alone = formula is None or len(formula.steps) == 1
        if is_date and is_alone and (value := typed_date(text)) is not None:
            if len(text) < len("2024-01-01"):
                self._notes[f"In the filter, “{text}” is taken as {date_text(value)}."] = None
        elif formula:
            value = float(formula.evaluate({})[0, 0])
        elif is_date:
            self._fail(side.token, f"“{text}” is not a date such as 2024-03-31.")
        elif side.token.kind == "date":
            self._fail(side.token, f"“{text}” is a date. Compare it with a column of dates.")
        else:
            self._fail(side.token, f"“{text}” is not a column. Write a number without quotes.")
        return lambda: np.array(value)

    def _no_column(self, side: _Side) -> None:
        problem = "this compares no column."
        if side.is_quoted:
            problem = f"there is no column “{side.text}”. {suggest(side.text, self._table.names)}"
        self._fail(side.token, problem)

    def _column(self, token: Token, name: str) -> None:
        if name in self._table and name not in self._columns:
            self._fail(token, f"“{name}” holds words, so it cannot be in a calculation.")
        super()._column(token, name)

    def _not_found(self, name: str) -> str:
        return f"there is no column “{name}”. {suggest(name, self._table.names)}"


def _truths(holds: Mask, unknown: Mask) -> Truths:
    return np.where(unknown, np.int8(UNKNOWN), holds * np.int8(TRUE))


def _opposite(test: _Test) -> _Test:
    return lambda: np.int8(TRUE) - test()


def _combined(join: np.ufunc, tests: list[_Test]) -> _Test:
    return lambda: reduce(join, (test() for test in tests))
