"""Present and lessons: large plots in large type, above the controls that matter."""

from typing import NamedTuple

from PySide6.QtCore import QByteArray, QObject, QRect, Qt, Signal
from PySide6.QtWidgets import QWidget

from regviz.gui.controllers.appearance import Appearance, WindowLayout
from regviz.gui.controllers.teaching import Teaching
from regviz.gui.panels.desk import Desk
from regviz.gui.panels.plot_area.pages import Arrangement, Pages
from regviz.gui.panels.step_desk import StepDesk
from regviz.gui.state.scheduler import FrameScheduler
from regviz.gui.widgets.keyboard import confirm_typing
from regviz.lessons.staging import controls_of

# Type is enlarged by as much as the screen is larger than this, so that it has one size on a wall.
_WIDTH, _HEIGHT = 850, 480
_LEAST_SCALE = 1.2
_ALWAYS_SHOWN = {"fit", "coefficients"}


class _Before(NamedTuple):
    state: Qt.WindowState
    geometry: QRect
    arrangement: Arrangement
    step: object


class Presenting(QObject):
    """Leaving puts the layout back as it was. The model stays as the user has made it."""

    changed = Signal()

    def __init__(
        self,
        window: QWidget,
        room: WindowLayout,
        desks: tuple[Desk, StepDesk],
        pages: Pages,
        appearance: Appearance,
        teaching: Teaching,
        scheduler: FrameScheduler,
    ) -> None:
        super().__init__(window)
        self._window, self._room, self._pages = window, room, pages
        self._desk, self._step_desk = desks
        self._own_layout: tuple[bool, QByteArray] | None = None
        """Whether the sidebar was shown, and the state of the splitter."""
        self._step_controls: list[str] | None = None
        teaching.changed.connect(self._set_stage)
        teaching.step_shown.connect(self._follow_step)
        self._appearance, self._teaching, self._document = appearance, teaching, scheduler.document
        self._before: _Before | None = None
        self._document.changed.connect(self._follow_request)
        self._document.edited.connect(self._desk.move_on)
        scheduler.arrived.connect(self._follow)
        room.changed.connect(self._follow)
        self._desk.mistyped.connect(self._document.refuse)

    @property
    def is_on(self) -> bool:
        return self._before is not None

    @property
    def is_staged(self) -> bool:
        return self.is_on or self._teaching.lesson is not None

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
        splitter = None if self.is_staged else self._own_layout
        self._set_stage()
        self._window.setWindowState(before.state)
        if before.state == Qt.WindowState.WindowNoState:
            self._window.setGeometry(before.geometry)
        if splitter:
            self._room.splitter.restoreState(splitter[1])
        # A step of a lesson that was reached meanwhile has chosen its own plots.
        if before.step == self._step():
            self._pages.restore(before.arrangement)

    def fit_screen(self) -> None:
        """Call this when the window has a new size."""
        if self.is_on:
            scale = min(self._window.width() / _WIDTH, self._window.height() / _HEIGHT)
            self._appearance.set_scale(max(round(scale, 1), _LEAST_SCALE))

    def _begin(self) -> None:
        window, pages = self._window, self._pages
        confirm_typing(window)
        arrangement = pages.arrangement
        self._before = _Before(window.windowState(), window.geometry(), arrangement, self._step())
        self._set_stage()
        self._room.show_sidebar(False)
        if not self._teaching.lesson and not _ALWAYS_SHOWN.issubset(pages.boards["explore"].shown):
            pages.restore({key: plots for key, plots in arrangement.items() if key != "explore"})
        window.setWindowState(window.windowState() | Qt.WindowState.WindowFullScreen)
        self.fit_screen()
        if self._desk.isVisible() and (first := next(iter(self._desk.sliders.values()), None)):
            first.setFocus()

    def _set_stage(self) -> None:
        """Hide the sidebar as the first of Present and a lesson begins, until the last ends."""
        room, own = self._room, self._own_layout
        if self.is_staged and own is None:
            self._own_layout = room.has_sidebar, room.splitter.saveState()
            room.show_sidebar(False)
        self._follow_step()
        if not self.is_on:
            self._appearance.set_scale(_LEAST_SCALE if self.is_staged else 1.0)
        if own is not None and not self.is_staged:
            self._own_layout = None
            room.show_sidebar(own[0])
            room.splitter.restoreState(own[1])
        self.changed.emit()

    def _step(self) -> object:
        progress = self._teaching.progress
        return progress and (id(progress.lesson), progress.index)

    def _follow_request(self) -> None:
        if not self._document.dragging:
            self._follow()

    def _follow_step(self) -> None:
        """The summary keeps the last controls. A step with no Show me gets those of Present."""
        progress = self._teaching.progress
        if progress is None:
            self._step_controls = None
        elif step := progress.step:
            self._step_controls = controls_of(step) if step.goal else None
        self._follow()

    def _follow(self) -> None:
        has_desk, controls = self.is_staged and not self._room.has_sidebar, self._step_controls
        self._step_desk.show_controls(controls if has_desk and controls else [])
        self._step_desk.setVisible(bool(self._step_desk.rows))
        if has_desk and controls is None:
            self._desk.follow()
        self._desk.setVisible(has_desk and controls is None)
