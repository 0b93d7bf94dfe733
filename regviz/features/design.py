"""The design: which terms there are, and how to evaluate them on any rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from regviz.base.arrays import Floats, Ints, Mask
from regviz.base.doubles import Doubles
from regviz.base.memo import lazy
from regviz.base.tasks import checkpoint
from regviz.data.formula_parser import quote
from regviz.features.block import Block, Columns, Form
from regviz.features.formulas import Formula
from regviz.features.indicators import Indicators
from regviz.features.joined import NO_TERM, Joined, Standardized
from regviz.features.product import Product
from regviz.features.roughness import Roughness


@dataclass(frozen=True)
class Standardization:
    """The mean and the SD of each term as penalised, over all training rows."""

    centres: tuple[float, ...]
    scales: tuple[float, ...]


@dataclass(frozen=True)
class GroupTerms:
    """From position `start`, the `offsets` and then the product of the levels and the `curve`.

    The first level is the reference and has no products. With `pooled` every level has them, and
    the terms of the curve are standardised before they are multiplied.
    """

    start: int
    offsets: Indicators
    curve: tuple[Block, ...] = ()
    pooled: Standardization | None = None

    @lazy
    def product(self) -> Product:
        if self.pooled is None:
            return Product(replace(self.offsets, first=1), Joined(self.curve))
        curve = Standardized(self.curve, self.pooled.centres, self.pooled.scales)
        return Product(replace(self.offsets, first=0), curve)

    @property
    def blocks(self) -> list[Block]:
        return [block for block in (self.offsets, self.product) if block.names]

    @lazy
    def positions(self) -> Ints:
        """Row k has the positions in the design of level k's offset and of its terms of the curve.

        A term that the level lacks is `NO_TERM`. No other level's rows use these terms.
        """
        grid, count, offsets = self.product.grid, len(self.offsets.levels), len(self.offsets.names)
        positions = np.full((count, 1 + grid.shape[1]), NO_TERM)
        positions[count - offsets :, 0] = self.start + np.arange(offsets)
        positions[count - len(grid) :, 1:] = self.start + offsets + grid
        return positions


class LevelTerms(NamedTuple):
    """One term for each level of a category, apart from the reference level if there is one."""

    category: Indicators
    positions: Ints
    shared: int | None = None
    """The position of the term that the indicators multiply. None stands for the constant."""


@dataclass(frozen=True, eq=False)
class Design:
    """A vector of coefficients that is converted here has the intercept first."""

    blocks: tuple[Block, ...]
    only_input: str | None = None
    """Labels leave it out, since `sin1` says all that `sin1(decimal date)` does."""
    groups: GroupTerms | None = None
    """It describes the `blocks` by which the groups differ. They follow the shared ones."""

    @lazy
    def joined(self) -> Joined:
        return Joined(self.blocks)

    def extended(self, block: Block) -> "Design":
        """Return the design with further terms after all the others."""
        return Design((*self.blocks, block), groups=self.groups)

    @lazy
    def names(self) -> tuple[str, ...]:
        return self.joined.names

    @lazy
    def original_names(self) -> tuple[str, ...]:
        return self.joined.original_names

    @lazy
    def labels(self) -> tuple[str, ...]:
        return tuple(self.brief(b, label) for b in self.blocks for label in b.labels)

    @lazy
    def original_labels(self) -> tuple[str, ...]:
        return tuple(self.brief(b, label) for b in self.blocks for label in b.original_labels)

    def brief(self, block: Block, label: str) -> str:
        if self.only_input is None:
            return label
        if isinstance(block, Formula):
            return label.replace(quote(self.only_input), self.only_input)
        return label.removesuffix(f"({self.only_input})")

    def split(self, coefficients: Floats) -> Iterator[tuple[Block, Floats]]:
        """Each block with its own coefficients, from a vector without the intercept."""
        return ((block, coefficients[where]) for block, where in self.joined.placed)

    def evaluate(self, columns: Columns, rows: int) -> Floats:
        """The stable terms as a rows × terms matrix."""
        checkpoint()
        terms = np.empty((len(self.names), rows))
        with np.errstate(over="ignore", invalid="ignore"):
            for block, where in self.joined.placed:
                terms[where] = block.evaluate(columns)
        return terms.T

    def evaluate_precisely(self, columns: Columns, rows: int) -> Doubles:
        """A row of ones and then the stable terms, as a (1 + terms) × rows matrix."""
        ones = Doubles.of(np.ones(rows))
        return Doubles.stack([ones, *(block.evaluate_precisely(columns) for block in self.blocks)])

    def convert(self, coefficients: Doubles, source: Form, target: Form) -> Floats:
        conversion = self.joined.conversion(source, target)
        return conversion.apply(coefficients) if conversion else coefficients.high.copy()

    def convert_columns(self, matrix: Floats, source: Form, target: Form) -> Floats:
        """Convert each column of a matrix, in plain float64."""
        conversion = self.joined.conversion(source, target)
        return conversion.times(matrix) if conversion else matrix.copy()

    @lazy
    def to_stable(self) -> Floats | None:
        """The penalised terms in the stable ones, with the constant as row 0; None if the same."""
        conversion = self.joined.conversion(Form.PENALIZED, Form.STABLE)
        return conversion.dense()[:, 1:] if conversion else None

    @lazy
    def absorbed(self) -> Floats:
        """This is row 0 of `to_stable`: the constant that each penalised term holds."""
        row = np.zeros(len(self.names) + 1)
        if conversion := self.joined.conversion(Form.PENALIZED, Form.STABLE):
            first = conversion.rows == 0
            np.add.at(row, conversion.columns[first], conversion.entries.high[first])
        return row[1:]

    @lazy
    def categories(self) -> dict[str, Indicators]:
        """These are the categories that have terms, by the name of their input."""
        factors = (factor for block in self.blocks for factor in block.margins)
        blocks = (*self.blocks, self.groups and self.groups.offsets, *factors)
        categories: dict[str, Indicators] = {}
        for block in blocks:
            if isinstance(block, Indicators):
                categories.setdefault(block.input, block)
        return categories

    @lazy
    def level_terms(self) -> list[LevelTerms]:
        """These are the indicators of each category, and their products with each shared term."""
        sets = []
        for block, where in self.joined.placed:
            if isinstance(block, Indicators):
                sets.append(LevelTerms(block, np.r_[where]))
            elif isinstance(block, Product):
                grid, (outer, inner) = where.start + block.grid, block.margins
                for category, other, rows in ((outer, inner, grid.T), (inner, outer, grid)):
                    if isinstance(category, Indicators):
                        pairs = zip(rows, self.joined.find(other).tolist(), strict=True)
                        sets += [LevelTerms(category, row, j) for row, j in pairs if j != NO_TERM]
        return sets

    @property
    def pooled(self) -> bool:
        return bool(self.groups and self.groups.pooled)

    @property
    def shared(self) -> range:
        """The positions of the terms that are alike in every group."""
        return range(self.groups.start if self.groups else len(self.names))

    @lazy
    def own_curve_terms(self) -> Mask:
        """These terms shape the curve of one group. Offsets and pooled departures are not such."""
        own = np.zeros(len(self.names), bool)
        if self.groups and not self.pooled:
            own[self.terms_using(self.groups.offsets.input)] = True
            own[self.groups.start : self.groups.start + len(self.groups.offsets.names)] = False
        return own

    def group_of(self, position: int) -> int | None:
        """Return the code of the group that a term belongs to, or None for a shared term."""
        if self.groups is None or position in self.shared:
            return None
        level = int(np.argwhere(self.groups.positions == position)[0, 0])
        return self.groups.offsets.codes[level]

    @lazy
    def shared_part(self) -> "Design":
        """This design has only the terms that are alike in every group."""
        return Design(tuple(b for b, where in self.joined.placed if where.start in self.shared))

    @lazy
    def group_curve(self) -> "Design":
        """This design has the terms that each group's indicator multiplies."""
        return Design(self.groups.curve if self.groups else (), self.only_input)

    @lazy
    def roughness(self) -> Roughness:
        """The sum is over the inputs. Where groups have their own curves, it is over those too."""
        return Roughness.of(list(self.joined.bends()), self.names)

    @lazy
    def bending(self) -> Mask:
        """These terms add to the roughness."""
        bending = np.zeros(len(self.names), bool)
        for positions, root, _ in self.joined.bends():
            bending[positions] |= root.any(axis=0)
        return bending

    @lazy
    def converted(self) -> frozenset[str]:
        """The shared terms that are evaluated in another form than they are penalised in."""
        changed = (b for b in self.shared_part.blocks if b.conversion(Form.PENALIZED, Form.STABLE))
        return frozenset(name for block in changed for name in block.names)

    def terms_using(self, name: str) -> list[int]:
        """The positions of the terms that use a column."""
        return self._users.get(name, [])

    @lazy
    def _users(self) -> dict[str, list[int]]:
        users: dict[str, list[int]] = {}
        for position in range(len(self.names)):
            for name in dict.fromkeys(self.joined.inputs_of(position)):
                users.setdefault(name, []).append(position)
        return users

    @lazy
    def maps_inputs(self) -> bool:
        return self.joined.maps_inputs

    @property
    def mixes_terms(self) -> bool:
        return self.joined.mixes_terms
