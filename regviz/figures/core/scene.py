"""What a plot is drawn from: the fit, and how the user has chosen to look at it."""

from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias, TypeVar

from regviz.analysis.hand_fit import Guess
from regviz.analysis.theory.iteration import Method
from regviz.analysis.workspace import Workspace
from regviz.base.studies import Study
from regviz.figures.core.description import Box
from regviz.figures.core.styles import UNSTYLED, AnimationSetup, PageSetup, PlotStyle
from regviz.model.fits.fit import FittedModel
from regviz.model.settings import NO_ROWS, RowSet

T = TypeVar("T")
Overlay: TypeAlias = Literal[
    "none", "residuals", "squares", "terms", "bands", "confidence", "prediction"
]


@dataclass(frozen=True)
class Look:
    """Choices that change pictures and never the fit."""

    original_units: bool = False
    by_size: bool = False
    overlay: Overlay = "none"
    editing: bool = False
    input: str | None = None
    second_input: str | None = None
    held: tuple[tuple[str, float], ...] = ()
    fresh_samples: bool = True
    second_term: str | None = None
    walk: float = 0.5
    assumed_sigma: float | None = None
    method: Method = "proximal"
    step: float = 1.0
    iteration: int = 5
    criteria: bool = False
    selection: RowSet = NO_ROWS
    term: str | None = None
    zooms: tuple[tuple[str, Box], ...] = ()
    hide_zeros: bool = False
    f_tests: bool = False
    fit_view: str | None = None
    """What the Fit plot shows; see `fit_plot.views`."""
    group: str | None = None
    """The one group that is shown."""
    log_x: bool = False
    log_y: bool = False
    forecast: tuple[str, float] | None = None
    """An input, and the value past the data that its curve is drawn to."""
    hide_excluded: bool = False
    parameter: str | None = None
    second_parameter: str | None = None
    """With "", the error is drawn against the first alone."""
    quantity: int = 0
    """Which of the things that groups differ in is compared."""
    read_back: float | None = None
    """A value of the target, for which the Fit plot finds the input."""
    hide_truth: bool = False
    """Leaves out what real data would not show: the truth, the test rows and their error."""
    guess: Guess | None = None
    """While a fit is being made by hand."""
    label: str | None = None
    """The column that names the marked rows of a plot. With none, they have their numbers."""
    whole_path: bool = False
    """Whether λ goes down to where the fit is least squares, and not only to where it overfits."""
    angle: tuple[float, float] = (35.0, 22.0)
    """The azimuth and the elevation, in degrees, from which a surface in 3D is seen."""
    left_out: int | None = None
    """How many influential rows the Overturn plots leave out. None finds the first change."""
    styles: tuple[tuple[str, PlotStyle], ...] = ()
    page: PageSetup = field(default_factory=PageSetup)
    animation: AnimationSetup = field(default_factory=AnimationSetup)

    @property
    def shows_bands(self) -> bool:
        return self.overlay in ("bands", "confidence", "prediction")

    @property
    def figure_choices(self) -> object:
        """Those that take work to make, and so count as changes to be saved."""
        return self.styles, self.page, self.animation, self.label

    def style_of(self, plot: str) -> PlotStyle:
        return dict(self.styles).get(plot) or UNSTYLED

    def for_other_data(self) -> "Look":
        """Without the choices that were about these rows and columns."""
        chosen = ("selection", "term", "group", "label", "held", "assumed_sigma", "guess")
        views = ("fit_view", "editing", "hide_truth", "forecast", "read_back", "quantity")
        axes = ("zooms", "log_x", "log_y", "styles", "left_out")
        return replace(self, **{name: getattr(Look, name) for name in (*chosen, *views, *axes)})


@dataclass(frozen=True, eq=False)
class Scene:
    fit: FittedModel
    look: Look
    workspace: Workspace
    zoom: Box | None = None
    on_screen: bool = False
    """There speed matters, and digits that are not shown do not."""
    input_order: tuple[str, ...] = ()
    """The inputs that the small plots must keep showing, as they do through a drag."""
    dragging: bool = False

    def follow(self, study: Study[T]) -> T | None:
        return self.workspace.studies.follow(study)
