"""The quantile loss: its optimum under each penalty, its notes and its bootstrap."""

import numpy as np
import pytest
from scipy.optimize import linprog

from regviz.analysis.estimates.inference import why_not_classical
from regviz.analysis.notes import fit_notes
from regviz.analysis.workspace import Workspace
from regviz.base.errors import RegvizError
from regviz.base.notes import WarningNote
from tests.model.own_data import COLUMNS, ROWS, X, Y, Z, fitted, settings_of


def quantile(columns=COLUMNS, tau=0.5, **model):
    return fitted(columns, loss="quantile", quantile=tau, **model)


def noted(fit, words):
    return [note for note in fit_notes(fit) if words in note]


def test_the_coefficients_aic_and_errors_are_those_of_quantreg():
    fit = quantile(tau=0.7, inputs=("x", "z"))
    # From rq(y ~ x + z, 0.7), AIC and summary(se = "boot", bsmethod = "wxy", R = 5000).
    coefficients = [3.216137344277259, 3.4756817858969606, 1.7054438801556826]
    aic, errors = 432.0425504212337, [2.039, 0.6022, 1.0704]
    assert fit.original == pytest.approx(coefficients, rel=1e-10)
    assert fit.criteria[0] == pytest.approx(aic, rel=1e-10)
    # 200 resamples give an error to about 5%.
    assert fit.std_errors == pytest.approx(errors, rel=0.15)
    assert np.array_equal(fit.std_errors, quantile(tau=0.7, inputs=("x", "z")).std_errors)


@pytest.mark.parametrize("intercept", [True, False])
def test_a_weighted_lasso_with_an_exempt_term_has_the_optimum_of_highs(intercept):
    model = {"inputs": ("x", "z", "t"), "unpenalized": ("x",), "intercept": intercept}
    weighted = {"weights": "w", "weights_are": "precisions", "standardize": False}
    fit = quantile(tau=0.3, penalty="lasso", lam=40.0, **model, **weighted)
    A, w = np.column_stack([np.full(ROWS, intercept), X, Z, COLUMNS["t"]]), COLUMNS["w"]
    costs = np.concatenate([[0, 0, 40, 40] * 2, 0.6 * w, 1.4 * w])
    best = linprog(costs, A_eq=np.hstack([A, -A, np.eye(ROWS), -np.eye(ROWS)]), b_eq=Y)
    assert fit.optimal and fit.deviance + fit.penalty_cost == pytest.approx(best.fun, rel=1e-10)
    assert np.array_equal(fit.original == 0, best.x[:4] == best.x[4:8])


def test_a_refit_is_the_plain_fit_of_the_terms_that_were_kept():
    fit = quantile(inputs=("x", "z", "t"), penalty="lasso", lam=15.0, refit=True)
    assert fit.nonzero == 1 and fit.deviance == pytest.approx(quantile().deviance, rel=1e-12)


def test_the_lasso_keeps_nothing_only_at_the_top_of_its_range():
    model = {"inputs": ("x", "z"), "penalty": "lasso", "tau": 0.8}
    top = 10 ** quantile(lam=1.0, **model).path.top_power(0)
    assert quantile(lam=top, **model).nonzero == 0 < quantile(lam=top / 2, **model).nonzero


@pytest.mark.parametrize(
    "model",
    [
        {"penalty": "lasso", "basis": "poly", "degree": 8},
        {"penalty": "smooth", "basis": "spline", "count": 12},
        {"penalty": "pooling", "by": "g", "curves": "separate"},
    ],
)
def test_a_drag_does_not_change_the_fit_where_it_ends(model):
    settings = settings_of(COLUMNS | {"y": Y.round()}, loss="quantile", **model)
    workspace = Workspace()
    for lam in (5.0, 1e-4, 0.3, 0.01):
        fit = workspace.fit(settings.changed(lam=lam))
        assert fit.optimal
    fresh = Workspace().fit(settings.changed(lam=0.01))
    assert np.array_equal(fit.fitted, fresh.fitted) and fit.df == fresh.df


def test_a_polynomial_of_degree_26_passes_through_27_of_30_rows():
    x = np.linspace(0, 1, 30)
    fit = quantile({"x": x, "y": Z[:30]}, basis="poly", degree=26)
    assert fit.optimal and np.count_nonzero(np.abs(fit.fitted - Z[:30]) < 1e-8) == 27


def test_dependent_terms_share_their_coefficient():
    fit, alone = quantile(COLUMNS | {"z": X}, inputs=("x", "z")), quantile()
    assert fit.original[1:] == pytest.approx([alone.original[1] / 2] * 2)


def test_r_squared_compares_with_the_constant_quantile():
    fit, r = quantile(tau=0.25), Y - np.quantile(Y, 0.25, method="inverted_cdf")
    assert fit.r_squared == pytest.approx(1 - fit.deviance / (2 * r @ (0.25 - (r < 0))))


def test_notes_say_when_the_fit_is_not_unique_too_extreme_or_tied():
    assert noted(quantile(inputs=("h",)), "not unique")
    assert isinstance(noted(quantile(tau=0.97), "too extreme")[0], WarningNote)
    tied = quantile(COLUMNS | {"y": Z.round()})
    assert isinstance(noted(tied, "tied values")[0], WarningNote)
    for words in ("not unique", "too extreme", "tied values"):
        assert not noted(quantile(tau=0.9), words)


def test_copies_of_a_subject_add_no_precision_but_counts_do():
    plain = quantile().std_errors[1]
    copies = {name: np.repeat(COLUMNS[name], 4) for name in "xyt"}
    counts = COLUMNS | {"n": np.full(ROWS, 4.0)}
    assert quantile(copies, subject="t").std_errors[1] == pytest.approx(plain, rel=0.25)
    assert quantile(copies).std_errors[1] < 0.75 * plain
    assert quantile(counts, weights="n", weights_are="counts").std_errors[1] < 0.75 * plain


@pytest.mark.parametrize("tau", [0.0, 1.0, 90.0, -0.1, np.nan])
def test_a_share_outside_0_and_1_is_refused(tau):
    with pytest.raises(RegvizError, match="quantile"):
        quantile(tau=tau)


def test_many_terms_have_no_errors_and_more_are_refused():
    columns = {"x": np.linspace(0, 1, 250), "y": np.resize(Y, 250)}
    fit = quantile(columns, basis="spline", count=110)
    assert fit.std_errors is None and "bootstrap" in why_not_classical(fit)
    with pytest.raises(RegvizError, match="at most 1,000 terms"):
        quantile(columns, basis="spline", count=1100)
