"""Present: the plots fill the screen in large type, above the sliders that matter."""

from dataclasses import fields
from typing import NamedTuple

from PySide6.QtCore import QByteArray, QObject, QRect, Qt, Signal
from PySide6.QtWidgets import QWidget

from regviz.gui.controllers.appearance import Appearance, WindowLayout
from regviz.gui.controllers.teaching import Teaching
from regviz.gui.panels.desk import Desk
from regviz.gui.panels.plot_area.pages import Arrangement, Pages
from regviz.gui.state.scheduler import FrameScheduler
from regviz.gui.widgets.keyboard import confirm_typing
from regviz.model.settings import Settings

# Type is enlarged by as much as the screen is larger than this, so that it has one size on a wall.
_WIDTH, _HEIGHT = 850, 480
_LEAST_SCALE = 1.2
_ALWAYS_SHOWN = {"fit", "coefficients"}


class _Before(NamedTuple):
    state: Qt.WindowState
    geometry: QRect
    splitter: QByteArray
    has_sidebar: bool
    arrangement: Arrangement
    step: object


class Presenting(QObject):
    """Leaving puts the layout back as it was. The model stays as the user has made it."""

    changed = Signal()

    def __init__(
        self,
        window: QWidget,
        room: WindowLayout,
        desk: Desk,
        pages: Pages,
        appearance: Appearance,
        teaching: Teaching,
        scheduler: FrameScheduler,
    ) -> None:
        super().__init__(window)
        self._window, self._room, self._desk, self._pages = window, room, desk, pages
        self._appearance, self._teaching, self._document = appearance, teaching, scheduler.document
        self._before: _Before | None = None
        self._document.changed.connect(self._follow_request)
        self._document.edited.connect(desk.move_on)
        scheduler.arrived.connect(self._follow)
        room.changed.connect(self._follow)
        desk.mistyped.connect(self._document.refuse)

    @property
    def is_on(self) -> bool:
        return self._before is not None

    def toggle(self) -> None:
        if self.is_on:
            self.leave()
        else:
            self._begin()

    def leave(self) -> None:
        if (before := self._before) is None:
            return
        confirm_typing(self._window)
        self._before = None
        self._desk.hide()
        self._appearance.set_scale(1.0)
        self._room.show_sidebar(before.has_sidebar)
        self.changed.emit()
        self._window.setWindowState(before.state)
        if before.state == Qt.WindowState.WindowNoState:
            self._window.setGeometry(before.geometry)
        self._room.splitter.restoreState(before.splitter)
        # A step of a lesson that was reached meanwhile has chosen its own plots.
        if before.step == self._step():
            self._pages.restore(before.arrangement)

    def fit_screen(self) -> None:
        """Call this when the window has a new size."""
        if self.is_on:
            scale = min(self._window.width() / _WIDTH, self._window.height() / _HEIGHT)
            self._appearance.set_scale(max(round(scale, 1), _LEAST_SCALE))

    def _begin(self) -> None:
        window, room, pages = self._window, self._room, self._pages
        confirm_typing(window)
        arrangement = pages.arrangement
        self._before = _Before(
            window.windowState(),
            window.geometry(),
            room.splitter.saveState(),
            room.has_sidebar,
            arrangement,
            self._step(),
        )
        room.show_sidebar(False)
        if not self._teaching.lesson and not _ALWAYS_SHOWN.issubset(pages.boards["explore"].shown):
            pages.restore({key: plots for key, plots in arrangement.items() if key != "explore"})
        self.changed.emit()
        window.setWindowState(window.windowState() | Qt.WindowState.WindowFullScreen)
        self.fit_screen()
        if first := next(iter(self._desk.sliders.values()), None):
            first.setFocus()

    def _step(self) -> object:
        progress = self._teaching.progress
        return progress and (id(progress.lesson), progress.index)

    def _follow_request(self) -> None:
        if not self._document.dragging:
            self._follow()

    def _follow(self) -> None:
        if self.is_on:
            self._desk.follow(self._task_fields())
            self._desk.setVisible(not self._room.has_sidebar)

    def _task_fields(self) -> list[str]:
        """Return the other sliders, and the penalty, that the task of the lesson's step needs."""
        progress = self._teaching.progress
        if progress is None or progress.at_summary:
            return []
        step = progress.lesson.steps[progress.index]
        if step.goal is None:
            return []
        start, goal = step.start.settings, step.goal.settings
        before, after = _numbers_in(start), _numbers_in(goal)
        moved = [field for field in before if before[field] != after.get(field, before[field])]
        return [*moved, goal.penalization.penalty]


def _numbers_in(settings: Settings) -> dict[str, object]:
    """Return, by field, every setting that a slider could hold."""
    parts = settings.data.source, settings.data, settings.features, settings.penalization
    values = {field.name: getattr(part, field.name) for part in parts for field in fields(part)}
    return {name: x for name, x in values.items() if isinstance(x, int | float | str | None)}
