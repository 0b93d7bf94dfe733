"""The title, axes, legend, grid and caption of one plot."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFormLayout, QLayout, QLineEdit, QPushButton, QWidget

from regviz.figures.catalog import PLOTS
from regviz.figures.core.description import Figure
from regviz.figures.core.styles import PlotStyle
from regviz.figures.styling.drawing import SIDES
from regviz.gui.dialogs.axis_fields import AxisFields, show_text
from regviz.gui.dialogs.dialog import Dialog
from regviz.gui.widgets.basics import Remark, configured, hbox, vbox
from regviz.gui.widgets.choices import Check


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
            show_text(line, chosen or "", defaults[name])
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
