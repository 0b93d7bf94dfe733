"""The Theory page: the steps of iterative solvers."""

import numpy as np
import pytest

from tests.figures.drawn.plane import (
    PAIR,
    points_of,
    shows_the_plane,
)
from tests.figures.drawn.plots import (
    Line,
    Points,
    checks,
    follows,
    mark,
    marker,
    per_term,
    same,
    says,
    shows_stems,
    shows_the_data,
    xy,
)
from tests.figures.drawn.reference import (
    CURVES,
    TABLES,
)

STEP, ITERATION = 0.7, 6
each_method = pytest.mark.parametrize(
    ("penalty", "method"),
    [
        ("ridge", "gradient"),
        ("lasso", "proximal"),
        ("lasso", "subgradient"),
        ("lasso", "coordinate"),
    ],
)


def iterating(draw, model, method, **look):
    return draw(model, method=method, step=STEP, iteration=ITERATION, **look)


def iterates(model, method, steps=ITERATION):
    """The textbook steps from zero, and the step size."""
    Z, y = model.fit.Z, model.fit.y
    l1, l2 = model.lam * model.l1_share, model.lam * (1 - model.l1_share)
    rate, found = STEP / (2 * (np.linalg.norm(Z, 2) ** 2 + l2)), [np.zeros(Z.shape[1])]

    def soft(value, by):
        return value - np.clip(value, -by, by)

    for k in range(steps):
        beta, j = found[-1].copy(), k % Z.shape[1]
        gradient = -2 * Z.T @ (y - Z @ beta) + 2 * l2 * beta
        if method == "coordinate":
            beta[j] = 0
            beta[j] = soft(Z[:, j] @ (y - Z @ beta), l1 / 2) / (Z[:, j] @ Z[:, j] + l2)
        elif method == "proximal":
            beta = soft(beta - rate * gradient, rate * l1)
        elif method == "gradient":
            beta -= rate * gradient
        else:
            beta -= rate / np.sqrt(k + 1) * (gradient + l1 * np.sign(beta))
        found.append(beta)
    return np.array(found), rate


@checks("descent")
@each_method
def test_the_distance_to_the_optimum(draw, penalty, method):
    model = TABLES[penalty]
    figure = iterating(draw, model, method)
    steps, drawn = xy(figure, Line, "other")
    found, rate = iterates(model, method, round(steps[-1]))
    distances = np.linalg.norm(found - model.fit.beta, axis=1)
    same(drawn, distances[np.round(steps).astype(int)])
    same(xy(figure, Points, "other"), ([ITERATION], [distances[ITERATION]]))
    same(marker(figure), ITERATION)
    says(figure.formula, distances[ITERATION])
    if method != "coordinate":
        says(figure.formula, rate)


@checks("descent")
def test_a_distance_of_rounding_error_shows_no_digits(draw):
    figure = draw(TABLES["lasso"], method="coordinate", iteration=900)
    assert figure.formula.endswith("‖ ≈ 0")


@checks("descent-fit")
@each_method
def test_the_curve_of_an_iterate(draw, penalty, method):
    model = CURVES[penalty]
    figure, iterate = iterating(draw, model, method), iterates(model, method)[0][-1]
    follows(figure, xy(figure, Line, "other"), model.fit.with_beta(iterate).curve)
    follows(figure, xy(figure, Line, "fit"), model.fit.curve)
    shows_the_data(figure, model)


@checks("descent-stems")
@each_method
def test_the_stems_of_an_iterate(draw, penalty, method):
    model = TABLES[penalty]
    figure, iterate = iterating(draw, model, method), iterates(model, method)[0][-1]
    shows_stems(figure, "other", iterate)
    heads = np.flatnonzero(iterate) + 1, iterate[iterate != 0]
    same(xy(figure, Points, "other", shape="circle"), heads)
    zeros = mark(figure, Points, "other", shape="ring")
    assert zeros.x.tolist() == (np.flatnonzero(iterate == 0) + 1).tolist()
    same(xy(figure, Points, "fit"), per_term(model.fit.beta))
    if exact := np.count_nonzero(model.fit.beta == 0):
        assert f"{len(zeros.x)} of {len(iterate)} are 0 (exact solution: {exact})" in figure.remark


@checks("descent-geometry")
@each_method
def test_the_route_of_the_iterates(draw, penalty, method):
    model = TABLES[penalty]
    figure = iterating(draw, model, method, **PAIR)
    route = iterates(model.but(inputs=("b", "a")), method)[0]
    same(points_of(figure, Line, label="iterates"), route)
    same(points_of(figure, Points, "other"), route[-1:])
    shows_the_plane(figure, model)
