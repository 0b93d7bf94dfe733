"""A field for each input, and the prediction for the values typed there."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QCompleter, QFormLayout, QLineEdit, QScrollArea, QWidget

from regviz.base.notes import without_flags
from regviz.features.indicators import Indicators
from regviz.figures.core.axes import shorten
from regviz.gui.dialogs.dialog import ACTION, CLOSE, Dialog
from regviz.gui.widgets.basics import configured, plain_label, vbox
from regviz.model.rows.sample import Sample

_MOST_TYPED = 120


class PredictDialog(Dialog):
    """`weights` names the column of the new row's weight, if the fit can use one."""

    changed = Signal()

    def __init__(self, parent: QWidget, sample: Sample, weights: str | None) -> None:
        super().__init__("Predict", parent)
        body = configured(QWidget(), objectName="sidebar")
        form = QFormLayout(body)
        form.setContentsMargins(0, 0, 0, 0)
        self.fields: dict[str, QLineEdit] = {}
        self.levels: dict[str, QComboBox] = {}
        inputs = sample.source_inputs
        for name, described in inputs.items() if len(inputs) <= _MOST_TYPED else ():
            line = self.fields[name] = QLineEdit()
            line.setAccessibleName(name)
            if isinstance(described, Indicators):
                self.levels[name] = _level_list(line, described)
            elif sample.sources[name].kind == "date":
                line.setPlaceholderText("2030-06-15, or a year")
            else:
                line.setPlaceholderText(f"{described.low:g} to {described.high:g}")
            line.textChanged.connect(self.changed)
            form.addRow(plain_label(shorten(name, 30)), self.levels.get(name, line))
        self.required = tuple(self.fields)
        if weights and self.fields and weights not in self.fields:
            line = self.fields[weights] = QLineEdit()
            what = "SD" if sample.data.sigma else "exposure" if sample.data.exposure else "weight"
            line.setPlaceholderText(f"optional: the {what} of the new row")
            line.setAccessibleName(weights)
            line.textEdited.connect(self.changed)
            form.addRow(plain_label(shorten(weights, 30)), line)
        scroller = QScrollArea(widgetResizable=True)
        scroller.setFrameShape(QScrollArea.Shape.NoFrame)
        scroller.setWidget(body)
        self.answer, self.details = plain_label(name="heading", wrap=True), plain_label(wrap=True)
        self.details.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.details.setMinimumHeight(7 * self.fontMetrics().height())
        buttons = self.make_buttons(CLOSE)
        self.from_file = buttons.addButton("For a File…", ACTION)
        for label in (self.answer, self.details):
            label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        vbox((scroller, 1), self.answer, self.details, buttons, on=self, margins=None)
        for button in (self.from_file, buttons.button(CLOSE)):
            button.setAutoDefault(False)
        body.ensurePolished()
        scroller.setMinimumHeight(min(body.sizeHint().height(), 120))
        self.resize(480, min(200 + body.sizeHint().height(), 560))
        if empty := [line for line in self.fields.values() if not line.text()]:
            empty[0].setFocus()

    @property
    def texts(self) -> dict[str, str]:
        return {name: line.text() for name, line in self.fields.items()}

    def show_answer(self, answer: str, details: str) -> None:
        self.answer.setText(answer)
        self.details.setText(without_flags(details))
        # It only ever grows, so that the dialog holds still as the user types.
        needed = self.details.heightForWidth(self.details.width())
        self.details.setMinimumHeight(max(needed, self.details.minimumHeight()))


def _level_list(line: QLineEdit, indicators: Indicators) -> QComboBox:
    """It can be typed in too, since pooling predicts for a group that is new."""
    box = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setAccessibleName(indicators.input)
    box.setLineEdit(line)
    box.setCompleter(QCompleter([], box))
    box.addItems(indicators.levels)
    return box
