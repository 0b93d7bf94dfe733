"""The label, the range and the scale of one axis."""

from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from regviz.base.errors import RegvizError
from regviz.figures.core.axes import Axis
from regviz.figures.core.description import Figure
from regviz.figures.core.styles import AxisStyle
from regviz.figures.styling.drawing import range_problem
from regviz.figures.styling.ends import end_text, read_end
from regviz.figures.styling.rescaling import Side, scale_name, why_no_other_scale, why_no_range
from regviz.gui.widgets.basics import configured, plain_label
from regviz.gui.widgets.choices import Check

_LOCK_TIP = "Keep this range, whatever the fit does"
_LOG_TIP = "A logarithmic axis. It changes the picture and not the fit."


def show_text(line: QLineEdit, text: str, placeholder: str) -> None:
    """What is being typed is left alone."""
    line.setPlaceholderText(placeholder)
    if line.text() != text and not (line.hasFocus() and line.isModified()):
        line.setText(text)
        line.setCursorPosition(0)


class AxisFields(QWidget):
    changed = Signal(object)
    """The new `AxisStyle`."""
    mistyped = Signal(str)

    def __init__(self, side: Side) -> None:
        super().__init__()
        self._side, self._axis, self._style = side, Axis(""), AxisStyle()
        self.label, self.low, self.high = (
            configured(QLineEdit(), accessibleName=f"{side} {name}")
            for name in ("label", "from", "to")
        )
        self.lock = configured(Check("Lock"), accessibleName=f"Lock {side}")
        self.log = configured(Check("Log"), accessibleName=f"Log {side}")
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(6)
        grid.addWidget(self.label, 0, 0, 1, 5)
        below = self.low, plain_label("to"), self.high, self.lock, self.log
        for column, widget in enumerate(below):
            grid.addWidget(widget, 1, column)
        self.label.textEdited.connect(lambda text: self._change(label=text or None))
        self.low.editingFinished.connect(self._typed)
        self.high.editingFinished.connect(self._typed)
        self.lock.changed.connect(self._locked)
        self.log.changed.connect(self._scaled)

    def show_for(self, figure: Figure, style: AxisStyle, own_log: bool) -> None:
        """`figure` has the axes that are in view. With `own_log` it draws its own log axes."""
        self._axis = axis = getattr(figure, self._side)
        self._style = style = style.on(axis.measures)
        show_text(self.label, style.label or "", axis.measures)
        self.label.setEnabled(bool(axis.measures))
        no_range = why_no_range(figure, self._side)
        for line, chosen, now in zip(
            (self.low, self.high), (style.low, style.high), self._ends(), strict=True
        ):
            text = "" if chosen is None else end_text(axis, chosen)
            show_text(line, text, "" if no_range else end_text(axis, now))
        for control in (self.low, self.high, self.lock):
            control.setEnabled(not no_range)
            control.setToolTip(no_range or _LOCK_TIP)
        no_log = "" if own_log and figure.tiles else why_no_other_scale(figure, self._side)
        self.lock.show_value(style.locked)
        tiles = (tile.x for tile in figure.tiles if self._side == "x")
        self.log.show_value(any(scale_name(each) == "log" for each in (axis, *tiles)))
        self.log.setEnabled(not no_log)
        self.log.setToolTip(no_log or _LOG_TIP)

    def _ends(self) -> list[float]:
        """With no more digits than it takes to tell them apart."""
        axis = self._axis
        ends = sorted(axis.values(np.array([axis.low, axis.high])).tolist())
        spread = (ends[1] - ends[0]) / (max(map(abs, ends)) or 1)
        digits = 3 + max(0, -int(np.floor(np.log10(spread)))) if 0 < spread < np.inf else 3
        return [float(f"{end:.{digits}g}") for end in ends]

    def _change(self, **changes: Any) -> None:
        self._style = replace(self._style, measures=self._axis.measures, **changes)
        self.changed.emit(self._style)

    def _locked(self, on: bool) -> None:
        low, high = self._ends() if on else (None, None)
        self._change(low=low, high=high)

    def _scaled(self, log: bool) -> None:
        style = self._style
        # A log axis has no place for an end at 0 or below.
        low, high = (None if log and (end or 0) <= 0 else end for end in (style.low, style.high))
        self._change(scale="log" if log else "linear", low=low, high=high)

    def _typed(self) -> None:
        lines = self.low, self.high
        if not any(line.isModified() for line in lines):
            return
        try:
            low, high = (read_end(self._axis, line.text()) for line in lines)
        except RegvizError as error:
            self.mistyped.emit(str(error))
            return
        if problem := range_problem(self._axis, low, high):
            self.mistyped.emit(problem)
            return
        for line in lines:
            line.setModified(False)
        self._change(low=low, high=high)
