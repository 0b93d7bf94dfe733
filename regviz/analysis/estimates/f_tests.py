"""The usual summary of least squares, and joint tests of leaving out whole sets of terms."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from regviz.analysis.estimates.inference import why_not_classical
from regviz.analysis.estimates.likelihood_ratio import deviance_rise
from regviz.analysis.estimates.nested_curves import compare_with
from regviz.base.arrays import Floats
from regviz.base.memo import Memo
from regviz.features.interactions import interacting_pairs
from regviz.features.joined import NO_TERM
from regviz.features.parameters.parametric import Parametric
from regviz.features.spec import Curves
from regviz.model.errors.covariance import Classical, FTest
from regviz.model.errors.grouped_errors import GroupedHC3
from regviz.model.errors.jackknife import BySubject
from regviz.model.fits.fit import FittedModel
from regviz.model.fits.linearization import WorkingFit
from regviz.model.likelihood.likelihood import NO_DF
from regviz.model.nonlinear.parameters import projection, values_of
from regviz.model.problem import ALIASED
from regviz.solvers.decompositions import column_norms
from regviz.solvers.nonlinear.search import FINE, FINE_STEPS

# A test of k terms of the groups needs this many times √k subjects in each group, if k is large.
_SUBJECTS_PER_ROOT, _MANY_GROUP_TERMS = 4, 10


def residual_sd(fit: FittedModel) -> float | None:
    """For least squares with rows to spare, as is `adjusted_r_squared`."""
    return math.sqrt(fit.deviance / fit.residual_df) if _has_spare_rows(fit) else None


def adjusted_r_squared(fit: FittedModel) -> float | None:
    if not _has_spare_rows(fit) or fit.r_squared is None:
        return None
    total_df = fit.sample.weights.observations - fit.is_about_mean
    return 1 - (1 - fit.r_squared) * total_df / fit.residual_df


def _has_spare_rows(fit: FittedModel) -> bool:
    return fit.is_unpenalized and fit.likelihood.has_gaussian_noise and fit.residual_df > NO_DF


def has_tests(fit: FittedModel) -> bool:
    has_noise = fit.likelihood.dispersion is not None or not fit.is_exact
    return why_not_classical(fit) is None and has_noise


def overall_test(fit: FittedModel) -> FTest | None:
    """Against the intercept alone, or against zero if there is no intercept."""
    return leaving_out(fit, range(len(fit.design.names)))


def input_tests(fit: FittedModel) -> dict[str, FTest] | None:
    """For each input, the test of leaving out every term that uses it."""
    if not has_tests(fit):
        return None
    tests = {name: leaving_out(fit, fit.design.terms_using(name)) for name in fit.sample.columns}
    if fit.has_group_parameters:
        tests[str(fit.sample.data.by)] = compare_with(fit, curves="same")
    return {name: test for name, test in tests.items() if test}


def interaction_tests(fit: FittedModel) -> dict[str, FTest] | None:
    """For each interaction, return the test of leaving out every term that uses both its inputs."""
    if not has_tests(fit):
        return None
    using = fit.design.terms_using
    tests = {
        f"{a}:{b}": leaving_out(fit, sorted(set(using(a)).intersection(using(b))))
        for a, b in interacting_pairs(fit.features)
    }
    return {name: test for name, test in tests.items() if test}


def group_test(fit: FittedModel) -> FTest | None:
    """Test separate curves against parallel ones, or parallel curves against the same."""
    if (groups := fit.design.groups) is None:
        return None
    if fit.has_group_parameters:
        return compare_with(fit, curves=simpler_curves(fit))
    tested = groups.positions[:, 1:] if simpler_curves(fit) == "parallel" else groups.positions
    return leaving_out(fit, tested[tested != NO_TERM].tolist())


def simpler_curves(fit: FittedModel) -> Curves:
    """What `group_test` compares with. Curves through the origin have no offsets to keep."""
    groups = fit.design.groups
    has_more = groups and groups.offsets.names and (groups.curve or fit.has_group_parameters)
    return "parallel" if has_more else "same"


def leaving_out(fit: FittedModel, terms: Sequence[int]) -> FTest | None:
    if not (len(terms) and has_tests(fit)) or _has_few_subjects_each(fit, terms):
        return None
    if fit.fitted_parameters:
        return _beside_parameters(fit, terms)
    if fit.errors_by_group:
        return _by_group(fit.linearized, terms)
    if not is_likelihood_ratio(fit):
        return _wald(fit, terms)
    key = (_likelihood_ratio, tuple(terms))
    return fit.linearized.reduced.memo(leaving_out, lambda: Memo(len(fit.sample.columns) + 8))(
        key, lambda: _likelihood_ratio(fit, terms)
    )


def is_likelihood_ratio(fit: FittedModel) -> bool:
    """Return whether joint tests compare deviances. Under other losses they are Wald's."""
    is_plain = fit.likelihood.link and isinstance(fit.covariance, Classical)
    if not (is_plain and isinstance(working := fit.linearized, WorkingFit)):
        return False
    return not fit.errors_by_group and working.of.is_at_minimum


def _likelihood_ratio(fit: FittedModel, terms: Sequence[int]) -> FTest | None:
    """It is χ², or F on the rise of the deviance over φ if that is estimated."""
    working, (lost, effects) = fit.linearized, _lost_with(fit, terms)
    assert isinstance(working, WorkingFit)
    if not len(effects) or (rise := deviance_rise(working.of, lost, effects)) is None:
        return None
    return fit.distribution.test_jointly(rise / len(effects) / fit.noise_variance, len(effects))


def _has_few_subjects_each(fit: FittedModel, terms: Sequence[int]) -> bool:
    """Wald's test of many groups' terms rejects too often when each group has few subjects."""
    count, sample = np.count_nonzero(np.asarray(terms) >= len(fit.design.shared)), fit.sample
    if count < _MANY_GROUP_TERMS or not isinstance(fit.covariance, BySubject):
        return False
    assert sample.subjects is not None and sample.group_column is not None
    cells = np.stack([sample.group_column.values, sample.subjects.codes])[:, sample.training]
    each = np.unique(np.unique(cells, axis=1)[0], return_counts=True)[1]
    return bool(_SUBJECTS_PER_ROOT * math.sqrt(count) * np.mean(1 / each) > 1)


def _beside_parameters(fit: FittedModel, terms: Sequence[int]) -> FTest | None:
    """None if a parameter would be lost with the terms, since the F distribution then fails."""
    names, sample = fit.fitted_parameters, fit.sample
    parametric, dropped = Parametric.of(fit.design, names), set(terms)
    left = {n for p in parametric.places if p.position not in dropped for n in p.formula.parameters}
    count = int(np.count_nonzero(~fit.left_out[list(terms)]))
    if not (count and left.issuperset(parametric.bases)):
        return None
    if isinstance(fit.covariance, BySubject) or fit.is_reweighted:
        return _wald(fit.linearized, terms)
    if not isinstance(fit.covariance, Classical):
        return None
    problem = projection(
        fit.reduced, names, np.flatnonzero(sample.training), sample.weights.values, terms
    )
    smaller = problem.polished(values_of(fit.reduced.features, names), FINE, FINE_STEPS)
    gain = max(smaller.rss - fit.deviance_unrefined, 0)
    return fit.distribution.test_jointly(gain / count / fit.noise_variance, count)


def _by_group(fit: FittedModel, terms: Sequence[int]) -> FTest | None:
    fits, covariance = fit.by_group, fit.covariance
    assert fits is not None and covariance is not None
    smaller = fits.problem.without(list(terms))
    if not (count := fit.rank - smaller.rank):
        return None
    if not isinstance(covariance, Classical):
        tested = np.setdiff1d(terms, out := np.flatnonzero(fit.left_out))
        if len(tested) != count:
            return None
        directions: Any = fits.spread(fits.root, 1 + tested)
        if isinstance(covariance, GroupedHC3) and not covariance.allows_wald(count):
            return covariance.test_against(fits.problem.without([*terms, *out]), directions)
        return covariance.test(directions, fit.stable_coefficients[tested])
    gain = max(smaller.solver.least_squares[0] - fit.problem.least_rss, 0)
    return fit.distribution.test_jointly(gain / count / fit.noise_variance, count)


def _wald(fit: FittedModel, terms: Sequence[int]) -> FTest | None:
    """Test the terms by the covariance. With classical errors that compares the two fits."""
    assert fit.covariance is not None
    lost, effects = _lost_with(fit, terms)
    return fit.covariance.test(lost, effects) if len(effects) else None


def _lost_with(fit: FittedModel, terms: Sequence[int]) -> tuple[Floats, Floats]:
    """Return the directions that the model loses with the terms, and the fit along each."""
    problem, left_out = fit.linearized.problem, fit.left_out
    solver, spare = problem.least_squares, np.setdiff1d(np.flatnonzero(left_out), terms)
    terms = [j for j in terms if not left_out[j]]
    if fit.is_reweighted:
        whole = solver.U.T @ (problem.stable_terms @ fit.stable_coefficients)
    else:
        whole = problem.memo(_wald, lambda: solver.U.T @ problem.target)
    # In coordinates where the design is orthonormal, these directions are lost with the terms.
    if len(terms) == solver.rank:
        lost = np.eye(len(terms))
    elif len(terms) == 1:
        lost = solver.root[list(terms)].T
        lost /= column_norms(lost)
    else:
        lost = np.linalg.qr(solver.root[list(terms)].T).Q
    if len(spare) and terms:
        # A term that was left out can take the place of one that is lost.
        columns = problem.stable_terms[:, spare]
        columns = solver.U.T @ columns / np.maximum(column_norms(columns), np.finfo(float).tiny)
        U, s, _ = np.linalg.svd(lost.T @ columns)
        lost = lost @ U[:, np.count_nonzero(s > ALIASED) :]
    return np.pad(lost, ((int(problem.intercept), 0), (0, 0))), lost.T @ whole
