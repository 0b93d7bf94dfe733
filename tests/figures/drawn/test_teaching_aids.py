"""Residuals, fits by hand, separate bands, a hidden truth, and axes that show growth."""

from dataclasses import replace

import numpy as np
import pytest

from regviz.figures.core.description import Squares
from tests.figures.drawn.outputs import exported_marks
from tests.figures.drawn.plots import (
    Area,
    Bars,
    Heading,
    Line,
    Points,
    band,
    each,
    figure_of,
    generated,
    mark,
    marks,
    numbers_in,
    same,
    xy,
)
from tests.figures.drawn.reference import CURVE, CURVES, TABLE

LINE = CURVE.but(basis="linear")


@each(CURVES)
@pytest.mark.parametrize("overlay", ["residuals", "squares"])
def test_residuals_run_from_the_curve_to_the_training_rows(model, overlay):
    figure = figure_of("fit", model, overlay=overlay)
    found = marks(figure, Bars)
    assert len(found) == 1 + (overlay == "squares")
    for strokes in found:
        same(strokes.x, model.train["x"])
        same(strokes.high, model.train["y"])
        same(strokes.low, model.fit.predict(model.train))


def test_exported_squares_are_square_and_their_areas_are_as_the_squared_residuals():
    figure = figure_of("fit", LINE, overlay="squares")
    assert mark(figure, Squares)
    artists, _ = exported_marks(replace(figure, marks=(mark(figure, Squares),)))
    corners = np.array(
        [artists[0].get_transform().transform(p.vertices) for p in artists[0].get_paths()]
    )
    width, height = np.ptp(corners, axis=1).T
    np.testing.assert_allclose(width, height, rtol=1e-9)
    squared = LINE.fit.residuals(LINE.train) ** 2
    np.testing.assert_allclose(width * height / np.sum(width * height), squared / squared.sum())


@pytest.mark.parametrize(("penalty", "norm"), [("none", 0), ("ridge", 2), ("lasso", 1)])
def test_a_fit_by_hand_is_scored_by_the_objective(penalty, norm):
    model = CURVE.but(degree=3, penalty=penalty, lam=0.7 * bool(norm))
    beta, level = np.array([0.5, 0.0, -0.25]), 0.3
    guess = (("", level), ("x", 0.5), ("x^3", -0.25))
    figure, own = (
        figure_of("fit", model, guess=guess, overlay="residuals"),
        model.fit.with_beta(beta),
    )
    x, y = xy(figure, Line, label="by hand")
    same(y, own.curve(x) + level)
    same(mark(figure, Bars).low, own.predict(model.train) + level)
    for label, fit, raised in (("by hand", own, level), ("best", model.fit, 0)):
        rss = np.sum((fit.residuals(model.train) - raised) ** 2)
        total = rss + (0.7 * np.sum(np.abs(fit.beta) ** norm) if norm else 0)
        assert numbers_in(mark(figure, Line, label=label).label)[-1] == pytest.approx(
            total, rel=1e-3
        )
    stems = figure_of("coefficients", model, guess=guess)
    same(xy(stems, Points, label="by hand")[1], beta)


@pytest.mark.parametrize("log_y", [False, True])
@pytest.mark.parametrize("model", [LINE, CURVE.but(degree=5)], ids=["line", "curve"])
def test_a_pull_brings_the_curve_to_the_pointer(model, log_y):
    figure = figure_of("fit", model, guess=(("", 2.0),), log_y=log_y)
    x, y = figure.x.low + 0.25 * (figure.x.high - figure.x.low), 0.2
    after = figure_of("fit", model, log_y=log_y, **figure.grab(x, 0.0)(x, y))
    line = mark(after, Line, label="by hand")
    assert np.interp(x, line.x, line.y) == pytest.approx(y, abs=5e-3)


def test_a_stem_follows_the_pointer_and_snaps_to_zero():
    figure = figure_of("coefficients", TABLE, guess=(("a", 1.0),))
    drag = figure.grab(2.2, 0.0)
    value = pytest.approx(figure.y.knee * np.sinh(-0.7))
    assert dict(drag(3.0, -0.7)["guess"]) == {"a": 1.0, TABLE.inputs[1]: value}
    assert dict(drag(2.0, 1e-3)["guess"]) == {"a": 1.0}


@pytest.mark.parametrize("kind", ["confidence", "prediction"])
def test_each_band_can_be_shown_alone(kind):
    alone, both = (figure_of("fit", CURVE, overlay=overlay) for overlay in (kind, "bands"))
    assert [area.label.split()[0] for area in marks(alone, Area)] == [kind]
    same(band(alone, kind), band(both, kind))
    assert len({area.ink for area in marks(both, Area)}) == 2


@pytest.mark.parametrize("name", ["fit", "coefficients", "path", "error"])
def test_the_truth_and_the_test_error_can_be_hidden(name):
    model = generated("sparse-polynomial", 40, 0.2, (-1, 1), basis="poly", degree=6)
    model = model.but(penalty="lasso", lam=0.5)
    shown, hidden = (figure_of(name, model, hide_truth=hide) for hide in (False, True))
    assert {own.ink for own in shown.marks} & {"truth", "test"}
    assert not {own.ink for own in hidden.marks} & {"truth", "test"}
    assert "true" not in hidden.remark


def test_the_test_rows_of_a_table_can_be_hidden():
    assert marks(figure_of("fit", CURVE), Points, "test")
    assert not marks(figure_of("fit", CURVE, hide_truth=True), Points, "test")


@pytest.mark.parametrize("exempt", [(), ("d",)])
def test_a_hand_in_the_geometry_is_scored_with_the_other_terms_at_zero(exempt):
    model = TABLE.but(penalty="ridge", lam=5.0)
    look = {"unpenalized": exempt, "term": "b", "second_term": "a"}
    moved = figure_of("geometry", model, guess=(), **look).grab(0, 0)(0.7, -0.4)
    figure, guess = figure_of("geometry", model, **look, **moved), dict(moved["guess"])
    same(xy(figure, Points, label="by hand"), ([0.7], [-0.4]))
    beta = np.array([guess.get(name, 0.0) for name in model.inputs])
    residuals = model.fit.y - model.fit.Z @ beta
    if exempt:
        assert residuals @ model.fit.Z[:, 3] == pytest.approx(0, abs=1e-9)
    else:
        same(beta[2:], 0)
    total = residuals @ residuals + 5 * np.sum(beta[: 4 - len(exempt)] ** 2)
    own = mark(figure, Points, label="by hand").label
    assert numbers_in(own)[-1] == pytest.approx(total, rel=1e-3)


def test_a_lambda_left_from_a_penalty_does_not_make_another_fit():
    assert len(figure_of("compare-errors", CURVE.but(lam=0.5), pins=(CURVE,)).table[0].values) == 1


def test_two_pinned_fits_show_the_norm_of_their_test_residuals():
    figure = figure_of("compare", CURVE, pins=(LINE,))
    for heading, model in zip(marks(figure, Heading), (LINE, CURVE), strict=True):
        norm = np.linalg.norm(model.fit.residuals(model.test))
        assert numbers_in(heading.lines[1])[-1] == pytest.approx(norm, rel=5e-3)


def test_geometry_says_when_it_scores_another_fit_than_the_hands():
    figure = figure_of("geometry", TABLE, guess=(("", 3.0), ("a", 50.0)))
    point = mark(figure, Points, label="by hand, these two alone")
    assert figure.box.contains(point.x, point.y).all()
