"""Two coefficients: contours of the squared error against the level set of the penalty."""

from dataclasses import replace

import numpy as np

from regviz.analysis.hand_fit import Guess, HandFit
from regviz.analysis.theory.geometry import Plane, among_penalized, penalized_terms
from regviz.analysis.theory.matrices import exempt_count
from regviz.base.arrays import Floats
from regviz.base.errors import NotApplicable
from regviz.base.notes import Remedy
from regviz.base.words import counted, tex_number
from regviz.figures.core.axes import Axis, padded, shorten
from regviz.figures.core.description import Area, Dash, Figure, Line, Mark, Points, Rule
from regviz.figures.core.scene import Scene
from regviz.figures.core.theme import Ink
from regviz.figures.curves.by_hand import HAND, SNAP, hand_fit, scores
from regviz.figures.explore.stems import ZERO_LINE
from regviz.figures.parts.trace import coefficient_label
from regviz.figures.remedies import more_terms, stronger_penalty
from regviz.figures.theory.likelihood_plot import MLE
from regviz.model.fit import FittedModel
from regviz.model.penalties.parts import Geometry

_CONTOURS = (0.25, 0.5, 0.75, 1.0, 1.3)
_PLAIN_TO_SEE = 0.1
_ELLIPSES = "All the points on one ellipse have the same RSS"


def chosen_terms(scene: Scene, count: int) -> list[int]:
    """Those that the user picked, made up with those that explain most."""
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


def plane_of(scene: Scene) -> tuple[Plane, list[int]]:
    """Of the two chosen terms, and those terms."""
    fit, terms = scene.fit, chosen_terms(scene, 2)
    return Plane(fit, (among_penalized(fit, terms[0]), among_penalized(fit, terms[1]))), terms


def plane_axes(fit: FittedModel, plane: Plane, terms: list[int]) -> list[Axis]:
    """They are not set by the solution, so that they hold still at every λ."""
    centre, origin = plane.centre, plane.geometry.origin
    reach = 0.8 * np.linalg.norm(centre - origin, plane.geometry.norm)
    corners = np.array([centre, origin + reach, origin - reach])
    return [
        Axis(coefficient_label(fit, j), *padded(ends.min(), ends.max(), 0.16))
        for j, ends in zip(terms, corners.T, strict=True)
    ]


def alone_remark(fit: FittedModel, terms: list[int]) -> str:
    """Say which model is drawn, if it is not the whole one."""
    if not (others := len(fit.design.names) - exempt_count(fit) - len(terms)):
        return ""
    names = " and ".join(shorten(fit.design.labels[j]) for j in terms)
    exempt = ", with the unpenalised terms" if exempt_count(fit) else ""
    return f"the model of {names} alone{exempt}; {counted(others, 'term')} left out"


def geometry_figure(scene: Scene) -> Figure:
    fit, (plane, terms) = scene.fit, plane_of(scene)
    solution, centre, geometry = plane.solution, plane.centre, plane.geometry
    x, y = plane_axes(fit, plane, terms)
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
        alone_remark(fit, terms),
        remedy=_visible_penalty(fit, terms[0]) if _hardly_moves(plane) else None,
        square=True,
        formula=r" \quad ".join(filter(None, [rss, geometry.formula])),
        explanation=_ELLIPSES + geometry.story,
    )
    return figure if (hand := hand_fit(scene)) is None else _with_hand(figure, plane, hand, terms)


def _with_hand(figure: Figure, plane: Plane, hand: HandFit, terms: list[int]) -> Figure:
    """The hand moves in this plane, so a drag sets the other penalised terms to 0."""
    fit, snap = hand.fit, SNAP * (figure.y.high - figure.y.low)
    # The exempt terms follow the others linearly, so a drag has only to add up these rows.
    origin, *units = plane.with_exempt_terms(np.eye(3, 2, -1))
    steps = np.array(units) - origin

    def at(point: Floats) -> HandFit:
        return HandFit(fit, origin + point @ steps, 0.0)

    def drag(x: float, y: float) -> dict[str, Guess]:
        point = np.array([x, y])
        return {"guess": at(point * (np.abs(point) > snap)).guess()}

    point = hand.scaled[terms]
    score, best = scores(here := at(point))[0], scores(at(plane.solution))[0]
    best = best.replace("by hand", "best")
    if hand.level or not np.allclose(hand.scaled, here.scaled):
        score = score.replace("by hand", "by hand, these two alone")
    x, y = (
        replace(axis, low=min(axis.low, end - 4 * snap), high=max(axis.high, end + 4 * snap))
        for axis, end in zip((figure.x, figure.y), point.tolist(), strict=True)
    )
    *under, solution = figure.marks
    marks = (
        *under,
        line_through(plane.contour(plane.depth(point)), 1.6, HAND, "dashed"),
        solution if fit.refits else replace(solution, label=best),
        Points(point[:1], point[1:], 13, "diamond", ink=HAND, label=score),
    )
    return replace(figure, x=x, y=y, marks=marks, hint="drag the diamond", grab=lambda x, y: drag)


def _visible_penalty(fit: FittedModel, term: int) -> Remedy | None:
    if fit.penalty.knob == "size":
        return Remedy("Keep one term", {"size": 1})
    return stronger_penalty(fit, term)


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
