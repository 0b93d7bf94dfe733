"""Least squares and ridge for many groups, at a cost in proportion to their number.

Each group's own columns are eliminated, which leaves a small problem in the shared columns (Golub
and Plemmons, 1980). One SVD for each group serves every λ.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from regviz.base.arrays import Floats, Ints, Mask
from regviz.base.memo import Memo, lazy
from regviz.base.tasks import checkpoint
from regviz.solvers.arrow import Arrow

# A column is dependent when the columns before it span all but this share of it.
_DEPENDENT = 1e-11


def orthonormalize(A: Floats, sizes: Floats) -> tuple[Floats, Floats, Mask]:
    """Return Q, B with A·B = Q, and which columns are independent, for each matrix of a stack.

    It is Gram–Schmidt, done twice. A column that earlier ones span is 0 in Q and B.
    """
    Q, B = A.copy(), np.tile(np.eye(A.shape[2]), (len(A), 1, 1))
    for j in range(A.shape[2]):
        for _ in range(2 if j else 0):
            along = Q[..., :j].swapaxes(1, 2) @ Q[..., j, None]
            Q[..., j, None] -= Q[..., :j] @ along
            B[..., j, None] -= B[..., :j] @ along
        lengths = np.linalg.norm(Q[..., j], axis=1)
        lengths[lengths <= _DEPENDENT * sizes[:, j]] = np.inf
        Q[..., j] /= lengths[:, None]
        B[..., j] /= lengths[:, None]
    return Q, B, np.asarray(Q.any(axis=1))


class SharedFit(NamedTuple):
    """This is what remains at one λ. `root`·`root`ᵀ inverts the shared columns' cross-products."""

    coefficients: Floats
    root: Floats
    objective: float


class Elimination:
    """Minimise Σ‖y − own·c − shared·γ‖² + λ·(Σ‖c[flat:]‖² + ‖γ[costly]‖²), with a c for each group.

    `own` and `rest` = [shared | y] are groups × rows × columns. Rounding in the shared columns is
    relative to their `sizes`. Dependent columns that are not penalised get 0.
    """

    def __init__(
        self, own: Floats, rest: Floats, sizes: Floats, flat: int, costly: Mask | None = None
    ) -> None:
        self.costly = np.zeros(len(sizes), bool) if costly is None else costly
        self._penalty = np.eye(len(sizes), rest.shape[2])[self.costly]
        short = ((0, 0), (0, max(own.shape[2] - own.shape[1], 0)), (0, 0))
        own, rest, self.flat = np.pad(own, short), np.pad(rest, short), flat
        # 1. Make each group's unpenalised columns orthonormal, and take them from the others.
        norms = np.linalg.norm(own, axis=1)
        Q, B, self.independent = orthonormalize(own[..., :flat], norms)
        along, penalized = _split(Q, own[..., flat:])
        fitted, rest = _split(Q, rest)
        # 2. Turn the penalised columns into orthogonal ones, of lengths s.
        U, s, Vt = np.linalg.svd(penalized, full_matrices=False)
        self.s = s * (s > _DEPENDENT * norms[:, flat:].max(axis=1, initial=0.0, keepdims=True))
        shrunk, rest = _split(U * (self.s > 0)[:, None], rest)
        V = Vt.swapaxes(1, 2)
        self.directions = np.block([[B, -B @ along @ V], [np.zeros((*V.shape[:2], flat)), V]])
        """For each group, the columns are values of c for which own·c are orthogonal."""
        self._inside = np.concatenate([fitted, shrunk], axis=1)
        self._shrunk = shrunk.reshape(-1, rest.shape[2])
        self._outside = np.asarray(np.linalg.qr(rest.reshape(-1, rest.shape[2]), mode="r"))
        self._rest, self._sizes, self._fits = rest, sizes, Memo(32)

    def _shared_fit(self, R: Floats) -> tuple[SharedFit, Mask]:
        Q, root, independent = orthonormalize(R[None, :, :-1], self._sizes[None])
        along, left = _split(Q, R[None, :, -1:])
        fit = SharedFit(root[0] @ along[0, :, 0], root[0], float(np.square(left).sum()))
        return fit, independent[0]

    @lazy
    def least_squares(self) -> tuple[float, int]:
        """These are the RSS and the rank of all the columns, with no penalty."""
        fit, independent = self._shared_fit(self._outside)
        return fit.objective, int(self.independent.sum() + (self.s > 0).sum() + independent.sum())

    @lazy
    def is_shared_determined(self) -> bool:
        """Whether the unpenalised shared columns are independent of all the unpenalised ones."""
        columns = np.vstack([self._outside, self._shrunk])[None, :, :-1][..., ~self.costly]
        return bool(orthonormalize(columns, self._sizes[None, ~self.costly])[2].all())

    @property
    def unpenalized(self) -> int:
        """Count the directions that no λ shrinks."""
        return int(self.independent.sum() + (~self.costly).sum())

    def _left(self, lam: float) -> Floats:
        """Return the share of each penalised direction that the group's own columns leave."""
        return np.asarray(lam / (self.s**2 + lam)).reshape(-1, 1)

    def _added(self, lam: float) -> Floats:
        """Return the rows by which the penalty acts on the shared columns."""
        return np.vstack([np.sqrt(self._left(lam)) * self._shrunk, np.sqrt(lam) * self._penalty])

    def shared_at(self, lam: float) -> SharedFit:
        """The shared columns must be determined, and λ above 0 if any column is penalised."""

        def solve() -> SharedFit:
            checkpoint()
            R = np.asarray(np.linalg.qr(np.vstack([self._outside, self._added(lam)]), mode="r"))
            root = np.linalg.inv(R[:-1, :-1])
            return SharedFit(root @ R[:-1, -1], root, float(R[-1, -1] ** 2))

        return self._fits(lam, solve)

    @lazy
    def _least_penalty(self) -> tuple[Floats, Floats]:
        """This is the limit of γ for a small λ: of all the best fits, the one of least penalty.

        With it come the changes of the penalised coefficients along orthonormal shared columns.
        """
        fit, independent = self._shared_fit(self._outside)
        columns = self._outside[:, :-1]
        null = (np.eye(len(self._sizes)) - fit.root @ (columns @ fit.root).T @ columns)[
            :, ~independent
        ]
        rows = self._shrunk / np.where(self.s > 0, self.s, 1.0).reshape(-1, 1)
        rows = np.vstack([rows, self._penalty])
        Q, R = np.linalg.qr(rows[:, :-1] @ null)
        left, moves = rows[:, -1] - rows[:, :-1] @ fit.coefficients, rows[:, :-1] @ fit.root
        return fit.coefficients + null @ np.linalg.solve(R, Q.T @ left), moves - Q @ (Q.T @ moves)

    @lazy
    def spectrum(self) -> Floats:
        """These singular values fall, and span about the same range as those of the whole matrix.

        They are those of each group alone, and those along the shared columns if λ acts on them.
        """
        s = self.s[self.s > 0]
        if self.costly.any():
            inverses = np.linalg.svd(self._least_penalty[1], compute_uv=False)
            s = np.append(s, 1 / inverses[inverses > _DEPENDENT * inverses.max()])
        return np.sort(s)[::-1]

    def solve(self, lams: Floats) -> tuple[Floats, Floats]:
        """Return c (groups × columns × λ) and γ (columns × λ)."""
        shared = np.transpose(
            [
                self.shared_at(lam).coefficients if lam else self._least_penalty[0]
                for lam in lams.tolist()
            ]
        )
        along = self._inside[..., -1:] - self._inside[..., :-1] @ shared
        s = self.s[..., None]
        along[:, self.flat :] *= s / (np.where(s > 0, s**2, 1.0) + lams)
        return self.directions @ along, shared

    def traces(self, lam: float) -> tuple[float, float]:
        """Return the traces of the hat matrix and of its square, less the `unpenalized` ones."""
        kept = np.vstack([1 - self._left(lam), np.ones((len(self._penalty), 1))])
        basis = self._added(lam)[:, :-1] @ self.shared_at(lam).root
        taken, leverage = basis.T @ (kept * basis), np.square(basis).sum(axis=1, keepdims=True)
        second = (kept**2 * (1 - 2 * leverage)).sum() + np.square(taken).sum()
        return float(kept.sum() - taken.trace()), float(second)

    def log_volume(self, lam: float) -> float:
        """Return the log determinant of the restricted likelihood, up to a constant."""
        shared = np.log(np.abs(self.shared_at(lam).root.diagonal())).sum()
        return float(np.log1p(self.s**2 / lam).sum() - 2 * shared - self.costly.sum() * np.log(lam))

    def root(self, lam: float = 0.0) -> tuple[Floats, Floats]:
        """Return the rows of a root of the posterior covariance over σ², for every c and for γ.

        The groups use the same columns for their own parts, so rows of two groups do not combine.
        λ must be above 0 if any column is penalised.
        """
        shared, flat = self.shared_at(lam).root, ((0, 0), (self.flat, 0))
        spreads = np.pad(1 / (self.s**2 + lam), flat, constant_values=1.0)[:, None]
        gains = spreads * np.pad(self.s, flat, constant_values=1.0)[:, None]
        following = -(self.directions * gains) @ self._inside[..., :-1] @ shared
        own = np.concatenate([self.directions * np.sqrt(spreads), following], 2)
        return own, np.pad(shared, ((0, 0), (own.shape[1], 0)))

    def coordinates(
        self, own: Floats, rows: Ints, groups: Ints, shared: Floats, lams: Floats
    ) -> Iterator[Floats]:
        """Yield at each λ a row for each combination, whose squares add up to its variance over σ².

        Combination i is shared[i]·γ, plus own[k]·c of groups[k] for every k with rows[k] = i. The
        columns are those of `root`, with the whole length of the groups' parts in the first.
        """
        along = np.einsum("kq,kqd->kd", own, self.directions[groups])
        inside, s, flat = self._inside[groups, :, :-1], self.s[groups], self.flat
        for lam in lams.tolist():
            spreads = np.pad(1 / (s**2 + lam), ((0, 0), (flat, 0)), constant_values=1.0)
            gained, rest = along * spreads, shared.copy()
            gained[:, flat:] *= s
            np.subtract.at(rest, rows, np.einsum("kd,kds->ks", gained, inside))
            result = np.pad(rest @ self.shared_at(lam).root, ((0, 0), (own.shape[1], 0)))
            result[:, 0] = np.bincount(rows, (along**2 * spreads).sum(axis=1), len(shared)) ** 0.5
            yield result

    def orthonormal(self, own: Floats, rows: Ints, groups: Ints, shared: Floats) -> Arrow:
        """Return such combinations in coordinates where the design is orthonormal, with no λ."""
        along, rest = np.einsum("kq,kqd->kd", own, self.directions[groups]), shared.copy()
        np.subtract.at(rest, rows, np.einsum("kd,kds->ks", along, self._inside[groups, :, :-1]))
        return Arrow.of(along, rows, groups, len(self.s), rest @ self.shared_at(0.0).root)

    def residuals(self) -> Floats:
        """Return rows with the cross-products of what least squares leaves of several targets."""
        count = len(self._sizes)
        Q = orthonormalize(self._outside[None, :, :count], self._sizes[None])[0]
        return np.asarray(_split(Q, self._outside[None, :, count:])[1][0])


def _split(Q: Floats, A: Floats) -> tuple[Floats, Floats]:
    """Return the coordinates of A along orthonormal columns, and what is left of A."""
    along = Q.swapaxes(1, 2) @ A
    left = A - Q @ along
    return along, left - Q @ (Q.swapaxes(1, 2) @ left)
