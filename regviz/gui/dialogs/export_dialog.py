"""Choosing what goes on an exported page, beside a preview of it, or into an animation."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QDoubleSpinBox,
    QFormLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QSpinBox,
    QWidget,
)

from regviz.base.errors import RegvizError
from regviz.base.words import format_number
from regviz.export.pictures.sheet import MM_PER_INCH
from regviz.figures.catalog import PLOTS
from regviz.figures.core.description import Figure
from regviz.figures.core.styles import GIF_SECONDS, GIF_WIDTHS, AnimationSetup, PageSetup, PlotStyle
from regviz.gui.dialogs.dialog import ACTION, CANCEL, CLOSE, Dialog
from regviz.gui.dialogs.style_editor import StyleEditor
from regviz.gui.widgets.basics import Remark, configured, hbox, plain_label, vbox
from regviz.gui.widgets.choices import Choice, Options
from regviz.gui.widgets.slider import read_number

PRESETS = {
    "Screen": PageSetup(),
    "Journal column": PageSetup(85, None, 600, 7, 1),
    "Journal page": PageSetup(175, None, 600, 7.5),
    "Journal column, greyscale": PageSetup(85, None, 600, 7, 1, greyscale=True),
    "Slide, 16:9": PageSetup(338.67, 190.5, 144, 14),
}
_NAME = Qt.ItemDataRole.UserRole


class PagePreview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.image, self.stale = QImage(), False
        self.setMinimumSize(420, 320)
        self.setAccessibleName("Preview")

    def dim(self) -> None:
        self.stale = True
        self.update()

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


class ExportDialog(Dialog):
    plots_changed = Signal()
    page_changed = Signal(object)

    def __init__(self, plots: Sequence[str], page: PageSetup, parent: QWidget) -> None:
        super().__init__("Export Figures", parent)
        self.page = page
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
        self.caption = QCheckBox("Name the model and λ below the plots")
        self.label = Choice()
        self.label.setToolTip("<p>What names the marked points of residual plots.</p>")
        self.editor = StyleEditor()
        self.editor.setEnabled(False)
        self.preview, self.problem = PagePreview(), Remark("problem")
        self._lay_out()
        self._fill(page)
        uncaptioned = replace(page, captioned=False)
        self.preset.show_value(next((n for n in PRESETS if PRESETS[n] == uncaptioned), None))
        self.preset.changed.connect(self._apply_preset)
        self.unit.changed.connect(self._convert)
        self.plots.itemChanged.connect(self._highlight)
        # A press on a name ticks it but never unticks it, because it also picks a plot to reword.
        self.plots.itemPressed.connect(lambda item: item.setCheckState(Qt.CheckState.Checked))
        self.plots.currentRowChanged.connect(self._highlight)
        for check in (self.greyscale, self.caption):
            check.toggled.connect(self._edited)

    @property
    def chosen(self) -> tuple[str, ...]:
        items = map(self.plots.item, range(self.plots.count()))
        return tuple(i.data(_NAME) for i in items if i.checkState() == Qt.CheckState.Checked)

    @property
    def highlighted(self) -> str:
        return str(self.plots.currentItem().data(_NAME))

    @property
    def _typed_page(self) -> PageSetup:
        width, height, dpi, font, columns = (box.value() for box in self.numbers.values())
        return PageSetup(
            width * self._mm or None,
            height * self._mm or None,
            int(dpi),
            font,
            int(columns) or None,
            self.greyscale.isChecked(),
            self.caption.isChecked(),
        )

    def offer_labels(self, choices: Options, chosen: str | None) -> None:
        """Show the choice of what names the rows, if the table has a column that could."""
        self.label.set_options(choices)
        self.label.show_value(chosen)
        self._form.setRowVisible(self.label, len(choices) > 1)

    def show_preview(self, image: QImage, problem: str) -> None:
        self.preview.image, self.preview.stale = image, False
        self.preview.update()
        self.problem.show_text(problem)
        self.save.setEnabled(not image.isNull())

    def edit_style(self, figure: Figure, style: PlotStyle) -> None:
        """Of the highlighted plot."""
        self.editor.show_for(self.highlighted, figure, style)
        self.editor.setEnabled(True)

    def _lay_out(self) -> None:
        def beside(*widgets: QWidget) -> QBoxLayout:
            return hbox(*((widget, 1) for widget in widgets))

        self._form = QFormLayout()
        numbers, form = self.numbers, self._form
        form.addRow("Preset", self.preset)
        form.addRow("Size", beside(numbers["width"], numbers["height"], self.unit))
        form.addRow("Detail, type", beside(numbers["dpi"], numbers["font size"]))
        form.addRow("Columns", beside(numbers["columns"], self.greyscale))
        form.addRow("Plots", self.plots)
        form.addRow("Name points by", self.label)
        form.setRowVisible(self.label, False)
        form.addRow(self.caption)
        form.addRow(plain_label("The highlighted plot, here and in the window:", "muted"))
        form.addRow(self.editor)
        for name, control in (("Preset", self.preset), ("Unit", self.unit), ("Plots", self.plots)):
            control.setAccessibleName(name)
        self.label.setAccessibleName("Name points by")
        left = QWidget()
        left.setLayout(form)
        left.setFixedWidth(self.fontMetrics().horizontalAdvance("n" * 54))
        buttons = self.make_buttons(CLOSE)
        self.save = buttons.addButton("Export…", ACTION)
        self.save.setDefault(True)
        hbox(left, (vbox((self.preview, 1), self.problem, buttons), 1), on=self, margins=None)
        self.resize(1160, 640)

    def _edited(self, *_: Any) -> None:
        if not self._filling:
            self._use(self._typed_page)

    def _use(self, page: PageSetup) -> None:
        self.page = page
        self.page_changed.emit(page)

    def _fill(self, page: PageSetup) -> None:
        self._filling = True
        sizes = [(size or 0) / self._mm for size in (page.width_mm, page.height_mm)]
        values = [*sizes, page.dpi, page.font_size, page.columns or 0]
        for box, value in zip(self.numbers.values(), values, strict=True):
            box.setValue(value)
        self.greyscale.setChecked(page.greyscale)
        self.caption.setChecked(page.captioned)
        self._filling = False

    def _apply_preset(self, name: str) -> None:
        # A slide is seen without the controls that explain it.
        captioned = self.caption.isChecked() or name.startswith("Slide")
        self._fill(page := replace(PRESETS[name], captioned=captioned))
        self._use(page)

    def _convert(self, mm: float) -> None:
        self._mm = mm
        self._fill(self.page)

    def _highlight(self) -> None:
        self.editor.setEnabled(False)
        self.plots_changed.emit()


class AnimationDialog(Dialog):
    def __init__(self, knob: str, name: str, setup: AnimationSetup, parent: QWidget) -> None:
        super().__init__("Export an Animation", parent)
        self._knob, self._name = knob, name
        ends = (setup.first, setup.last) if setup.knob == knob else (None, None)
        self.first, self.last = (
            configured(QLineEdit("" if end is None else f"{end:g}"), accessibleName=word)
            for end, word in zip(ends, ("from", "to"), strict=True)
        )
        self.pixels = configured(QSpinBox(), suffix=" pixels", singleStep=100)
        self.pixels.setRange(*GIF_WIDTHS)
        self.pixels.setValue(setup.width)
        self.seconds = configured(QDoubleSpinBox(), suffix=" seconds", decimals=1)
        self.seconds.setRange(*GIF_SECONDS)
        self.seconds.setValue(setup.seconds)
        self.summary = plain_label(name="muted", wrap=True)
        self.problem = Remark("problem")
        buttons = self.make_buttons(CANCEL)
        self.save = buttons.addButton("Export…", ACTION)
        self.save.setDefault(True)
        ends_row = hbox(self.first, plain_label("to"), self.last)
        form = QFormLayout(self)
        form.addRow(f"{name[0].upper() if name != 'λ' else name}{name[1:]} from", ends_row)
        form.addRow("Width", self.pixels)
        form.addRow("Length", self.seconds)
        for row in (self.summary, self.problem, buttons):
            form.addRow(row)
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("n" * 50))

    def chosen(self) -> AnimationSetup:
        ends = []
        for text in (self.first.text().strip(), self.last.text().strip()):
            ends.append(read_number(text) if text else None)
            if text and ends[-1] is None:
                raise RegvizError(f"The ends of {self._name} must be numbers, not “{text}”.")
        first, last = ends
        return AnimationSetup(first, last, self._knob, self.pixels.value(), self.seconds.value())

    def show_values(self, values: Sequence[float]) -> None:
        self.first.setPlaceholderText(format_number(values[0]))
        self.last.setPlaceholderText(format_number(values[-1]))
        spacing = " They are closest where the fit changes most." if self._knob == "lam" else ""
        self.summary.setText(f"{len(values)} frames of the plots on this page.{spacing}")
        self.show_problem("")

    def show_problem(self, problem: object) -> None:
        self.problem.show_text(str(problem))
        self.save.setEnabled(not problem)
