"""Filters, and rows that are in time."""

import numpy as np
import pytest
from sklearn.model_selection import TimeSeriesSplit

import regviz
from regviz.data.dates import typed_date
from regviz.data.frames import as_table
from regviz.data.table import Column, Table
from regviz.features.conditions import TRUE, parse_condition
from tests.model.own_data import COLUMNS, ROWS, X, Y, Z, in_r

G, T = COLUMNS["g"], COLUMNS["t"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('g == "b" and x > 4', (G == "b") & (X > 4)),
        ("g = b OR not z <= 0", (G == "b") | (Z > 0)),
        ("g == “c” | g == 'a' & x < 3", (G == "c") | ((G == "a") & (X < 3))),
        ('g not in ("a", "d")', ~np.isin(G, ["a", "d"])),
        ('!(g %in% c("a", "d")) & x > 2', ~np.isin(G, ["a", "d"]) & (X > 2)),
        ("2 < x <= 5", (X > 2) & (X <= 5)),
        ("(x + 1)*2 > log(y) + 9", np.log(Y) + 9 < (X + 1) * 2),
        ("!(x > 5 or (z > 0 and n in [1, 2]))", ~((X > 5) | ((Z > 0) & (COLUMNS["n"] < 3)))),
        ('"x" > 5 and g != "a"', (X > 5) & (G != "a")),
    ],
)
def test_a_filter_fits_the_rows_that_meet_it(text, expected):
    fit = regviz.fit(COLUMNS, "y", "x", where=text, basis="spline", count=1)
    alone = regviz.fit({"y": Y[expected], "x": X[expected]}, "y", "x", basis="spline", count=1)
    assert (fit.rows_used, fit.rows_dropped) == (expected.sum(), 0)
    np.testing.assert_allclose(fit.coefficients, alone.coefficients, rtol=1e-9)


def test_a_missing_value_matters_only_where_it_leaves_the_outcome_unknown():
    z = np.where(np.arange(ROWS) < 20, np.nan, Z)
    fit = regviz.fit(COLUMNS | {"z": z}, "y", "x", where="x > 5 or not z < 0")
    expected = in_r(
        "d$z[1:20] <- NA; k <- d$x > 5 | !(d$z < 0); c(sum(k, na.rm = T), sum(is.na(k)))"
    )
    assert [fit.rows_used, fit.rows_dropped] == expected.tolist()


def test_dates_are_compared_as_dates():
    days = np.array([typed_date(text) for text in ("2019-12-31", "2020-01-01", "2020-06-01")])
    table = Table("t", (Column("day", "date", days),))
    for text in ("day >= 2020-01-01", 'day >= "2020-01-01"', "day >= 2020", "day > 2019-12-31"):
        assert (parse_condition(text, table).evaluate() == TRUE).tolist() == [False, True, True]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('g == "e"', "no row has “e”"),
        ("gg == 1", "Did you mean “g”"),
        ('g > "a"', "no order"),
        ("x", "comparison"),
        ("x > ", "it ends"),
        ("(x > 1", "never closed"),
        ("1 < 2", "no column"),
        ("x > 100", "No rows are left"),
        ('__import__("os").getpid() > 0', "not a function"),
        ("not " * 60 + "x > 1", "50 levels"),
        ("x > 1 and " * 101 + "x > 1", "1,000 characters"),
    ],
)
def test_a_filter_that_cannot_be_used_says_why(text, message):
    with pytest.raises(regviz.RegvizError, match=message):
        regviz.fit(COLUMNS, "y", "x", where=text)


def test_values_in_filtered_rows_are_not_refused():
    table = as_table(COLUMNS | {"y": Y * np.sign(Z), "w": Z})
    fit = regviz.fit(table, "y", "log(z)", weights="w", power=0, where="z > 0")
    assert fit.rows_used == (Z > 0).sum()


@pytest.mark.parametrize(("folds", "held"), [(2, 0), (7, 0), (5, 0.25)])
def test_forward_folds_are_those_of_time_series_split(folds, held):
    fit = regviz.fit(COLUMNS, "y", "x", order="t", cv=folds, test_last=held)
    rows, tested = np.split(np.argsort(T), [ROWS - round(held * ROWS)])

    def errors(train, test):
        line = np.polyfit(X[train], Y[train], 1)
        return (Y[test] - np.polyval(line, X[test])) ** 2

    each = [errors(rows[a], rows[b]) for a, b in TimeSeriesSplit(folds).split(rows)]
    assert fit.cv_mse == pytest.approx(np.concatenate(each).mean(), rel=1e-10)
    assert fit.test_mse == (pytest.approx(errors(rows, tested).mean()) if held else None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"test_last": 0.2}, "needs an order"),
        ({"order": "t", "cv": "loo"}, "cannot follow an order"),
        ({"order": "g"}, "holds words"),
        ({"order": "t", "test_last": 0.2, "test_fraction": 0.2}, "not both"),
    ],
)
def test_an_order_that_cannot_be_used_says_why(options, message):
    with pytest.raises(regviz.RegvizError, match=message):
        regviz.fit(COLUMNS, "y", "x", **options)
