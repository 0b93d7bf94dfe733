"""A product of any two blocks, against NumPy and SciPy, and through equations and scripts."""

from functools import partial
from itertools import permutations

import numpy as np
import pytest
from scipy.interpolate import BSpline

from regviz.base.doubles import Doubles
from regviz.export.equations.equation import equation
from regviz.export.scripts.python_script import python_script
from regviz.export.scripts.r_script import r_script
from regviz.features.bases.families import POWERS
from regviz.features.bases.linear import Linear
from regviz.features.bases.polynomial import Polynomial
from regviz.features.bases.splines import Splines
from regviz.features.block import Form
from regviz.features.design import Design
from regviz.features.formulas import parse
from regviz.features.indicators import Indicators
from regviz.features.joined import NO_TERM, Joined
from regviz.features.product import Product
from regviz.features.spec import Span
from regviz.model import reduced_design
from tests.export import readers
from tests.export.models import LEVELS, NEW, TARGET, TRAINING, Column, Table, cells, fitted

SIDES = ("left", "middle", "right")
KNOTS = np.array([0, 0, 0, 0, 0.5, 1, 1, 1, 1])
close = partial(np.testing.assert_allclose, rtol=1e-9, atol=1e-9)


def with_side(table):
    side = Column("side", "category", np.arange(table.rows) % 3.0, SIDES)
    return Table(table.name, (*table.columns, side))


OLD_ROWS, NEW_ROWS = with_side(TRAINING), with_side(NEW)
COLUMNS = {column.name: column.values for column in NEW_ROWS.columns}


def powers(name, low, high):
    def terms(table, form):
        x = table[name].values
        u = x if form is Form.ORIGINAL else (2 * x - low - high) / (high - low)
        return np.column_stack([u, 2 * u**2 - 1 if form is Form.STABLE else u**2])

    return Polynomial(POWERS, (Span(name, low, high),), 2, True, False, True), terms


def spline(name, low, high):
    def terms(table, form):
        return BSpline(KNOTS, np.eye(5)[:, 1:], 3)((table[name].values - low) / (high - low))

    return Splines(Span(name, low, high), 1, 3, 1), terms


def category(name, levels):
    def terms(table, form):
        return np.eye(len(levels))[table[name].values.astype(int), 1:]

    return Indicators(name, levels, tuple(range(len(levels)))), terms


FACTORS = {
    "number": (Linear((Span("w", 0.5, 3),)), lambda table, form: table["w"].values[:, None]),
    "typed": (parse("log(w)", ["w"]), lambda table, form: np.log(table["w"].values[:, None])),
    "category": category("kind", LEVELS),
    "sides": category("side", SIDES),
    "polynomial": powers("x", 1, 3),
    "years": powers("year", 1960, 2020),
    "spline": spline("w", 0.5, 3),
    "bends": spline("x", 1, 3),
}
PAIRS = [
    ("category", "number"),
    ("number", "category"),
    ("category", "sides"),
    ("polynomial", "spline"),
    ("spline", "polynomial"),
    ("years", "polynomial"),
    ("years", "typed"),
    ("sides", "years"),
]
every_pair = pytest.mark.parametrize("pair", PAIRS, ids=" by ".join)


def design_of(pair):
    outer, inner = (FACTORS[name][0] for name in pair)
    return Design((outer, inner, Product(outer, inner)))


def matrix_of(pair, form, table=NEW_ROWS):
    A, B = (FACTORS[name][1](table, form) for name in pair)
    products = np.einsum("ri,rj->rij", A, B).reshape(table.rows, -1)
    return np.column_stack([np.ones(table.rows), A, B, products])


@pytest.fixture
def fit_of(monkeypatch):
    """Nothing but the building of the design needs to know of the product."""

    def fit(pair, **choice):
        design = design_of(pair)
        monkeypatch.setattr(reduced_design, "build_design", lambda *_: design)
        inputs = tuple(block.inputs_of(0)[0] for block in design.blocks[:2])
        return fitted(OLD_ROWS, inputs=inputs, **choice)

    monkeypatch.setattr(readers, "NEW", NEW_ROWS)
    monkeypatch.setattr(readers, "cells", partial(cells, NEW_ROWS))
    return fit


def ridge_by_numpy(pair, lam):
    X, new = (matrix_of(pair, Form.PENALIZED, table) for table in (OLD_ROWS, NEW_ROWS))
    stacked = np.vstack([X, np.sqrt(lam) * np.diag(X.std(axis=0))])
    return new @ np.linalg.lstsq(stacked, np.append(OLD_ROWS[TARGET].values, 0 * X[0]))[0]


def test_names_and_inputs():
    design = design_of(("sides", "polynomial"))
    assert design.names[4:] == (
        "x*side=middle",
        "x^2*side=middle",
        "x*side=right",
        "x^2*side=right",
    )
    assert design.labels[-1] == "x²·side=right"
    assert design.terms_using("side") == [0, 1, 4, 5, 6, 7]
    assert design.terms_using("x") == [2, 3, 4, 5, 6, 7]
    sets = [(terms.positions.tolist(), terms.shared) for terms in design.level_terms]
    assert sets == [([0, 1], None), ([4, 6], 2), ([5, 7], 3)]


@every_pair
def test_the_columns(pair):
    design, expected = design_of(pair), matrix_of(pair, Form.STABLE)
    close(design.evaluate(COLUMNS, NEW.rows), expected[:, 1:])
    close(design.evaluate_precisely(COLUMNS, NEW.rows).high.T, expected)


def test_precise_products_keep_the_digits_that_a_float_loses():
    x, w = (Linear((Span(name, 0, 2),)) for name in "xw")
    columns = {"x": np.array([1 + 2.0**-40]), "w": np.array([1 - 2.0**-40])}
    product = Product(x, w).evaluate_precisely(columns)
    assert (product.high.item(), product.low.item()) == (1, -(2.0**-80))


@every_pair
def test_every_form_is_the_same_curve(pair):
    design = design_of(pair)
    stable = np.random.default_rng(0).normal(size=1 + len(design.names))
    curve = matrix_of(pair, Form.STABLE) @ stable
    for first, second in permutations(Form, 2):
        start = design.convert(Doubles.of(stable), Form.STABLE, first)
        close(matrix_of(pair, second) @ design.convert(Doubles.of(start), first, second), curve)


def test_a_product_of_products_converts():
    side, inner = FACTORS["sides"][0], design_of(("years", "polynomial"))
    design = Design((side, *inner.blocks, Product(side, Joined(inner.blocks))))
    stable = np.random.default_rng(0).normal(size=1 + len(design.names))
    original = design.convert(Doubles.of(stable), Form.STABLE, Form.ORIGINAL)
    A, B = FACTORS["sides"][1](NEW_ROWS, None), matrix_of(("years", "polynomial"), Form.ORIGINAL)
    X = np.column_stack([B[:, 0], A, B[:, 1:], A[:, :1] * B[:, 1:], A[:, 1:] * B[:, 1:]])
    close(X @ original, stable[0] + design.evaluate(COLUMNS, NEW.rows) @ stable[1:])


def test_a_product_without_the_margin_that_it_needs_is_refused():
    _, inner, product = design_of(("category", "polynomial")).blocks
    with pytest.raises(ValueError, match="factors"):
        Design((inner, product)).to_stable  # noqa: B018


@pytest.mark.parametrize(
    "pair",
    [("category", "spline"), ("polynomial", "spline"), ("spline", "sides"), ("bends", "spline")],
)
def test_roughness_is_the_integral_over_each_curve(pair):
    design = design_of(pair)
    b = np.random.default_rng(1).normal(size=len(design.names))
    (_, first), (_, second), (product, flat) = design.split(b)
    u, expected = (np.arange(20_000) + 0.5) / 20_000, 0.0
    grid = flat.reshape(len(first), len(second))
    for block, other, shared, rows in (
        (product.inner, product.outer, second, grid),
        (product.outer, product.inner, first, grid.T),
    ):
        if isinstance(block, Splines):
            for curve in (shared, *(rows + shared if isinstance(other, Indicators) else rows)):
                expected += np.mean(BSpline(KNOTS, np.append(0, curve), 3)(u, 2) ** 2)
    root = design.roughness.root
    assert np.sum((root @ b[design.roughness.terms]) ** 2) == pytest.approx(expected, rel=1e-7)
    assert np.linalg.matrix_rank(root) == len(root)


@every_pair
@pytest.mark.parametrize("cancellation", [1e3, 0.0], ids=["as usual", "centred"])
def test_the_fit_and_its_equations(pair, cancellation, fit_of, monkeypatch):
    monkeypatch.setitem(equation.__globals__, "_MOST_CANCELLATION", cancellation)
    fit, expected = fit_of(pair, penalty="ridge", lam=0.3), ridge_by_numpy(pair, 0.3)
    close(fit.predict(COLUMNS, NEW.rows), expected)
    for form, read in readers.READERS.items():
        close(read(equation(fit, form), fit), expected)


@every_pair
def test_python_scripts(pair, fit_of, tmp_path):
    script = python_script(fit_of(pair, penalty="ridge", lam=0.3))
    close(
        readers.run_python(script, tmp_path)["predict"](cells(NEW_ROWS)), ridge_by_numpy(pair, 0.3)
    )


def test_r_scripts(fit_of, tmp_path):
    scripts = [r_script(fit_of(pair, penalty="ridge", lam=0.3)) for pair in PAIRS]
    for pair, (_, predicted) in zip(PAIRS, readers.run_r(scripts, tmp_path), strict=True):
        close(predicted, ridge_by_numpy(pair, 0.3))


@pytest.mark.parametrize("choice", [{}, {"intercept": False}, {"penalty": "pooling", "lam": 1.0}])
def test_each_group_uses_only_its_own_terms_and_the_shared_ones(choice):
    design = fitted(inputs=("x",), basis="poly", by="kind", adjust=("w",), **choice).design
    terms = design.evaluate(COLUMNS, NEW.rows)
    for code, row in zip(design.groups.offsets.codes, design.groups.positions, strict=True):
        positions = row[row != NO_TERM].tolist()
        used = np.flatnonzero(terms[COLUMNS["kind"] == code].any(axis=0)).tolist()
        assert used == [*design.shared, *positions]
        assert all(design.group_of(j) == code for j in positions)
    assert design.group_of(0) is None
