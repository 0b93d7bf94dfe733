"""The notes that may go into a file for other people: none tells of unused columns or rows."""

import re
from collections.abc import Collection, Iterable, Iterator

from regviz.analysis.notes import all_notes, fit_notes
from regviz.base.notes import WarningNote
from regviz.data.reading.notes import quote
from regviz.figures.catalog import PLOTS
from regviz.model.fit import FittedModel

_QUOTED = re.compile("“[^”]*”")
_ON_READING = WarningNote(
    "Reading the file gave a warning that quotes its cells, so it is not repeated here."
)


def shared_notes(fit: FittedModel, others: Iterable[str] = ()) -> list[str]:
    """Return the notes of a fit, and the `others`, as a report may show them."""
    sample, on_fit = fit.sample, fit_notes(fit)
    # The fit has its own note on the suspect rows that it left out.
    known = {*on_fit, *(suspicion.note for suspicion in sample.table.suspicions)}
    rest = [note for note in (*others, *all_notes(fit)) if note not in known]
    unused = set(sample.table.names).difference(sample.read)
    return [*_quoting_only(rest, [*sample.read, *PLOTS]), *_without_names(on_fit, unused)]


def _without_names(notes: Iterable[str], unused: Collection[str]) -> Iterator[str]:
    """Leave out the routine notes that name an `unused` column, and reword such warnings."""
    for note in notes:
        text = _QUOTED.sub(lambda q: "another column" if q[0][1:-1] in unused else q[0], note)
        if text == note:
            yield note
        elif isinstance(note, WarningNote):
            yield WarningNote(text[0].upper() + text[1:])


def _quoting_only(notes: Iterable[str], names: Iterable[str]) -> Iterator[str]:
    """Keep the notes that quote only these names. Brackets after a name hold cells of any row."""
    allowed = {form for name in names for form in (quote(name), f"“{name}”")}
    for note in notes:
        if allowed.issuperset(_QUOTED.findall(note)) and "” (" not in note:
            yield note
        elif isinstance(note, WarningNote):
            yield _ON_READING
