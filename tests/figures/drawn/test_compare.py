"""The Compare page: pinned fits, the error map, bias and variance, and learning curves."""

from dataclasses import replace

import numpy as np
import pytest

from tests.figures.drawn.plots import (
    Bars,
    Heading,
    Image,
    Line,
    Points,
    Rule,
    bootstrap_samples,
    cell_centres,
    checks,
    column,
    each,
    follows,
    fresh_samples,
    fresh_test_rows,
    generated,
    learning_draws,
    mark,
    marker,
    marks,
    pieces,
    same,
    says,
    shows_the_data,
    values,
    xy,
)
from tests.figures.drawn.reference import (
    CURVES,
    TABLE,
    TABLES,
)

FITS = [TABLES["lasso"], TABLE, TABLES["ridge"].but(inputs=("a", "b", "d"))]
SINE = generated("sine", 25, 0.3, (0, 1), basis="poly", degree=4, penalty="ridge", lam=0.4)


@checks("compare")
@pytest.mark.parametrize("original", [False, True], ids=["penalised", "original"])
def test_stems_side_by_side(draw, original):
    figure = draw(FITS[-1], pins=FITS[:-1], original_units=original)
    for k, (model, heading) in enumerate(zip(FITS, marks(figure, Heading), strict=True)):
        beta, facet = model.fit.shown(original), figure.x.facets[k]
        x, y = xy(figure, Points, heading.ink)
        terms = facet.low + (x - k) * (facet.high - facet.low)
        same((terms, y), (np.flatnonzero(beta) + 1, beta[beta != 0]))
        bars = mark(figure, Bars, heading.ink)
        same((bars.x, bars.low, values(figure.y, bars.high)), (x, 0 * x, y))
        assert (heading.left, heading.right, facet.names) == (k, k + 1, model.inputs)
        says(heading.lines[1], model.fit.error(model.test))
        says(heading.lines[2], np.count_nonzero(beta))


@checks("compare")
def test_fits_that_are_scaled_differently_are_compared_in_original_units(draw):
    pin = TABLES["ridge"].but(standardize=False)
    figure = draw(TABLE, pins=[pin])
    same(xy(figure, Points, "fit")[1], TABLE.ols.params[1:])
    same(xy(figure, Points, "other")[1], pin.fit.original[1:])


@checks("compare-errors")
def test_the_table_of_errors(draw):
    figure = draw(FITS[-1], pins=FITS[:-1], folds="fold")
    cv, se = np.hstack([model.cross_validate([model.knob]) for model in FITS])
    same(column(figure, "train"), [model.fit.error(model.train) for model in FITS])
    same(column(figure, "test"), [model.fit.error(model.test) for model in FITS])
    same(column(figure, "CV"), cv)
    same(column(figure, "± SE"), se)
    same(column(figure, "terms"), [np.count_nonzero(model.fit.beta) for model in FITS])
    same(column(figure, "BIC"), [model.criteria([model.knob])[1][0] for model in FITS])
    assert [name[:5] for name in column(figure, "fit")] == ["Lasso", "Least", "Ridge"]


@checks("pinned-panels")
def test_each_pin_has_a_panel_named_by_its_degree(draw):
    models = [SINE.but(penalty="none", lam=0.0, degree=degree) for degree in (1, 2, 3, 9)]
    figure = draw(models[-1], pins=models[:-1])
    assert [tile.title for tile in figure.tiles] == [f"degree {m.degree}" for m in models]
    for model, tile in zip(models, figure.tiles, strict=True):
        panel = replace(figure, x=tile.x, marks=tile.marks)
        shows_the_data(panel, model)
        follows(panel, (tile.marks[-1].x, tile.marks[-1].y), model.fit.curve)
        follows(panel, xy(panel, Line, "truth"), lambda x: np.sin(2 * np.pi * x))


@checks("pinned-panels")
def test_a_pin_of_other_data_shows_its_own_rows(draw):
    model = {"basis": "poly", "degree": 3}
    sizes = (40, 0.3), (10, 0.3), (25, 0.1), (25, 0.3)
    models = [generated("sine", n, noise, (0, 1), **model) for n, noise in sizes]
    figure = draw(models[-1], pins=models[:-1])
    for model, tile in zip(models, figure.tiles, strict=True):
        panel = replace(figure, x=tile.x, marks=tile.marks)
        shows_the_data(panel, model)
        follows(panel, (tile.marks[-1].x, tile.marks[-1].y), model.fit.curve)


@checks("map")
def test_the_map_of_errors(draw):
    model = CURVES["ridge"].but(basis="legendre")
    figure = draw(model, folds="fold")
    image = mark(figure, Image)
    lams, degrees = cell_centres(figure, image)
    same(degrees, np.arange(len(degrees)))
    errors = np.array([model.but(degree=round(d)).cross_validate(lams)[0] for d in degrees])
    same(image.numbers, errors)
    shades = image.values.ravel()[np.argsort(errors, axis=None)]
    assert shades[0] < 1e-6 and shades[-1] > 0.999 and (np.diff(shades) > -1e-6).all()
    degree, at = np.unravel_index(errors.argmin(), errors.shape)
    same(xy(figure, Points, "cv"), ([lams[at]], [degree]))
    says(image.key[0], errors.min())
    says(figure.remark, degree)
    says(figure.remark, lams[at])
    same(xy(figure, Points, "fit"), ([model.lam], [model.degree]))


@checks("fan")
@pytest.mark.parametrize("fresh", [True, False], ids=["fresh", "bootstrap"])
def test_the_fan_of_refits(draw, fresh):
    figure = draw(SINE, fresh_samples=fresh)
    samples = fresh_samples(SINE, 25, 200) if fresh else [s for s, _ in bootstrap_samples(SINE)]
    refits = [SINE.refit(rows) for rows in samples]
    for (x, y), refit in zip(pieces(*xy(figure, Line, "term")), refits, strict=True):
        same(y, refit.curve(x))
    x, mean = xy(figure, Line, "other")
    same(mean, np.mean([refit.curve(x) for refit in refits], axis=0))
    follows(figure, xy(figure, Line, "fit"), SINE.fit.curve)
    shows_the_data(figure, SINE)


def decomposed(predictions, x):
    """Unbiased bias² and variance, from predictions with a sample along the first axis."""
    variance = np.var(predictions, axis=0, ddof=1).mean(axis=-1)
    miss = np.mean(predictions, axis=0) - np.sin(2 * np.pi * x)
    return np.mean(miss**2, axis=-1) - variance / len(predictions), variance


def shows_decomposition(figure, bias, variance, repeats):
    same(xy(figure, Line, label="variance")[1], variance)
    same(xy(figure, Line, label="noise")[1], 0.3**2)
    same(xy(figure, Line, label="sum")[1], bias + variance + 0.3**2)
    drawn, measurable = xy(figure, Line, label="bias")[1], bias > 2 * variance / repeats
    same(drawn[measurable], bias[measurable])
    assert np.isnan(drawn[~measurable]).all()
    says(figure.remark, repeats)


@checks("bias-variance")
def test_bias_and_variance_against_lambda(draw):
    figure, inputs = draw(SINE), fresh_test_rows(SINE, 2000)
    lams, _ = xy(figure, Line, label="variance")
    paths = [SINE.path(lams, rows) for rows in fresh_samples(SINE, 25, 200)]
    # Ten values of λ at a time, to keep the predictions small.
    parts = [
        decomposed(
            [path.with_beta(path.beta[k : k + 10]).predict(inputs) for path in paths], inputs["x"]
        )
        for k in range(0, len(lams), 10)
    ]
    shows_decomposition(figure, *np.hstack(parts), 200)
    same(marker(figure), SINE.lam)


@checks("bias-variance")
def test_bias_and_variance_against_the_degree(draw):
    figure, inputs = draw(SINE, against="basis"), fresh_test_rows(SINE, 2000)
    degrees, _ = xy(figure, Line, label="variance")
    same(degrees, np.arange(len(degrees)))
    samples, parts = fresh_samples(SINE, 25, 100), []
    for model in (SINE.but(degree=degree) for degree in range(len(degrees))):
        terms, fits = model.terms(inputs), [model.refit(rows) for rows in samples]
        slopes = [(fit, fit.beta / fit.scale) for fit in fits]
        predictions = [fit.mean + terms @ b - fit.centre @ b for fit, b in slopes]
        parts.append(decomposed(predictions, inputs["x"]))
    shows_decomposition(figure, *np.transpose(parts), 100)
    same(marker(figure), SINE.degree)


@checks("learning")
@each({"generated": SINE, "table": TABLES["ridge"]})
def test_the_learning_curve(draw, model):
    figure = draw(model)
    sizes = np.round(xy(figure, Line, "train")[0]).astype(int)
    draws, test = learning_draws(model, sizes[-1])
    fits = [[(model.refit(rows[:n]), rows[:n]) for n in sizes] for rows in draws]
    errors = np.median([[(fit.error(own), fit.error(test)) for fit, own in row] for row in fits], 0)
    same(xy(figure, Line, "train"), (sizes, errors[:, 0]))
    same(xy(figure, Line, "test"), (sizes, errors[:, 1]))
    same(values(figure.x, mark(figure, Rule, "fit").position), len(model.train))


@checks("double-descent")
@pytest.mark.parametrize("lam", [0.0, 0.4], ids=["best ridge", "own ridge"])
def test_errors_past_the_interpolation_point(draw, lam):
    n = 6
    model = generated("sine", n, 0.3, (0, 1), basis="legendre")
    figure = draw(model.but(penalty="ridge", lam=lam) if lam else model)
    counts, _ = xy(figure, Line, "train")
    assert counts[0] < n - 1 < 2 * n < counts[-1]
    draws, test = learning_draws(model, n)
    lams, errors = [0, lam] if lam else [0, *np.logspace(-4, 4, 17)], []
    for count in counts:
        paths = [(model.but(degree=round(count)).path(lams, rows), rows) for rows in draws]
        errors.append(np.median([(path.error(own), path.error(test)) for path, own in paths], 0))
    train, held_out = np.transpose(errors, (1, 2, 0))
    same(xy(figure, Line, "train"), (counts, train[0]))
    same(xy(figure, Line, "test"), (counts, held_out[0]))
    same(xy(figure, Line, "fit" if lam else "other"), (counts, held_out[1:].min(axis=0)))
    same(mark(figure, Rule).position, n - 1)
    says(figure.title, n)
