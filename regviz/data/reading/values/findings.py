"""What is known about a column before it is read, and what its cells show or leave open."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
import polars as pl

from regviz.base.arrays import Floats
from regviz.base.notes import Remedy, WarningNote
from regviz.data.conventions import ColumnConventions
from regviz.data.dates import from_years
from regviz.data.reading.notes import quote
from regviz.data.table import Column, Doubt

Changes: TypeAlias = Mapping[str, Any]
"""New values for fields of `ReadOptions`."""

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


class Ambiguity(WarningNote):
    """The template of a warning that becomes a question for a model that uses the column.

    `doubt` has {} for the column, and `taken` says how it is read until the user has answered.
    `readings` gives the options of each possible answer, by its name.
    """

    doubt: str
    advice: str
    readings: Mapping[str, Changes]

    def __new__(cls, doubt: str, taken: str, advice: str, readings: Mapping[str, Changes]) -> Self:
        template = super().__new__(cls, f"{doubt}; {taken}. {advice}")
        template.doubt, template.advice, template.readings = doubt, advice, readings
        return template

    def about(
        self, name: str, warning: str, cells: pl.Series, read: Callable[[Changes], Column]
    ) -> Doubt | None:
        """Return the question for one column, or None if its sound readings all agree.

        Each choice shows the value that it gives to one cell on which the readings differ.
        """
        columns = {label: read(changes) for label, changes in self.readings.items()}
        valid = {label: 0 if c.levels else c.valid for label, c in columns.items()}
        sound: dict[str, Column] = {}
        for label, column in columns.items():
            repeats = (np.array_equal(column.values, c.values, True) for c in sound.values())
            if valid[label] == max(valid.values()) and not any(repeats):
                sound[label] = column
        if len(sound) < 2:
            return None
        values = np.sort([column.values for column in sound.values()], axis=0)
        row = int((np.diff(values, axis=0) > 0).sum(axis=0).argmax())
        subject = f"{quote(name)}, such as {quote(str(cells[row]))} in row {row + 1:,}"
        choices = [
            Remedy(f"{label}: {_shown(column, row)}", self.readings[label])
            for label, column in sound.items()
        ]
        question = f"{self.doubt.replace('{}', subject, 1)}. {self.advice}"
        return Doubt(question, warning, (name,), tuple(choices))


class Trained(NamedTuple):
    """The column of the same name in a model's training table."""

    conventions: ColumnConventions
    values: Floats


@dataclass
class Findings:
    """`notes` are templates for `Notes.merge`, told only if the column keeps this kind."""

    conventions: ColumnConventions = field(default_factory=ColumnConventions)
    notes: list[str] = field(default_factory=list)
    guessed: bool = False
    """Whether day and month fit the cells in both orders."""

    def decide(self, **fields: Any) -> None:
        self.conventions = replace(self.conventions, **fields)

    def ask(self, doubt: str, taken: str, advice: str, readings: Mapping[str, Changes]) -> None:
        self.notes.append(Ambiguity(doubt, taken, advice, readings))

    def say(self, template: str, advice: str = "", sure: bool = True) -> None:
        """Unless the reading is `sure`, this is a warning and ends with the `advice`."""
        self.notes.append(template if sure else WarningNote(f"{template} {advice}"))


def _shown(column: Column, row: int) -> str:
    if column.kind == "date":
        day = from_years(float(column.values[row]))
        return f"{day.day} {_MONTHS[day.month - 1]} {day.year}"
    return f"{column.values[row]:.7g} {column.unit or ''}".strip()
