"""From a file to the settings that the window opens it with."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from regviz.analysis.selection.curves import MOST_SWEPT_TERMS
from regviz.analysis.workspace import Workspace
from regviz.data.table import Table
from regviz.model.settings import DEFAULT_FOLDS, Data, Provenance, Settings
from regviz.workflow.column_traits import ColumnTraits, column_traits
from regviz.workflow.first_model import first_model, first_target, guess_note
from regviz.workflow.in_use import all_inputs
from regviz.workflow.options import texts
from regviz.workflow.play import as_polynomial, has_log_doses
from regviz.workflow.request import request

# A polynomial opens with its error at every degree, which takes long on more rows than these.
_MOST_ROWS_SWEPT_UNASKED = 20_000


@dataclass(frozen=True)
class Opened:
    settings: Settings
    notes: tuple[str, ...] = ()
    guess: str = ""
    """Says that the model is a guess, if it is."""
    look: dict[str, Any] = field(default_factory=dict)
    """The fields of the look that these data need."""


def settings_for(source: Provenance, options: dict[str, Any]) -> Opened:
    table = read_source(source)
    if isinstance(source.origin, Path):
        source = replace(source, origin=source.origin.absolute())
    return opened_table(table, options, source)


def opened_table(table: Table, options: dict[str, Any], source: Provenance | None = None) -> Opened:
    opened = _with_guessed_target(table, options, source) if options else _guessed(table, source)
    is_log = has_log_doses(opened.settings, _traits_of_inputs(table, opened.settings))
    return replace(opened, look={"log_x": True}) if is_log else opened


def _traits_of_inputs(table: Table, settings: Settings) -> ColumnTraits:
    """Of the first ones only, because among more no trait changes how the table opens."""
    names = [name for name in all_inputs(settings) if name in table][:MOST_SWEPT_TERMS]
    return column_traits(Table(table.name, tuple(table[name] for name in names)))


def _guessed(table: Table, source: Provenance | None) -> Opened:
    settings = replace(first_model(table), provenance=source)
    guess = guess_note(settings)
    if table.rows <= _MOST_ROWS_SWEPT_UNASKED and settings.penalization.penalty == "none":
        settings = settings.changed(**as_polynomial(settings, _traits_of_inputs(table, settings)))
    if settings.penalization.penalty != "none":
        # A λ that the window chose later would count as an unsaved change.
        settings = Workspace().fit(settings).settings
    return Opened(settings, guess=guess)


def with_options(settings: Settings, options: dict[str, Any]) -> Opened:
    """Model flags mean in the window what they mean to `regviz fit`."""
    if not options:
        return Opened(settings)
    asked = request(settings, options, Workspace())
    return Opened(asked.settings, asked.notes)


def _with_guessed_target(
    table: Table, options: dict[str, Any], source: Provenance | None
) -> Opened:
    """Any other guess would change what the user's options mean."""
    taken = set(texts("x", options.get("x", ())))
    taken |= {value for value in options.values() if isinstance(value, str)}
    bare = Settings(Data(table, target="", cv=DEFAULT_FOLDS), provenance=source)
    if "y" in options:
        return with_options(bare, options)
    target = first_target(table, taken)
    guess = f"Predicting “{target}” is only a first guess. Change it under Data."
    return replace(with_options(bare, options | {"y": target}), guess=guess)


def read_source(source: Provenance) -> Table:
    from regviz.data.reading.reader import read

    return read(source.origin, source.options)
