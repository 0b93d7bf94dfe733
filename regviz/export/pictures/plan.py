"""From a scene to the figures of a page: zoomed as on the screen, and as the user styled them."""

from collections.abc import Sequence

from regviz.export.pictures.sheet import Sheet
from regviz.figures.core.description import Figure
from regviz.figures.core.scene import Scene
from regviz.figures.core.styles import PageSetup
from regviz.figures.core.summary import caption
from regviz.figures.parameters.estimates_table import estimates_in_words
from regviz.figures.styling.drawing import drawn
from regviz.figures.styling.framing import framed


def page_figure(name: str, scene: Scene) -> Figure:
    return framed(drawn(name, scene), dict(scene.look.zooms).get(name))


def sheet_for(scene: Scene, page: PageSetup) -> Sheet:
    said = f"{caption(scene.fit)} {estimates_in_words(scene.fit)}" if page.captioned else ""
    return Sheet.of(page, said.strip())


def arranged(plots: Sequence[str], scene: Scene, page: PageSetup) -> tuple[list[Figure], Sheet]:
    return [page_figure(name, scene) for name in plots], sheet_for(scene, page)
