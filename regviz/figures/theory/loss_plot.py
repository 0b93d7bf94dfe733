"""The loss of one row, above the distribution that makes that loss the maximum likelihood."""

from dataclasses import replace

import numpy as np

from regviz.analysis.diagnostics.normality import robust_sd
from regviz.analysis.theory.noise import count_curves, noise_density, row_losses
from regviz.base.arrays import Floats, Ints
from regviz.base.errors import NotApplicable
from regviz.base.words import counted, format_number
from regviz.figures.core.axes import Axis, padded
from regviz.figures.core.description import Area, Figure, Line, Series, Tile
from regviz.figures.core.scene import Scene
from regviz.figures.core.theme import Ink
from regviz.figures.parts.outcomes import outcome_name
from regviz.figures.parts.remarks import joined
from regviz.figures.parts.scatter import row_points, shown_rows, terms_of
from regviz.figures.remedies import leaving_residuals
from regviz.model.fits.fit import FittedModel

_GRID = np.linspace(-1, 1, 401)
# The axis ends at so many robust SDs, so that one wild row does not flatten the others.
_MOST_SDS = 15
_INKS: tuple[Ink, ...] = ("other", "fit", "cv")
_LOSS = "Loss of one row"


def loss_figure(scene: Scene) -> Figure:
    fit, picture = scene.fit, scene.fit.likelihood.picture
    rows = shown_rows(fit, with_test=False)
    fitted = fit.predict_terms(terms_of(fit, rows))
    tiles, remark = (_of_counts if fit.likelihood.law else _of_residuals)(fit, rows, fitted)
    total = fit.sample.train_count
    sampled = f"{len(rows):,} of {total:,} rows" if len(rows) < total else ""
    return Figure(
        "Loss and noise",
        tiles[0].x,
        remark=joined([remark, sampled]),
        formula=picture.formula,
        explanation=picture.explanation,
        tiles=tiles,
    )


def _of_residuals(fit: FittedModel, rows: Ints, fitted: Floats) -> tuple[tuple[Tile, ...], str]:
    likelihood, weights = fit.likelihood, fit.sample.weights
    residuals, remark = likelihood.residuals(rows, fitted), ""
    if fit.is_exact or not residuals.any():
        raise NotApplicable(
            "The fit is exact, so it leaves no residuals. Add rows or use fewer terms.",
            leaving_residuals(fit),
        )
    if weights.precisions is not None and likelihood.is_sum_of_squares:
        residuals = likelihood.weighted_residuals(rows, fitted) / weights.typical_precision**0.5
        remark = "residuals are scaled to a row of median weight"
    elif weights.precisions is not None:
        remark = "the weights of the rows are not shown"
    counts = None if weights.counts is None else weights.counts[rows]
    spread = robust_sd(residuals) + abs(np.median(residuals)) / _MOST_SDS
    reach = 1.15 * min(np.abs(residuals).max(), _MOST_SDS * spread)
    x, grid, noise = Axis("residual r", -reach, reach), reach * _GRID, likelihood.picture.noise
    losses = row_losses(likelihood, grid)
    upper: list[Series | Area] = [
        Line(grid, losses, 2.4, ink="fit", label=f"{likelihood.title} loss"),
        _points(fit, rows, residuals, row_losses(likelihood, residuals)),
    ]
    if likelihood.is_squared_nearby and not likelihood.is_sum_of_squares:
        upper.insert(0, Line(grid, grid**2, 1.2, "dashed", ink="muted", label="r²"))
    bins = 2 * int(np.clip(len(rows) ** (1 / 3) * reach / (2.4 * spread), 4, 30)) + 1
    heights, edges = np.histogram(residuals, bins, (-reach, reach), weights=counts)
    heights = heights / (len(rows) if counts is None else counts.sum()) / np.diff(edges)
    steps = edges.repeat(2), np.pad(heights.repeat(2), 1)
    lower: list[Series | Area] = [Area(*steps, ink="train", opacity=0.3, label="residuals")]
    if noise:
        density = noise_density(likelihood, residuals, counts, grid)
        lower.append(Line(grid, density, 2.4, ink="other", label=f"{noise} noise"))
        heights = np.append(heights, density)
    title = "Density of the noise" if noise else "No density of noise gives this loss"
    beyond = int(np.count_nonzero(np.abs(residuals) > reach))
    tiles = _tile(_LOSS, x, upper, losses.max()), _tile(title, x, lower, heights.max())
    return tiles, joined([remark, f"{counted(beyond, 'row')} beyond the axis" if beyond else ""])


def _of_counts(fit: FittedModel, rows: Ints, fitted: Floats) -> tuple[tuple[Tile, ...], str]:
    """Draw a curve for each of a few outcomes, and on it the rows that have that outcome."""
    likelihood, law, y = fit.likelihood, fit.likelihood.law, fit.sample.response.values[rows]
    assert law is not None and likelihood.link is not None
    sizes, name = likelihood.sizes, f"fitted {likelihood.link.scale} η"
    if sizes is not None and not law.is_share:
        y, fitted = np.round(y * sizes[rows]), fitted + np.log(sizes[rows])
        sizes, name = None, "log of the fitted count η"
    some = [0.0, 1.0] if law.is_share else np.quantile(y, [0.2, 0.5, 0.8], method="nearest")
    outcomes = np.unique(np.round(some))
    outcomes = outcomes if len(outcomes) > 1 else outcomes + np.arange(2)
    middle = np.array([-2.0, 2.0]) if law.is_share else np.log(outcomes[[0, -1]] + [0.3, 1])
    ends = np.append(middle, np.clip(fitted, middle[0] - 8, middle[1] + 8))
    x = Axis(name, *padded(ends.min(), ends.max(), 0.08))
    grid = np.linspace(x.low, x.high, len(_GRID))
    upper, lower, top, likeliest = list[Series | Area](), list[Series | Area](), 4.0, 0.0
    for outcome, ink in zip(outcomes, _INKS, strict=False):
        these = (y == outcome) & (sizes is None)
        curves, at_rows = (count_curves(likelihood, outcome, eta) for eta in (grid, fitted[these]))
        label = f"y = {outcome_name(fit.sample, outcome) or format_number(outcome, 7)}"
        for marks, curve, heights in zip((upper, lower), curves, at_rows, strict=True):
            marks.append(Line(grid, curve, 2.0, ink=ink, label=label))
            marks += [_points(fit, rows[these], fitted[these], heights)] if these.any() else []
        top = max(top, 1.3 * at_rows[0].max(initial=0), curves[0].max() * law.is_share)
        likeliest = max(likeliest, curves[1].max())
    remark = ""
    if sizes is not None:
        upper.append(replace(_points(fit, rows, fitted, 0 * fitted), label="fitted rows"))
        remark = "the curves are for one trial"
    elif not np.isin(y, outcomes).all():
        remark = "only the rows with these counts are drawn"
    return (_tile(_LOSS, x, upper, top), _tile("Probability of y", x, lower, likeliest)), remark


def _points(fit: FittedModel, rows: Ints, x: Floats, y: Floats) -> Series:
    size, opacity = (6.5, 0.8) if fit.sample.train_count <= 150 else (4.5, 0.5)
    return row_points(fit.sample, rows, x, y, size, opacity, "data")


def _tile(title: str, x: Axis, marks: list[Series | Area], top: float) -> Tile:
    return Tile(title, x, tuple(marks), y=Axis("", -0.05 * float(top), 1.1 * float(top)))
