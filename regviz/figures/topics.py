"""The pages of the window, and the plots on each."""

from dataclasses import dataclass

from regviz.analysis.selection.curves import studied_knob
from regviz.features.bases.catalog import BASES
from regviz.figures.catalog import EXPLORE
from regviz.model.penalties.catalog import PENALTIES
from regviz.model.settings import Settings


@dataclass(frozen=True)
class Topic:
    page: str
    title: str
    plots: tuple[str, ...]
    columns: int = 0


TOPICS = {
    "explore": Topic("Explore", "Explore", (*EXPLORE[:3], "table", "error", "residuals")),
    "residuals": Topic("Diagnose", "Residuals", ("residuals", "residuals-input", "qq", "leverage")),
    "coefficients": Topic("Diagnose", "Coefficients", ("spread", "selection", "table")),
    "inputs": Topic("Diagnose", "Inputs", ("profile", "surface")),
    "pinned": Topic("Compare", "Pinned fits", ("fit", "compare-errors", "compare")),
    "map": Topic("Compare", "Map", ("map", "fit")),
    "variance": Topic("Compare", "Bias and variance", ("fan", "bias-variance")),
    "learning": Topic("Compare", "Learning", ("learning", "double-descent")),
    "geometry": Topic("Theory", "Geometry", ("geometry", "path")),
    "rank": Topic("Theory", "Rank", ("spectrum", "eigenvalues", "shrinkage"), 3),
    "matrices": Topic("Theory", "Matrices", ("design", "correlation")),
    "null-space": Topic("Theory", "Null space", ("null-curve", "null-coefficients")),
    "prior": Topic("Theory", "Prior", ("likelihood", "prior")),
    "posterior": Topic("Theory", "Posterior", ("prior-draws", "posterior", "evidence"), 3),
    "descent": Topic(
        "Theory", "Solver", ("descent-fit", "descent-stems", "descent-geometry", "descent"), 3
    ),
    "table": Topic("Table", "Table", ("fit",)),
}


def usual_plots(topic: str, settings: Settings) -> tuple[str, ...]:
    """Those of a topic's plots that suit the model. No position of a slider changes them."""
    if topic != "explore":
        return TOPICS[topic].plots
    penalty = PENALTIES.get(settings.penalization.penalty)
    if penalty is None or penalty.knob or settings.features.basis not in BASES:
        return EXPLORE
    return "fit", "coefficients", "table", "error" if studied_knob(settings) else "residuals"


def report_plots(settings: Settings, shown: tuple[str, ...]) -> tuple[str, ...]:
    """A report has a coefficient table of its own."""
    names = dict.fromkeys([*usual_plots("explore", settings), "residuals", "qq", *shown])
    return tuple(name for name in names if name != "table")
