"""Choosing what goes on an exported page, beside a preview of it."""

from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QVBoxLayout,
    QWidget,
)

from regviz.export.pictures.plan import PagePlan, Wording
from regviz.export.pictures.sheet import MM_PER_INCH, Sheet
from regviz.figures.catalog import PLOTS
from regviz.gui.widgets.choices import Choice
from regviz.gui.widgets.labels import plain_label

PRESETS = {
    "Screen": Sheet(),
    "Journal column": Sheet(85, None, 600, 7, 1),
    "Journal page": Sheet(175, None, 600, 7.5),
    "Journal column, greyscale": Sheet(85, None, 600, 7, 1, greyscale=True),
    "Slide, 16:9": Sheet(338.67, 190.5, 144, 14),
}
_NAME = Qt.ItemDataRole.UserRole


class PagePreview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.image, self.stale = QImage(), False
        self.setMinimumSize(420, 320)
        self.setAccessibleName("Preview")

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.image.isNull():
            return
        target = self.rect()
        target.setSize(self.image.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio))
        target.moveCenter(self.rect().center())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.setOpacity(0.45 if self.stale else 1)
            painter.drawImage(target, self.image)


class ExportDialog(QDialog):
    changed = Signal()

    def __init__(self, plots: Sequence[str], last: PagePlan, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export Figures")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._wording: dict[str, Wording] = {}
        self._own: Mapping[str, Wording] = {}
        self._mm, self._filling = 1.0, False
        self.plots = QListWidget()
        for name in dict.fromkeys([*plots, *PLOTS]):
            item = QListWidgetItem(PLOTS[name].title, self.plots)
            item.setData(_NAME, name)
            item.setCheckState(Qt.CheckState.Checked if name in plots else Qt.CheckState.Unchecked)
        self.plots.setCurrentRow(0)
        self.preset = Choice([(name, name) for name in PRESETS])
        self.unit = Choice([(1.0, "mm"), (MM_PER_INCH, "inches")])
        self.numbers = {
            name: QDoubleSpinBox() for name in ("width", "height", "dpi", "font size", "columns")
        }
        for name, box in self.numbers.items():
            box.setRange(0, 3000)
            box.setDecimals({"dpi": 0, "columns": 0, "font size": 1}.get(name, 2))
            box.setSuffix({"dpi": " dpi", "font size": " pt"}.get(name, ""))
            box.setKeyboardTracking(False)
            box.setAccessibleName(name)
            box.setSpecialValueText("automatic" if name in ("width", "height", "columns") else "")
            box.valueChanged.connect(self._edited)
        self.greyscale = QCheckBox("Greyscale")
        self.caption = QCheckBox("Caption with the model and λ")
        self.words = {name: QLineEdit() for name in ("title", "x", "y")}
        self.preview, self.problem = PagePreview(), plain_label(name="problem", wrap=True)
        self.problem.hide()
        self._lay_out()
        self._fill(last.sheet)
        self.caption.setChecked(last.captioned)
        self.preset.show_value(
            next((name for name in PRESETS if PRESETS[name] == last.sheet), None)
        )
        self.preset.changed.connect(self._apply_preset)
        self.unit.changed.connect(self._convert)
        self.plots.itemChanged.connect(self._edited)
        # A press on a name ticks it but never unticks it, because it also picks a plot to reword.
        self.plots.itemPressed.connect(lambda item: item.setCheckState(Qt.CheckState.Checked))
        self.plots.currentRowChanged.connect(self._show_words)
        for check in (self.greyscale, self.caption):
            check.toggled.connect(self._edited)
        for line in self.words.values():
            line.textEdited.connect(self._reword)

    @property
    def chosen(self) -> PagePlan:
        width, height, dpi, font, columns = (box.value() for box in self.numbers.values())
        sheet = Sheet(
            width * self._mm or None,
            height * self._mm or None,
            int(dpi),
            font,
            int(columns) or None,
            self.greyscale.isChecked(),
        )
        items = map(self.plots.item, range(self.plots.count()))
        names = tuple(
            item.data(_NAME) for item in items if item.checkState() == Qt.CheckState.Checked
        )
        return PagePlan(names, sheet, tuple(self._wording.items()), self.caption.isChecked())

    def show_preview(self, image: QImage, own: Mapping[str, Wording], problem: str = "") -> None:
        self.preview.image, self.preview.stale, self._own = image, False, {**self._own, **own}
        self.preview.update()
        self.problem.setText(problem)
        self.problem.setVisible(bool(problem))
        self.save.setEnabled(not image.isNull())
        self._show_words()

    def _lay_out(self) -> None:
        def beside(*widgets: QWidget) -> QHBoxLayout:
            row = QHBoxLayout()
            for widget in widgets:
                row.addWidget(widget, 1)
            return row

        numbers, form = self.numbers, QFormLayout()
        form.addRow("Preset", self.preset)
        form.addRow("Size", beside(numbers["width"], numbers["height"], self.unit))
        form.addRow("Detail, type", beside(numbers["dpi"], numbers["font size"]))
        form.addRow("Columns", beside(numbers["columns"], self.greyscale))
        form.addRow("Plots", self.plots)
        form.addRow("", plain_label("The words on the highlighted plot:", "muted"))
        for label, line in zip(("Title", "x label", "y label"), self.words.values(), strict=True):
            line.setAccessibleName(label)
            form.addRow(label, line)
        form.addRow(self.caption)
        for name, control in (("Preset", self.preset), ("Unit", self.unit), ("Plots", self.plots)):
            control.setAccessibleName(name)
        left = QWidget()
        left.setLayout(form)
        left.setFixedWidth(self.fontMetrics().horizontalAdvance("n" * 50))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel, parent=self)
        self.save = buttons.addButton("Export…", QDialogButtonBox.ButtonRole.ActionRole)
        self.save.setDefault(True)
        buttons.rejected.connect(self.reject)
        right = QVBoxLayout()
        right.addWidget(self.preview, 1)
        right.addWidget(self.problem)
        right.addWidget(buttons)
        whole = QHBoxLayout(self)
        whole.addWidget(left)
        whole.addLayout(right, 1)
        self.resize(1120, 600)

    def _edited(self, *_: Any) -> None:
        if not self._filling:
            self.preview.stale = True
            self.preview.update()
            self.changed.emit()

    def _fill(self, sheet: Sheet) -> None:
        self._filling = True
        sizes = [(size or 0) / self._mm for size in (sheet.width_mm, sheet.height_mm)]
        for box, value in zip(
            self.numbers.values(),
            [*sizes, sheet.dpi, sheet.font_size, sheet.columns or 0],
            strict=True,
        ):
            box.setValue(value)
        self.greyscale.setChecked(sheet.greyscale)
        self._filling = False
        self._edited()

    def _apply_preset(self, name: str) -> None:
        self._fill(PRESETS[name])
        # A slide is seen without the controls that explain it.
        self.caption.setChecked(self.caption.isChecked() or name.startswith("Slide"))

    def _convert(self, mm: float) -> None:
        sheet, self._mm = self.chosen.sheet, mm
        self._fill(sheet)

    def _show_words(self, *_: Any) -> None:
        name = self.plots.currentItem().data(_NAME)
        for field, line in self.words.items():
            line.setPlaceholderText(getattr(self._own.get(name, Wording()), field))
            if (text := getattr(self._wording.get(name, Wording()), field)) != line.text():
                line.setText(text)

    def _reword(self) -> None:
        texts = {field: line.text() for field, line in self.words.items()}
        self._wording[self.plots.currentItem().data(_NAME)] = Wording(**texts)
        self._edited()
