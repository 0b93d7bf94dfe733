"""Typed formulas such as `a*log(b)`. They are parsed against a whitelist and never executed.

sum     = product { ("+" | "-") product }
product = signed { ("*" | "/") signed }
signed  = ("+" | "-") signed | atom [ "^" signed ]
atom    = number | column | parameter | constant | function "(" sum ")" | "(" sum ")"
        | ("min" | "max") "(" sum "," sum ")"
"""

import re
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple, NoReturn, TypeAlias

import numpy as np

from regviz.base.arrays import Floats
from regviz.base.errors import RegvizError
from regviz.base.limits import MAX_FORMULA_DEPTH, MAX_FORMULA_LENGTH
from regviz.data.table import suggest

FUNCTIONS: dict[str, np.ufunc] = {
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "sinh": np.sinh,
    "cosh": np.cosh,
    "tanh": np.tanh,
    "exp": np.exp,
    "log": np.log,
    "ln": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "sqrt": np.sqrt,
    "abs": np.absolute,
    "sign": np.sign,
    "floor": np.floor,
}
OF_TWO: dict[str, np.ufunc] = {"min": np.minimum, "max": np.maximum}
"""These are functions only before a bracket, so a parameter may still have such a name."""
_CONSTANTS = {"pi": np.pi, "π": np.pi, "e": np.e}
_SUMS: dict[str, np.ufunc] = {"+": np.add, "-": np.subtract, "−": np.subtract}
_PRODUCTS: dict[str, np.ufunc] = {"*": np.multiply, "×": np.multiply, "/": np.divide}
_NAME = r"[^\W\d][\w.]*"
TOKEN = re.compile(
    rf"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
      | (?P<name>{_NAME})
      | (?P<quoted>"(?:[^"]|"")*"|`(?:[^`]|``)*`|'(?:[^']|'')*')
      | (?P<symbol>\*\*|\S)""",
    re.VERBOSE,
)


class Symbol(NamedTuple):
    """A named parameter at its present value."""

    name: str
    value: float


Step: TypeAlias = float | str | Symbol | np.ufunc
"""One step in postfix order: push a number, a column or a parameter, or apply a function."""


class FormulaError(RegvizError):
    """A mistake, with the characters to mark."""

    def __init__(self, text: str, problem: str, start: int, end: int, what: str = "term") -> None:
        shown = text if len(text) <= 60 else f"{text[:57]}…"
        super().__init__(f"In the {what} “{shown}”: {problem}")
        self.problem, self.start, self.end = problem, start, end


def evaluate(
    steps: tuple[Step, ...],
    columns: Mapping[str, Floats],
    values: Mapping[str, Floats] | None = None,
) -> Floats:
    """Not finite where the formula is undefined. Columns of parameter `values` give a row each."""
    stack: list[Floats | float] = []
    with np.errstate(all="ignore"):
        for step in steps:
            if isinstance(step, np.ufunc):
                stack[-step.nin :] = [step(*stack[-step.nin :])]
            elif isinstance(step, Symbol):
                stack.append((values or {}).get(step.name, step.value))
            else:
                stack.append(columns[step] if isinstance(step, str) else step)
    return np.atleast_2d(stack[0])


def quote(name: str) -> str:
    """A column's name as a formula must write it."""
    return name if re.fullmatch(_NAME, name) else '"' + name.replace('"', '""') + '"'


def unquoted(text: str) -> str:
    return text[1:-1].replace(text[0] * 2, text[0])


def is_formula(text: str) -> bool:
    """Whether it has an operator or a bracket, which a mistyped name seldom has."""
    return any(sign in text for sign in (*_SUMS, *_PRODUCTS, "^", "("))


def is_free_name(name: str) -> bool:
    return bool(re.fullmatch(_NAME, name)) and name not in FUNCTIONS and name not in _CONSTANTS


def is_call(token: re.Match[str]) -> bool:
    """Return whether a token is min or max, used as a function."""
    return token.group() in OF_TWO and token.string[token.end() :].lstrip().startswith("(")


class Token(NamedTuple):
    kind: str | None
    text: str
    start: int


class Parser:
    """`what` is the word for the text in messages."""

    pattern = TOKEN

    def __init__(
        self,
        text: str,
        columns: Collection[str],
        what: str,
        parameters: Mapping[str, float] | None = None,
    ) -> None:
        if len(text) > MAX_FORMULA_LENGTH:
            problem = f"it may have at most {MAX_FORMULA_LENGTH:,} characters."
            raise FormulaError(text, problem, MAX_FORMULA_LENGTH, len(text), what)
        self._text, self._columns, self._what = text, columns, what
        self._parameters = parameters or {}
        tokens = [Token(m.lastgroup, m.group(), m.start()) for m in self.pattern.finditer(text)]
        self._ahead = [Token("end", "", len(text)), *reversed(tokens)]
        self._steps: list[Step] = []
        self._depth = 0

    def parse(self) -> tuple[Step, ...]:
        steps = self.arithmetic()
        if self._ahead[-1].kind != "end":
            self._unexpected(self._ahead[-1])
        return steps

    def arithmetic(self) -> tuple[Step, ...]:
        """The sum that comes next."""
        self._steps = []
        self._sum()
        return tuple(self._steps)

    def _sum(self) -> None:
        self._chain(_SUMS, lambda: self._chain(_PRODUCTS, self._signed))

    def _chain(self, operators: dict[str, np.ufunc], operand: Callable[[], None]) -> None:
        operand()
        while self._ahead[-1].text in operators:
            operator = operators[self._ahead.pop().text]
            operand()
            self._steps.append(operator)

    def _signed(self) -> None:
        if self._depth > MAX_FORMULA_DEPTH:
            self._fail(self._ahead[-1], f"a formula may nest at most {MAX_FORMULA_DEPTH} levels.")
        self._depth += 1
        if self._ahead[-1].text in _SUMS:
            sign = self._ahead.pop().text
            self._signed()
            self._steps.append(np.positive if sign == "+" else np.negative)
        else:
            self._atom()
            if self._ahead[-1].text in ("^", "**"):
                self._ahead.pop()
                self._signed()
                self._steps.append(np.power)
        self._depth -= 1

    def _atom(self) -> None:
        token = self._ahead.pop()
        if token.kind == "number":
            self._steps.append(float(token.text))
        elif token.kind == "quoted":
            self._column(token, unquoted(token.text))
        elif token.text in OF_TWO and self._ahead[-1].text == "(":
            opening = self._ahead.pop()
            self._sum()
            if self._ahead.pop().text != ",":
                self._fail(token, f"“{token.text}” takes two values, as in {token.text}(x, 0).")
            self._bracketed(opening)
            self._steps.append(OF_TWO[token.text])
        elif token.kind == "name" and self._ahead[-1].text == "(":
            if token.text not in FUNCTIONS:
                known = ", ".join([*FUNCTIONS, *OF_TWO])
                self._fail(token, f"“{token.text}” is not a function. Use one of: {known}.")
            self._bracketed(self._ahead.pop())
            self._steps.append(FUNCTIONS[token.text])
        elif token.text in self._parameters:
            self._steps.append(Symbol(token.text, self._parameters[token.text]))
        elif token.text in _CONSTANTS and token.text not in self._columns:
            self._steps.append(_CONSTANTS[token.text])
        elif token.kind == "name":
            self._column(token, token.text)
        elif token.text == "(":
            self._bracketed(token)
        else:
            self._unexpected(token)

    def _bracketed(self, opening: Token) -> None:
        self._sum()
        closing = self._ahead.pop()
        if closing.kind == "end":
            self._fail(opening, "this bracket is never closed.")
        if closing.text != ")":
            self._unexpected(closing)

    def _column(self, token: Token, name: str) -> None:
        if name in self._columns:
            self._steps.append(name)
        elif name in FUNCTIONS:
            self._fail(token, f"“{name}” needs brackets, as in {name}(x).")
        else:
            problem = self._not_found(name)
            if any(name in column and quote(column) != column for column in self._columns):
                problem += ' A name with spaces or signs goes in "quotes".'
            self._fail(token, problem)

    def _not_found(self, name: str) -> str:
        advice = suggest(name, list(self._columns))
        return f"there is no column of numbers called “{name}”. {advice}"

    def _unexpected(self, token: Token) -> NoReturn:
        if token.kind == "end":
            self._fail(token, "it ends where a column or a number should follow.")
        if token.text in ('"', "'", "`"):
            self._fail(token, "this quote is never closed.")
        if token.kind != "symbol" or token.text == "(":
            self._fail(token, f"an operator such as * is missing before “{token.text}”.")
        self._fail(token, f"“{token.text}” does not belong here. Use + - * / ^ and brackets.")

    def _fail(self, token: Token, problem: str) -> NoReturn:
        raise FormulaError(
            self._text, problem, token.start, token.start + len(token.text), self._what
        )
