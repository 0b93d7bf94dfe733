"""An equation as text and in LaTeX."""

import re
from collections.abc import Sequence
from itertools import count

from regviz.data.dates import EPOCH_YEAR, SECONDS_PER_DAY, SECONDS_PER_YEAR
from regviz.data.formula_parser import quote
from regviz.export.markup import latex_number, latex_text, with_stand_ins
from regviz.features.notation import Binding, Expression, Notation
from regviz.model.rows.categories import parts_of
from regviz.model.rows.sample import Sample

DAYS_PER_YEAR = round(SECONDS_PER_YEAR / SECONDS_PER_DAY, 4)
_IN_YEARS = f"is in years: {EPOCH_YEAR} + (days since {EPOCH_YEAR}-01-01)/{DAYS_PER_YEAR}"
_BRACKETS = "a condition in square brackets is 1 if it holds and 0 if not"
_NEEDS = "% Needs \\usepackage{amsmath}.\n"
_CHEBYSHEV = "Tk is the Chebyshev polynomial of degree k"


class Text(Notation):
    """Writes one equation, gathering the definitions and remarks that go below it.

    `stepped` says that the model has a jump, where the last digit of an input matters.
    `pooled` names the category for which a new level gets the shared curve.
    """

    def __init__(self, sample: Sample, stepped: bool, pooled: str | None = None) -> None:
        self.sample, self.stepped, self.pooled = sample, stepped, pooled
        self.definitions: dict[str, str] = {}
        self.remarks: dict[str, None] = {}

    def name(self, name: str) -> str:
        return f'"{name}"' if name == "pi" else quote(name)

    def column(self, name: str) -> Expression:
        formula = self.sample.derived.get(name)
        return formula.expression(self, 0) if formula else self.own_column(name)

    def own_column(self, name: str) -> Expression:
        """One that the file has."""
        if self.sample.table[name].kind == "date":
            self.remarks[f"{quote(name)} {_IN_YEARS}"] = None
        if (mean := self.sample.filling.means.get(name)) is not None:
            self.remarks[f"a missing {quote(name)} is replaced by {mean!r}"] = None
        return Expression(self.name(name))

    def abbreviated(self, meaning: Expression, letter: str = "u") -> Expression:
        if meaning.binding == Binding.ATOM:
            return meaning
        others = (symbol for symbol, text in self.definitions.items() if text != meaning.text)
        taken = {*self.sample.table.names, *others}
        symbol = next(s for s in (f"{letter}{i or ''}" for i in count()) if s not in taken)
        self.definitions[symbol] = meaning.text
        return Expression(self.symbol(symbol))

    def symbol(self, symbol: str) -> str:
        return symbol

    def chebyshev(self, degree: int, u: Expression) -> Expression:
        self.remarks[_CHEBYSHEV] = None
        return self.call(self.symbol(f"T{degree}"), u)

    def is_level(self, name: str, level: str) -> Expression:
        first, *others = (
            self._condition(f"{self.name(column)} = {self.level(part)}")
            for column, part in parts_of(self.sample.table[name], level).items()
        )
        return self.multiply(first, *others)

    def level(self, level: str) -> str:
        return '"' + level.replace('"', '""') + '"'

    def within(self, x: Expression, low: float | None, high: float | None) -> Expression:
        below = "" if low is None else f"{self.number(low).text} <= "
        above = "" if high is None else f" < {self.number(high).text}"
        return self._condition(below + x.text + above)

    def _target(self) -> str:
        sample, likelihood = self.sample, self.sample.likelihood
        name, sizes = sample.response.name, sample.data.sized_by
        if likelihood.link and likelihood.outcomes:
            yes = likelihood.outcomes[1]
            yes = self.level(yes) if sample.table[name].levels else yes
            event = f"{self.column(name).text} = {yes}"
            response = self.abbreviated(Expression(f"P({event})", Binding.SUM), "p")
        elif likelihood.outcomes and sample.table[name].levels:
            response = self.is_level(name, likelihood.outcomes[1])
        else:
            response = self.column(name)
            response = self.divide(response, self.column(sizes)) if sizes else response
        if likelihood.centre != "mean" and not likelihood.is_transformed:
            self.remarks[f"the right side is the {likelihood.centre}"] = None
        return likelihood.write_from_response(self, response).text

    def _condition(self, text: str) -> Expression:
        self.remarks[_BRACKETS] = None
        return Expression(f"[{text}]")

    def finished(self, summands: Sequence[str]) -> str:
        head = f"{self._target()} = "
        below = [f"{symbol} = {meaning}" for symbol, meaning in self.definitions.items()]
        below += self.remarks
        where = ["where", *(f"  {line}" for line in below)] if below else []
        return "\n".join([head + summands[0], *(f"  {s}" for s in summands[1:]), *where, ""])

    def followed_by(self, first: str, label: str, second: str) -> str:
        """Join two finished equations, with a label above the second."""
        return f"{first}\n{label}\n{second}"


class Latex(Text):
    """Needs amsmath. An align* may break across pages, which a long equation has to."""

    times = r" \cdot "

    def number(self, value: float) -> Expression:
        text, binding = super().number(value)
        power_of_ten = min(binding, Binding.PRODUCT) if "e" in text else binding
        return Expression(latex_number(text), power_of_ten)

    def pi(self) -> Expression:
        return Expression(r"\pi")

    def bracketed(self, text: str) -> str:
        return rf"\left({text}\right)"

    def divide(self, top: Expression, bottom: Expression) -> Expression:
        return Expression(rf"\frac{{{top.text}}}{{{bottom.text}}}", Binding.POWER)

    def power(self, base: Expression, exponent: Expression) -> Expression:
        return Expression(f"{self.held(base, Binding.ATOM)}^{{{exponent.text}}}", Binding.POWER)

    def call(self, function: str, argument: Expression) -> Expression:
        if function == "sqrt":
            return Expression(rf"\sqrt{{{argument.text}}}", Binding.POWER)
        if not function.startswith("T_"):
            function = rf"\operatorname{{{'ln' if function == 'log' else function}}}"
        return super().call(function, argument)

    def name(self, name: str) -> str:
        return rf"\textit{{{latex_text(name)}}}"

    def level(self, level: str) -> str:
        return rf"\text{{{latex_text(level)}}}"

    def symbol(self, symbol: str) -> str:
        return re.sub(r"[0-9]+", r"_{\g<0>}", symbol)

    def within(self, x: Expression, low: float | None, high: float | None) -> Expression:
        return Expression(super().within(x, low, high).text.replace(" <= ", r" \le "))

    def finished(self, summands: Sequence[str]) -> str:
        lines = [f"{self._target()} &= {summands[0]}"]
        lines += [rf"&\quad {summand}" for summand in summands[1:]]
        lines += [f"{self.symbol(symbol)} &= {text}" for symbol, text in self.definitions.items()]
        lines += [rf"&\text{{where {latex_text(remark)}}}" for remark in self.remarks]
        body = " \\\\\n".join(f"  {line}" for line in lines)
        whole = f"{{\\allowdisplaybreaks\n\\begin{{align*}}\n{body}\n\\end{{align*}}}}\n"
        return _NEEDS + with_stand_ins(whole)

    def followed_by(self, first: str, label: str, second: str) -> str:
        return f"{first}{latex_text(label)}\n{second.removeprefix(_NEEDS)}"
