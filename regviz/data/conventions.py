"""How a table's file was written and read, so that other files can be read in the same way."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from regviz.base.memo import lazy

Format: TypeAlias = Literal[
    "plain", "percent", "time", "minutes", "overnight", "duration", "boolean"
]
"""How numbers were written: 15% is 15, a time is in hours, a duration in seconds, true is 1.

“minutes” is a time that may leave out its hours, and “overnight” one that goes on past 24.
"""
DateForm: TypeAlias = Literal["year-first", "no-year", "no-day"]
"""19/01/25 is in 2019; Jan 25 is a day; Jan 25 is a month of 2025."""
Times: TypeAlias = Literal["hours", "minutes", "clock"]
"""1:30 is 1.5 hours; it is 90 seconds; it is a time of day in a log that may pass midnight."""
Percent: TypeAlias = Literal["fractions", "as-written"]
"""Beside percentages, 0.15 is 15%; it is 0.15%."""


@dataclass(frozen=True)
class ColumnConventions:
    """None where the column's cells do not show it."""

    decimal: str | None = None
    day_first: bool | None = None
    format: Format = "plain"
    date_digits: int = 0
    """The length of dates that were written as one number: 8 for 20240131."""
    year_first: bool = False
    no_day: bool = False
    """Whether Jan 25 was a month of 2025."""
    first_year: int | None = None
    """Two-digit years and dates with no year start here."""
    first_month: int = 0
    """For dates with no year: an earlier month is in the year after `first_year`."""
    zone: str | None = None
    """The name of the time zone that the values are in, in lower case."""
    minutes: bool | None = None
    """Whether a time with two parts is minutes and seconds."""
    day_start: float | None = None
    """For times that pass midnight: a time before this hour has 24 hours added."""


@dataclass(frozen=True)
class Conventions:
    """`decimal` and `day_first` were given or detected. The user gave the fields after them."""

    columns: tuple[tuple[str, ColumnConventions], ...] = ()
    decimal: str | None = None
    day_first: bool | None = None
    missing: tuple[str, ...] = ()
    kinds_given: tuple[str, ...] = ()
    delimiter: str | None = None
    encoding: str | None = None
    header_row: int | None = None
    sheet: str | None = None

    def of(self, name: str) -> ColumnConventions:
        return self._by_name.get(name, ColumnConventions())

    @lazy
    def _by_name(self) -> dict[str, ColumnConventions]:
        return dict(self.columns)
