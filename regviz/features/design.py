"""The design: which terms there are, and how to evaluate them on any rows."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from regviz.base.arrays import Floats
from regviz.base.doubles import Doubles
from regviz.base.errors import RegvizError
from regviz.base.limits import MAX_DEGREE, MAX_TERMS
from regviz.base.memo import lazy
from regviz.base.tasks import checkpoint
from regviz.features.bases.catalog import BASES, basis_named
from regviz.features.block import Block, Columns, Form
from regviz.features.conversion import Conversion
from regviz.features.formulas import Formula, quote
from regviz.features.indicators import Indicators
from regviz.features.spec import Features, Span

_MAX_SPLINE_DEGREE = 9


@dataclass(frozen=True, eq=False)
class Design:
    """A vector of coefficients that is converted here has the intercept first."""

    blocks: tuple[Block, ...]
    only_input: str | None = None
    """Labels leave it out, since `sin1` says all that `sin1(decimal date)` does."""

    @lazy
    def names(self) -> tuple[str, ...]:
        return tuple(name for block in self.blocks for name in block.names)

    @lazy
    def original_names(self) -> tuple[str, ...]:
        return tuple(name for block in self.blocks for name in block.original_names)

    @lazy
    def labels(self) -> tuple[str, ...]:
        return tuple(self._brief(b, label) for b in self.blocks for label in b.labels)

    @lazy
    def original_labels(self) -> tuple[str, ...]:
        return tuple(self._brief(b, label) for b in self.blocks for label in b.original_labels)

    def _brief(self, block: Block, label: str) -> str:
        if self.only_input is None:
            return label
        if isinstance(block, Formula):
            return label.replace(quote(self.only_input), self.only_input)
        return label.removesuffix(f"({self.only_input})")

    @lazy
    def _slices(self) -> list[slice]:
        ends = np.cumsum([0, *(len(block.names) for block in self.blocks)]).tolist()
        return list(map(slice, ends, ends[1:]))

    def split(self, coefficients: Floats) -> Iterator[tuple[Block, Floats]]:
        """Each block with its own coefficients, from a vector without the intercept."""
        return zip(self.blocks, (coefficients[where] for where in self._slices), strict=True)

    def evaluate(self, columns: Columns, rows: int) -> Floats:
        """The stable terms as a rows × terms matrix."""
        checkpoint()
        terms = np.empty((len(self.names), rows))
        with np.errstate(over="ignore", invalid="ignore"):
            for block, where in zip(self.blocks, self._slices, strict=True):
                terms[where] = block.evaluate(columns)
        return terms.T

    def evaluate_precisely(self, columns: Columns, rows: int) -> Doubles:
        """A row of ones and then the stable terms, as a (1 + terms) × rows matrix."""
        ones = Doubles.of(np.ones(rows))
        return Doubles.stack([ones, *(block.evaluate_precisely(columns) for block in self.blocks)])

    def convert(self, coefficients: Doubles, source: Form, target: Form) -> Floats:
        result = coefficients.high.copy()
        index, conversion = self._conversion(source, target)
        if conversion:
            result[index] = conversion.apply(coefficients[index])
        return result

    def convert_columns(self, matrix: Floats, source: Form, target: Form) -> Floats:
        """Convert each column of a matrix, in plain float64."""
        result = matrix.copy()
        index, conversion = self._conversion(source, target)
        if conversion:
            result[index] = conversion.times(matrix[index])
        return result

    @lazy
    def to_stable(self) -> Floats | None:
        """The penalised terms in the stable ones, with the constant as row 0; None if the same."""
        index, conversion = self._conversion(Form.PENALIZED, Form.STABLE)
        if conversion is None:
            return None
        matrix = np.eye(len(self.names) + 1)
        matrix[np.ix_(index, index)] = conversion.dense()
        return matrix[:, 1:]

    @lazy
    def categories(self) -> dict[str, Indicators]:
        """Those that have terms, by the name of their input."""
        return {block.input: block for block in self.blocks if isinstance(block, Indicators)}

    @lazy
    def maps_inputs(self) -> bool:
        return any(block.maps_inputs for block in self.blocks)

    def _conversion(self, source: Form, target: Form) -> tuple[list[int], Conversion | None]:
        """The positions of the constant and of the terms that change, and their conversion."""
        index, parts = [0], []
        for block, where in zip(self.blocks, self._slices, strict=True):
            if part := block.conversion(source, target):
                index += range(where.start + 1, where.stop + 1)
                parts.append(part)
        return index, Conversion.joined(parts) if parts else None


def count_terms(features: Features, inputs: Sequence[Span | Indicators]) -> int:
    """How many terms the design will have, without building it."""
    levels = [len(item.levels) for item in inputs if isinstance(item, Indicators)]
    return count_from_levels(features, len(inputs) - len(levels), levels)


def count_from_levels(features: Features, numeric: int, levels: Sequence[int]) -> int:
    """The same from the number of numeric inputs, and of levels in each category."""
    indicators = sum(max(count - 1, 0) for count in levels)
    indicators += bool(levels) and _lacks_constant(features, numeric)
    return basis_named(features.basis).count(features, numeric) + indicators + len(features.terms)


def _lacks_constant(features: Features, numeric: int) -> bool:
    return not (features.intercept or (numeric and BASES[features.basis].holds_constant))


def build_design(
    features: Features, inputs: Sequence[Span | Indicators], formulas: Sequence[Formula]
) -> Design:
    """Terms follow the order of the inputs; a sized basis comes before the indicators."""
    _check(features)
    if (terms := count_terms(features, inputs)) > MAX_TERMS:
        amount = f"{terms:,}" if terms < 10**15 else f"about 1e{len(str(terms)) - 1}"
        raise RegvizError(
            f"That would be {amount} terms, and the limit is {MAX_TERMS:,}. "
            "Use a smaller basis, fewer inputs, or no interactions."
        )
    basis = BASES[features.basis]
    if basis.size:
        inputs = sorted(inputs, key=lambda item: isinstance(item, Indicators))
    categories = [item for item in inputs if isinstance(item, Indicators)]
    if categories and _lacks_constant(features, len(inputs) - len(categories)):
        # As in R. With a reference level, that level would be forced through zero.
        inputs = [replace(item, first=0) if item is categories[0] else item for item in inputs]
    blocks: list[Block] = []
    for _, group in groupby(inputs, type):
        run = list(group)
        if spans := [item for item in run if isinstance(item, Span)]:
            blocks += basis.build(features, spans)
        blocks += [item for item in run if isinstance(item, Indicators) and item.names]
    return Design((*blocks, *formulas), features.inputs[0] if len(inputs) == 1 else None)


def _check(features: Features) -> None:
    basis_named(features.basis)
    for name, value, top in (
        ("degree", features.degree, MAX_DEGREE),
        ("degree of a spline", features.spline_degree, _MAX_SPLINE_DEGREE),
    ):
        if not 0 <= value <= top:
            raise RegvizError(f"The {name} must be from 0 to {top}, not {value}.")
    if features.count < 0:
        raise RegvizError(f"The count must not be negative, and it is {features.count}.")
    for name, size in (("width", features.width), ("period", features.period)):
        if size is not None and not 0 < size < math.inf:
            raise RegvizError(f"The {name} must be a number above 0, not {size:g}.")
