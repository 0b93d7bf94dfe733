"""A curve that is typed in full becomes terms."""

import pytest

from regviz.features.formulas import unknown_names
from regviz.features.parameters.typed_curve import typed_curve


def read(text):
    return typed_curve(text, unknown_names(text, ["x"]))


@pytest.mark.parametrize(
    ("text", "terms", "coefficients", "intercept"),
    [
        ("A*exp(-k*x) + c", ("exp(-k*x)",), ("A", "c"), True),
        ("-A*exp(-j*x) - exp(-k*x)*B", ("exp(-j*x)", "exp(-k*x)"), ("A", "B"), False),
        ("Vmax*x/(K + x)", ("x/(K + x)",), ("Vmax",), False),
        ("lo + (hi-lo)/(1+(x/m)^h)", ("1/(1+(x/m)^h)",), ("lo", "hi"), True),
        ("a*x^-p", ("x^-p",), ("a",), False),
        ("a*x**p", ("x**p",), ("a",), False),
        ('a*"x + y"*1e-3', ('"x + y"*1e-3',), ("a",), False),
        ("A/w*exp(-x/w)", ("1/w*exp(-x/w)",), ("A",), False),
    ],
)
def test_a_name_that_only_scales_is_a_coefficient(text, terms, coefficients, intercept):
    assert read(text) == (terms, coefficients, intercept)


@pytest.mark.parametrize(
    "text",
    ["exp(-k*x)", "x + x^2", "k*exp(-k*x)", "a*x + a*x^2", "a*exp(-k*x) + 5", "a*x + k*x^k*a"],
)
def test_other_formulas_stay_whole(text):
    assert read(text) == ((text,), (), False)
