"""A category that declares its levels keeps them, in their order."""

import pandas as pd
import polars as pl
import pytest

import regviz
from regviz.data.frames import as_table

LEVELS = ["low", "mid", "unused", "high"]
DOSES, Y = ["high", "low", "mid"] * 2, [9.0, 1, 4, 11, 3, 6]


def from_parquet(path):
    pl.DataFrame({"d": pl.Series(DOSES, dtype=pl.Enum(LEVELS)), "y": Y}).write_parquet(path / "a")
    return regviz.read_table(path / "a")


@pytest.mark.parametrize(
    "make",
    [
        lambda _: pd.DataFrame({"d": pd.Categorical(DOSES, LEVELS), "y": Y}),
        lambda _: {"d": pd.Categorical(DOSES, LEVELS, ordered=True), "y": Y},
        lambda _: pl.DataFrame({"d": pl.Series(DOSES, dtype=pl.Enum(LEVELS)), "y": Y}),
        from_parquet,
    ],
)
def test_the_first_declared_level_is_the_reference(tmp_path, make):
    data = make(tmp_path)
    assert list(as_table(data)["d"].levels) == LEVELS
    fit = regviz.fit(data, "y", "d")
    assert fit.terms == ["d=mid", "d=high"]
    assert [fit.intercept, *fit.coefficients] == pytest.approx([2, 3, 8])
    assert fit.predict({"d": ["mid", "high", "low"]}) == pytest.approx([5, 10, 2])
    assert fit.predict(data) == pytest.approx([10, 2, 5] * 2)


def test_a_declared_level_is_never_missing_and_numbers_keep_their_order(cells_of):
    table = as_table(
        {"region": pd.Categorical(["NA", None, "EU"]), "n": pd.Categorical([10, 2, 5])}
    )
    assert cells_of(table)["region"] == ["NA", None, "EU"]
    assert table["n"].levels == ("2", "5", "10")


def test_periods_and_offsets_in_a_frame(cells_of):
    frame = pd.DataFrame(
        {
            "month": pd.period_range("2020-01", periods=2, freq="M"),
            "at": pd.to_datetime(["2020-01-01 12:00+05:30"] * 2),
        }
    )
    assert cells_of(as_table(frame)) == {
        "month": ["2020-01-01", "2020-02-01"],
        "at": ["2020-01-01 06:30"] * 2,
    }
