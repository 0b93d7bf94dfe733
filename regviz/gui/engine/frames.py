"""A frame: everything that the window shows for one request, computed on the live thread."""

import math
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace

from regviz.analysis.assumptions.checks import assumption_notes
from regviz.analysis.estimates.effects import held_values
from regviz.analysis.estimates.f_tests import group_test, interaction_tests
from regviz.analysis.estimates.inference import is_unique
from regviz.analysis.estimates.nested_curves import sharing_tests
from regviz.analysis.notes import fit_notes
from regviz.analysis.parameters.landscape import ParameterRange, parameter_ranges
from regviz.analysis.paths import FitPath
from regviz.analysis.selection.current_error import CrossValidated, cross_validated
from regviz.analysis.selection.curves import studied_knob
from regviz.analysis.share_below import share_below
from regviz.analysis.theory.bayes import best_evidence, is_conjugate
from regviz.analysis.thinning import Thinning
from regviz.analysis.workspace import Workspace
from regviz.base.errors import RegvizError
from regviz.base.studies import Pending, Studies
from regviz.base.tasks import Cancelled
from regviz.data.generators import CUSTOM, Generator, spread_of
from regviz.data.table import Table
from regviz.figures.catalog import PLOTS
from regviz.figures.core.cache import cached
from regviz.figures.core.description import Figure
from regviz.figures.core.scene import Look, Scene
from regviz.figures.core.typesetting import typeset_caption
from regviz.figures.explore.fit_plot import HELD_OUT
from regviz.figures.parts.summary import Summary, summarize
from regviz.figures.styling.drawing import drawn
from regviz.figures.theory.prior_plots import sigma_of
from regviz.gui.engine.stand_ins import dimmed, out_of_date
from regviz.lessons.verdict import Verdict, judge, unjudged
from regviz.model.errors.covariance import FTest
from regviz.model.fits.fit import FittedModel
from regviz.model.likelihood.likelihood import KnobRange
from regviz.model.settings import NO_ROWS, Settings
from regviz.project.lesson import Step
from regviz.workflow.column_traits import ColumnTraits, column_traits
from regviz.workflow.loss_offers import Offers, offer_losses
from regviz.workflow.play import largest_size

# The plots whose trays show numbers that have to be computed.
_HOLDING = {"profile", "surface", "surface-3d"}
_BAYESIAN = {"likelihood", "prior", "prior-draws", "posterior", "evidence"}
# These look alike for a sample of the rows, and do not show λ.
_OF_A_SAMPLE = {"fit", "effects", "profile", "coefficients"}


@dataclass(frozen=True, eq=False)
class Readouts:
    table: Table | None = None
    """The one that `traits` describe. Generated data have none."""
    traits: ColumnTraits = field(default_factory=ColumnTraits)
    group_test: FTest | None = None
    untested: str = ""
    """Why groups that have their own terms have no test."""
    sharing_tests: dict[str, FTest | None] = field(default_factory=dict)
    """By the name of a parameter or coefficient that separate curves can share."""
    df: float | None = None
    df_range: tuple[int, int] | None = None
    """With `df`, for a penalty whose λ can be set by the degrees of freedom."""
    mean_log: float | None = None
    """Of a positive target, for a penalty whose λ is in the target's units."""
    ranges: dict[str, ParameterRange] = field(default_factory=dict)
    """Of the named parameters."""
    truth_spread: float | None = None
    """The range of a true function."""
    rows: int = 0
    """How many are trained on."""
    largest_size: int = 0
    """The top of the slider that makes the basis larger, or 0 if it cannot grow."""
    top_power: float = math.inf
    """The slider for λ ends at this power of ten, or sooner."""
    interaction_tests: dict[str, FTest] = field(default_factory=dict)
    losses: Offers = field(default_factory=dict)
    knob_range: KnobRange | None = None
    share_below: float | None = None
    """Of the rows, under a curve that is a quantile."""
    target: tuple[object, ...] = ()
    """The source and the target that the `losses` are for."""
    has_criteria: bool = True

    def traits_of(self, source: object) -> ColumnTraits:
        return self.traits if source is self.table else ColumnTraits()


def readouts(
    fit: FittedModel,
    previous: Readouts | None,
    dragging: bool = False,
    studies: Studies | None = None,
) -> Readouts:
    source, penalty = fit.settings.data.source, fit.penalty
    table, traits = None, ColumnTraits()
    if isinstance(source, Table):
        is_known = previous is not None and previous.table is source
        table, traits = source, previous.traits if previous and is_known else column_traits(source)
    if not fit.sample.train_count:
        return Readouts(table, traits)
    if previous and dragging and previous.rows == fit.sample.train_count:
        # The end of a slider can wait for the end of the drag.
        largest = previous.largest_size
    else:
        largest = cached(fit.lifetimes.terms, largest_size, lambda: largest_size(fit, traits))
    test, interactions, untested = None, {}, "The tests wait for the standard errors."
    if previous and dragging and fit.has_group_parameters and fit.fitted_parameters:
        # These tests search for other optima, which can wait for the end of the drag.
        test, sharing = previous.group_test, previous.sharing_tests
        interactions, untested = previous.interaction_tests, previous.untested
    else:
        sharing = {}
        with suppress(Pending), studies.without_waiting(not dragging) if studies else nullcontext():
            test = None if fit.design.pooled else group_test(fit)
            interactions = (interaction_tests(fit) or {}) if fit.features.interact else {}
            untested = "" if test or fit.design.groups is None else _why_untested(fit)
        is_separate = fit.sample.data.by and fit.features.curves == "separate"
        if studies and is_separate and fit.fitted_parameters and not dragging:
            sharing = studies.follow(sharing_tests(fit)) or {}
    truth = fit.sample.untransformed.truth
    is_custom = isinstance(source, Generator) and source.name == CUSTOM
    path = FitPath(fit)
    df_range = path.df_range if "df" in penalty.options else None
    mean_log = fit.sample.mean_log_response if penalty.selects else math.nan
    data = fit.settings.data
    target: tuple[object, ...] = source, data.target
    if previous and dragging:
        losses, target, knob_range = previous.losses, previous.target, previous.knob_range
    else:
        losses = previous.losses if previous and previous.target == target else offer_losses(fit)
        knob_range = fit.knob_range
    if previous and dragging and path.is_slow:
        top_power = previous.top_power
    else:
        top_power = path.top_power(fit.lam) if penalty.knob == "lam" else math.inf
    return Readouts(
        table,
        traits,
        test,
        untested,
        sharing,
        fit.df if df_range else None,
        df_range,
        None if math.isnan(mean_log) else mean_log,
        parameter_ranges(fit),
        spread_of(truth) if truth and is_custom else None,
        fit.sample.train_count,
        largest,
        top_power,
        interaction_tests=interactions,
        losses=losses,
        knob_range=knob_range,
        share_below=share_below(fit) if fit.likelihood.share_below else None,
        target=target,
        has_criteria=not fit.no_criteria,
    )


def _why_untested(fit: FittedModel) -> str:
    if fit.design.pooled:
        return "These curves are pulled towards a shared one, so there is no F test."
    if not fit.is_unpenalized:
        return "The F test between these needs a fit with no penalty."
    if not is_unique(fit):
        return "No F test: some terms repeat others. Use fewer inputs or terms."
    if fit.errors_label and fit.fitted_parameters and not fit.sample.subjects:
        return "With fitted parameters, the F test needs ordinary errors, not robust ones."
    if fit.has_group_parameters and any(p.role != "fitted" for p in fit.features.parameters):
        return "The F test needs every group’s parameters to be fitted."
    if fit.sample.subjects:
        return "There are too few subjects in each group for an F test."
    return "These rows and inputs give no F test."


@dataclass(frozen=True, eq=False)
class FrameRequest:
    settings: Settings
    look: Look
    plots: tuple[str, ...]
    """Those that are visible; no other is computed."""
    dragging: bool = False
    step: Step | None = None
    """The step of a lesson that is being read, on the page `topic`."""
    topic: str = ""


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
    moves_path: bool = False
    """Whether this drag changes a slow path, which is then followed only when the drag ends."""
    thinning: Thinning | None = None
    """With this the pictures are of a sample of the rows, and `fit` is the last exact one."""
    verdict: Verdict | None = None
    """What the request's step says of this frame."""


def compute(request: FrameRequest, workspace: Workspace, previous: Frame | None = None) -> Frame:
    if previous and request.dragging and (rough := _rough_frame(request, previous)):
        return rough
    unfinished = workspace.studies.unfinished
    fit = workspace.fit(request.settings)
    is_exact = workspace.studies.unfinished == unfinished
    moves_path = previous is not None and request.dragging and _moves_slow_path(fit, previous)
    last = previous.figures if previous else {}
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
            if moves_path and name in last and _is_along_path(name, last[name]):
                raise Pending
            with workspace.studies.without_waiting(not request.dragging):
                figures[name] = kept.get(name) or drawn(name, scene)
            # The caption then finds it in the cache.
            typeset_caption(figures[name].formula)
        except Pending:
            figures[name] = _last_picture(name, last, fit.settings)
            continue
        except Cancelled:
            raise
        except Exception as error:
            # One broken plot must not take the fit and the other plots with it.
            figures[name] = Figure(PLOTS[name].title, message="This plot could not be drawn.")
            fault = error
        if workspace.studies.unfinished == unfinished:
            final.add(name)
    position, whole = float(fit.position[0]), request.look.whole_path
    if previous and moves_path:
        extent = previous.extent
    else:
        extent = FitPath(fit).shown_extent(position, whole) if fit.penalty.knob else None
    plots = set(request.plots if fit.sample.train_count else ())
    held = held_values(fit.sample, dict(request.look.held)) if plots & _HOLDING else {}
    sigma, best = 1.0, None
    if plots & _BAYESIAN:
        sigma = sigma_of(scene)
        if is_conjugate(fit):
            best = best_evidence(fit, sigma)
    # The study behind the Error plot may give the answer, so it goes first unless it is slow.
    is_awaited = "error" in figures and "error" not in final and not fit.is_reweighted
    resting = not (request.dragging or is_awaited)
    cv: CrossValidated | None
    if moves_path and studied_knob(fit.settings) == "lam":
        cv = None if FitPath(fit).cv_obstacle else CrossValidated(None)
    else:
        cv = cross_validated(fit, workspace.studies, may_start=resting)
    if previous and request.dragging:
        on_residuals = previous.on_residuals
    else:
        on_residuals = tuple(assumption_notes(fit))
    step = request.step
    return Frame(
        request,
        fit,
        figures,
        frozenset(final if is_exact else ()),
        summarize(fit, cv, not request.look.hide_truth),
        tuple(fit_notes(fit, on_residuals)),
        extent,
        held,
        sigma,
        best,
        fault,
        fit.sample.span(fit.sample.response.name).low > 0,
        readouts(fit, previous.readouts if previous else None, request.dragging, workspace.studies),
        on_residuals,
        moves_path,
        verdict=judge(step, scene, request.topic, request.plots, is_exact) if step else None,
    )


def _moves_slow_path(fit: FittedModel, previous: Frame) -> bool:
    is_new = fit.lifetimes.penalty is not previous.fit.lifetimes.penalty
    return previous.moves_path or (is_new and FitPath(fit).is_slow)


def _is_along_path(name: str, figure: Figure) -> bool:
    return name in ("path", "error") and figure.knobs[0] == "lam"


def _last_picture(name: str, last: dict[str, Figure], settings: Settings) -> Figure:
    if name in last and not last[name].table:
        return out_of_date(last[name], settings)
    return Figure(PLOTS[name].title, message="Computing…")


def _rough_frame(request: FrameRequest, previous: Frame) -> Frame | None:
    """Return a frame of a sample of the rows, if this drag changes a fit that is slow."""
    settings, before = request.settings, previous.request.settings
    if previous.thinning is None and settings in (before, previous.fit.settings):
        return None
    is_same_file = isinstance(settings.data.source, Generator) or (
        settings.data.source is previous.fit.settings.data.source
    )
    if not (is_same_file and (thinning := previous.thinning or Thinning.of(previous.fit))):
        return None
    try:
        fit = thinning.fit(settings)
    except RegvizError:
        # A rare level or event may be missing from the sample.
        return None
    look = replace(request.look, selection=NO_ROWS)
    tiles = previous.figures["fit"].tiles if "fit" in previous.figures else ()
    order = tuple(tile.input for tile in tiles if tile.input)
    scene = Scene(fit, look, thinning.workspace, on_screen=True, input_order=order, dragging=True)
    remark = f"a sample of {fit.sample.train_count:,} rows, until you let go"
    figures = {}
    for name in filter(_OF_A_SAMPLE.__contains__, request.plots):
        with suppress(Pending), thinning.workspace.studies.without_waiting(may_start=False):
            figures[name] = dimmed(drawn(name, scene))
    figures = {
        name: figures.get(name) or _last_picture(name, previous.figures, settings)
        for name in request.plots
    }
    if "fit" in figures:
        figures["fit"] = replace(figures["fit"], remark=remark)
    summary = Summary("", (), "on a sample", optimal=False)
    rough = replace(previous, request=request, thinning=thinning, summary=summary)
    verdict = unjudged(request.step) if request.step else None
    return replace(rough, figures=figures, final=frozenset(), fault=None, verdict=verdict)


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
