"""The numbers that the controls show or depend on, computed with each frame."""

import math
from dataclasses import dataclass, field

from regviz.analysis.diagnostics.f_tests import group_test
from regviz.analysis.parameters.landscape import ParameterRange, parameter_ranges
from regviz.analysis.paths import FitPath
from regviz.data.generators import CUSTOM, Generator, spread_of
from regviz.data.table import Table
from regviz.figures.core.cache import cached
from regviz.model.covariance import FTest
from regviz.model.fit import FittedModel
from regviz.workflow.column_traits import ColumnTraits, column_traits
from regviz.workflow.play import largest_size


@dataclass(frozen=True, eq=False)
class Readouts:
    table: Table | None = None
    """The one that `traits` describe. Generated data have none."""
    traits: ColumnTraits = field(default_factory=ColumnTraits)
    group_test: FTest | None = None
    untested: str = ""
    """Why groups that have their own terms have no test."""
    df: float | None = None
    df_range: tuple[int, int] | None = None
    """With `df`, for a penalty whose λ can be set by the degrees of freedom."""
    mean_log: float | None = None
    """Of a positive target, for a penalty whose λ is in the target's units."""
    ranges: dict[str, ParameterRange] = field(default_factory=dict)
    """Of the named parameters."""
    truth_spread: float | None = None
    """The range of a true function."""
    rows: int = 0
    """How many are trained on."""
    largest_size: int = 0
    """The top of the slider that makes the basis larger, or 0 if it cannot grow."""
    top_power: float = math.inf
    """The slider for λ ends at this power of ten, or sooner."""

    def traits_of(self, source: object) -> ColumnTraits:
        return self.traits if source is self.table else ColumnTraits()


def readouts(fit: FittedModel, previous: Readouts | None, dragging: bool = False) -> Readouts:
    source, penalty = fit.settings.data.source, fit.penalty
    table, traits = None, ColumnTraits()
    if isinstance(source, Table):
        is_known = previous is not None and previous.table is source
        table, traits = source, previous.traits if previous and is_known else column_traits(source)
    if not fit.sample.train_count:
        return Readouts(table, traits)
    if previous and dragging and previous.rows == fit.sample.train_count:
        # The end of a slider can wait for the end of the drag.
        largest = previous.largest_size
    else:
        largest = cached(fit.lifetimes.terms, largest_size, lambda: largest_size(fit, traits))
    test = None if fit.design.pooled else group_test(fit)
    truth = fit.sample.untransformed.truth
    is_custom = isinstance(source, Generator) and source.name == CUSTOM
    path = FitPath(fit)
    df_range = path.df_range if "df" in penalty.options else None
    mean_log = fit.sample.mean_log_response if penalty.selects else math.nan
    return Readouts(
        table,
        traits,
        test,
        "" if test or fit.design.groups is None else _why_untested(fit),
        fit.df if df_range else None,
        df_range,
        None if math.isnan(mean_log) else mean_log,
        parameter_ranges(fit),
        spread_of(truth) if truth and is_custom else None,
        fit.sample.train_count,
        largest,
        path.top_power(fit.lam) if penalty.knob == "lam" else math.inf,
    )


def _why_untested(fit: FittedModel) -> str:
    if fit.design.pooled:
        return "These curves are pulled towards a shared one, so there is no F test."
    if not fit.is_least_squares:
        return "The F test between these needs a fit with no penalty."
    if not fit.is_unique_least_squares:
        return "No F test: some terms repeat others. Use fewer inputs or terms."
    if fit.errors_label and fit.fitted_parameters:
        return "With fitted parameters, the F test needs ordinary errors, not robust ones."
    return "These rows and inputs give no F test."
