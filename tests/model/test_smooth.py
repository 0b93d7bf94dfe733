"""Smoothing splines and knots, against SciPy, R, mpmath and the definitions."""

import shutil
import subprocess

import mpmath
import numpy as np
import pytest
from scipy import stats
from scipy.interpolate import BSpline, CubicSpline, make_smoothing_spline

import regviz
from regviz.analysis.notes import all_notes
from regviz.analysis.predicting.intervals import interval_method
from regviz.analysis.predicting.prediction import predict
from regviz.analysis.theory import bayes, matrices
from regviz.analysis.theory.geometry import Plane
from regviz.analysis.workspace import Workspace
from regviz.base.errors import RegvizError
from regviz.base.notes import warnings_in
from regviz.data.frames import as_table
from regviz.figures.catalog import describe
from regviz.figures.core.scene import Look, Scene
from regviz.model.settings import Data, Settings
from regviz.workflow.edits import edited

_rng = np.random.default_rng(3)
X = np.sort(np.append([0.0, 1.0], _rng.uniform(size=38)))
Y = np.sin(7 * X) + _rng.normal(0, 0.2, len(X))
W = _rng.uniform(0.5, 2, len(X))
GRID = np.linspace(0, 1, 57)
close = np.testing.assert_allclose


def smooth(columns=None, **model):
    table = as_table({"x": X, "y": Y} | (columns or {}))
    own = {"inputs": ("x",), "basis": "spline", "knots": "data", "penalty": "smooth", "lam": 1e-4}
    return Workspace().fit(Settings(Data(table, "y")).changed(**own | model))


def curve(fit, x=GRID, **others):
    return predict(fit, as_table({"x": x} | others)).values


def by_hand(inner):
    """All the B-splines on [0, 1], and their roughness by Gauss's rule, which is exact here."""
    breaks = np.array([0, *inner, 1])
    B = BSpline(np.pad(breaks, 3, mode="edge"), np.eye(len(inner) + 4), 3)
    half = np.diff(breaks) / 2
    bends = [B(breaks[:-1] + half * (1 + node), 2) for node in (-(3**-0.5), 3**-0.5)]
    return B, sum(b.T @ (half[:, None] * b) for b in bends)


@pytest.mark.parametrize("lam", [1e-8, 1e-4, 1.0])
@pytest.mark.parametrize("intercept", [True, False])
def test_it_is_scipys_smoothing_spline_in_any_units(lam, intercept):
    fit = smooth({"x": 1900 + 50 * X, "w": W}, weights="w", lam=lam, intercept=intercept)
    close(curve(fit, 1900 + 50 * GRID), make_smoothing_spline(X, Y, W, lam)(GRID), atol=1e-7)
    assert fit.optimal and not fit.penalty.zeroed.any()


def test_it_goes_on_along_its_tangents():
    spline, ends = make_smoothing_spline(X, Y, lam=1e-4), np.array([0.0, 1.0])
    close(curve(smooth(), np.array([-2.0, 3.0])), spline(ends) + [-2, 2] * spline(ends, 1))


def test_it_runs_from_the_natural_interpolant_to_the_straight_line():
    fit = smooth(lam=0.0)
    close(curve(fit), CubicSpline(X, Y, bc_type="natural")(GRID), atol=1e-7)
    assert fit.df == 39 and fit.path.smoother.df_range == (1, 39)
    assert "over every λ" in interval_method(fit).basis
    for lam in (1e12, 1e100):
        fit = smooth(lam=lam)
        close(curve(fit), np.polyval(np.polyfit(X, Y, 1), GRID), atol=1e-9)
        assert fit.penalty_cost < 1e-9


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_it_agrees_with_mgcv_on_the_curve_its_errors_and_its_df(tmp_path):
    x, y, grid = (f"c({', '.join(map(repr, v.tolist()))})" for v in (X, Y, GRID))
    (script := tmp_path / "fit.R").write_text(
        f"""if (!requireNamespace("mgcv", quietly = TRUE)) quit()
        x <- {x}\ny <- {y}
        fit <- mgcv::gam(y ~ s(x, bs = "cr", k = 40), knots = list(x = x), sp = 1e-4,
                         control = list(scalePenalty = FALSE))
        found <- predict(fit, data.frame(x = {grid}), se.fit = TRUE)
        cat(sprintf("%.17g", c(sum(fit$edf), found$fit, found$se.fit)))"""
    )
    if not (printed := subprocess.check_output(["Rscript", script], text=True)):
        pytest.skip("mgcv is not installed")
    df, mean, se = np.split(np.array(printed.split(), float), [1, 1 + len(GRID)])
    fit = smooth()
    low, high = predict(fit, as_table({"x": GRID}), intervals=True).intervals.confidence
    close(fit.df + 1, df, rtol=1e-7)
    close((low + high) / 2, mean, atol=1e-7)
    # mgcv holds f″ at 0 at the two ends. Leaving it free widens the bands very slightly.
    close((high - low) / 2, stats.t.ppf(0.975, 40 - df) * se, rtol=1e-3)


def test_knots_that_nearly_coincide_cost_few_digits():
    x = np.sort(np.concatenate([X[::3], 3e-8 * np.arange(1, 4), X[9] + 3e-8 * np.arange(1, 5)]))
    y, n = np.sin(7 * x) + np.random.default_rng(0).normal(0, 0.2, len(x)), len(x)
    with mpmath.workdps(60):
        # Reinsch (1967): the fit is y − λ·Q·(R + λ·QᵀQ)⁻¹·Qᵀy.
        h = np.diff([mpmath.mpf(v) for v in x])
        Q, R = mpmath.zeros(n, n - 2), mpmath.zeros(n - 2)
        for j in range(n - 2):
            Q[j, j], Q[j + 1, j], Q[j + 2, j] = 1 / h[j], -1 / h[j] - 1 / h[j + 1], 1 / h[j + 1]
            R[j, j] = (h[j] + h[j + 1]) / 3
            if j:
                R[j, j - 1] = R[j - 1, j] = h[j] / 6
        taken = 1e-4 * Q * mpmath.lu_solve(R + 1e-4 * (Q.T * Q), Q.T * mpmath.matrix(y))
    fit = smooth({"x": x, "y": y})
    close(fit.fitted, y - np.array(taken.tolist(), float).ravel(), atol=1e-6)
    assert fit.optimal


def test_the_curve_and_its_bands_cross_a_gap_in_the_rows():
    kept = np.abs(X - 0.5) > 0.25
    x, y, w = X[kept], Y[kept], W[kept]
    model = {"knots": "even", "count": 15, "weights": "w", "weights_are": "precisions"}
    fit = smooth({"x": x, "y": y, "w": w}, **model)
    assert fit.problem.constant.any() and not any("Constant" in n for n in all_notes(fit))
    B, S = by_hand(np.linspace(0, 1, 17)[1:-1])
    gram = B(x).T @ (w[:, None] * B(x))
    V = np.linalg.inv(gram + 1e-4 * S)
    beta, spare = V @ B(x).T @ (w * y), len(x) - np.trace(V @ gram)
    variance, t = w @ (y - B(x) @ beta) ** 2 / spare, stats.t.ppf(0.975, spare)
    mean, spread = B(GRID) @ beta, np.einsum("ij,jk,ik->i", B(GRID), V, B(GRID))
    found = predict(fit, as_table({"x": GRID, "w": 0 * GRID + 4}), intervals=True).intervals
    assert found.method == "posterior"
    close(found.confidence[1], mean + t * np.sqrt(variance * spread), atol=1e-9)
    close(found.prediction[0], mean - t * np.sqrt(variance * (spread + 1 / 4)), atol=1e-9)
    close(fit.penalty_cost, 1e-4 * beta @ S @ beta)


def test_each_group_gets_the_smooth_that_it_would_get_alone():
    groups = np.array(list("abc"))[np.arange(len(X)) % 3]
    fit = smooth({"g": groups}, by="g")
    for level in "abc":
        own = groups == level
        close(fit.fitted[own], make_smoothing_spline(X[own], Y[own], lam=1e-4)(X[own]), atol=1e-7)


def test_an_additive_model_leaves_lines_and_other_terms_free():
    z, v = np.random.default_rng(0).permutation(X), W
    model = {"inputs": ("x", "z"), "adjust": ("v",), "knots": "quantile", "count": 5, "lam": 0.01}
    fit = smooth({"z": z, "v": v}, **model, unpenalized=("B2(x)",), standardize=True)
    B, S = by_hand(np.quantile(X, np.arange(1, 6) / 6))
    A, penalty = np.column_stack([B(X), B(z)[:, 1:], v]), np.zeros((18, 18))
    penalty[:9, :9], penalty[9:17, 9:17] = S, S[1:, 1:]
    H = A @ np.linalg.solve(A.T @ A + 0.01 * penalty, A.T)
    close(fit.fitted, H @ Y, atol=1e-9)
    close(fit.df + 1, np.trace(H))


def test_a_line_that_repeats_a_free_term_changes_nothing_and_is_reported():
    fit = smooth(terms=("2*x",))
    close(fit.fitted, smooth().fitted, atol=1e-9)
    close(fit.df, smooth().df)
    assert any("do not determine" in note for note in warnings_in(all_notes(fit)))
    assert not any("do not determine" in note for note in all_notes(smooth()))


def test_the_theory_is_that_of_the_penalty_matrix():
    fit, sigma = smooth(knots="even", count=6), 0.3
    B, S = by_hand(np.linspace(0, 1, 8)[1:-1])
    A, (values, vectors) = B(X), np.linalg.eigh(S)
    outside = np.linalg.svd(np.vander(X, 2))[0][:, 2:]
    bends = outside.T @ A @ (vectors[:, 2:] / np.sqrt(values[2:]))
    s = np.linalg.svd(bends, compute_uv=False)
    close(matrices.penalized_singular_values(fit), s)
    close(matrices.shrinkage(fit)[0], s**2 / (s**2 + 1e-4))
    covariance = sigma**2 * (np.eye(38) + bends @ bends.T / 1e-4)
    evidence = stats.multivariate_normal(cov=covariance).logpdf(outside.T @ Y)
    close(bayes.log_evidence(fit, sigma, fit.position), evidence)
    # The model of two terms alone. Term j is column j + 1 of A, whose first column is left out.
    plane, pair, own = Plane(fit, (2, 3)), A[:, 3:5] - A[:, 3:5].mean(axis=0), S[3:5, 3:5]
    b, geometry = np.linalg.solve(pair.T @ pair + 1e-4 * own, pair.T @ Y), plane.geometry
    close(plane.solution, b)
    close(np.einsum("ij,jk,ik->i", geometry.outline, own, geometry.outline), b @ own @ b)
    assert np.abs(geometry.path - b).sum(axis=1).min() < 1e-9
    mode = pair[:, 0] @ Y / (pair[:, 0] @ pair[:, 0] + 1e-4 * own[0, 0])
    posterior = bayes.densities(fit, 2, sigma, mode + np.array([-0.01, 0, 0.01]))[2]
    close(posterior[0], posterior[2])
    assert posterior[0] < posterior[1] == 1


def knots_of(fit):
    return np.array(fit.design.blocks[0].span.knots)


def test_quantile_knots_count_repeated_rows_and_leave_out_test_rows():
    counts, model = np.arange(len(X)) % 4 + 1, {"knots": "quantile", "count": 6, "penalty": "none"}
    fit = smooth({"n": counts}, weights="n", weights_are="counts", **model)
    close(knots_of(fit), np.quantile(np.repeat(X, counts), np.arange(1, 7) / 7))
    fit = smooth(test_fraction=0.3, **model)
    own = X[fit.sample.training]
    close(own[0] + np.ptp(own) * knots_of(fit), np.quantile(own, np.arange(1, 7) / 7))


def test_equal_quantiles_make_one_knot_with_a_note():
    fit = smooth({"x": np.round(2 * X)}, knots="quantile", count=9)
    assert knots_of(fit).tolist() == [0.5] and fit.optimal
    assert any("only 1 knot" in note for note in all_notes(fit))


def test_knots_at_the_data_are_thinned_with_a_note():
    x = np.linspace(0, 1, 604) ** 2
    fit = smooth({"x": x, "y": np.sin(9 * x)})
    close(knots_of(fit), x[3:-1:3])
    assert any("604 distinct values" in note and "200" in note for note in all_notes(fit))
    assert not any("thinned" in note for note in all_notes(smooth()))


def test_a_note_says_when_the_knots_and_not_the_penalty_limit_the_curve():
    def is_noted(**model):
        return any("More knots" in note for note in all_notes(smooth(lam=None, **model)))

    assert is_noted(knots="even", count=1) and not is_noted(knots="even", count=12)
    assert not is_noted(knots="data")


def test_the_shares_of_the_shrinkage_plot_add_up_to_the_df_of_the_fit():
    fit = smooth(df=6.0)
    formula = describe("shrinkage", Scene(fit, Look(), Workspace())).formula
    assert "= 1 + Σ" in formula and formula.endswith("= 6")


def test_knots_leave_the_data_when_groups_would_make_too_many_terms():
    groups = np.array([f"g{k}" for k in np.arange(len(X)) % 20])
    settings = smooth({"g": groups, "h": np.where(X > 0.5, "a", "b")}).settings
    assert edited(settings, {"by": "h"}).features.knots == "data"
    assert edited(settings, {"by": "g"}).features.knots == "quantile"


def test_a_straight_line_may_be_the_best_smooth_without_a_warning():
    fit = smooth({"y": 5 * X + 0.1 * (-1) ** np.arange(len(X))}, lam=None)
    assert fit.lam == fit.path.grid(fit.path.extent(None))[0]
    assert not warnings_in(all_notes(fit))


def test_forward_folds_are_not_warned_about():
    def warns(**model):
        fit = smooth(order="x", cv=4, knots="even", **model)
        return any("forward fold has no" in note for note in all_notes(fit))

    assert warns(penalty="ridge") and not warns()


def test_naming_the_penalty_is_enough_and_another_basis_is_refused():
    table = {"x": X, "y": Y}
    fit = regviz.fit(table, "y", penalty="smooth", knots="data", df=5)
    close(fit.predict({"x": GRID}), curve(smooth(df=5.0)))
    close(smooth(df=5.0).df, 5)
    with pytest.raises(RegvizError, match="cannot use the basis “poly”"):
        regviz.fit(table, "y", penalty="smooth", basis="poly")
    with pytest.raises(RegvizError, match="must be 3, not 2"):
        regviz.fit(table, "y", penalty="smooth", degree=2)
    with pytest.raises(RegvizError, match="must be even, quantile or data"):
        regviz.fit(table, "y", basis="spline", knots="uniform")
    ignoring = regviz.fit(table, "y", penalty="smooth", knots="data", count=3, unpenalized="x")
    assert sum("Ignored" in note for note in ignoring.notes) == 2
