"""How the curve differs between the groups of rows that a category makes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from regviz.base.arrays import Floats
from regviz.base.doubles import Doubles
from regviz.base.memo import lazy
from regviz.features.block import Block, Columns, Form
from regviz.features.conversion import Conversion
from regviz.features.indicators import Indicators
from regviz.features.notation import Expression, Notation, Summand
from regviz.features.script_notation import ScriptNotation


@dataclass(frozen=True)
class Standardization:
    """The mean and the SD of each term as penalised, over all training rows."""

    centres: tuple[float, ...]
    scales: tuple[float, ...]


@dataclass(frozen=True)
class GroupTerms(Block):
    """The `offsets`, and then for each level in turn its indicator times every term of `curve`.

    The first level is the reference and has no products. With `pooled` every level has them, and
    the terms of the curve are standardised before they are multiplied.
    """

    offsets: Indicators
    curve: tuple[Block, ...] = ()
    pooled: Standardization | None = None

    @lazy
    def sloped(self) -> Indicators:
        """The levels that have products."""
        return replace(self.offsets, first=0 if self.pooled else 1)

    @property
    def _offset_count(self) -> int:
        return len(self.offsets.levels) - self.offsets.first

    @lazy
    def _terms(self) -> list[tuple[Block, int]]:
        return [(block, j) for block in self.curve for j in range(len(block.names))]

    @property
    def names(self) -> tuple[str, ...]:
        return self._named("names", "*")

    @property
    def original_names(self) -> tuple[str, ...]:
        return self._named("original_names", "*")

    @property
    def labels(self) -> tuple[str, ...]:
        return self._named("labels", "·")

    @property
    def original_labels(self) -> tuple[str, ...]:
        return self._named("original_labels", "·")

    def _named(self, kind: str, times: str) -> tuple[str, ...]:
        own = [name for block in self.curve for name in getattr(block, kind)]
        products = (name + times + level for level in self.sloped.names for name in own)
        return (*self.offsets.names, *products)

    @property
    def maps_inputs(self) -> bool:
        return any(block.maps_inputs for block in self.curve)

    @property
    def has_steps(self) -> bool:
        return any(block.has_steps for block in self.curve)

    def inputs_of(self, index: int) -> tuple[str, ...]:
        if (product := index - self._offset_count) < 0:
            return (self.offsets.input,)
        block, j = self._terms[product % len(self._terms)]
        return (*block.inputs_of(j), self.offsets.input)

    def code_of(self, index: int) -> int:
        """Return the code of the group that a term belongs to."""
        if (product := index - self._offset_count) < 0:
            return self.offsets.codes[self.offsets.first + index]
        return self.offsets.codes[self.sloped.first + product // len(self._terms)]

    def evaluate(self, columns: Columns) -> Floats:
        offsets = self.offsets.evaluate(columns)
        if not self.curve:
            return offsets
        curve = np.vstack([block.evaluate(columns) for block in self.curve])
        return np.vstack([offsets, self._by_level(curve, columns)])

    def evaluate_precisely(self, columns: Columns) -> Doubles:
        offsets = self.offsets.evaluate_precisely(columns)
        if not self.curve:
            return offsets
        curve = Doubles.stack([block.evaluate_precisely(columns) for block in self.curve])
        products = Doubles(self._by_level(curve.high, columns), self._by_level(curve.low, columns))
        return Doubles.stack([offsets, products])

    def _by_level(self, curve: Floats, columns: Columns) -> Floats:
        products = self.sloped.evaluate(columns)[:, None] * curve
        return products.reshape(len(products) * len(curve), curve.shape[1])

    def conversion(self, source: Form, target: Form) -> Conversion | None:
        """Each level's curve converts as the shared one does, with its offset for the constant."""
        own = self._curve_conversion(source, target)
        if own is None:
            return None
        offsets, terms = len(self.offsets.names), len(self._terms)
        pieces = [Conversion.identity(1 + offsets)]
        for k in range(len(self.sloped.names)):
            offset = 1 + k + self.sloped.first - self.offsets.first
            products = 1 + offsets + k * terms + np.arange(terms)
            pieces.append(own.of_terms_at(np.append(offset, products)))
        return Conversion.added(1 + len(self.names), pieces)

    def _curve_conversion(self, source: Form, target: Form) -> Conversion | None:
        found = [block.conversion(source, target) for block in self.curve]
        standardizes = self.pooled and source is not target and Form.PENALIZED in (source, target)
        if not (self.curve and (standardizes or any(found))):
            return None
        sizes = [1 + len(block.names) for block in self.curve]
        parts = [part or Conversion.identity(size) for part, size in zip(found, sizes, strict=True)]
        whole = Conversion.joined(parts)
        if not (self.pooled and standardizes):
            return whole
        centres, scales = np.array(self.pooled.centres), np.array(self.pooled.scales)
        if source is Form.PENALIZED:
            return whole.from_standardized(centres, scales)
        return whole.to_standardized(centres, scales)

    def expression(self, to: Notation, index: int) -> Expression:
        if (product := index - self._offset_count) < 0:
            return self.offsets.expression(to, index)
        level, term = divmod(product, len(self._terms))
        block, j = self._terms[term]
        factor = block.expression(to, j)
        if self.pooled:
            factor = to.shifted(factor, self.pooled.centres[term], self.pooled.scales[term])
        return to.multiply(self.sloped.expression(to, level), factor)

    def _split(self, coefficients: Floats) -> Iterator[list[tuple[Block, Floats]]]:
        """For each level that has products, each block of its curve with its coefficients."""
        ends = np.cumsum([len(block.names) for block in self.curve])[:-1]
        if self.curve:
            for own in coefficients[len(self.offsets.names) :].reshape(-1, len(self._terms)):
                yield list(zip(self.curve, np.split(own, ends), strict=True))

    def summands(self, to: Notation, original: Floats) -> Iterator[Summand]:
        yield from self.offsets.summands(to, original[: len(self.offsets.names)])
        for level, blocks in enumerate(self._split(original)):
            for block, coefficients in blocks:
                for coefficient, factors in block.summands(to, coefficients):
                    yield coefficient, [*factors, self.sloped.expression(to, level)]

    def cancellation(self, original: Floats) -> float:
        sizes = [sum(b.cancellation(c) for b, c in blocks) for blocks in self._split(original)]
        return float(np.max(sizes, initial=0.0))

    def centred_summands(
        self, to: Notation, stable: Floats, limit: float
    ) -> tuple[Fraction, list[Summand]]:
        offsets = list(map(Fraction, stable[: len(self.offsets.names)].tolist()))
        products: list[Summand] = []
        for level, blocks in enumerate(self._split(stable)):
            for block, coefficients in blocks:
                shift, own = block.centred_summands(to, coefficients, limit)
                if shift:
                    offsets[level + self.sloped.first - self.offsets.first] += shift
                products += [(c, [*f, self.sloped.expression(to, level)]) for c, f in own if c]
        return Fraction(0), [*self.offsets.summands(to, np.array(offsets, float)), *products]

    def statements(self, to: ScriptNotation) -> Iterator[str]:
        if self.offsets.names:
            yield from self.offsets.statements(to)
        if self.curve and self.sloped.names:
            yield to.as_curve([line for block in self.curve for line in block.statements(to)])
            if self.pooled:
                yield to.standardize_curve(self.pooled.centres, self.pooled.scales)
            yield to.append_curves(self.sloped.input, self.sloped.levels[self.sloped.first :])

    def well_conditioned(self) -> Block:
        if self.pooled:
            return self
        return replace(self, curve=tuple(block.well_conditioned() for block in self.curve))
