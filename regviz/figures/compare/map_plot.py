"""Cross-validated error over the size of the basis and λ."""

from typing import Any

import numpy as np

from regviz.analysis.selection import curves
from regviz.analysis.selection.curves import ErrorMap, error_map
from regviz.base.errors import NotApplicable
from regviz.base.notes import Remedy
from regviz.base.words import format_number
from regviz.features.bases.catalog import size_of
from regviz.figures.core.axes import Axis
from regviz.figures.core.cache import cached
from regviz.figures.core.description import Box, Figure, Image, Mark, Points
from regviz.figures.core.scene import Scene
from regviz.figures.parts.trace import Trace, crosshair, lambda_axis, trace_of
from regviz.figures.remedies import numeric_inputs, open_example
from regviz.model.fits.fit import FittedModel
from regviz.model.settings import DEFAULT_FOLDS, Knob
from regviz.workflow.examples import DEFAULT

_MOST_INPUTS = 50


def map_figure(scene: Scene) -> Figure:
    fit, features = scene.fit, scene.fit.features
    size, trace = size_of(features), trace_of(scene)
    _require_a_map(fit, trace)
    assert size is not None
    heat_map = scene.follow(error_map(fit.sample, features, trace.fits.penalization))
    top = curves.basis_sizes(fit.sample, features)[-1]
    x = lambda_axis(heat_map.extent if heat_map else trace.extent)
    y = Axis(size.label, -0.5, top + 0.5, "integer")
    at = min(max(x.at(fit.lam), x.zero_at or x.low), x.high)
    marks, label = crosshair(at, float(getattr(features, size.field))), fit.likelihood.loss.mean
    if heat_map:
        marks[:0] = cached(fit.sample, heat_map, lambda: _cells(heat_map, top, label))
    remark = ""
    if heat_map and (best := heat_map.best):
        remark = (
            f"best{' so far' if heat_map.done <= top else ''}: {size.label} {best[0]}, λ = "
            f"{format_number(best[1])}"
        )
        if heat_map.done > top and (best[0] == top or best[1] == heat_map.lams[-1]):
            remark += ", at the edge of the map"
    knob: Knob = "degree" if size.field == "degree" else "count"
    title = f"{trace.fits.penalty.title}: {trace.fits.cv_method} error"
    return Figure(
        title,
        x,
        y,
        tuple(marks),
        remark,
        awaiting=() if heat_map else ("map",),
        knobs=("lam", knob),
        explanation=f"Each cell is the cross-validated error of one choice of {size.label} and λ. "
        "The lightest cell is the best.",
    )


def _require_a_map(fit: FittedModel, trace: Trace) -> None:
    """One remedy supplies all that is missing."""
    features = fit.features
    no_size = size_of(features) is None or not features.inputs
    obstacle = trace.fits.cv_obstacle
    needs: list[tuple[str, str, dict[str, Any]]] = []
    if no_size:
        polynomial = {"basis": "poly", "degree": 2, "interactions": False}
        needs.append(("a basis with a size, such as a degree", "a polynomial", polynomial))
    if trace.knob != "lam" or (no_size and fit.penalty.l1_share is None):
        needs.append(("a penalty with a λ", "ridge", {"penalty": "ridge"}))
    if obstacle:
        needs.append(("cross-validation", f"{DEFAULT_FOLDS} folds", {"cv": DEFAULT_FOLDS}))
    if not needs:
        return
    wanted, supplied, parts = zip(*needs, strict=True)
    changes = {name: value for part in parts for name, value in part.items()}
    remedy = Remedy(f"Use {' and '.join(supplied)}", changes)
    can_grow = 0 < len(numeric_inputs(fit)) <= _MOST_INPUTS and not features.model
    if fit.sample.train_count < 3 or (no_size and not can_grow):
        remedy = open_example(DEFAULT)
    raise NotApplicable(
        f"{obstacle or ''} The heat map needs {', and '.join(wanted)}.".strip(), remedy
    )


def _cells(heat_map: ErrorMap, top: int, label: str) -> list[Mark]:
    if (best := heat_map.best) is None:
        return []
    size, lam, least = best
    # The colours run from the best fit to a constant; anything worse is as dark as that.
    worst = max(float(np.fmin.reduce(heat_map.errors[0])), 1.5 * least)
    errors = heat_map.errors[:, ::-1]
    with np.errstate(divide="ignore", invalid="ignore"):
        shade = np.sqrt(np.log(errors / least) / np.log(worst / least)) if least else errors * 0
    low, high = heat_map.extent
    half = (high - low) / (len(heat_map.lams) - 1) / 2
    box = Box(low - half, high + half, -0.5, top + 0.5)
    key = format_number(least), f"≥ {format_number(worst)}"
    text = f"least error {format_number(least, 4)}\nat {size}, λ = {format_number(lam)}"
    at = np.log10([lam]), np.array([float(size)])
    return [
        Image(shade, box, "ramp", key, numbers=errors, ink="cv", label=label, layer="map"),
        Points(*at, 11, "diamond", ink="cv", label="best", layer="map", describe=lambda i: text),
    ]
