"""The opening of the Theory page: the basis, the normal equations and the shapes of penalties."""

import numpy as np
import pytest
from scipy import optimize

from regviz.figures.core.description import Texts
from regviz.figures.layout.tiling import tiled
from tests.figures.drawn.plots import (
    Area,
    Line,
    Points,
    checks,
    each,
    follows,
    mark,
    marks,
    numbers_in,
    pieces,
    same,
    says,
    xy,
)
from tests.figures.drawn.reference import CURVE, CURVES, TABLE, TABLES, WIDE

SMALL = CURVE.but(rows=CURVE.rows[CURVE.rows["train"] == 1][:7], degree=3)
ROOMY = 120.0, 60.0


def entries(figure, name, shape):
    """From the numbers that are exported."""
    (points,) = figure.tiles[0].marks
    own = [i for i in range(len(points.y)) if points.describe(i).startswith(f"{name}[")]
    return points.y[own].reshape(shape)


def written(figure, room):
    """The lines of text, by their ink."""
    found = {}
    for texts in marks(tiled(figure, *room), Texts):
        found.setdefault(texts.ink, []).append(texts.texts)
    return found


@checks("normal-equations")
def test_the_normal_equations_of_a_small_problem(draw):
    figure, rows = draw(SMALL, original_units=True), SMALL.train
    powers = np.vander(rows["x"], 4, increasing=True)[:, 1:]
    A, y = powers - powers.mean(axis=0), rows["y"] - rows["y"].mean()
    beta = np.linalg.solve(A.T @ A, A.T @ y)
    for name, expected in {"A": A, "y": y, "AᵀA": A.T @ A, "β": beta, "Aᵀy": A.T @ y}.items():
        same(entries(figure, name, expected.shape), expected)
    lines = written(figure, ROOMY)
    drawn = [list(map(numbers_in, line)) for line in lines["truth"] if len(line) == 3]
    same(np.squeeze(drawn[:7]), A, 0, 0.0051 * np.abs(A).max())
    for texts, row in zip(
        [line for line in lines["truth"] if len(line) == 3][7:], A.T @ A, strict=True
    ):
        for text, value in zip(texts, row, strict=True):
            says(text, value, 4)
    for (text,), value in zip(lines["fit"][:3], beta, strict=True):
        says(text, value, 4)
    assert numbers_in(figure.remark) == [*A.shape, np.linalg.matrix_rank(A)]


@checks("normal-equations")
@pytest.mark.parametrize("intercept", [True, False])
def test_weights_enter_the_normal_equations(draw, intercept):
    rows = TABLE.train[:9].copy()
    rows["d"] = 0.5 + np.abs(rows["d"])
    figure = draw(TABLE.but(rows=rows, inputs=("a", "b")), weights="d", intercept=intercept)
    A = np.column_stack([rows["a"], rows["b"]])
    A = A - intercept * np.average(A, axis=0, weights=rows["d"])
    A = A / np.sqrt(np.average(A**2, axis=0, weights=rows["d"]))
    left, right = A.T * rows["d"] @ A, A.T * rows["d"] @ rows["y"]
    same(entries(figure, "AᵀWA", left.shape), left)
    same(entries(figure, "AᵀWy", right.shape), right)
    same(entries(figure, "β", right.shape), np.linalg.solve(left, right))


@checks("normal-equations")
@each({"powers": CURVES["ridge"], "inputs": TABLES["ridge"]})
def test_ridge_adds_lambda_to_the_diagonal(draw, model):
    figure, A = draw(model), model.fit.Z
    left = A.T @ A + model.lam * np.eye(A.shape[1])
    right = A.T @ model.train["y"]
    same(entries(figure, "A", (12, -1)), A[[*range(11), -1]])
    same(entries(figure, "AᵀA + λI", left.shape), left)
    same(entries(figure, "Aᵀy", right.shape), right)
    same(entries(figure, "β", right.shape), np.linalg.solve(left, right))


@checks("normal-equations")
@pytest.mark.parametrize("room", [(36, 32), (70, 14), (28, 16), (18, 30)])
def test_what_has_no_room_becomes_dots(draw, room):
    figure = draw(CURVE.but(degree=15))
    lines = written(figure, room)["truth"]
    assert any("⋱" in line for line in lines) and any("⋯" in line for line in lines)
    for bracket in marks(tiled(figure, *room), Line):
        places = np.array([bracket.x, bracket.y])
        assert 0 <= np.nanmin(places) < np.nanmax(places) <= 1


@checks("projection")
@each({"plain": TABLE, "two": TABLE.but(inputs=("a", "b")), "lasso": TABLES["lasso"], "wide": WIDE})
def test_the_projection_is_drawn_to_scale(draw, model):
    figure, Z, y = draw(model), model.fit.Z, model.fit.y
    nearest = Z @ np.linalg.lstsq(Z, y)[0]
    squares = [y @ y, nearest @ nearest, round(np.sum((y - nearest) ** 2), 12)]
    own = [np.sum((Z @ model.fit.beta) ** 2)] if model.lam else []
    same(figure.tiles[0].marks[0].y, squares + own)
    for square in squares:
        says(figure.formula, square, 4)
    drawn = tiled(figure, 40.0, 40.0)
    start = mark(drawn, Points).x[0] + 1j * mark(drawn, Points).y[0]
    top, foot = (
        mark(drawn, Area, ink).x[0] + 1j * mark(drawn, Area, ink).y[0] - start
        for ink in ("train", "other" if model.lam else "fit")
    )
    same(top / foot, 1 + 1j * np.sqrt(squares[2] / squares[1]))


@checks("basis")
@pytest.mark.parametrize(
    ("basis", "function"),
    [("poly", np.polynomial.Polynomial), ("legendre", np.polynomial.Legendre)],
)
def test_the_basis_functions_are_not_weighted(draw, basis, function):
    model = CURVES["ridge"].but(basis=basis)
    figure, x = draw(model), model.train["x"]
    constant, *lines = marks(figure, Line)
    same(constant.y, 1)
    assert len(lines) == model.degree
    for degree, line in enumerate(lines, 1):
        (piece,) = pieces(line.x, line.y)
        follows(figure, piece, function.basis(degree, [x.min(), x.max()]))
        assert set(line.terms) == {degree - 1}


@checks("penalty-shapes")
@each(TABLES)
def test_each_solution_is_the_best_point_of_its_shape(draw, model):
    figure, fit = draw(model, term="b", second_term="a"), model.fit
    A, y = fit.Z[:, [1, 0]], fit.y

    def rss(points):
        return np.sum((y - points @ A.T) ** 2, axis=-1)

    def drawn(label):
        return np.ravel(xy(figure, Points, label=label))

    disc, diamond = (np.column_stack([area.x, area.y]) for area in marks(figure, Area))
    t = np.hypot(*disc[0])
    same(np.hypot(*disc.T), t)
    same(np.abs(diamond).sum(axis=1), t)
    says(figure.formula, t)
    same(drawn("least squares"), np.linalg.lstsq(A, y)[0])
    alone = np.diag(A.T @ y / np.sum(A**2, axis=0))
    same(drawn("ℓ0"), alone[rss(alone).argmin()])

    def ridge(lam):
        return np.linalg.solve(A.T @ A + lam * np.eye(2), A.T @ y)

    inside = np.hypot(*ridge(0)) <= t
    lam = 0 if inside else optimize.brentq(lambda lam: np.hypot(*ridge(lam)) - t, 0, 1e6)
    same(drawn("ℓ2"), ridge(lam))
    around = np.column_stack([np.interp(np.arange(40001) / 1e4, range(5), c) for c in diamond.T])
    same(np.abs(drawn("ℓ1")).sum(), t)
    assert rss(drawn("ℓ1")) <= rss(around).min() + 1e-9
    for label in ("ℓ0", "ℓ1", "ℓ2"):
        ellipse = mark(figure, Line, mark(figure, Points, label=label).ink, dash="dashed")
        same(rss(np.column_stack([ellipse.x, ellipse.y])), rss(drawn(label)))


@checks("penalty-curves")
def test_the_penalties_as_curves(draw):
    figure = draw(TABLE)
    follows(figure, xy(figure, Line, label="ℓ1"), np.abs)
    follows(figure, xy(figure, Line, label="ℓ2"), np.square)
    for _, heights in pieces(*xy(figure, Line, label="ℓ0")):
        same(heights, 1)
    same(xy(figure, Points, shape="circle"), ([0], [0]))
    same(xy(figure, Points, shape="ring"), ([0], [1]))
