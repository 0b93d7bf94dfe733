"""Confidence and prediction bands, each labelled with how it was made."""

import numpy as np

from regviz.analysis.diagnostics import inference
from regviz.analysis.diagnostics.inference import LEVEL
from regviz.analysis.resampling.refits import FEWEST_FOR_INTERVALS, REPEATS, Ensemble
from regviz.base.arrays import Floats
from regviz.base.words import format_number
from regviz.figures.core.description import Area
from regviz.figures.core.scene import Scene
from regviz.figures.core.theme import Ink

_LAYER = "bands"


def band(
    x: Floats, low: Floats, high: Floats, ink: Ink, opacity: float, label: str, layer: str = ""
) -> Area:
    outline = np.append(x, x[::-1]), np.append(low, high[::-1])
    return Area(*outline, ink=ink, opacity=opacity, label=label, layer=layer)


def bands(scene: Scene, x: Floats, terms: Floats) -> tuple[list[Area], str, tuple[str, ...]]:
    """The marks, a remark, and the layers still to come. `terms` are of `fit.linearized`."""
    fit, remark = scene.fit, ""
    if inference.why_not_classical(fit) is None:
        found = inference.classical_intervals(fit, terms, fit.sample.typical_precision)
    elif fit.fitted_parameters:
        return [], "no bands: the data do not determine the parameters", ()
    elif fit.sample.train_count < 5:
        return [], "bands need five rows, or fewer terms", ()
    else:
        refits = scene.follow(Ensemble.of(fit, fresh=False).study(fit))
        if refits is None or len(refits) < FEWEST_FOR_INTERVALS:
            return [], "", (_LAYER,)
        found = refits.intervals(fit, terms)
        remark = f"{len(refits)} resamples so far" if len(refits) < REPEATS else "bias not included"
    how = f"{LEVEL:.0%}, {found.method}"
    if fit.sample.precisions is not None:
        weight = f"predicting a row of median weight, {format_number(fit.sample.typical_precision)}"
        remark = "; ".join(filter(None, [weight, remark]))
    return (
        [
            band(x, *found.prediction, "fit", 0.1, f"prediction ({how})", _LAYER),
            band(x, *found.confidence, "fit", 0.24, f"confidence ({how})", _LAYER),
        ],
        remark,
        (),
    )
