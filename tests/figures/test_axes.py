from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regviz.data.dates import date_text
from regviz.figures.core import ticks
from regviz.figures.core.axes import Axis
from regviz.figures.core.lines import needed
from regviz.figures.parts.trace import lambda_axis


def value_of(text):
    plain = text.translate(str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789", ","))
    if any(character in text for character in "⁰¹²³⁴⁵⁶⁷⁸⁹"):
        plain = plain.replace("×10", "e") if "×" in plain else plain.replace("10", "1e", 1)
    return float(plain)


@settings(max_examples=300)
@given(
    scale=st.sampled_from(["linear", "integer", "log", "asinh"]),
    low=st.floats(-40, 40),
    width=st.floats(-6, 2),
    size=st.integers(-12, 12),
    room=st.floats(5, 90),
    across=st.booleans(),
)
def test_every_tick_is_in_view_and_says_what_is_there(scale, low, width, size, room, across):
    unit = 10.0**size if scale == "linear" else 1
    low, high = low * unit, (low + 10**width) * unit
    axis = Axis("", low, high, scale, knee=10.0**size)
    for position, text in axis.ticks(low, high, room, across).marks:
        assert axis.at(value_of(text)) == pytest.approx(position, abs=1e-6 * (high - low))
        assert low - 1e-6 * (high - low) <= position <= high + 1e-6 * (high - low)


@pytest.mark.parametrize(
    ("years", "label"),
    [(40, "2030"), (1.5, "Jan 2025"), (0.02, "04 Jul 2024"), (0.003, "02 Jul 12:00")],
)
def test_date_ticks_fall_on_the_calendar(years, label):
    ticks = dict(
        map(reversed, Axis("", scale="date").ticks(2024.5, 2024.5 + years, 70, True).marks)
    )
    assert date_text(ticks[label]) in ("2030-01-01", "2025-01-01", "2024-07-04", "2024-07-02 12:00")


def test_dragging_lambda_stops_at_zero_and_at_the_ends():
    axis = lambda_axis((-4, 2))
    assert [axis.setting_at(at) for at in (-9, -4.1, -1, 7)] == [0, 1e-4, 0.1, 100]


def test_a_thinned_curve_stays_within_a_pixel():
    x = np.linspace(0, 1, 1600)
    y = np.sin(30 * x**3) + np.abs(x - 0.2)
    keep = needed(y, 3.0)
    assert keep.sum() < 300
    assert np.abs(np.interp(x, x[keep], y[keep]) - y).max() < 3.0 / 600


@pytest.mark.parametrize("knee", [1e-9, 1.0, 1e9])
def test_panning_past_the_range_of_a_float_leaves_no_ticks(knee):
    assert not Axis("", scale="asinh", knee=knee).ticks(900, 902, 30, False).marks


def test_short_names_are_thinned_until_they_stand_apart():
    axis = Axis("term", 0.5, 20.5, "integer", names=tuple(f"X{j}" for j in range(1, 21)))
    marks = axis.ticks(0.5, 20.5, 15, across=True).marks
    assert 2 < len(marks) < 10
    assert min(b.position - a.position for a, b in pairwise(marks)) * 15 / 20 > 0.62 * 3


def test_a_few_days_get_several_ticks():
    for days in range(5, 14):
        assert len(ticks.dates(2024.3, 2024.3 + days / 365, 4)) >= 2


@pytest.mark.parametrize("across", [False, True])
def test_an_axis_of_names_with_no_room_has_numbers(across):
    named = Axis("term", 0.5, 3.5, "integer", names=("a", "b", "c"))
    plain = Axis("term", 0.5, 3.5, "integer")
    assert named.ticks(0.5, 3.5, 0.0, across) == plain.ticks(0.5, 3.5, 0.0, across)
