"""Rows to predict for, typed or read, and matched by name to a model's inputs."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from regviz.analysis.translation.calls import is_plain_number
from regviz.base.arrays import Floats, Mask
from regviz.base.errors import RegvizError
from regviz.base.notes import WarningNote
from regviz.base.tasks import share
from regviz.base.words import counted, listed
from regviz.data.dates import date_text, typed_date
from regviz.data.reading.options import Origin, ReadOptions
from regviz.data.reading.values.vocabulary import is_same_unit
from regviz.data.table import Column, ReadingQuestion, Table, suggest
from regviz.features.formulas import numeric_names
from regviz.features.indicators import Indicators
from regviz.features.markers import MISSING, marker_name
from regviz.model.fits.fit import FittedModel
from regviz.model.rows.categories import combine
from regviz.model.rows.derived import with_derived

if TYPE_CHECKING:
    from regviz.data.reading.assembly import Written

_BOOLEANS = ("true", "false")


def precision_column(fit: FittedModel) -> str | None:
    """The column from which new rows take their weights, SDs or exposures, if they take any."""
    if not fit.likelihood.has_gaussian_noise:
        return fit.sample.data.exposure
    weights = fit.sample.weights
    return None if weights.precisions is None else weights.column


def typed_table(fit: FittedModel, typed: Mapping[str, str]) -> Table:
    """One row, from a text for each input and perhaps its weight. A bare year is its 1 January."""
    wanted = _wanted(fit)
    if unknown := [name for name in typed if name not in wanted]:
        advice = suggest(unknown[0], list(fit.sample.sources))
        raise RegvizError(f"The model has no input “{unknown[0]}”. {advice}")
    columns, notes = [], []
    for name, described in fit.sample.source_inputs.items():
        given, known = typed.get(name, ""), fit.sample.sources[name]
        if not (text := given.strip()) and name in fit.sample.filling.marked:
            columns.append(Column(name, known.kind, np.array([np.nan])))
            continue
        if not text:
            raise RegvizError(f"Give a value for “{name}”.")
        if isinstance(described, Indicators):
            level = given if given in described.levels else text
            if level not in described.levels and not _is_pooled(fit, name):
                advice = suggest(level, described.levels)
                raise RegvizError(f"No training row has “{level}” as its “{name}”. {advice}")
            columns.append(Column(name, "category", np.zeros(1), (level,)))
            continue
        value = _date(name, text) if known.kind == "date" else _number(name, text)
        if known.kind == "date" and len(text) < len("2024-01-01"):
            notes.append(f"“{text}” is taken as {date_text(value)}.")
        columns.append(Column(name, known.kind, np.array([value]), unit=known.unit))
    weights = precision_column(fit)
    if weights and weights not in fit.sample.sources and (text := typed.get(weights, "").strip()):
        if (weight := _number(weights, text)) <= 0:
            what = "exposure" if fit.sample.data.exposure else fit.sample.weights.noun
            raise RegvizError(f"The {what} “{weights}” must be above 0, not {text}.")
        columns.append(Column(weights, "number", np.array([weight])))
    # A model with no inputs still has one prediction, and a table with no columns has no rows.
    columns = columns or [Column("row", "number", np.ones(1))]
    conventions = fit.sample.table.conventions
    return Table("the typed values", tuple(columns), tuple(notes), conventions=conventions)


def read_rows_and_cells(
    fit: FittedModel, origin: Origin, options: ReadOptions, unknown: str | None = None
) -> tuple[Table, "Written"]:
    """Return the model's columns, read as in training, and every column as it was written."""
    from regviz.data.reading.alike import table_alike, written_alike

    training = _training(fit, unknown)
    with share(0, 0.5):
        written = written_alike(origin, options, training, needed_columns(fit, unknown))
    try:
        with share(0.5, 0.5):
            table = table_alike(written, options, training, _wanted(fit, unknown))
    except RegvizError as error:
        raise RegvizError(f"Cannot read {written.name}: {error}") from None
    # Every column is written out again, so the letters of all of them matter.
    letters = [name for doubt in table.doubts if doubt.about_letters for name in doubt.columns]
    _require_answers(table, [*letters, *table.names], writing=True)
    return table, written


def _training(fit: FittedModel, unknown: str | None) -> Table:
    """To read an input back, a target of two words is given as a probability."""
    table, response = fit.sample.table, fit.sample.response
    if not (unknown and fit.likelihood.outcomes):
        return table
    columns = (response if column.name == response.name else column for column in table.columns)
    return replace(table, columns=tuple(columns))


def exposures(fit: FittedModel, table: Table) -> tuple[Floats | None, list[str]]:
    """Return each new row's exposure if the model has one, and notes. A bad one is NaN."""
    if (name := fit.sample.data.exposure) is None:
        return None, []
    if name not in table or not table[name].valid:
        note = f"No “{name}” was given, so the counts are those for an exposure of 1."
        return np.ones(table.rows), [note]
    if table[name].kind != "number":
        raise RegvizError(f"The exposures “{name}” must be numbers in {table.name}.")
    given = table[name].values
    notes = [f"The counts are those for the exposures given in “{name}”."]
    if bad := int(np.count_nonzero(~(given >= 0))):
        rows = counted(bad, "row")
        notes.append(WarningNote(f"Left {rows} empty, whose “{name}” is missing or negative."))
    return np.where(given >= 0, given, np.nan), notes


def _require_answers(table: Table, used: list[str], writing: bool = False) -> None:
    if doubt := table.doubt_about(used, writing):
        raise ReadingQuestion(f"{table.name}: {doubt.question}", *doubt.choices)


def as_in_training(fit: FittedModel, table: Table, unknown: str | None = None) -> Table:
    """For a table that was read without the model. Only what is new is in its notes."""
    training, wanted = _training(fit, unknown), _wanted(fit, unknown)
    if table.conventions is training.conventions:
        table = replace(table, notes=())
    else:
        from regviz.data.reading.alike import conformed

        table = conformed(table, training, wanted)
    _require_answers(table, wanted)
    for name in wanted:
        if name in table and name in training:
            _require_same_unit(table, training[name])
    return table if fit.sample.data.keep_all else _without_codes(table, training)


def _require_same_unit(table: Table, known: Column) -> None:
    unit, wanted = table[known.name].unit, known.unit or _split_heading(known.name)[1]
    if unit and wanted and not is_same_unit(unit, wanted):
        raise RegvizError(
            f"“{known.name}” is in {unit} in {table.name}, but the model was fitted in "
            f"{wanted}. Convert the column to {wanted}."
        )


def _split_heading(name: str) -> tuple[str, str]:
    """Return the name and the unit of a heading such as “Weight (kg)”. The unit may be empty."""
    from regviz.data.reading.values.vocabulary import is_unit

    match = re.fullmatch(r"(.+?)\s*[(\[]([^()\[\]]+)[)\]]", name)
    return (match[1], match[2]) if match and is_unit(match[2]) else (name, "")


def _without_codes(table: Table, training: Table) -> Table:
    """A value that stood for a missing one in the training data does so in new rows too."""
    columns = {column.name: column for column in table.columns}
    for name, code in (pair for s in training.suspicions if s.certain for pair in s.codes):
        if (column := columns.get(name)) and column.kind == "number":
            values = np.where(column.values == code, np.nan, column.values)
            columns[name] = replace(column, values=values)
    return replace(table, columns=tuple(columns.values()))


def needed_columns(fit: FittedModel, unknown: str | None = None) -> list[str]:
    """The inputs. If one is `unknown`, to be solved for, the target takes its place."""
    sample = fit.sample
    if unknown is None:
        return list(sample.sources)
    if unknown in sample.columns and unknown in sample.derived:
        inside = listed(list(sample.derived[unknown].inputs))
        raise RegvizError(f"“{unknown}” is a formula. Solve for a column in it: {inside}.")
    if unknown not in sample.sources:
        advice = suggest(unknown, list(sample.sources))
        raise RegvizError(f"The model has no input “{unknown}” to solve for. {advice}")
    if sample.sources[unknown].kind == "category":
        raise RegvizError(f"“{unknown}” is a category. Only a number or a date can be solved for.")
    formula = sample.derived.get(sample.data.target)
    targets = formula.inputs if formula else (sample.data.target,)
    if unknown in targets:
        raise RegvizError(f"The target is a formula of “{unknown}”, so that cannot be solved for.")
    return list(dict.fromkeys([*(name for name in sample.sources if name != unknown), *targets]))


def _wanted(fit: FittedModel, unknown: str | None = None) -> list[str]:
    weights = precision_column(fit)
    formula = fit.sample.derived.get(weights or "")
    target = fit.sample.data.target if unknown else None
    names = [*needed_columns(fit, unknown), target, weights, *(formula.inputs if formula else ())]
    return list(dict.fromkeys(filter(None, names)))


def _is_pooled(fit: FittedModel, name: str) -> bool:
    return fit.design.pooled and name in (fit.sample.data.by, *fit.sample.crossed)


def with_formulas(fit: FittedModel, table: Table) -> Table:
    """With each column that the model makes by a formula, if the table has what that needs."""
    numeric = numeric_names(table)
    possible = {n: f for n, f in fit.sample.derived.items() if set(f.inputs) <= numeric.keys()}
    if (name := precision_column(fit)) in table and name not in fit.sample.columns:
        possible.pop(name or "", None)
    others = tuple(column for column in table.columns if column.name not in possible)
    return with_derived(replace(table, columns=others), possible) if possible else table


class Matched(NamedTuple):
    columns: dict[str, Floats]
    """The model's `sources`, and the terms that mark filled gaps."""
    unseen: Mask
    """The rows with a level that the model does not know. Their cell is missing in `columns`."""
    notes: list[str]


def matched_columns(fit: FittedModel, table: Table, unknown: str | None = None) -> Matched:
    """The table's values for the model's `sources`, with categories in the training table's codes.

    A pooled group that no training row has is given the code −1, and so the shared curve.
    """
    inputs = {name: known for name, known in fit.sample.source_inputs.items() if name != unknown}
    if absent := [name for name in inputs if name not in table]:
        unit = _split_heading(absent[0])[1]
        advice = f" If it has that column in another unit, convert it to {unit}." if unit else ""
        raise RegvizError(
            f"The model needs {listed(absent)}, which {table.name} does not have.{advice}"
        )
    matched, unseen, notes = {}, np.zeros(table.rows, bool), list[str]()
    if (crossed := fit.sample.crossed) and (by := fit.sample.data.by) in fit.sample.inputs:
        table = replace(table, columns=(*table.columns, combine(table, crossed)))
        inputs = {x: inputs[x] for x in inputs if x not in crossed} | {by: fit.sample.inputs[by]}
    for name, described in inputs.items():
        column = table[name]
        if isinstance(described, Indicators):
            matched[name] = codes = _recoded(column, described)
            if (these := codes == -1).any() and not _is_pooled(fit, name):
                codes[these], unseen = np.nan, unseen | these
                notes.append(_unseen_note(column, these, described))
            continue
        wanted = fit.sample.sources[name].kind
        if column.valid and column.kind not in (wanted, "number"):
            held = "dates" if column.kind == "date" else "words"
            raise RegvizError(
                f"“{name}” holds {held} in {table.name}, but the model needs {wanted}s."
            )
        matched[name] = column.values
    notes += _fill(fit, matched, table)
    return Matched(matched, unseen, notes)


def _fill(fit: FittedModel, matched: dict[str, Floats], table: Table) -> list[str]:
    """Fill the gaps as those of the training rows were filled, and return notes."""
    filling, notes = fit.sample.filling, []
    for name in [name for name in filling.names if name in matched]:
        gaps, described = np.isnan(table[name].values), fit.sample.source_inputs[name]
        if name in filling.marked:
            matched[marker_name(name)] = gaps.astype(float)
        if not isinstance(described, Indicators):
            value, words = filling.means[name], "the mean of the training rows"
        elif MISSING in described.levels:
            value = described.codes[described.levels.index(MISSING)]
            words = f"the level “{MISSING}”"
        else:
            continue
        if count := int(np.count_nonzero(gaps)):
            matched[name] = np.where(gaps, value, matched[name])
            note = f"Filled {counted(count, 'gap')} in “{name}” with {words}."
            if name in filling.means and name not in filling.marked:
                note = WarningNote(
                    f"{note} The model has no term for such a gap, so these rows are less "
                    "certain than their intervals say. Give the values if you can."
                )
            notes.append(note)
    return notes


def model_columns(fit: FittedModel, sources: Mapping[str, Floats]) -> dict[str, Floats]:
    """Return the `sources` with the inputs that are formulas of them, which may be undefined."""
    columns = dict(sources)
    for name, formula in fit.sample.derived.items():
        if name in fit.sample.columns:
            values = formula.evaluate(sources)[0]
            columns[name] = np.where(np.isfinite(values), values, np.nan)
    return columns


def _unseen_note(column: Column, unseen: Mask, indicators: Indicators) -> WarningNote:
    rows = np.flatnonzero(unseen)
    firsts = np.sort(np.unique(column.values[rows], return_index=True)[1])
    levels = listed([column.text(int(row)) for row in rows[firsts]])
    return WarningNote(
        f"Left {counted(len(rows), 'row')} empty, because no training row has {levels} as its "
        f"“{column.name}”. {'It is' if len(rows) == 1 else 'The first is'} row {rows[0] + 1:,}. "
        f"The model knows {listed(indicators.levels, 8)}."
    )


def _recoded(column: Column, indicators: Indicators) -> Floats:
    """Return the codes of the training table, with −1 for a level that no training row has."""
    column = column.as_category()
    known = dict(zip(indicators.levels, indicators.codes, strict=True))
    # Each program has its own capitals for true and false.
    truths = {level.lower(): code for level, code in known.items() if level.lower() in _BOOLEANS}
    new_codes = (known.get(level, truths.get(level.lower(), -1)) for level in column.levels)
    codes = np.array([*new_codes, np.nan])
    values = codes[np.nan_to_num(column.values, nan=-1).astype(np.intp)]
    return np.asarray(values, dtype=np.float64)


def _number(name: str, text: str) -> float:
    plain = text.replace("−", "-")
    # A comma could mark decimals or thousands, and a wrong guess would go unnoticed.
    if not (is_plain_number(plain) and math.isfinite(float(plain))):
        raise RegvizError(f"“{name}” needs a number such as 1250.5, not “{text}”.")
    return float(plain)


def _date(name: str, text: str) -> float:
    if (value := typed_date(text)) is None:
        raise RegvizError(
            f"“{name}” needs a date such as 2024-03-31 or a year such as 2024, not “{text}”."
        )
    return value
