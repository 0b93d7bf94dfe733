"""Several polynomial blocks in one design share the constant. The reference is exact arithmetic."""

from dataclasses import replace
from fractions import Fraction
from itertools import permutations

import numpy as np
import pytest

from regviz.base.doubles import Doubles
from regviz.export.equations.equation import equation
from regviz.export.scripts.python_script import python_script
from regviz.features.bases.catalog import BASES
from regviz.features.block import Form
from regviz.features.design import Design
from regviz.features.formulas import parse
from regviz.features.spec import Features, Span
from tests.export.models import ODD, PENALTIES, cells, expected, fitted
from tests.export.readers import READERS, run_python

SPANS = (Span("a", 1950, 2020), Span("b", -3, 8), Span("c", 100, 103))
CUBICS = {
    "poly": lambda u: [u, u**2, u**3],
    "chebyshev": lambda u: [u, 2 * u**2 - 1, 4 * u**3 - 3 * u],
    "legendre": lambda u: [u, (3 * u**2 - 1) / 2, (5 * u**3 - 3 * u) / 2],
}
exact = np.vectorize(Fraction, otypes=[object])
# As many points as terms, so that two curves that agree on them have the same coefficients.
POINTS = exact(np.random.default_rng(0).integers(-50, 50, (11, 4)).astype(float))


def one_block_each(features, spans):
    pairs = zip(CUBICS, spans, strict=False)
    return [block for name, span in pairs for block in BASES[name].build(features, [span])]


def three_cubics(intercept=True):
    """With a typed term between them, which no conversion may change."""
    first, *others = one_block_each(Features(degree=3, intercept=intercept), SPANS)
    return Design((first, parse("d", ["d"]), *others))


def exact_terms(point, form, intercept):
    terms = [Fraction(1)]
    for name, span, x in zip(CUBICS, SPANS, point, strict=False):
        cubic = CUBICS["chebyshev" if (name, form) == ("poly", Form.STABLE) else name]
        if form is Form.ORIGINAL:
            terms += CUBICS["poly"](x)
        elif intercept:
            terms += cubic((2 * x - span.low - span.high) / (span.high - span.low))
        else:
            terms += list(np.subtract(cubic(x / span.high), cubic(Fraction(0))))
    return [*terms[:4], point[3], *terms[4:]]


def exact_conversion(source, target, intercept=True):
    """Solves (target terms)·C = (source terms) by Gauss–Jordan elimination."""
    rows = [exact_terms(p, target, intercept) + exact_terms(p, source, intercept) for p in POINTS]
    matrix = np.array(rows)
    for k in range(len(matrix)):
        pivot = matrix[k] / matrix[k, k]
        matrix = matrix - np.outer(matrix[:, k], pivot)
        matrix[k] = pivot
    return matrix[:, len(matrix) :]


@pytest.mark.parametrize("intercept", [True, False])
def test_to_stable_holds_every_block(intercept):
    wanted = exact_conversion(Form.PENALIZED, Form.STABLE, intercept).astype(float)
    np.testing.assert_array_equal(three_cubics(intercept).to_stable, wanted[:, 1:])


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize(("source", "target"), list(permutations(Form, 2)))
def test_conversions_are_correctly_rounded(source, target, intercept):
    design, wanted = three_cubics(intercept), exact_conversion(source, target, intercept)
    start = np.random.default_rng(1).normal(size=11)
    found = design.convert(Doubles.of(start), source, target)
    np.testing.assert_array_equal(found, (wanted @ exact(start)).astype(float))
    found = design.convert_columns(np.eye(11), source, target)
    np.testing.assert_array_equal(found, wanted.astype(float))


def test_the_constant_is_right_when_the_blocks_cancel_each_other():
    row = exact_conversion(Form.STABLE, Form.ORIGINAL)[0]
    start = np.zeros(11)
    start[3], start[10] = 1.0, float(-row[3] / row[10])
    wanted = float(row @ exact(start))
    assert 0 < abs(wanted) < 1e-15 * abs(row[3])
    found = three_cubics().convert(Doubles.of(start), Form.STABLE, Form.ORIGINAL)
    assert found[0] == pytest.approx(wanted, rel=1e-12, abs=0)


@pytest.mark.parametrize("penalty", ["none", "ridge"])
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("inputs", [("x", "kind", ODD), ("year", "x", "w")])
def test_the_equation_and_the_script(inputs, intercept, penalty, monkeypatch, tmp_path):
    basis = replace(BASES["poly"], count=lambda f, n: f.degree * n, build=one_block_each)
    monkeypatch.setitem(BASES, "several", basis)
    degree = 5 if intercept else 2
    fit = fitted(
        inputs=inputs, basis="several", degree=degree, intercept=intercept, **PENALTIES[penalty]
    )
    for form, read in READERS.items():
        tolerance = 1e-9 if form == "spreadsheet" else 1e-11
        found = read(equation(fit, form), fit)
        assert found == pytest.approx(expected(fit), rel=tolerance, abs=tolerance)
    if intercept and "year" in inputs:
        assert "\n  u2 = (w - " in equation(fit, "text")
    predict = run_python(python_script(fit), tmp_path)["predict"]
    assert predict(cells()) == pytest.approx(expected(fit), rel=1e-7, abs=1e-7)
