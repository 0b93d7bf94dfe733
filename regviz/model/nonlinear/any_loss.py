"""The best values of named parameters under any loss.

Searches by least squares give the starts. From those, each step fits the loss exactly to the
curve's linear approximation, which is the method of Gauss and Newton.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from regviz.base.arrays import Floats, Ints, Mask
from regviz.base.errors import RegvizError
from regviz.features.parameters.parametric import Parametric
from regviz.features.spec import Features
from regviz.model.criteria import rounding_error
from regviz.model.likelihood.weights import WorkingWeights
from regviz.model.losses.catalog import build_path
from regviz.model.losses.fitting.reweighting import ReweightedPath, Working
from regviz.model.losses.loss import Loss
from regviz.model.losses.squared import Gaussian
from regviz.model.nonlinear import parameters
from regviz.model.nonlinear.parameters import fitted_names, values_of, with_gradient, with_values
from regviz.model.problem import Coefficients, Problem
from regviz.model.reduced_design import ReducedDesign
from regviz.model.rows.sample import Sample
from regviz.model.settings import Penalization
from regviz.solvers.nonlinear.projection import LARGEST_TERM
from regviz.solvers.reduction import ReducedRows

_MOST_STEPS, _MOST_HALVINGS, _MOST_ROUNDS = 60, 10, 12
# Another start is followed if it is not this near the best so far, nor this many times worse.
_NEAR, _PROMISING = 0.02, 1.5
_NO_GAIN, _SETTLED, _CAP = 1e-14, 1e-6, 3.5
# A search has converged if one more step promises less than this share of J.
_LITTLE_GAIN = 1e-5
_FEWEST_NEIGHBOURS, _MOST_NEIGHBOURS, _FAR_MEDIANS, _LITTLE = 5, 201, 6.0, 1e-6
_MOST_ROWS_REPEATED = 10_000
_PLAIN = Penalization()


class _Point(NamedTuple):
    """The best coefficients at some values of the parameters. `total` is their J."""

    reduced: ReducedDesign
    path: ReweightedPath
    fit: Coefficients
    total: float

    @property
    def values(self) -> Floats:
        return values_of(self.reduced.features, fitted_names(self.reduced.features))

    @property
    def capped_total(self) -> float:
        """J with no further cost beyond a few δ, so that a curve gains little from one outlier."""
        rows, loss = self.path.rows, self.path.loss
        most = _CAP * loss.setting if loss.knob else math.inf
        eta = rows.predict(self.path.problem, self.fit)[0].clip(rows.y - most, rows.y + most)
        return float(np.nan_to_num(loss.each(rows.y, eta) @ rows.weights, nan=math.inf))


def lasting_optimum(reduced: ReducedDesign) -> Features:
    """Return an optimum that stays the very same when it is fitted again, as in a saved project.

    Where J falls ever more slowly as a parameter runs away, one descent stops before it is level.
    """
    before, found = reduced.features, optimum(reduced)
    for _ in range(_MOST_ROUNDS if reduced.sample.train_count <= _MOST_ROWS_REPEATED else 0):
        if found == before:
            break
        before, found = found, optimum(ReducedDesign(reduced.sample, found))
    return found


def optimum(reduced: ReducedDesign) -> Features:
    """Return the design's features with each fitted parameter at its best.

    A knob that has no value is taken at its usual one, which moves with the parameters.
    """
    sample, features = reduced.sample, reduced.features
    if not (isinstance(loss := sample.likelihood, Loss) and sample.train_count):
        return parameters.optimum(reduced)
    starts, is_open = [features], loss.knob is not None and math.isnan(loss.setting)
    if not _is_defined(reduced):
        starts = sample.untransformed.memo((_starts, features), lambda: list(_starts(reduced)))
    if is_open:
        problems = (ReducedDesign(sample, start).problem(_PLAIN) for start in starts)
        sample = sample.tuned(min(map(loss.usual_setting, problems)))
    points = sorted((_Descent(sample).at(start) for start in starts), key=lambda p: p.capped_total)
    best = _Descent(sample).improve(points[0])
    for other in points[1:]:
        is_apart = not np.allclose(other.values, best.values, rtol=_NEAR, atol=0)
        if is_apart and other.capped_total < _PROMISING * best.capped_total:
            best = min(best, _Descent(sample).improve(other), key=lambda p: p.capped_total)
    for _ in range(_MOST_ROUNDS if is_open else 0):
        setting = loss.usual_setting(problem_for_knob(best.reduced))
        if abs(setting - sample.likelihood.setting) <= _SETTLED * setting:
            break
        descent = _Descent(sample := sample.tuned(setting))
        best = descent.improve(descent.at(best.reduced.features))
    return best.reduced.features


def problem_for_knob(reduced: ReducedDesign) -> Problem:
    """Return the problem that gives a knob its usual value. Fitted parameters are terms of it."""
    problem, sample = reduced.problem(_PLAIN), reduced.sample
    if not (fitted_names(reduced.features) and sample.train_count):
        return problem
    tuned = sample.tuned(sample.likelihood.usual_setting(problem))
    point = _Descent(tuned).at(reduced.features)
    return with_gradient(reduced, point.fit.stable[0]).problem(_PLAIN)


def refit_folds(
    reduced: ReducedDesign, penalization: Penalization
) -> Iterator[tuple[Callable[[], Problem], ReducedRows, bool]]:
    """As `ReducedDesign.fold_problems`, with the parameters fitted again in each fold.

    The last part says whether the search for them has converged.
    """
    sample = reduced.sample
    for kept, tested in parameters.fold_weights(sample):
        if isinstance(sample.likelihood, Loss):
            descent = _Descent(sample, kept)
            best = descent.improve(descent.at(reduced.features))
            fold, has_converged = best.reduced, descent.has_converged(best)
        else:
            fold, has_converged = ReducedDesign(sample, parameters.refit(reduced, kept)), True
        pose = partial(fold.pose, fold.reweighted(kept), penalization)
        yield pose, fold.reweighted(tested), has_converged


def total_losses(
    reduced: ReducedDesign, names: Sequence[str], points: Floats, rows: Ints
) -> Floats:
    """Return J on some rows at each point, with the best coefficients and no penalty.

    It is NaN where a term is undefined. Each fit starts from the weights of the present one.
    """
    sample, weights = reduced.sample, np.zeros(reduced.sample.table.rows)
    weights[rows] = sample.weights.dense(rows)
    descent = _Descent(sample, weights)
    here = descent.at(reduced.features)
    near, totals = here.path.working_at(here.fit), np.full(len(points), np.nan)
    for k, point in enumerate(points):
        with suppress(RegvizError), np.errstate(all="ignore"):
            totals[k] = descent.at(with_values(reduced.features, names, point), near).total
    return np.where(np.isfinite(totals), totals, np.nan)


def _is_defined(reduced: ReducedDesign) -> bool:
    """Return whether the parameters have values, at which every term can be computed."""
    if any(p.value is None for p in reduced.features.parameters):
        return False
    try:
        return bool(reduced.train.rows and (np.abs(reduced.train.mean) < LARGEST_TERM).all())
    except RegvizError:
        return False


class _Descent(NamedTuple):
    """`weights` are those of a fold, for every row of the table."""

    sample: Sample
    weights: Floats | None = None

    def at(self, features: Features, near: Working | None = None) -> _Point:
        return self._solve(ReducedDesign(self.sample, features), near)

    def _solve(self, reduced: ReducedDesign, near: Working | None) -> _Point:
        """With a working problem from `near`, this is the optimum next to that."""
        rows = reduced.train if self.weights is None else reduced.reweighted(self.weights)
        if not (np.abs(rows.mean) < LARGEST_TERM).all():
            reduced.refuse_undefined(largest=LARGEST_TERM)
        problem = reduced.pose(rows, _PLAIN)
        path = build_path(problem, _PLAIN) if near is None else ReweightedPath(problem, _PLAIN)
        assert isinstance(path, ReweightedPath)
        start = None
        if near is not None:
            posed = path.pose(near)
            level = posed.predict(problem.centre[None, :-1], posed.unpenalized)[0]
            start = replace(posed.unpenalized, shift=level - problem.centre[-1])
        fit = path.solve(0.0, start).fit
        total = float(path.rows.total_loss(problem, fit)[0])
        return _Point(reduced, path, fit, total if total >= 0 else math.inf)

    def improve(self, start: _Point) -> _Point:
        """Return the nearest optimum. A break is searched for afresh, since kinks stop descent."""
        names, best = fitted_names(start.reduced.features), self._descend(start)
        for _ in range(
            _MOST_ROUNDS if Parametric.of(best.reduced.design, names).break_input else 0
        ):
            working = best.path.working_at(best.fit)
            squares = _as_squares(self.sample, best.path, working)
            weights = squares.weights.dense()
            found = parameters.refit(best.reduced.on(squares), weights)
            before, other = best, self._descend(self.at(found, working))
            best = other if other.total <= best.total else best
            if best.total >= before.total * (1 - _NO_GAIN):
                break
        # An optimum that is improved again must stay the very same.
        return best if best.total < start.total * (1 - _NO_GAIN) else start

    def has_converged(self, point: _Point) -> bool:
        """A break may lie on a kink of J, where the promise of a step means nothing."""
        reduced = point.reduced
        if not math.isfinite(point.total):
            return False
        if Parametric.of(reduced.design, fitted_names(reduced.features)).break_input:
            return True
        gain = point.total - self._linearized(point, point.path.working_at(point.fit)).total
        rounding = 100 * rounding_error(reduced) * point.path.rows.weight
        return gain <= _LITTLE_GAIN * point.total + rounding

    def _linearized(self, point: _Point, near: Working) -> _Point:
        return self._solve(with_gradient(point.reduced, point.fit.stable[0]), near)

    def _descend(self, point: _Point) -> _Point:
        features = point.reduced.features
        names = fitted_names(features)
        for _ in range(_MOST_STEPS if math.isfinite(point.total) else 0):
            near = point.path.working_at(point.fit)
            linear = self._linearized(point, near)
            if not linear.total < point.total * (1 - _NO_GAIN):
                break
            step = linear.fit.stable[0, -len(names) :]
            for share in 0.5 ** np.arange(_MOST_HALVINGS):
                moved = with_values(features, names, point.values + share * step)
                reduced = ReducedDesign(self.sample, moved)
                if (
                    _is_defined(reduced)
                    and (trial := self._solve(reduced, near)).total < point.total
                ):
                    point = trial
                    break
            else:
                break
        return point


def _as_squares(sample: Sample, path: ReweightedPath, working: Working) -> Sample:
    """Return the sample of a working problem. A row that the path lacks has no weight."""
    target, weights = np.zeros((2, sample.table.rows))
    target[path.rows.places], weights[path.rows.places] = working
    return _weighted(sample, target, weights)


def _weighted(sample: Sample, target: Floats, weights: Floats) -> Sample:
    response = replace(sample.response, values=target)
    return sample.assuming(
        Gaussian(response, WorkingWeights(sample.weights, weights), response.name)
    )


def _starts(reduced: ReducedDesign) -> Iterator[Features]:
    """Search by least squares: on all the rows, and then without those that seem to be outliers."""
    sample, loss = reduced.sample, reduced.sample.likelihood
    assert isinstance(loss, Loss)
    rows = np.flatnonzero(sample.training)
    y, own = sample.target_at(rows), sample.weights.dense(rows)

    def search(target: Floats, weights: Floats) -> Features:
        whole = np.zeros((2, sample.table.rows))
        whole[:, rows] = target, own * weights
        return parameters.optimum(reduced.on(_weighted(sample, *whole)))

    if loss.knob is None:
        score, _, weights = loss.derivatives(y, eta := loss.start(y, own))
        yield search(eta + score / weights, weights)
        return
    yield search(y, np.ones(len(y)))
    tried = [np.zeros(len(y), bool)]
    for is_far in _far_from_neighbours(reduced):
        if not any(np.array_equal(is_far, other) for other in tried):
            tried.append(is_far)
            yield search(np.where(is_far, np.median(y), y), np.where(is_far, _LITTLE, 1.0))


def _far_from_neighbours(reduced: ReducedDesign) -> Iterator[Mask]:
    """Yield which training rows are far from a running median, a narrow one and a wide one."""
    from scipy.ndimage import median_filter

    sample, names = reduced.sample, fitted_names(reduced.features)
    rows, formulas = np.flatnonzero(sample.training), Parametric.of(reduced.design, names).formulas
    x, y = sample.values(rows)[formulas[0].inputs[0]], sample.target_at(rows)
    groups = sample.group_column.values[rows] if sample.group_column else np.zeros(len(rows))
    order = np.lexsort((x, groups))
    parts = np.split(order, np.flatnonzero(np.diff(groups[order])) + 1)
    for share in (0.05, 0.4):
        distances = np.empty(len(y))
        for part in parts:
            size = min(max(int(share * len(part)) | 1, _FEWEST_NEIGHBOURS), _MOST_NEIGHBOURS)
            distances[part] = np.abs(y[part] - median_filter(y[part], size, mode="mirror"))
        if distances.any():
            yield distances > _FAR_MEDIANS * np.median(distances[distances > 0])
