"""The ℓ0, ℓ1 and ℓ2 penalties together: as limits on two coefficients, and as curves of one."""

import numpy as np

from regviz.analysis.theory.geometry import DIAMOND, best_in_diamond, best_in_disc, best_on_an_axis
from regviz.base.arrays import Floats
from regviz.base.words import format_number, tex_number
from regviz.figures.core.axes import Axis
from regviz.figures.core.description import Area, Figure, Line, Mark, Points, Rule, Shape
from regviz.figures.core.scene import Scene
from regviz.figures.core.theme import Ink
from regviz.figures.explore.stems import ZERO_LINE
from regviz.figures.theory.geometry_plot import alone_remark, line_through, plane_axes, plane_of
from regviz.model.penalties.norms import CIRCLE

_L0: Ink = "group2"
_L1: Ink = "group3"
_L2: Ink = "other"
# With no λ to set the limit, it is this share of the larger least-squares coefficient. Nearer to
# that, the three solutions would be hard to tell apart.
_EXAMPLE_SHARE = 0.7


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
    x, y = plane_axes(fit, plane, terms)
    whole, gap = plane.depth(np.zeros(2)), np.full((1, 2), np.nan)
    rings = np.vstack([np.vstack([plane.contour(s * whole), gap]) for s in (0.2, 0.6, 1.0, 1.4)])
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
