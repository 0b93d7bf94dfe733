"""Whether a logistic or Poisson likelihood has a maximum (Albert and Anderson, 1984).

A row's side is +1 if its loss falls for ever as η rises, −1 if as η falls, and else 0. There is no
maximum if the terms can move some rows towards their sides, and no row in any other way.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.base.tasks import checkpoint
from regviz.solvers.decompositions import interruptibly

# These are shares of the largest singular value, and of the largest move of a row.
_DEPENDENT, _NO_MOVE = 1e-7, 1e-9
_FIRST_ROWS, _ROWS_PER_TERM = 300, 25


@dataclass(frozen=True, eq=False)
class Subspace:
    """Orthonormal columns: the `shared` ones, and the `own` ones once for each of the `groups`."""

    shared: Floats
    own: Floats
    groups: Ints
    log_volume: float
    """It is log det(XᵀX) of the columns X that these were made from."""

    @staticmethod
    def of(shared: Floats, own: Floats | None = None, groups: Ints | None = None) -> "Subspace":
        """Dependent columns add nothing."""
        size, log_volume = np.linalg.norm(shared, axis=0).max(initial=0.0), 0.0
        if own is None or groups is None or not own.size:
            own, groups = shared[:, :0], np.zeros(len(shared), np.intp)
        else:
            s, V = np.linalg.eigh(_products(own, own, groups))
            s = np.where(s > _DEPENDENT**2 * s[:, -1:].clip(0), s, np.inf)
            own = np.einsum("ik,ikj->ij", own, (V / np.sqrt(s)[:, None])[groups])
            shared = shared - _fitted(own, shared, groups)
            log_volume = np.log(s[s < np.inf]).sum()
        U, s, _ = np.linalg.svd(shared, full_matrices=False)
        kept = s > _DEPENDENT * size
        return Subspace(U[:, kept], own, groups, float(log_volume + 2 * np.log(s[kept]).sum()))

    def weighted(self, weights: Floats) -> "Subspace":
        """Its `log_volume` is −∞ if the weights leave some direction without rows."""
        root = np.sqrt(weights)[:, None]
        span = Subspace.of(self.shared * root, self.own * root, self.groups)
        is_whole = span.leverages.sum() > self.leverages.sum() - 0.5
        return span if is_whole else Subspace(span.shared, span.own, span.groups, -np.inf)

    @property
    def leverages(self) -> Floats:
        return np.asarray(np.square(self.shared).sum(axis=1) + np.square(self.own).sum(axis=1))

    def project(self, values: Floats) -> Floats:
        within = _fitted(self.own, values[:, None], self.groups)[:, 0]
        return np.asarray(within + self.shared @ (values @ self.shared))

    def matrix(self) -> Any:
        from scipy import sparse

        if not (width := self.own.shape[1]):
            return self.shared
        columns = (self.groups[:, None] * width + np.arange(width)).ravel()
        own = sparse.csr_array((self.own.ravel(), columns, width * np.arange(len(self.own) + 1)))
        return sparse.hstack([own, sparse.csr_array(self.shared)], format="csr")


def _products(left: Floats, right: Floats, groups: Ints) -> Floats:
    """Return leftᵀ·right for each group."""
    totals = np.zeros((groups.max() + 1, left.shape[1], right.shape[1]))
    for j, k in np.ndindex(totals.shape[1:]):
        totals[:, j, k] = np.bincount(groups, left[:, j] * right[:, k])
    return totals


def _fitted(own: Floats, targets: Floats, groups: Ints) -> Floats:
    return np.asarray(np.einsum("ik,ikj->ij", own, _products(own, targets, groups)[groups]))


def separates(moves: Floats, sides: Floats) -> bool:
    largest = np.abs(moves).max()
    return bool(largest > 0 and _wrong_way(moves, sides).max() <= _NO_MOVE * largest)


def _wrong_way(moves: Floats, sides: Floats) -> Floats:
    return np.where(sides, -sides * moves, np.abs(moves))


def find_separation(span: Subspace, sides: Floats) -> Floats | None:
    """Return moves of the rows that separate them, or None, by a linear programme.

    It maximises the total move within a unit cube of coefficients, which gives 0, or 1 or more.
    Only some rows constrain it at first, and those that then move the wrong way are added.
    """
    from scipy.optimize import linprog

    X = span.matrix()
    if not (X.shape[1] and sides.any()):
        return None
    count = max(_FIRST_ROWS, _ROWS_PER_TERM * X.shape[1])
    total, is_held = sides @ X, np.arange(len(sides)) % max(len(sides) // count, 1) == 0
    while True:
        checkpoint()
        free, fixed = np.flatnonzero(is_held & (sides != 0)), np.flatnonzero(is_held & (sides == 0))
        limits = X[free] * -sides[free, None], np.zeros(len(free)), X[fixed], np.zeros(len(fixed))
        result = interruptibly(partial(linprog, -total, *limits, (-1, 1)), 1e4 * limits[0].size)
        if result.x is None or total @ result.x < 0.5:
            return None
        moves: Floats = X @ result.x
        wrong = np.where(is_held, 0.0, _wrong_way(moves, sides))
        if wrong.max() <= _NO_MOVE * np.abs(moves).max():
            return moves
        worst = np.argsort(wrong)[-count:]
        is_held[worst[wrong[worst] > 0]] = True
