"""What is known about a column before it is read, and what is found in reading it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from regviz.base.arrays import Floats
from regviz.base.notes import WarningNote
from regviz.data.conventions import ColumnConventions
from regviz.data.reading.values.ambiguity import Ambiguity, Changes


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
