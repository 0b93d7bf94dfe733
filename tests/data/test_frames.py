from datetime import date, datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest

from regviz.base.errors import RegvizError
from regviz.data.frames import as_table

DATA = {
    "x": [1, None, 2.5],
    "group": ["u", "u", None],
    "day": [datetime(2020, 1, 2, 3), None, datetime(2021, 1, 1)],
    "ok": [True, False, True],
}
CELLS = DATA | {"day": ["2020-01-02 03:00", None, "2021-01-01"], "ok": ["true", "false", "true"]}


@pytest.mark.parametrize(
    "make",
    [
        dict,
        pd.DataFrame,
        lambda data: pd.DataFrame(data).convert_dtypes(),
        lambda data: pl.DataFrame(data, strict=False),
        lambda data: pl.LazyFrame(data, strict=False),
    ],
)
def test_every_container_gives_the_same_table(make, cells_of):
    table = as_table(make(DATA))
    assert (cells_of(table), table.notes) == (CELLS, ())
    assert [column.kind for column in table.columns] == ["number", "category", "date", "category"]
    assert as_table(table) is table


def test_arrays_are_copied_into_contiguous_floats():
    matrix = np.arange(6.0).reshape(3, 2)
    table = as_table({"x": matrix[:, 0], "n": np.arange(3, dtype=np.uint8), "r": range(3)})
    matrix[:] = -1
    assert table["x"].values.tolist() == [0, 2, 4]
    for column in table.columns:
        assert column.values.dtype == np.float64
        assert column.values.flags.c_contiguous


def test_special_types(cells_of):
    frame = pd.DataFrame(
        {
            "dose": pd.Categorical([1, 2]),
            "zoned": pd.to_datetime(["2020-01-01 12:00+02:00"] * 2),
            "wait": pd.to_timedelta([1.5, 60], unit="s"),
            "mixed": [1, "?"],
        }
    )
    table = as_table(frame)
    assert cells_of(table) == {
        "dose": ["1", "2"],
        "zoned": ["2020-01-01 10:00"] * 2,
        "wait": [1.5, 60],
        "mixed": [1, None],
    }
    masked = {"m": np.ma.masked_equal([1, 2], 2), "d": np.array([date(2020, 1, 2)] * 2, "M8[D]")}
    assert cells_of(as_table(masked)) == {"m": [1, None], "d": ["2020-01-02"] * 2}


@pytest.mark.parametrize("make", [list, np.array, pd.Series, pd.array, pl.Series])
def test_rounding_long_whole_numbers_is_noted(make):
    table = as_table({"long": make([2**53 + 1, 7]), "exact": make([2**53 - 1, 7])})
    assert table["long"].values.tolist() == [2**53, 7]
    assert table["exact"].values.tolist() == [2**53 - 1, 7]
    assert table.notes == ("Rounded whole numbers of more than 15 digits in “long”.",)


@pytest.mark.parametrize("make", [list, np.ma.array])
def test_times_in_nanoseconds_are_not_taken_for_counts(make, cells_of):
    days = np.array(["2020-01-02", "NaT"], "M8[ns]")
    waits = np.array([1_500_000_000, 60 * 10**9], "m8[ns]")
    table = as_table({"day": make(days), "wait": make(waits)})
    assert cells_of(table) == {"day": ["2020-01-02", None], "wait": [1.5, 60]}


def test_placeholder_dates_are_missing_as_they_are_in_text(cells_of):
    table = as_table(pl.DataFrame({"until": [datetime.max, datetime(2020, 1, 2), datetime.min]}))
    assert cells_of(table) == {"until": [None, "2020-01-02", None]}
    assert ["count as missing in “until”" in note for note in table.notes] == [True]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ([1, 2], "cannot be a list"),
        ({}, "no rows"),
        ({"x": []}, "no rows"),
        ({"x": [1, 2], "y": [1]}, "differ in length"),
        ({"x": np.ones((2, 2))}, "one-dimensional"),
        ({"x": 3}, "one-dimensional"),
        ({"x": np.array([1j])}, "complex"),
        ({"x": [1, np.inf]}, "row 2 has an infinite value in “x”"),
    ],
)
def test_refusals(data, cause):
    with pytest.raises(RegvizError, match=cause):
        as_table(data)
