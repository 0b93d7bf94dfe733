"""From a file to the settings that the window opens it with."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from regviz.analysis.defaults import guess_note, opening_settings
from regviz.analysis.exclusions import carried_over
from regviz.analysis.model import used_columns
from regviz.analysis.request import request
from regviz.analysis.sample import Sample
from regviz.analysis.settings import Provenance, Settings
from regviz.analysis.workspace import Workspace
from regviz.data.table import Table
from regviz.errors import RegvizError


@dataclass(frozen=True)
class Opened:
    settings: Settings
    notes: tuple[str, ...] = ()


def settings_for(source: Provenance, options: dict[str, Any]) -> Opened:
    table = _read(source)
    if isinstance(source.origin, Path):
        source = replace(source, origin=source.origin.absolute())
    settings = replace(opening_settings(table), provenance=source)
    if not options and (note := guess_note(settings)):
        return Opened(settings, (note,))
    return with_options(settings, options)


def with_options(settings: Settings, options: dict[str, Any]) -> Opened:
    """Model flags mean in the window what they mean to `regviz fit`."""
    if not options:
        return Opened(settings)
    if settings.provenance is not None:
        settings = without_guesses(settings)
    asked = request(settings, options, Workspace())
    return Opened(asked.settings, asked.notes)


def without_guesses(settings: Settings) -> Settings:
    """What was guessed for a first picture must not change what the user's options mean."""
    return settings.changed(basis="linear", inputs=(), split=None)


def reopened(settings: Settings, source: Provenance, insist: bool) -> Opened:
    """The same model on the table read afresh. If it no longer applies: refuse, or start over."""
    table = _read(source)
    excluded = carried_over(settings.data, table)
    kept = replace(
        settings.changed(source=table, excluded=excluded, moved=(), added=()), provenance=source
    )
    try:
        Sample(table, None, kept.data, used_columns(kept.features, table))
    except RegvizError as error:
        if insist:
            raise RegvizError(
                f"The file has changed, and the earlier data stay open. {error}"
            ) from None
        fresh = replace(opening_settings(table), provenance=source)
        return Opened(fresh, (f"The model was reset. {error}",))
    notes = [f"{table.name} was read again, with the same model."] if insist else []
    if settings.data.excluded and not excluded:
        notes.append("The excluded rows have changed or moved, so all rows are back in.")
    if settings.data.moved or settings.data.added:
        notes.append("Points moved or added by hand were dropped; Undo brings them back.")
    return Opened(kept, tuple(notes))


def _read(source: Provenance) -> Table:
    from regviz.data.reading.reader import read

    return read(source.origin, source.options)
