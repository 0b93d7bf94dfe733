"""The choices that a plot offers in its title bar."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from regviz.analysis.resampling.refits import generator_of
from regviz.analysis.theory.geometry import penalized_terms
from regviz.data.row_names import label_choices, naming_column
from regviz.features.bases.catalog import size_of
from regviz.figures.core.scene import Look
from regviz.figures.curves.by_hand import can_be_fitted_by_hand
from regviz.figures.curves.curve_plot import main_input, only_input
from regviz.figures.explore import fit_plot
from regviz.figures.explore.group_estimates import quantity_choices
from regviz.figures.parts.groups import MOST_NAMED
from regviz.figures.parts.trace import units_of
from regviz.model.fits.fit import FittedModel
from regviz.model.settings import Settings

Choices: TypeAlias = Sequence[tuple[Any, str]]


@dataclass(frozen=True)
class PlotOption:
    """A field of the look or of the settings. With fewer than two choices it is not offered."""

    field: str
    title: str
    choices: Callable[[FittedModel], Choices]
    """Called on the GUI thread, so it must compute nothing."""
    toggle: bool = False
    """Shown as one button, which is down for the second of two choices."""
    applies: Callable[[FittedModel, Look], bool] = lambda fit, look: True

    @property
    def is_look(self) -> bool:
        return self.field in Look.__dataclass_fields__

    def value(self, settings: Settings, look: Look) -> Any:
        if self.field == "guess":
            return None if look.guess is None else ()
        return getattr(look, self.field) if self.is_look else settings.value(self.field)


def _switch(title: str) -> Choices:
    return [(False, ""), (True, title)]


def _knobs(fit: FittedModel) -> Choices:
    size, knob = size_of(fit.settings.features), fit.penalty.knob
    if size is None or knob is None or not fit.settings.features.inputs:
        return []
    return [
        ("penalty", f"against {'λ' if knob == 'lam' else 'size'}"),
        ("basis", f"against {size.label}"),
    ]


def _overlays(fit: FittedModel) -> Choices:
    predicts = not fit.likelihood.no_prediction and fit.likelihood.sizes is None
    return [
        ("none", "curve only" if main_input(fit) else "curves"),
        ("residuals", "residuals"),
        *([("squares", "squares")] if fit.likelihood.is_sum_of_squares else []),
        *([("terms", "with its terms")] if only_input(fit) and not fit.likelihood.law else []),
        ("confidence", "confidence"),
        *([("prediction", "prediction"), ("bands", "both bands")] if predicts else []),
    ]


def _groups(fit: FittedModel) -> Choices:
    """A few groups are chosen in the legend."""
    levels = fit.sample.group_levels.levels if fit.sample.group_levels else ()
    many = len(levels) > MOST_NAMED
    return [(None, "all groups"), *((level, level) for level in levels)] if many else []


def _has_curves(fit: FittedModel, look: Look) -> bool:
    return fit_plot.view_of(fit, look) not in (fit_plot.OBSERVED, fit_plot.EACH_GROUP)


def _has_own_points(fit: FittedModel, look: Look) -> bool:
    """Among many groups, points are edited one group at a time."""
    column = fit_plot.input_in_view(fit, look)
    if _groups(fit) and look.group is None and not look.editing:
        return False
    return column is not None and set(fit.sample.columns) <= {column.name, fit.sample.data.by}


def _inputs(fit: FittedModel) -> Choices:
    return [(name, name) for name in fit.sample.columns]


def _second_inputs(fit: FittedModel) -> Choices:
    names = [name for name, column in fit.sample.columns.items() if column.kind != "category"]
    return [(name, f"and {name}") for name in (*names[1:], *names[:1])] if len(names) > 2 else []


def _terms(fit: FittedModel) -> Choices:
    return [(fit.design.names[j], fit.design.labels[j]) for j in penalized_terms(fit)]


def _second_terms(fit: FittedModel) -> Choices:
    terms = [(name, f"and {label}") for name, label in _terms(fit)]
    return [*terms[1:], *terms[:1]] if len(terms) > 2 else []


def _parameters(fit: FittedModel) -> Choices:
    return [(name, name) for name in fit.parameters]


def _second_parameters(fit: FittedModel) -> Choices:
    names = list(fit.parameters)
    others = [(name, f"and {name}") for name in (*names[1:], *names[:1])]
    if len(names) == 2:
        return [(None, "and the other"), ("", "alone")]
    return [*others, ("", "alone")] if names[1:] else []


def _editing(fit: FittedModel) -> Choices:
    sample = fit.sample.untransformed
    always = sample.truth is not None and generator_of(sample) is None
    return _switch("Edit points") if main_input(fit) and not always else []


EDITING = PlotOption(
    "editing",
    "Drag points; click to add one; right-click to delete one",
    _editing,
    True,
    _has_own_points,
)
OVERLAY = PlotOption(
    "overlay",
    "Show the residuals, the terms that add up to the curve, or its uncertainty",
    _overlays,
    applies=_has_curves,
)
BY_HAND = PlotOption(
    "guess",
    "Fit by hand: drag the curve or the stems, and try to beat the best fit",
    lambda fit: [(None, ""), ((), "By hand")] if can_be_fitted_by_hand(fit) else [],
    True,
)
VIEW = PlotOption("fit_view", "What the plot shows", fit_plot.views)
GROUP = PlotOption(
    "group",
    "Show one group",
    _groups,
    applies=lambda fit, look: fit_plot.view_of(fit, look) != fit_plot.EACH_GROUP,
)
ANY_GROUP = PlotOption("group", "Show one group", _groups)
BANDS = PlotOption(
    "overlay",
    "Confidence and prediction bands",
    lambda fit: [("none", ""), ("bands", "Bands")],
    True,
)
ORDER = PlotOption("by_size", "Sort the terms by size", lambda fit: _switch("Sort"), True)
ZEROS = PlotOption(
    "hide_zeros",
    "Leave out the terms whose coefficient is exactly 0",
    lambda fit: _switch("Hide zeros") if fit.penalty.selects else [],
    True,
)
TESTS = PlotOption(
    "f_tests",
    "Test each input as a whole, instead of each term",
    lambda fit: _switch(f"{fit.distribution.joint_test} tests") if fit.is_unpenalized else [],
    True,
)
LABEL = PlotOption(
    "label",
    "What names the marked points, in all plots and in exported figures",
    lambda fit: label_choices(fit.sample.table),
    applies=lambda fit, look: bool(look.label or naming_column(fit.sample.table)),
)
QUANTITY = PlotOption("quantity", "What is compared", quantity_choices)
INPUT = PlotOption("input", "The input along the bottom", _inputs)
SECOND_INPUT = PlotOption("second_input", "The input up the side", _second_inputs)
TERM = PlotOption("term", "The coefficient along the bottom", _terms)
SECOND_TERM = PlotOption("second_term", "The coefficient up the side", _second_terms)
PARAMETER = PlotOption("parameter", "The parameter along the bottom", _parameters)
SECOND_PARAMETER = PlotOption("second_parameter", "The parameter up the side", _second_parameters)
SAMPLES = PlotOption(
    "fresh_samples",
    "Draw anew from the truth, or resample these rows",
    lambda fit: [(True, "fresh"), (False, "bootstrap")] if generator_of(fit.sample) else [],
)
UNITS = PlotOption(
    "original_units",
    "The units of the coefficients",
    lambda fit: [(original, units_of(fit, original)) for original in (False, True)],
)
MEASURE = PlotOption(
    "criteria", "What to plot", lambda fit: [(False, fit.likelihood.loss.mean), (True, "AIC, BIC")]
)
AGAINST = PlotOption("against", "Which slider to plot against, and to choose", _knobs)
