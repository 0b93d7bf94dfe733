"""The posterior of `posterior.py` for many groups, with each group's own terms eliminated."""

import numpy as np

from regviz.analysis.predicting.posterior import GRID_POINTS, Evidence, Posterior
from regviz.analysis.predicting.spread import Spread, spread_of_root
from regviz.base.arrays import Floats, Ints
from regviz.base.errors import NotApplicable
from regviz.base.memo import lazy
from regviz.features.block import Form
from regviz.model.grouped import GroupedFits
from regviz.model.rows.sample import Sample
from regviz.solvers.elimination import Elimination
from regviz.solvers.rounding import EPSILON

_CELLS_AT_ONCE = 2**22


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
        self._mean = fits.problem.in_stable(fits.stable_at(self._lams).mean(axis=0)[None])
        self._prior, self._unit = float((self._noises / self._lams).mean()), 1.0
        self.largest_lam, self.noise = float(self._lams[-1]), float(self._noises.mean())

    @lazy
    def spread(self) -> Spread:
        """The roots at each λ and the departures of their means are merged into one root."""
        solver, count = self._fits.solver, len(self._lams)
        following, shared = (
            (means - means.mean(axis=-1, keepdims=True)) / np.sqrt(count)
            for means in solver.solve(self._lams)
        )
        own, width = following[..., :0], following.shape[1]
        pieces = following.size * (width + len(shared)) // _CELLS_AT_ONCE + 1
        for some in np.array_split(np.arange(count), min(pieces, count)):
            roots = [
                [np.sqrt(self._noises[k] / count) * part for part in solver.root(self._lams[k])]
                for k in some
            ]
            own = np.concatenate([own, *(c[..., :width] for c, _ in roots)], 2)
            following = np.concatenate([following, *(c[..., width:] for c, _ in roots)], 2)
            Q, R = np.linalg.qr(np.hstack([shared, *(gamma[:, width:] for _, gamma in roots)]).T)
            # What does not follow the shared coefficients joins the group's own part.
            own = np.concatenate([own, following - following @ Q @ Q.T], 2)
            own = np.asarray(np.linalg.qr(own.swapaxes(1, 2), mode="r")).swapaxes(1, 2)
            following, shared = following @ Q, R.T
        own, shared = np.concatenate([own, following], 2), np.pad(shared, ((0, 0), (width, 0)))
        return self._in_terms(own, shared)

    def spread_at(self, lam: float, noise: float) -> Spread:
        return self._in_terms(*(np.sqrt(noise) * part for part in self._fits.solver.root(lam)))

    def _in_terms(self, own: Floats, shared: Floats) -> Spread:
        """A row of terms belongs to one group, so the groups can use the same columns."""
        root = self._fits.in_terms(own, shared)
        return spread_of_root(root[1:], np.zeros(len(root) - 1), root[0])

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
