import numpy as np
import pytest
from scipy.stats import multivariate_normal, norm

from regviz.analysis.theory import bayes
from regviz.analysis.theory.geometry import Plane
from regviz.analysis.theory.iteration import running
from regviz.analysis.theory.matrices import null_direction, singular_values
from regviz.analysis.workspace import Workspace
from regviz.base.studies import last
from regviz.solvers.descent import iterates
from regviz.workflow.examples import EXAMPLES, example


def fitted(name, **changes):
    return Workspace().fit(example(name).changed(**changes))


@pytest.mark.parametrize("penalty", ["ridge", "lasso", "elastic-net"])
@pytest.mark.parametrize(
    ("name", "lam"), [("two-inputs", 10.0), ("two-inputs", 150.0), ("sine", 1.0)]
)
def test_the_contour_touches_the_level_set_at_the_solution(name, lam, penalty):
    plane = Plane(fitted(name, penalty=penalty, lam=lam), (0, 1))
    share = {"ridge": 0, "lasso": 1, "elastic-net": 0.5}[penalty]

    def pen(b):
        return share * np.abs(b).sum(axis=-1) + (1 - share) * np.square(b).sum(axis=-1)

    contour, level = plane.contour(plane.depth(plane.solution)), plane.geometry.outline
    level = np.zeros((1, 2)) if level is None else level
    rss, cost = plane.rss(plane.solution), pen(plane.solution)
    # Both pass through the solution, and neither crosses into the other.
    np.testing.assert_allclose(plane.rss(contour), rss, rtol=1e-10)
    np.testing.assert_allclose(pen(level), cost, rtol=1e-10)
    assert pen(contour).min() >= cost * (1 - 1e-10)
    assert plane.rss(level).min() >= rss * (1 - 1e-10)


def test_singular_values_are_those_of_the_standardised_design():
    fit = fitted("sparse-recovery", penalty="ridge")
    A = fit.reduced.terms(np.arange(80))
    s = singular_values(fit)
    np.testing.assert_allclose(
        s[:80], np.linalg.svd((A - A.mean(0)) / A.std(0), compute_uv=False), atol=1e-10
    )
    assert np.count_nonzero(s) == 79


def test_the_null_direction_changes_no_fitted_value_and_is_square_to_the_minimum_norm_fit():
    fit = fitted("sine", n=6, penalty="none")
    step = null_direction(fit)
    assert np.ptp(fit.reduced.terms(np.arange(6)) @ step.stable) < 1e-12
    v, beta = step.scaled, fit.scaled_coefficients
    assert abs(v @ beta) < 1e-9 * np.linalg.norm(v) * np.linalg.norm(beta)
    assert null_direction(fitted("sine")) is None


@pytest.mark.parametrize("n", [6, 30])
def test_posterior_and_evidence_match_the_textbook_formulas(n):
    fit, sigma, lam = fitted("sine", n=n, lam=0.2), 0.3, 0.2
    x, y = (fit.sample.table[name].values for name in "xy")
    powers = (2 * x[:, None] - 1) ** np.arange(1, 10)
    Z = (powers - powers[:n].mean(0)) / powers[:n].std(0)
    A, new = Z[:n], np.arange(n, n + 20)
    covariance = sigma**2 * np.linalg.inv(A.T @ A + lam * np.eye(9))
    sd, _ = bayes.RidgePosterior(fit, fit.reduced.terms(new)).spread(sigma, lam)
    np.testing.assert_allclose(
        sd**2, np.diag(Z[new] @ covariance @ Z[new].T) + sigma**2 / n, rtol=1e-9
    )

    contrasts = np.linalg.svd(np.ones((1, n)))[2][1:]

    def evidence(lam):
        marginal = sigma**2 * contrasts @ (np.eye(n) + A @ A.T / lam) @ contrasts.T
        return multivariate_normal(cov=marginal).logpdf(contrasts @ y[:n])

    assert bayes.log_evidence(fit, sigma, np.array([lam]))[0] == pytest.approx(evidence(lam))
    best = bayes.best_evidence(fit, sigma)
    assert evidence(best) > max(evidence(0.99 * best), evidence(1.01 * best))
    assert bayes.log_likelihood(fit, sigma) == pytest.approx(
        norm(fit.fitted[:n], sigma).logpdf(y[:n]).sum()
    )


@pytest.mark.parametrize(
    ("penalty", "method"),
    [
        ("none", "gradient"),
        ("ridge", "gradient"),
        ("lasso", "proximal"),
        ("lasso", "coordinate"),
        ("elastic-net", "coordinate"),
    ],
)
def test_iterative_methods_reach_the_exact_answer(penalty, method):
    run = last(running(fitted("two-inputs", penalty=penalty, lam=150.0), method, 1.0).run())
    assert run.distances[-1] < 1e-12 < run.distances[0]
    assert ((run.iterates[-1] == 0) == (run.exact == 0)).all()


@pytest.mark.parametrize(("penalty", "lam"), [("lasso", 150.0), ("elastic-net", 300.0)])
def test_subgradient_descent_converges_as_its_step_decreases(penalty, lam):
    fit = fitted("two-inputs", penalty=penalty, lam=lam)
    run, (l1, l2) = last(running(fit, "subgradient", 1.0).run()), fit.penalty.parts(lam)
    found = iterates(fit.problem.Z, fit.problem.y, l1, l2, "subgradient", run.rate, 100_000)
    np.testing.assert_array_equal(found[:1001], run.iterates)
    distances = np.linalg.norm(found - run.exact, axis=1)
    # A coefficient whose optimum is 0 can pass it by no more than one step of the largest slope.
    for k in (1000, 10_000, 100_000):
        assert distances[k - 100 : k].max() < 2 * l1 * run.rate / np.sqrt(k - 100)
    assert distances[-1] < 0.01 * distances[0]
    assert (run.exact == 0).any() and found[-200:].all()


def test_a_long_step_diverges():
    assert (
        last(running(fitted("two-inputs", penalty="none"), "gradient", 2.1).run()).distances[-1]
        > 1e9
    )


@pytest.mark.parametrize("name", [name for name, entry in EXAMPLES.items() if entry.credit])
def test_real_examples_open_on_a_good_fit_and_carry_their_credit(name):
    fit = fitted(name)
    assert fit.optimal
    assert fit.r_squared > 0.7
    assert fit.sample.table.notes[0].endswith(("Public domain.", "CC0."))
