"""The problem and its fits where the groups are many, at a cost in proportion to their number.

What has no such form here is left to the base classes, which then make the whole matrices.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from regviz.base.arrays import Floats, Ints, Mask
from regviz.base.memo import Memo, lazy
from regviz.features.block import Columns, Form
from regviz.features.design import Design
from regviz.features.group_layout import GroupLayout
from regviz.features.joined import NO_TERM
from regviz.model.problem import ALIASED, Coefficients, Problem
from regviz.solvers.arrow import Arrow
from regviz.solvers.elimination import Elimination, orthonormalize
from regviz.solvers.grouped_rows import ReducedGroups
from regviz.solvers.reduction import ReducedRows
from regviz.solvers.rounding import DEPENDENT

_WHOLE = ("stable_terms", "scaled_terms", "target", "Z", "y", "_scaled_sizes")
# The optimality conditions may miss by this share of their size.
_SLACK = 1e-9


class GroupedProblem(Problem):
    rows: ReducedGroups

    def __init__(
        self,
        rows: ReducedGroups,
        layout: GroupLayout,
        intercept: bool,
        standardize: bool,
        free: list[int],
        scale: Floats | None = None,
    ) -> None:
        self.training = rows
        self.rows, self.layout, self.design, self.intercept = rows, layout, layout.design, intercept
        self.standardize, self.free = standardize, free
        self.memo, self._refits = Memo(8), Memo(256)
        self.centre = rows.mean if intercept else np.zeros_like(rows.mean)
        self.penalized = np.ones(len(self.design.names), bool)
        self.penalized[free] = False
        self._stable_sizes = np.sqrt(self._totals(np.square(rows.blocks[..., :-1]).sum(axis=1)))
        norms = self.term_norms(Form.PENALIZED)
        self.constant = norms == 0
        self.scale = np.where(standardize & ~self.constant, norms / np.sqrt(rows.weight), 1.0)
        self.scale = self.scale if scale is None else scale

    def reweighted(self, rows: ReducedRows) -> Problem:
        assert isinstance(rows, ReducedGroups)
        return GroupedProblem(rows, self.layout, self.intercept, False, self.free, self.scale)

    def term_norms(self, form: Form) -> Floats:
        """Return the norms of the terms, centred if there is an intercept. A constant one has 0."""
        columns, count, weight = (
            self.rows.blocks[..., :-1],
            self.layout.own.shape[1],
            self.rows.weight,
        )
        terms, one = columns @ self.layout.to_stable(form), columns[..., count, None]
        sums, squares = (one * terms).sum(axis=1), np.square(terms).sum(axis=1)
        sizes = np.sqrt(self._totals(squares))
        if self.intercept:
            squares[:, :count] -= sums[:, :count] ** 2 / weight
            centred = terms[..., count:] - one * sums[:, count:].sum(axis=0) / weight
            squares[:, count:] = np.square(centred).sum(axis=1)
        norms = np.sqrt(np.maximum(self._totals(squares), 0))
        return np.where(norms > DEPENDENT * sizes, norms, 0.0)

    def _totals(self, parts: Floats) -> Floats:
        """Add up, for each term, a value that is given for each group and column."""
        count = self.layout.own.shape[1]
        return self.place(parts[:, :count], parts[:, count + 1 :].sum(axis=0))

    def place(self, own: Floats, shared: Floats) -> Floats:
        """Put values of the own and the shared columns in the order of the terms."""
        terms = np.zeros((len(self.penalized) + 1, *shared.shape[1:]))
        terms[self.layout.own], terms[self.layout.shared] = own, shared
        return terms[:-1]

    def __getattr__(self, name: str) -> Any:
        if name not in _WHOLE:
            raise AttributeError(name)
        return getattr(self._whole, name)

    @lazy
    def _whole(self) -> Problem:
        return Problem(
            self.rows, self.design, self.intercept, self.standardize, self.free, self.scale
        )

    def without(self, terms: Sequence[int] | Ints) -> "GroupedFits":
        """Return least squares with some terms left out."""
        used = np.ones(len(self.penalized) + 1, bool)
        used[terms] = used[NO_TERM] = False
        return GroupedFits(self, used[self.layout.own], used[self.layout.shared])

    @lazy
    def _with_all(self) -> "GroupedFits":
        return self.without([])

    @lazy
    def plain_fits(self) -> "GroupedFits | None":
        """This is least squares, unless terms are dependent for another cause than small groups."""
        fits, own = self._with_all, self.layout.own
        if self.design.pooled or fits.rank + self.intercept >= self.rows.rows:
            return None
        if not fits.solver.is_shared_determined:
            # What the reference level cannot determine is left out of the last group that can.
            first = self.rows.blocks[:1, :, : own.shape[1]] * (own[-1] != NO_TERM)
            lacking = ~orthonormalize(first, np.linalg.norm(first, axis=1))[2][0]
            last = np.flatnonzero(
                fits.solver.independent[:, lacking & (own[-1] != NO_TERM)].all(axis=1)
            )
            fits = self.without(own[last[-1], lacking]) if len(last) else fits
        is_same = fits.solver.is_shared_determined and fits.rank == self.rank
        return fits if is_same else None

    @property
    def rank(self) -> int:
        return self._with_all.rank

    @lazy
    def least_rss(self) -> float:
        return self._with_all.solver.least_squares[0]

    @property
    def left_out(self) -> Mask:
        if self.plain_fits is None:
            return (
                super().left_out
                if self.design.own_curve_terms.any()
                else self.design.own_curve_terms
            )
        dependent = self.place(
            np.where(self.plain_fits.solver.independent, 0.0, 1.0),
            np.zeros(len(self.layout.shared)),
        )
        return np.asarray(self.design.own_curve_terms & (dependent > 0))

    def is_determined(self, centred: Floats) -> Mask:
        if self.plain_fits is None:
            return super().is_determined(centred)
        sizes = np.abs(centred) @ np.abs(self._null) + np.abs(self.centre[:-1]) @ np.abs(self._null)
        return np.asarray((np.abs(centred @ self._null) <= ALIASED * sizes).all(axis=1))

    @lazy
    def _null(self) -> Floats:
        """Each column is a random change of the coefficients that changes no fitted value."""
        assert self.plain_fits is not None
        rows, count = self.rows, self.layout.own.shape[1]
        out = self.left_out / np.where(self._stable_sizes > 0, self._stable_sizes, 1.0)
        change = out * np.random.default_rng(0).uniform(1, 2, len(out))
        blocks = rows.blocks.copy()
        blocks[..., -1:] = blocks[..., :count] @ np.append(change, 0.0)[rows.own, None]
        moved = ReducedGroups(rows.rows, blocks, rows.own, rows.shared)
        undone = GroupedProblem(moved, self.layout, self.intercept, False, []).unpenalized.stable[0]
        return np.asarray(change - undone)[:, None]

    @lazy
    def shortest(self) -> Floats | None:
        fits = self.plain_fits or pool_groups(self)
        return np.asarray(fits.stable_at(np.zeros(1))[0]) if fits else self._whole.shortest

    def in_stable(self, stable: Floats) -> Coefficients:
        """Complete rows of stable coefficients with those as penalised."""
        columns = np.pad(stable.T, ((1, 0), (0, 0)))
        penalized = self.design.convert_columns(columns, Form.STABLE, Form.PENALIZED)
        return Coefficients(penalized[1:].T * self.scale, stable)


class GroupedFits:
    """The fits at every λ, of the `own` and `shared` columns that are marked.

    A group's coefficients are basis·c, and λ multiplies Σc² past the first `flat` of them. With
    `parents`, each own column stands for its term and for that shared column together. Then every
    group has a curve of its own, the reference level too. `common` has a basis for the shared
    terms, and marks the coefficients in it that λ acts on as well.
    """

    def __init__(
        self,
        problem: GroupedProblem,
        own: Mask,
        shared: Mask,
        basis: Floats | None = None,
        flat: int = 0,
        parents: Ints | None = None,
        common: tuple[Floats, Mask] | None = None,
    ) -> None:
        self.problem, self._parents, count = problem, parents, own.shape[1]
        self._basis = np.broadcast_to(
            np.eye(count) if basis is None else basis, (*own.shape, count)
        )
        self._shared = np.append(problem.intercept, shared)
        if parents is not None:
            self._shared[parents] = False
        self._common, costly = np.eye(len(self._shared)), np.zeros(len(self._shared), bool)
        if common:
            self._common[1:, 1:], costly[1:] = common
        rows, self._mix = problem.rows, self._common[:, self._shared]
        self._own = rows.blocks[..., :count] @ self._basis * own[:, None]
        rest = rows.about(problem.centre)
        self._rest = np.concatenate([np.tensordot(rest[..., :-1], self._mix, 1), rest[..., -1:]], 2)
        sizes = np.linalg.norm(rows.blocks[..., count:-1], axis=(0, 1)) @ np.abs(self._mix)
        flat = count if basis is None else flat
        self.solver = Elimination(self._own, self._rest, sizes, flat, costly[self._shared])
        # The shared terms are centred, so that the constant stands for the fit at their mean.
        self._shift = np.append(0.0, problem.centre[problem.layout.shared])
        self._shift *= self._mix.any(axis=1)

    @property
    def rank(self) -> int:
        """The intercept is not counted, here or in the degrees of freedom."""
        return self.solver.least_squares[1] - self.problem.intercept

    @property
    def df_range(self) -> tuple[int, int]:
        return self.solver.unpenalized - self.problem.intercept, self.rank

    def df(self, lams: Floats) -> Floats:
        return np.array([self.df_range[0] + self.solver.traces(lam)[0] for lam in lams.tolist()])

    @property
    def spectrum(self) -> Floats:
        return self.solver.spectrum

    def in_terms(self, c: Floats, used: Floats) -> Floats:
        """Return rows for the intercept and each stable term, from those of the solver."""
        own, shared = self._basis @ c, self._mix @ used
        shared[0] -= self._shift @ shared
        if self._parents is not None:
            shared[self._parents] += own[0]
            own = own - own[0]
        return np.vstack([shared[:1], self.problem.place(own, shared[1:])])

    def stable_at(self, lams: Floats) -> Floats:
        return self.in_terms(*self.solver.solve(lams))[1:].T

    def at(self, lams: Floats) -> Coefficients:
        return self.problem.in_stable(self.stable_at(lams))

    @property
    def root(self) -> Floats:
        """It has the rows of `FittedModel.root` in few columns. Two groups' rows do not combine."""
        return self.in_terms(*self.solver.root())

    def _in_columns(self, rows: Floats) -> tuple[Floats, Ints, Ints, Floats]:
        """Return rows that multiply the intercept and the terms, as the solver takes them."""
        layout = self.problem.layout
        own = rows[:, 1 + layout.own] * (layout.own != NO_TERM)
        shared = rows[:, np.append(0, 1 + layout.shared)]
        if self._parents is not None:
            own[:, 0] = shared[:, self._parents] - own.sum(axis=1)
        which, groups = np.nonzero(own.any(axis=2))
        return self._in_bases(own[which, groups], which, groups, shared)

    def _in_bases(
        self, own: Floats, rows: Ints, groups: Ints, shared: Floats
    ) -> tuple[Floats, Ints, Ints, Floats]:
        own = np.einsum("kq,kqd->kd", own, self._basis[groups])
        return own, rows, groups, (shared - shared[:, :1] * self._shift) @ self._mix

    def coordinates(self, rows: Floats, lams: Floats) -> Iterator[Floats]:
        """Yield those of such rows at each λ, in the columns of `root`."""
        return self.solver.coordinates(*self._in_columns(rows), lams)

    def coordinates_of(self, rows: Floats) -> Arrow:
        """Return those of such rows under least squares, with each group in columns of its own."""
        return self.solver.orthonormal(*self._in_columns(rows))

    def coordinates_at(self, columns: Columns, rows: int) -> Arrow:
        """Return those of training rows with these inputs."""
        groups, values = self.problem.layout.evaluate(columns, rows)
        own, shared = np.hsplit(values, [self._own.shape[2]])
        return self.solver.orthonormal(*self._in_bases(own, np.arange(rows), groups, shared))

    def spread(self, root: Floats, rows: Ints) -> Arrow:
        """Return some rows of `root`, in any form of the terms, with the groups' columns apart."""
        own = self.problem.layout.own
        owners, (left, right) = np.zeros(len(root), np.intp), np.hsplit(root[rows], [own.shape[1]])
        # The place `NO_TERM` falls on the intercept's row, which has no own part.
        owners[1 + own] = np.arange(len(own))[:, None]
        return Arrow.of(left, np.arange(len(rows)), owners[rows], len(own), right)

    def variances(self, terms: Floats, lams: Floats) -> Floats:
        """Return the variance over σ² of the curve at each row and λ. It is also the leverage."""
        parts = self.coordinates(np.insert(terms, 0, 1.0, axis=1), lams)
        return np.reshape([np.square(part).sum(axis=1) for part in parts], (-1, len(terms))).T

    def penalized(self, stable: Floats) -> tuple[Floats, Floats]:
        """Return the coefficients that λ acts on: those of each group, and the shared ones."""
        layout = self.problem.layout
        own, shared = np.append(stable, 0.0)[layout.own], np.append(0.0, stable[layout.shared])
        if self._parents is not None:
            own = own + shared[self._parents]
        c = np.linalg.solve(self._basis, own[..., None])[:, self.solver.flat :, 0]
        return c, np.linalg.solve(self._common, shared)[self._shared] * self.solver.costly

    def is_optimal(self, lam: float, stable: Floats) -> bool:
        """The residuals pull along each penalised c by just λ·c, and along no other column."""
        problem, flat = self.problem, self.solver.flat
        residuals = -problem.rows.residuals(stable, problem.rows if problem.intercept else None)
        columns = np.concatenate([self._own, self._rest[..., :-1]], axis=2)
        pull = np.einsum("gi,gij->gj", residuals.reshape(len(columns), -1), columns)
        size = np.sqrt(problem.total_squares) + np.abs(stable) @ problem._stable_sizes
        allowed, count = _SLACK * size * np.linalg.norm(columns, axis=1), self._own.shape[2]
        (c, shared), slack = self.penalized(stable), _SLACK * lam * np.abs(stable).max()
        pull[:, flat:count] -= lam * c
        pull[0, count:] -= lam * shared
        allowed[:, flat:count] += slack * np.abs(np.linalg.inv(self._basis)[:, flat:]).sum(axis=2)
        reach = np.abs(np.linalg.inv(self._common)[self._shared]).sum(axis=1)
        allowed[0, count:] += slack * reach * self.solver.costly
        is_shared_met = np.abs(pull[:, count:].sum(axis=0)) <= allowed[:, count:].sum(axis=0)
        return bool((np.abs(pull) <= allowed)[:, :count].all() and is_shared_met.all())


def pool_groups(problem: Problem) -> GroupedFits | None:
    """Return the fits under a penalty on just the groups' departures, if the groups are many."""
    if not (isinstance(problem, GroupedProblem) and problem.design.pooled):
        return None
    own, shared = problem.layout.own, problem.layout.shared
    if problem.standardize or not np.array_equal(problem.free, shared):
        return None
    basis = problem.layout.to_stable(Form.PENALIZED)[: own.shape[1], : own.shape[1]] + np.diag(
        own[0] == NO_TERM
    )
    return _if_determined(GroupedFits(problem, own != NO_TERM, np.ones(len(shared), bool), basis))


def ridge_groups(problem: Problem) -> GroupedFits | None:
    """Return the fits of ridge if the groups are many, and no exempt term is one group's alone."""
    if not isinstance(problem, GroupedProblem):
        return None
    own, shared, count = problem.layout.own, problem.layout.shared, problem.layout.own.shape[1]
    is_free, is_term = np.isin(own, problem.free), own != NO_TERM
    flat = int(is_free.any(axis=0).sum())
    if not np.array_equal(is_free, is_term & (np.arange(count) < flat)):
        return None
    T, scale = problem.layout.to_stable(Form.PENALIZED), np.append(problem.scale, 1.0)
    basis = (T[:count, :count] + np.diag(~is_term.any(axis=0))) / scale[own][:, None]
    common = T[count + 1 :, count + 1 :] / scale[shared], problem.penalized[shared]
    varies = np.append(~problem.constant, False)
    return _if_determined(
        GroupedFits(problem, varies[own], varies[shared], basis, flat, common=common)
    )


def smooth_groups(problem: Problem) -> GroupedFits | None:
    """Return the fits under a penalty on the bends of each curve, if the groups are many."""
    if not (isinstance(problem, GroupedProblem) and problem.intercept):
        return None
    design, own, shared = problem.design, problem.layout.own, problem.layout.shared
    curve, is_used = design.group_curve, np.ones(len(shared), bool)
    if design.converted or not design.bending.any():
        return None
    if not curve.bending.any():
        common = _in_bends(design.shared_part)
        return _if_determined(GroupedFits(problem, own != NO_TERM, is_used, common=common))
    parents = design.shared_part.joined.find(curve.joined)
    if (parents == NO_TERM).any() or (own[1:] == NO_TERM).any() or len(parents) + 1 < own.shape[1]:
        return None
    if not np.isin(np.flatnonzero(design.bending[shared]), parents).all():
        return None
    basis, (turned, costly) = np.eye(own.shape[1]), _in_bends(curve)
    basis[1:, 1:], flat = turned[:, np.argsort(costly, kind="stable")], len(basis) - costly.sum()
    everything = np.ones(own.shape, bool), is_used
    return _if_determined(GroupedFits(problem, *everything, basis, flat, np.append(0, 1 + parents)))


def _in_bends(design: Design) -> tuple[Floats, Mask]:
    """Return a basis in which the roughness is the sum of squares of the marked coefficients."""
    bending, roughness = np.flatnonzero(design.bending), design.roughness
    basis, costly = np.eye(len(design.names)), design.bending.copy()
    basis[np.ix_(bending, bending)] = np.hstack([roughness.lines, roughness.inverse])
    costly[bending[: roughness.lines.shape[1]]] = False
    return basis, costly


def _if_determined(fits: GroupedFits) -> GroupedFits | None:
    return fits if fits.solver.is_shared_determined else None
