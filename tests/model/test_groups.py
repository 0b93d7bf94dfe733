"""Curves by group, adjustment and pooling, against R and against designs built by hand."""

import itertools

import numpy as np
import pytest

import regviz
from regviz.analysis.estimates import f_tests
from regviz.analysis.notes import fit_notes
from regviz.analysis.selection import curves
from regviz.analysis.selection.validation import validate
from regviz.base.studies import last
from regviz.features.bases.catalog import BASES
from regviz.model.terms import term_count
from tests.model.own_data import CODES, COLUMNS, ROWS, Y, fitted, in_r
from tests.reference.model import Model, records

G = np.eye(4)[CODES]


@pytest.mark.parametrize(
    ("model", "formula"),
    [
        ({"curves": "same"}, "x"),
        ({"curves": "parallel"}, "x + g"),
        ({}, "x * g"),
        ({"inputs": ("x", "g")}, "x * g"),
        ({"inputs": ("x", "h")}, "(x + h) * g"),
        ({"adjust": ("z", "h")}, "x + z + h + g + x:g"),
        ({"inputs": ("x", "z"), "adjust": ("z",)}, "x + z + g + x:g"),
        ({"basis": "poly", "degree": 2}, "(x + I(x^2)) * g"),
        ({"inputs": (), "terms": ("log(x)",)}, "log(x) * g"),
        ({"inputs": ()}, "g"),
        ({"intercept": False, "curves": "parallel"}, "0 + x + g"),
    ],
)
def test_coefficients_and_errors_are_those_of_lm(model, formula):
    fit = fitted(by="g", **model)
    table = f"summary(lm(y ~ {formula}, d))$coefficients"
    estimates, errors = in_r(f"{table}[, 1:2]").reshape(2, -1)
    own = slice(1 - fit.problem.intercept, None)
    np.testing.assert_allclose(np.sort(fit.original[own]), np.sort(estimates), rtol=1e-8)
    np.testing.assert_allclose(np.sort(fit.std_errors[own]), np.sort(errors), rtol=1e-8)


def test_terms_are_named_for_their_group():
    assert fitted(by="h").design.original_names == ("x", "h=yes", "x*h=yes")


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("basis", BASES)
def test_separate_curves_are_the_fits_of_each_group_to_the_shared_basis(basis, intercept):
    model = {"basis": basis, "degree": 2, "count": 2}
    fit, terms = fitted(by="h", intercept=intercept, **model), fitted(**model).reduced.terms
    assert fit.is_unique_least_squares
    for rows in (np.arange(0, ROWS, 2), np.arange(1, ROWS, 2)):
        A = np.column_stack([np.ones(len(rows)), terms(rows)])
        np.testing.assert_allclose(fit.fitted[rows], A @ np.linalg.lstsq(A, Y[rows])[0], rtol=1e-8)


@pytest.mark.parametrize("basis", BASES)
def test_terms_are_counted_before_they_are_built(basis):
    choices = [("same", "none"), *itertools.product(("parallel", "separate"), ("none", "pooling"))]
    for (kind, penalty), intercept, adjust in itertools.product(
        choices, (True, False), ((), ("z",), ("h",))
    ):
        model = {"curves": kind, "penalty": penalty, "intercept": intercept, "adjust": adjust}
        fit = fitted(by="g", basis=basis, count=2, lam=1.0, **model)
        assert term_count(fit.sample, fit.reduced.features) == len(fit.design.names), model


def test_pooling_runs_from_a_curve_each_to_one_curve():
    def pooled(lam):
        return fitted(by="g", penalty="pooling", lam=lam)

    np.testing.assert_allclose(pooled(0.0).fitted, fitted(by="g").fitted, rtol=1e-10)
    np.testing.assert_allclose(pooled(0.0).original, pooled(1e-11).original, atol=1e-7)
    np.testing.assert_allclose(pooled(1e14).fitted, fitted().fitted, rtol=1e-9)


def test_pooling_at_0_does_not_warn_of_the_rank_that_it_has_by_design():
    assert not regviz.fit(COLUMNS, "z", "x", by="g", penalty="pooling", lam=0).warnings


def test_pooled_offsets_are_the_random_intercepts_of_lme():
    model = "m <- nlme::lme(y ~ x, random = ~ 1 | g, data = d)"
    lam, *expected = in_r(f"{model}; c(m$sigma^2 / nlme::getVarCov(m)[1], fitted(m))")
    fit = fitted(by="g", curves="parallel", penalty="pooling", lam=lam)
    np.testing.assert_allclose(fit.fitted, expected, rtol=1e-8)


def test_folds_keep_the_scaling_of_all_rows_and_give_an_absent_group_the_shared_curve():
    fit = fitted(by="g", penalty="pooling", lam=2.0, folds="g")
    rows = records(**COLUMNS)
    model = Model(rows, ("x",), penalty="pooling", by="g", split=None)
    found = last(validate(fit.reduced, fit.path, fit.position)).mean[0]
    assert found == pytest.approx(model.cross_validate([2.0], CODES)[0][0], rel=1e-9)


def test_a_new_group_gets_the_shared_curve_under_pooling_and_nothing_otherwise():
    new = {"x": [2.0], "g": ["new"]}
    fit = regviz.fit(COLUMNS, "y", "x", by="g", curves="parallel", penalty="pooling", lam=2)
    assert fit.predict(new) == pytest.approx(fit.intercept + 2 * fit.coefficients[0])
    with pytest.warns(regviz.RegvizWarning, match="no training row|a new level"):
        assert np.isnan(regviz.fit(COLUMNS, "y", "x", by="g").predict(new)).all()


@pytest.mark.parametrize("penalty", ["none", "pooling"])
def test_a_sweep_of_degrees_gives_what_each_degree_gives_alone(penalty):
    model = {"by": "h", "basis": "poly", "terms": ("x^2*z",), "penalty": penalty, "lam": 1.0}
    fit = fitted(**model)
    sweep = last(
        curves.basis_sweep(fit.sample, fit.reduced.features, fit.settings.penalization).run()
    )
    alone = [fitted(degree=degree, **model).train_error for degree in range(5)]
    np.testing.assert_allclose(sweep.train[:5], alone, rtol=1e-9)


@pytest.mark.parametrize(
    ("model", "df"),
    [({"penalty": "ridge", "basis": "poly"}, 1.7), ({"penalty": "pooling", "by": "g"}, 4)],
)
def test_lambda_can_be_set_by_the_degrees_of_freedom(model, df):
    fit, step = regviz.fit(COLUMNS, "y", "x", df=df, **model), np.eye(ROWS)
    # Each of these targets has only 0 and 1, and would be logistic.
    model = model | {"loss": "squared"}
    moved = [
        regviz.fit(COLUMNS | {"y": e}, "y", "x", lam=fit.lam, **model).fitted @ e for e in step
    ]
    assert sum(moved) - 1 == pytest.approx(df, rel=1e-9)
    with pytest.raises(regviz.RegvizError, match="must be above"):
        regviz.fit(COLUMNS, "y", "x", df=40, **model)


def test_a_number_can_make_the_groups():
    fit = regviz.fit(COLUMNS | {"k": CODES + 2000.0}, "y", "x", by="k")
    assert fit.terms[1] == "k=2001"
    assert fit.rss == pytest.approx(fitted(by="g").deviance)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"penalty": "pooling"}, "needs groups"),
        ({"penalty": "pooling", "by": "g", "curves": "same"}, "differ by group"),
        ({"curves": "parallel"}, "no groups"),
        ({"by": "y"}, "is the target"),
        ({"by": "n", "terms": "x*n"}, "typed term"),
        ({"by": "nothing"}, "no column"),
    ],
)
def test_what_cannot_be_is_refused(options, message):
    with pytest.raises(regviz.RegvizError, match=message):
        regviz.fit(COLUMNS, "y", "x", **options)


def test_more_than_a_thousand_groups_are_refused():
    values = np.arange(1001.0)
    with pytest.raises(regviz.RegvizError, match="1,001 groups"):
        regviz.fit({"y": values, "x": values**2, "k": values}, "y", "x", by="k")


def test_a_group_too_small_for_its_curve_is_pointed_to_pooling():
    fit = fitted(by="g", basis="poly", degree=4, power=0.0)
    assert any("pooling" in note for note in fit_notes(fit))
    assert f_tests.group_test(fit).df[0] == 12 - fit.left_out.sum() < 12
