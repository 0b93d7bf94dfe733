"""The public Python interface. Everything here is promised; see docs/flags.md."""

import inspect
import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from numbers import Integral
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from regviz.analysis.predicting.prediction import predict
from regviz.analysis.predicting.solving import solve
from regviz.analysis.workspace import Workspace
from regviz.base import display
from regviz.base.arrays import Floats
from regviz.base.errors import RegvizError, RegvizWarning
from regviz.base.notes import WarningNote, warnings_in
from regviz.base.parallel import expect_design, sparing_blas
from regviz.base.threads import import_polars
from regviz.base.words import counted
from regviz.data.conventions import Percent, Times
from regviz.data.frames import as_table
from regviz.data.reading.options import HiddenRows, ReadOptions
from regviz.data.table import Kind, Table, suggest
from regviz.export.records import fit_members, fitted_values, resolved
from regviz.model.fits.fit import FittedModel
from regviz.model.settings import Data, Settings
from regviz.solvers.lasso.path import lasso_path
from regviz.workflow import examples
from regviz.workflow.first_model import suggestion
from regviz.workflow.opening import Opened, opened_table, with_options
from regviz.workflow.options import NAMED_OPTIONS, refuse, texts
from regviz.workflow.request import Answer, request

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

Function = TypeVar("Function", bound=Callable[..., Any])
_ARRAYS = ("coefficients", "scaled_coefficients", "std_errors")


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
    options = ReadOptions(
        delimiter,
        decimal,
        encoding,
        header_row,
        sheet=None if sheet is None else str(sheet),
        missing=tuple(texts("missing", missing)),
        kinds=tuple((kinds or {}).items()),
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

    def __init__(self, fit: FittedModel, members: dict[str, Any]) -> None:
        self._fit = fit
        self._members = {"lam" if key == "lambda" else key: value for key, value in members.items()}
        # The record has None for a number that JSON cannot hold.
        self.intercept = float(fit.original[0])

    def __getattr__(self, name: str) -> Any:
        """A member is computed when it is first read, since errors and tests may be costly."""
        if name.startswith("_") or name not in self._members:
            raise AttributeError(f"'Fit' object has no attribute {name!r}", name=name, obj=self)
        with self._computing():
            value = resolved(self._members[name])
        if name in _ARRAYS and value is not None:
            value = np.array(value, float)
        setattr(self, name, value)
        return value

    @contextmanager
    def _computing(self) -> Iterator[None]:
        with sparing_blas():
            expect_design(*self._fit.reduced.shape)
            yield

    def __dir__(self) -> Iterable[str]:
        return {*super().__dir__(), *self._members}

    @property
    def fitted(self) -> Floats:
        """The training rows' fitted values, in file order."""
        with self._computing():
            return fitted_values(self._fit)

    def predict(self, data: Any) -> Floats:
        """For a table, a dict of arrays or a data frame. NaN, with a warning, where it cannot."""
        with self._computing():
            predictions = predict(self._fit, as_table(data))
        notes = list(predictions.notes)
        if (blank := np.flatnonzero(np.isnan(predictions.values))).size:
            notes.append(
                WarningNote(
                    f"No prediction for {counted(blank.size, 'row')} with a missing input, a new "
                    f"level or an undefined term, the first at index {blank[0]}."
                )
            )
        _warn(notes)
        return predictions.values

    def solve_for(self, name: str, data: Any) -> dict[str, Any]:
        """The values of this input that give the targets in `data`, which holds any other inputs.

        The keys are the columns that `regviz predict --solve-for` adds. An open end is infinite.
        """
        if not isinstance(name, str):
            refuse("name", "the name of an input", name)
        with self._computing():
            solved = solve(self._fit, as_table(data), name)
        _warn(solved.notes)
        return {
            "solution": solved.values,
            "solution_low": solved.low,
            "solution_high": solved.high,
            "solution_note": solved.remarks,
            "extrapolated": solved.extrapolated,
        }

    def __repr__(self) -> str:
        from regviz.figures.parts.summary import caption

        return f"<regviz.Fit: {caption(self._fit)}>"


def _listing_options(function: Function) -> Function:
    """Put each option in the function's signature and docstring, in place of `**options`."""
    signature, keyword = inspect.signature(function), inspect.Parameter.KEYWORD_ONLY
    *named, _ = signature.parameters.values()
    others = [name for name in NAMED_OPTIONS if name not in signature.parameters]
    listed = [*named, *(inspect.Parameter(name, keyword, default=None) for name in others)]
    vars(function)["__signature__"] = signature.replace(parameters=listed)
    lines = [
        f"{name}=False: {row.option.help}" if row.default is True else f"{name}: {row.option.help}"
        for name, row in NAMED_OPTIONS.items()
    ]
    function.__doc__ = "\n".join([inspect.getdoc(function) or "", "", *lines])
    return function


def _require_known(function: str, options: Iterable[str]) -> None:
    if unknown := [name for name in options if name not in NAMED_OPTIONS]:
        advice = suggest(unknown[0], list(NAMED_OPTIONS))
        raise TypeError(f"{function}() has no option “{unknown[0]}”. {advice}")


@_listing_options
def fit(
    table: Any = None,
    y: str | None = None,
    x: str | Sequence[str] | None = None,
    *,
    example: str | None = None,
    **options: Any,
) -> Fit:
    """Fit a table, a dict of arrays, a pandas or polars frame, or an example.

    The arguments are the command line's model flags, and None means the same default.
    """
    _require_known("fit", options)
    if example is not None:
        base = _example(example, table)
    elif y is None and options.get("stack") is None:
        refuse("y", "the name of a column of the table", y)
    else:
        base = Settings(Data(as_table(table), target=""))
    workspace = Workspace()
    with sparing_blas():
        answer = Answer(request(base, {"y": y, "x": x, **options}, workspace), workspace)
        members = fit_members(answer)
    _warn(map(WarningNote, members["warnings"]))
    return Fit(answer.fit, members)


def _example(name: object, table: object) -> Settings:
    if not isinstance(name, str):
        refuse("example", "the name of an example", name)
    if table is not None:
        raise RegvizError("Give a table or an example, not both.")
    return examples.example(name)


def suggested(table: Any) -> dict[str, Any] | None:
    """A guess at `y` and `x`: those that the window opens with. None if nothing can be fitted."""
    return suggestion(as_table(table))


@_listing_options
def explore(table: Any = None, *, example: str | None = None, **options: Any) -> None:
    """Open the window on a table, a dict of arrays or a data frame; or on an example.

    The options are those of `fit`, and mean the same. With none, the window chooses a first model.
    """
    _require_known("explore", options)
    given = {name: value for name, value in options.items() if value is not None}
    if example is not None:
        opened = with_options(_example(example, table), given)
    elif table is not None:
        opened = opened_table(as_table(table), given)
    elif given:
        opened = with_options(examples.example(examples.DEFAULT), given)
    else:
        opened = Opened(examples.first_look(examples.DEFAULT))
    # A mistake is raised where the caller can catch it, and not left for the window to show.
    Workspace().reduced(opened.settings)
    display.require_display()
    _warn(opened.notes)
    from regviz.gui.app import explore as open_window

    open_window(opened.settings, opened.guess, **opened.look)
