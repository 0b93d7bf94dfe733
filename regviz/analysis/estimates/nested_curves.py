"""F tests between two curves with named parameters, of which one shares more between the groups."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from regviz.analysis.estimates.inference import why_not_classical
from regviz.base.studies import Study
from regviz.features.group_values import base_name, level_in
from regviz.features.parameters.sharing import for_groups, shareable
from regviz.features.spec import Features
from regviz.model.errors.covariance import Classical, FTest, StudentT
from regviz.model.fits.fit import FittedModel
from regviz.model.fits.reweighted_fit import build_fit
from regviz.model.losses.catalog import build_path
from regviz.model.nonlinear.any_loss import optimum
from regviz.model.nonlinear.group_terms import GroupedRows
from regviz.model.nonlinear.parameters import fitted_names, values_of
from regviz.model.reduced_design import ReducedDesign
from regviz.model.settings import Penalization
from regviz.model.terms import formulas_of


def compare_with(fit: FittedModel, **changes: Any) -> FTest | None:
    """Test the fit against the best one with these changes of its features.

    The models are not nested if a parameter was set by hand, or is held in one group.
    """
    features = fit.features
    is_free = all(
        p.role == "fitted" or (p.role == "held" and level_in(p.name) is None)
        for p in features.parameters
    )
    if not (is_free and fit.fitted_parameters) or why_not_classical(fit):
        return None
    other = replace(features, **changes)
    sample, reduced = fit.sample, fit.reduced
    if fit.is_reweighted or not isinstance(fit.covariance, Classical):
        return reduced.memo((_wald, other), lambda: _wald(fit, _best(fit, other)))
    here = reduced.memo(_measure, lambda: _measure(reduced))
    there = reduced.memo((_measure, other), lambda: _measure(_best(fit, other)))
    (fewer, worse), (more, better) = sorted([here, there])
    spare = sample.weights.observations - more
    variance, df = fit.likelihood.noise_variance(better, spare), fit.likelihood.noise_df(spare)
    if more == fewer or not (variance > 0 and df > 0):
        return None
    f = max(worse - better, 0.0) / (more - fewer) / variance
    return StudentT(df).test_jointly(f, more - fewer)


def _wald(fit: FittedModel, other: ReducedDesign) -> FTest | None:
    """Test the gap between the two curves, in the directions that only the larger model has."""
    plain, rows = Penalization(), np.flatnonzero(fit.sample.training)
    rival = build_fit(fit.settings, other, build_path(other.problem(plain), plain))
    smaller, larger = sorted((fit, rival), key=lambda model: model.df)
    if why_not_classical(larger) or larger.covariance is None:
        return None
    weights = larger.linearized.sample.weights.dense(rows)
    inner, outer = (
        model.path.plain_smoother.coordinates(model.terms(rows))
        for model in (smaller.linearized, larger.linearized)
    )
    lost = np.linalg.svd((outer.T * weights) @ inner).U[:, inner.shape[1] :]
    if not lost.shape[1]:
        return None
    gap = outer.T @ (weights * (larger.fitted - smaller.fitted)[rows])
    return larger.covariance.test(lost, lost.T @ gap)


def sharing_tests(fit: FittedModel) -> Study[dict[str, FTest | None]]:
    """For each name, test it as shared against each group's own. The others stay as they are."""
    features = fit.features

    def run() -> Iterator[dict[str, FTest | None]]:
        tests: dict[str, FTest | None] = {}
        for name in shareable(features):
            tests[name] = compare_with(fit, share=tuple(sorted({name} ^ {*features.share})))
            yield dict(tests)

    return Study((sharing_tests, *fit.key), "Testing what the groups share", run)


def _best(fit: FittedModel, features: Features) -> ReducedDesign:
    sample, columns = fit.sample, list(fit.sample.columns)
    # Every group's value is a start for itself, and the first group's is one for a shared value.
    starts = {p.name: p for p in features.parameters}
    starts |= {base_name(n): p for n, p in reversed(starts.items())}
    parameters = [
        replace(p, value=None, start=starts.get(p.name, starts[base_name(p.name)]).value)
        if p.role == "fitted"
        else p
        for p in for_groups(features, formulas_of(features, columns), sample.group_levels)
    ]
    unfitted = ReducedDesign(sample, replace(features, parameters=tuple(parameters)))
    return ReducedDesign(sample, optimum(unfitted))


def _measure(reduced: ReducedDesign) -> tuple[int, float]:
    """Return how many coefficients and parameters the rows determine, and the RSS."""
    sample, names = reduced.sample, fitted_names(reduced.features)
    rows = GroupedRows(reduced, np.flatnonzero(sample.training), sample.weights.values)
    problem, point = rows.projection(names), values_of(reduced.features, names)
    return problem.rank(point), float(problem.rss(point[None])[0])
