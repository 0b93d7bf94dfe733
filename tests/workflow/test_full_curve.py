"""A curve that is typed in full means as a flag or keyword what it means in the window."""

import numpy as np
import pytest
from scipy.optimize import curve_fit

import regviz

X = np.linspace(1, 10, 60)
Y = 3 + 5 * np.exp(-0.4 * X) + 0.1 * np.random.default_rng(0).standard_normal(60)
DATA = {"x": X, "y": Y}


@pytest.mark.parametrize("more", [{}, {"intercept": False}, {"start": ["A=4", "k=1"]}], ids=str)
def test_the_coefficient_and_the_intercept_replace_their_names(more):
    fit = regviz.fit(DATA, "y", terms="A*exp(-k*x) + c", parameters=["A", "k", "c"], **more)
    wanted, covariance = curve_fit(lambda x, A, k, c: A * np.exp(-k * x) + c, X, Y, [5, 0.4, 3])
    assert (fit.terms, list(fit.parameters)) == (["exp(-k*x)"], ["k"])
    assert [*fit.coefficients, fit.parameters["k"], fit.intercept] == pytest.approx(wanted, 1e-5)
    errors = [*fit.std_errors, fit.parameter_std_errors["k"], fit.intercept_std_error]
    assert errors == pytest.approx(np.sqrt(np.diag(covariance)), 1e-4)
    assert any("take the place of “A” and “c”" in note for note in fit.notes)


@pytest.mark.parametrize(
    ("terms", "parameters"),
    [(["A*exp(-k*x)"], ["A=2", "k"]), (["k*x", "exp(-k*x)"], ["k"])],
    ids=["held", "used by another term"],
)
def test_a_name_with_another_use_stays(terms, parameters):
    assert regviz.fit(DATA, "y", terms=terms, parameters=parameters).terms == terms


@pytest.mark.parametrize(("term", "cause"), [("A*", "“A\\*”: it ends"), ("A", "only a constant")])
def test_a_mistake_is_refused_as_it_was_typed(term, cause):
    with pytest.raises(regviz.RegvizError, match=cause):
        regviz.fit(DATA, "y", terms=term, parameters="A")
