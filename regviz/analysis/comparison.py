"""Fits set side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from regviz.analysis.selection import validation
from regviz.analysis.workspace import Workspace
from regviz.base.arrays import Ints
from regviz.base.errors import RegvizError
from regviz.base.studies import Study, last
from regviz.features.bases.catalog import size_of
from regviz.model.far_rows import far_rows
from regviz.model.fits.fit import FittedModel
from regviz.model.losses.catalog import LOSSES
from regviz.model.penalties.catalog import PENALTIES
from regviz.model.settings import DEFAULT_FOLDS, Settings

MOST_PINS = 10
FOUR_DEGREES = 0, 1, 3, 9


@dataclass(frozen=True, eq=False)
class Scored:
    """A fit with everything about it already computed, and its cross-validated error ± SE."""

    fit: FittedModel
    cv: tuple[float, float] | None


def with_pin(settings: Settings) -> tuple[Settings, ...]:
    """The pins with this fit among them."""
    return _extended(settings.pins, (_alone(settings),))


def with_every_penalty(settings: Settings) -> tuple[Settings, ...]:
    return _extended(settings.pins, every_penalty(settings))


def with_four_degrees(settings: Settings) -> tuple[Settings, ...]:
    """No penalty, with the polynomials of Bishop (2006), figure 1.4."""
    base = _alone(settings).changed(penalty="none", lam=None, size=None, df=None, refit=False)
    if not (size := size_of(base.features)) or size.field != "degree":
        base = base.changed(basis="poly")
    return _extended(settings.pins, tuple(base.changed(degree=degree) for degree in FOUR_DEGREES))


def every_penalty(settings: Settings) -> tuple[Settings, ...]:
    """Each to be chosen by cross-validation, all on the same folds."""
    base = _alone(settings).changed(lam=None, size=None, df=None, refit=False)
    if base.data.cv is None and not base.data.folds:
        base = base.changed(cv=DEFAULT_FOLDS)
    names = [name for name, penalty in PENALTIES.items() if not penalty.setup.obstacle(base)]
    names = [name for name in names if loss_allows(base, penalty=name)]
    return tuple(base.changed(penalty=name) for name in names)


def loss_allows(settings: Settings, **changes: object) -> bool:
    """Return whether the loss of these settings goes with those changes."""
    try:
        LOSSES[settings.data.loss].check(settings.changed(**changes))
    except RegvizError:
        return False
    return True


def has_same_loss(first: FittedModel, second: FittedModel) -> bool:
    """Return whether their errors measure the same thing, and so can be compared."""
    fields = "loss", "trials", "exposure", first.likelihood.knob or "loss"
    return all(first.settings.value(name) == second.settings.value(name) for name in fields)


def scoring(settings: Settings, workspace: Workspace) -> Study[Scored]:
    def run() -> Iterator[Scored]:
        yield score(workspace.aside().fit(settings))

    title = PENALTIES[settings.penalization.penalty].title
    return Study((scoring, settings), f"Fitting {title.lower()}", run)


def scoring_of(fit: FittedModel) -> Study[Scored]:
    return Study((scoring_of, fit.key), "Cross-validating", lambda: iter([score(fit)]))


def scoring_among(fit: FittedModel, fits: Sequence[FittedModel]) -> Study[Scored] | None:
    """Score the fit on the same rows as the others, unless its own score already is."""
    far = far_rows_among(fit, fits)
    if np.array_equal(far, far_rows(fit.reduced)):
        return None
    key = (scoring_among, fit.key, far.tobytes())
    return Study(key, "Cross-validating", lambda: iter([score(fit, far)]))


def far_rows_among(fit: FittedModel, fits: Sequence[FittedModel]) -> Ints:
    """Return the rows that are far for any fit with these folds. Named parameters allow none."""
    own, data = far_rows(fit.reduced), fit.sample.data
    if all(np.array_equal(own, far_rows(other.reduced)) for other in fits):
        return own
    alike = [
        other
        for other in fits
        if (other.sample.data.source, other.sample.data.cv) == (data.source, data.cv)
        and np.array_equal(other.sample.roles, fit.sample.roles)
    ]
    if any(other.fitted_parameters for other in alike):
        return own[:0]
    return np.unique(np.concatenate([far_rows(other.reduced) for other in alike]))


def score(fit: FittedModel, far: Ints | None = None) -> Scored:
    # Computed here, so that showing the result later costs nothing.
    _ = fit.criteria, fit.test_error, fit.optimal
    if validation.obstacle(fit.reduced, fit.path):
        return Scored(fit, None)
    result = last(validation.validate(fit.reduced, fit.path, fit.position, far))
    return Scored(fit, (float(result.mean[0]), float(result.se[0])))


def _extended(pins: tuple[Settings, ...], more: tuple[Settings, ...]) -> tuple[Settings, ...]:
    """No pin is ever dropped to make room, and each keeps its place and so its colour."""
    pins = (*pins, *(pin for pin in more if pin not in pins))
    if (excess := len(pins) - MOST_PINS) > 0:
        raise RegvizError(
            f"At most {MOST_PINS} fits can be pinned. Remove {excess} on the Compare page first."
        )
    return pins


def _alone(settings: Settings) -> Settings:
    return replace(settings, pins=(), provenance=None, rule=None, against="penalty", fan=False)
