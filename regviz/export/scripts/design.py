"""The lines of a script that build the design, in whichever language."""

import textwrap
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence

from regviz.features.notation import Expression
from regviz.features.script_notation import ScriptNotation
from regviz.model.fit import FittedModel

WIDTH = 96


class Language(ScriptNotation):
    """Writes one script, noting in `uses` what its preamble has to supply."""

    assigned: str
    indent: str
    first_index: int

    def __init__(self, fitted: Sequence[str] = ()) -> None:
        """`fitted` names the parameters that the script fits again."""
        self.fitted = fitted
        self.uses: set[str] = set()
        self.required: list[str] = []

    def require(self, line: str) -> None:
        self.required.append(line)

    @abstractmethod
    def string(self, text: str) -> str: ...

    @abstractmethod
    def lookup(self, name: str) -> Expression:
        """A column of numbers. `name` is code: a quoted string or a variable."""

    @abstractmethod
    def equals(self, name: str, level: str) -> str:
        """The condition that a category has a level. `level` is code."""

    @abstractmethod
    def require_levels(self, name: str, levels: Sequence[str]) -> str:
        """A statement that stops if a category has any other level."""

    @abstractmethod
    def indicator(self, condition: str) -> Expression:
        """1 or 0, as numbers. NumPy does not add or negate truth values as numbers."""

    @abstractmethod
    def with_column(self, name: str, values: Expression) -> str:
        """Adds a column to `data`, and leaves the caller's own as it was."""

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
        return f"{variable.text} {self.assigned} {value.text}"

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


def values_of(fit: FittedModel, name: str, language: Language) -> Expression:
    """A column of the file, or the formula that makes one."""
    formula = fit.sample.derived.get(name)
    return formula.expression(language, 0) if formula else language.column(name)


def target_of(fit: FittedModel, language: Language) -> Expression:
    sample = fit.sample
    return sample.likelihood.transform.write_transform(
        language, values_of(fit, sample.response.name, language)
    )


def design_lines(fit: FittedModel, language: Language) -> Iterator[str]:
    """Statements that append the terms, as they are penalised, to the list `terms`."""
    for name, formula in fit.sample.derived.items():
        if name in fit.sample.columns:
            yield language.with_column(name, formula.expression(language, 0))
    for name, category in fit.design.categories.items():
        # Any other level would count as the reference, except that pooling has a curve for it.
        if not (fit.design.pooled and name == fit.sample.data.by):
            yield language.require_levels(name, category.levels)
    for block in fit.design.blocks:
        # The choice of terms matters only to a penalty or a minimum norm.
        written = block.well_conditioned() if fit.is_unique_least_squares else block
        yield from written.statements(language)
