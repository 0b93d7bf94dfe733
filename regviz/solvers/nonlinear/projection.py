"""Variable projection (Golub and Pereyra, 1973), with the Jacobian of Kaufman (1975).

At any values of the parameters the coefficients are solved exactly. So the residuals are a function
of the parameters alone, and only those have to be searched.
"""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from regviz.base.arrays import Floats, Mask
from regviz.base.tasks import checkpoint
from regviz.solvers.decompositions import column_norms
from regviz.solvers.least_squares import LeastSquares

# Outside these sizes a term or its coefficient would leave the range that fits are made in.
SMALLEST_TERM, LARGEST_TERM = 1e-230, 1e140
# A term adds nothing if less than this share of it is left once the others are taken out.
DEPENDENT = 1e-11
BLOCK_CELLS = 2**16


class Optimum(NamedTuple):
    rss: float
    point: Floats


class Searchable(Protocol):
    """What a search needs of a problem. `Projection` describes each member."""

    @property
    def root(self) -> Floats: ...

    @property
    def total(self) -> float: ...

    def rss(self, points: Floats) -> Floats: ...

    def residuals(self, point: Floats, terms: Mask | slice = ...) -> Floats: ...

    def polished(self, start: Floats, tolerance: float, most_steps: int) -> Optimum: ...


class _Solved(NamedTuple):
    residuals: Floats
    coefficients: Floats
    basis: Floats


class Projection:
    """Minimises ‖root·(y − fixed·a − terms(θ)·b)‖ over a, b and θ.

    `terms` gives points × terms × rows for points × parameters. `gradient` gives parameters × rows
    from one point and b.
    """

    def __init__(
        self,
        fixed: Floats,
        y: Floats,
        root: Floats,
        terms: Callable[[Floats], Floats],
        gradient: Callable[[Floats, Floats], Floats],
    ) -> None:
        self._terms, self._gradient, self.root = terms, gradient, root
        self.Q = LeastSquares(fixed * root[:, None]).U if fixed.size else np.empty((len(y), 0))
        self.y = self._beside_fixed(y * root)
        self.total = float(self.y @ self.y)
        """The RSS of the fixed terms alone."""

    def _beside_fixed(self, rows: Floats) -> Floats:
        return np.asarray(rows - (rows @ self.Q) @ self.Q.T)

    def spans(self, *columns: Floats) -> bool:
        """Return whether each column is a combination of the fixed terms."""
        A = np.array(columns) * self.root
        return bool((column_norms(self._beside_fixed(A).T) <= DEPENDENT * column_norms(A.T)).all())

    def _prepared(self, points: Floats) -> tuple[Floats, Floats]:
        """The terms at length 1, less what the fixed ones explain, and their lengths before.

        The lengths are NaN for a point at which a term is undefined.
        """
        with np.errstate(all="ignore"):
            A = self._terms(points) * self.root
            lengths = column_norms(A.reshape(-1, A.shape[2]).T).reshape(A.shape[:2])
        undefined = ~(lengths < LARGEST_TERM).all(axis=1)
        lengths[lengths < SMALLEST_TERM] = np.inf
        A[undefined], lengths[undefined] = 0.0, np.inf
        A = self._beside_fixed(A / lengths[..., None])
        lengths[undefined] = np.nan
        return A, lengths

    def rss(self, points: Floats) -> Floats:
        """For many points at once, by modified Gram–Schmidt. Infinite where a term is undefined."""
        result, step = np.empty(len(points)), max(BLOCK_CELLS // len(self.y), 1)
        for start in range(0, len(points), step):
            checkpoint()
            A, lengths = self._prepared(points[start : start + step])
            left = np.tile(self.y, (len(A), 1))
            for j in range(A.shape[1]):
                length = np.sqrt(np.einsum("ij,ij->i", A[:, j], A[:, j]))
                q = A[:, j] / np.where(length > DEPENDENT, length, np.inf)[:, None]
                left -= np.einsum("ij,ij->i", left, q)[:, None] * q
                A[:, j + 1 :] -= (A[:, j + 1 :] @ q[..., None]) * q[:, None]
            own = np.einsum("ij,ij->i", left, left)
            result[start : start + step] = np.where(np.isnan(lengths[:, 0]), np.inf, own)
        return result

    def residuals(self, point: Floats, terms: Mask | slice = slice(None)) -> Floats:
        """Return the weighted residuals of the fit with some of the `terms`."""
        return self._solved(point, terms).residuals

    def _solved(self, point: Floats, terms: Mask | slice = slice(None)) -> _Solved:
        checkpoint()
        (A,), (lengths,) = self._prepared(point[None])
        if np.isnan(lengths[0]):
            # Worse than any fit, which makes the optimiser take a shorter step.
            return _Solved(2 * self.y, np.zeros(len(A)), A[:0])
        A, lengths = A[terms], lengths[terms]
        U, s, Vt = np.linalg.svd(A.T, full_matrices=False)
        kept = s > DEPENDENT
        basis = U.T[kept]
        effects = basis @ self.y
        return _Solved(self.y - effects @ basis, effects / s[kept] @ Vt[kept] / lengths, basis)

    def polished(self, start: Floats, tolerance: float, most_steps: int) -> Optimum:
        """The nearest optimum, by Levenberg–Marquardt."""
        from scipy.optimize import leastsq

        latest: dict[bytes, _Solved] = {}
        # MINPACK wants a residual for each parameter at least.
        padding = np.zeros((len(start), max(len(start) - len(self.y), 0)))

        def solved(point: Floats) -> _Solved:
            if (key := point.tobytes()) not in latest:
                latest.clear()
                latest[key] = self._solved(point)
            return latest[key]

        def residuals(point: Floats) -> Floats:
            return np.concatenate([solved(point).residuals, padding[0]])

        def jacobian(point: Floats) -> Floats:
            _, coefficients, basis = solved(point)
            with np.errstate(all="ignore"):
                gradient = self._gradient(point, coefficients) * self.root
                J = self._beside_fixed(gradient)
                J = (J @ basis.T) @ basis - J
                # In exp(k*x + c), the coefficient undoes any change of c. Only rounding error is
                # left in its row, and MINPACK would scale that up and follow it.
                J[np.abs(J).max(axis=1) <= DEPENDENT * np.abs(gradient).max(axis=1)] = 0.0
            return np.hstack([np.where(np.isfinite(J), J, 0.0), padding])

        with np.errstate(all="ignore"):
            point, *_ = leastsq(
                residuals,
                start,
                Dfun=jacobian,
                col_deriv=True,
                full_output=True,
                ftol=tolerance,
                # A place far from 0, such as a date, moves by a tiny share of its size.
                xtol=1e-15,
                maxfev=most_steps,
                factor=1.0,
            )
        left = solved(point).residuals
        is_defined = left @ left <= 2 * self.total and np.isfinite(point).all()
        return Optimum(float(left @ left) if is_defined else np.inf, point)
