"""The exact lasso path: minimise ‖y − Aβ‖² + λ·Σ|β| for every λ at once.

With r the residual, β is optimal when each column a with a non-zero coefficient (an active one) has
aᵀr = ±λ/2, with that coefficient's sign, and every other column has |aᵀr| ≤ λ/2. While the active
set and its signs stay the same these are linear equations, so β is linear in λ. Hence the homotopy
of Osborne, Presnell and Turlach (2000):

1. Start at λ = 2·max|Aᵀy|, where β = 0.
2. Lower λ to the next knot, where a coefficient reaches zero or another column reaches the bound.
3. Drop or add that term, record β, and go back to 2.

Between knots, interpolation is exact. `plain_homotopy.py` has the method in NumPy, and solves small
problems until the compiled version is loaded. That is in `homotopy_kernel.py` and `rows_kernel.py`,
which are imported on first use, because numba is slow to import.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from regviz.base.arrays import Floats, Ints
from regviz.base.errors import RegvizError
from regviz.base.tasks import checkpoint, interruptible, stage, stop_flag
from regviz.solvers.jit import readiness
from regviz.solvers.jit.kernel_input import as_floats, prepare
from regviz.solvers.lasso import plain_homotopy

# Rows × columns × the smaller of the two. The plain path then takes under a tenth of a second.
_MOST_PLAIN_WORK = 1_000_000
# Reckoned and not measured, so that the same command always gives the same last digits.
_SECONDS_PER_KNOT, _SECONDS_PER_WORK, _LOADING_SECONDS = 3e-4, 7e-10, 0.7
_plain_seconds = 0.0


class LassoPath:
    """The lasso coefficients at every λ from `lam_min` up. Immutable, so threads may share it."""

    knots: Floats
    """Each λ above `lam_min` at which the active set changes, strictly falling. May be empty."""
    lam_min: float

    def __init__(self, p: int, lams: Floats, starts: Ints, terms: Ints, values: Floats) -> None:
        # One sparse row of coefficients for each event, and a last one for lam_min.
        self._p = p
        self._rows = (lams, starts, terms, values)
        self.lam_min = float(lams[-1])
        self.knots = lams[:-1][lams[:-1] > lams[1:]]
        self.knots.flags.writeable = False

    def at(self, lams: ArrayLike) -> Floats:
        """The coefficients at each λ, in any order, with shape (len(lams), p). Zeros are exact."""
        interpolate: Callable[..., bool] = plain_homotopy.interpolate
        if readiness.is_loaded("lasso.rows_kernel", "interpolate"):
            from regviz.solvers.lasso.rows_kernel import interpolate

        wanted = np.ascontiguousarray(as_floats(lams, "lams"))
        if wanted.ndim != 1:
            raise RegvizError(f"lams must be a list of values of λ, but has shape {wanted.shape}.")
        coefficients = np.zeros((len(wanted), self._p))
        if not interpolate(*self._rows, wanted, coefficients):
            lam = wanted.min()
            if not lam >= 0:
                raise RegvizError(f"λ must be zero or more, not {lam:g}.")
            raise RegvizError(
                f"λ = {lam:g} is below the end of this path, {self.lam_min:g}. "
                "Solve it again with a smaller lam_min."
            )
        return coefficients


def lasso_path(A: ArrayLike, y: ArrayLike, lam_min: float = 0.0) -> LassoPath:
    """Solve the lasso for all λ ≥ `lam_min`, on the arrays as given: no intercept, no scaling.

    Where the solution is not unique, this is one whose non-zero columns are independent.
    """
    end = as_floats(lam_min, "lam_min")
    if end.ndim or not 0 <= float(end) < math.inf:
        raise RegvizError(f"lam_min must be one finite number, zero or more, not {lam_min}.")
    problem = prepare(A, y)
    if _plain_is_quicker(*problem.columns.shape):
        rows = plain_homotopy.homotopy(*problem, float(end))
    else:
        rows = _compiled()(*problem, float(end), stop_flag())
    checkpoint()
    return LassoPath(len(problem.columns), *rows)


def _plain_is_quicker(p: int, n: int) -> bool:
    """For a small problem, than compiling the kernel; and at first, than even loading it."""
    global _plain_seconds
    work = n * p * min(n, p)
    if work > _MOST_PLAIN_WORK or readiness.is_loaded("lasso.homotopy_kernel", "homotopy"):
        return False
    _plain_seconds += min(n, p) * (_SECONDS_PER_KNOT + _SECONDS_PER_WORK * work)
    # A window loads the kernel by itself.
    if _plain_seconds < _LOADING_SECONDS or readiness.waiters:
        return True
    from regviz.solvers.lasso.homotopy_kernel import homotopy

    return not homotopy.cached()


def _compiled() -> Callable[..., tuple[Floats, Ints, Ints, Floats]]:
    if not readiness.is_loaded("lasso.homotopy_kernel", "homotopy"):
        readiness.wait_for("lasso")
    from regviz.solvers.lasso.homotopy_kernel import homotopy
    from regviz.solvers.lasso.rows_kernel import interpolate

    for kernel in (homotopy, interpolate):
        if not kernel.loaded:
            with stage("Preparing the solver"):
                interruptible(kernel.load)
    return homotopy
