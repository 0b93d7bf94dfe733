"""The table of losses. A new loss is one file and one line here."""

from typing import Any

from regviz.base.errors import RegvizError
from regviz.data.table import suggest
from regviz.model.likelihood.likelihood import Likelihood
from regviz.model.losses.bisquare import Bisquare
from regviz.model.losses.fitting.observations import Observations
from regviz.model.losses.huber import Huber
from regviz.model.losses.logistic import Logistic
from regviz.model.losses.poisson import Poisson
from regviz.model.losses.quantile import Quantile
from regviz.model.losses.squared import Gaussian
from regviz.model.path import Path
from regviz.model.problem import Problem
from regviz.model.settings import Penalization

LOSSES: dict[str, type[Likelihood]] = {
    "squared": Gaussian,
    "huber": Huber,
    "bisquare": Bisquare,
    "quantile": Quantile,
    "logistic": Logistic,
    "poisson": Poisson,
}
KNOBS = tuple(dict.fromkeys(loss.knob for loss in LOSSES.values() if loss.knob))
"""The fields of `Data` that the sliders of the losses set."""


def loss_named(name: str) -> type[Likelihood]:
    if name not in LOSSES:
        raise RegvizError(f"There is no loss “{name}”. {suggest(name, list(LOSSES))}")
    return LOSSES[name]


def build_path(problem: Problem, penalization: Penalization, found: Any = None) -> Path:
    """Return the fits of the problem under this penalty, by the loss of its rows."""
    if isinstance(problem.training, Observations):
        return problem.training.loss.path_type(problem, penalization)
    return Path(problem, penalization, found)
