"""Confidence and prediction bands, each labelled with how it was made."""

import numpy as np

from regviz.analysis.diagnostics.inference import LEVEL
from regviz.analysis.intervals import interval_method
from regviz.base.arrays import Floats
from regviz.base.errors import NotApplicable
from regviz.features.block import Columns
from regviz.figures.core.description import Area
from regviz.figures.core.scene import Scene
from regviz.figures.core.theme import Ink

_LAYER = "bands"


def band(
    x: Floats, low: Floats, high: Floats, ink: Ink, opacity: float, label: str, layer: str = ""
) -> Area:
    outline = np.append(x, x[::-1]), np.append(low, high[::-1])
    return Area(*outline, ink=ink, opacity=opacity, label=label, layer=layer)


def clause(sentence: str) -> str:
    return sentence[0].lower() + sentence[1:].removesuffix(".")


def bands(scene: Scene, x: Floats, terms: Floats, columns: Columns) -> tuple[list[Area], str]:
    """Return the marks and a remark. `terms` are those of `fit.linearized` at the `columns`."""
    fit, look, overlay = scene.fit, scene.look, scene.look.overlay
    try:
        method = interval_method(fit)
    except NotApplicable as reason:
        return [], f"no bands: {clause(str(reason))}"
    intervals, how = method.at(terms, columns), f"{LEVEL:.0%}, {method.name}"
    remarks = [] if fit.is_least_squares else ["bands allow for the bias of the fit"]
    # The caption of a reading names its noise already.
    if (
        fit.sample.weights.precisions is not None
        and overlay != "confidence"
        and look.read_back is None
    ):
        remarks.append(f"a new row has {method.unstated_noise}")
    remark = "; ".join(remarks)
    # Each has the colour of what it is about: new rows, or the curve.
    areas = {
        "prediction": band(x, *intervals.prediction, "train", 0.13, f"prediction ({how})", _LAYER),
        "confidence": band(x, *intervals.confidence, "fit", 0.28, f"confidence ({how})", _LAYER),
    }
    return [areas[overlay]] if overlay in areas else list(areas.values()), remark
