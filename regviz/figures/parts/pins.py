"""Pinned fits, each with the ink and the name that it has in every plot."""

from dataclasses import dataclass

from regviz.analysis.comparison import scoring
from regviz.figures.core.description import Dash, Shape
from regviz.figures.core.scene import Scene
from regviz.figures.core.theme import Ink
from regviz.figures.parts.pin_names import names_apart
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
    return named_fits(scene)[0] if scene.fit.settings.pins else []


def named_fits(scene: Scene) -> tuple[list[Pin], str]:
    """The pins that are ready, and the name that the current fit has beside them."""
    wanted = scene.fit.settings.pins
    results = [scene.follow(scoring(settings, scene.workspace)) for settings in wanted]
    known = [
        scored.fit.settings if scored else pin for pin, scored in zip(wanted, results, strict=True)
    ]
    *names, current_name = names_apart([*known, scene.fit.settings])
    pins = [
        Pin(scored.fit, scored.cv, name, ink, dash, shape)
        for scored, name, ink, dash, shape in zip(
            results, names, _INKS, _DASHES, _SHAPES, strict=False
        )
        if scored
    ]
    return pins, current_name
