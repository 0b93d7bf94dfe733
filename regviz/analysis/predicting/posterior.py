"""The posterior of the true curve, for intervals of fits that have no classical ones.

The penalised terms have a normal prior of variance σ²/λ, as in a mixed model. Here σ and λ are
unknown and are integrated out, so the posterior does not depend on the λ of the fit. They have the
reference prior (Berger, De Oliveira and Sansó, 2001), which needs no scale.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from regviz.analysis.predicting.spread import Spread, spread_of_root, squares
from regviz.base.arrays import Floats, Ints
from regviz.base.errors import NotApplicable
from regviz.base.memo import lazy
from regviz.base.tasks import checkpoint
from regviz.features.joined import NO_TERM
from regviz.model.path import Path
from regviz.model.penalties.parts import RidgeForm
from regviz.model.rows.sample import Sample
from regviz.solvers.rounding import EPSILON
from regviz.solvers.subset.stepwise import Records, forward_selection

GRID_POINTS, _NODES = 80, 24
# Values of λ whose log density is this far below the highest do not matter.
_NEGLIGIBLE = 12.0
_MOST_CLEAR_TERMS = 60
_CELLS_AT_ONCE = 2**21
# A root is terms × terms. It saves no work if the rows see only a small share of many terms.
_MOST_ROOT_TERMS, _FEW_TERMS, _LEAST_SEEN_SHARE = 1200, 256, 0.25


class _Parts(NamedTuple):
    """These are linear in centred terms, and have a row for each row of those."""

    flat: Floats
    """The coordinates along the directions that no λ shrinks."""
    whole: Floats
    """The coordinates in which the penalty is a sum of squares."""
    seen: Floats
    """The same along the singular directions of the training rows."""
    unseen: Floats
    """What is left of `whole`. The rows say nothing about it, so it keeps its prior."""


class Posterior:
    """Under a penalty that selects, terms that the rows single out clearly get a flat prior.

    With many terms, one variance for all of them would make the intervals of a sparse fit far
    too wide.
    """

    def __init__(self, path: Path, sample: Sample) -> None:
        problem = self._problem = path.problem
        form = self._form = path.ridge_form or RidgeForm(problem.ridge, problem.y)
        directions = path.directions if form.flat else None
        self._lines = directions.coefficients[: form.flat] if directions else None
        # The rows' dimensions that remain once everything with a flat prior is fitted.
        spare = sample.weights.observations - problem.intercept - problem.exempt_rank - form.flat
        if sample.likelihood.noise_df(spare) < 1:
            raise NotApplicable("No rows are left over to estimate the noise.")
        evidence = Evidence(form, spare, is_noise_known=sample.likelihood.dispersion is not None)
        is_wide = len(form.path.s) > spare / 2
        clear = evidence.clear_terms() if path.penalty.selects and is_wide else []
        self.df = sample.likelihood.noise_df(spare - len(clear))
        self._integrate(evidence, clear)
        self._exempt_parts: Floats | None = None
        if problem.free:
            self._exempt_parts = (problem.exempt.U.T @ problem.scaled_terms)[:, problem.penalized]

    def _integrate(self, evidence: "Evidence", clear: list[int]) -> None:
        """Average the mean and the covariance over values of λ that are equally probable."""
        form, s, Vt = self._form, evidence.s, self._form.path.Vt
        lams, k = evidence.nodes(clear), len(clear)
        means, roots, noises = [], [], []
        for lam, R in zip(lams, evidence.factors(lams, clear), strict=True):
            noise = 1.0 if evidence.is_noise_known else R[k, k] ** 2 / self.df
            # A row for each clear term: how all the coefficients follow its own.
            following = -(Vt[:, clear].T * s**2 / (s**2 + lam)) @ Vt
            following[np.arange(k), clear] += 1
            root = np.linalg.solve(R[:k, :k].T, following)
            means.append((s / (s**2 + lam) * form.path.projection) @ Vt + R[:k, k] @ root)
            roots.append(np.sqrt(noise) * root)
            noises.append(noise)
        mean, noise_at = np.mean(means, axis=0), np.array(noises)
        root = np.vstack([*roots, means - mean]) / np.sqrt(len(lams))
        self._root = np.asarray(np.linalg.qr(root, mode="r")) if len(root) > form.size else root
        self._seen = (noise_at[:, None] / (s**2 + lams[:, None])).mean(axis=0)
        self._prior, self._unit = float((noise_at / lams).mean()), evidence.unit
        self._mean = self._problem.lift(form.offset + form.moves(mean[None] / self._unit))
        self.largest_lam = float(lams[-1]) * self._unit * self._unit
        """The rows speak against a larger λ: about 2% of its posterior lies beyond."""
        self.noise = float(noise_at.mean())
        """The variance of a row of weight 1."""

    def mean(self, terms: Floats) -> Floats:
        """Return the mean of the curve at rows of stable terms."""
        return self._problem.through_mean(terms, self._mean.stable[0])

    @lazy
    def spread(self) -> Spread:
        """If σ is unknown, this variance is the squared scale of a t distribution."""
        noise, seen, prior, root = self.noise, self._seen, self._prior, self._root

        def weigh(parts: _Parts) -> list[Floats]:
            shrunk = [parts.seen * np.sqrt(seen), parts.unseen * np.sqrt(prior)]
            return [parts.flat * np.sqrt(noise), *shrunk, parts.whole @ root.T]

        return self._spread_of(weigh, noise, compress=True)

    def spread_at(self, lam: float, noise: float) -> Spread:
        """Return the spread if λ and σ² are taken as known."""
        s, lam = self._form.path.s / self._unit, lam / self._unit / self._unit

        def weigh(parts: _Parts) -> list[Floats]:
            seen = parts.seen * (np.sqrt(noise) / np.sqrt(s**2 + lam))
            unseen = parts.unseen * (np.sqrt(noise) / np.sqrt(lam))
            return [parts.flat * np.sqrt(noise), seen, unseen]

        return self._spread_of(weigh, noise)

    def _spread_of(
        self, weigh: Callable[[_Parts], list[Floats]], noise: float, compress: bool = False
    ) -> Spread:
        """Multiply the steps from terms to coordinates into one root, if that saves work."""
        problem = self._problem
        centre, floor = problem.centre[:-1], noise * problem.intercept / problem.rows.weight
        most = max(_FEW_TERMS, len(self._form.path.s) / _LEAST_SEEN_SHARE)
        if len(centre) > min(most, _MOST_ROOT_TERMS):
            return Spread(lambda terms: np.hstack(weigh(self._parts(terms - centre))), floor)
        root = np.hstack(weigh(self._parts_of_each_term))
        if compress and root.shape[1] > 1.5 * len(root):
            root = np.asarray(np.linalg.qr(root.T, mode="r")).T
        return spread_of_root(root, centre, floor=floor)

    @lazy
    def _parts_of_each_term(self) -> _Parts:
        return self._parts(np.eye(len(self._problem.scale)))

    def _parts(self, centred: Floats) -> _Parts:
        problem, form = self._problem, self._form
        scaled = self._as_penalized(centred)
        penalized, flat = scaled[:, problem.penalized], scaled[:, :0]
        if self._exempt_parts is not None:
            flat = scaled[:, problem.free] @ problem.exempt.root
            penalized = penalized - flat @ self._exempt_parts
        if self._lines is not None:
            flat = np.hstack([flat, penalized @ self._lines.T])
        whole = (penalized if form.basis is None else penalized @ form.basis.T) / self._unit
        seen = whole @ form.path.Vt.T
        unseen = whole - seen @ form.path.Vt if seen.shape[1] < form.size else whole[:, :0]
        return _Parts(flat, whole, seen, unseen)

    def of_new_group(self, terms: Floats) -> Floats:
        """Return the variance of a new group's departure, at rows of the first pooled group.

        The prior gives offsets and slopes one variance. Where the groups differ more than that
        allows, their own spread is used.
        """
        assert self._problem.design.groups is not None
        positions = self._problem.design.groups.positions
        first = self._departure(terms, positions[0]) * (positions[0] != NO_TERM)
        observed = squares(first @ self._mean.scaled[0, positions].T) / (len(positions) - 1)
        return np.maximum(self._prior * squares(first / self._unit), observed)

    def _departure(self, terms: Floats, positions: Ints) -> Floats:
        problem = self._problem
        return (self._as_penalized(terms) + problem.design.absorbed / problem.scale)[:, positions]

    def _as_penalized(self, terms: Floats) -> Floats:
        T = self._problem.design.to_stable
        return np.asarray((terms if T is None else terms @ T[1:]) / self._problem.scale)


class Evidence:
    """How probable each λ is. The terms are divided by `unit`, so that no square overflows."""

    def __init__(self, form: RidgeForm, spare: float, is_noise_known: bool) -> None:
        self._ridge, self._spare, self.is_noise_known = form.path, spare, is_noise_known
        self.unit = float(form.path.s.max(initial=0.0)) or 1.0
        self.s = form.path.s / self.unit
        total, inside = form.y @ form.y, form.path.projection @ form.path.projection
        self._outside = np.sqrt(max(total - inside, EPSILON * total))
        least = max(self.s.min(initial=1.0), 1e-100)
        self._grid = np.linspace(2 * np.log(least) + np.log(EPSILON), np.log(1e4), GRID_POINTS)

    def factors(self, lams: Floats, clear: list[int]) -> Floats:
        """Return R of the whitened [clear terms | y] at each λ.

        The square of its last entry is the least value of RSS + λ·pen.
        """
        s, ridge = self.s, self._ridge
        columns = np.column_stack([s[:, None] * ridge.Vt[:, clear], ridge.projection])
        columns = np.vstack([columns, np.append(np.zeros(len(clear)), self._outside)])
        parts = []
        for some in np.array_split(lams, len(lams) * columns.size // _CELLS_AT_ONCE + 1):
            checkpoint()
            whitening = np.sqrt(some[:, None] / (np.append(s, 0.0) ** 2 + some[:, None]))
            parts.append(np.asarray(np.linalg.qr(whitening[:, :, None] * columns, mode="r")))
        return np.concatenate(parts)

    def nodes(self, clear: list[int]) -> Floats:
        """Return evenly spaced quantiles of the posterior of λ."""
        if not len(self.s):
            return np.ones(1)
        logs = self._grid
        for _ in range(2):
            density = self._log_density(np.exp(logs), clear)
            matter = np.flatnonzero(density >= density.max() - _NEGLIGIBLE)
            ends = logs[max(matter[0] - 1, 0)], logs[min(matter[-1] + 1, len(logs) - 1)]
            logs = np.linspace(*ends, GRID_POINTS)
        density = self._log_density(np.exp(logs), clear)
        mass = np.exp(density - density.max())
        below = (np.cumsum(mass) - mass / 2) / mass.sum()
        return np.asarray(np.exp(np.interp((np.arange(_NODES) + 0.5) / _NODES, below, logs)))

    def _log_density(self, lams: Floats, clear: list[int]) -> Floats:
        """Return the restricted likelihood times the prior, for each unit of log λ."""
        diagonal = np.abs(np.diagonal(self.factors(lams, clear), axis1=1, axis2=2))
        misfit = self._misfit(diagonal[:, -1] ** 2, self._spare - len(clear))
        deviance = misfit + self._volume(lams) + 2 * np.log(diagonal[:, :-1]).sum(axis=1)
        return np.asarray(self._log_prior(lams) - deviance / 2)

    def _log_prior(self, lams: Floats) -> Floats:
        """Return the log of the root of the information on log λ that remains beside σ."""
        kept = self.s**2 / (self.s**2 + lams[:, None])
        mean = kept.sum(axis=1) / (np.inf if self.is_noise_known else self._spare)
        information = squares(kept - mean[:, None]) + max(self._spare - len(self.s), 0) * mean**2
        return np.asarray(np.log(np.maximum(information, np.finfo(float).tiny)) / 2)

    def clear_terms(self) -> list[int]:
        """Return the first terms of forward selection, as many as the extended BIC keeps.

        That criterion (Chen and Chen, 2008) charges each term 2·log p more, for having been chosen.
        """
        columns, y = self._ridge.Vt.T * self.s, self._ridge.projection
        largest = min(int(self._spare) // 3, len(self.s) - 1, _MOST_CLEAR_TERMS)
        if largest < 1 or not y.any():
            return []
        lengths, order = np.linalg.norm(columns, axis=1, keepdims=True), list[int]()
        columns /= np.where(lengths > EPSILON, lengths, np.inf)
        for _ in forward_selection(columns, y / np.linalg.norm(y), Records(largest), order):
            checkpoint()
        lams, sizes = np.exp(self._grid), np.arange(1, len(order) + 1)
        left = np.cumsum(self.factors(lams, order)[:, ::-1, -1] ** 2, axis=1)[:, ::-1]
        deviance = (self._misfit(left, self._spare) + self._volume(lams)[:, None]).min(axis=0)
        # A term gains more by chance as the rows are used up.
        costs = np.log(self._spare * len(columns) ** 2) * self._spare / (self._spare - sizes - 1)
        return order[: int(np.argmin(deviance + np.append(0.0, np.cumsum(costs))))]

    def _misfit(self, objective: Floats, dimensions: float) -> Floats:
        if self.is_noise_known:
            return objective
        return np.asarray(dimensions * np.log(np.maximum(objective, np.finfo(float).tiny)))

    def _volume(self, lams: Floats) -> Floats:
        return np.asarray(np.log1p(self.s**2 / lams[:, None]).sum(axis=1))
