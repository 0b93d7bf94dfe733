"""The plots of named parameters, against NumPy and `curve_fit`."""

import numpy as np
import pytest
from scipy import optimize, stats

from regviz.features.spec import Parameter
from tests.figures.drawn.plots import (
    Image,
    Line,
    Points,
    cell_centres,
    checks,
    column,
    mark,
    marker,
    same,
    xy,
)
from tests.figures.drawn.reference import Model, records

RNG = np.random.default_rng(11)
X, W = np.sort(RNG.uniform(0.1, 10, 40)), RNG.uniform(0.5, 2, 40)


def data(y):
    return Model(records(x=X, y=y + 0.1 * RNG.normal(size=40), w=W, train=np.ones(40)), ("x",))


DECAY = data(1 + 4 * np.exp(-0.5 * X))
DOSE = data(1 + 3 / (1 + (2 / X) ** 2))
WAVES = data(np.sin(2 * np.pi * X / 1.5) + 0.7 * np.sin(2 * np.pi * X / 4))


def mse(model, *terms, weights=1 + 0 * W):
    A, root = np.column_stack([np.ones(40), *terms]), np.sqrt(weights)
    y = model.rows["y"]
    residuals = y - A @ np.linalg.lstsq(A * root[:, None], y * root)[0]
    return weights @ residuals**2 / weights.sum()


@checks("parameters")
@pytest.mark.parametrize("penalty", ["none", "ridge"])
def test_the_error_against_one_parameter(draw, penalty):
    model = Model(DECAY.rows, ("x",), penalty=penalty, lam=5.0)
    figure = draw(model, model="decay", weights="w", parameters=(Parameter("k", 0.9, "set"),))
    rates, errors = xy(figure, Line)
    same(errors, [mse(DECAY, np.exp(-k * X), weights=W) for k in rates])
    same(marker(figure), 0.9)
    same(xy(figure, Points), [[0.9], [mse(DECAY, np.exp(-0.9 * X), weights=W)]])
    assert ("no penalty" in figure.remark) == (penalty == "ridge")


@checks("parameters")
def test_a_second_valley_is_seen(draw):
    periods, errors = xy(draw(WAVES, model="sinusoid"), Line)
    phases = 2 * np.pi * X / periods[:, None]
    same(errors, [mse(WAVES, np.sin(phase), np.cos(phase)) for phase in phases])
    valleys = np.flatnonzero((errors[1:-1] < errors[:-2]) & (errors[1:-1] < errors[2:])) + 1
    same(periods[valleys[np.argsort(errors[valleys])[:2]]], [1.5, 4], 0.1)


@checks("parameters")
def test_the_error_over_two_parameters(draw):
    figure = draw(DOSE, model="dose-response", parameter="hill")
    image = mark(figure, Image)
    hills, doses = cell_centres(figure, image)
    expected = [[mse(DOSE, 1 / (1 + (c / X) ** h)) for h in hills[3::9]] for c in doses[::9]]
    same(image.numbers[::9, 3::9], expected, 1e-6)
    assert np.nanargmin(image.values) == np.nanargmin(image.numbers)
    found = optimize.curve_fit(lambda x, a, b, c, h: a + b / (1 + (c / x) ** h), X, DOSE.rows["y"])
    same(np.ravel(xy(figure, Points)), found[0][[3, 2]], 1e-4)


@checks("parameters")
def test_one_of_two_parameters_alone(draw):
    parameters = (Parameter("hill", 1.5, "held"),)
    figure = draw(DOSE, model="dose-response", parameters=parameters, second_parameter="")
    doses, errors = xy(figure, Line)
    same(errors, [mse(DOSE, 1 / (1 + (c / X) ** 1.5)) for c in doses], 1e-6)
    assert "other parameters held" in figure.remark


def half_life():
    """The estimates, errors and t quantile of a decay that is written in terms of its half-life."""
    found, covariance = optimize.curve_fit(
        lambda x, half, a, top: a + (top - a) * 2 ** (-x / half), X, DECAY.rows["y"], [1, 1, 5]
    )
    return found, np.sqrt(np.diag(covariance)), stats.t.ppf(0.975, 37)


@checks("estimates")
def test_quantities_have_the_errors_of_a_curve_written_in_them(draw):
    figure, (found, errors, t) = draw(DECAY, model="decay"), half_life()
    assert list(column(figure, "quantity")) == ["half-life", "plateau", "value at 0", "k"]
    rate = np.log(2) / found[0]
    same(column(figure, "estimate"), [*found, rate], 1e-5)
    same(column(figure, "std. error"), [*errors, rate * errors[0] / found[0]], 1e-4)
    same(column(figure, "2.5%")[0], np.log(2) / column(figure, "97.5%")[3], 1e-9)
    same(column(figure, "97.5%")[0], np.log(2) / (rate - t * rate * errors[0] / found[0]), 1e-4)
    same(column(figure, "97.5%")[1:3], (found + t * errors)[1:], 1e-4)


@checks("table")
def test_the_coefficient_table_ends_with_the_quantities(draw):
    figure, (found, errors, _) = draw(DECAY, model="decay"), half_life()
    assert list(column(figure, "term"))[1:3] == ["exp(-k*x)", "half-life"]
    same(column(figure, "estimate")[2:5], found, 1e-5)
    same(column(figure, "std. error")[2:5], errors, 1e-4)
    assert np.isnan(column(figure, "p")[2:]).all()


@checks("estimates")
def test_a_half_life_has_no_upper_limit_if_the_rate_may_be_zero(draw):
    y = 1 + np.exp(-0.1 * X) + 0.1 * (-1) ** np.arange(40)
    figure = draw(Model(records(x=X, y=y, w=W, train=np.ones(40)), ("x",)), model="decay")
    low, high = column(figure, "2.5%"), column(figure, "97.5%")
    assert low[3] < 0 < high[3]
    same(low[0], np.log(2) / high[3], 1e-9)
    assert high[0] == np.inf
