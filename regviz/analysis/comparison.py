"""Fits set side by side."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from regviz.analysis.selection import curves, validation
from regviz.analysis.workspace import Workspace
from regviz.base.errors import RegvizError
from regviz.base.studies import Study, last
from regviz.features.bases.catalog import size_of
from regviz.model.fit import FittedModel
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
    """Least squares with the polynomials of Bishop (2006), figure 1.4."""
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
    return tuple(base.changed(penalty=name) for name in names)


def scoring(settings: Settings, workspace: Workspace) -> Study[Scored]:
    def run() -> Iterator[Scored]:
        yield score(workspace.aside().fit(settings))

    title = PENALTIES[settings.penalization.penalty].title
    return Study((scoring, settings), f"Fitting {title.lower()}", run)


def scoring_of(fit: FittedModel) -> Study[Scored]:
    return Study((scoring_of, fit.key), "Cross-validating", lambda: iter([score(fit)]))


def score(fit: FittedModel) -> Scored:
    # Computed here, so that showing the result later costs nothing.
    _ = fit.criteria, fit.test_mse, fit.optimal
    if validation.obstacle(fit.reduced, fit.path):
        return Scored(fit, None)
    result = last(curves.path_validation(fit.reduced, fit.path, fit.position).run())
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
    return replace(settings, pins=(), provenance=None, rule=None, against="penalty")
