"""A slider with a typed field beside it."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QKeyEvent, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QSlider, QStyle, QToolButton, QWidget

from regviz.gui.widgets.basics import configured, hbox, plain_label, tool_button, vbox

_PER_DECADE = 40
_HANDLE = 16
_FIELD_CHARACTERS = 7


@dataclass(frozen=True)
class Scale:
    """Steps from `low` to `high`: even ones of `step`, or with no step, even in the logarithm."""

    low: float
    high: float
    step: float | None = 1
    whole: bool = False
    zero_stop: bool = False
    fine: bool = False
    """Whether steps in the logarithm are ten times closer."""
    closed: bool = False
    """Whether the end stops are exactly `low` and `high`, and not the nearest steps."""

    @property
    def _per_decade(self) -> int:
        return _PER_DECADE * (10 if self.fine else 1)

    def position(self, value: float) -> int:
        """Even steps count from `low`, so that a huge offset still fits a slider's integers."""
        if self.step:
            return round(max(value, self.low) / self.step) - round(self.low / self.step)
        if value <= 0:
            return self.position(self.low) - 1
        return round(math.log10(value) * self._per_decade)

    def value(self, position: int) -> float:
        if self.step:
            value = float(f"{(position + round(self.low / self.step)) * self.step:.14g}")
        elif self.zero_stop and position < self.position(self.low):
            value = 0.0
        else:
            value = float(f"{10 ** (position / self._per_decade):.{4 if self.fine else 2}g}")
        if self.closed and not self.position(self.low) < position < self.position(self.high):
            value = self.low if position <= self.position(self.low) else self.high
        return round(value) if self.whole else float(value)


def whole_numbers(low: int, high: int) -> Scale:
    return Scale(low, high, whole=True)


class _Groove(QSlider):
    """Jumps to where it is clicked, and leaves the wheel to the panel until it has the focus."""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.setSliderDown(True)
            span = self.width() - _HANDLE
            at = QStyle.sliderPositionFromValue(self.minimum(), self.maximum(), self.value(), span)
            offset = round(event.position().x()) - at
            # Taking hold of the handle must not nudge the value.
            self._grip = offset if 0 <= offset <= _HANDLE else _HANDLE // 2
            if self._grip != offset:
                self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            x, span = round(event.position().x()) - self._grip, self.width() - _HANDLE
            self.setValue(QStyle.sliderValueFromPosition(self.minimum(), self.maximum(), x, span))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.setSliderDown(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()


class Slider(QWidget):
    """A typed value may lie beyond the slider's range; the analysis says if it is allowed."""

    changed = Signal(object)
    dragging = Signal(bool)
    mistyped = Signal(str)

    def __init__(self, name: str, scale: Scale) -> None:
        super().__init__()
        self.name, self.scale, self.value = name, scale, math.nan
        self.groove, self.field = _Groove(Qt.Orientation.Horizontal), QLineEdit()
        self.groove.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.groove.setAccessibleName(name)
        self.field.setAccessibleName(f"{name}, typed")
        self.field.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.field.setObjectName("number")
        self.field.installEventFilter(self)
        self.row = hbox((self.groove, 1), self.field, spacing=7)
        self._column = vbox(self.row, on=self, spacing=2)
        self.setFocusProxy(self.groove)
        self.play = configured(QToolButton(self), text="▶", checkable=True, visible=False)
        configured(self.play, toolTip="Play", objectName="play")
        self.play.setFixedWidth(self.fontMetrics().height() + 5)
        self._ticker = QTimer(self)
        self._ticker.timeout.connect(self._advance)
        self.play.toggled.connect(self._play_toggled)
        self._fit_range()
        self.groove.valueChanged.connect(self._slid)
        self.groove.sliderPressed.connect(self._pressed)
        self.groove.sliderReleased.connect(self._released)
        self.field.editingFinished.connect(self._typed)
        self.field.textEdited.connect(self.stop)
        # A text field would keep shortcuts such as Ctrl+E and Ctrl+Z for itself.
        self.field.returnPressed.connect(self.groove.setFocus)

    def make_playable(self, milliseconds: int) -> None:
        """Add a button that steps the slider to its far end, as one drag."""
        self.play.setAccessibleName(f"Play {self.name}")
        # It stands before the groove, or before the field if the groove has its own line.
        is_below = self.row.indexOf(self.groove) < 0
        self.row.insertWidget(self.row.indexOf(self.field) if is_below else 0, self.play)
        self.row.setSpacing(4)
        self.play.show()
        self._ticker.setInterval(milliseconds)

    def lengthen(self, label: QWidget, button: QWidget) -> None:
        """Give the groove a whole line, below the label, the field and the button."""
        self.row.removeWidget(self.groove)
        self.row.insertWidget(0, label, 1)
        self.row.addWidget(button)
        self._column.addWidget(self.groove)

    def stop(self) -> None:
        self.play.setChecked(False)

    def hideEvent(self, event: QHideEvent) -> None:
        self.stop()

    @property
    def is_held(self) -> bool:
        return self.groove.isSliderDown() or self.play.isChecked()

    def set_scale(self, scale: Scale) -> None:
        """Ignored in mid-drag, where it would move the handle away from the pointer."""
        if scale != self.scale and not self.is_held:
            self.scale = scale
            self._fit_range()
            self._place_handle()

    def show_value(self, value: float | None) -> None:
        if value is None or value == self.value:
            return
        self.value = value
        self._write()
        if not self.groove.isSliderDown():
            self._place_handle()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        arrows = (Qt.Key.Key_Up, Qt.Key.Key_Down)
        if (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.KeyPress
            and event.key() in arrows
        ):
            QApplication.sendEvent(self.groove, event)
            return True
        return False

    def _write(self) -> None:
        self.field.setText(f"{self.value:.0f}" if self.scale.whole else self._briefly())
        self.field.setCursorPosition(0)

    def _briefly(self) -> str:
        """With fewer digits where that keeps them all in sight."""
        for digits in (5, 4, 3) if self.scale.step or self.scale.fine else (3,):
            rounded = float(f"{self.value:.{digits}g}")
            text = f"{rounded:g}"
            if len(text) > _FIELD_CHARACTERS and abs(rounded) < 0.001:
                text = re.sub(r"\.?0*e", "e", f"{rounded:e}")
            text = re.sub(r"e\+?(-?)0?", r"e\1", text)
            if len(text) <= _FIELD_CHARACTERS:
                break
        return text.replace("inf", "∞")

    def _fit_range(self) -> None:
        scale = self.scale
        first = scale.position(scale.low) - (1 if scale.zero_stop else 0)
        with QSignalBlocker(self.groove):
            self.groove.setRange(first, scale.position(scale.high))
        self.groove.setSingleStep(1 if scale.step else _PER_DECADE // 10)
        self.groove.setPageStep(5 if scale.step else _PER_DECADE)

    def _place_handle(self) -> None:
        if not math.isnan(self.value):
            position = self.scale.position(min(self.value, self.scale.high))
            with QSignalBlocker(self.groove):
                self.groove.setValue(position)

    def _slid(self, position: int) -> None:
        if (value := self.scale.value(position)) != self.value:
            self.value = value
            self._write()
            self.changed.emit(value)

    def _play_toggled(self, playing: bool) -> None:
        self.play.setText("■" if playing else "▶")
        self.dragging.emit(playing)
        if not playing:
            self._ticker.stop()
            return
        if self.groove.value() == self.groove.maximum():
            self.groove.setValue(self.groove.minimum())
        self._ticker.start()

    def _advance(self) -> None:
        self.groove.triggerAction(QSlider.SliderAction.SliderSingleStepAdd)
        if self.groove.value() == self.groove.maximum():
            self.stop()

    def _pressed(self) -> None:
        self.stop()
        self.dragging.emit(True)

    def _released(self) -> None:
        self._place_handle()
        self.dragging.emit(False)

    def _typed(self) -> None:
        if not self.field.isModified():
            return
        text = self.field.text().strip()
        value = read_number(text, self.scale.whole)
        self._write()
        if value is None:
            kind = "a whole number" if self.scale.whole else "a number, such as 0.05 or 1e-3"
            self.mistyped.emit(f"{self.name} must be {kind}, not “{text}”.")
        else:
            self.changed.emit(value)


def read_number(text: str, whole: bool = False) -> float | None:
    """A comma groups thousands in a whole number. Otherwise it is a decimal mark, if clear."""
    head, _, tail = text.partition(",")
    if not whole and len(tail) == 3 and head.strip("-0"):
        return None
    try:
        value = float(text.replace("−", "-").replace(",", "" if whole and len(tail) >= 3 else "."))
    except ValueError:
        return None
    if not math.isfinite(value) or (whole and not (value.is_integer() and abs(value) < 1e15)):
        return None
    return int(value) if whole else value


class MainSlider(Slider):
    """`against` is the value of that setting which stands for this slider."""

    def __init__(
        self, label: str, scale: Scale, against: str, edit: Callable[[dict[str, Any]], None]
    ) -> None:
        super().__init__(label if label == "λ" else f"The {label}", scale)
        self.setAccessibleName(label)
        self.label = plain_label(label, "field")
        tip = "Jump to the least cross-validated error."
        self.best = tool_button("Best", tip, objectName="segment", accessibleName=f"Best {label}")
        self.best.setMinimumWidth(self.fontMetrics().horizontalAdvance(self.best.text()) + 20)
        self.best.clicked.connect(lambda: edit({"rule": "min", "against": against}))
        self.lengthen(self.label, self.best)
