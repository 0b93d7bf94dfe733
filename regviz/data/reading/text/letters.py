"""The question on the encoding, for names and levels whose letters look unlikely."""

from collections.abc import Mapping, Sequence

import polars as pl

from regviz.base.notes import Remedy
from regviz.data.doubts import Doubt
from regviz.data.reading.notes import quote
from regviz.data.reading.options import ENCODINGS

_MOST_OFFERED = 3
_WORDS_JUDGED = 50


def letters_doubt(cells: Mapping[str, pl.Series], encoding: str, warning: str) -> Doubt | None:
    """Ask about the columns whose name or words are not ASCII, with the likely readings of one."""
    words: dict[str, list[str]] = {}
    for name, column in cells.items():
        texts = pl.concat([pl.Series([name]), column.alias("")])
        if found := texts.filter(texts.str.contains(r"[^\x00-\x7f]")).head(_WORDS_JUDGED).to_list():
            words[name] = found
    if not words:
        return None
    every = list(dict.fromkeys(word for found in words.values() for word in found))
    readings = _readings(every[:_WORDS_JUDGED], encoding)
    return Doubt(
        f"The letters of {quote(every[0])} may be wrong, and would be written that way. "
        f"Set the encoding (--encoding), such as {next(iter(readings.values()))}.",
        warning,
        tuple(words),
        tuple(Remedy(f"{text} ({name})", {"encoding": name}) for text, name in readings.items()),
        about_letters=True,
    )


def _readings(words: Sequence[str], current: str) -> dict[str, str]:
    """Return the first word as each likely encoding reads it, and last as it is read now."""
    from charset_normalizer import from_bytes

    data = "\n".join(words).encode(current, errors="replace")
    matches = (
        (from_bytes(data, cp_isolation=[name], threshold=100, preemptive_behaviour=False), name)
        for name in ENCODINGS
        if not name.startswith("utf")
    )
    ranked = sorted(((m[0], name) for m, name in matches if m), key=lambda pair: pair[0])
    readings: dict[str, str] = {}
    for match, name in ranked:
        if (word := str(match).partition("\n")[0]) != words[0] and len(readings) < _MOST_OFFERED:
            readings.setdefault(quote(word), name)
    return readings | {quote(words[0]): current}
