"""Totals and codes for a missing value are left out of a fit. Real far values are not."""

import numpy as np
import pytest

import regviz

RNG = np.random.default_rng(0)
X, NOISE = RNG.uniform(1, 9, 24).round(1), RNG.normal(0, 1, 24).round(1)
Y = 20 + 2 * X + NOISE
NAMES = [f"shop {i}" for i in range(24)]


def assert_line(fit, x=X, y=Y):
    assert (fit.rows_used, *fit.coefficients) == pytest.approx((len(x), np.polyfit(x, y, 1)[0]))
    assert not [text for text in fit.warnings if "may hold" in text]


@pytest.mark.parametrize(
    "summaries",
    [
        {"Total": np.sum},
        {"everything": np.sum},
        {"Mean": np.mean, "SD": lambda v: v.std(ddof=1), "Max": np.max},
        {"Total": np.sum, "Average": np.mean},
    ],
)
def test_summaries_below_the_rows_are_left_out(summaries):
    x, y = (np.append(v, [round(find(v), 2) for find in summaries.values()]) for v in (X, Y))
    data = {"shop": [*NAMES, *summaries], "x": x, "y": y}
    assert_line(regviz.fit(data, "y", "x"))
    assert_line(regviz.fit(data, "y", "x", keep_all=True), x, y)


def test_subtotals_are_left_out_unless_the_filter_asks_for_them():
    x, y = (np.column_stack([v.reshape(8, 3), v.reshape(8, 3).sum(1)]).ravel() for v in (X, Y))
    data = {"year": np.arange(32) // 4, "part": ["a", "b", "c", "Total"] * 8, "x": x, "y": y}
    assert_line(regviz.fit(data, "y", "x"))
    assert_line(regviz.fit(data, "y", "x", where='part == "Total"'), x[3::4], y[3::4])


def test_a_label_that_does_not_add_up_is_fitted():
    assert_line(regviz.fit({"kind": ["free", "total"] * 12, "x": X, "y": Y}, "y", "x"))
    fit = regviz.fit({"firm": [*NAMES[1:], "Total"], "x": X, "y": Y}, "y", "x")
    assert fit.rows_used == 24 and "may hold totals" in fit.warnings[0]


@pytest.mark.parametrize("codes", [[-999], [9999], [-200] * 3, [-200] * 2, [-9999, -99], [1e30]])
@pytest.mark.parametrize("column", ["x", "y"])
def test_a_code_is_left_out_only_where_its_column_is_used(codes, column):
    data, count = {"x": X, "y": Y, "other": np.append(X[:-1], -999)}, len(codes)
    data[column] = np.append(codes, data[column][count:])
    fit = regviz.fit(data, "y", "x")
    assert_line(fit, X[count:], Y[count:])
    assert fit.rows_dropped == count and not fit.warnings


@pytest.mark.parametrize(
    "x",
    [
        np.append(np.arange(18) % 8 + 1, [24] * 6),
        np.append(X[:-3], [40] * 3),
        np.append(np.linspace(-150, 90, 23), -99),
        np.repeat([1, 10, 100, 1000], 6),
    ],
)
def test_a_real_far_value_gets_no_message(x):
    fit = regviz.fit({"x": x, "y": Y}, "y")
    assert fit.rows_used == 24 and "missing" not in " ".join(fit.notes)


def test_a_price_of_999_is_fitted_with_a_warning():
    fit = regviz.fit({"price": np.append(np.linspace(50, 420, 23), 999), "y": Y}, "y")
    assert fit.rows_used == 24 and "999 in “price”" in fit.warnings[0]
