"""What a live page shows at one place of its sliders: the plots, the readouts and the warnings."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from regviz.analysis.selection.current_error import cross_validated
from regviz.base.errors import RegvizError
from regviz.base.notes import warnings_in, without_flags
from regviz.base.words import counted
from regviz.export.live.cards import Card, Markup, paragraph
from regviz.export.live.sliders import LiveSlider
from regviz.export.markup import html_text
from regviz.export.pictures.sheet import page_figure
from regviz.export.pictures.sweep import steadied
from regviz.export.report import shared_notes
from regviz.figures.core.description import Figure
from regviz.figures.core.scene import Scene
from regviz.figures.core.theme import LIGHT
from regviz.figures.explore.effects import strongest_first
from regviz.figures.parts.summary import Summary, caption, summarize
from regviz.figures.styling.framing import is_alike, with_range

Wording = Callable[[Scene | None], Markup]
"""It returns the HTML that goes with a frame, and must itself escape the user's text.

It is given None for a frame that has no fit.
"""


class LiveFrame(NamedTuple):
    readouts: Markup
    notes: Markup
    words: Markup
    cards: tuple[Markup, ...]
    problem: str = ""
    """Why it could not be fitted."""

    @property
    def slots(self) -> tuple[Markup, ...]:
        return self.readouts, self.notes, self.words, *self.cards


class Frames:
    """Every frame has the axes that a drag from the first one would give it."""

    def __init__(
        self,
        scene: Scene,
        plots: Sequence[str],
        sliders: Sequence[LiveSlider],
        wording: Wording | None,
    ) -> None:
        if scene.fit.sample.columns:
            scene = replace(scene, input_order=strongest_first(scene))
        self._scene, self._plots, self._sliders, self._wording = scene, plots, sliders, wording
        self._cards = [Card() for _ in plots]
        self.start = tuple(slider.start for slider in sliders)
        first = self._scene_at(self.start)
        self.first: list[Figure] = [page_figure(name, first) for name in plots]
        if any(slider.goal is not None for slider in sliders):
            goal = self._scene_at(tuple(s.start if s.goal is None else s.goal for s in sliders))
            self.first = list(map(_widened, self.first, (page_figure(n, goal) for n in plots)))

    def draw(self, values: tuple[float, ...]) -> LiveFrame:
        try:
            scene = self._scene_at(values)
            figures = [page_figure(name, scene) for name in self._plots]
            # The readouts give the cross-validated error only in place of a test error.
            is_tested = scene.fit.test_error is not None and not scene.look.hide_truth
            cv = None if is_tested else cross_validated(scene.fit, scene.workspace.studies)
            summary = summarize(scene.fit, cv, not scene.look.hide_truth)
            # A lesson has its own words for what is wrong with a fit, as it does in the window.
            warnings = [] if self._wording else warnings_in(shared_notes(scene.fit))
        except RegvizError as error:
            problem = f"There is no fit here. {without_flags(str(error))}"
            blank = (Figure(first.title, message="There is no fit here.") for first in self.first)
            cards = tuple(map(Card.draw, self._cards, blank))
            words = self._wording(None) if self._wording else ""
            return LiveFrame(paragraph(problem, "problem"), "", words, cards, str(error))
        # A card has room for a remark that comes and goes, so it keeps the whole of it.
        cards = tuple(
            card.draw(replace(steadied(figure, first), remark=figure.remark))
            for card, figure, first in zip(self._cards, figures, self.first, strict=True)
        )
        notes = (
            *(paragraph(without_flags(warning), "warning") for warning in warnings),
            paragraph(caption(scene.fit), "remark"),
        )
        words = self._wording(scene) if self._wording else ""
        return LiveFrame(_readouts(summary, len(warnings)), notes, words, cards)

    def _scene_at(self, values: tuple[float, ...]) -> Scene:
        scene = self._scene
        settings, look = scene.fit.settings, scene.look
        if values != self.start:
            # The remarks are about how the first frame's values were chosen.
            settings = replace(settings, remarks=None)
        for slider, value in zip(self._sliders, values, strict=True):
            settings, look = slider.move(settings, value), slider.restyle(look, value)
        fit = scene.fit if settings == scene.fit.settings else scene.workspace.fit(settings)
        return replace(scene, fit=fit, look=look)


def _widened(figure: Figure, goal: Figure) -> Figure:
    """Return the figure with axes that also hold the picture to which a task leads."""
    x, y = (
        with_range(own, min(own.low, other.low), max(own.high, other.high))
        if is_alike(own, other) and not (own.calm or figure.square)
        else own
        for own, other in ((figure.x, goal.x), (figure.y, goal.y))
    )
    return replace(figure, x=x, y=y)


def _readouts(summary: Summary, warnings: int) -> Markup:
    readings = tuple(
        (
            f'<span>{html_text(name)} <b style="color:{LIGHT.inks[ink] if ink else LIGHT.text}">',
            f"{html_text(value)}</b></span> ",
        )
        for name, value, ink in summary.headline
    )
    doubts = [] if summary.optimal else [summary.verdict]
    doubts += [f"{counted(warnings, 'warning')} below"] if warnings else []
    return *readings, *(f'<span class="warning">{html_text(doubt)}</span> ' for doubt in doubts)
