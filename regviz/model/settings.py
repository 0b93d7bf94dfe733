"""Everything that decides a fit, frozen. Equal settings give equal numbers.

The fields that are annotated with an `Option`, here and in `Features`, are the table of options.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal, TypeAlias, get_args

import numpy as np

from regviz.base.arrays import Ints
from regviz.base.option import Option
from regviz.data.generators import Generator
from regviz.data.reading.options import Origin, ReadOptions
from regviz.data.table import Table
from regviz.features.spec import Features

Rule: TypeAlias = Literal["min", "1se", "aic", "bic"]
WeightKind: TypeAlias = Literal["counts", "precisions"]
Knob: TypeAlias = Literal["lam", "size", "degree", "count"]

CROSSED = " × "
"""It stands between the names of columns, in the name of their combinations."""
DEFAULT_FOLDS = 10
# Beyond these a positive λ leaves no room in a float for the arithmetic done with it.
LEAST_LAMBDA, GREATEST_LAMBDA = 1e-290, 1e290
LAMBDA_RANGE = "0, or from 1e-290 to 1e290"


@dataclass(frozen=True, eq=False)
class RowSet:
    """Sorted row indices, compared by identity so that a million of them hash at once."""

    rows: Ints = field(default_factory=lambda: np.empty(0, np.intp))

    def __len__(self) -> int:
        return len(self.rows)


NO_ROWS = RowSet()


def row_set(rows: Ints) -> RowSet:
    """Every empty set is `NO_ROWS`, so that settings without exclusions compare equal."""
    return RowSet(rows) if len(rows) else NO_ROWS


def is_usable_lambda(lam: float) -> bool:
    return lam == 0 or LEAST_LAMBDA <= lam <= GREATEST_LAMBDA


Cells: TypeAlias = tuple[tuple[str, float], ...]


@dataclass(frozen=True)
class Data:
    """Which rows there are and what part each plays."""

    source: Table | Generator
    target: Annotated[
        str,
        Option(
            "inputs",
            "the target: a column or a formula",
            "COL",
            name="y",
            label="target",
            pin="of {}",
        ),
    ]
    power: Annotated[
        float | Literal["best"],
        Option(
            "inputs",
            "the Box–Cox power of the target: a number, with 0 for the log, or `best`",
            "P",
            usual_pin="power 1",
        ),
    ] = 1.0
    loss: Annotated[
        str,
        Option(
            "loss",
            "`squared`, `huber`, `bisquare`, `quantile`, `logistic` or `poisson`",
            "NAME",
            default="logistic for yes or no, otherwise squared",
            pin="{} loss",
            usual_pin="squared error",
        ),
    ] = "squared"
    threshold: Annotated[
        float | None,
        Option(
            "loss",
            "δ of the Huber or bisquare loss, in the target's units",
            "D",
            default="from the residuals",
            label="δ",
            implies=("loss", "huber"),
            pin="δ = {}",
        ),
    ] = None
    quantile: Annotated[
        float,
        Option(
            "loss",
            "τ: the share of the rows below the curve",
            "TAU",
            label="τ",
            implies=("loss", "quantile"),
            pin="τ = {}",
            usual_pin="median",
        ),
    ] = 0.5
    trials: Annotated[
        str | None,
        Option(
            "loss",
            "the target counts successes out of this many trials",
            "COL",
            implies=("loss", "logistic"),
            pin="out of {}",
        ),
    ] = None
    exposure: Annotated[
        str | None,
        Option(
            "loss",
            "the target counts events over this much time or size",
            "COL",
            implies=("loss", "poisson"),
            pin="per {}",
        ),
    ] = None
    by: Annotated[
        str | None,
        Option(
            "groups",
            "a category, or a number with few values, that makes the groups; with several, their "
            "combinations",
            "COL",
            label="groups by",
            pin=None,
            joined_by=CROSSED,
        ),
    ] = None
    categories: Annotated[
        tuple[str, ...],
        Option(
            "inputs",
            "numbers that get a level for each value, in a file or in a project",
            "COL",
            label="numbers as categories",
            pin="{} as categories",
        ),
    ] = ()
    reference: Annotated[
        tuple[str, ...],
        Option(
            "inputs",
            "the level that the others are compared with",
            "COL=LEVEL",
            default="the first",
            label="reference levels",
            pin="reference levels: {}",
        ),
    ] = ()
    subject: Annotated[
        str | None,
        Option(
            "groups",
            "rows with the same value here are not independent; or `none`",
            "COL",
            default="found in the data",
            keywords=("none",),
            pin="subject {}",
            usual_pin="independent rows",
        ),
    ] = None
    where: Annotated[
        str | None,
        Option(
            "rows",
            "use only the rows that meet a filter, such as `year > 2007`",
            "CONDITION",
            label="filter",
            pin="where {}",
            usual_pin="all rows",
        ),
    ] = None
    keep_all: Annotated[
        bool,
        Option(
            "rows",
            "fit totals rows and missing-value codes as data",
            label="totals and missing-value codes are fitted",
            pin="all rows kept",
        ),
    ] = False
    stack: Annotated[
        tuple[str, ...],
        Option(
            "inputs",
            "stack these columns into a target named `value`; the category `column` is an input "
            "only if you name it",
            "COL",
            label="stacked",
            pin=None,
        ),
    ] = ()
    """The `source` is already stacked. A rule replaces it when this changes."""
    fill: Annotated[
        bool,
        Option(
            "rows",
            "keep the rows that have gaps in inputs, and fill the gaps",
            label="gaps in inputs are filled",
            pin="gaps filled",
        ),
    ] = False
    weights: Annotated[
        str | None,
        Option(
            "weights",
            "a weight for each row's loss",
            "COL",
            pin="weighted by {}",
            usual_pin="unweighted",
        ),
    ] = None
    weights_are: Annotated[
        WeightKind | None,
        Option(
            "weights",
            "whether a weight repeats its row, or is one over its variance",
            default="precisions; asked if they are whole numbers",
            needs="weights",
            pin=None,
        ),
    ] = None
    sigma: Annotated[
        str | None,
        Option("weights", "error bars: the known SD of each row", "COL", label="error bars"),
    ] = None
    split: Annotated[
        str | None,
        Option(
            "validation",
            "train on the rows marked T, true, 1 or train, and test on the others; or `none`",
            "COL",
            default="found in the data",
            keywords=("none",),
            pin=None,
        ),
    ] = None
    test_fraction: Annotated[
        float, Option("validation", "hold out this share of the rows, at random", "F", pin=None)
    ] = 0.0
    order: Annotated[
        str | None,
        Option(
            "validation",
            "the column of time, so that folds look only forward; or `none`",
            "COL",
            default="found in the data",
            keywords=("none",),
            pin=None,
        ),
    ] = None
    test_last: Annotated[
        float,
        Option(
            "validation", "hold out this share of the rows, the last in the order", "F", pin=None
        ),
    ] = 0.0
    cv: Annotated[
        int | Literal["loo"] | None,
        Option(
            "validation",
            "cross-validate in K random folds, or `loo` to leave one out",
            "K",
            default="10, when choosing",
            label="folds",
            pin=None,
        ),
    ] = None
    folds: Annotated[
        str | None,
        Option(
            "validation",
            "cross-validate in the folds that this column names",
            "COL",
            label="folds by",
            pin=None,
        ),
    ] = None
    split_seed: Annotated[
        int,
        Option(
            "validation",
            "the seed for splits, folds and generated data",
            "S",
            name="seed",
            pin=None,
        ),
    ] = 0
    excluded: RowSet = NO_ROWS
    moved: tuple[tuple[int, Cells], ...] = ()
    """Rows whose points were dragged, and their new values."""
    added: tuple[Cells, ...] = ()
    """Points placed by hand, which follow the source's own rows."""
    withheld: RowSet = NO_ROWS
    """Rows that are empty because no step of a lesson uses them. They count as filtered out."""

    @property
    def weighted_by(self) -> str | None:
        return self.sigma or self.weights

    @property
    def sized_by(self) -> str | None:
        return self.trials or self.exposure


@dataclass(frozen=True)
class Penalization:
    """A `lam` or `size` of None is still to be chosen from the data."""

    penalty: Annotated[
        str,
        Option(
            "penalty",
            "`none`, `ridge`, `lasso`, `elastic-net`, `subset`, `pcr` (principal components), "
            "`smooth` or `pooling`",
            "NAME",
            pin=None,
        ),
    ] = "none"
    lam: Annotated[
        float | None,
        Option(
            "penalty",
            "λ: a number, or the rule `min`, `1se`, `aic` or `bic`",
            "L",
            flag="lambda",
            default="min",
            label="λ in full",
            keywords=get_args(Rule),
            pin=None,
        ),
    ] = None
    size: Annotated[
        int | None,
        Option(
            "penalty",
            "how many terms or components: a number, or a rule as for λ",
            "K",
            default="min",
            keywords=get_args(Rule),
            implies=("penalty", "subset"),
            pin=None,
        ),
    ] = None
    df: Annotated[
        float | None,
        Option(
            "penalty",
            "set λ by the degrees of freedom, without the intercept; for ridge, smooth and pooling",
            "D",
            pin=None,
        ),
    ] = None
    mix: Annotated[
        float,
        Option(
            "penalty",
            "the elastic net's share of lasso",
            "A",
            implies=("penalty", "elastic-net"),
            pin=None,
        ),
    ] = 0.5
    refit: Annotated[
        bool, Option("penalty", "refit the selected terms by least squares", pin=None)
    ] = False
    standardize: Annotated[
        bool,
        Option(
            "penalty",
            "penalise the terms without scaling them",
            label="standardised",
            pin="not standardised",
        ),
    ] = True
    unpenalized: Annotated[
        tuple[str, ...],
        Option(
            "penalty",
            "terms exempt from the penalty",
            "TERM",
            label="unpenalised",
            pin="{} not penalised",
        ),
    ] = ()

    @property
    def without_position(self) -> "Penalization":
        """The same less its position on the path: what a drag of the slider leaves unchanged."""
        return replace(self, lam=None, size=None, df=None)


@dataclass(frozen=True)
class Provenance:
    """Where a table was read from and how, so that it can be read again."""

    origin: Origin
    options: ReadOptions


@dataclass(frozen=True)
class Remarks:
    """What was said when a rule chose some of the settings. It holds until they change."""

    warnings: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Settings:
    data: Data
    features: Features = field(default_factory=Features)
    penalization: Penalization = field(default_factory=Penalization)
    against: Literal["penalty", "basis"] = "penalty"
    """Which knob to study errors against, when the model has both."""
    rule: Rule | None = None
    """A request to set that knob by this rule."""
    provenance: Provenance | None = None
    pins: "tuple[Settings, ...]" = ()
    """Earlier fits kept for comparison, each with the data that it was made on."""
    robust_errors: Annotated[
        bool,
        Option("weights", "HC3 standard errors and tests, which allow for uneven noise", pin=None),
    ] = False
    overturn: Annotated[
        str | None,
        Option(
            "weights",
            "find the rows that carry this coefficient or parameter, or `none`; the fit keeps all"
            " its rows",
            "TERM",
            label="rows that carry",
            keywords=("none",),
            pin=None,
        ),
    ] = None
    fan: Annotated[
        bool,
        Option(
            "loss",
            "draw the quantiles 10, 25, 50, 75 and 90% too",
            label="fan of quantiles",
            implies=("loss", "quantile"),
            pin=None,
        ),
    ] = False
    """Unlike the `pins`, it follows the model. It is drawn only under the quantile loss."""
    remarks: Remarks | None = field(default=None, compare=False)

    def value(self, name: str) -> Any:
        """A field of any part, by its name alone."""
        parts = (self, self.data, self.features, self.penalization, self.data.source)
        return next(getattr(part, name) for part in parts if name in part.__dataclass_fields__)

    def changed(self, **changes: Any) -> "Settings":
        """A copy with fields of any part replaced, by their names alone."""

        def updated(part: Any) -> Any:
            names = [name for name in changes if name in part.__dataclass_fields__]
            return replace(part, **{name: changes.pop(name) for name in names}) if names else part

        data = updated(self.data)
        # A part that has not changed stays the same object, which caches compare at once.
        if isinstance(old := data.source, Generator) and (source := updated(old)) is not old:
            data = replace(data, source=source)
        features, penalization = updated(self.features), updated(self.penalization)
        before = self.data, self.features, self.penalization
        if self.remarks and (data, features, penalization) != before:
            changes.setdefault("remarks", None)
        return replace(self, data=data, features=features, penalization=penalization, **changes)


def not_adjusted(names: Iterable[str], features: Features) -> list[str]:
    adjusted = set(features.adjust)
    return [name for name in names if name not in adjusted]
