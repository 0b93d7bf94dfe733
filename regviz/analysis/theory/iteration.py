"""An iterative method run on the current problem, beside its exact answer."""

from dataclasses import dataclass

import numpy as np

from regviz.analysis.theory.geometry import SmallModel
from regviz.analysis.theory.matrices import Vector
from regviz.base.arrays import Floats
from regviz.base.errors import NotApplicable
from regviz.base.notes import Remedy
from regviz.base.studies import Study
from regviz.model.fits.fit import FittedModel
from regviz.model.penalties.catalog import USE_RIDGE
from regviz.solvers.decompositions import column_norms
from regviz.solvers.descent import Method as Method
from regviz.solvers.descent import iterates

STEPS = 1000
_MOST_TERMS = 2000
# One over anything less would overflow.
_FLATTEST = 1e-300


@dataclass(frozen=True, eq=False)
class Run:
    iterates: Floats
    exact: Floats
    distances: Floats
    rate: float


def iterate_at(fit: FittedModel, run: Run, step: int) -> Vector:
    """Return one iterate on the whole model, with the exempt terms fitted."""
    lifted = fit.problem.lift(run.iterates[step : step + 1])
    return Vector(lifted.scaled[0], lifted.stable[0])


def methods_for(fit: FittedModel) -> tuple[Method, ...]:
    if (share := fit.penalty.l1_share) is None:
        return ()
    return ("proximal", "subgradient", "coordinate") if share else ("gradient",)


def method_for(fit: FittedModel, wanted: Method) -> Method:
    if not (methods := methods_for(fit)):
        raise NotApplicable(f"{fit.penalty.title} has no method of descent here.", USE_RIDGE)
    if not 0 < fit.problem.Z.shape[1] <= _MOST_TERMS:
        raise NotApplicable(f"This needs from 1 to {_MOST_TERMS:,} terms that are not exempt.")
    return wanted if wanted in methods else methods[0]


def running(
    fit: FittedModel, method: Method, step: float, small: SmallModel | None = None
) -> Study[Run]:
    """Iterate on the whole model, or on a `small` one.

    `step` is in units of 1/L, where L is the steepest curvature; past 2 the steps grow.
    """

    def run() -> Run:
        problem = fit.problem
        Z, exact = (small.columns, small.solution) if small else (problem.Z, fit.before_refit)
        largest = np.linalg.norm(Z, 2) if small else problem.ridge.s.max(initial=0.0)
        l1 = fit.lam * (share := fit.penalty.l1_share or 0.0)
        l2 = fit.lam * (1 - share)
        steepest = 2 * (float(largest) ** 2 + l2)
        if 0 < steepest < _FLATTEST:
            raise NotApplicable(
                "The terms are too near zero to take steps on.",
                Remedy("Standardise them", {"standardize": True}),
            )
        rate = step / (steepest or 1.0)
        found = iterates(Z, problem.y, l1, l2, method, rate, STEPS)
        with np.errstate(over="ignore"):
            return Run(found, exact, column_norms((found - exact).T), rate)

    key = running, fit.key, method, step, small and small.terms
    return Study(key, "Iterating", lambda: iter([run()]))
