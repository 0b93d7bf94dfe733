"""Numbers that compare fits are on the same rows, and absent where they would mislead."""

import numpy as np
import pytest

import regviz
from regviz.analysis.notes import fit_notes
from regviz.analysis.predicting.intervals import interval_method
from regviz.analysis.selection.current_error import CrossValidated
from regviz.analysis.workspace import Workspace
from regviz.base.errors import NotApplicable, RegvizError
from regviz.figures.catalog import describe
from regviz.figures.core.scene import Look, Scene
from regviz.figures.parts.summary import summarize
from tests.benchmarks.subject_coverage import answer, panel
from tests.model.own_data import fitted

PANEL = panel(np.random.default_rng(0), 8, 1)
_X = np.append(np.linspace(0, 1, 29), 4.0)
FAR = {"x": _X, "y": np.exp(-_X) + np.random.default_rng(1).normal(0, 0.05, 30)}


def draw(name, fit, **look):
    return describe(name, Scene(fit, Look(**look), Workspace()))


def test_subjects_have_no_aic_or_bic_unless_each_has_its_own_terms():
    fit = answer(PANEL, x=["day"], degree=2).fit
    assert np.isnan(fit.criteria).all() and any("no AIC" in note for note in fit_notes(fit))
    assert "no AIC" in draw("error", fit, criteria=True).message
    with pytest.raises(RegvizError, match="no AIC"):
        answer(PANEL, x=["day", "z0"], penalty="lasso", lam="bic").fit  # noqa: B018
    pooled = answer(PANEL, x=["day"], by="subject", penalty="pooling", lam=1.0).fit
    assert pooled.sample.subjects and np.isfinite(pooled.criteria).all()


def test_the_best_power_has_no_interval_with_subjects():
    rows = PANEL | {"y": np.exp(PANEL["y"] / 4)}
    for subject, has_interval in (("subject", False), (None, True)):
        figure = draw("power", fitted(rows, inputs=("day",), subject=subject))
        assert any("interval" in mark.label for mark in figure.marks) == has_interval
        assert ("no interval" in figure.remark) != has_interval


def test_a_wide_lasso_with_subjects_says_what_to_use_for_intervals():
    fit = answer(panel(np.random.default_rng(1), 8, 12), penalty="lasso", lam=1.0).fit
    with pytest.raises(NotApplicable, match=r"With subjects.*fewer inputs"):
        interval_method(fit)


def left_out_error(degree, tested):
    x, y = FAR["x"], FAR["y"]
    curves = (np.polyfit(np.delete(x, i), np.delete(y, i), degree) for i in range(tested))
    return np.mean([(y[i] - np.polyval(curve, x[i])) ** 2 for i, curve in enumerate(curves)])


@pytest.mark.parametrize("cv", ["loo", 30])
def test_pins_are_tested_on_the_same_rows(cv):
    line = fitted(FAR, basis="poly", degree=1, cv=cv).settings
    curve = Workspace().fit(line.changed(degree=2, pins=(line,)))
    figure = draw("compare-errors", curve)
    (errors,) = (column.values for column in figure.table if column.title == "CV")
    assert errors == pytest.approx([left_out_error(1, 29), left_out_error(2, 29)])
    assert "1 far row" in figure.remark
    assert "without 1 far row" in summarize(curve, CrossValidated(0.1)).headline[0].value
    straight = Workspace().fit(line.changed(against="basis"))
    assert summarize(straight, CrossValidated(0.1)).headline[0].value == "0.1 with 1 far row"


def test_beside_named_parameters_every_row_is_tested():
    decay = answer(FAR, x=["x"], model="decay", cv="loo").fit.settings
    figure = draw(
        "compare-errors",
        fitted(FAR, basis="poly", degree=2, cv="loo", pins=(decay,), source=decay.data.source),
    )
    (errors,) = (column.values for column in figure.table if column.title == "CV")
    assert errors[1] == pytest.approx(left_out_error(2, 30)) and "far row" not in figure.remark


def test_a_mean_from_each_fold_would_fill_to_the_same_error():
    rng, folds = np.random.default_rng(2), np.arange(40) % 4
    x, y = rng.standard_normal((2, 40))
    x[:9], errors = np.nan, []
    for tested in folds == np.arange(4)[:, None]:
        filled = np.nan_to_num(x, nan=np.nanmean(x[~tested]))
        A = np.column_stack([np.vander(filled, 3), np.isnan(x)])
        errors.append(y[tested] - A[tested] @ np.linalg.lstsq(A[~tested], y[~tested])[0])
    fit = regviz.fit({"x": x, "y": y, "f": folds}, "y", ["x"], degree=2, fill=True, folds="f")
    assert fit.cv_mse == pytest.approx(np.mean(np.square(errors)))
