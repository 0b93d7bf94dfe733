"""A row that unfolds over the Fit plot: a value of the target, and the input that gives it."""

import html
import math

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QSizePolicy, QWidget

from regviz.base.errors import RegvizError
from regviz.data.generators import Generator
from regviz.data.table import Column
from regviz.figures.core.axes import shorten
from regviz.figures.core.description import Figure
from regviz.figures.core.scene import Look
from regviz.figures.curves.forecast import read_place
from regviz.figures.explore.fit_plot import input_in_view
from regviz.figures.parts.remarks import value_text
from regviz.gui.state.document import Document
from regviz.gui.widgets.basics import ElidedLabel, configured, hbox, plain_label, tool_button
from regviz.model.fits.fit import FittedModel

# A longer name of the input would leave no room for its interval. The plot has the name too.
_LONGEST_NAME = 4


class ReadBackBar(QWidget):
    """`button` goes in the plot's title bar."""

    file_requested = Signal(str)
    """With the name of the input to solve for."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._figure, self._input = document, Figure(""), ""
        self._target: Column | None = None
        self._shown: float | None = None
        tip = "Find the input that gives a value of the target"
        self.button = tool_button("Read back", tip, checkable=True, visible=False)
        self.button.clicked.connect(self._switch)
        self._name, self.answer = plain_label(), ElidedLabel()
        self.answer.setObjectName("")
        self.field = configured(QLineEdit(), accessibleName="The value of the target to read back")
        self.field.setToolTip("<p>Type a value, or drag the level line on the plot</p>")
        self.field.setFixedWidth(self.fontMetrics().horizontalAdvance("2030-12-31") + 16)
        self.field.editingFinished.connect(self._typed)
        tip = "Read back every row of a file that holds the target"
        self.from_file = tool_button("For a file…", tip)
        self.from_file.clicked.connect(lambda: self.file_requested.emit(self._input))
        parts = self._name, self.field, (self.answer, 1), self.from_file
        hbox(*parts, on=self, margins=(0, 1, 6, 3), spacing=8)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.hide()

    def show_for(self, fit: FittedModel, look: Look, figure: Figure) -> None:
        sample, column = fit.sample, input_in_view(fit, look)
        applies = column is not None and column.kind != "category" and sample.train_count > 0
        # Generated data have no unknowns, so their screen stays plain.
        is_own = not isinstance(sample.data.source, Generator)
        self.button.setVisible(applies and (is_own or look.read_back is not None))
        self.button.setChecked(self._document.look.read_back is not None)
        self.setVisible(applies and look.read_back is not None)
        if column is None or not applies:
            return
        formula = sample.derived.get(column.name)
        self._input = formula.inputs[0] if formula and formula.inputs else column.name
        self._target, self._figure = sample.response, figure
        link = sample.likelihood.link
        self._name.setText(f"{link.response if link else shorten(sample.response.name)} =")
        self._say(figure.answer)
        if len(column.name) > _LONGEST_NAME:
            self.answer.set_text(figure.answer.replace(f"{shorten(column.name)} = ", "at "))
        if (value := look.read_back) is not None and value != self._shown:
            dated = sample.response.kind == "date"
            self.field.setText(value_text(sample.response, value) if dated else f"{value:.10g}")
            if self._shown is None and self.button.hasFocus():
                self.field.setFocus()
                self.field.selectAll()
        self._shown = value

    def drag_to(self, height: float) -> None:
        """To a round value: about a thousandth of the axis is the least step."""
        axis, to_target = self._figure.y, self._figure.target_at
        if to_target is None:
            return
        value, near = to_target(height + np.array([0, (axis.high - axis.low) / 500])).tolist()
        if 0 < (step := abs(near - value)) < math.inf:
            self._document.set_look(read_back=round(value, -math.floor(math.log10(step))))

    def _say(self, text: str) -> None:
        self.answer.set_text(text)
        self.answer.setToolTip(f"<p>{html.escape(text)}</p>")

    def _switch(self, on: bool) -> None:
        if on:
            self.button.setFocus()
            self.drag_to((self._figure.y.low + self._figure.y.high) / 2)
        else:
            self._document.set_look(read_back=None)

    def _typed(self) -> None:
        if not self.field.isModified() or self._target is None:
            return
        self.field.setModified(False)
        try:
            value = read_place(self.field.text().strip(), self._target, "The value to read back")
        except RegvizError as error:
            self._say(str(error))
            return
        self._document.set_look(read_back=value)
