"""The lines of a script that build the design, in whichever language."""

import math
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from regviz.base.errors import RegvizError
from regviz.export.equations.notation import Expression, Notation
from regviz.features.bases.families import CHEBYSHEV, POWERS, Family
from regviz.features.bases.fourier import Fourier
from regviz.features.bases.gaussians import Gaussians
from regviz.features.bases.linear import Linear
from regviz.features.bases.polynomial import Polynomial, Term
from regviz.features.bases.splines import Splines
from regviz.features.block import Block
from regviz.features.formulas import Formula
from regviz.features.indicators import Indicators
from regviz.features.spec import Span
from regviz.model.fit import FittedModel

WIDTH = 96

_K, _U = Expression("k"), Expression("u")


class Language(Notation, ABC):
    """Writes one script, noting in `uses` what its preamble has to supply."""

    assigned: str
    indent: str

    def __init__(self) -> None:
        self.uses: set[str] = set()

    @abstractmethod
    def string(self, text: str) -> str: ...

    @abstractmethod
    def column(self, name: str) -> Expression: ...

    @abstractmethod
    def append(self, terms: Sequence[str]) -> str: ...

    @abstractmethod
    def append_each(
        self, variable: str, values: range | Sequence[str], terms: list[str]
    ) -> str: ...

    @abstractmethod
    def orthogonal(self, family: str, degree: Expression, u: Expression) -> Expression: ...

    @abstractmethod
    def is_level(self, name: str) -> str:
        """Whether a column equals the variable `level`."""

    @abstractmethod
    def named_column(self) -> str:
        """The column that the variable `name` names."""

    @abstractmethod
    def splines(self, block: Splines) -> str:
        """Appends them at `u`, which runs from 0 to 1."""

    def assign(self, name: str, value: Expression) -> str:
        return f"{name} {self.assigned} {value.text}"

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


def design_lines(fit: FittedModel, language: Language) -> Iterator[str]:
    """Statements that append the terms, as they are penalised, to the list `terms`."""
    for block in fit.design.blocks:
        # Raw powers matter only to a penalty or a minimum norm, and cost many digits.
        yield from _block(block, language, may_map=fit.is_unique_least_squares)


def _block(block: Block, to: Language, may_map: bool) -> Iterator[str]:
    match block:
        case Linear():
            yield to.append_each("name", block.inputs, [to.named_column()])
        case Indicators():
            if block.first:
                yield "# Any level that is not listed counts as the reference level."
            yield to.append_each("level", block.levels[block.first :], [to.is_level(block.input)])
        case Formula():
            yield to.append([to.formula(block, to.column).text])
        case Polynomial():
            yield from _polynomial(block, to, block.raw and not may_map)
        case Gaussians(span=span):
            yield to.assign("u", to.shifted(to.column(span.name), span.low, span.length))
            centre = (
                to.divide(_K, to.number(block.count - 1)) if block.count > 1 else to.number(0.5)
            )
            z = to.divide(to.add(_U, centre, "-"), to.number(block.width))
            yield to.append_each("k", range(block.count), [to.bell(z).text])
        case Fourier():
            yield to.assign("u", to.shifted(to.column(block.input), 0, block.period))
            angle = to.multiply(to.number(2), to.pi(), _K, _U)
            waves = [to.call(wave, angle).text for wave in ("sin", "cos")]
            yield to.append_each("k", range(1, block.harmonics + 1), waves)
        case Splines(span=span):
            yield to.assign("u", to.shifted(to.column(span.name), span.low, span.length))
            yield to.splines(block)
        case _:
            raise RegvizError("This basis has no script. Export the predictions instead.")


def _polynomial(block: Polynomial, to: Language, raw: bool) -> Iterator[str]:
    alone = len(block.spans) == 1
    inputs = [_U] if alone else [Expression(f"u{j + 1}") for j in range(len(block.spans))]
    for u, span in zip(inputs, block.spans, strict=True):
        mapping = (0.0, 1.0) if raw else _mapping(span, block.intercept)
        yield to.assign(u.text, to.shifted(to.column(span.name), *mapping))

    def factor(u: Expression, degree: Expression) -> Expression:
        if block.family is POWERS:
            return u if degree.text == "1" else to.power(u, degree)
        return to.orthogonal("chebyshev" if block.family is CHEBYSHEV else "legendre", degree, u)

    if alone and (block.intercept or block.family is POWERS):
        yield to.append_each("k", range(1, block.degree + 1), [factor(_U, _K).text])
        return
    terms = []
    for term in block.terms:
        whole = to.multiply(*(factor(inputs[j], to.number(k)) for j, k in term))
        terms.append(to.shifted(whole, 0 if block.intercept else _at_zero(block.family, term)).text)
    yield to.append(terms)


def _mapping(span: Span, intercept: bool) -> tuple[float, float]:
    if intercept:
        return (span.low + span.high) / 2, span.length / 2
    return 0.0, max(abs(span.low), abs(span.high)) or 1.0


def _at_zero(family: Family, term: Term) -> float:
    return math.prod(float(family.values(np.zeros(1), k)[k][0]) for _, k in term)
