"""Each group's coefficients, contrasts and VIFs against statsmodels, and the warnings on them."""

import warnings

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.outliers_influence import variance_inflation_factor

import regviz
from regviz.analysis.notes import fit_notes
from regviz.analysis.workspace import Workspace
from regviz.base.notes import warnings_in
from regviz.export.report import save_report
from regviz.figures.core.scene import Look, Scene
from regviz.workflow.edits import edited
from tests.model.own_data import CODES, COLUMNS, X, Y, Z, fitted

W, G, H = COLUMNS["w"], COLUMNS["g"], COLUMNS["h"]


def result(columns=COLUMNS, **options):
    with warnings.catch_warnings(action="ignore"):
        return regviz.fit(columns, y="y", **options)


def warned(columns, words, **model):
    return [note for note in warnings_in(fit_notes(fitted(columns, **model))) if words in note]


@pytest.mark.parametrize("robust", [False, True])
def test_each_group_has_its_own_polynomial_and_the_shared_adjustment(robust):
    options = {"x": ["x"], "by": "g", "degree": 2, "adjust": ["z"], "robust_errors": robust}
    columns = COLUMNS | {"g": np.where(G == "a", "b", G)}
    own = [(columns["g"] == level) * X**k for level in "bcd" for k in range(3)]
    peer = sm.WLS(Y, np.column_stack([*own, Z]), W).fit(cov_type="HC3" if robust else "nonrobust")
    fits = result(columns, weights="w", weights_are="precisions", **options).group_fits
    for k, level in enumerate("bcd"):
        fit, places = fits[level], [3 * k, 3 * k + 1, 3 * k + 2, 9]
        assert_allclose([fit["intercept"], *fit["coefficients"]], peer.params[places])
        assert_allclose([fit["intercept_std_error"], *fit["std_errors"]], peer.bse[places])


@pytest.mark.parametrize("alone", ["0", "z"])
def test_a_group_of_one_row_has_no_slope(alone):
    groups = np.append(alone, G[1:])
    fits = result(COLUMNS | {"g": groups}, x=["x"], by="g").group_fits
    assert fits[alone]["coefficients"] == fits[alone]["std_errors"] == [None]
    assert_allclose(fits["d"]["coefficients"], np.polyfit(X[groups == "d"], Y[groups == "d"], 1)[0])


@pytest.mark.parametrize(
    ("options", "terms"),
    [
        ({"x": ["g", "x"]}, lambda D: [D, X]),
        ({"x": ["g", "x"], "robust_errors": True}, lambda D: [D, X]),
        ({"x": ["g", "x"], "interact": ["g:x"]}, lambda D: [D, D * X[:, None]]),
        ({"x": ["x"], "by": "g"}, lambda D: [D, D * X[:, None]]),
        ({"x": ["g"], "by": "h"}, lambda D: [D, D * (H == "yes")[:, None]]),
    ],
)
def test_a_contrast_is_the_mean_change_in_prediction(options, terms):
    codes = np.maximum(CODES - 1, 0)

    def design(codes):
        return np.column_stack(terms(np.eye(3)[codes]))

    kind = "HC3" if "robust_errors" in options else "nonrobust"
    peer = sm.OLS(Y, design(codes)).fit(cov_type=kind, use_t=True)
    a, b, c = (design(np.full(len(Y), k)).mean(axis=0) for k in range(3))
    test = peer.t_test(np.array([b - a, c - a, c - b]))
    pairs = result(COLUMNS | {"g": np.array(list("abc"))[codes]}, **options).contrasts["g"]
    assert [pair["levels"] for pair in pairs] == [["a", "b"], ["a", "c"], ["b", "c"]]
    numbers = [[pair[key] for key in ("value", "std_error", "low", "high", "p")] for pair in pairs]
    holm = multipletests(test.pvalue, method="holm")[1]
    assert_allclose(numbers, np.column_stack([test.effect, test.sd, test.conf_int(), holm]))


def test_no_contrast_is_given_where_it_would_mislead():
    gap = COLUMNS | {"h": np.where(G == "b", "no", H)}
    assert result(gap, x=["g", "h"], interact=["g:h"]).contrasts == {}
    assert result(x=["g"], penalty="ridge", lam=1.0).contrasts is None
    many = COLUMNS | {"g": [f"level {k % 21}" for k in range(len(Y))]}
    assert list(result(many, x=["g", "h"]).contrasts) == ["h"]


def test_each_original_term_has_its_inflation_factor():
    A = np.column_stack([np.ones(len(Y)), X, X**2, Z, H == "yes"])
    vif = result(x=["x"], degree=2, adjust=["z", "h"]).vif
    assert list(vif) == ["x", "x^2", "z", "h=yes"]
    assert_allclose(list(vif.values()), [variance_inflation_factor(A, j) for j in range(1, 5)])
    assert result(COLUMNS | {"z": 2 * X}, x=["x", "z"]).vif is None


def test_the_report_lists_them(tmp_path):
    fit = fitted(inputs=("x", "z"), by="h")
    save_report(Scene(fit, Look(), Workspace()), [], tmp_path / "r.html")
    slope = np.linalg.lstsq(np.c_[X, Z, 1 + 0 * X][H == "yes"], Y[H == "yes"])[0][0]
    for words in (f"{slope:.6g}", "yes - no", "averaged over the rows", "VIF"):
        assert words in (tmp_path / "r.html").read_text("utf-8")


def test_inputs_that_repeat_each_other_get_ridge():
    columns = COLUMNS | {"twin": X + 0.01 * W}
    (note,) = warned(columns, "repeat", inputs=("x", "twin", "z"))
    assert "“twin”" in note and "“z”" not in note
    settings = edited(fitted(columns, inputs=("x", "twin", "z")).settings, note.remedy.changes)
    assert settings.penalization.penalty == "ridge"
    assert not warned(columns, "repeat", inputs=("x", "twin"), penalty="ridge", lam=1.0)


def test_powers_levels_and_products_do_not_repeat_each_other():
    columns = COLUMNS | {"x": X + 2000}
    assert not warned(columns, "repeat", inputs=("x", "z"), basis="poly", degree=3)
    assert not warned(columns, "repeat", inputs=("x", "x^2", "g"))
    assert not warned(columns, "repeat", inputs=("x", "z"), interact=("x:z",))


def test_unequal_spreads_get_robust_errors_and_equal_ones_no_warning():
    rng, groups = np.random.default_rng(0), np.repeat(list("abc"), [10, 40, 40])
    uneven = {"g": groups, "y": rng.normal(size=90) * np.where(groups == "a", 4, 1)}
    (note,) = warned(uneven, "", inputs=("g",))
    assert "the residuals of “a”" in note
    assert not warned(uneven, "spreads", inputs=("g",), **note.remedy.changes)
    even = ({"g": groups, "y": rng.standard_t(5, 90)} for _ in range(40))
    assert not any(warned(columns, "spreads", inputs=("g",)) for columns in even)
