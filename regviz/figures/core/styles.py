"""The user's own choices for figures and their page. None leaves a choice to the figure."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from regviz.base.errors import RegvizError

AxisScale: TypeAlias = Literal["linear", "log"]
Swept: TypeAlias = Literal["basis", "penalty", "loss", "power"]
GIF_WIDTHS, GIF_SECONDS = (300, 3000), (1.0, 120.0)


@dataclass(frozen=True)
class AxisStyle:
    """`low` and `high` are values, and not plot coordinates."""

    label: str | None = None
    low: float | None = None
    high: float | None = None
    scale: AxisScale | None = None
    measures: str | None = None
    """The axis's own label when this was chosen. It rests while the axis shows something else."""

    @property
    def locked(self) -> bool:
        return self.low is not None or self.high is not None

    def on(self, measures: str) -> "AxisStyle":
        return self if self.measures in (None, measures) else AxisStyle()


@dataclass(frozen=True)
class PlotStyle:
    """An empty title or caption is left out."""

    title: str | None = None
    x: AxisStyle = field(default_factory=AxisStyle)
    y: AxisStyle = field(default_factory=AxisStyle)
    legend: bool = True
    grid: bool = True
    caption: str | None = None


UNSTYLED = PlotStyle()


@dataclass(frozen=True)
class PageSetup:
    """A size of None gives each plot a comfortable share, and the height grows to hold the rest."""

    width_mm: float | None = None
    height_mm: float | None = None
    dpi: int = 200
    font_size: float = 9.0
    columns: int | None = None
    greyscale: bool = False
    captioned: bool = False
    """Whether a line below the plots names the model."""


@dataclass(frozen=True)
class AnimationSetup:
    """With no `first` or `last`, the sweep covers the values over which the fit changes."""

    first: float | None = None
    last: float | None = None
    knob: str | None = None
    """The setting that `first` and `last` are values of, if they were chosen for one."""
    width: int = 1100
    """In pixels."""
    seconds: float = 7.0

    def check(self) -> None:
        for name, value, (low, high) in (
            ("width in pixels", self.width, GIF_WIDTHS),
            ("length in seconds", self.seconds, GIF_SECONDS),
        ):
            if not low <= value <= high:
                raise RegvizError(f"The {name} must be from {low:g} to {high:g}, not {value:g}.")
