"""From a file to the settings that the window opens it with."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from regviz.analysis.workspace import Workspace
from regviz.data.table import Table
from regviz.model.settings import Provenance, Settings
from regviz.workflow.defaults import guess_note, opening_settings
from regviz.workflow.request import request


@dataclass(frozen=True)
class Opened:
    settings: Settings
    notes: tuple[str, ...] = ()


def settings_for(source: Provenance, options: dict[str, Any]) -> Opened:
    table = read_source(source)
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


def read_source(source: Provenance) -> Table:
    from regviz.data.reading.reader import read

    return read(source.origin, source.options)
