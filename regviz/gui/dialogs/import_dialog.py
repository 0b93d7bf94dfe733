"""The import preview: the file's cells beside the parsed table, with live overrides."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, get_args

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import (
    QDialogButtonBox,
    QGridLayout,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QPushButton,
    QSpinBox,
    QSplitter,
    QWidget,
)

from regviz.base.errors import RegvizError
from regviz.base.notes import Remedy, WarningNote, without_flags
from regviz.data.reading.cell_range import parse_range
from regviz.data.reading.options import (
    DECIMAL_MARKS,
    DELIMITERS,
    ENCODINGS,
    FIRST_YEARS,
    ReadOptions,
)
from regviz.data.table import Kind
from regviz.gui.dialogs.cell_grid import CellGrid
from regviz.gui.dialogs.dialog import CANCEL, Dialog
from regviz.gui.views.grids import Grid, field_of
from regviz.gui.widgets.basics import (
    STRETCH,
    Remark,
    configured,
    hbox,
    plain_label,
    remove_widget,
    vbox,
)
from regviz.gui.widgets.choices import Choice, Options

if TYPE_CHECKING:
    from regviz.data.reading.reader import Preview

_CHOICES: dict[str, tuple[str, Options]] = {
    "sheet": ("Sheet", ()),
    "delimiter": ("Delimiter", [(mark, name) for name, mark in DELIMITERS.items()]),
    "decimal": ("Decimal mark", [(mark, name) for name, mark in DECIMAL_MARKS.items()]),
    "encoding": ("Encoding", [(name, name) for name in ENCODINGS]),
    "hidden_rows": ("Hidden rows", [("keep", "keep"), ("skip", "skip")]),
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
    ("Sheet", "Delimiter", "Encoding", "Hidden rows", "Range", "Header row"),
    ("Decimal mark", "Date order", "First year", "Times", "Percentages", "Missing markers"),
)
_FOR_TEXT_FILES = ("delimiter", "encoding")


class ImportDialog(Dialog):
    changed = Signal()

    def __init__(
        self, name: str, options: ReadOptions, notes: Sequence[str], parent: QWidget
    ) -> None:
        """`notes` are from reading the whole file with these options, if that has been done."""
        super().__init__(f"How {name} is read", parent)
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
        self.range = QLineEdit(options.range or "", placeholderText="automatic")
        self.range.setToolTip(
            "<p>The cells of the table with its header, such as B5:M12, or B5:M to the end.</p>"
        )
        controls: dict[str, QWidget] = {
            title: self.choices[x] for x, (title, _) in _CHOICES.items()
        }
        controls |= {"Header row": self.header, "Missing markers": self.missing}
        controls |= {"First year": self.first_year, "Range": self.range}
        form = vbox()
        self._labels = {}
        for titles in _ROWS:
            row = QGridLayout()
            form.addLayout(row)
            for column, title in enumerate(titles):
                control = controls[title]
                self._labels[control] = plain_label(title, "muted")
                control.setAccessibleName(title)
                control.setFixedWidth(self.fontMetrics().horizontalAdvance("n" * 21))
                row.addWidget(self._labels[control], 0, column)
                row.addWidget(control, 1, column)
            row.setColumnStretch(len(titles), 1)
        self.cells = CellGrid()
        self._delimiter: str | None = None
        self.answers: dict[str, QPushButton] = {}
        self._answer_row = hbox(STRETCH)
        self.parsed = Grid("The file as it is read")
        self.notes = configured(QPlainTextEdit(readOnly=True), accessibleName="What was assumed")
        self.notes.setMaximumHeight(6 * self.fontMetrics().height())
        self.problem = Remark("problem")
        halves = QSplitter(childrenCollapsible=False)
        for title, widget in (
            ("The file. Drag over the cells of the table, with its header.", self.cells),
            ("As read. Click a heading to change its kind.", self.parsed),
        ):
            half = QWidget()
            vbox(plain_label(title, "muted"), widget, on=half, margins=(0, 6, 0, 0))
            halves.addWidget(half)
        halves.setSizes([5000, 5000])
        buttons = self.make_buttons(CANCEL)
        self.read = buttons.addButton("Read it this way", QDialogButtonBox.ButtonRole.AcceptRole)
        # Or Cancel would take Enter when the button of an answer goes and passes the focus on.
        buttons.button(CANCEL).setAutoDefault(False)
        self.read.setDefault(True)
        below = self.problem, self._answer_row, self.notes, buttons
        vbox(form, (halves, 1), *below, on=self, margins=None)
        self.resize(1160, 620)
        for field, choice in self.choices.items():
            choice.changed.connect(partial(self._set, field))
        self.header.valueChanged.connect(
            lambda line: self._set("header_row", None if line < 0 else line)
        )
        self.missing.textEdited.connect(self._markers_typed)
        self.range.textEdited.connect(self._range_typed)
        self.cells.chosen.connect(self._range_dragged)
        self.first_year.textEdited.connect(self._year_typed)
        self.parsed.horizontalHeader().sectionClicked.connect(self._offer_kinds)

    def show_preview(self, preview: "Preview") -> None:
        self._delimiter = preview.detected.delimiter
        top = preview.detected.header_row or self.options.first_line
        self.cells.show_cells(preview.cells, top, self.options.cell_range)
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
        self.notes.setPlainText(without_flags("\n".join(marked)) or "Nothing had to be assumed.")
        self.notes.setVisible(table is not None and not preview.question)
        question = preview.question if table else None
        self.problem.show_text(without_flags(preview.error or str(question or "")))
        self._offer_answers(question.choices if question else ())
        self.read.setEnabled(table is not None and not question)

    def _offer_answers(self, choices: Sequence[Remedy]) -> None:
        for button in self.answers.values():
            remove_widget(button)
        self.answers = {label: QPushButton(label, autoDefault=False) for label, _ in choices}
        for place, (label, changes) in enumerate(choices):
            self.answers[label].clicked.connect(lambda _=False, answer=changes: self._fill(answer))
            self._answer_row.insertWidget(place, self.answers[label])

    def _fill(self, changes: Mapping[str, Any]) -> None:
        """Change the options, and show the new values in the fields that are typed."""
        self.options = self.options.changed(changes)
        self.range.setText(self.options.range or "")
        with QSignalBlocker(self.header):
            self.header.setValue(-1 if self.options.header_row is None else self.options.header_row)
        self.changed.emit()

    def _range_dragged(self, cells: str) -> None:
        # The letters of the columns hold only for the delimiter that is shown.
        self._fill({"range": cells, "header_row": None, "delimiter": self._delimiter})

    def _range_typed(self, text: str) -> None:
        try:
            self._set("range", str(parse_range(text)) if text.strip() else None)
        except RegvizError as error:
            self.problem.show_text(str(error))
            self.read.setEnabled(False)

    def set_kind(self, name: str, kind: Kind | None) -> None:
        kinds = [pair for pair in self.options.kinds if pair[0] != name]
        self._set("kinds", (*kinds, (name, kind)) if kind else tuple(kinds))

    def _show_choice(self, field: str, preview: "Preview") -> None:
        choice, options = self.choices[field], _CHOICES[field][1]
        applies = field not in _FOR_TEXT_FILES or not preview.sheets
        if field == "hidden_rows":
            applies = bool(preview.sheets)
        if field == "sheet":
            options, applies = [(name, name) for name in preview.sheets], bool(preview.sheets)
        given, detected = getattr(self.options, field), getattr(preview.detected, field)
        columns = preview.table.conventions.columns if preview.table else ()
        if field == "date_order" and any(column.year_first for _, column in columns):
            detected = "year-first"
        if given is not None and given not in dict(options):
            options = [*options, (given, str(given))]
        guessed = given is None and detected is not None
        automatic = f"auto: {dict(options).get(detected, detected)}" if guessed else "automatic"
        choice.set_options([(None, automatic), *options])
        choice.show_value(given)
        choice.setVisible(applies)
        self._labels[choice].setVisible(applies)

    def _set(self, field: str, value: Any) -> None:
        if field == "date_order":
            self.options = self.options.with_date_order(value)
        else:
            self.options = self.options.changed({field: value})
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
