"""The pages of the window, and the plots on each."""

from dataclasses import dataclass

from regviz.analysis.selection.curves import studied_knob
from regviz.features.bases.catalog import BASES
from regviz.model.parameters import fitted_names
from regviz.model.penalties.catalog import PENALTIES
from regviz.model.settings import Settings, not_adjusted
from regviz.workflow.edits import all_inputs, curved_inputs, numeric_inputs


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
            "surface",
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
    "pinned": Topic(
        "Compare", "Pinned fits", ("pinned-panels", "fit", "compare-errors", "compare")
    ),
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


_CURVES = {"pinned-panels", "fan", "null-curve", "prior-draws", "posterior", "descent-fit"}


def usual_plots(
    topic: str, settings: Settings, on_power: bool = False, positive: bool = True
) -> tuple[str, ...]:
    """Those of a topic's plots that suit the model. No drag changes them after its first step.

    `on_power` says that the power of the target was the last thing to be changed. Only a
    `positive` target has a likelihood of its power.
    """
    if topic != "explore":
        return tuple(name for name in TOPICS[topic].plots if _earns_room(name, topic, settings))
    plots = _explored(settings, on_power, positive)
    if not _has_a_surface(settings):
        return plots
    gives_way = next(
        name for name in ("path", "table", "coefficients", *plots[::-1]) if name in plots
    )
    return "fit", "surface", *(name for name in plots[1:] if name != gives_way)


def draws_curves(settings: Settings) -> bool:
    """Whether the model has one numeric input, apart from groups and what is adjusted for."""
    features, every = settings.features, all_inputs(settings)
    if not every:
        # Its inputs are those of the typed terms, which only a fit knows.
        return bool(features.terms)
    free = [x for x in not_adjusted(every, features) if x != settings.data.by] or every
    return len(free) == 1 and free[0] in numeric_inputs(settings)


def _has_a_surface(settings: Settings) -> bool:
    """Whether one picture shows the whole model."""
    return curved_inputs(settings) == 2 == len(all_inputs(settings)) and not settings.data.by


def _earns_room(plot: str, topic: str, settings: Settings) -> bool:
    """A plot that the model's inputs rule out leaves its room to the others on its page."""
    if (topic, plot) == ("pinned", "fit"):
        return not draws_curves(settings)
    if plot == "surface":
        return len(numeric_inputs(settings)) > 1 or bool(settings.features.terms)
    return plot not in _CURVES or draws_curves(settings)


def _explored(settings: Settings, on_power: bool = False, positive: bool = True) -> tuple[str, ...]:
    penalty = PENALTIES.get(settings.penalization.penalty)
    if penalty is None or settings.features.basis not in BASES:
        return "fit", "coefficients", "path", "error"
    has_knob = studied_knob(settings) is not None
    if settings.features.model or settings.features.parameters:
        return "fit", "estimates", "parameters", "error" if has_knob else "residuals"
    if has_knob and not on_power:
        return "fit", "coefficients", "path" if penalty.knob else "table", "error"
    if positive and (on_power or settings.data.power != 1):
        return "fit", "coefficients" if has_knob else "table", "power", "residuals"
    return "fit", "coefficients", "path" if penalty.knob else "table", "residuals"


def _checking_plots(settings: Settings) -> tuple[str, ...]:
    """Those that check the power and the order of the rows, if the model has them."""
    data = settings.data
    has_likelihood = data.power != 1 and not fitted_names(settings.features)
    return (*(["power"] if has_likelihood else []), *(["autocorrelation"] if data.order else []))


def report_plots(settings: Settings, shown: tuple[str, ...]) -> tuple[str, ...]:
    """Return the figures of a report. It has a coefficient table of its own."""
    usual = ("fit", "coefficients", *_explored(settings), "residuals", "qq")
    names = dict.fromkeys([*usual, *_checking_plots(settings), *shown])
    return tuple(name for name in names if name != "table")
