"""Least squares against arithmetic of a hundred digits or more."""

import json
from pathlib import Path

import mpmath as mp
import numpy as np
import pytest

import regviz


def exact(columns, y, weights=None):
    """Coefficients and their standard errors."""
    with mp.workdps(250):
        roots = [
            mp.sqrt(mp.mpf(float(w))) for w in (np.ones(len(y)) if weights is None else weights)
        ]
        A = mp.matrix([[column[i] * r for column in columns] for i, r in enumerate(roots)])
        b = mp.matrix([mp.mpf(float(v)) * r for v, r in zip(y, roots, strict=True)])
        inverse = (A.T * A) ** -1
        beta = inverse * (A.T * b)
        rss = mp.norm(b - A * beta) ** 2
        errors = [mp.sqrt(inverse[j, j] * rss / (A.rows - A.cols)) for j in range(A.cols)]
        return np.array(list(beta), float), np.array(errors, float), float(rss)


def powers(x, degrees):
    with mp.workdps(250):
        return [[mp.mpf(float(v)) ** k for v in x] for k in degrees]


@pytest.mark.parametrize("basis", ["poly", "chebyshev", "legendre"])
@pytest.mark.parametrize(
    ("low", "high", "degree"), [(1980, 2024, 8), (-9, -3, 10), (0, 1e-6, 5), (2, 58, 30)]
)
def test_polynomials_keep_thirteen_digits_in_original_units(basis, low, high, degree):
    rng = np.random.default_rng(degree)
    x = rng.uniform(low, high, 90)
    y = np.sin(6 * (x - low) / (high - low)) + rng.normal(0, 0.3, 90)
    beta, errors, rss = exact(powers(x, range(degree + 1)), y)
    fit = regviz.fit({"x": x, "y": y}, "y", basis=basis, degree=degree)
    np.testing.assert_allclose([fit.intercept, *fit.coefficients], beta, rtol=1e-13)
    np.testing.assert_allclose([fit.intercept_std_error, *fit.std_errors], errors, rtol=1e-8)
    assert fit.rss == pytest.approx(rss, rel=1e-13)
    assert fit.optimal


def test_degree_forty_has_full_rank():
    x = np.linspace(0, 1, 150)
    y = np.random.default_rng(0).normal(size=150)
    fit = regviz.fit({"x": x, "y": y}, "y", basis="poly", degree=40)
    assert fit.rank == 40
    assert fit.rss == pytest.approx(exact(powers(x, range(41)), y)[2], rel=1e-12)


def test_raw_inputs_do_not_spoil_least_squares_on_years():
    x, y = np.arange(1980.0, 2025), np.random.default_rng(1).normal(size=45)
    fit = regviz.fit({"x": x, "y": y}, "y", basis="poly", degree=6, raw_inputs=True)
    np.testing.assert_allclose(fit.coefficients, exact(powers(x, range(7)), y)[0][1:], rtol=1e-13)


@pytest.mark.parametrize("basis", ["poly", "chebyshev"])
def test_a_polynomial_without_intercept_passes_through_the_origin(basis):
    rng = np.random.default_rng(2)
    x, y, w = rng.uniform(3, 9, 30), rng.normal(size=30), rng.uniform(0.5, 2, 30)
    beta, errors, _ = exact(powers(x, range(1, 5)), y, w)
    fit = regviz.fit(
        {"x": x, "y": y, "w": w}, "y", basis=basis, degree=4, intercept=False, weights="w"
    )
    np.testing.assert_allclose(fit.coefficients, beta, rtol=1e-13)
    np.testing.assert_allclose(fit.std_errors, errors, rtol=1e-9)
    assert fit.intercept == 0
    assert fit.predict({"x": [0.0]})[0] == 0


@pytest.mark.parametrize(("n", "degree"), [(5, 12), (15, 30), (24, 30)])
def test_more_terms_than_rows_interpolates_with_the_least_norm(n, degree):
    rng = np.random.default_rng(n)
    x, y = np.append([-1, 1], rng.uniform(-1, 1, n - 2)), rng.normal(size=n)
    fit = regviz.fit({"x": x, "y": y}, "y", basis="poly", degree=degree)
    with mp.workdps(250):
        centred = [[v - mp.fsum(c) / n for v in c] for c in powers(x, range(1, degree + 1))]
        # The centred rows sum to zero, so the last is implied by the others.
        Z = mp.matrix([[c[i] / (mp.norm(c) / mp.sqrt(n)) for c in centred] for i in range(n - 1)])
        target = mp.matrix([mp.mpf(v) - mp.fsum(y.tolist()) / n for v in y[:-1]])
        shortest = np.array(list(Z.T * mp.lu_solve(Z * Z.T, target)), float)
    np.testing.assert_allclose(fit.fitted, y, atol=1e-9)
    assert np.linalg.norm(fit.scaled_coefficients - shortest) < 1e-5 * np.linalg.norm(shortest)
    assert fit.rank == n - 1
    assert any("minimum-norm" in note for note in fit.notes)


@pytest.mark.parametrize("seed", [1, 2])
def test_the_least_norm_is_given_up_where_it_would_spoil_the_fit(seed):
    x, y = np.random.default_rng(seed).normal(size=(2, 30))
    fit = regviz.fit({"x": x, "y": y}, "y", basis="poly", degree=40)
    # The crowded inputs take huge coefficients to interpolate, which leaves few digits.
    np.testing.assert_allclose(fit.predict({"x": x}), y, atol=0.01)
    assert fit.optimal
    assert any("well-conditioned basis" in note for note in fit.notes)


def test_the_curve_of_a_numerically_singular_fit_has_the_reported_rss():
    x, y = np.arange(1980.0, 2025), 100 + np.random.default_rng(0).normal(size=45)
    fit = regviz.fit({"x": x, "y": y}, "y", basis="poly", degree=12, intercept=False)
    assert fit.rank < 12
    assert np.square(fit.predict({"x": x}) - y).sum() == pytest.approx(fit.rss, rel=1e-3)


def test_unstandardised_ridge_keeps_columns_of_every_size():
    rng = np.random.default_rng(3)
    X = rng.normal(size=(30, 4)) * [1e14, 1, 1e-9, 1e5]
    y = X @ [1e-14, 1, 1e9, 1e-5] + rng.normal(size=30)
    data = {f"x{j}": X[:, j] for j in range(4)} | {"y": y}
    fit = regviz.fit(data, "y", penalty="ridge", lam=1e-17, standardize=False, intercept=False)
    with mp.workdps(120):
        A = mp.matrix(X.tolist())
        beta = mp.lu_solve(A.T * A + mp.mpf(1e-17) * mp.eye(4), A.T * mp.matrix(y.tolist()))
    np.testing.assert_allclose(fit.coefficients, np.array(list(beta), float), rtol=1e-11)
    assert fit.optimal


def test_a_sum_of_columns_is_dependent_despite_its_rounding():
    rng = np.random.default_rng(4)
    a, b = 1e6 + rng.normal(size=(2, 50))
    fit = regviz.fit({"a": a, "b": b, "total": a + b, "y": a + rng.normal(size=50)}, "y")
    assert fit.rank == 2
    assert np.abs(fit.coefficients).max() < 2


NIST = [
    "Norris",
    "Pontius",
    "NoInt1",
    "NoInt2",
    "Filip",
    "Longley",
    *(f"Wampler{k}" for k in range(1, 6)),
]


@pytest.mark.parametrize("name", NIST)
def test_certified_values_to_thirteen_digits(name, public_data, capsys):
    from regviz.cli.main import main

    cases = json.loads((public_data.parent / "cases" / "certified.json").read_text())
    case = next(case for case in cases if case["name"] == name)
    verb, file, *flags = case["args"]
    assert main([verb, str(public_data / "nist" / Path(file).name), *flags, "--json"]) == 0
    record = json.loads(capsys.readouterr().out)
    for expected in case["expect"]:
        np.testing.assert_allclose(
            record[expected["key"]],
            expected["value"],
            rtol=1e-13 if expected["key"] != "std_errors" else 1e-10,
        )


def test_unstandardised_ridge_passes_its_check_on_mildly_graded_columns(public_data):
    table = regviz.read_table(public_data / "classic" / "penguins.csv")
    assert regviz.fit(table, "bill_depth_mm", penalty="ridge", lam=1e-8, standardize=False).optimal


def test_a_fit_whose_errors_are_blurred_by_rounding_says_so():
    blurred = 0
    for seed in range(40):
        x, y = np.random.default_rng(seed).normal(size=(2, 30))
        for degree in (5, 30, 40):
            fit = regviz.fit({"x": x, "y": y}, "y", basis="legendre", degree=degree)
            noted = any("rounding" in note for note in fit.notes)
            gap = abs(np.linalg.norm(fit.predict({"x": x}) - y) - np.sqrt(fit.rss))
            if gap > 1e-3 * np.linalg.norm(y):
                blurred += 1
                assert noted, (seed, degree)
            assert not (noted and degree == 5)
    assert blurred
