"""Two coefficients: contours of the squared error against the level set of the penalty."""

from dataclasses import replace

import numpy as np

from regviz.analysis.hand_fit import Guess, HandFit
from regviz.analysis.theory.geometry import Plane
from regviz.base.arrays import Floats
from regviz.base.errors import NotApplicable
from regviz.base.words import counted, tex_number
from regviz.figures.core.axes import Axis, padded
from regviz.figures.core.description import Area, Dash, Figure, Line, Mark, Points, Rule
from regviz.figures.core.scene import Scene
from regviz.figures.core.theme import Ink
from regviz.figures.core.trace import coefficient_label
from regviz.figures.curves.by_hand import HAND, SNAP, hand_fit, scores
from regviz.figures.explore.stems import ZERO_LINE
from regviz.figures.remedies import more_terms, stronger_penalty
from regviz.figures.theory.likelihood_plot import MLE
from regviz.model.fit import FittedModel
from regviz.model.penalties.penalty import Geometry

_CONTOURS = (0.25, 0.5, 0.75, 1.0, 1.3)
_PLAIN_TO_SEE = 0.1
_ELLIPSES = "All the points on one ellipse have the same RSS"


def penalized_terms(fit: FittedModel) -> list[int]:
    return [int(j) for j in np.flatnonzero(fit.problem.penalized & ~fit.problem.constant)]


def chosen_terms(scene: Scene, count: int) -> list[int]:
    """Those that the user picked, made up with the first that vary."""
    names, usable = scene.fit.design.names, penalized_terms(scene.fit)
    if len(usable) < count:
        raise NotApplicable(
            f"This needs {'two terms that vary' if count > 1 else 'a term that varies'}, and can "
            "be penalised.",
            more_terms(scene.fit, "two-inputs"),
        )
    chosen: list[int] = []
    for name in (scene.look.term, scene.look.second_term)[:count]:
        free = [j for j in usable if j not in chosen]
        chosen.append(next((j for j in free if names[j] == name), free[0]))
    return chosen


def among_penalized(fit: FittedModel, term: int) -> int:
    return int(fit.problem.penalized[:term].sum())


def plane_of(scene: Scene) -> tuple[Plane, list[int]]:
    """Of the two chosen terms, and those terms."""
    fit, terms = scene.fit, chosen_terms(scene, 2)
    return Plane(fit, (among_penalized(fit, terms[0]), among_penalized(fit, terms[1]))), terms


def held_terms(fit: FittedModel) -> str:
    others = len(fit.design.names) - 2
    return f"{counted(others, 'other term')} held at the fitted values" if others else ""


def geometry_figure(scene: Scene) -> Figure:
    fit, (plane, terms) = scene.fit, plane_of(scene)
    solution, centre, geometry = plane.solution, plane.centre, plane.geometry
    # Not set by the solution, so that with two terms the axes hold still at every λ.
    reach = 0.8 * np.linalg.norm(centre - geometry.origin, geometry.norm)
    corners = np.array([centre, geometry.origin + reach, geometry.origin - reach])
    x, y = (
        Axis(coefficient_label(fit, j), *padded(own.min(), own.max(), 0.16))
        for j, own in zip(terms, corners.T, strict=True)
    )
    whole, gap = plane.depth(geometry.origin), np.full((1, 2), np.nan)
    rings = np.vstack([part for share in _CONTOURS for part in (plane.contour(share * whole), gap)])
    marks: list[Mark] = [
        ZERO_LINE,
        Rule(0.0, ink="muted", opacity=0.5),
        *_allowed(geometry),
        line_through(rings, 1.0, ink="train", opacity=0.35),
        line_through(plane.contour(plane.depth(solution)), 1.8, ink="train", label="equal RSS"),
    ]
    if geometry.path is not None:
        marks.append(line_through(geometry.path, 1.4, ink="term", label="path"))
    marks += [
        Points(centre[:1], centre[1:], 10, "cross", ink="truth", label=MLE),
        Points(solution[:1], solution[1:], 11, ink="fit", label=_solution_name(fit)),
    ]
    rss = rf"\mathrm{{RSS}} = {tex_number(float(plane.rss(solution)), 4)}"
    figure = Figure(
        "Geometry",
        x,
        y,
        tuple(marks),
        held_terms(fit),
        remedy=stronger_penalty(fit, terms[0]) if _hardly_moves(plane) else None,
        square=True,
        formula=r" \quad ".join(filter(None, [rss, geometry.formula])),
        explanation=_ELLIPSES + geometry.story,
    )
    return figure if (hand := hand_fit(scene)) is None else _with_hand(figure, plane, hand, terms)


def _with_hand(figure: Figure, plane: Plane, hand: HandFit, terms: list[int]) -> Figure:
    """The hand moves in this plane, so the other terms keep their fitted values."""
    fit, pair = hand.fit, [among_penalized(hand.fit, term) for term in terms]
    fitted, snap = fit.before_refit, SNAP * (figure.y.high - figure.y.low)
    # The exempt terms follow the others linearly, so a drag has only to add up these rows.
    rows = np.tile(fitted, (3, 1))
    rows[:, pair] = [[0, 0], [1, 0], [0, 1]]
    origin, *units = fit.problem.lift(rows).scaled
    steps = np.array(units) - origin

    def at(point: Floats) -> HandFit:
        return HandFit(fit, origin + point @ steps, 0.0)

    def drag(x: float, y: float) -> dict[str, Guess]:
        point = np.array([x, y])
        return {"guess": at(point * (np.abs(point) > snap)).guess()}

    point = hand.scaled[terms]
    own, best = scores(here := at(point))
    moved_others = hand.level or not np.allclose(hand.scaled, here.scaled)
    if moved_others:
        own = own.replace("by hand", "by hand, with the rest as fitted")
    x, y = (
        replace(axis, low=min(axis.low, end - 4 * snap), high=max(axis.high, end + 4 * snap))
        for axis, end in zip((figure.x, figure.y), point.tolist(), strict=True)
    )
    *under, solution = figure.marks
    marks = (
        *under,
        line_through(plane.contour(plane.depth(point)), 1.6, HAND, "dashed"),
        solution if fit.path.refits else replace(solution, label=best),
        Points(point[:1], point[1:], 13, "diamond", ink=HAND, label=own),
    )
    return replace(figure, x=x, y=y, marks=marks, hint="drag the diamond", grab=lambda x, y: drag)


def _hardly_moves(plane: Plane) -> bool:
    return plane.depth(plane.solution) < _PLAIN_TO_SEE * plane.depth(plane.geometry.origin)


def _solution_name(fit: FittedModel) -> str:
    return "solution (MAP)" if fit.penalty.prior and fit.lam else "solution"


def line_through(
    points: Floats,
    width: float,
    ink: Ink,
    dash: Dash = "solid",
    label: str = "",
    opacity: float = 1.0,
) -> Line:
    return Line(points[:, 0], points[:, 1], width, dash, ink=ink, label=label, opacity=opacity)


def _allowed(geometry: Geometry) -> list[Mark]:
    if geometry.axes_only:
        return [
            Rule(0.0, upright, 3.0, ink="other", label="one term only") for upright in (True, False)
        ]
    if (outline := geometry.outline) is None:
        return []
    fill = Area(outline[:, 0], outline[:, 1], ink="other", opacity=0.14)
    return [fill, line_through(outline, 1.8, ink="other", label="equal penalty")]
