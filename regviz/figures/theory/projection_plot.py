"""Least squares as the orthogonal projection of y on the column space of A."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from regviz.analysis.theory.matrices import ProjectedVectors, projection
from regviz.base.arrays import Floats
from regviz.base.words import tex_number
from regviz.figures.core.axes import Axis, shorten
from regviz.figures.core.description import Area, Figure, Line, Mark, Points, Texts
from regviz.figures.core.scene import Scene
from regviz.figures.core.theme import Ink
from regviz.figures.explore.stems import require_terms
from regviz.figures.layout.tiling import Diagram
from regviz.figures.theory.geometry_plot import line_through

# The first and third axes keep their lengths. The second comes towards the viewer.
_VIEW = np.array([[1.0, 0.0], [-0.32, -0.6], [0.0, 1.0]])
_HEAD, _MARGIN = 0.85, 2.0
_TARGET, _NEAREST, _RESIDUAL, _FIT = "y", "ŷ, least squares", "residual y − ŷ", "this fit"


class _Arrow(NamedTuple):
    start: Floats
    end: Floats
    ink: Ink
    label: str


def projection_figure(scene: Scene) -> Figure:
    fit = scene.fit
    require_terms(fit)
    vectors, zero = projection(fit), np.zeros(3)
    arrows = [
        _Arrow(zero, vectors.target, "train", _TARGET),
        _Arrow(zero, vectors.least_squares, "fit" if fit.is_least_squares else "other", _NEAREST),
        _Arrow(vectors.least_squares, vectors.target, "cv", _RESIDUAL),
    ]
    explanation = (
        "y is one vector, with a coordinate for each row. Every Aβ lies in the column space of A, "
        "drawn as a plane. Least squares finds the point ŷ of the plane that is nearest to y, so "
        "the residual is at a right angle to every column: Aᵀ(y − ŷ) = 0."
    )
    if not fit.is_least_squares:
        arrows.append(_Arrow(zero, vectors.fit, "fit", _FIT))
        explanation += " A penalty chooses another point of the plane."
    squares = [float(np.square(arrow.end - arrow.start).sum()) for arrow in arrows]
    total, explained, rss = (tex_number(square, 4) for square in squares[:3])
    lengths = Points(
        np.arange(1.0, len(arrows) + 1),
        np.array(squares),
        ink="term",
        describe=lambda i: f"squared length of {arrows[i].label}",
    )
    draw = partial(_draw, vectors, arrows, [shorten(name, 14) for name in fit.design.labels[:2]])
    return Figure(
        "Projection of y on the columns",
        remark="to scale, with means subtracted" if fit.has_intercept else "to scale",
        formula=rf"‖y‖^{{2}} = ‖ŷ‖^{{2}} + \mathrm{{RSS}} \quad {total} = {explained} + {rss}",
        explanation=explanation,
        tiles=(Diagram("Projection", Axis(""), (lengths,), draw=draw),),
        keys=tuple(Line(zero[:0], zero[:0], ink=a.ink, label=a.label) for a in arrows),
    )


def _draw(
    vectors: ProjectedVectors, arrows: list[_Arrow], names: list[str], width: float, height: float
) -> list[Mark]:
    length = float(np.linalg.norm(vectors.target))
    columns = 0.42 * length * vectors.columns
    inside = np.vstack([np.zeros(3), vectors.least_squares, vectors.fit, columns])
    left, back = inside.min(axis=0)[:2] - length * np.array([0.03, 0.3])
    right, front = inside.max(axis=0)[:2] + length * np.array([0.16, 0.3])
    plane = np.array([[left, back, 0], [right, back, 0], [right, front, 0], [left, front, 0]])
    seen = np.vstack([plane, vectors.target]) @ _VIEW
    low, high, room = seen.min(axis=0), seen.max(axis=0), np.array([width, height])
    scale = (np.maximum(room - [0.4, 2 * _MARGIN], 1.0) / (high - low)).min()

    def at(points: Floats) -> Floats:
        return np.asarray(room / 2 + scale * (points @ _VIEW - (low + high) / 2))

    corners, origin = at(plane), at(np.zeros(3))
    foot, top = at(vectors.least_squares), at(vectors.target)
    marks: list[Mark] = [
        Area(*corners.T, ink="term", opacity=0.16),
        _words(corners[2:].mean(axis=0), (0.0, -0.3), "column space of A", "muted"),
    ]
    for end, name in zip(at(columns), names, strict=False):
        marks += _arrow(origin, end, 1.2, "muted")
        marks.append(_words(end, (0.0, -0.3 if end[1] <= origin[1] else 1.5), name, "muted"))
    if min(top[1] - foot[1], foot[0] - origin[0]) > 2 * _HEAD:
        square = foot + 0.7 * np.array([[-1.0, 0.0], [-1.0, 1.0], [0.0, 1.0]])
        marks.append(line_through(square, 1.0, ink="muted"))
    if not np.array_equal(vectors.fit, vectors.least_squares):
        marks.append(line_through(np.array([at(vectors.fit), top]), 1.0, dash="dashed", ink="fit"))
    for arrow in arrows:
        line, *head = _arrow(at(arrow.start), at(arrow.end), 2.2, arrow.ink)
        marks += [replace(line, label=arrow.label), *head]
    marks += [
        Points(origin[:1], origin[1:], 6, ink="truth"),
        _words(origin, (-0.7, 1.3), "0", "muted"),
        _words(top, (0.0, 1.9), "y", "train", 1.25),
        _words(foot, (0.5, -0.2), "ŷ", arrows[1].ink, 1.25),
    ]
    if top[1] - foot[1] > 2:
        marks.append(_words((top + foot) / 2, (2.0, 0.6), "y − ŷ", "cv", 1.1))
    return marks


def _arrow(start: Floats, end: Floats, width: float, ink: Ink) -> list[Mark]:
    length = float(np.linalg.norm(end - start))
    back = (start - end) * min(_HEAD * (0.5 + width / 4.4) / (length or 1.0), 1.0)
    side = 0.36 * np.array([-back[1], back[0]])
    return [
        line_through(np.array([start, end + 0.7 * back]), width, ink=ink),
        Area(*np.array([end, end + back + side, end + back - side]).T, ink=ink),
    ]


def _words(
    at: Floats, offset: tuple[float, float], text: str, ink: Ink, scale: float = 1.0
) -> Texts:
    return Texts(at[:1] + offset[0], float(at[1] + offset[1]), (text,), scale, ink=ink)
