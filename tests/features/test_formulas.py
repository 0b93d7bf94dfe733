import contextlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regviz.data.formula_parser import FUNCTIONS, FormulaError, quote
from regviz.features.formulas import parse

COLUMNS = {"a": np.array([2.0]), "b": np.array([3.0]), "wind speed": np.array([5.0])}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("a*log(b)", 2 * np.log(3)),
        ("-a^2", -4),
        ("a^-1", 0.5),
        ("a^b^2", 512),
        ("a**b", 8),
        ("12/a/b", 2),
        ("b-a-1", 0),
        ('sin(pi/a) + "wind speed" * `wind speed`', 26),
        ("1e1*a+.5", 20.5),
        ("+".join("a" * 490), 980),
    ],
    ids=lambda value: str(value)[:20],
)
def test_values(text, value):
    assert parse(text, COLUMNS).evaluate(COLUMNS)[0, 0] == pytest.approx(value)


@pytest.mark.parametrize(
    ("text", "marked", "words"),
    [
        ('open("a")', "open", "not a function"),
        ("__import__('os')", "__import__", "not a function"),
        ("a.real", "a.real", "no column"),
        ("2a", "a", "operator"),
        ("sin(a", "(", "never closed"),
        ("a + wind", "wind", "quotes"),
        ("a;b", ";", "does not belong"),
        ("a +", "", "ends"),
        ("2*pi", "2*pi", "constant"),
        ("(" * 60 + "a" + ")" * 60, "(", "50 levels"),
        ("a+" * 500 + "a", "a", "1,000 characters"),
    ],
    ids=lambda value: value[:20],
)
def test_mistakes_are_marked(text, marked, words):
    with pytest.raises(FormulaError, match=words) as caught:
        parse(text, COLUMNS)
    assert text[caught.value.start : caught.value.end] == marked


@given(st.text(min_size=1))
def test_any_name_can_be_quoted(name):
    assert parse(f"2*{quote(name)}", [name]).inputs == (name,)


@settings(max_examples=600)
@given(
    st.lists(
        st.sampled_from([*"ab()+-*/^\"'`. 1e²٣", "pi", "1e999", *FUNCTIONS]) | st.characters(),
        max_size=12,
    )
)
def test_fuzzed_text_is_a_formula_or_a_clear_mistake(pieces):
    with contextlib.suppress(FormulaError):
        assert parse("".join(pieces), COLUMNS).evaluate(COLUMNS).shape == (1, 1)
