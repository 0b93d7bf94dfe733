"""Notes and warnings.

A note is routine: a reference level, or rows left out. A warning is a note which says that the
answer may mislead, and what to do about it. Both travel in one list of sentences.
"""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Self


class Remedy(NamedTuple):
    """What one click can do about a warning or an error: `changes` to the settings, by name."""

    label: str
    changes: Mapping[str, Any]


class WarningNote(str):
    """A sentence that is a warning. Any change to the text gives a plain `str` again."""

    remedy: Remedy | None
    shared: str
    """The words for a file that others read. They quote no row that the model leaves out."""

    def __new__(cls, text: str, remedy: Remedy | None = None, shared: str = "") -> Self:
        note = super().__new__(cls, text)
        note.remedy, note.shared = remedy, shared or text
        return note


def warnings_in(notes: Iterable[str]) -> list[str]:
    return [note for note in notes if isinstance(note, WarningNote)]


def routine_in(notes: Iterable[str]) -> list[str]:
    return [note for note in notes if not isinstance(note, WarningNote)]


def without_flags(text: str) -> str:
    """In the window, a control takes the place of the flags in brackets in a message."""
    return re.sub(r" \(--(?:[^()]|\([^()]*\))*\)", "", text)


def about(subject: str, notes: Iterable[str]) -> list[str]:
    """Each note with its subject in front. A warning stays a warning."""
    return [type(note)(f"{subject}: {note}") for note in notes]


def notes_record(notes: Iterable[str]) -> dict[str, list[str]]:
    """The keys `notes` and `warnings`, as the JSON and the Python API have them."""
    every = list(notes)
    return {"notes": list(map(str, every)), "warnings": list(map(str, warnings_in(every)))}
