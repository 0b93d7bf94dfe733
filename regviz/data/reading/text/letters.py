"""What the user is told and asked about an encoding that the file does not state."""

from collections.abc import Mapping

import polars as pl

from regviz.base.notes import Remedy, WarningNote
from regviz.data.reading.notes import Notes, quote
from regviz.data.reading.text.source import TextSource
from regviz.data.table import Doubt

_MOST_OFFERED = 3


def note_encoding(source: TextSource, notes: Notes) -> None:
    if source.looks_wrong:
        notes.add(_warning(source))
    elif source.guessed:
        notes.add(
            f"The text was read as {source.encoding.capitalize()}. "
            "If letters look wrong, set the encoding (--encoding)."
        )


def letters_doubts(cells: Mapping[str, pl.Series], source: TextSource) -> tuple[Doubt, ...]:
    """Ask about the columns whose name or words are not ASCII, with the likely readings of one."""
    examples: dict[str, str] = {}
    for name, column in cells.items():
        texts = pl.concat([pl.Series([name]), column.alias("")])
        if len(unusual := texts.filter(texts.str.contains(r"[^\x00-\x7f]"))):
            examples[name] = unusual[0]
    if not examples:
        return ()
    word = next(iter(examples.values()))
    readings: dict[str, str] = {}
    for encoding in source.candidates:
        text = word.encode(source.encoding, "replace").decode(encoding, "replace")
        if text != word and len(readings) < _MOST_OFFERED:
            readings.setdefault(quote(text), encoding)
    readings[quote(word)] = source.encoding
    question = (
        f"The letters of {quote(word)} may be wrong, and would be written that way. "
        f"Set the encoding (--encoding), such as {next(iter(readings.values()))}."
    )
    choices = (Remedy(f"{text} ({name})", {"encoding": name}) for text, name in readings.items())
    return (Doubt(question, _warning(source), tuple(examples), tuple(choices), about_letters=True),)


def _warning(source: TextSource) -> WarningNote:
    return WarningNote(
        f"The text was read as {source.encoding.capitalize()}, and its letters may be "
        "wrong. Set the encoding in the import preview (--encoding)."
    )
