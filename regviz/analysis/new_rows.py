"""Rows to predict for, typed or read, and matched by name to a model's inputs."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np

from regviz.analysis.calls import is_plain_number
from regviz.analysis.fit import Fit
from regviz.arrays import Floats
from regviz.data.dates import date_text, to_years
from regviz.data.reading.options import Origin, ReadOptions
from regviz.data.table import Column, Kind, Table, suggest
from regviz.errors import RegvizError
from regviz.features.indicators import Indicators
from regviz.words import listed


def typed_table(fit: Fit, typed: Mapping[str, str]) -> Table:
    """One row, from a text for each input. A bare year is its 1 January."""
    if unknown := [name for name in typed if name not in fit.sample.columns]:
        advice = suggest(unknown[0], list(fit.sample.columns))
        raise RegvizError(f"The model has no input “{unknown[0]}”. {advice}")
    columns, notes = [], []
    for name, described in fit.sample.inputs.items():
        given, known = typed.get(name, ""), fit.sample.columns[name]
        if not (text := given.strip()):
            raise RegvizError(f"Give a value for “{name}”.")
        if isinstance(described, Indicators):
            level = given if given in described.levels else text
            if level not in described.levels:
                advice = suggest(level, described.levels)
                raise RegvizError(f"No training row has “{level}” as its “{name}”. {advice}")
            columns.append(Column(name, "category", np.zeros(1), (level,)))
            continue
        value = _date(name, text) if known.kind == "date" else _number(name, text)
        if known.kind == "date" and len(text) < len("2024-01-01"):
            notes.append(f"“{text}” is taken as {date_text(value)}.")
        columns.append(Column(name, known.kind, np.array([value]), unit=known.unit))
    # A model with no inputs still has one prediction, and a table with no columns has no rows.
    columns = columns or [Column("row", "number", np.ones(1))]
    return Table("the typed values", tuple(columns), tuple(notes))


def read_rows(fit: Fit, origin: Origin, options: ReadOptions) -> Table:
    """Rows to predict for. Levels such as 01 stay words, even where no other level shows it."""
    from regviz.data.reading.reader import read

    table, chosen = read(origin, options), dict(options.kinds)
    kinds: dict[str, Kind] = {}
    for name, described in fit.sample.inputs.items():
        if isinstance(described, Indicators) and name in table and name not in chosen:
            column = table[name]
            if not column.levels and not set(column.as_category().levels) <= set(described.levels):
                kinds[name] = "category"
    if not kinds:
        return table
    return read(origin, replace(options, kinds=(*options.kinds, *kinds.items())))


def matched_columns(fit: Fit, table: Table) -> dict[str, Floats]:
    """The table's values for the model's inputs, with categories in the training table's codes."""
    if absent := [name for name in fit.sample.columns if name not in table]:
        raise RegvizError(f"The model needs {listed(absent)}, which {table.name} does not have.")
    matched = {}
    for name, described in fit.sample.inputs.items():
        column = table[name]
        if isinstance(described, Indicators):
            matched[name] = _recoded(column, described)
            continue
        wanted = fit.sample.columns[name].kind
        if column.valid and column.kind not in (wanted, "number"):
            held = "dates" if column.kind == "date" else "words"
            raise RegvizError(
                f"“{name}” holds {held} in {table.name}, but the model needs {wanted}s."
            )
        matched[name] = column.values
    return matched


def _recoded(column: Column, indicators: Indicators) -> Floats:
    column = column.as_category()
    known = dict(zip(indicators.levels, indicators.codes, strict=True))
    codes = np.array([*(known.get(level, -1) for level in column.levels), np.nan])
    values = codes[np.nan_to_num(column.values, nan=-1).astype(np.intp)]
    if (unseen := np.flatnonzero(values == -1)).size:
        raise RegvizError(
            f"“{column.name}” is “{column.text(int(unseen[0]))}” in row {unseen[0] + 1:,}, which "
            f"no training row is. The model knows {listed(indicators.levels, 8)}."
        )
    return np.asarray(values, dtype=np.float64)


def _number(name: str, text: str) -> float:
    plain = text.replace("−", "-")
    # A comma could mark decimals or thousands, and a wrong guess would go unnoticed.
    if not (is_plain_number(plain) and math.isfinite(float(plain))):
        raise RegvizError(f"“{name}” needs a number such as 1250.5, not “{text}”.")
    return float(plain)


def _date(name: str, text: str) -> float:
    whole = text
    if re.fullmatch(r"[0-9]{4}(-[0-9]{2})?", text):
        whole = f"{text}-01-01"[: len("2024-01-01")]
    try:
        moment = datetime.fromisoformat(whole)
        if moment.tzinfo:
            moment = moment.astimezone(UTC).replace(tzinfo=None)
    except (ValueError, OverflowError):
        raise RegvizError(
            f"“{name}” needs a date such as 2024-03-31 or a year such as 2024, not “{text}”."
        ) from None
    return to_years(moment)
