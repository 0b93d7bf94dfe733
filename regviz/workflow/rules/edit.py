"""A change of the settings, while the rules work on it."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, TypeAlias

from regviz.analysis.workspace import Workspace
from regviz.data.table import Table
from regviz.model.settings import Settings
from regviz.workflow.column_traits import ColumnTraits, column_traits

Changes: TypeAlias = dict[str, Any]
Way: TypeAlias = Literal["request", "lesson", "window", "plain"]
"""A request comes from flags or the API. A plain edit decides nothing, and only stays a model."""


class EditRule(NamedTuple):
    """A function that returns defaults or repaired settings, and when it is called.

    Defaults never override a change that was made before. Later rules see them as changes too.
    """

    function: "Callable[[Edit], Changes | Settings]"
    ways: Collection[Way]
    triggers: Collection[str] = ()
    """It is called only if one of these fields is changed. With none, it is always called."""


@dataclass
class Edit:
    before: Settings
    asked: Changes
    way: Way
    known_traits: ColumnTraits | None = None
    """The window gives these, because its GUI thread must not read the rows."""
    mean_log: float | None = None
    """The mean log of the target, if it is known."""
    workspace: Workspace | None = None
    """Only a request has one."""

    def __post_init__(self) -> None:
        self.changes = self.asked
        """What was asked for, with the defaults so far."""
        self.after = self.before.changed(**self.asked)
        self.notes: list[str] = []

    def apply(self, rules: Iterable[EditRule]) -> Settings:
        for function, ways, triggers in rules:
            if self.way not in ways or (triggers and self.changes.keys().isdisjoint(triggers)):
                continue
            result = function(self)
            if isinstance(result, Settings):
                self.after = result
            elif defaults := self.unsaid(result):
                self.changes, self.after = defaults | self.changes, self.after.changed(**defaults)
        return self.after

    def unsaid(self, defaults: Changes) -> Changes:
        return {name: value for name, value in defaults.items() if name not in self.changes}

    def alters(self, field: str) -> bool:
        return bool(self.after.value(field) != self.before.value(field))

    def traits(self, names: Iterable[str | None]) -> ColumnTraits:
        """Return traits that cover these columns. Unless they are known, it reads some rows."""
        table = self.after.data.source
        if self.known_traits or not isinstance(table, Table):
            return self.known_traits or ColumnTraits()
        columns = tuple(table[name] for name in dict.fromkeys(names) if name and name in table)
        return column_traits(replace(table, columns=columns)) if columns else ColumnTraits()
