"""The public Python interface. Everything here is promised; see docs/python.md."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack

import numpy as np

from regviz.analysis.prediction import predict
from regviz.analysis.solving import solve
from regviz.analysis.workspace import Workspace
from regviz.base import display
from regviz.base.arrays import Floats
from regviz.base.errors import RegvizError, RegvizWarning
from regviz.base.notes import WarningNote, warnings_in
from regviz.base.threads import import_polars
from regviz.base.words import counted
from regviz.data.conventions import Percent, Times
from regviz.data.frames import as_table
from regviz.data.reading.options import HiddenRows, ReadOptions
from regviz.data.table import Kind, Table, suggest
from regviz.export.records import fit_record
from regviz.features.spec import Curves, Knots
from regviz.model.fit import FittedModel
from regviz.model.settings import Data, Rule, Settings, WeightKind
from regviz.solvers.lasso.path import lasso_path
from regviz.workflow import examples
from regviz.workflow.answer import Answer
from regviz.workflow.first_model import suggestion
from regviz.workflow.opening import Opened, opened_table, with_options
from regviz.workflow.options.types import refuse, texts
from regviz.workflow.request import request

__all__ = [
    "Fit",
    "RegvizError",
    "RegvizWarning",
    "Table",
    "explore",
    "fit",
    "lasso_path",
    "read_table",
    "suggested",
]


def _warn(notes: Iterable[str]) -> None:
    """Raise those that are warnings as Python warnings, at the line that called the API."""
    for note in warnings_in(notes):
        warnings.warn(str(note), RegvizWarning, stacklevel=3)


def read_table(
    path: str | os.PathLike[str],
    *,
    delimiter: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header_row: int | None = None,
    sheet: str | None = None,
    missing: Sequence[str] = (),
    kinds: Mapping[str, Kind] | None = None,
    date_order: str | None = None,
    first_year: int | None = None,
    times: Times | None = None,
    percent: Percent | None = None,
    range: str | None = None,
    hidden_rows: HiddenRows | None = None,
) -> Table:
    """Read a text file, workbook or Parquet file. Whatever is left as None is detected."""
    import_polars()
    from regviz.data.reading.reader import read

    for name, value, kind, wanted in (
        ("path", path, str | os.PathLike, "a path"),
        ("delimiter", delimiter, str | None, "text"),
        ("decimal", decimal, str | None, "text"),
        ("encoding", encoding, str | None, "text"),
        ("header_row", header_row, Integral | None, "a whole number"),
        ("sheet", sheet, str | Integral | None, "a sheet’s name or number"),
        ("first_year", first_year, Integral | None, "a whole number"),
        ("range", range, str | None, "text such as B5:M12"),
        ("kinds", kinds, Mapping | None, "a dict from columns to kinds"),
    ):
        if not isinstance(value, kind):
            refuse(name, wanted, value)
    markers = tuple(texts("missing", missing))
    sheet = None if sheet is None else str(sheet)
    pairs = tuple((kinds or {}).items())
    options = ReadOptions(
        delimiter,
        decimal,
        encoding,
        header_row,
        sheet,
        markers,
        pairs,
        first_year=None if first_year is None else int(first_year),
        times=times,
        percent=percent,
        range=range,
        hidden_rows=hidden_rows,
    )
    table = read(Path(path), options.with_date_order(date_order))
    _warn(table.notes)
    return table


class Fit:
    """The result of `fit`. Its attributes are the keys of `regviz fit --json`, with `lam` for λ."""

    def __init__(self, fit: FittedModel, record: dict[str, Any]) -> None:
        self._fit = fit
        self.terms: list[str] = record["terms"]
        self.coefficients: Floats = np.array(record["coefficients"], float)
        self.intercept: float = float(self._fit.original[0])
        self.scaled_terms: list[str] = record["scaled_terms"]
        self.scaled_coefficients: Floats = np.array(record["scaled_coefficients"], float)
        errors = record["std_errors"]
        self.std_errors: Floats | None = None if errors is None else np.array(errors, float)
        self.intercept_std_error: float | None = record["intercept_std_error"]
        self.nonzero: int = record["nonzero"]
        self.lam: float = record["lambda"]
        self.size: int | None = record["size"]
        self.rss: float = record["rss"]
        self.objective: float = record["objective"]
        self.r_squared: float | None = record["r_squared"]
        self.df: float = record["df"]
        self.rank: int = record["rank"]
        self.aic: float | None = record["aic"]
        self.bic: float | None = record["bic"]
        self.optimal: bool = record["optimal"]
        self.rows_used: int = record["rows_used"]
        self.rows_tested: int = record["rows_tested"]
        self.rows_dropped: int = record["rows_dropped"]
        self.test_mse: float | None = record["test_mse"]
        self.cv_mse: float | None = record["cv_mse"]
        self.residual_sd: float | None = record["residual_sd"]
        self.adjusted_r_squared: float | None = record["adjusted_r_squared"]
        self.f_test: dict[str, Any] | None = record["f_test"]
        self.input_tests: dict[str, dict[str, Any]] | None = record["input_tests"]
        self.group_test: dict[str, Any] | None = record["group_test"]
        self.power: float = record["power"]
        self.chi_squared: float | None = record["chi_squared"]
        self.chi_squared_df: float | None = record["chi_squared_df"]
        self.chi_squared_p: float | None = record["chi_squared_p"]
        self.order: str | None = record["order"]
        self.durbin_watson: float | None = record["durbin_watson"]
        self.parameters: dict[str, float] = record["parameters"]
        self.parameter_std_errors: dict[str, float | None] = record["parameter_std_errors"]
        self.quantities: list[dict[str, Any]] = record["quantities"]
        self.notes: list[str] = record["notes"]
        self.warnings: list[str] = record["warnings"]

    @property
    def fitted(self) -> Floats:
        """The training rows' fitted values, in file order."""
        return np.asarray(self._fit.fitted[self._fit.sample.training])

    def predict(self, data: Any) -> Floats:
        """For a table, a dict of arrays or a data frame. NaN, with a warning, where it cannot."""
        found = predict(self._fit, as_table(data))
        notes = list(found.notes)
        if (blank := np.flatnonzero(np.isnan(found.values))).size:
            notes.append(
                WarningNote(
                    f"No prediction for {counted(blank.size, 'row')} with a missing input or an "
                    f"undefined term, the first at index {blank[0]}."
                )
            )
        _warn(notes)
        return found.values

    def solve_for(self, name: str, data: Any) -> dict[str, Any]:
        """The values of this input that give the targets in `data`, which holds any other inputs.

        The keys are the columns that `regviz predict --solve-for` adds. An open end is infinite.
        """
        if not isinstance(name, str):
            refuse("name", "the name of an input", name)
        found = solve(self._fit, as_table(data), name)
        _warn(found.notes)
        return {
            "solution": found.values,
            "solution_low": found.low,
            "solution_high": found.high,
            "solution_note": found.remarks,
            "extrapolated": found.extrapolated,
        }

    def __repr__(self) -> str:
        from regviz.figures.parts.summary import caption

        return f"<regviz.Fit: {caption(self._fit)}>"


def fit(
    table: Any = None,
    y: str | None = None,
    x: str | Sequence[str] | None = None,
    *,
    basis: str | None = None,
    degree: int | None = None,
    count: int | None = None,
    knots: Knots | None = None,
    width: float | None = None,
    period: float | None = None,
    interactions: bool | None = None,
    terms: str | Sequence[str] | None = None,
    penalty: str | None = None,
    lam: float | Rule | None = None,
    mix: float | None = None,
    size: int | Rule | None = None,
    refit: bool | None = None,
    standardize: bool = True,
    intercept: bool = True,
    raw_inputs: bool | None = None,
    weights: str | None = None,
    weights_are: WeightKind | None = None,
    sigma: str | None = None,
    unpenalized: str | Sequence[str] | None = None,
    split: str | None = None,
    test_fraction: float | None = None,
    cv: int | Literal["loo"] | None = None,
    folds: str | None = None,
    seed: int | None = None,
    power: float | Literal["best"] | None = None,
    where: str | None = None,
    by: str | None = None,
    curves: Curves | None = None,
    adjust: str | Sequence[str] | None = None,
    order: str | None = None,
    test_last: float | None = None,
    robust_errors: bool | None = None,
    keep_all: bool | None = None,
    df: float | None = None,
    model: str | None = None,
    parameters: str | Sequence[str] | Mapping[str, float | None] | None = None,
    start: str | Sequence[str] | Mapping[str, float] | None = None,
    example: str | None = None,
    set: str | Sequence[str] | Mapping[str, float | str] | None = None,
) -> Fit:
    """Fit a table, a dict of arrays, a pandas or polars frame, or an example.

    The arguments are the command line's model flags, and None means the same default.
    """
    # This must come first, while the arguments are the only local names.
    options = dict(locals())
    del options["table"], options["example"]
    if example is not None:
        base = _example(example, table)
    elif y is None:
        refuse("y", "the name of a column of the table", y)
    else:
        base = Settings(Data(as_table(table), target=""))
    workspace = Workspace()
    answer = Answer(request(base, options, workspace), workspace)
    record = fit_record(answer)
    _warn(map(WarningNote, record["warnings"]))
    return Fit(answer.fit, record)


def _example(name: object, table: object) -> Settings:
    if not isinstance(name, str):
        refuse("example", "the name of an example", name)
    if table is not None:
        raise RegvizError("Give a table or an example, not both.")
    return examples.example(name)


class _ModelOptions(TypedDict, total=False):
    y: str | None
    x: str | Sequence[str] | None
    basis: str | None
    degree: int | None
    count: int | None
    knots: Knots | None
    width: float | None
    period: float | None
    interactions: bool | None
    terms: str | Sequence[str] | None
    penalty: str | None
    lam: float | Rule | None
    mix: float | None
    size: int | Rule | None
    refit: bool | None
    standardize: bool
    intercept: bool
    raw_inputs: bool | None
    weights: str | None
    weights_are: WeightKind | None
    sigma: str | None
    unpenalized: str | Sequence[str] | None
    split: str | None
    test_fraction: float | None
    cv: int | Literal["loo"] | None
    folds: str | None
    seed: int | None
    power: float | Literal["best"] | None
    where: str | None
    by: str | None
    curves: Curves | None
    adjust: str | Sequence[str] | None
    order: str | None
    test_last: float | None
    robust_errors: bool | None
    keep_all: bool | None
    df: float | None
    model: str | None
    parameters: str | Sequence[str] | Mapping[str, float | None] | None
    start: str | Sequence[str] | Mapping[str, float] | None
    example: str | None
    set: str | Sequence[str] | Mapping[str, float | str] | None


def suggested(table: Any) -> dict[str, Any] | None:
    """A guess at `y` and `x`: those that the window opens with. None if nothing can be fitted."""
    return suggestion(as_table(table))


def explore(table: Any = None, **options: Unpack[_ModelOptions]) -> None:
    """Open the window on a table, a dict of arrays or a data frame; or on an example.

    The options are those of `fit`, and mean the same. With none, the window chooses a first model.
    """
    known = list(_ModelOptions.__annotations__)
    if unknown := [name for name in options if name not in known]:
        raise TypeError(f"explore() has no option “{unknown[0]}”. {suggest(unknown[0], known)}")
    given = {name: value for name, value in options.items() if value is not None}
    opened = (
        Opened(examples.first_look(examples.DEFAULT))
        if table is None and not given
        else with_options(_example(given.pop("example", examples.DEFAULT), table), given)
        if table is None or "example" in given
        else opened_table(as_table(table), given)
    )
    # A mistake is raised where the caller can catch it, and not left for the window to show.
    Workspace().reduced(opened.settings)
    display.require_display()
    _warn(opened.notes)
    from regviz.gui.app import explore as open_window

    open_window(opened.settings, opened.guess, **opened.look)
