"""The singular values of the design, and what ridge does to them."""

import numpy as np

from regviz.analysis.theory.matrices import (
    condition_number,
    is_ridge,
    kept_directions,
    penalized_singular_values,
    shrinkage,
    singular_values,
    unpenalized_directions,
)
from regviz.base.arrays import Floats
from regviz.base.words import format_number, tex_number
from regviz.figures.core.axes import Axis, padded
from regviz.figures.core.cache import cached
from regviz.figures.core.description import Bars, Figure, Mark, Points, Rule, Shape
from regviz.figures.core.scene import Scene
from regviz.figures.core.theme import Ink
from regviz.figures.explore.stems import ZERO_LINE, dot_size, term_positions
from regviz.figures.theory.matrix_plots import shape_of
from regviz.model.fit import FittedModel

_HOPELESS = 1e8


def spectrum_figure(scene: Scene) -> Figure:
    s = singular_values(scene.fit)
    rank, y = scene.fit.rank, _log_axis("singular value s", s)
    condition = condition_number(s)
    if rank < len(s):
        verdict = (
            "Some are zero, so AᵀA cannot be inverted and the normal equations have many solutions."
        )
    elif condition > _HOPELESS:
        verdict = (
            "None is zero, but the condition number of AᵀA is κ(A)², so inverting it would lose "
            "all 16 digits."
        )
    else:
        verdict = (
            "None is zero, so AᵀA can be inverted. That loses about "
            f"{2 * np.log10(condition):.0f} of 16 digits."
        )
    formula = (
        rf"\mathrm{{rank}} = {rank} \quad κ(A) = \frac{{s_{{1}}}}{{s_{{{len(s)}}}}} = "
        rf"{tex_number(condition)}"
    )
    marks = cached(scene.fit.lifetimes.scaling, spectrum_figure, lambda: _dots(s, y, "train", "s"))
    explanation = (
        f"A small singular value is a direction of β about which the data say little. {verdict}"
    )
    return Figure(
        "Singular values",
        _directions(s),
        y,
        tuple(marks),
        shape_of(scene.fit),
        formula=formula,
        explanation=explanation,
    )


def eigenvalues_figure(scene: Scene) -> Figure:
    fit = scene.fit
    squares, lam = penalized_singular_values(fit) ** 2, fit.lam
    y = _log_axis("eigenvalue", np.append(squares, [100 * squares[0], lam]))
    marks = [
        *_dots(squares + lam, y, "fit", "AᵀA + λI", "ring"),
        *_dots(squares, y, "train", "AᵀA"),
    ]
    if lam:
        marks.append(Rule(y.at(lam), upright=False, dash="dotted", ink="fit", label="λ"))
    before, condition = condition_number(squares), condition_number(squares + lam)
    formula = (
        rf"κ(A^{{T}}A) = {tex_number(before)} \quad κ(A^{{T}}A + λI) = {tex_number(condition)}"
    )
    explanation = (
        "Ridge solves (AᵀA + λI)β = Aᵀy, which adds λ to every eigenvalue. The small ones change "
        "most, so the condition number κ (largest ÷ smallest) falls and the solution is stable."
    )
    return Figure(
        "Eigenvalues",
        _directions(squares),
        y,
        tuple(marks),
        _as_ridge(fit)
        or ("of the penalised directions only" if unpenalized_directions(fit) else ""),
        formula=formula,
        explanation=explanation,
    )


def shrinkage_figure(scene: Scene) -> Figure:
    fit = scene.fit
    kept, is_own = shrinkage(fit)
    y, positions = Axis("shrinkage factor", -0.04, 1.06), term_positions(len(kept))
    stems = Bars(positions, 0 * kept, kept, 2.0 if len(kept) <= 40 else 1.0, ink="fit")
    subject = fit.penalty.title if is_own else "Ridge"
    if (k := kept_directions(fit)) is None:
        label, total = "s² / (s² + λ)", rf"Σ \frac{{s^{{2}}}}{{s^{{2}} + {tex_number(fit.lam)}}}"
        rule = "near 1 where s² is much larger than λ, and near 0 where it is much smaller"
    else:
        label, total, subject = "kept or dropped", "k", "This fit"
        rule = f"1 for the k = {k} with the largest s, and 0 for the others"
    # Each direction that the penalty leaves free counts in full.
    free = unpenalized_directions(fit) if is_own else 0
    df = tex_number(free + float(kept.sum()))
    return Figure(
        "Shrinkage",
        _directions(kept),
        y,
        (ZERO_LINE, stems, *_dots(kept, y, "fit", label)),
        "" if is_own else _as_ridge(fit),
        formula=rf"\mathrm{{df}} = {f'{free} + ' if free else ''}{total} = {df}",
        explanation=f"{subject} multiplies each direction of the "
        f"least-squares fit by a factor: {rule}. The factors add up to the degrees of freedom "
        "(df).",
    )


def _as_ridge(fit: FittedModel) -> str:
    return "as if this λ were ridge’s" if fit.lam and not is_ridge(fit) else ""


def _directions(values: Floats) -> Axis:
    return Axis("direction", 0.3, len(values) + 0.7, "integer", subject=len(values))


def _log_axis(label: str, values: Floats) -> Axis:
    powers = np.log10(np.maximum(values[values > 0], 1e-300)) if values.any() else np.zeros(1)
    low, high = float(powers.min()) - 0.3, float(powers.max()) + 0.1
    zero = low - 0.12 * (high - low)
    return Axis(label, *padded(zero, high, 0.04), "log", zero_at=zero, subject=len(values))


def _dots(values: Floats, y: Axis, ink: Ink, label: str, shape: Shape = "circle") -> list[Mark]:
    size = dot_size(len(values)) + (4 if shape == "ring" else 0)
    positions = term_positions(len(values))

    def describe(i: int) -> str:
        return f"direction {i + 1}\n{label}: {format_number(values[i], 4)}"

    return [
        Points(positions, y.place(values), size, shape, ink=ink, label=label, describe=describe)
    ]
