"""The design matrix: its entries, its correlations, and its singular values under ridge."""

from dataclasses import replace

import numpy as np

from regviz.analysis.theory import matrices
from regviz.base.arrays import Floats
from regviz.base.words import counted, format_number, tex_number
from regviz.figures.core.axes import Axis, padded
from regviz.figures.core.cache import cached
from regviz.figures.core.description import Bars, Box, Figure, Image, Mark, Points, Rule, Shape
from regviz.figures.core.scene import Scene
from regviz.figures.core.theme import Ink
from regviz.figures.curves.curve_plot import only_input
from regviz.figures.explore.stems import ZERO_LINE, dot_size, require_terms, term_positions
from regviz.figures.parts.remarks import joined
from regviz.figures.parts.scatter import shown_rows
from regviz.model.fits.fit import FittedModel

_MOST = 400
_MOST_WRITTEN = 20
CENTRED = "Each column of A, and y, has its mean subtracted, so A needs no column of ones."
_HOPELESS = 1e8


def shape_of(fit: FittedModel) -> str:
    """Return the size and rank of A, in the words that every plot uses."""
    rows, columns = counted(fit.sample.train_count, "row"), counted(len(fit.design.names), "column")
    return f"A has {rows}, {columns} and rank {fit.rank:,}"


def design_figure(scene: Scene) -> Figure:
    fit = scene.fit
    require_terms(fit)

    def draw() -> Figure:
        rows, column = shown_rows(fit, with_test=False), only_input(fit)
        rows = rows[:: len(rows) // _MOST + 1]
        rows = rows[np.argsort(column.values[rows], kind="stable")] if column else rows
        A = matrices.design_columns(fit, rows, _MOST)
        n, p = fit.sample.train_count, len(fit.design.names)
        x = _terms(scene, A.shape[1])
        y = Axis(f"row, by {column.name}" if column else "row", 0.5, len(rows) + 0.5, "integer")
        y = _from_the_top(y)
        cut = f"{len(rows):,} rows and {A.shape[1]:,} terms shown" if A.shape != (n, p) else ""
        left = "η =" if fit.likelihood.law else "y ≈"
        if fit.has_scaled_powers:
            cut = joined([cut, "powers of the input mapped to [−1, 1]"])
        return Figure(
            "Design matrix",
            x,
            y,
            (_image(A, x, y, "each column"),),
            cut,
            formula=rf"{left} Aβ \quad A: {n} × {p} \quad \mathrm{{rank}} = {fit.rank}",
            explanation="Each column is one term, evaluated at every training row, and scaled "
            "here to lie in [−1, 1]. The fit is a weighted sum of the columns."
            + (f" {CENTRED}" if fit.has_intercept else ""),
        )

    return cached(fit.lifetimes.scaling, design_figure, draw)


def correlation_figure(scene: Scene) -> Figure:
    fit = scene.fit
    require_terms(fit)

    def draw() -> Figure:
        correlations = matrices.correlations(fit, _MOST)
        x = _terms(scene, len(correlations))
        largest = np.abs(np.triu(correlations, 1)).max()
        remarks = [
            f"the first {_MOST} terms" if len(fit.design.names) > _MOST else "",
            "" if fit.has_intercept else "not centred",
        ]
        y, few = _from_the_top(x), len(correlations) <= _MOST_WRITTEN
        return Figure(
            "Correlations",
            x,
            y,
            (replace(_image(correlations, x, y, "r"), written=few),),
            joined(remarks),
            formula=rf"\mathrm{{max}}_{{j≠k}} |r_{{jk}}| = {tex_number(float(largest), 5)}",
            explanation="Two terms with a correlation near ±1 are almost the same column. A "
            "fit can then give them very large coefficients that nearly cancel. A penalty "
            "prevents this.",
        )

    return cached(fit.lifetimes.scaling, correlation_figure, draw)


def _terms(scene: Scene, count: int) -> Axis:
    return Axis(
        "term", 0.5, count + 0.5, "integer", names=scene.fit.design.labels[:count], subject=count
    )


def _from_the_top(axis: Axis) -> Axis:
    return replace(axis, low=-axis.high, high=-axis.low, downward=True)


def _image(values: Floats, x: Axis, y: Axis, label: str) -> Image:
    box, values = Box.of(x, y), values[::-1]
    return Image(
        (values + 1) / 2, box, "diverging", ("−1", "1"), numbers=values, ink="term", label=label
    )


def spectrum_figure(scene: Scene) -> Figure:
    s = matrices.singular_values(scene.fit)
    rank, y = scene.fit.rank, _log_axis("singular value s", s)
    condition = matrices.condition_number(s)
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
    dots = cached(scene.fit.lifetimes.scaling, spectrum_figure, lambda: _dots(s, y, "train", "s"))
    return replace(
        Figure("Singular values", _directions(s), y, (dots,), shape_of(scene.fit)),
        formula=rf"\mathrm{{rank}} = {rank} \quad κ(A) = \frac{{s_{{1}}}}{{s_{{{len(s)}}}}} = "
        rf"{tex_number(condition)}",
        explanation="A small singular value is a direction of β about which the data say little. "
        + verdict,
    )


def eigenvalues_figure(scene: Scene) -> Figure:
    fit = scene.fit
    squares, lam = matrices.penalized_singular_values(fit) ** 2, fit.lam
    y = _log_axis("eigenvalue", np.append(squares, [100 * squares[0], lam]))
    marks: list[Mark] = [
        _dots(squares + lam, y, "fit", "AᵀA + λI", "ring"),
        _dots(squares, y, "train", "AᵀA"),
    ]
    if lam:
        marks.append(Rule(y.at(lam), upright=False, dash="dotted", ink="fit", label="λ"))
    before, after = (tex_number(matrices.condition_number(e)) for e in (squares, squares + lam))
    partly = "of the penalised directions only" if matrices.unpenalized_directions(fit) else ""
    return replace(
        Figure("Eigenvalues", _directions(squares), y, tuple(marks), _as_ridge(fit) or partly),
        formula=rf"κ(A^{{T}}A) = {before} \quad κ(A^{{T}}A + λI) = {after}",
        explanation="Ridge solves (AᵀA + λI)β = Aᵀy, which adds λ to every eigenvalue. The small "
        "ones change most, so the condition number κ (largest ÷ smallest) falls and the solution "
        "is stable.",
    )


def shrinkage_figure(scene: Scene) -> Figure:
    fit = scene.fit
    kept, is_own = matrices.shrinkage(fit)
    y, positions = Axis("shrinkage factor", -0.04, 1.06), term_positions(len(kept))
    stems = Bars(positions, 0 * kept, kept, 2.0 if len(kept) <= 40 else 1.0, ink="fit")
    subject = fit.penalty.title if is_own else "Ridge"
    if (k := matrices.kept_directions(fit)) is None:
        label, total = "s² / (s² + λ)", rf"Σ \frac{{s^{{2}}}}{{s^{{2}} + {tex_number(fit.lam)}}}"
        rule = "near 1 where s² is much larger than λ, and near 0 where it is much smaller"
    else:
        label, total, subject = "kept or dropped", "k", "This fit"
        rule = f"1 for the k = {k} with the largest s, and 0 for the others"
    # Each direction that the penalty leaves free counts in full.
    free = matrices.unpenalized_directions(fit) if is_own else 0
    df = tex_number(free + float(kept.sum()))
    return Figure(
        "Shrinkage",
        _directions(kept),
        y,
        (ZERO_LINE, stems, _dots(kept, y, "fit", label)),
        "" if is_own else _as_ridge(fit),
        formula=rf"\mathrm{{df}} = {f'{free} + ' if free else ''}{total} = {df}",
        explanation=f"{subject} multiplies each direction of the "
        f"least-squares fit by a factor: {rule}. The factors add up to the degrees of freedom "
        "(df).",
    )


def _as_ridge(fit: FittedModel) -> str:
    return "as if this λ were ridge’s" if fit.lam and not matrices.is_ridge(fit) else ""


def _directions(values: Floats) -> Axis:
    return Axis("direction", 0.3, len(values) + 0.7, "integer", subject=len(values))


def _log_axis(label: str, values: Floats) -> Axis:
    powers = np.log10(np.maximum(values[values > 0], 1e-300)) if values.any() else np.zeros(1)
    low, high = float(powers.min()) - 0.3, float(powers.max()) + 0.1
    zero = low - 0.12 * (high - low)
    return Axis(label, *padded(zero, high, 0.04), "log", zero_at=zero, subject=len(values))


def _dots(values: Floats, y: Axis, ink: Ink, label: str, shape: Shape = "circle") -> Points:
    size = dot_size(len(values)) + (4 if shape == "ring" else 0)
    positions = term_positions(len(values))

    def describe(i: int) -> str:
        return f"direction {i + 1}\n{label}: {format_number(values[i], 4)}"

    heights = y.place(values)
    return Points(positions, heights, size, shape, ink=ink, label=label, describe=describe)
