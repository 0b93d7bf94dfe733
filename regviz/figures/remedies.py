"""The buttons that make a plot apply, where several plots need the same one."""

from regviz.analysis.paths import halving_lambda, penalty_has_effect
from regviz.base.errors import NotApplicable
from regviz.base.notes import Remedy
from regviz.base.words import counted, format_number
from regviz.data.table import Table
from regviz.features.bases.catalog import size_of
from regviz.figures.core.axes import shorten
from regviz.figures.core.scene import Scene
from regviz.figures.curves.curve_plot import CurvePlot, main_input
from regviz.model.fits.fit import FittedModel
from regviz.model.settings import is_usable_lambda, not_adjusted
from regviz.workflow.defaults import default_inputs
from regviz.workflow.examples import DEFAULT, EXAMPLES

REVEAL = Remedy("Reveal the truth", {"hide_truth": False})


def open_example(name: str) -> Remedy:
    return Remedy(f"Open the example “{EXAMPLES[name].title}”", {"example": name})


def numeric_inputs(fit: FittedModel) -> list[str]:
    """Those that a basis is laid over."""
    columns, features = fit.sample.columns, fit.features
    free = not_adjusted(features.inputs, features)
    return [name for name in free if name in columns and columns[name].kind != "category"]


def more_terms(fit: FittedModel, example: str) -> Remedy:
    """At least two, by a larger basis if there can be one."""
    features, data = fit.settings.features, fit.settings.data
    if not fit.sample.columns and isinstance(table := data.source, Table) and data.target in table:
        taken = (data.weighted_by, data.split, data.folds, data.by)
        if inputs := default_inputs(table, data.target, taken):
            what = f"“{shorten(inputs[0])}”" if len(inputs) == 1 else counted(len(inputs), "input")
            return Remedy(f"Predict from {what}", {"inputs": inputs})
    if not numeric_inputs(fit) or features.model or fit.sample.train_count < 3:
        return open_example(example)
    if (size := size_of(features)) is None:
        return Remedy("Use a polynomial of degree 3", {"basis": "poly", "degree": 3})
    if (now := getattr(features, size.field)) >= 3:
        return open_example(example)
    return Remedy(f"Raise the {size.label} from {now} to 3", {size.field: 3})


def leaving_residuals(fit: FittedModel) -> Remedy:
    """For a fit that passes through every row."""
    if fit.sample.train_count < 3 or not fit.null_error or not penalty_has_effect(fit):
        return open_example(DEFAULT)
    return Remedy("Use ridge with λ = 1", {"penalty": "ridge", "lam": 1.0})


def stronger_penalty(fit: FittedModel, term: int) -> Remedy | None:
    """A λ that moves the term about halfway to 0, for a plot whose effect is too small to see."""
    if (halving := halving_lambda(fit, term)) is None:
        return None
    lam = float(f"{halving:.2g}")
    if not (is_usable_lambda(lam) and lam > fit.lam):
        return None
    if other := fit.penalty.slider.drawn_as:
        return Remedy(f"Use {other} with λ = {format_number(lam)}", {"penalty": other, "lam": lam})
    return Remedy(f"Raise λ to {format_number(lam)}", {"lam": lam})


def curve_plot(scene: Scene) -> CurvePlot:
    """Along the one numeric input, or else a refusal with the way to have one."""
    fit = scene.fit
    if main_input(fit):
        return CurvePlot(scene)
    remedy, features = open_example("sine"), fit.settings.features
    if (numeric := numeric_inputs(fit)) and not features.terms:
        others = (
            name for name in fit.sample.columns if name not in (numeric[0], fit.sample.data.by)
        )
        remedy = Remedy(
            f"Draw along “{shorten(numeric[0])}”, and adjust for the rest",
            {"adjust": tuple(others)},
        )
    raise NotApplicable("This draws curves, so it needs a model of one numeric input.", remedy)
