"""What every loss but squared error answers. y is the response, and η the sum of the terms."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.base.errors import NotApplicable, RegvizError
from regviz.base.notes import Remedy
from regviz.model.likelihood.likelihood import Likelihood
from regviz.model.path import Path
from regviz.model.penalties.catalog import PENALTIES
from regviz.model.settings import Settings

USE_SQUARED = Remedy("Use squared error", {"loss": "squared"})


class Derivatives(NamedTuple):
    """These are of half the loss, by η. Squared error has r, 1 and 1."""

    score: Floats
    """The first derivative, with its sign changed."""
    curvature: Floats
    """The second derivative, or 0 where that is negative."""
    weight: Floats
    """A positive weight that may stand in for the curvature."""


class ErrorWords(NamedTuple):
    """These describe standard errors that a loss estimates in its own way."""

    label: str
    """It stands before “errors”."""
    note: str
    allows_subjects: bool = False
    """Whether they allow for subjects. If not, each subject is left out in turn instead."""


class Linearized(Protocol):
    """What a loss needs of a fit to estimate its errors. See `model/fits/linearization.py`."""

    @property
    def reduced(self) -> Any: ...
    @property
    def path(self) -> Any: ...
    @property
    def eta(self) -> Floats: ...
    def blocks(self) -> Iterator[tuple[Ints, Floats]]: ...
    def curvature(self) -> Floats: ...
    def moves(self, changes: Floats) -> Floats: ...
    def refit(self, weights: Floats) -> Floats: ...


@dataclass(frozen=True, eq=False)
class Loss(Likelihood):
    """The rows cannot be reduced once for such a loss, so each step of a fit reads them again."""

    path_type: ClassVar[type[Path]]
    """It solves the problems of this loss."""
    takes_parameters: ClassVar[bool] = False
    """Whether named parameters can be fitted under it."""
    errors: ClassVar[ErrorWords | None] = None
    """With these it gives `estimate_spread`. Without, its errors are those of a likelihood."""

    def estimate_spread(self, fit: Linearized) -> Floats:
        """Return M, where MᵀM is the covariance of an unpenalised fit in its coordinates."""
        raise NotImplementedError(f"{self.title} does not give `estimate_spread`.")

    def pseudo_target(self, rows: Any, eta: Floats) -> Floats | None:
        """Return a target whose HC3 errors under squared error may stand in for this loss's."""
        return None

    def invert_curvature(self, fit: Linearized) -> Floats:
        """Return the inverse of the second derivative that standard errors are to assume."""
        return np.asarray(np.linalg.pinv(fit.curvature(), hermitian=True), float)

    @abstractmethod
    def each(self, y: Floats, eta: Floats) -> Floats:
        """Return the loss of each row, for a weight of 1. The arrays are broadcast."""

    @abstractmethod
    def derivatives(self, y: Floats, eta: Floats) -> Derivatives: ...

    def concavity(self, y: Floats, eta: Floats) -> Floats | None:
        """Return how far the second derivative is below 0, or None for a convex loss."""
        return None

    def start(self, y: Floats, weights: Floats) -> Floats:
        """Return a finite η near each y, from which the first step is taken."""
        return y

    @property
    def exposure(self) -> Floats | None:
        """For every row of the table, what multiplies its loss besides its weight."""
        return None

    def residuals(self, rows: Ints, fitted: Floats) -> Floats:
        return np.asarray(self.response.values[rows] - fitted)

    @property
    def no_prediction(self) -> str:
        return "This loss assumes no distribution of the noise, so there is no prediction interval."

    def why_no_power(self) -> NotApplicable | None:
        return NotApplicable("A power of the target goes with squared error only.", USE_SQUARED)

    @classmethod
    def check(cls, settings: Settings) -> None:
        super().check(settings)
        data, features = settings.data, settings.features
        penalty = PENALTIES.get(settings.penalization.penalty)
        only_squared = {
            "A power of the target": data.power != 1,
            "A column of error bars": bool(data.sigma),
            penalty.title if penalty else "": bool(penalty and penalty.knob == "size"),
        }
        if what := next((what for what, is_used in only_squared.items() if is_used), None):
            raise RegvizError(
                f"{what} goes with squared error only, and not with the loss “{data.loss}”.",
                USE_SQUARED,
            )
        if (features.model or features.parameters) and not cls.takes_parameters:
            raise RegvizError(
                f"Ready-made curves and named parameters do not go with the loss “{data.loss}”. "
                "Use a basis, or the loss “squared”, “huber” or “bisquare”.",
                USE_SQUARED,
            )
