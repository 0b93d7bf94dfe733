"""Pinned fits, each with the ink and the name that it has in every plot."""

from dataclasses import dataclass, replace

from regviz.analysis.comparison import scoring
from regviz.base.words import format_number
from regviz.figures.core.description import Dash, Shape
from regviz.figures.core.scene import Scene
from regviz.figures.core.summary import basis_name, model_name
from regviz.figures.core.theme import Ink
from regviz.model.fit import FittedModel

# More colours could not be told apart, so pins 6 to 10 use them again, with another dash.
_INKS: tuple[Ink, ...] = ("other", "another", "third", "fourth", "fifth") * 2
_DASHES: tuple[Dash, ...] = (
    *("solid", "solid", "dashed", "dotted", "dashed"),
    *("dashed", "dotted", "solid", "solid", "dotted"),
)
_SHAPES: tuple[Shape, ...] = ("cross",) * 5 + ("ring",) * 5


@dataclass(frozen=True, eq=False)
class Pin:
    fit: FittedModel
    cv: tuple[float, float] | None
    name: str
    ink: Ink
    dash: Dash = "solid"
    shape: Shape = "cross"


def pinned(scene: Scene) -> list[Pin]:
    """Those that are ready."""
    pins, wanted = [], scene.fit.settings.pins
    for settings, ink, dash, shape in zip(wanted, _INKS, _DASHES, _SHAPES, strict=False):
        if scored := scene.follow(scoring(settings, scene.workspace)):
            name = name_beside(scored.fit, scene.fit)
            pins.append(Pin(scored.fit, scored.cv, name, ink, dash, shape))
    return pins


def name_beside(fit: FittedModel, current: FittedModel) -> str:
    """The penalty, and whatever else sets it apart from the current fit."""
    name = model_name(fit)
    own, other = (replace(f.settings.features, parameters=()) for f in (fit, current))
    if own != other:
        same_basis = (own.basis, own.model) == (other.basis, other.model)
        basis = basis_name(fit)
        name += f", {basis.rpartition(', ')[2] if same_basis else basis}"
    else:
        moved = ((n, v) for n, v in fit.parameters.items() if v != current.parameters.get(n))
        name += "".join(f", {n} = {format_number(value)}" for n, value in moved)
    if replace(fit.sample.data, folds=None) != replace(current.sample.data, folds=None):
        name += " (earlier data)"
    return name
