"""What an exported page holds and how large it is. It does not import matplotlib."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from regviz.base.errors import RegvizError
from regviz.figures.core.description import Box, Figure, Mark, Points
from regviz.figures.core.scene import Scene
from regviz.figures.core.styles import PageSetup
from regviz.figures.parameters.estimates_table import estimates_in_words
from regviz.figures.parts.summary import caption
from regviz.figures.styling.drawing import drawn
from regviz.figures.styling.framing import framed

FORMATS = (".png", ".svg", ".pdf")
MM_PER_INCH = 25.4
LEAST_DPI = 20

_LONGEST_MM = 3000
_MOST_PIXELS = 150_000_000
_CELL_MM = (135.0, 92.0)
M = TypeVar("M", bound=Mark)


@dataclass(frozen=True)
class Sheet(PageSetup):
    caption: str = ""

    @classmethod
    def of(cls, page: PageSetup, caption: str = "") -> "Sheet":
        return replace(cls(**vars(page)), caption=caption)

    def grid(self, plots: int) -> tuple[int, int]:
        columns = min(self.columns or math.ceil(math.sqrt(plots)), plots)
        return math.ceil(plots / columns), columns

    def inches(self, plots: int) -> tuple[float, float]:
        rows, columns = self.grid(plots)
        width = self.width_mm or columns * _CELL_MM[0]
        height = self.height_mm or width / columns * rows * _CELL_MM[1] / _CELL_MM[0]
        return width / MM_PER_INCH, height / MM_PER_INCH

    def most_height(self, plots: int) -> float:
        """In inches: how far the page may grow."""
        width, _ = self.inches(plots)
        return min(_LONGEST_MM / MM_PER_INCH, _MOST_PIXELS / self.dpi**2 / width)

    def check(self, plots: int) -> None:
        if not plots:
            raise RegvizError("Choose at least one plot to export.")
        for name, value, low, high in (
            ("width in mm", self.width_mm, 20, _LONGEST_MM),
            ("height in mm", self.height_mm, 20, _LONGEST_MM),
            ("dpi", self.dpi, LEAST_DPI, 2400),
            ("font size", self.font_size, 3, 72),
            ("number of columns", self.columns, 1, 20),
        ):
            if value is not None and not low <= value <= high:
                raise RegvizError(f"The {name} must be from {low} to {high}, not {value:g}.")
        if math.prod(self.inches(plots)) * self.dpi**2 > _MOST_PIXELS:
            raise RegvizError("That is over 150 million pixels. Lower the size or the dpi.")


def format_of(name: str, formats: Sequence[str] = FORMATS) -> str:
    if (suffix := "." + name.rpartition(".")[2].lower()) not in formats:
        choices = f"{', '.join(formats[:-1])} or {formats[-1]}"
        raise RegvizError(f"Cannot tell the format of {name}. End its name with {choices}.")
    return suffix[1:]


def page_figure(name: str, scene: Scene) -> Figure:
    """Return the figure zoomed as on the screen, and as the user styled it."""
    figure = framed(drawn(name, scene), dict(scene.look.zooms).get(name))
    tiles = (replace(t, marks=_cut(t.marks, Box.of(t.x, figure.y))) for t in figure.tiles)
    return replace(figure, marks=_cut(figure.marks, figure.box), tiles=tuple(tiles))


def _cut(marks: tuple[M, ...], box: Box) -> tuple[M, ...]:
    """Remove the excluded rows that are out of view, which a file would hold unseen."""

    def in_view(mark: M) -> M:
        if not (isinstance(mark, Points) and mark.label in ("excluded", "selected")):
            return mark
        inside = box.contains(mark.x, mark.y)
        return replace(mark, x=np.where(inside, mark.x, np.nan), y=np.where(inside, mark.y, np.nan))

    return tuple(map(in_view, marks))


def sheet_for(scene: Scene, page: PageSetup) -> Sheet:
    said = f"{caption(scene.fit)} {estimates_in_words(scene.fit)}" if page.captioned else ""
    return Sheet.of(page, said.strip())


def arranged(plots: Sequence[str], scene: Scene, page: PageSetup) -> tuple[list[Figure], Sheet]:
    return [page_figure(name, scene) for name in plots], sheet_for(scene, page)
