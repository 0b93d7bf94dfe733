import numpy as np
import pytest
from numpy.polynomial import chebyshev, legendre
from sklearn.preprocessing import PolynomialFeatures, SplineTransformer

import regviz
from regviz.features.building import build_design
from regviz.features.spec import Features, Span

X = np.linspace(2, 10, 41)
U = (X - 6) / 4


def terms(**options):
    design = build_design(Features(("x",), **options), [Span("x", 2, 10)], [])
    return design.evaluate({"x": X}, len(X))


def test_labels_keep_the_whole_name_of_each_of_several_inputs():
    names = ("dose(None)", "dose")
    design = build_design(Features(names), [Span(name, 0, 1) for name in names], [])
    assert design.labels == names


def test_orthogonal_polynomials_match_numpy():
    np.testing.assert_allclose(
        terms(basis="chebyshev", degree=9), chebyshev.chebvander(U, 9)[:, 1:], atol=1e-14
    )
    np.testing.assert_allclose(
        terms(basis="legendre", degree=9), legendre.legvander(U, 9)[:, 1:], atol=1e-14
    )


@pytest.mark.parametrize("degree", [1, 3])
def test_splines_span_what_scikit_learns_do(degree):
    ours = np.column_stack([np.ones(41), terms(basis="spline", count=4, spline_degree=degree)])
    theirs = SplineTransformer(6, degree).fit_transform(X[:, None])
    assert ours.shape == theirs.shape
    np.testing.assert_allclose(ours @ np.linalg.lstsq(ours, theirs)[0], theirs, atol=1e-12)


def test_gaussians_are_a_share_of_the_range_wide():
    expected = np.exp(-0.5 * ((X[:, None] - [2, 6, 10]) / 0.8) ** 2)
    np.testing.assert_allclose(terms(basis="rbf", count=3, width=0.1), expected, rtol=1e-12)


def test_a_harmonic_sampled_only_at_its_zeros_is_constant():
    month = np.arange(24_000.0, 24_060)
    y = np.cos(2 * np.pi * month / 12) + np.random.default_rng(0).normal(0, 0.1, 60)
    fit = regviz.fit({"t": month, "y": y}, "y", basis="fourier", count=6, period=12)
    by_name = dict(zip(fit.terms, fit.coefficients, strict=True))
    assert by_name["sin6(t)"] == 0
    assert by_name["cos1(t)"] == pytest.approx(1, abs=0.05)


def test_several_inputs_are_ordered_by_degree_and_expand_correctly():
    rng = np.random.default_rng(0)
    data = {"x": rng.uniform(5, 9, 60), "z": rng.uniform(-3, 1, 60), "y": rng.normal(size=60)}
    fit = regviz.fit(data, "y", basis="poly", degree=3, penalty="lasso", lam=0.3)
    assert fit.terms[:5] == ["x", "z", "x^2", "x*z", "z^2"]
    raw = PolynomialFeatures(3, include_bias=False).fit_transform(
        np.column_stack([data["x"], data["z"]])
    )
    np.testing.assert_allclose(fit.intercept + raw @ fit.coefficients, fit.fitted, atol=1e-11)
    additive = regviz.fit(data, "y", basis="poly", degree=2, interactions=False)
    assert additive.terms == ["x", "z", "x^2", "z^2"]
