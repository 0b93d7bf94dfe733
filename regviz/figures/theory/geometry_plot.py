"""Two coefficients: contours of the RSS against the level sets of the penalties."""

from dataclasses import replace

import numpy as np

from regviz.analysis.hand_fit import Guess, HandFit
from regviz.analysis.theory.geometry import (
    DIAMOND,
    Plane,
    among_penalized,
    best_in_diamond,
    best_in_disc,
    best_on_an_axis,
    penalized_terms,
)
from regviz.analysis.theory.matrices import exempt_count
from regviz.base.arrays import Floats
from regviz.base.errors import NotApplicable
from regviz.base.notes import Remedy
from regviz.base.words import counted, format_number, tex_number
from regviz.figures.core.axes import Axis, padded, shorten
from regviz.figures.core.description import Area, Dash, Figure, Line, Mark, Points, Rule, Shape
from regviz.figures.core.scene import Scene
from regviz.figures.core.theme import Ink
from regviz.figures.curves.by_hand import HAND, SNAP, hand_fit, scores
from regviz.figures.explore.stems import UPRIGHT_ZERO_LINE, ZERO_LINE
from regviz.figures.parts.trace import coefficient_label
from regviz.figures.remedies import more_terms, stronger_penalty
from regviz.model.fits.fit import FittedModel
from regviz.model.penalties.norms import CIRCLE
from regviz.model.penalties.parts import Geometry

MLE = "MLE (least squares)"
_CONTOURS = (0.25, 0.5, 0.75, 1.0, 1.3)
_PLAIN_TO_SEE = 0.1
_ELLIPSES = "All the points on one ellipse have the same RSS"
_L0: Ink = "group2"
_L1: Ink = "group3"
_L2: Ink = "other"
# With no λ to set the limit, it is this share of the larger least-squares coefficient. Nearer to
# that, the three solutions would be hard to tell apart.
_EXAMPLE_SHARE = 0.7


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


def _plane_axes(fit: FittedModel, plane: Plane, terms: list[int]) -> list[Axis]:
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
    return plane_figure(scene, *plane_of(scene))


def plane_figure(scene: Scene, plane: Plane, terms: list[int]) -> Figure:
    fit, solution, centre, geometry = scene.fit, plane.solution, plane.centre, plane.geometry
    x, y = _plane_axes(fit, plane, terms)
    rings = _rings(plane, geometry.origin, _CONTOURS)
    marks: list[Mark] = [
        ZERO_LINE,
        UPRIGHT_ZERO_LINE,
        *_allowed(geometry),
        line_through(rings, 1.0, ink="train", opacity=0.35),
        line_through(plane.contour(plane.depth(solution)), 1.8, ink="train", label="equal RSS"),
    ]
    if geometry.path is not None:
        marks.append(line_through(geometry.path, 1.4, ink="term", label="path"))
    name = "solution (MAP)" if fit.penalty.prior and fit.lam else "solution"
    marks += [
        Points(centre[:1], centre[1:], 10, "cross", ink="truth", label=MLE),
        Points(solution[:1], solution[1:], 11, ink="fit", label=name),
    ]
    rss = rf"\mathrm{{RSS}} = {tex_number(float(plane.rss(solution)), 4)}"
    figure = Figure(
        "Geometry",
        x,
        y,
        tuple(marks),
        alone_remark(fit, terms),
        remedy=_visible_penalty(fit, plane, terms[0]),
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


def _visible_penalty(fit: FittedModel, plane: Plane, term: int) -> Remedy | None:
    """Return a way to make the penalty's effect plain, if the solution hardly moves."""
    if not plane.depth(plane.solution) < _PLAIN_TO_SEE * plane.depth(plane.geometry.origin):
        return None
    if fit.penalty.knob == "size":
        return Remedy("Keep one term", {"size": 1})
    return stronger_penalty(fit, term)


def _rings(plane: Plane, origin: Floats, shares: tuple[float, ...]) -> Floats:
    """Return contours of the RSS at these shares of the way from its minimum to the origin."""
    whole, gap = plane.depth(origin), np.full((1, 2), np.nan)
    return np.vstack([part for share in shares for part in (plane.contour(share * whole), gap)])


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


def shapes_figure(scene: Scene) -> Figure:
    fit, (plane, terms) = scene.fit, plane_of(scene)
    centre, norm = plane.centre, plane.geometry.norm
    if fit.penalty.knob == "lam" and fit.lam:
        t = float(np.linalg.norm(plane.solution, norm))
        source = f"Here t is the ℓ{norm} norm of the solution at this λ."
    else:
        t = _EXAMPLE_SHARE * float(np.abs(centre).max())
        source = "Here t is only an example. With Ridge or Lasso, a λ above 0 sets it."
    solutions: list[tuple[Floats, Ink, Shape, float, str]] = [
        (best_on_an_axis(plane), _L0, "square", 11, "ℓ0: best subset"),
        (best_in_disc(plane, t), _L2, "circle", 11, "ℓ2: ridge"),
        (best_in_diamond(plane, t), _L1, "diamond", 10, "ℓ1: lasso"),
    ]
    x, y = _plane_axes(fit, plane, terms)
    rings = _rings(plane, np.zeros(2), (0.2, 0.6, 1.0, 1.4))
    marks: list[Mark] = [line_through(rings, 1.0, ink="train", opacity=0.3, label="equal RSS")]
    for outline, ink in ((t * CIRCLE, _L2), (t * DIAMOND, _L1)):
        marks += [Area(*outline.T, ink=ink, opacity=0.13), Line(*outline.T, ink=ink)]
    marks += [Rule(0.0, upright, 2.5, ink=_L0) for upright in (True, False)]
    for point, ink, *_ in solutions:
        marks.append(line_through(plane.contour(plane.depth(point)), 1.2, dash="dashed", ink=ink))
    marks.append(Points(centre[:1], centre[1:], 10, "cross", ink="truth", label="least squares"))
    for point, ink, shape, size, label in solutions:
        text = f"{label}\nβ = ({', '.join(format_number(float(b)) for b in point)})"
        text += f"\nRSS {format_number(float(plane.rss(point)), 4)}"
        marks.append(_solution(point, ink, shape, size, label, text))
    return Figure(
        "Shapes of the penalties",
        x,
        y,
        tuple(marks),
        alone_remark(fit, terms),
        square=True,
        formula=r"‖β‖_{0} ≤ 1 \quad |β_{1}| + |β_{2}| ≤ t \quad β_{1}^{2} + β_{2}^{2} ≤ t^{2} "
        rf"\quad t = {tex_number(t)}",
        explanation=f"{source} Each penalty is a limit on β: the two axes (ℓ0), a diamond (ℓ1) or "
        "a disc (ℓ2). Its solution is the allowed point with the smallest RSS. On an axis, one "
        "coefficient is exactly 0.",
        keys=tuple(sorted(marks[-3:], key=lambda mark: mark.label)),
    )


def _solution(point: Floats, ink: Ink, shape: Shape, size: float, label: str, text: str) -> Points:
    return Points(point[:1], point[1:], size, shape, ink=ink, label=label, describe=lambda i: text)


def penalty_curves_figure(scene: Scene) -> Figure:
    b, zero = np.arange(-80, 81) / 40, np.zeros(1)
    sides = np.array([-2, 0, np.nan, 0, 2])
    marks = (
        ZERO_LINE,
        Line(sides, sides * 0 + 1, 2.4, ink=_L0, label="ℓ0: 1 if β ≠ 0"),
        Line(b, np.abs(b), 2.4, ink=_L1, label="ℓ1: |β|"),
        Line(b, b**2, 2.4, ink=_L2, label="ℓ2: β²"),
        Points(zero, zero + 1, 9, "ring", ink=_L0),
        Points(zero, zero, 9, ink=_L0),
    )
    return Figure(
        "Penalty on one coefficient",
        Axis("any coefficient β", -2, 2),
        Axis("penalty", -0.15, 3.0),
        marks,
        formula=r"‖β‖_{0} = \mathrm{count}(β_{j} ≠ 0) \quad ‖β‖_{1} = Σ|β_{j}| "
        r"\quad ‖β‖_{2}^{2} = Σβ_{j}^{2}",
        explanation="β² is flat near 0, so ridge gains almost nothing from making a small "
        "coefficient exactly 0. The slope of |β| is ±1 all the way to 0, so the lasso "
        "does gain. The count jumps at 0 and is not convex, so best subset has to search.",
    )
