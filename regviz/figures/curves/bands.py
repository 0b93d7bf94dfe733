"""Confidence and prediction bands, each labelled with how it was made."""

import numpy as np

from regviz.analysis.diagnostics.inference import LEVEL
from regviz.analysis.intervals import interval_method_so_far
from regviz.base.arrays import Floats
from regviz.base.errors import NotApplicable
from regviz.base.words import format_number
from regviz.figures.core.description import Area
from regviz.figures.core.scene import Scene
from regviz.figures.core.theme import Ink
from regviz.model.rows.sample import Sample

_LAYER = "bands"


def band(
    x: Floats, low: Floats, high: Floats, ink: Ink, opacity: float, label: str, layer: str = ""
) -> Area:
    outline = np.append(x, x[::-1]), np.append(low, high[::-1])
    return Area(*outline, ink=ink, opacity=opacity, label=label, layer=layer)


def median_row(sample: Sample) -> str:
    if sample.sigma is None:
        return f"a row of median weight, {format_number(sample.typical_precision)}"
    return f"a row of median SD, {format_number(sample.typical_precision**-0.5)}"


def clause(sentence: str) -> str:
    return sentence[0].lower() + sentence[1:].removesuffix(".")


def bands(scene: Scene, x: Floats, terms: Floats) -> tuple[list[Area], str, tuple[str, ...]]:
    """The marks, a remark, and the layers still to come. `terms` are of `fit.linearized`."""
    fit = scene.fit
    try:
        method = interval_method_so_far(fit, scene.follow)
    except NotApplicable as reason:
        return [], f"no bands: {clause(str(reason))}", ()
    if method is None:
        return [], "", (_LAYER,)
    found, remark = method.at(terms, fit.sample.typical_precision), method.remark
    how = f"{LEVEL:.0%}, {method.name}"
    if fit.sample.precisions is not None:
        remark = "; ".join(filter(None, [f"predicting {median_row(fit.sample)}", remark]))
    # Each has the colour of what it is about: new rows, or the curve.
    areas = {
        "prediction": band(x, *found.prediction, "train", 0.13, f"prediction ({how})", _LAYER),
        "confidence": band(x, *found.confidence, "fit", 0.28, f"confidence ({how})", _LAYER),
    }
    overlay = scene.look.overlay
    return [areas[overlay]] if overlay in areas else list(areas.values()), remark, ()
