"""The pages of the window, the plots on each, and which of them apply to a model."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from regviz.analysis.selection.curves import studied_knob
from regviz.data.generators import Generator
from regviz.features.bases.catalog import BASES, size_of
from regviz.model.likelihood.likelihood import Likelihood
from regviz.model.losses.catalog import LOSSES
from regviz.model.nonlinear.parameters import fitted_names
from regviz.model.penalties.catalog import PENALTIES
from regviz.model.penalties.parts import Geometric, LinearInTarget
from regviz.model.settings import Settings, not_adjusted
from regviz.workflow.in_use import all_inputs, curved_inputs, numeric_inputs
from regviz.workflow.parameter_edits import is_typed_curve

Shape: TypeAlias = Literal["left", "top", "bottom", "even"]
"""Where a page has its large place: the first plot's at the left or top, or the last one's."""


@dataclass(frozen=True)
class Topic:
    """Of the plots that apply, it shows the first `places`, and its titles offer the others."""

    page: str
    title: str
    plots: tuple[str, ...]
    shape: Shape = "even"
    places: int = 4


@dataclass(frozen=True)
class Circumstances:
    """What the choice of plots depends on, apart from the settings."""

    on_power: bool = False
    """Whether the power of the target was the last thing to be changed."""
    positive: bool = True
    """Whether the target is above 0 in every row, so that its powers have a likelihood."""
    underdetermined: bool = False
    """Whether there are more coefficients than rows, so that there is a null space."""
    has_two_terms: bool = True
    """Whether there are at least two terms, so that their plane can be drawn."""
    is_presenting: bool = False
    """Whether the type is so large that Explore has room for only three plots."""


class Offer(NamedTuple):
    usual: Mapping[str, tuple[str, ...]]
    """The plots of each topic, in the order of its places. A topic with none does not apply."""
    inapplicable: set[str]
    is_projected: bool = False


TOPICS = {
    "explore": Topic(
        "Explore",
        "Explore",
        (
            *("fit", "coefficients", "table", "path", "error", "residuals"),
            *("surface-3d", "surface", "estimates", "group-estimates", "parameters", "power"),
        ),
        "left",
    ),
    "residuals": Topic("Diagnose", "Residuals", ("residuals", "residuals-input", "qq", "leverage")),
    "coefficients": Topic("Diagnose", "Coefficients", ("spread", "selection", "table"), "bottom"),
    "inputs": Topic("Diagnose", "Inputs", ("profile", "surface", "surface-3d"), "left"),
    "overturn": Topic("Diagnose", "Influential rows", ("overturn", "overturn-fit")),
    "power": Topic("Diagnose", "Power", ("power", "residuals", "fit", "qq")),
    "calibration": Topic("Diagnose", "Calibration", ("calibration", "predicted")),
    "time": Topic("Diagnose", "Time", ("autocorrelation", "residuals-input")),
    "pinned": Topic(
        "Compare", "Pinned fits", ("pinned-panels", "fit", "compare-errors", "compare"), "top"
    ),
    "map": Topic("Compare", "Error heat map", ("map", "fit")),
    "variance": Topic("Compare", "Bias and variance", ("fan", "bias-variance")),
    "learning": Topic("Compare", "Learning", ("learning", "double-descent")),
    "basis": Topic("Theory", "Basis", ("basis", "coefficients", "fit"), "left"),
    "loss": Topic("Theory", "Loss and noise", ("loss", "fit")),
    "normal-equations": Topic(
        "Theory",
        "Equations",
        ("normal-equations", "projection", "design", "correlation"),
        "left",
        3,
    ),
    "rank": Topic(
        "Theory",
        "Rank and null space",
        ("svd", "null-curve", "null-coefficients", "spectrum", "shrinkage", "eigenvalues"),
        "left",
        2,
    ),
    "geometry": Topic(
        "Theory",
        "Geometry and norms",
        ("geometry", "penalty-shapes", "path", "penalty-curves"),
        places=2,
    ),
    "prior": Topic(
        "Theory",
        "Prior and posterior",
        ("prior", "posterior", "prior-draws", "likelihood", "evidence"),
        places=2,
    ),
    "descent": Topic(
        "Theory",
        "Solver",
        ("descent-fit", "descent-stems", "descent-geometry", "descent"),
        "bottom",
    ),
    "table": Topic("Table", "Table", ("fit",)),
}

MERGED = {
    "normal-equations": ("normal-equations", ("normal-equations", "projection")),
    "matrices": ("normal-equations", ("design", "correlation")),
    "rank": ("rank", ("spectrum", "eigenvalues", "shrinkage")),
    "null-space": ("rank", ("null-curve", "null-coefficients")),
    "geometry": ("geometry", ("geometry", "path")),
    "penalty-shapes": ("geometry", ("penalty-shapes", "penalty-curves")),
    "prior": ("prior", ("likelihood", "prior")),
    "posterior": ("prior", ("prior-draws", "posterior", "evidence")),
}
"""In projects and lessons, each of these names stands for a topic and for half of its plots."""

_CURVES = ("pinned-panels", "fan", "null-curve", "prior-draws", "posterior", "descent-fit")
NULL_SPACE_PLOTS = ("null-curve", "null-coefficients")
_PLANE_PLOTS = ("geometry", "penalty-shapes", "descent-geometry")
SQUARED_ERROR_PLOTS = (
    *("power", "double-descent", "normal-equations", "projection"),
    *("svd", "spectrum", "eigenvalues", "shrinkage", *NULL_SPACE_PLOTS, *_PLANE_PLOTS),
    *TOPICS["prior"].plots,
    *TOPICS["descent"].plots,
)
"""These draw least squares or its theory, and so are false of a fit by another loss."""
# These pages have no purpose without the plot that comes first.
_ABOUT_ONE_PLOT = ("power", "calibration", "time", "map", "prior")
_ORDINARY = Circumstances()


def topic_named(name: str) -> str:
    """Return the key of the topic that a project or a lesson names, or else that of the first."""
    return MERGED[name][0] if name in MERGED else name if name in TOPICS else "explore"


def merged_plots(name: str, ruled_out: Collection[str] = ()) -> tuple[str, ...]:
    """Return the plots that a name in `MERGED` stands for. Any other name gives none."""
    plots = MERGED[name][1] if name in MERGED else ()
    return tuple(plot for plot in plots if plot not in ruled_out) or plots


def stored_plots(name: str, settings: Settings, now: Circumstances = _ORDINARY) -> tuple[str, ...]:
    """Return the plots of a project or a lesson that names a page and no plots."""
    key, offer = topic_named(name), offer_plots(settings, now)
    return merged_plots(name, offer.inapplicable) or offer.usual[key] or TOPICS[key].plots


def offer_plots(settings: Settings, now: Circumstances = _ORDINARY) -> Offer:
    """Return the plots that suit the data and the model."""
    inapplicable = _inapplicable_plots(settings, now)
    left_out = inapplicable | set(() if now.underdetermined else NULL_SPACE_PLOTS)
    left_out |= set(() if now.has_two_terms else _PLANE_PLOTS)
    usual = {
        key: tuple(name for name in topic.plots if name not in left_out)[: topic.places]
        for key, topic in TOPICS.items()
    }
    usual |= {key: () for key in _ABOUT_ONE_PLOT if TOPICS[key].plots[0] in left_out}
    if "geometry" in false_plots(settings):
        usual["geometry"] = ()
    if "pinned-panels" in usual["pinned"]:
        usual["pinned"] = tuple(name for name in usual["pinned"] if name != "fit")
    plots = usual["explore"] = _explored(settings, now)
    if "coefficients" in plots and _has_a_surface(settings):
        usual["explore"] = "fit", "surface-3d", "coefficients", plots[-1]
    if now.is_presenting:
        usual["explore"] = tuple(name for name in usual["explore"] if name != "path")[:3]
    return Offer(usual, inapplicable, now.is_presenting)


def _inapplicable_plots(settings: Settings, now: Circumstances) -> set[str]:
    """Return the plots that the data or the kind of model rule out, wherever the sliders are."""
    data, features = settings.data, settings.features
    penalty = PENALTIES.get(settings.penalization.penalty)
    if penalty is None or features.basis not in BASES:
        return set()
    generated = isinstance(data.source, Generator)
    selects = penalty.selects_terms(settings.penalization)
    can_grow = size_of(features) is not None and bool(features.inputs) and not features.model
    has_path = penalty.knob or penalty.slider.drawn_as
    has_power = now.positive and not (data.sigma or (fitted_names(features) and not features.model))
    loss = LOSSES.get(data.loss, Likelihood)
    conditions: dict[tuple[str, ...], object] = {
        _CURVES: draws_curves(settings),
        ("surface", "surface-3d"): len(numeric_inputs(settings)) > 1 or features.terms,
        ("estimates", "parameters"): features.model or features.parameters,
        ("group-estimates",): _has_levels(settings),
        ("power",): has_power,
        ("calibration",): loss.law,
        ("autocorrelation",): data.order or not generated,
        ("selection",): selects,
        TOPICS["overturn"].plots: not penalty.penalizes,
        ("leverage", "shrinkage"): issubclass(penalty, LinearInTarget) and not selects,
        _PLANE_PLOTS: issubclass(penalty, Geometric),
        ("path",): has_path,
        ("error",): has_path or can_grow,
        ("normal-equations",): penalty.l1_share is not None and not selects,
        ("map",): can_grow and penalty.knob == "lam",
        ("bias-variance",): generated and loss.estimates_centre,
        ("leverage",): not loss.no_leverage,
        ("double-descent",): can_grow,
        ("prior",): penalty.prior or not penalty.penalizes,
        ("prior-draws",): penalty.prior,
        ("posterior", "evidence"): penalty.prior and penalty.prior.distribution == "normal",
        TOPICS["descent"].plots: penalty.l1_share is not None,
    }
    ruled_out = {name for names, holds in conditions.items() if not holds for name in names}
    return ruled_out | false_plots(settings)


def false_plots(settings: Settings) -> set[str]:
    """Return the plots of least squares on the terms, if the fit is not that."""
    if not _is_squared(settings):
        return set(SQUARED_ERROR_PLOTS)
    is_of_both_sides = settings.features.model and settings.data.power != 1
    return set(SQUARED_ERROR_PLOTS) - {"power"} if is_of_both_sides else set()


def _is_squared(settings: Settings) -> bool:
    loss = LOSSES.get(settings.data.loss)
    return loss is None or loss.is_sum_of_squares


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
    return len(all_inputs(settings)) == 2 == curved_inputs(settings) and not settings.data.by


def _has_levels(settings: Settings) -> bool:
    """Whether the model has groups that differ, or a category among its inputs."""
    if settings.data.by and settings.features.curves != "same":
        return True
    return bool(set(all_inputs(settings)) - {*numeric_inputs(settings), settings.data.by})


def _compares_levels(settings: Settings) -> bool:
    """Whether the model is mainly about how groups or levels differ."""
    features = settings.features
    if not settings.data.by or features.curves == "same":
        return (
            _has_levels(settings)
            and not curved_inputs(settings)
            and not (features.terms or features.model)
        )
    if features.model or features.parameters:
        # Parallel broken lines share all of their named quantities.
        return features.curves == "separate" or (features.model or "") not in ("", "broken-line")
    is_straight = features.basis == "linear" or (features.basis, features.degree) == ("poly", 1)
    return features.curves == "parallel" or (is_straight and not features.terms)


def _explored(settings: Settings, now: Circumstances = _ORDINARY) -> tuple[str, ...]:
    """Return the Explore page's plots. The last is about the slider that moved last."""
    penalty = PENALTIES.get(settings.penalization.penalty)
    if penalty is None or settings.features.basis not in BASES:
        return "fit", "coefficients", "error"
    compares = not penalty.knob and _compares_levels(settings)
    last = "residuals" if studied_knob(settings) is None else "error"
    if settings.features.model or settings.features.parameters:
        last = "residuals" if is_typed_curve(settings) and not penalty.knob else last
        plots = "fit", "estimates", "group-estimates" if compares else last
        return plots if false_plots(settings) else (*plots, "parameters")
    has_power = now.positive and _is_squared(settings)
    if compares:
        return "fit", "group-estimates", "power" if has_power and now.on_power else last
    if has_power and (now.on_power or (settings.data.power != 1 and last == "residuals")):
        last = "power"
    # The path of a smooth has hundreds of B-splines, and none of them means anything alone.
    has_path = penalty.knob and not penalty.slider.reads_in_df
    return ("fit", "coefficients", "path", last) if has_path else ("fit", "coefficients", last)


def _checking_plots(settings: Settings) -> tuple[str, ...]:
    """Those that check the power and the order of the rows, if the model has them."""
    data = settings.data
    features = settings.features
    has_likelihood = data.power != 1 and (features.model or not fitted_names(features))
    return (*(["power"] if has_likelihood else []), *(["autocorrelation"] if data.order else []))


def report_plots(settings: Settings, shown: tuple[str, ...]) -> tuple[str, ...]:
    """Return the figures of a report. It has a coefficient table of its own."""
    usual = ("fit", "coefficients", *_explored(settings), "residuals", "qq")
    names = dict.fromkeys([*usual, *_checking_plots(settings), *shown])
    return tuple(name for name in names if name != "table")
