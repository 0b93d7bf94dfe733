"""The import preview: the raw text beside the parsed table, with live overrides."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, get_args

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QSpinBox,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

from regviz.base.notes import WarningNote
from regviz.data.reading.options import DECIMAL_MARKS, DELIMITERS, FIRST_YEARS, ReadOptions
from regviz.data.table import Kind
from regviz.gui.views.grids import Grid, field_of
from regviz.gui.widgets.choices import Choice, Options
from regviz.gui.widgets.labels import plain_label
from regviz.gui.widgets.properties import configured

if TYPE_CHECKING:
    from regviz.data.reading.reader import Preview

_ENCODINGS = (
    "utf-8",
    "utf-16",
    "windows-1252",
    "windows-1250",
    "windows-1251",
    "mac-roman",
    "shift-jis",
    "gb18030",
)
_CHOICES: dict[str, tuple[str, Options]] = {
    "sheet": ("Sheet", ()),
    "delimiter": ("Delimiter", [(mark, name) for name, mark in DELIMITERS.items()]),
    "decimal": ("Decimal mark", [(mark, name) for name, mark in DECIMAL_MARKS.items()]),
    "encoding": ("Encoding", [(name, name) for name in _ENCODINGS]),
    "date_order": (
        "Date order",
        [
            ("day-first", "day first"),
            ("month-first", "month first"),
            ("year-first", "year first"),
            ("no-year", "no year: 25 is a day"),
            ("no-day", "no day: 25 is a year"),
        ],
    ),
    "times": (
        "Times",
        [
            ("hours", "hours: 1:30 is 1.5 h"),
            ("minutes", "minutes: 1:30 is 90 s"),
            ("clock", "clock: past midnight"),
        ],
    ),
    "percent": (
        "Percentages",
        [("fractions", "fractions: 0.1 is 10%"), ("as-written", "as written: 15 is 15%")],
    ),
}
# How the file is laid out, then how its cells are written.
_ROWS = (
    ("Sheet", "Delimiter", "Encoding", "Header row", "Missing markers"),
    ("Decimal mark", "Date order", "First year", "Times", "Percentages"),
)
_FOR_TEXT_FILES = ("delimiter", "encoding")
_WIDEST_COLUMN = 24


class ImportDialog(QDialog):
    changed = Signal()

    def __init__(
        self, name: str, options: ReadOptions, notes: Sequence[str], parent: QWidget
    ) -> None:
        """`notes` are from reading the whole file with these options, if that has been done."""
        super().__init__(parent)
        configured(self, windowTitle=f"How {name} is read")
        self.options = options
        self._whole = (options, notes)
        self._names: tuple[str, ...] = ()
        self.choices = {field: Choice() for field in _CHOICES}
        self.header = configured(
            QSpinBox(minimum=-1, maximum=1_000_000), specialValueText="automatic"
        )
        self.header.setValue(-1 if options.header_row is None else options.header_row)
        self.header.setToolTip(
            "<p>The line that holds the column names, or 0 if there is none.</p>"
        )
        self.missing = QLineEdit(" | ".join(options.missing), placeholderText="such as -999 | n.d.")
        self.first_year = QLineEdit(str(options.first_year or ""), placeholderText="automatic")
        self.first_year.setToolTip(
            "<p>The earliest year, such as 1950, for dates with a two-digit year or no year.</p>"
        )
        controls: dict[str, QWidget] = {
            title: self.choices[field] for field, (title, _) in _CHOICES.items()
        }
        controls |= {"Header row": self.header, "Missing markers": self.missing}
        controls["First year"] = self.first_year
        form = QVBoxLayout()
        self._labels = {}
        for titles in _ROWS:
            row = QGridLayout()
            form.addLayout(row)
            for column, title in enumerate(titles):
                control = controls[title]
                self._labels[control] = plain_label(title, "muted")
                control.setAccessibleName(title)
                control.setFixedWidth(self.fontMetrics().horizontalAdvance("n" * 24))
                row.addWidget(self._labels[control], 0, column)
                row.addWidget(control, 1, column)
            row.setColumnStretch(len(titles), 1)
        self.raw = configured(QPlainTextEdit(readOnly=True), accessibleName="The file as it is")
        self.raw.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.raw.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.parsed = Grid("The file as it is read")
        self.notes = configured(QPlainTextEdit(readOnly=True), accessibleName="What was assumed")
        self.notes.setMaximumHeight(7 * self.fontMetrics().height())
        self.problem = plain_label(name="problem", wrap=True)
        self.problem.hide()
        halves = QSplitter(childrenCollapsible=False)
        for title, widget in (
            ("The file", self.raw),
            ("As read. Click a heading to change its kind.", self.parsed),
        ):
            half = QWidget()
            column_layout = QVBoxLayout(half)
            column_layout.setContentsMargins(0, 6, 0, 0)
            column_layout.addWidget(plain_label(title, "muted"))
            column_layout.addWidget(widget)
            halves.addWidget(half)
        halves.setSizes([4200, 5800])
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel, parent=self)
        self.read = buttons.addButton("Read it this way", QDialogButtonBox.ButtonRole.AcceptRole)
        self.read.setDefault(True)
        layout = QVBoxLayout(self)
        layout.addLayout(form)
        layout.addWidget(halves, 1)
        for part in (self.problem, self.notes, buttons):
            layout.addWidget(part)
        self.resize(1080, 600)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        for field, choice in self.choices.items():
            choice.changed.connect(partial(self._set, field))
        self.header.valueChanged.connect(
            lambda line: self._set("header_row", None if line < 0 else line)
        )
        self.missing.textEdited.connect(self._markers_typed)
        self.first_year.textEdited.connect(self._year_typed)
        self.parsed.horizontalHeader().sectionClicked.connect(self._offer_kinds)

    def show_preview(self, preview: "Preview") -> None:
        lines = enumerate(_aligned(preview.raw), preview.first_line)
        raw = "\n".join(f"{number:>3}  {line[:400]}" for number, line in lines)
        if raw != self.raw.toPlainText():
            self.raw.setPlainText(raw)
            # Past a long preamble, to where the table starts.
            above = (preview.detected.header_row or 0) - preview.first_line
            self.raw.verticalScrollBar().setValue(above - 3)
        for field in self.choices:
            self._show_choice(field, preview)
        line = preview.detected.header_row
        self.header.setSpecialValueText("automatic" if line is None else f"auto: {line or 'none'}")
        table = preview.table
        self._names = table.names if table else ()
        fields = [field_of(c, f"{c.label}\n{c.kind} ▾") for c in table.columns] if table else []
        self.parsed.cells.show(fields, table.rows if table else 0)
        whole_options, notes = self._whole
        if self.options != whole_options or not notes:
            notes = table.notes if table else ()
        marked = (f"{'⚠' if isinstance(note, WarningNote) else '•'} {note}" for note in notes)
        self.notes.setPlainText("\n".join(marked) or "Nothing had to be assumed.")
        self.notes.setVisible(table is not None)
        self.problem.setText(preview.error or "")
        self.problem.setVisible(bool(preview.error))
        self.read.setEnabled(table is not None)

    def set_kind(self, name: str, kind: Kind | None) -> None:
        kinds = [pair for pair in self.options.kinds if pair[0] != name]
        self._set("kinds", (*kinds, (name, kind)) if kind else tuple(kinds))

    def _show_choice(self, field: str, preview: "Preview") -> None:
        choice, options = self.choices[field], _CHOICES[field][1]
        applies = field not in _FOR_TEXT_FILES or not preview.sheets
        if field == "sheet":
            options, applies = [(name, name) for name in preview.sheets], bool(preview.sheets)
        given, found = getattr(self.options, field), getattr(preview.detected, field)
        columns = preview.table.conventions.columns if preview.table else ()
        if field == "date_order" and any(own.year_first for _, own in columns):
            found = "year-first"
        if given is not None and given not in dict(options):
            options = [*options, (given, str(given))]
        guessed = given is None and found is not None
        automatic = f"auto: {dict(options).get(found, found)}" if guessed else "automatic"
        choice.set_options([(None, automatic), *options])
        choice.show_value(given)
        choice.setVisible(applies)
        self._labels[choice].setVisible(applies)

    def _set(self, field: str, value: Any) -> None:
        # These change the columns' names, which the chosen kinds go by.
        renames = field in ("sheet", "delimiter", "encoding", "header_row")
        kept = replace(self.options, kinds=()) if renames else self.options
        if field == "date_order":
            self.options = kept.with_date_order(value)
        else:
            self.options = replace(kept, **{field: value})
        self.changed.emit()

    def _year_typed(self, text: str) -> None:
        year = int(text) if text.isdecimal() and len(text) == 4 else None
        self._set("first_year", year if year in FIRST_YEARS else None)

    def _markers_typed(self, text: str) -> None:
        self._set("missing", tuple(marker.strip() for marker in text.split("|") if marker.strip()))

    def _offer_kinds(self, section: int) -> None:
        name, header = self._names[section], self.parsed.horizontalHeader()
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for kind in (None, *get_args(Kind)):
            action = menu.addAction(kind or "automatic", partial(self.set_kind, name, kind))
            action.setCheckable(True)
            action.setChecked(dict(self.options.kinds).get(name) == kind)
        corner = header.rect().bottomLeft()
        corner.setX(header.sectionViewportPosition(section))
        menu.popup(header.mapToGlobal(corner))


def _aligned(text: str) -> list[str]:
    """The lines, with the cells between tabs in columns. Fixed tab stops would shift some rows."""
    rows = [line.split("\t") for line in text.split("\n")]
    widths: defaultdict[int, int] = defaultdict(int)
    for cells in rows:
        for index, cell in enumerate(cells[:-1]):
            widths[index] = max(widths[index], min(len(cell), _WIDEST_COLUMN))
    return [
        "  ".join(cell.ljust(widths[index]) for index, cell in enumerate(cells)).rstrip()
        for cells in rows
    ]
