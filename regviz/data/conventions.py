"""How a table's file was written and read, so that other files can be read in the same way."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from regviz.base.memo import lazy

Format: TypeAlias = Literal["plain", "percent", "time", "duration", "boolean"]
"""How numbers were written: 15% is 15, a time is in hours, a duration in seconds, true is 1."""


@dataclass(frozen=True)
class ColumnConventions:
    """None where the column's cells do not show it."""

    decimal: str | None = None
    day_first: bool | None = None
    format: Format = "plain"
    date_digits: int = 0
    """The length of dates that were written as one number: 8 for 20240131."""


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
