"""The table of plots. A new plot is one file and one line here."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from regviz.base.errors import RegvizError
from regviz.base.notes import Remedy
from regviz.data.table import Column, suggest
from regviz.figures import options
from regviz.figures.compare import pinned_plots, resampling_plots
from regviz.figures.compare.map_plot import map_figure
from regviz.figures.core.description import Figure
from regviz.figures.core.scene import Look, Scene
from regviz.figures.curves.input_plot import profile_figure, profile_input
from regviz.figures.diagnose import coefficient_table, residuals
from regviz.figures.diagnose.calibration_plot import calibration_figure
from regviz.figures.diagnose.overturn_plots import COEFFICIENT, overturn_figure, overturn_fit_figure
from regviz.figures.diagnose.power_plot import power_figure
from regviz.figures.diagnose.surface_plots import surface_3d_figure, surface_figure
from regviz.figures.explore.effects import effects_figure
from regviz.figures.explore.error_plot import error_figure
from regviz.figures.explore.fit_plot import fit_figure, input_in_view, predicted_figure
from regviz.figures.explore.group_estimates import group_estimates_figure
from regviz.figures.explore.path_plot import path_figure
from regviz.figures.explore.stems import stems_figure
from regviz.figures.options import PlotOption
from regviz.figures.parameters.estimates_table import estimates_table
from regviz.figures.parameters.landscape_plot import landscape_figure
from regviz.figures.parts.remarks import joined
from regviz.figures.remedies import more_terms, open_example
from regviz.figures.theory import (
    descent_plots,
    geometry_plot,
    matrix_plots,
    null_plots,
    prior_plots,
)
from regviz.figures.theory.basis_plot import basis_figure
from regviz.figures.theory.equations_plot import equations_figure
from regviz.figures.theory.loss_plot import loss_figure
from regviz.figures.theory.projection_plot import projection_figure
from regviz.figures.theory.svd_plot import svd_figure
from regviz.figures.topics import false_plots
from regviz.model.fits.fit import FittedModel
from regviz.model.losses.loss import USE_SQUARED
from regviz.workflow.examples import DEFAULT


@dataclass(frozen=True)
class Plot:
    title: str
    build: Callable[[Scene], Figure]
    options: tuple[PlotOption, ...] = ()
    along: Callable[[FittedModel, Look], Column | None] | None = None
    """For a plot that can have log axes and a forecast: the one input that it is along, if any."""
    reads_back: bool = False
    example: str | None = None
    """One on which it draws, to offer when nothing else would make it apply."""


PLOTS = {
    "fit": Plot(
        "Fit",
        fit_figure,
        (options.VIEW, options.GROUP, options.BY_HAND, options.EDITING, options.OVERLAY),
        input_in_view,
        reads_back=True,
    ),
    "effects": Plot("Effects", effects_figure, along=lambda fit, look: None),
    "predicted": Plot("Predicted against observed", predicted_figure, along=lambda fit, look: None),
    "coefficients": Plot("Coefficients", stems_figure, (options.ORDER, options.UNITS)),
    "path": Plot("Path", path_figure),
    "error": Plot("Error", error_figure, (options.MEASURE, options.AGAINST)),
    "estimates": Plot("Estimates of the parameters", estimates_table),
    "group-estimates": Plot("Estimates by group", group_estimates_figure, (options.QUANTITY,)),
    "parameters": Plot(
        "Error against the parameters",
        landscape_figure,
        (options.PARAMETER, options.SECOND_PARAMETER),
    ),
    "residuals": Plot("Residuals against fitted", residuals.residuals_figure, (options.LABEL,)),
    "residuals-input": Plot(
        "Residuals against an input", residuals.input_residuals_figure, (options.INPUT,)
    ),
    "qq": Plot("Normal Q-Q", residuals.qq_figure),
    "leverage": Plot("Leverage and influence", residuals.leverage_figure),
    "overturn": Plot("Which rows carry this result?", overturn_figure, (COEFFICIENT,)),
    "overturn-fit": Plot("Fit without those rows", overturn_fit_figure),
    "power": Plot("Likelihood of the power", power_figure, example="engel"),
    "calibration": Plot("Calibration", calibration_figure),
    "autocorrelation": Plot("Autocorrelation", residuals.autocorrelation_figure),
    "table": Plot(
        "Coefficient table",
        coefficient_table.coefficient_table,
        (options.TESTS, options.ZEROS, options.ORDER),
    ),
    "spread": Plot("Bootstrap spread", coefficient_table.spread_figure),
    "selection": Plot("Selection frequency", coefficient_table.selection_figure),
    "profile": Plot(
        "Profile", profile_figure, (options.ANY_GROUP, options.BANDS, options.INPUT), profile_input
    ),
    "surface": Plot("Surface", surface_figure, (options.SECOND_INPUT,)),
    "surface-3d": Plot("Surface in 3D", surface_3d_figure, (options.INPUT, options.SECOND_INPUT)),
    "pinned-panels": Plot("Fits, side by side", pinned_plots.panels_figure),
    "compare": Plot("Coefficients, side by side", pinned_plots.compare_figure, (options.UNITS,)),
    "compare-errors": Plot("Errors, side by side", pinned_plots.errors_table),
    "map": Plot("Error heat map", map_figure),
    "fan": Plot("Fits to other samples", resampling_plots.fan_figure, (options.SAMPLES,)),
    "bias-variance": Plot(
        "Bias and variance", resampling_plots.bias_variance_figure, (options.AGAINST,)
    ),
    "learning": Plot("Learning curve", resampling_plots.learning_figure, example=DEFAULT),
    "double-descent": Plot("Past n terms", resampling_plots.double_descent_figure, example=DEFAULT),
    "geometry": Plot(
        "Geometry",
        geometry_plot.geometry_figure,
        (options.BY_HAND, options.TERM, options.SECOND_TERM),
    ),
    "penalty-shapes": Plot(
        "Shapes of the penalties", geometry_plot.shapes_figure, (options.TERM, options.SECOND_TERM)
    ),
    "penalty-curves": Plot("Penalty on one coefficient", geometry_plot.penalty_curves_figure),
    "basis": Plot("Basis functions", basis_figure, (options.INPUT,)),
    "normal-equations": Plot("Normal equations", equations_figure, (options.UNITS,)),
    "projection": Plot("Projection of y on the columns", projection_figure),
    "spectrum": Plot("Singular values", matrix_plots.spectrum_figure),
    "svd": Plot("Singular value decomposition", svd_figure),
    "eigenvalues": Plot("Eigenvalues", matrix_plots.eigenvalues_figure),
    "shrinkage": Plot("Shrinkage", matrix_plots.shrinkage_figure),
    "design": Plot("Design matrix", matrix_plots.design_figure),
    "correlation": Plot("Correlations", matrix_plots.correlation_figure),
    "null-curve": Plot("Curves in the null space", null_plots.null_curve_figure),
    "null-coefficients": Plot(
        "Coefficients in the null space", null_plots.null_coefficients_figure
    ),
    "loss": Plot("Loss and noise", loss_figure),
    "likelihood": Plot("Likelihood", prior_plots.likelihood_figure),
    "prior": Plot("Prior, likelihood and posterior", prior_plots.prior_figure, (options.TERM,)),
    "prior-draws": Plot("Curves from the prior", prior_plots.prior_draws_figure),
    "posterior": Plot("The posterior", prior_plots.posterior_figure),
    "evidence": Plot("Evidence", prior_plots.evidence_figure),
    "descent": Plot("Distance to the optimum", descent_plots.descent_figure),
    "descent-fit": Plot("Curve of the iterate", descent_plots.descent_fit_figure),
    "descent-stems": Plot("Stems of the iterate", descent_plots.descent_stems_figure),
    "descent-geometry": Plot("Route of the iterates", descent_plots.descent_geometry_figure),
}

# Every other plot takes the terms as given, and so says that it holds any fitted parameters.
_ALLOW_FOR_PARAMETERS = {
    *("fit", "effects", "profile", "surface", "coefficients", "table", "estimates", "parameters"),
    *("predicted", "residuals", "residuals-input", "qq", "leverage", "autocorrelation"),
    *("group-estimates", "loss", "calibration", "power", "overturn", "overturn-fit"),
    *("pinned-panels", "compare", "compare-errors", "penalty-curves", "surface-3d"),
}


def plot_named(name: str) -> Plot:
    if name not in PLOTS:
        raise RegvizError(f"There is no figure “{name}”. {suggest(name, list(PLOTS))}")
    return PLOTS[name]


def _last_resort(plot: Plot, fit: FittedModel) -> Remedy | None:
    if plot.example:
        return open_example(plot.example)
    return None if fit.design.names else more_terms(fit, DEFAULT)


def describe(name: str, scene: Scene) -> Figure:
    plot = plot_named(name)
    if not scene.fit.sample.train_count and name != "fit":
        return Figure(plot.title, message="Click on the Fit plot to add points.")
    if name in false_plots(scene.fit.settings):
        if scene.fit.likelihood.curve_transform:
            message = "This plot does not hold for a ready-made curve under a power."
            return Figure(
                plot.title, message=message, remedy=Remedy("Use no power", {"power": 1.0})
            )
        message = (
            "This plot holds only for squared error. "
            f"The fit uses the loss “{scene.fit.sample.data.loss}”."
        )
        return Figure(plot.title, message=message, remedy=USE_SQUARED)
    zoom = dict(scene.look.zooms).get(name)
    try:
        # A curve may overflow far outside the data; what is not finite is simply not drawn.
        with np.errstate(over="ignore", invalid="ignore"):
            figure = plot.build(scene if zoom == scene.zoom else replace(scene, zoom=zoom))
    except RegvizError as reason:
        remedy = reason.remedy or _last_resort(plot, scene.fit)
        return Figure(plot.title, message=str(reason), remedy=remedy)
    if scene.fit.fitted_parameters and name not in _ALLOW_FOR_PARAMETERS:
        return replace(figure, remark=joined(["parameters held", figure.remark]))
    return figure
