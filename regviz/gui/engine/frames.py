"""A frame: everything that the window shows for one request, computed on the live thread."""

from dataclasses import dataclass, replace

from regviz.analysis.diagnostics.assumptions import assumption_notes
from regviz.analysis.diagnostics.effects import held_values
from regviz.analysis.notes import fit_notes
from regviz.analysis.paths import FitPath
from regviz.analysis.selection.current_error import cross_validated
from regviz.analysis.theory.bayes import best_evidence, is_conjugate
from regviz.analysis.workspace import Workspace
from regviz.base.tasks import Cancelled
from regviz.figures.catalog import PLOTS
from regviz.figures.core.description import Figure
from regviz.figures.core.scene import Look, Scene
from regviz.figures.explore.predicted_plot import HELD_OUT
from regviz.figures.parts.summary import Summary, summarize
from regviz.figures.styling.drawing import drawn
from regviz.figures.theory.likelihood_plot import sigma_of
from regviz.gui.engine.readouts import Readouts, readouts
from regviz.model.fit import FittedModel
from regviz.model.settings import Settings

# The plots whose trays show numbers that have to be computed.
_HOLDING = {"profile", "surface", "surface-3d"}
_BAYESIAN = {"likelihood", "prior", "prior-draws", "posterior", "evidence"}


@dataclass(frozen=True, eq=False)
class FrameRequest:
    settings: Settings
    look: Look
    plots: tuple[str, ...]
    """Those that are visible; no other is computed."""
    dragging: bool = False


@dataclass(frozen=True, eq=False)
class Frame:
    """The GUI thread may read `fit`'s plain attributes, but none that computes."""

    request: FrameRequest
    fit: FittedModel
    figures: dict[str, Figure]
    final: frozenset[str]
    """The figures that no study will change."""
    summary: Summary
    notes: tuple[str, ...]
    extent: tuple[int, int] | None
    """The range of the penalty's slider."""
    held: dict[str, float]
    """Where the inputs are held, while a plot that holds them is visible."""
    sigma: float
    """The noise that the pictures of priors assume, while one is visible."""
    best_evidence: float | None
    fault: Exception | None
    positive_target: bool
    """Whether its powers have a likelihood."""
    readouts: Readouts
    on_residuals: tuple[str, ...]
    """Those of the notes that read rows. They stay as they are until a drag ends."""


def compute(request: FrameRequest, workspace: Workspace, previous: Frame | None = None) -> Frame:
    fit = workspace.fit(request.settings)
    tiles = previous.figures["fit"].tiles if previous and "fit" in previous.figures else ()
    order = tuple(tile.input for tile in tiles if tile.input and request.dragging)
    scene = Scene(
        fit, request.look, workspace, on_screen=True, input_order=order, dragging=request.dragging
    )
    kept = {} if previous is None else _still_good(previous, request, fit)
    figures, final, fault = {}, set(), None
    # The figures go first: they follow the whole path, from which the one fit is then read.
    for name in request.plots:
        unfinished = workspace.studies.unfinished
        try:
            figures[name] = kept.get(name) or drawn(name, scene)
        except Cancelled:
            raise
        except Exception as error:
            # One broken plot must not take the fit and the other plots with it.
            figures[name] = Figure(PLOTS[name].title, message="This plot could not be drawn.")
            fault = error
        if workspace.studies.unfinished == unfinished:
            final.add(name)
    position, whole = float(fit.position[0]), request.look.whole_path
    extent = FitPath(fit).shown_extent(position, whole) if fit.penalty.knob else None
    plots = set(request.plots if fit.sample.train_count else ())
    held = held_values(fit.sample, dict(request.look.held)) if plots & _HOLDING else {}
    sigma, best = 1.0, None
    if plots & _BAYESIAN:
        sigma = sigma_of(scene)
        if is_conjugate(fit):
            best = best_evidence(fit, sigma)
    # The study behind the Error plot may give the answer, so it goes first.
    resting = not request.dragging and ("error" in final or "error" not in figures)
    cv = cross_validated(fit, workspace.studies, may_start=resting)
    if previous and request.dragging:
        on_residuals = previous.on_residuals
    else:
        on_residuals = tuple(assumption_notes(fit))
    return Frame(
        request,
        fit,
        figures,
        frozenset(final),
        summarize(fit, cv, not request.look.hide_truth),
        tuple(fit_notes(fit, on_residuals)),
        extent,
        held,
        sigma,
        best,
        fault,
        fit.sample.span(fit.sample.response.name).low > 0,
        readouts(fit, previous.readouts if previous else None, request.dragging),
        on_residuals,
    )


def _still_good(frame: Frame, request: FrameRequest, fit: FittedModel) -> dict[str, Figure]:
    """If it answered the same question, its figures that were not waiting for a study."""
    asked = frame.request
    turned = asked.look.angle != request.look.angle
    look = replace(asked.look, angle=request.look.angle) if turned else asked.look
    if (asked.settings, look, frame.fit.key) != (request.settings, request.look, fit.key):
        return {}
    final = (name for name in frame.final if not (turned and frame.figures[name].turns))
    figures = {name: frame.figures[name] for name in final}
    # When a drag ends, tiles are put in order again, and held-out predictions are made exact.
    ended = asked.dragging and not request.dragging
    return {
        name: figure
        for name, figure in figures.items()
        if not (ended and (figure.tiles or any(mark.layer == HELD_OUT for mark in figure.marks)))
    }
