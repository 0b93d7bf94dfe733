"""Show me: it moves the controls to the goal of a step, as a drag would."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QEasingCurve, QEvent, QObject, QVariantAnimation, Signal
from PySide6.QtWidgets import QApplication, QWidget

from regviz.figures.core.scene import Look
from regviz.gui.state.scheduler import FrameScheduler
from regviz.lessons.staging import values_between
from regviz.project.lesson import StepView

_MILLISECONDS = 1800


class Demonstration(QVariantAnimation):
    """A click, a key or another edit stops it where it is. Its own `button` is left to decide."""

    toggled = Signal(bool)
    """It has begun or ended."""

    def __init__(
        self, scheduler: FrameScheduler, button: QWidget, show: Callable[[StepView], object]
    ) -> None:
        super().__init__(button)
        self._scheduler, self._document = scheduler, scheduler.document
        self._button, self._show = button, show
        self._way: tuple[StepView, StepView] | None = None
        self._is_editing = False
        self.setStartValue(0.0)
        self.setEndValue(1.0)
        self.setDuration(_MILLISECONDS)
        self.setEasingCurve(QEasingCurve.Type.InOutSine)
        self.valueChanged.connect(self._advance)
        self.finished.connect(self.finish)
        self._document.edited.connect(self._notice_edit)

    @property
    def is_playing(self) -> bool:
        return self._way is not None

    def play(self, start: StepView, goal: StepView) -> None:
        """What cannot move gradually, such as the kind of penalty, changes first."""
        self.interrupt()
        if not (values := values_between(start, goal, 0)):
            self._show(goal)
            return
        look = {name: values.pop(name) for name in list(values) if name in Look.__annotations__}
        settings = goal.settings.changed(**values)
        self._show(replace(goal, settings=settings, look=replace(goal.look, **look)))
        self._document.set_dragging(True)
        self._way = start, goal
        if application := QApplication.instance():
            application.installEventFilter(self)
        self.start()
        self.toggled.emit(True)

    def finish(self) -> None:
        if self._way is not None:
            # Showing the goal is an edit, which ends the animation.
            self._show(self._way[1])

    def interrupt(self) -> None:
        if self._way is None:
            return
        self._way = None
        self.stop()
        if application := QApplication.instance():
            application.removeEventFilter(self)
        self._document.set_dragging(False)
        self.toggled.emit(False)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_press = event.type() in (QEvent.Type.MouseButtonPress, QEvent.Type.KeyPress)
        if is_press and watched.isWidgetType() and watched is not self._button:
            self.interrupt()
        return False

    def _advance(self, share: float) -> None:
        if self._way is not None and not self._scheduler.behind:
            self._is_editing = True
            self._document.apply(values_between(*self._way, share))
            self._is_editing = False

    def _notice_edit(self) -> None:
        if not self._is_editing:
            self.interrupt()
