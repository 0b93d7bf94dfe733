"""The pages of the window, and the plots on each."""

from dataclasses import dataclass

from regviz.analysis.selection.curves import studied_knob
from regviz.features.bases.catalog import BASES
from regviz.figures.catalog import EXPLORE
from regviz.model.parameters import fitted_names
from regviz.model.penalties.catalog import PENALTIES
from regviz.model.settings import Settings


@dataclass(frozen=True)
class Topic:
    page: str
    title: str
    plots: tuple[str, ...]
    columns: int = 0


TOPICS = {
    "explore": Topic(
        "Explore",
        "Explore",
        (
            "fit",
            "estimates",
            "coefficients",
            "parameters",
            "path",
            "table",
            "error",
            "power",
            "residuals",
        ),
    ),
    "residuals": Topic("Diagnose", "Residuals", ("residuals", "residuals-input", "qq", "leverage")),
    "coefficients": Topic("Diagnose", "Coefficients", ("spread", "selection", "table")),
    "inputs": Topic("Diagnose", "Inputs", ("profile", "surface")),
    "power": Topic("Diagnose", "Power", ("power", "residuals", "fit", "qq")),
    "time": Topic("Diagnose", "Time", ("autocorrelation", "residuals-input")),
    "pinned": Topic("Compare", "Pinned fits", ("fit", "compare-errors", "compare")),
    "map": Topic("Compare", "Error heat map", ("map", "fit")),
    "variance": Topic("Compare", "Bias and variance", ("fan", "bias-variance")),
    "learning": Topic("Compare", "Learning", ("learning", "double-descent")),
    "basis": Topic("Theory", "Basis", ("basis", "coefficients", "fit")),
    "normal-equations": Topic("Theory", "Equations", ("normal-equations", "projection")),
    "matrices": Topic("Theory", "Matrices", ("design", "correlation")),
    "rank": Topic("Theory", "Rank", ("spectrum", "eigenvalues", "shrinkage"), 3),
    "null-space": Topic("Theory", "Null space", ("null-curve", "null-coefficients")),
    "geometry": Topic("Theory", "Geometry", ("geometry", "path")),
    "penalty-shapes": Topic("Theory", "Norms", ("penalty-shapes", "penalty-curves")),
    "prior": Topic("Theory", "Prior", ("likelihood", "prior")),
    "posterior": Topic("Theory", "Posterior", ("prior-draws", "posterior", "evidence"), 3),
    "descent": Topic(
        "Theory", "Solver", ("descent-fit", "descent-stems", "descent-geometry", "descent"), 3
    ),
    "table": Topic("Table", "Table", ("fit",)),
}


def usual_plots(
    topic: str, settings: Settings, on_power: bool = False, positive: bool = True
) -> tuple[str, ...]:
    """Those of a topic's plots that suit the model. No drag changes them after its first step.

    `on_power` says that the power of the target was the last thing to be changed. Only a
    `positive` target has a likelihood of its power.
    """
    if topic != "explore":
        return TOPICS[topic].plots
    penalty = PENALTIES.get(settings.penalization.penalty)
    if penalty is None or settings.features.basis not in BASES:
        return EXPLORE
    has_knob = studied_knob(settings) is not None
    if settings.features.model or settings.features.parameters:
        return "fit", "estimates", "parameters", "error" if has_knob else "residuals"
    if has_knob and not on_power:
        return EXPLORE if penalty.knob else ("fit", "coefficients", "table", "error")
    if positive and (on_power or settings.data.power != 1):
        return "fit", "coefficients" if has_knob else "table", "power", "residuals"
    return "fit", "coefficients", "path" if penalty.knob else "table", "residuals"


def default_plots(settings: Settings) -> tuple[str, ...]:
    """For the command line and for lessons, where they are not named."""
    has_parameters = settings.features.model or settings.features.parameters
    return usual_plots("explore", settings) if has_parameters else EXPLORE


def checking_plots(settings: Settings) -> tuple[str, ...]:
    """Those that check the power and the order of the rows, if the model has them."""
    data = settings.data
    has_likelihood = data.power != 1 and not fitted_names(settings.features)
    return ("power", "residuals") * has_likelihood + ("autocorrelation",) * bool(data.order)


def report_plots(settings: Settings, shown: tuple[str, ...]) -> tuple[str, ...]:
    """A report has a coefficient table of its own."""
    usual = ("fit", "coefficients", *usual_plots("explore", settings), "residuals", "qq")
    names = dict.fromkeys([*usual, *checking_plots(settings), *shown])
    return tuple(name for name in names if name != "table")
