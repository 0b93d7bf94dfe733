"""The posterior of `posterior.py` for many groups, with each group's own terms eliminated."""

import numpy as np

from regviz.analysis.predicting.posterior import GRID_POINTS, Evidence, Posterior
from regviz.base.arrays import Floats, Ints
from regviz.base.errors import NotApplicable
from regviz.features.block import Form
from regviz.model.grouped import GroupedFits
from regviz.model.rows.sample import Sample
from regviz.solvers.elimination import Elimination
from regviz.solvers.rounding import EPSILON


class GroupedPosterior(Posterior):
    def __init__(self, fits: GroupedFits, sample: Sample) -> None:
        self._fits, self._problem, solver = fits, fits.problem, fits.solver
        spare = sample.weights.observations - solver.unpenalized
        self.df = sample.likelihood.noise_df(spare)
        if self.df < 1:
            raise NotApplicable("No rows are left over to estimate the noise.")
        is_known = sample.likelihood.dispersion is not None
        self._lams = _GroupedEvidence(solver, fits.spectrum, spare, is_known).nodes([])
        objectives = np.array([solver.shared_at(lam).objective for lam in self._lams.tolist()])
        self._noises = np.ones(len(objectives)) if is_known else objectives / self.df
        self._means = fits.stable_at(self._lams)
        self._mean = fits.problem.in_stable(self._means.mean(axis=0)[None])
        self._prior, self._unit = float((self._noises / self._lams).mean()), 1.0
        self.largest_lam, self.noise = float(self._lams[-1]), float(self._noises.mean())

    def at(self, terms: Floats) -> tuple[Floats, Floats]:
        means = self._problem.through_mean(terms, self._means)
        variances = self._fits.variances(terms, self._lams)
        return means.mean(axis=1), (variances * self._noises).mean(axis=1) + means.var(axis=1)

    def _departure(self, terms: Floats, positions: Ints) -> Floats:
        T, count = self._fits.problem.layout.to_stable(Form.PENALIZED), len(positions)
        return np.asarray(terms[:, positions] @ T[:count, :count])


class _GroupedEvidence(Evidence):
    def __init__(self, solver: Elimination, s: Floats, spare: float, is_noise_known: bool) -> None:
        self._solver, self.s, self._spare, self.is_noise_known = solver, s, spare, is_noise_known
        least, most = 2 * np.log([s.min(), s.max()]) if len(s) else (0.0, 0.0)
        self._grid = np.linspace(least + np.log(EPSILON), most + np.log(1e4), GRID_POINTS)

    def _log_density(self, lams: Floats, clear: list[int]) -> Floats:
        solver = self._solver
        parts = [
            (solver.shared_at(lam).objective, solver.log_volume(lam), *solver.traces(lam))
            for lam in lams.tolist()
        ]
        objective, volume, first, second = np.array(parts).T
        information = second if self.is_noise_known else second - first**2 / self._spare
        prior = np.log(np.maximum(information, np.finfo(float).tiny))
        return np.asarray((prior - self._misfit(objective, self._spare) - volume) / 2)
