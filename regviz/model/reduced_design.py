"""A design laid over a sample, and reduced so that no later step needs the rows."""

import copy
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NoReturn, TypeAlias

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.base.errors import RegvizError
from regviz.base.limits import require_memory
from regviz.base.memo import Memo, lazy
from regviz.base.parallel import expect_design
from regviz.base.tasks import checkpoint, stage
from regviz.base.words import counted
from regviz.features.block import Block
from regviz.features.building import Grouping, build_design
from regviz.features.design import Design
from regviz.features.formulas import Formula, numeric_names
from regviz.features.group_layout import GroupLayout
from regviz.features.parameters.origins import rebase_if_extreme
from regviz.features.parameters.sharing import with_group_values
from regviz.features.spec import Features
from regviz.model.grouped import GroupedProblem
from regviz.model.knots import inputs_with_knots, measure_terms
from regviz.model.losses.fitting.observations import Observations, TermSource
from regviz.model.losses.loss import Loss
from regviz.model.penalties.catalog import PENALTIES
from regviz.model.penalties.parts import Posing
from regviz.model.problem import Problem
from regviz.model.refusals import excluding
from regviz.model.rows.counts import assign_folds
from regviz.model.rows.power_nodes import PowerNodes
from regviz.model.rows.sample import TEST, Sample
from regviz.model.settings import Penalization
from regviz.model.terms import formulas_of, term_positions
from regviz.solvers.grouped_rows import ReducedGroups, reduce_groups
from regviz.solvers.reduction import ReducedRows, join, reduce_rows, without_each

# A block of this many numbers stays in the processor's cache while it is factored.
_BLOCK_CELLS = 2**16
# Each block of rows costs a step for every group, so with many groups the blocks are longer.
_GROUPED_CELLS = 2**21
# From this many rows the one pass keeps the folds apart, so that cross-validation needs no other.
_TALL_ROWS = 50_000
# Unless the folds are so many, or so short beside the terms, that their factors would be a burden.
_MOST_TALL_FOLDS = 20
_LEAST_ROWS_PER_TERM = 20
# The reduced matrix, its scaled copy, the factors of an SVD and LAPACK's workspace.
_WORKING_COPIES = 10
# Sums of squares of anything larger could overflow.
_LARGEST_TERM = 1e145

FoldRows: TypeAlias = tuple[Callable[[], ReducedRows], ReducedRows]
"""A call that reduces the rows to train on; and the held-out rows."""
Fold: TypeAlias = tuple[Callable[[], Problem], ReducedRows]
"""A call that poses the problem without a fold, on any thread; and that fold's rows."""


@dataclass(frozen=True, eq=False)
class Parts:
    """The reduced training rows, whole or fold by fold, and the reduced test rows."""

    folds: tuple[ReducedRows, ...]
    test: ReducedRows | None

    def mapped(self, change: Callable[[ReducedRows], ReducedRows]) -> "Parts":
        return Parts(tuple(map(change, self.folds)), self.test and change(self.test))


class ReducedDesign:
    """`larger` is a model of the same rows whose terms include these, to save a pass over them.

    One that `is_swept` is compared with the other sizes of its basis.
    """

    def __init__(
        self,
        sample: Sample,
        features: Features,
        larger: "ReducedDesign | None" = None,
        is_swept: bool = False,
    ) -> None:
        self.sample, self.features, self.is_swept = sample, features, is_swept
        inputs = inputs_with_knots(sample, features)
        adjusted = [sample.inputs[name] for name in features.adjust]
        levels = sample.group_levels
        grouping = Grouping(levels, partial(measure_terms, sample)) if levels else None
        formulas = formulas_of(features, numeric_names(sample.table) if features.terms else ())
        formulas = [
            rebase_if_extreme(f, sample.span) for f in with_group_values(formulas, features, levels)
        ]
        seen, marked = sample.seen_pairs, sample.filling.marked
        self.design = build_design(features, inputs, formulas, adjusted, grouping, seen, marked)
        # A huge polynomial keeps its powers, where a smaller one has Chebyshev stand-ins for them.
        is_within = larger and self.design.converted <= larger.design.converted
        self._larger = larger if larger and is_within and not larger.layout else None
        self.memo = Memo(48)
        self._interpolates = False
        terms = len(self.design.names) + 1
        if (most := sample.likelihood.most_terms) and terms - 1 > most:
            raise RegvizError(
                f"The loss “{sample.data.loss}” takes at most {most:,} terms, and this model has "
                f"{terms - 1:,}. Use fewer terms, or another loss."
            )
        rows = min(sample.train_count + sample.test_count, 4 * terms)
        if self.layout:
            rows = self.layout.width
        require_memory(
            8.0 * _WORKING_COPIES * rows * terms,
            f"A design of {counted(terms - 1, 'term')} on {counted(sample.train_count, 'row')}",
            "Use fewer terms.",
        )
        expect_design(*self.shape)

    @property
    def shape(self) -> tuple[int, int]:
        """The training rows, and the columns that are factored together."""
        return self.sample.train_count, self.layout.width if self.layout else len(self.design.names)

    @lazy
    def layout(self) -> GroupLayout | None:
        """With this, the groups are so many that each is reduced and solved by itself."""
        return GroupLayout.of(self.design)

    @lazy
    def train(self) -> ReducedRows:
        return join(self._parts(self._tall).folds)

    @property
    def test(self) -> ReducedRows | None:
        return self._parts(self._tall).test

    def problem(self, penalization: Penalization) -> Problem:
        key = (Problem, self._posing(penalization))
        return self.memo(key, lambda: self.pose(self.train, penalization))

    def pose(self, rows: ReducedRows, penalization: Penalization) -> Problem:
        """The problem on any reduced rows of this design, centred and scaled on those alone."""
        standardize, free = self._posing(penalization)
        posing = self.features.intercept, standardize, list(free)
        reduced = rows.reduced if isinstance(rows, Observations) else rows
        if self.layout and isinstance(reduced, ReducedGroups):
            problem: Problem = GroupedProblem(reduced, self.layout, *posing)
        else:
            problem = Problem(reduced, self.design, *posing)
        problem.training = rows
        return problem

    def _posing(self, choice: Penalization) -> Posing:
        def ask() -> Posing:
            asked = Posing(
                choice.standardize, tuple(term_positions(self.design, choice.unpenalized))
            )
            return PENALTIES[choice.penalty].setup.posing(self.design, asked)

        return self.memo((Posing, choice.penalty, choice.standardize, choice.unpenalized), ask)

    def fold_rows(self) -> Iterator[FoldRows]:
        if self.sample.deals_copies:
            for kept, tested in assign_folds(self.sample):
                yield partial(self.reweighted, kept), self.reweighted(tested)
            return
        with stage("Preparing the folds"):
            folds = self._parts(by_fold=True).folds
        if not self.sample.looks_forward:
            yield from zip(without_each(folds), folds, strict=True)
            return
        earlier = folds[0]
        for held_out in folds[1:]:
            yield partial(join, [earlier]), held_out
            earlier = join([earlier, held_out])

    def fold_problems(
        self, folds: Iterable[FoldRows], penalization: Penalization
    ) -> Iterator[Fold]:
        def posed(training: Callable[[], ReducedRows]) -> Problem:
            checkpoint()
            return self.pose(training(), penalization)

        return ((partial(posed, training), held_out) for training, held_out in folds)

    def terms(self, rows: Ints) -> Floats:
        """The stable terms on some rows of the table."""
        if (whole := self.memo.get("terms")) is not None:
            return np.asarray(whole[rows])
        return self.design.evaluate(self.sample.values(rows), len(rows))

    def blocks(self, by_fold: bool = False, targets: int = 1) -> Iterator[tuple[int, Ints, Floats]]:
        """(role, rows, their stable terms), so that the design matrix is never held whole."""
        terms = len(self.design.names) + targets
        total, whole = self.sample.table.rows, None
        is_short = total * terms <= _BLOCK_CELLS or total <= terms
        if is_short and total == self.sample.train_count + self.sample.test_count > 0:
            # A short table with no row left out is evaluated once, and not again for each fold.
            whole = self.memo("terms", lambda: self.terms(np.arange(total)))
        most = max(_BLOCK_CELLS // terms, 4 * terms)
        if self.layout and targets == 1:
            most = _GROUPED_CELLS // terms
        for role, rows in self.sample.blocks(by_fold, most):
            if whole is None:
                yield role, rows, self.terms(rows)
            else:
                yield role, rows, whole if len(rows) == total and not by_fold else whole[rows]

    @property
    def _tall(self) -> bool:
        sample = self.sample
        enough = max(_TALL_ROWS, _LEAST_ROWS_PER_TERM * sample.fold_count * len(self.design.names))
        return sample.train_count >= enough and sample.fold_count <= _MOST_TALL_FOLDS

    def _parts(self, by_fold: bool) -> Parts:
        return self.memo((Parts, by_fold), lambda: self._observe_parts(by_fold))

    def _observe_parts(self, by_fold: bool) -> Parts:
        parts, sample = self._reduce(by_fold), self.sample
        if not (isinstance(sample.likelihood, Loss) and sample.train_count):
            return parts
        roles = sample.roles if by_fold else np.minimum(sample.roles, 0)

        def observe(rows: ReducedRows, role: int) -> ReducedRows:
            return self._observe(rows, np.flatnonzero(roles == role), sample.weights.values)

        folds = np.flatnonzero(np.bincount(roles[roles >= 0])).tolist()
        return Parts(
            tuple(map(observe, parts.folds, folds)), parts.test and observe(parts.test, TEST)
        )

    def _observe(self, reduced: ReducedRows, rows: Ints, weights: Floats | None) -> ReducedRows:
        """Keep the rows readable if the loss needs that. The weights are given for every row."""
        if not isinstance(loss := self.sample.likelihood, Loss):
            return reduced
        weights = np.ones(len(rows)) if weights is None else weights[rows]
        weights = weights if loss.exposure is None else weights * loss.exposure[rows]
        source = TermSource(self.design, self.layout, self.sample.values)
        return Observations(loss, reduced, source, rows, self.sample.target_at(rows), weights)

    def _reduce(self, by_fold: bool) -> Parts:
        if self.layout:
            parts: dict[int, list[ReducedRows]] = defaultdict(list)
            for role, rows in self.sample.blocks(by_fold, _GROUPED_CELLS // self.layout.width):
                parts[role] = [
                    join([*parts[role], self._reduce_some(rows, self.sample.weights.values)])
                ]
            test = parts.pop(TEST, [None])[0]
            return Parts(tuple(parts[fold][0] for fold in sorted(parts)), test)
        if larger := self._larger:
            places = self._places_in(larger.design)
            return larger._parts(by_fold or larger._tall).mapped(lambda rows: rows.select(places))
        if self._interpolates and by_fold == self._tall:
            nodes, carried = self.at_every_power()
            if abs(power := self.sample.likelihood.transform.power) <= nodes.reach:
                return carried.mapped(nodes.at(power))
        return self._reduce_blocks(self.blocks(by_fold), self.sample.weights.values)

    def reduce(self, rows: Ints, weights: Floats | None) -> ReducedRows:
        """Reduce some rows of the table. The weights are given for every row."""
        return self._observe(self._reduce_some(rows, weights), rows, weights)

    def _reduce_some(self, rows: Ints, weights: Floats | None) -> ReducedRows:
        y, layout = self.sample.target_at(rows), self.layout
        if layout and (blocks := self.reduce_each_group(rows, weights, y)) is not None:
            return ReducedGroups(len(rows), blocks, layout.own, layout.shared)
        return reduce_rows(self.terms(rows), y, None if weights is None else weights[rows])

    def reduce_each_group(self, rows: Ints, weights: Floats | None, y: Floats) -> Floats | None:
        """Return the blocks of `ReducedGroups`, for one or more columns of targets on these rows.

        Return None for a level that no training row has, since the mean level couples the groups.
        """
        assert self.layout is not None
        groups, columns = self.layout.evaluate(self.sample.values(rows), len(rows))
        if not (np.abs(columns) < _LARGEST_TERM).all():
            self.refuse_undefined()
        if groups.min() < 0 and not self.design.pooled:
            return None
        table = np.column_stack([columns, y])
        table *= 1.0 if weights is None else np.sqrt(weights[rows])[:, None]
        return reduce_groups(table, np.maximum(groups, 0), *self.layout.own.shape)

    def expect_other_powers(self) -> None:
        """Every power gets the same design, so that its terms need not be evaluated again.

        From the second power of tall data on, a new one does not read the rows at all.
        """
        sample, plain = self.sample, self.sample.untransformed
        if not sample.likelihood.is_transformed:
            return
        self.design = plain.memo((Design, self.features), lambda: self.design)
        if sample.train_count >= _TALL_ROWS and plain.response_range[0] > 0:
            first = plain.memo(
                ("first power", self.features), lambda: sample.likelihood.transform.power
            )
            self._interpolates = sample.likelihood.transform.power != first

    def at_every_power(self) -> tuple[PowerNodes, Parts]:
        """The rows reduced with the targets of the nodes. The target must be positive."""
        plain = self.sample.untransformed

        def reduce() -> tuple[PowerNodes, Parts]:
            nodes = PowerNodes.of(plain)
            return nodes, self._reduce_blocks(
                self.blocks(self._tall, nodes.count), plain.weights.values, nodes.targets
            )

        return plain.memo((PowerNodes, self.features), reduce)

    def _places_in(self, larger: Design) -> Ints:
        # A typed term may share its name with a term of the basis, and comes after that one.
        places: dict[str, list[int]] = defaultdict(list)
        for j, name in enumerate(larger.names):
            places[name].append(j)
        return np.array([places[name].pop() for name in reversed(self.design.names)][::-1], int)

    def reweighted(self, weights: Floats) -> ReducedRows:
        """The training rows with other weights, given for every row of the table."""
        sample = self.sample
        if self.layout or isinstance(sample.likelihood, Loss):
            return self.reduce(np.flatnonzero(sample.training & (weights > 0)), weights)
        if sample.train_count * len(self.design.names) > _BLOCK_CELLS:
            blocks: Iterable[tuple[int, Ints, Floats]] = self.blocks()
        else:
            blocks = self.memo("blocks", lambda: [b for b in self.blocks() if b[0] != TEST])
        drawn = ((role, rows, A, weights[rows] > 0) for role, rows, A in blocks if role != TEST)
        kept = ((role, rows[some], A[some]) for role, rows, A, some in drawn if some.any())
        return self._reduce_blocks(kept, weights).folds[0]

    def _reduce_blocks(
        self,
        blocks: Iterable[tuple[int, Ints, Floats]],
        weights: Floats | None,
        targets: Callable[[Ints], Floats] | None = None,
    ) -> Parts:
        terms, y = len(self.design.names), targets or self.sample.target_at
        pending: dict[int, list[ReducedRows]] = defaultdict(list)
        for role, rows, A in blocks:
            if not -_LARGEST_TERM < A.min(initial=0.0) <= A.max(initial=0.0) < _LARGEST_TERM:
                self.refuse_undefined()
            pending[role].append(
                reduce_rows(A, y(rows), None if weights is None else weights[rows])
            )
            if len(pending[role]) >= max(2, _BLOCK_CELLS // len(pending[role][0].mean) ** 2):
                pending[role] = [join(pending[role])]
        test = join(pending.pop(TEST)) if TEST in pending else None
        # Only a blank canvas has no training rows.
        nothing = ReducedRows(0, 1.0, np.zeros(terms + 1), np.zeros((1, terms + 1)))
        return Parts(tuple(join(pending[fold]) for fold in sorted(pending)) or (nothing,), test)

    def extended(self, block: Block) -> "ReducedDesign":
        """The same rows, with further terms after all the others."""
        larger = self.on(self.sample)
        larger.__dict__.pop("layout", None)
        larger.design = self.design.extended(block)
        return larger

    def on(self, sample: Sample) -> "ReducedDesign":
        """The same terms on the same rows, under the likelihood of that sample."""
        other = copy.copy(self)
        other.__dict__.pop("train", None)
        other.sample, other._larger, other.memo, other._interpolates = sample, None, Memo(8), False
        return other

    def refuse_undefined(
        self, among: Ints | slice = slice(None), largest: float = _LARGEST_TERM
    ) -> NoReturn:
        """Names the first row on which a term cannot be computed, `among` some of the terms."""
        terms = np.arange(len(self.design.names))[among]
        faults = [
            (int(rows[i]), int(terms[j]), float(A[i, j]))
            for rows, A in ((rows, A[:, terms]) for _, rows, A in self.blocks())
            for i, j in np.argwhere(~(np.abs(A) < largest))[:1]
        ]
        row, term, value = min(faults)
        undefined = [
            rows[~(np.abs(A[:, terms]) < largest).all(axis=1)] for _, rows, A in self.blocks()
        ]
        name = self.design.names[term]
        typed = [b for b in self.design.blocks if isinstance(b, Formula) and b.text == name]
        inputs = typed[0].inputs if typed else self.features.inputs[:3]
        where = ", ".join(f"{x} = {self.sample.table[x].text(row)}" for x in inputs)
        fault = "too large to square" if np.isfinite(value) else "undefined or infinite"
        raise RegvizError(
            f"The term “{name}” is {fault} on some rows, first in row {row + 1:,} ({where}). "
            "Change the term, or exclude those rows.",
            excluding(np.concatenate(undefined), self.sample.data),
        )
