"""Several blocks side by side, as one block."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.base.doubles import Doubles
from regviz.base.memo import Memo, lazy
from regviz.features.block import Block, Columns, Form
from regviz.features.conversion import Conversion
from regviz.features.notation import Expression, Notation, ScriptNotation, Summand
from regviz.features.roughness import Bend

NO_TERM = -1
"""It stands in an array of positions for a term that the design does not have."""


@dataclass(frozen=True)
class Joined(Block):
    blocks: tuple[Block, ...]

    @lazy
    def names(self) -> tuple[str, ...]:
        return tuple(name for block in self.blocks for name in block.names)

    @property
    def original_names(self) -> tuple[str, ...]:
        return tuple(name for block in self.blocks for name in block.original_names)

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(label for block in self.blocks for label in block.labels)

    @property
    def original_labels(self) -> tuple[str, ...]:
        return tuple(label for block in self.blocks for label in block.original_labels)

    @property
    def maps_inputs(self) -> bool:
        return any(block.maps_inputs for block in self.blocks)

    @property
    def mixes_terms(self) -> bool:
        return any(block.mixes_terms for block in self.blocks)

    @property
    def has_steps(self) -> bool:
        return any(block.has_steps for block in self.blocks)

    @lazy
    def placed(self) -> list[tuple[Block, slice]]:
        """Each block is paired with the positions of its terms."""
        ends = np.cumsum([0, *(len(block.names) for block in self.blocks)]).tolist()
        return list(zip(self.blocks, map(slice, ends, ends[1:]), strict=True))

    @lazy
    def terms(self) -> list[tuple[Block, int]]:
        """Each term is given as its block and its index there."""
        return [(block, j) for block in self.blocks for j in range(len(block.names))]

    def find(self, wanted: Block) -> Ints:
        """Return the positions of the terms that have the same names as those of a block."""
        # A typed term may share its name with a term of the basis, so the same kind wins.
        positions: dict[str, int] = {}
        for block, where in sorted(self.placed, key=lambda pair: type(pair[0]) is not type(wanted)):
            positions = (
                dict(zip(block.names, range(where.start, where.stop), strict=True)) | positions
            )
        return np.array([positions.get(name, NO_TERM) for name in wanted.names], np.intp)

    def inputs_of(self, index: int) -> tuple[str, ...]:
        block, j = self.terms[index]
        return block.inputs_of(j)

    def evaluate(self, columns: Columns) -> Floats:
        return np.vstack([block.evaluate(columns) for block in self.blocks])

    def evaluate_precisely(self, columns: Columns) -> Doubles:
        return Doubles.stack([block.evaluate_precisely(columns) for block in self.blocks])

    def bends(self) -> Iterator[Bend]:
        for block, where in self.placed:
            yield from (b._replace(positions=where.start + b.positions) for b in block.bends())

    def conversion(self, source: Form, target: Form) -> Conversion | None:
        return self._conversions((source, target), lambda: self._join_conversions(source, target))

    @lazy
    def _conversions(self) -> Memo:
        return Memo(len(Form) ** 2)

    def _join_conversions(self, source: Form, target: Form) -> Conversion | None:
        """Every block adds to the constant. With one row for it, that sum is rounded only once."""
        conversions = [block.conversion(source, target) for block in self.blocks]
        if not any(conversions):
            return None
        parts = [Conversion.identity(1)]
        for (block, where), conversion in zip(self.placed, conversions, strict=True):
            positions = np.concatenate([np.r_[where], *map(self.find, block.margins)])
            places = np.append(0, np.where(positions == NO_TERM, NO_TERM, 1 + positions))
            parts.append((conversion or Conversion.identity(1 + len(block.names))).moved(places))
            if (parts[-1].rows == NO_TERM).any():
                raise ValueError(f"“{block.names[0]}” needs the terms of its factors beside it.")
        return Conversion.added(1 + len(self.names), parts)

    def expression(self, to: Notation, index: int) -> Expression:
        block, j = self.terms[index]
        return block.expression(to, j)

    def summands(self, to: Notation, original: Floats) -> Iterator[Summand]:
        for block, where in self.placed:
            yield from block.summands(to, original[where])

    def cancellation(self, original: Floats) -> float:
        return sum(block.cancellation(original[where]) for block, where in self.placed)

    def centred_summands(
        self, to: Notation, stable: Floats, limit: float
    ) -> tuple[Fraction, list[Summand]]:
        parts = [block.centred_summands(to, stable[where], limit) for block, where in self.placed]
        constant = sum((shift for shift, _ in parts), Fraction(0))
        return constant, [summand for _, summands in parts for summand in summands]

    def statements(self, to: ScriptNotation) -> Iterator[str]:
        for block in self.blocks:
            yield from block.statements(to)

    def on_level(self, name: str, level: str) -> Block:
        blocks = tuple(block.on_level(name, level) for block in self.blocks)
        is_same = all(new is old for new, old in zip(blocks, self.blocks, strict=True))
        return self if is_same else replace(self, blocks=blocks)

    def well_conditioned(self) -> Block:
        return replace(self, blocks=tuple(block.well_conditioned() for block in self.blocks))


@dataclass(frozen=True)
class Standardized(Joined):
    """The terms as penalised are (term − centre)/scale. The other two forms are unchanged."""

    centres: tuple[float, ...]
    scales: tuple[float, ...]

    def _join_conversions(self, source: Form, target: Form) -> Conversion | None:
        plain = super()._join_conversions(source, target)
        if source is target or Form.PENALIZED not in (source, target):
            return plain
        plain = plain or Conversion.identity(1 + len(self.names))
        change = plain.from_standardized if source is Form.PENALIZED else plain.to_standardized
        return change(np.array(self.centres), np.array(self.scales))

    def expression(self, to: Notation, index: int) -> Expression:
        return to.shifted(super().expression(to, index), self.centres[index], self.scales[index])

    def statements(self, to: ScriptNotation) -> Iterator[str]:
        yield to.append_standardized(super().statements(to), self.centres, self.scales)

    def well_conditioned(self) -> Block:
        return self
