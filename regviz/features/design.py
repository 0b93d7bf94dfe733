"""The design: which terms there are, and how to evaluate them on any rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from regviz.base.arrays import Floats
from regviz.base.doubles import Doubles
from regviz.base.limits import require_memory
from regviz.base.memo import lazy
from regviz.base.tasks import checkpoint
from regviz.data.formula_parser import quote
from regviz.features.block import Block, Columns, Form
from regviz.features.conversion import Conversion
from regviz.features.formulas import Formula
from regviz.features.groups import GroupTerms
from regviz.features.indicators import Indicators
from regviz.features.roughness import Roughness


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
        blocks = (*self.blocks, self.groups and self.groups.offsets)
        return {block.input: block for block in blocks if isinstance(block, Indicators)}

    @lazy
    def groups(self) -> GroupTerms | None:
        """The terms by which the groups differ. They come after the shared ones."""
        return next((block for block in self.blocks if isinstance(block, GroupTerms)), None)

    @property
    def pooled(self) -> bool:
        return bool(self.groups and self.groups.pooled)

    @property
    def shared(self) -> range:
        """The positions of the terms that are alike in every group."""
        own = (s.start for b, s in zip(self.blocks, self._slices, strict=True) if b is self.groups)
        return range(next(own, len(self.names)))

    @lazy
    def roughness(self) -> Roughness:
        """The sum over the inputs. Where groups have their own curves, it is over those too."""
        shared = list(_bending(self.blocks))
        curves = [[part] for part in shared]
        if groups := self.groups:
            of_input = {part.inputs: part for part in shared}
            own, size = list(_bending(groups.curve)), sum(len(b.names) for b in groups.curve)
            first = len(self.shared) + len(groups.offsets.names)
            # A group's curve is that of the reference level plus its own terms.
            for level in range(len(groups.sloped.names)):
                for part in own:
                    moved = part._replace(start=first + level * size + part.start)
                    curves.append([of_input[part.inputs], moved])
        ends = np.cumsum([0, *(len(parts[0].root) for parts in curves)])
        rows, columns = int(ends[-1]), len(self.names)
        require_memory(64.0 * rows * columns, "The roughness of these curves", "Use fewer knots.")
        root = np.zeros((rows, columns))
        for row, parts in zip(ends, curves, strict=False):
            for _, start, D in parts:
                root[row : row + D.shape[0], start : start + D.shape[1]] = D
        terms = np.asarray(root.any(axis=0))
        return Roughness(terms, root[:, terms])

    @lazy
    def converted(self) -> frozenset[str]:
        """The shared terms that are evaluated in another form than they are penalised in."""
        shared = (block for block in self.blocks if block is not self.groups)
        changed = (block for block in shared if block.conversion(Form.PENALIZED, Form.STABLE))
        return frozenset(name for block in changed for name in block.names)

    def terms_using(self, name: str) -> list[int]:
        """The positions of the terms that use a column."""
        return self._users.get(name, [])

    @lazy
    def _users(self) -> dict[str, list[int]]:
        users: dict[str, list[int]] = {}
        for block, where in zip(self.blocks, self._slices, strict=True):
            for position in range(where.start, where.stop):
                for name in dict.fromkeys(block.inputs_of(position - where.start)):
                    users.setdefault(name, []).append(position)
        return users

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


class _Bending(NamedTuple):
    inputs: tuple[str, ...]
    start: int
    root: Floats


def _bending(blocks: tuple[Block, ...]) -> Iterator[_Bending]:
    """Those that have a roughness, each with the position of its first term."""
    start = 0
    for block in blocks:
        if (root := block.roughness()) is not None:
            yield _Bending(block.inputs_of(0), start, root)
        start += len(block.names)
