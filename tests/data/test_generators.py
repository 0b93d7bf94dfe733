from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from regviz.base.errors import RegvizError
from regviz.data.generators import (
    CURVES,
    CUSTOM,
    INTERACTION,
    SPARSE,
    Generator,
    generate,
    noise_variance,
)


@pytest.mark.parametrize("name", [*CURVES, SPARSE])
def test_raising_n_adds_rows_and_keeps_the_test_draws(name):
    few, more = (generate(Generator(name, n, 0.3))[0] for n in (10, 25))
    for a, b in zip(few.columns, more.columns, strict=True):
        np.testing.assert_array_equal(a.values[:10], b.values[:10])
        np.testing.assert_array_equal(a.values[10:], b.values[25:])


@pytest.mark.parametrize("name", CURVES)
def test_noise_scales_the_same_draws_about_the_true_curve(name):
    (quiet, truth), (loud, _) = (generate(Generator(name, 50, noise)) for noise in (0.1, 0.4))
    true = truth.curve(quiet["x"].values)
    np.testing.assert_allclose(loud["y"].values - true, 4 * (quiet["y"].values - true), atol=1e-12)
    assert np.std(loud["y"].values - true) == pytest.approx(0.4, rel=0.1)


def test_sparse_inputs_have_the_correlation_asked_for():
    spec = Generator(SPARSE, 4000, 0.0, p=4, k=2, correlation=0.6)
    table, truth = generate(spec)
    X = np.array([table[f"x{j}"].values for j in range(1, 5)])
    np.testing.assert_allclose(np.cov(X), 0.6 + 0.4 * np.eye(4), atol=0.06)
    np.testing.assert_allclose(table["y"].values, list(truth.coefficients.values()) @ X[:2])
    assert generate(replace(spec, seed=1))[0]["y"].values[0] != table["y"].values[0]


def custom(**fields):
    spec = Generator(CUSTOM, 20_000, 0.5, **{"truth": "2*x - x^2", "low": -1, "high": 3} | fields)
    table, truth = generate(spec)
    x = table["x"].values
    return spec, truth, x, table["y"].values - (2 * x - x**2)


@pytest.mark.parametrize(
    ("kind", "law"),
    [
        ("gaussian", stats.norm(scale=0.5)),
        ("laplace", stats.laplace(scale=0.5 / np.sqrt(2))),
        ("t", stats.t(3, scale=0.5 / np.sqrt(3))),
    ],
)
def test_each_kind_of_noise_has_its_distribution_and_the_sd_asked_for(kind, law):
    _, _, x, noise = custom(noise_kind=kind)
    assert law.std() == pytest.approx(0.5)
    assert stats.kstest(noise, law.cdf).pvalue > 0.01
    assert stats.kstest(x, stats.uniform(-1, 4).cdf).pvalue > 0.01


def test_outliers_move_their_share_of_the_rows_and_count_in_the_variance():
    plain, few = custom()[3], custom(outliers=0.05)[3]
    spec, truth, _, many = custom(outliers=0.2)
    moved = ~np.isclose(many, plain)
    assert moved.mean() == pytest.approx(0.2, abs=0.01)
    assert (np.abs(np.abs(many - plain)[moved] - 4) <= 1).all()
    assert moved[~np.isclose(few, plain)].all()
    assert noise_variance(spec, truth) == pytest.approx(np.mean(many**2), rel=0.04)


@pytest.mark.parametrize(
    ("text", "coefficients"),
    [
        ("(x - 1)^3 / 2", {"x": 1.5, "x^2": -1.5, "x^3": 0.5}),
        ("-x*sqrt(4) + 7", {"x": -2.0}),
        ("3", {}),
        ("sin(x)", {}),
        ("x^2.5", {}),
        ("(x^40)^40", {}),
    ],
)
def test_a_typed_polynomial_knows_its_coefficients(text, coefficients):
    assert generate(Generator(CUSTOM, 5, 0.1, truth=text))[1].coefficients == coefficients


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"truth": "log(x)"}, "no value at x = -"),
        ({"truth": "z + 1"}, "“z”"),
        ({"truth": ""}, "true function"),
        ({"low": 3}, "below the high end"),
        ({"outliers": 1.5}, "from 0 to 1"),
    ],
)
def test_a_truth_that_cannot_be_drawn_is_refused(fields, cause):
    with pytest.raises(RegvizError, match=cause):
        custom(**fields)


def test_the_interaction_is_a_product():
    table, _ = generate(Generator(INTERACTION, 10, 0.0, p=2))
    a, b = table["x1"].values, table["x2"].values
    np.testing.assert_allclose(table["y"].values, a + 0.5 * b + 1.5 * a * b, atol=1e-14)
