"""Everything that decides a fit, frozen. Equal settings give equal numbers."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias

import numpy as np

from regviz.base.arrays import Ints
from regviz.data.generators import Generator
from regviz.data.reading.options import Origin, ReadOptions
from regviz.data.table import Table
from regviz.features.spec import Features

Rule: TypeAlias = Literal["min", "1se", "aic", "bic"]
WeightKind: TypeAlias = Literal["counts", "precisions"]
Knob: TypeAlias = Literal["lam", "size", "degree", "count"]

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
    target: str
    weights: str | None = None
    split: str | None = None
    test_fraction: float = 0.0
    cv: int | Literal["loo"] | None = None
    """The number of folds of cross-validation."""
    folds: str | None = None
    """The column that names each row's fold. It takes the place of `cv`."""
    split_seed: int = 0
    excluded: RowSet = NO_ROWS
    moved: tuple[tuple[int, Cells], ...] = ()
    """Rows whose points were dragged, and their new values."""
    added: tuple[Cells, ...] = ()
    """Points placed by hand, which follow the source's own rows."""
    weights_are: WeightKind | None = None
    """With no kind stated they are precisions. A column of whole numbers must have one."""
    where: str | None = None
    """The filter: a condition that the rows must meet."""
    by: str | None = None
    """The column that puts the rows in groups."""
    order: str | None = None
    """The column that puts the rows in time, so that folds look only forward."""
    test_last: float = 0.0
    power: float | Literal["best"] = 1.0
    """The Box–Cox power of the target."""
    sigma: str | None = None
    """The known SD of each row's target. It takes the place of `weights`."""
    keep_all: bool = False
    """Whether totals rows and codes for a missing value are fitted as data."""
    withheld: RowSet = NO_ROWS
    """Rows that are empty because no step of a lesson uses them. They count as filtered out."""

    @property
    def weighted_by(self) -> str | None:
        return self.sigma or self.weights


@dataclass(frozen=True)
class Penalization:
    """A `lam` or `size` of None is still to be chosen from the data."""

    penalty: str = "none"
    lam: float | None = None
    size: int | None = None
    mix: float = 0.5
    standardize: bool = True
    unpenalized: tuple[str, ...] = ()
    refit: bool = False
    df: float | None = None
    """A request to set λ so that the fit has these degrees of freedom."""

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
    robust_errors: bool = False
    """Whether standard errors and tests are HC3, which allows for uneven noise."""
    remarks: Remarks | None = field(default=None, compare=False)

    def value(self, name: str) -> Any:
        """A field of any part, by its name alone."""
        parts = (self, self.data, self.features, self.penalization, self.data.source)
        return next(getattr(part, name) for part in parts if name in part.__dataclass_fields__)

    def changed(self, **changes: Any) -> "Settings":
        """A copy with fields of any part replaced, by their names alone."""

        def updated(part: Any) -> Any:
            own = [name for name in changes if name in part.__dataclass_fields__]
            return replace(part, **{name: changes.pop(name) for name in own}) if own else part

        data = updated(self.data)
        if isinstance(data.source, Generator):
            data = replace(data, source=updated(data.source))
        features, penalization = updated(self.features), updated(self.penalization)
        if self.remarks and (data, features, penalization) != (
            self.data,
            self.features,
            self.penalization,
        ):
            changes.setdefault("remarks", None)
        return replace(self, data=data, features=features, penalization=penalization, **changes)


def not_adjusted(names: Iterable[str], features: Features) -> list[str]:
    adjusted = set(features.adjust)
    return [name for name in names if name not in adjusted]
