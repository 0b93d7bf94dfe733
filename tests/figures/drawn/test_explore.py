"""The Explore page: the fit, its coefficients, their path and the errors."""

import numpy as np
import pytest

from regviz.figures.core.styles import AxisStyle, PlotStyle
from tests.figures.drawn.plots import (
    Area,
    Bars,
    Image,
    Labels,
    Line,
    Points,
    band,
    checks,
    dealt_folds,
    each,
    follows,
    generated,
    mark,
    marker,
    marks,
    same,
    says,
    shows_rows,
    shows_stems,
    shows_the_data,
    values,
    xy,
)
from tests.figures.drawn.reference import (
    CURVE,
    CURVES,
    GROUPED,
    INTERPOLANT,
    TABLE,
    TABLES,
    curve_rows,
    table_rows,
)
from tests.reference.posterior import integrated

both_forms = pytest.mark.parametrize("original", [False, True], ids=["penalised", "original"])
MODELS = TABLES | {
    "powers": CURVES["lasso"],
    "unscaled": TABLES["ridge"].but(standardize=False),
}


@checks("fit")
@each(CURVES | {"legendre": CURVES["ridge"].but(basis="legendre"), "exact": INTERPOLANT})
def test_the_curve_and_the_rows(draw, model):
    figure = draw(model)
    follows(figure, xy(figure, Line, "fit"), model.fit.curve)
    shows_the_data(figure, model)


@checks("fit")
def test_the_true_curve_and_a_pinned_one(draw):
    model = generated("sine", 30, 0.3, (0, 1), basis="poly", degree=5)
    pin = model.but(degree=3, penalty="ridge", lam=0.7)
    figure = draw(model, pins=[pin])
    follows(figure, xy(figure, Line, "truth"), lambda x: np.sin(2 * np.pi * x))
    follows(figure, xy(figure, Line, "fit"), model.fit.curve)
    follows(figure, xy(figure, Line, "other"), pin.fit.curve)
    shows_the_data(figure, model)


@checks("fit")
def test_excluded_and_selected_rows(draw):
    figure = draw(CURVE, excluded=[2, 6], selection=[1, 8])
    rest = CURVE.but(rows=np.delete(CURVE.rows, [2, 6]))
    follows(figure, xy(figure, Line, "fit"), rest.fit.curve)
    for ink, rows in (("muted", CURVE.rows[[2, 6]]), ("selected", CURVE.rows[[1, 8]])):
        same(xy(figure, Points, ink), (rows["x"], rows["y"]))


@checks("fit")
@each(CURVES)
def test_each_term_stands_on_the_intercept(draw, model):
    figure, fit = draw(model, overlay="terms"), model.fit
    (x, y), terms = xy(figure, Line, "term"), mark(figure, Line, "term").terms
    slopes = fit.beta / fit.scale
    assert set(terms) == set(np.flatnonzero(slopes))
    for j in set(terms):
        own = (terms == j) & ~np.isnan(x)
        term = model.terms({"x": x[own]})[:, j]
        same(y[own], fit.mean - slopes @ fit.centre + slopes[j] * term)


@checks("fit")
def test_t_bands(draw):
    figure = draw(CURVE, overlay="bands")
    for label, for_a_new_row in (("confidence", False), ("prediction", True)):
        x, low, high = band(figure, label)
        predicted = CURVE.ols.get_prediction(CURVE.raw_terms({"x": x}))
        same((low, high), predicted.conf_int(obs=for_a_new_row, alpha=0.05).T)
        says(mark(figure, Area, label=label).label, 95)


@checks("fit")
@each(CURVES, "ridge", "lasso")
def test_the_bands_of_a_penalised_fit(draw, model):
    figure, fit = draw(model, overlay="bands"), model.fit
    x = band(figure, "confidence")[0]
    mean, margins = integrated(fit.Z, model.train["y"], fit.scaled({"x": x}))
    for name, margin in zip(("confidence", "prediction"), margins, strict=True):
        ends = np.minimum(mean - margin, fit.curve(x)), np.maximum(mean + margin, fit.curve(x))
        assert (np.abs(np.subtract(band(figure, name)[1:], ends)) < 0.03 * margin).all()


@checks("fit")
@each(TABLES | {"category": GROUPED})
def test_predicted_against_observed(draw, model):
    figure = draw(model, fit_view="observed")
    shows_rows(figure, model, lambda rows: (rows["y"], model.fit.predict(rows)))
    same(*xy(figure, Line, "muted"))


@checks("fit")
def test_a_pinned_fit_against_observed(draw):
    pin = TABLES["ridge"]
    observed, predicted = xy(draw(TABLE, pins=[pin], fit_view="observed"), Points, "other")
    rows = np.sort(pin.rows, order="y")
    same(np.sort(observed), rows["y"])
    same(predicted[np.argsort(observed)], pin.fit.predict(rows))


@checks("fit")
@each({"curve": CURVE.but(rows=curve_rows(7000)), "table": TABLE.but(rows=table_rows(7000))})
def test_many_rows_are_counted_into_a_density(draw, model):
    image, rows = mark(draw(model, fit_view="observed"), Image), model.rows
    x, y = (rows["x"], rows["y"]) if model.basis == "poly" else (rows["y"], model.fit.predict(rows))
    counts = np.histogram2d(y, x, image.numbers.shape, [image.box[2:], image.box[:2]])[0]
    same(image.numbers, counts)
    says(image.label, counts.sum(), 4)
    assert counts.sum() == len(rows)
    assert (np.isnan(image.values) == (counts == 0)).all()
    shades = [image.values[counts == count].mean() for count in np.unique(counts)[1:]]
    assert (np.diff(shades) > 0).all()


@checks("coefficients")
@both_forms
@each(MODELS)
def test_the_stems(draw, model, original):
    figure, beta = draw(model, original_units=original), model.fit.shown(original)
    shows_stems(figure, "fit", beta)
    same(xy(figure, Points, "fit"), (np.flatnonzero(beta) + 1, beta[beta != 0]))
    zeros = mark(figure, Points, shape="ring")
    assert zeros.x.tolist() == (np.flatnonzero(beta == 0) + 1).tolist() and not zeros.y.any()
    if model.basis == "linear":
        assert figure.x.names == model.inputs


@checks("coefficients")
def test_sorted_stems_keep_their_names(draw):
    model = TABLE.but(inputs=("c", "b", "a", "d"))
    figure, beta = draw(model, by_size=True, original_units=True), model.ols.params[1:]
    order = np.argsort(-np.abs(beta))
    assert (order != np.argsort(order)).any(), "the order must differ from its own inverse"
    shows_stems(figure, "fit", beta[order])
    assert figure.x.names == tuple(model.inputs[j] for j in order)


@checks("coefficients")
@both_forms
def test_the_true_coefficients(draw, original):
    model = generated("sparse-polynomial", 40, 0.2, (-1, 1), basis="poly", degree=6)
    true = np.array([-2, 1, 3]) * (1 if original else model.fit.scale[[0, 1, 4]])
    same(xy(draw(model, original_units=original), Points, "truth"), ([1, 2, 5], true))


@checks("coefficients")
def test_huge_stems_on_a_scale_that_is_logarithmic_both_ways(draw):
    model = CURVE.but(degree=11)
    figure = draw(model, styles=(("coefficients", PlotStyle(y=AxisStyle(scale="log"))),))
    assert figure.y.scale == "asinh"
    shows_stems(figure, "fit", model.fit.beta)


@checks("path")
@both_forms
@each(MODELS)
def test_the_path(draw, model, original):
    figure, beta = draw(model, original_units=original), model.fit.shown(original)
    ink = "term" if marks(figure, Line, "term") else "fit"
    (knobs, y), terms = xy(figure, Line, ink), mark(figure, Line, ink).terms
    known = ~np.isnan(knobs)
    grid, at = np.unique(knobs[known], return_inverse=True)
    assert set(terms) == set(range(len(beta))) and len(grid) > len(beta)
    same(y[known], model.path(grid).shown(original)[at, terms[known]])
    same(marker(figure), model.knob)
    at, heights = xy(figure, Points, "fit")
    dots = mark(figure, Points, "fit").terms
    assert sorted(dots) == np.flatnonzero(beta).tolist()
    same(at, model.knob)
    same(heights, beta[dots])
    assert set(mark(figure, Line, "fit").terms) == set(dots)


@checks("path")
@pytest.mark.parametrize("name", ["ridge", "subset"])
def test_each_name_is_in_the_margin_and_tied_to_the_end_of_its_own_path(draw, name):
    model = TABLES[name]
    figure = draw(model)
    names, ties = mark(figure, Labels), mark(figure, Line, "muted")
    terms = [model.inputs.index(text) for text in names.texts]
    assert sorted(terms) == np.flatnonzero(model.fit.beta).tolist()
    lines, end = mark(figure, Line, "fit"), values(figure.x, ties.x[:1])
    same(values(figure.y, ties.y[::3]), model.path(end).shown(False)[0, terms])
    if names.side == "left":
        assert figure.x.low < names.x.min() <= names.x.max() < figure.x.zero_at < np.nanmin(lines.x)
    else:
        assert np.nanmax(lines.x) < names.x.min() <= names.x.max() < figure.x.high
        assert figure.x.setting_at(figure.x.high) == np.nanmax(lines.x)
    same(ties.y[1::3], names.y)
    assert list(np.argsort(names.y)) == list(np.argsort(ties.y[::3]))
    assert np.diff(np.sort(names.y)).min() > 0.1 * (figure.y.high - figure.y.low)


def shows_errors(figure, knobs, train, test, cv, se):
    """The knob runs from the simplest fit to the most flexible."""
    for ink, expected in (("train", train), ("test", test), ("cv", cv)):
        same(xy(figure, Line, ink), (knobs, expected))
    bars = mark(figure, Bars, "cv")
    at = np.abs(bars.x[:, None] - mark(figure, Line, "cv").x).argmin(axis=1)
    drawn = ~np.isnan(bars.low)
    assert drawn[cv[at] < 10**figure.y.high].all()
    same(values(figure.x, bars.x), knobs[at])
    same(values(figure.y, bars.high), (cv + se)[at])
    same(values(figure.y, bars.low)[drawn], np.maximum(cv - se, 0)[at][drawn])
    least, lowest = xy(figure, Points, "cv", shape="circle")
    best = np.abs(knobs - least).argmin()
    same([least[0], lowest[0], cv[best]], [knobs[best], cv.min(), cv.min()])
    simplest = np.flatnonzero(cv <= cv[best] + se[best])[0]
    same(xy(figure, Points, "cv", shape="ring"), ([knobs[simplest]], [cv[simplest]]))


def shows_this_fit(figure, model, knob):
    same(marker(figure), knob)
    for ink, rows in (("train", model.train), ("test", model.test)):
        same(xy(figure, Points, ink), ([knob], [model.fit.error(rows)]))


@checks("error")
@each(MODELS)
def test_errors_against_the_penalty(draw, model):
    figure = draw(model, folds="fold")
    knobs, _ = xy(figure, Line, "train")
    assert (np.diff(knobs) > 0 if model.penalty == "subset" else np.diff(knobs) < 0).all()
    path = model.path(knobs)
    errors = path.error(model.train), path.error(model.test), *model.cross_validate(knobs)
    shows_errors(figure, knobs, *errors)
    shows_this_fit(figure, model, model.knob)


@checks("error")
def test_errors_on_dealt_folds(draw):
    model = TABLES["ridge"]
    lams, cv = xy(draw(model, cv=5), Line, "cv")
    same(cv, model.cross_validate(lams, dealt_folds(model, 5))[0])


@checks("error")
def test_leaving_one_out(draw):
    """Unscaled, since the closed form keeps the scaling of all the rows."""
    model = MODELS["unscaled"]
    figure = draw(model, cv="loo")
    lams, _ = xy(figure, Line, "train")
    path, cv = model.path(lams), model.cross_validate(lams, np.arange(len(model.train)))
    shows_errors(figure, lams, path.error(model.train), path.error(model.test), *cv)


@checks("error")
@each({"none": CURVE.but(basis="legendre"), "ridge": CURVES["ridge"]})
def test_errors_against_the_degree(draw, model):
    figure = draw(model, folds="fold", against="basis")
    degrees, _ = xy(figure, Line, "train")
    same(degrees, np.arange(len(degrees)))
    errors = [
        (m.fit.error(m.train), m.fit.error(m.test), *np.ravel(m.cross_validate([m.lam])))
        for m in (model.but(degree=degree) for degree in range(len(degrees)))
    ]
    shows_errors(figure, degrees, *np.transpose(errors))
    shows_this_fit(figure, model, model.degree)


def shows_criterion(figure, ink, knobs, expected, here):
    same(xy(figure, Line, ink), (knobs, expected))
    least, current = ((values(figure.x, m.x), m.y) for m in marks(figure, Points, ink))
    same([least[1][0], expected[np.abs(knobs - least[0]).argmin()]], expected.min())
    same(np.ravel(current), here)


@checks("error")
@each(TABLES, "ridge", "lasso", "elastic-net", "subset")
def test_aic_and_bic_against_the_penalty(draw, model):
    figure = draw(model, criteria=True)
    knobs, _ = xy(figure, Line, label="AIC")
    for which, name in enumerate(["AIC", "BIC"]):
        here = model.knob, model.criteria([model.knob])[which][0]
        ink = mark(figure, Line, label=name).ink
        shows_criterion(figure, ink, knobs, model.criteria(knobs)[which], here)


@checks("error")
def test_aic_and_bic_against_the_degree(draw):
    model = CURVE.but(basis="legendre")
    figure = draw(model, criteria=True)
    degrees, _ = xy(figure, Line, label="AIC")
    same(degrees, np.arange(len(degrees)))
    found = np.hstack([model.but(degree=degree).criteria([0]) for degree in range(len(degrees))])
    for name, expected, here in (
        ("AIC", found[0], CURVE.ols.aic),
        ("BIC", found[1], CURVE.ols.bic),
    ):
        ink = mark(figure, Line, label=name).ink
        shows_criterion(figure, ink, degrees, expected, (model.degree, here))
