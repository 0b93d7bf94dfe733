"""What a programming language must supply, so that a script can be written in it."""

import re
import textwrap
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from regviz.features.notation import Expression, ScriptNotation

WIDTH = 96


class Phrases(NamedTuple):
    """Pieces of code. `{}` takes an argument, and `…` takes items with commas between them.

    `X` is the design, `y` the target and `w` the weights. The solver finds `b` from `Z` and `r`.
    """

    list: str
    array: str
    no_terms: str
    matrix_of_terms: str
    standardized: str
    """It uses `centres`, `scales` and the matrix that `unscaled` returns."""
    append_products: str
    """It multiplies the columns of the matrices that `outer` and `inner` return."""
    means: str
    zeros: str
    mean_of_target: str
    spreads: str
    unit_spreads: str
    infinity: str
    weighted_problem: str
    """It sets `Z` and `r` from `centre`, `spread` and `level`."""
    least_squares: str
    least_norm: str
    """The argument is the rank."""
    refit: str
    solve_with_exempt: str
    """The terms at the positions `free` are not penalised."""
    standardized_terms: str
    """It sets `D` to the terms that are `used`, after a constant if the argument is 1."""
    lasso_rows: str
    split_constant: str
    """It turns the coefficients of `D` into `level` and those of all the terms."""
    from_start: str
    until_settled: str
    """It repeats its argument, which fits `b`, until `eta` stays the same."""
    leverages: str
    linear_predictor: str
    terms_with_constant: str
    search: str
    """It sets `p` and `b`, and prints the `parameters`. The argument makes the matrix of terms."""
    search_together: str
    """The same, from a start for `b` too. Further arguments give the residual r, and its cost."""
    after_constant: str
    nonlinear_predictor: str
    result: str
    """The arguments are the coefficients and the prediction for `new`."""
    nan: str
    is_gap: str
    filled: str
    """The arguments are a column of numbers, and the value for its gaps."""
    filled_level: str
    read_cells: str
    no_data: str
    numbers_in_cells: str
    levels_in_cells: str
    check: str
    """It fits, prints the coefficient of each `term`, and compares `rows` with `from_regviz`."""


class Language(ScriptNotation):
    """Writes one script, and gathers the lines that are `required` at the top of it."""

    name: str
    descent: str
    """This is the library that fits by coordinate descent."""
    phrases: Phrases
    assigned: str
    indent: str
    first_index: int
    between_parts: str
    times, over = " * ", " / "

    def __init__(self, fitted: Sequence[str] = ()) -> None:
        """`fitted` names the parameters that the script fits again."""
        self.fitted = fitted
        self.required: dict[str, None] = {}

    def require(self, line: str) -> None:
        self.required[line] = None

    @abstractmethod
    def function(self, name: str, arguments: str, lines: Iterable[str], result: str) -> str: ...

    def print_errors(self, noise_variance: Expression) -> list[str]:
        """Write lines that follow the `search` and print the parameters' errors, if it can."""
        return []

    @abstractmethod
    def string(self, text: str) -> str: ...

    @abstractmethod
    def entry(self, name: str) -> str:
        """Write the place of a column in `data`."""

    @abstractmethod
    def lookup(self, name: str) -> Expression:
        """A column of numbers. `name` is code: a quoted string or a variable."""

    @abstractmethod
    def equals(self, name: str, level: str) -> str:
        """The condition that a category has a level. `level` is code."""

    @abstractmethod
    def blank_other_levels(self, name: str, levels: Sequence[str]) -> str:
        """Write statements that blank the `terms` of rows with any other level, and warn."""

    @abstractmethod
    def indicator(self, condition: str) -> Expression:
        """1 or 0, as numbers. NumPy does not add or negate truth values as numbers."""

    @abstractmethod
    def with_column(self, name: str, values: Expression) -> str:
        """Adds a column to `data`, and leaves the caller's own as it was."""

    @abstractmethod
    def pasted(self, names: Sequence[str], between: str) -> Expression:
        """Write a column of texts, each made of one row's cells in these columns."""

    def portable(self, formula: str) -> str:
        """Give the functions in a formula of a `Recipe` their names in this language."""

        def rename(call: re.Match[str]) -> str:
            nothing = Expression("")
            if call[1] in ("min", "max"):
                return self.extreme(call[1], nothing, nothing).text.removesuffix(", )")
            return self.call(call[1], nothing).text.removesuffix(")")

        return re.sub(r"\b(\w+)\(", rename, formula).replace("**", self.raised)

    def column(self, name: str) -> Expression:
        return self.lookup(self.string(name))

    def parameter(self, name: str, value: float) -> Expression:
        if name not in self.fitted:
            return self.number(value)
        return Expression(f"p[{self.fitted.index(name) + self.first_index}]")

    def is_level(self, name: str, level: str) -> Expression:
        return self.indicator(self.equals(name, self.string(level)))

    def within(self, x: Expression, low: float | None, high: float | None) -> Expression:
        ends = ((">=", low), ("<", high))
        tests = [f"({x.text} {sign} {self.number(e).text})" for sign, e in ends if e is not None]
        return self.indicator(" & ".join(tests))

    def assign(self, variable: Expression, value: Expression) -> str:
        return self.let(variable.text, value.text)

    def let(self, variable: str, value: str) -> str:
        return f"{variable} {self.assigned} {value}"

    def let_items(self, variable: str, phrase: str, items: Iterable[str]) -> str:
        opening, closing = phrase.split("…")
        return self.listed(self.let(variable, opening), items, closing)

    def let_numbers(self, variable: str, numbers: Iterable[float]) -> str:
        return self.let_items(variable, self.phrases.array, map(repr, numbers))

    def let_positions(self, variable: str, positions: Iterable[int]) -> str:
        """The positions are given as counting from 0."""
        items = (str(position + self.first_index) for position in positions)
        return self.let_items(variable, self.phrases.list, items)

    def matrix_function(self, name: str, arguments: str, statements: Iterable[str]) -> str:
        """Write a function that returns the terms of the statements as a matrix."""
        lines = [self.let("terms", self.phrases.no_terms), *statements]
        return self.function(name, arguments, lines, self.phrases.matrix_of_terms)

    def append_standardized(
        self, statements: Iterable[str], centres: Sequence[float], scales: Sequence[float]
    ) -> str:
        lines = [self.let_numbers("centres", centres), self.let_numbers("scales", scales)]
        lines += [self.append([self.phrases.standardized])]
        return "\n".join([self.matrix_function("unscaled", "", statements), *lines])

    def append_products(self, outer: Iterable[str], inner: Iterable[str]) -> str:
        factors = self.matrix_function("outer", "", outer), self.matrix_function("inner", "", inner)
        return "\n".join([*factors, self.phrases.append_products])

    def append_columns(self, names: Sequence[str]) -> str:
        return self.append_each("name", names, [self.lookup("name").text])

    def append_indicators(self, name: str, levels: Sequence[str]) -> str:
        return self.append_each("level", levels, [self.equals(name, "level")])

    def listed(self, opening: str, items: Iterable[str], closing: str) -> str:
        """On one line if it fits. Lines break between items and never inside one."""
        items, room = list(items), WIDTH - 2 * len(self.indent)
        if len(line := f"{opening}{', '.join(items)}{closing}") <= room:
            return line
        lines = [items[0]]
        for item in items[1:]:
            if len(lines[-1]) + len(item) + 3 > room:
                lines[-1] += ","
                lines.append(item)
            else:
                lines[-1] += f", {item}"
        return "\n".join([opening, *(self.indent + line for line in lines), closing])

    def indented(self, lines: Iterable[str]) -> str:
        return textwrap.indent("\n".join(lines), self.indent)
