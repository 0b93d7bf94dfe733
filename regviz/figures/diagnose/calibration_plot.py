"""Calibration: whether what is predicted for held-out rows happens as often as predicted."""

import numpy as np

from regviz.analysis.diagnostics.calibration import calibration
from regviz.analysis.estimates.inference import LEVEL
from regviz.base.errors import NotApplicable
from regviz.base.notes import Remedy
from regviz.base.words import counted, format_number
from regviz.figures.core.axes import Axis, padded
from regviz.figures.core.description import Bars, Figure, Line, Points
from regviz.figures.core.scene import Scene
from regviz.figures.parts.outcomes import mean_label
from regviz.figures.parts.remarks import joined
from regviz.model.losses.loss import USE_SQUARED

_TITLE, _LAYER = "Calibration", "cv"
_MOST_IN_RUG = 500
_STORY = (
    "Rows that the fit has not seen are sorted into bins by their predictions. If the predictions "
    "can be trusted, the points lie on the diagonal. An overfitted model is too sure, so its "
    "points follow a flatter line."
)


def calibration_figure(scene: Scene) -> Figure:
    fit, likelihood, law = scene.fit, scene.fit.likelihood, scene.fit.likelihood.law
    if fit.is_reweighted and not law:
        raise NotApplicable(
            "Calibration checks predicted probabilities, rates or means. This fit gives none.",
            Remedy("Use no power", {"power": 1.0}) if likelihood.is_sum_of_squares else USE_SQUARED,
        )
    name, is_share = mean_label(fit.sample), bool(law and law.is_share)
    seen = "share" if is_share else "rate" if likelihood.sizes is not None else name
    labels = f"predicted {name}", f"observed {seen}"
    bins = scene.follow(calibration(fit, scene.workspace, not scene.look.hide_truth))
    if bins is None:
        x, y = (Axis(label, *padded(0, 1, 0.04)) for label in labels)
        return Figure(_TITLE, x, y, awaiting=(_LAYER,), explanation=_STORY)
    known = np.concatenate([bins.predicted, bins.observed, bins.low, bins.high])
    known = known[np.isfinite(known)]
    is_wide = is_share and known.max() > 0.4
    ends = padded(0.0, 1.0, 0.04) if is_wide else padded(known.min(), known.max(), 0.04)
    x, y = (Axis(label, *ends) for label in labels)

    def describe(i: int) -> str:
        predicted, observed, low, high = (format_number(values[i]) for values in bins[:4])
        rows = counted(int(bins.rows[i]), "row")
        return f"{rows}\npredicted {predicted}\nobserved {observed} ({low} to {high})"

    diagonal, rug = np.array(ends), bins.predictions[:: len(bins.predictions) // _MOST_IN_RUG + 1]
    foot, label = np.full(len(rug), y.low), f"bins, with {LEVEL:.0%} intervals"
    marks = (
        Line(diagonal, diagonal, 1.0, "dashed", ink="muted", label="perfect"),
        Bars(rug, foot, foot + 0.025 * (y.high - y.low), ink="muted", opacity=0.4, layer=_LAYER),
        Bars(bins.predicted, bins.low, bins.high, 1.6, ink="cv", opacity=0.7, layer=_LAYER),
        Points(*bins[:2], 8.0, ink="cv", label=label, layer=_LAYER, describe=describe),
    )
    alone = "the intervals take the rows as independent" if fit.sample.subjects else ""
    return Figure(_TITLE, x, y, marks, joined([bins.source, alone]), explanation=_STORY)
