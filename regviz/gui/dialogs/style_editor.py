"""The title, axes, legend, grid and caption of one plot."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFormLayout, QGridLayout, QLayout, QLineEdit, QPushButton, QWidget

from regviz.base.errors import RegvizError
from regviz.figures.catalog import PLOTS
from regviz.figures.core.axes import Axis
from regviz.figures.core.description import Figure
from regviz.figures.core.styles import AxisStyle, PlotStyle
from regviz.figures.styling.drawing import SIDES, end_text, range_problem, read_end
from regviz.figures.styling.rescaling import Side, scale_name, why_no_other_scale, why_no_range
from regviz.gui.dialogs.dialog import Dialog
from regviz.gui.widgets.basics import Remark, configured, hbox, plain_label, vbox
from regviz.gui.widgets.choices import Check

_LOCK_TIP = "Keep this range, whatever the fit does"
_LOG_TIP = "A logarithmic axis. It changes the picture and not the fit."


def _show_text(line: QLineEdit, text: str, placeholder: str) -> None:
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
        _show_text(self.label, style.label or "", axis.measures)
        self.label.setEnabled(bool(axis.measures))
        no_range = why_no_range(figure, self._side)
        for line, chosen, now in zip(
            (self.low, self.high), (style.low, style.high), self._ends(), strict=True
        ):
            text = "" if chosen is None else end_text(axis, chosen)
            _show_text(line, text, "" if no_range else end_text(axis, now))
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


class StyleEditor(QWidget):
    changed = Signal(str, object)
    """The name of the plot, and its new `PlotStyle`."""

    def __init__(self) -> None:
        super().__init__()
        self.plot, self._style = "", PlotStyle()
        self.texts = {
            name: configured(QLineEdit(), accessibleName=name) for name in ("title", "caption")
        }
        self.checks = {name: Check(name.title()) for name in (*self.texts, "legend", "grid")}
        self.axes = {side: AxisFields(side) for side in SIDES}
        self.reset = configured(QPushButton("Reset"), autoDefault=False)
        self.reset.setToolTip("Go back to the plot’s own words and axes")
        self.problem = Remark("problem")
        switches = hbox(self.checks["legend"], (self.checks["grid"], 1), self.reset)
        form = QFormLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow(self.checks["title"], self.texts["title"])
        for side, fields in self.axes.items():
            form.addRow(f"{side} axis", fields)
            fields.changed.connect(partial(self._set, side))
            fields.mistyped.connect(self.problem.show_text)
        form.addRow(self.checks["caption"], self.texts["caption"])
        form.addRow("", switches)
        form.addRow(self.problem)
        for name, line in self.texts.items():
            self.checks[name].setMinimumHeight(line.sizeHint().height())
            line.textEdited.connect(lambda text, name=name: self._set(name, text or None))
            self.checks[name].changed.connect(partial(self._switch_text, name))
        for name in ("legend", "grid"):
            self.checks[name].changed.connect(partial(self._set, name))
        self.reset.clicked.connect(lambda: self._use(PlotStyle()))

    def show_for(self, plot: str, figure: Figure, style: PlotStyle) -> None:
        """`figure` has the axes that are in view."""
        if plot != self.plot:
            self.problem.show_text("")
        self.plot, self._style = plot, style
        defaults = {"title": figure.own_title or figure.title, "caption": figure.explanation}
        for name, line in self.texts.items():
            chosen = getattr(style, name)
            _show_text(line, chosen or "", defaults[name])
            line.setEnabled(chosen != "")
            self.checks[name].show_value(chosen != "")
        for name in ("legend", "grid"):
            self.checks[name].show_value(getattr(style, name))
        for side, fields in self.axes.items():
            fields.show_for(figure, getattr(style, side), own_log=bool(PLOTS[plot].along))
        self.reset.setEnabled(style != PlotStyle())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter only ends a number. It must not press a dialog's button."""
        event.setAccepted(event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter))

    def _switch_text(self, name: str, on: bool) -> None:
        self._set(name, None if on else "")

    def _set(self, field: str, value: Any) -> None:
        if self.plot:
            self._use(replace(self._style, **{field: value}))

    def _use(self, style: PlotStyle) -> None:
        self.problem.show_text("")
        if style == PlotStyle():
            for line in self.findChildren(QLineEdit):
                line.setModified(False)
        self._style = style
        self.changed.emit(self.plot, style)


class StyleDialog(Dialog):
    """It stays open beside its plot, while the sliders are used."""

    def __init__(self, title: str, view: QWidget) -> None:
        super().__init__(f"Title and Axes: {title}", view.window())
        self.setWindowFlags(Qt.WindowType.Tool)
        self.view, self.editor = view, StyleEditor()
        self.editor.setFixedWidth(self.fontMetrics().horizontalAdvance("n" * 52))
        column = vbox(self.editor, on=self, margins=None)
        column.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)

    def stand_beside_its_plot(self) -> None:
        room, size = self.view.screen().availableGeometry(), self.sizeHint()
        corner = self.view.mapToGlobal(QPoint())
        right = corner.x() + self.view.width() + 8
        x = right if right + size.width() <= room.right() else corner.x() - size.width() - 8
        self.move(max(x, room.left()), min(corner.y(), room.bottom() - size.height() - 30))
