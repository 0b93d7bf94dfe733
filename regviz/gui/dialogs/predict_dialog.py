"""Predictions for typed values, or for another file."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from regviz.analysis.diagnostics.cycles import cycle_notes
from regviz.analysis.new_rows import precision_column, typed_table
from regviz.analysis.prediction import predict
from regviz.base.errors import RegvizError
from regviz.base.notes import routine_in, warnings_in
from regviz.base.words import format_number
from regviz.data.reading.options import ReadOptions
from regviz.features.indicators import Indicators
from regviz.figures.core.axes import shorten
from regviz.figures.core.scene import Scene
from regviz.gui.controllers.files.exporting import Exporting
from regviz.gui.dialogs.file_dialogs import TABLES, ask_to_open
from regviz.gui.preferences import Preferences
from regviz.gui.state.document import Document
from regviz.gui.state.jobs import LatestJobs
from regviz.gui.widgets.labels import plain_label
from regviz.model.fit import FittedModel

_MOST_TYPED = 120


class PredictDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        document: Document,
        jobs: LatestJobs,
        exporting: Exporting,
        preferences: Preferences,
    ) -> None:
        super().__init__(parent)
        assert document.frame is not None
        self._document, self._jobs, self._exporting = document, jobs, exporting
        self.setWindowTitle("Predict")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        sample, body = document.frame.fit.sample, QWidget()
        body.setObjectName("sidebar")
        form = QFormLayout(body)
        form.setContentsMargins(0, 0, 0, 0)
        self.fields: dict[str, QLineEdit] = {}
        for name, described in sample.inputs.items() if len(sample.inputs) <= _MOST_TYPED else ():
            line = self.fields[name] = QLineEdit()
            if isinstance(described, Indicators):
                line.setPlaceholderText(", ".join(described.levels[:6]))
            elif sample.columns[name].kind == "date":
                line.setPlaceholderText("2030-06-15, or a year")
            else:
                line.setPlaceholderText(f"{described.low:g} to {described.high:g}")
            line.setAccessibleName(name)
            line.textEdited.connect(self._typed)
            form.addRow(plain_label(shorten(name, 30)), line)
        self._required = tuple(self.fields)
        weights = precision_column(document.frame.fit)
        if weights and self.fields and weights not in self.fields:
            line = self.fields[weights] = QLineEdit()
            line.setPlaceholderText("optional: the weight of the new row")
            line.setAccessibleName(weights)
            line.textEdited.connect(self._typed)
            form.addRow(plain_label(shorten(weights, 30)), line)
        scroller = QScrollArea(widgetResizable=True)
        scroller.setFrameShape(QScrollArea.Shape.NoFrame)
        scroller.setWidget(body)
        self.answer, self.details = plain_label(name="heading", wrap=True), plain_label(wrap=True)
        self.details.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.details.setMinimumHeight(7 * self.fontMetrics().height())
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close, parent=self)
        self.from_file = buttons.addButton("For a File…", QDialogButtonBox.ButtonRole.ActionRole)
        column = QVBoxLayout(self)
        column.addWidget(scroller, 1)
        for label in (self.answer, self.details):
            label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            column.addWidget(label)
        column.addWidget(buttons)
        for button in (self.from_file, buttons.button(QDialogButtonBox.StandardButton.Close)):
            button.setAutoDefault(False)
        body.ensurePolished()
        scroller.setMinimumHeight(min(body.sizeHint().height(), 120))
        self.resize(480, min(200 + body.sizeHint().height(), 560))
        buttons.rejected.connect(self.reject)
        self.from_file.clicked.connect(
            lambda: ask_to_open(self, preferences, "Rows to Predict", TABLES, self._for_file)
        )
        self.finished.connect(lambda: jobs.cancel("predict"))
        self._typed()
        if self.fields:
            next(iter(self.fields.values())).setFocus()

    def _typed(self) -> None:
        texts = {name: line.text() for name, line in self.fields.items()}
        scene = self._document.scene()
        self._jobs.cancel("predict")
        if not texts:
            self._show(("", "Choose a file of rows to predict."))
        elif not all(texts[name].strip() for name in self._required):
            self._show(("", "Type a value for each input."))
        else:
            self._jobs.run(
                "predict", "Predicting", lambda: _in_words(scene().fit, texts), self._show
            )

    def _show(self, words: tuple[str, str]) -> None:
        self.answer.setText(words[0])
        self.details.setText(words[1])
        # It only ever grows, so that the dialog holds still as the user types.
        needed = self.details.heightForWidth(self.details.width())
        self.details.setMinimumHeight(max(needed, self.details.minimumHeight()))

    def _for_file(self, source: Path) -> None:
        self._exporting.ask(
            "CSV table (*.csv)", f"{source.stem}-predicted", partial(_write, source), self
        )


def _in_words(fit: FittedModel, texts: dict[str, str]) -> tuple[str, str]:
    try:
        table = typed_table(fit, texts)
        found = predict(fit, table, intervals=True)
    except RegvizError as error:
        return "", str(error)
    lines = []
    if found.intervals:
        for what, (low, high) in (
            ("confidence interval", found.intervals.confidence),
            ("prediction interval", found.intervals.prediction),
        ):
            lines.append(f"95% {what}: {format_number(low[0], 6)} to {format_number(high[0], 6)}")
    answer = f"{fit.sample.target.label} = {format_number(found.values[0], 7)}"
    if found.extrapolated[0]:
        answer += " (extrapolated)"
    notes = [*table.notes, *found.notes]
    warnings = (f"⚠ {warning}" for warning in warnings_in(notes))
    paragraphs = ("\n".join(lines), *warnings, *cycle_notes(fit), " ".join(routine_in(notes)))
    return answer, "\n\n".join(filter(None, paragraphs))


def _write(source: Path, scene: Scene, path: Path) -> list[str]:
    from regviz.export.tables.predictions import save_file_predictions

    if path.exists() and path.samefile(source):
        raise RegvizError(
            f"That would overwrite {source.name}, the rows to predict. Choose another name."
        )
    notes = save_file_predictions(scene.fit, source, ReadOptions(), path)
    return [*warnings_in(notes), *routine_in(notes)]
