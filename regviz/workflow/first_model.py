"""The model that the window opens a new table with. It is a guess, and says so."""

import math
from typing import Any

import numpy as np

from regviz.analysis.workspace import Workspace
from regviz.base.errors import RegvizError
from regviz.base.words import counted, listed
from regviz.data.table import Column, Table
from regviz.model.fit import FittedModel
from regviz.model.settings import DEFAULT_FOLDS, Data, Settings
from regviz.workflow.column_purposes import distinct, is_calendar
from regviz.workflow.defaults import default_inputs, split_column, typical_rows
from regviz.workflow.first_target import first_target
from regviz.workflow.in_use import term_count
from regviz.workflow.rules.decisions import find_order
from regviz.workflow.rules.edit import Edit

_ROWS_PER_DEGREE = 4
_ROWS_FOR_A_SPLINE = 40
# Points of BIC by which a spline must beat a cubic. Ten is usually called very strong evidence.
_CLEARLY_BETTER = 10


@np.errstate(all="ignore")
def first_model(table: Table, target: str | None = None) -> Settings:
    """Its λ, if it has a penalty, is still to be chosen."""
    target = table[target].name if target else first_target(table)
    inputs = default_inputs(table, target, ())
    bare = Settings(Data(table, target, split=split_column(table), cv=DEFAULT_FOLDS))
    settings = bare.changed(inputs=inputs)
    if len(inputs) == 1 and table[inputs[0]].kind != "category":
        sample = typical_rows(table)
        settings = _with_curve(settings, sample, sample[inputs[0]])
    elif term_count(settings) > max(table[target].valid / 2, 2):
        settings = settings.changed(penalty="ridge")
    return settings.changed(**find_order(Edit(bare, {"inputs": inputs}, "window")))


def guess_note(settings: Settings) -> str:
    """For what `first_model` gave."""
    inputs, target = settings.features.inputs, settings.data.target
    used = listed(inputs) if 0 < len(inputs) < 3 else counted(len(inputs), "input")
    note = f"Predicting “{target}” from {used} is only a first guess. Change it under Data."
    if settings.penalization.penalty != "none":
        note += " Ridge is on, because there are too few rows for so many inputs."
    if settings.data.order:
        note += " The rows are in time, so folds look forwards."
    if split := settings.data.split:
        note += f" “{split}” says which rows are held out."
    return note


def suggestion(table: Table) -> dict[str, Any] | None:
    """The columns of `first_model`, by the names of their flags. None if nothing can be fitted."""
    try:
        settings = first_model(table)
    except RegvizError:
        return None
    return {"y": settings.data.target, "x": list(settings.features.inputs)}


def _with_curve(settings: Settings, sample: Table, column: Column) -> Settings:
    """The polynomial of least BIC that the rows can support, or a spline if it is much better."""
    rows = int(np.count_nonzero(~np.isnan(column.values + sample[settings.data.target].values)))
    # A date invites a forecast, and a flexible curve makes a wild one.
    top = min(2 if is_calendar(column) else 3, rows // _ROWS_PER_DEGREE, distinct(column) - 2)
    if _has_far_value(column):
        top = 1
    workspace = Workspace()

    def fitted(candidate: Settings) -> FittedModel:
        return workspace.fit(candidate.changed(source=sample, cv=None))

    def bic(candidate: Settings) -> float:
        try:
            fit = fitted(candidate)
        except RegvizError:
            return math.inf
        if fit.std_errors is None:
            return math.inf
        return -math.inf if (fit.r_squared or 0) > 1 - 1e-14 else fit.criteria[1]

    degrees = range(1, max(top, 1) + 1)
    best = min((settings.changed(basis="poly", degree=d) for d in degrees), key=bic)
    spline = settings.changed(basis="spline")
    has_rows = top == 3 and distinct(column) >= _ROWS_FOR_A_SPLINE
    return spline if has_rows and bic(spline) < bic(best) - _CLEARLY_BETTER else best


def _has_far_value(column: Column) -> bool:
    """One row has over half the leverage on a slope, so a curve would bend to that row alone."""
    squares = (column.values - np.nanmean(column.values)) ** 2
    return bool(np.nanmax(squares) > np.nansum(squares) / 2)
