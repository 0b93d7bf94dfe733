"""Categories as a model asks for them: with a chosen reference level, or made of two columns."""

from collections.abc import Collection, Container, Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from regviz.base.arrays import Mask
from regviz.base.errors import RegvizError
from regviz.base.notes import Remedy
from regviz.data.table import Column, Table, suggest
from regviz.features.formulas import Formula
from regviz.features.interactions import cuts_at
from regviz.model.settings import CROSSED, Data

BETWEEN_LEVELS = ", "


@dataclass(frozen=True, eq=False)
class Combinations(Column):
    """A category with a level for each combination of other columns that some row has."""

    parts: Mapping[str, Mapping[str, str]] = field(default_factory=dict, repr=False)
    """It gives each level as the level of each of those columns."""


def grouping_columns(data: Data) -> tuple[str, ...]:
    """Return the columns that make the groups. Usually that is `by` alone."""
    return _split(data.by, data.source if isinstance(data.source, Table) else ()) if data.by else ()


def crossed_columns(data: Data) -> tuple[str, ...]:
    """Return the columns whose combinations are the groups, if there are several."""
    return names if len(names := grouping_columns(data)) > 1 else ()


def _split(name: str, columns: Container[str]) -> tuple[str, ...]:
    if name in columns:
        return (name,)
    for first, rest in cuts_at(name, CROSSED):
        if first in columns:
            return first, *_split(rest, columns)
    return tuple(name.split(CROSSED))


def check_categories(
    data: Data, table: Table, used: Collection[str], formulas: Iterable[Formula]
) -> None:
    """Refuse a category of numbers that is no input, or that a formula takes as a number."""
    grouped, crossed = grouping_columns(data), crossed_columns(data) if data.by in used else ()
    as_levels = {table[name].name for name in (*data.categories, *crossed)}
    if unused := [name for name in data.categories if name not in (*used, *grouped)]:
        raise RegvizError(f"“{unused[0]}” is to be a category, but is not an input. Name it (--x).")
    for formula in formulas:
        if both := as_levels.intersection(formula.inputs):
            raise RegvizError(
                f"“{min(both)}” is taken as a category, so it cannot be in “{formula.text}” too."
            )


def combine(table: Table, names: tuple[str, ...]) -> Combinations:
    """Return the combinations of the columns. A row with a gap in one of them has none."""
    columns = [table[name].as_category() for name in names]
    whole = np.flatnonzero(~np.isnan(sum(column.values for column in columns)))
    codes, first = np.zeros_like(whole), whole
    for column in columns:
        keys = codes * len(column.levels) + column.values[whole]
        _, first, codes = np.unique(keys, return_index=True, return_inverse=True)
    cells = [{column.name: column.text(row) for column in columns} for row in whole[first]]
    parts = {BETWEEN_LEVELS.join(cell.values()): cell for cell in cells}
    values, name = np.full(table.rows, np.nan), CROSSED.join(names)
    if len(parts) < len(cells):
        raise RegvizError(f"Two groups of “{name}” would have one name. Remove their commas.")
    values[whole] = codes
    return Combinations(name, "category", values, tuple(parts), parts=parts)


def parts_of(column: Column, level: str) -> Mapping[str, str]:
    """Return a level as the levels of the file's own columns."""
    return column.parts[level] if isinstance(column, Combinations) else {column.name: level}


def reference_named(text: str, columns: Container[str]) -> tuple[str, str]:
    """Return the column and the level of a text of the form COL=LEVEL."""
    if not (cuts := cuts_at(text, "=")):
        raise RegvizError(f"A reference level is given as COL=LEVEL, not “{text}”.")
    return next((cut for cut in reversed(cuts) if cut[0] in columns), cuts[0])


def with_references(
    columns: Mapping[str, Column], texts: tuple[str, ...], table: Table, training: Mask
) -> dict[str, Column]:
    """Return the columns, with each reference level moved in front of the other levels."""
    moved = dict(columns)
    for text in texts:
        name, level = reference_named(text, table)
        remedy = Remedy("Use the first level", {"reference": tuple(t for t in texts if t != text)})
        if (column := columns.get(name, table[name])).kind != "category" and name in columns:
            raise RegvizError(
                f"“{name}” holds numbers, so it has no reference level. Make it a category first "
                "(--categories).",
                remedy,
            )
        if name not in columns:
            raise RegvizError(f"“{name}” is not an input, so it has no reference level.", remedy)
        codes = np.unique(column.values[training]).astype(np.intp).tolist()
        if level not in (known := [column.levels[code] for code in codes]):
            advice = suggest(level, known)
            raise RegvizError(f"No training row has “{level}” as its “{name}”. {advice}", remedy)
        code, values = codes[known.index(level)], column.values
        levels = (level, *(other for other in column.levels if other != level))
        values = np.where(values == code, 0.0, values + (values < code))
        moved[name] = replace(column, values=values, levels=levels, moved_from=code)
    return moved
