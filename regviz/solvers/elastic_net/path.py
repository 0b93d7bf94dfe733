"""The elastic net: minimise ‖y − Aβ‖² + λ·(mix·Σ|β| + (1 − mix)·Σβ²), exactly, at each λ asked.

Its path is not piecewise linear, so each λ is solved in turn, starting from the one before, by the
active-set method in `active_set_kernel.py`.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from regviz.base.arrays import Floats
from regviz.base.errors import RegvizError
from regviz.base.limits import require_memory
from regviz.base.tasks import checkpoint, stop_flag
from regviz.solvers.jit import readiness
from regviz.solvers.jit.kernel_input import KernelInput, as_floats, prepare
from regviz.solvers.lasso.path import lasso_path

# With less of the lasso than this in the mix nearly every term enters, so no leap admits too many.
_NEARLY_RIDGE = 0.05
# The slower way takes this many columns all at once, and otherwise adds at least a batch a round.
_FEW_COLUMNS, _BATCH = 100, 32


class ElasticNetSolver:
    """Goes on from its last solution, and with that solution's factor. For one thread at a time."""

    def __init__(self, A: ArrayLike, y: ArrayLike, mix: float) -> None:
        self._problem, self._mix = prepare(A, y), mix
        p, n = self._problem.columns.shape
        # Past this many active terms the n×n system in AAᵀ is the cheaper one.
        most = min(p, n + n // 2 + 16)
        self._held = np.zeros(5)
        self._workspace = np.empty((most, most)), np.empty((most, most)), np.empty(p, np.intp)
        self._beta = np.zeros(p)
        self.lam = math.inf
        """That of the last solution, or infinity if there is none."""

    def solve(self, lams: Floats, start: ArrayLike | None = None) -> Floats:
        if not readiness.is_loaded("elastic_net.active_set_kernel", "feature_sign"):
            readiness.wait_for("elastic-net")
        from regviz.solvers.elastic_net.active_set_kernel import feature_sign

        problem, mix, p = self._problem, self._mix, len(self._beta)
        order = np.argsort(-lams)
        falling = lams[order]
        if start is not None:
            beta = as_floats(start, "start").copy()
            if beta.shape != (p,) or not np.isfinite(beta).all():
                raise RegvizError(f"start must hold one finite coefficient for each of {p} terms.")
            self._beta, self._held[:] = beta, 0
        elif len(lams) and self.lam == math.inf:
            falling = np.append(_approach(problem, mix, falling[0]), falling)
        l1s, l2s = mix * falling, (1 - mix) * falling
        solutions, row = np.empty((len(falling), p)), 0
        while row < len(falling):
            # The kernel stops at a λ that it cannot solve, and resumes after it.
            rest = l1s[row:], l2s[row:], self._beta, solutions[row:]
            row += feature_sign(*problem, *rest, *self._workspace, self._held, stop_flag())
            checkpoint()
            if row < len(falling):
                self._beta = solutions[row] = _as_a_lasso(problem, l1s[row], l2s[row], self._beta)
                row += 1
        self.lam = float(falling[-1]) if len(lams) else self.lam
        coefficients = np.empty((len(lams), p))
        coefficients[order] = solutions[len(falling) - len(lams) :]
        return coefficients


def elastic_net_path(
    A: ArrayLike, y: ArrayLike, mix: float, lams: ArrayLike, start: ArrayLike | None = None
) -> Floats:
    """The coefficients at each λ, in the order given, with shape (len(lams), p).

    `start` is a guess at the solution for the largest λ. It changes only the time taken.
    """
    wanted = as_floats(lams, "lams")
    if wanted.ndim != 1 or not ((wanted > 0) & (wanted < math.inf)).all():
        raise RegvizError("The elastic net needs a list of finite values of λ above zero.")
    if not 0 <= mix <= 1:
        raise RegvizError(f"The elastic-net mix must be between 0 and 1, not {mix}.")
    if mix == 1 and len(wanted):
        return lasso_path(A, y, wanted.min()).at(wanted)
    return ElasticNetSolver(A, y, mix).solve(wanted, start)


def _approach(problem: KernelInput, mix: float, lam: float) -> Floats:
    """Larger values of λ to pass through: on wide data a leap from zero admits the wrong terms."""
    p, n = problem.columns.shape
    if p <= n or mix < _NEARLY_RIDGE:
        return np.empty(0)
    halvings = np.abs(problem.columns @ problem.y).max() / mix * 0.5 ** np.arange(20)
    return np.asarray(halvings[halvings > 2 * lam])


def _as_a_lasso(problem: KernelInput, l1: float, l2: float, guess: Floats) -> Floats:
    """The slower way, for when l2 is too small to make AᵀA + l2·I safe to factor.

    The ridge penalty is the residual of extra rows √l2·I with target zero, which leaves a lasso.
    Those rows are too many on wide data, so columns join as they prove to be needed.
    """
    columns, y, norms = problem
    p, n = columns.shape
    working = (guess != 0) | (p <= _FEW_COLUMNS)
    while True:
        k = int(working.sum())
        require_memory(16 * k * (n + k), f"An elastic net on {k:,} terms", "Raise λ.")
        augmented = np.zeros((k, n + k))
        augmented[:, :n] = columns[working]
        np.fill_diagonal(augmented[:, n:], math.sqrt(l2))
        beta = np.zeros(p)
        beta[working] = lasso_path(augmented.T, np.append(y, np.zeros(k)), l1).at([l1])[0]

        pull = np.abs(columns @ (y - beta @ columns))
        violators = np.flatnonzero((pull > l1 / 2) & ~working & (norms > 0))
        if not len(violators):
            return beta
        worst_first = violators[np.argsort(-pull[violators])]
        working[worst_first[: max(k, _BATCH)]] = True
