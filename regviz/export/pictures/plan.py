"""From a scene to the figures of a page: zoomed as on the screen, and as the user styled them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from regviz.export.pictures.sheet import Sheet
from regviz.figures.core.description import Box, Figure, Mark, Points
from regviz.figures.core.scene import Scene
from regviz.figures.core.styles import PageSetup
from regviz.figures.parameters.estimates_table import estimates_in_words
from regviz.figures.parts.summary import caption
from regviz.figures.styling.drawing import drawn
from regviz.figures.styling.framing import framed

M = TypeVar("M", bound=Mark)


def page_figure(name: str, scene: Scene) -> Figure:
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
