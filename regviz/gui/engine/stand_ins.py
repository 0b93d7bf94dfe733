"""Dimmed pictures that stand in for those that would take too long for a frame."""

from dataclasses import replace
from typing import TypeGuard, TypeVar

from regviz.figures.core.description import Figure, Mark, Rule
from regviz.model.settings import Settings

M = TypeVar("M", bound=Mark)

_STAND_IN = ("stand-in",)
# The data would hide a fit that was dimmed as much.
_DIMMED_FIT, _DIMMED = 0.55, 0.3


def dimmed(figure: Figure) -> Figure:
    if figure.awaiting == _STAND_IN:
        return figure
    tiles = tuple(replace(tile, marks=tuple(map(_dimmed, tile.marks))) for tile in figure.tiles)
    marks = tuple(map(_dimmed, figure.marks))
    return replace(figure, marks=marks, tiles=tiles, awaiting=_STAND_IN)


def out_of_date(last: Figure, settings: Settings) -> Figure:
    """Return the last picture, dimmed, with its marker where the settings now have it."""
    figure, knob = dimmed(last), last.knobs[0]
    if knob not in ("lam", "degree", "count") or (value := settings.value(knob)) is None:
        return figure
    at = figure.x.at(value)
    marks = (
        replace(mark, position=at) if _is_marker(mark) and mark.position != at else mark
        for mark in figure.marks
    )
    return replace(figure, marks=tuple(marks))


def _is_marker(mark: Mark) -> TypeGuard[Rule]:
    return isinstance(mark, Rule) and mark.handle and mark.upright


def _dimmed(mark: M) -> M:
    share = _DIMMED_FIT if mark.ink == "fit" else _DIMMED
    return replace(mark, opacity=mark.opacity * (1.0 if _is_marker(mark) else share))
