"""From a scene to the figures of a page: zoomed as on the screen, and in the user's own words."""

from dataclasses import dataclass, field, replace

from regviz.export.pictures.sheet import Sheet, framed
from regviz.figures.catalog import describe
from regviz.figures.core.description import Figure
from regviz.figures.core.scene import Scene
from regviz.figures.core.summary import caption
from regviz.figures.parameters.estimates_table import estimates_in_words


@dataclass(frozen=True)
class Wording:
    """An empty text keeps the figure's own."""

    title: str = ""
    x: str = ""
    y: str = ""


@dataclass(frozen=True)
class PagePlan:
    plots: tuple[str, ...]
    sheet: Sheet = field(default_factory=Sheet)
    wording: tuple[tuple[str, Wording], ...] = ()
    captioned: bool = False

    def arrange(self, scene: Scene) -> tuple[list[Figure], Sheet]:
        figures = []
        for name in self.plots:
            figure = framed(describe(name, scene), dict(scene.look.zooms).get(name))
            words = dict(self.wording).get(name, Wording())
            x = replace(figure.x, label=words.x or figure.x.label)
            y = replace(figure.y, label=words.y or figure.y.label)
            figures.append(replace(figure, title=words.title or figure.title, x=x, y=y))
        said = f"{caption(scene.fit)} {estimates_in_words(scene.fit)}" if self.captioned else ""
        return figures, replace(self.sheet, caption=said.strip())
