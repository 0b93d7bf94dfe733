"""What a reader must know of a curve to read it rightly."""

from collections.abc import Iterable, Mapping

from regviz.base.words import format_number
from regviz.data.dates import date_text
from regviz.data.table import Column
from regviz.figures.core.axes import shorten
from regviz.model.rows.sample import Sample

_MOST_LISTED = 2


def joined(remarks: Iterable[str]) -> str:
    return "; ".join(dict.fromkeys(filter(None, remarks)))


def value_text(column: Column, value: float) -> str:
    if column.kind == "category":
        return column.levels[int(value)]
    if column.kind == "date" and 2 <= value <= 9998:
        return f"{value:.0f}" if value.is_integer() else date_text(value)[:10]
    # Calendar years take no separator.
    return f"{value:.0f}" if 1000 <= value < 10_000 else format_number(value, 4)


def at_values(sample: Sample, held: Mapping[str, float]) -> str:
    if len(held) > _MOST_LISTED:
        return f"fixed values of {len(held):,} other inputs"
    texts = ((name, value_text(sample.columns[name], value)) for name, value in held.items())
    return ", ".join(f"{shorten(name)} = {shorten(text)}" for name, text in texts)


def on_held(sample: Sample, name: str, held: Mapping[str, float], adjusts: bool) -> str:
    if not held:
        return ""
    subject = "points adjusted to" if adjusts else "at"
    return joined([f"{subject} {at_values(sample, held)}", on_formulas(sample, [name])])


def on_formulas(sample: Sample, varied: Iterable[str]) -> str:
    """Holding x^2 while x changes draws something that no row can do."""
    if not sample.derived:
        return ""
    sources = {
        n: set(sample.derived[n].inputs if n in sample.derived else [n]) for n in sample.columns
    }
    for name in varied:
        for other, used in sources.items():
            if other != name and used & sources[name]:
                return f"{shorten(name)} and {shorten(other)} share a column, yet one is held"
    return ""
