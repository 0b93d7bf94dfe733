"""The strip under the plots: the errors and the objective, then warnings, notes and progress."""

import html
import re

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor, QEnterEvent, QFont, QFontMetricsF, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QMenu,
    QProgressBar,
    QToolButton,
    QVBoxLayout,
    QWidgetAction,
)

from regviz.base.notes import WarningNote, routine_in, warnings_in
from regviz.base.words import counted
from regviz.figures.core.summary import Reading, Summary
from regviz.figures.core.theme import LIGHT
from regviz.gui.style import colours
from regviz.gui.widgets.labels import ElidedLabel, plain_label
from regviz.gui.widgets.properties import configured
from regviz.gui.widgets.warning_lines import WarningLines

_VERDICT = (
    "df is the effective degrees of freedom. “Optimal” says that the solver has minimised the "
    "objective, and not that the model suits the data."
)
_FLAGS = re.compile(r" \(--[^()]*\)(?=\.$)")


class Readings(ElidedLabel):
    """Each number has a slot of its own, so that the rest hold still while it changes."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("readings")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.theme, self.dimmed = LIGHT, False
        self.summary: Summary | None = None

    def show_summary(self, summary: Summary) -> None:
        self.summary = summary
        readings = [f"{name} {value}" for name, value, _ in summary.readings]
        readings.insert(summary.errors, summary.objective)
        self.set_text(", ".join([*readings, f"solver: {summary.verdict}"]))

    def enterEvent(self, event: QEnterEvent) -> None:
        parts = self.text, self.summary.explanation if self.summary else "", _VERDICT
        self.setToolTip("".join(f"<p>{html.escape(part)}</p>" for part in parts))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(self.theme.paper))
        if (summary := self.summary) is None:
            return
        bold, theme = QFont(self.font()), self.theme
        bold.setWeight(QFont.Weight.DemiBold)
        plain, strong = QFontMetricsF(self.font()), QFontMetricsF(bold)
        baseline, digit = (self.height() + plain.capHeight()) / 2, strong.horizontalAdvance("0")
        with QPainter(self) as painter:
            painter.setOpacity(0.4 if self.dimmed else 1)

            def write(x: float, text: str, font: QFont, colour: str) -> None:
                painter.setFont(font)
                painter.setPen(QColor(colour))
                painter.drawText(QPointF(x, baseline), text)

            verdict = summary.verdict and f"solver: {summary.verdict}"
            end = self.width() - (plain if summary.optimal else strong).horizontalAdvance(verdict)
            if summary.optimal:
                write(end, verdict, self.font(), theme.muted)
            else:
                write(end, verdict, bold, colours(theme)["alarm"])
            x, readings = 0.0, list(summary.readings)
            readings.insert(summary.errors, Reading("", summary.objective))
            for index, (name, value, ink) in enumerate(readings):
                gap = plain.horizontalAdvance(f"{name} ") if name else 0
                slot = 6.4 if index < summary.errors else 2 if name else 12 + 9 * value.count("+")
                width = max(strong.horizontalAdvance(value), slot * digit)
                if x + gap + width > end - digit:
                    break
                write(x, name, self.font(), theme.muted)
                write(x + gap, value, bold, theme.inks[ink] if ink else theme.text)
                x += gap + width + 1.8 * digit


class Strip(QFrame):
    cancelled = Signal()
    remedied = Signal(object)
    """The `Remedy` whose button was pressed."""

    def __init__(self) -> None:
        super().__init__()
        configured(self, objectName="card")
        self.readings, self.note, self.activity = (
            Readings(),
            ElidedLabel(),
            plain_label(name="muted"),
        )
        self.warnings = WarningLines(lambda: self.readings.theme)
        self.warnings.remedied.connect(self.remedied)
        self.notes: tuple[str, ...] = ()
        self.more = configured(QToolButton(), visible=False, accessibleName="All notes")
        self._popup = QMenu(self)
        self._all = plain_label(wrap=True)
        self._all.setFixedWidth(520)
        self._all.setMargin(10)
        self._all.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.more.setMenu(self._popup)
        self.more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self._action = QWidgetAction(self)
        self._action.setDefaultWidget(self._all)
        self._popup.aboutToShow.connect(self._list_notes)
        self.progress = configured(
            QProgressBar(textVisible=False), visible=False, accessibleName="Progress"
        )
        self.progress.setFixedSize(90, 8)
        self.cancel = configured(QToolButton(), text="Cancel", visible=False)
        self.cancel.clicked.connect(self.cancelled)
        second = QHBoxLayout()
        second.setSpacing(8)
        second.addWidget(self.warnings, 1)
        second.addWidget(self.note, 1)
        for widget in (self.more, self.activity, self.progress, self.cancel):
            widget.setMaximumHeight(self.note.sizeHint().height())
            second.addWidget(widget)
        self.progress.setMaximumHeight(8)
        column = QVBoxLayout(self)
        column.setContentsMargins(12, 4, 12, 3)
        column.setSpacing(0)
        column.addWidget(self.readings)
        column.addLayout(second)

    def show_notes(self, notes: tuple[str, ...], otherwise: str, dragging: bool) -> None:
        """Warnings take the place of the routine notes, which stay behind the button."""
        warnings, routine = tuple(map(_without_flags, warnings_in(notes))), routine_in(notes)
        self.notes = (*warnings, *routine)
        self.warnings.show_warnings(warnings, held=dragging)
        self.note.set_text("  ".join(routine) or otherwise)
        self.note.setMinimumHeight(self.warnings.minimumHeight() if dragging else 0)
        self.note.setVisible(not warnings)
        self.warnings.setVisible(bool(warnings))
        counts = (len(warnings), "warning"), (len(routine), "note")
        self.more.setText(", ".join(counted(*count) for count in counts if count[0]))
        self.more.setVisible(bool(notes))
        self._keep_remedies_still()

    def show_activity(self, label: str, fraction: float | None, cancellable: bool) -> None:
        self.activity.setText(label)
        self.progress.setRange(0, 0 if fraction is None else 100)
        if fraction is not None:
            self.progress.setValue(round(100 * fraction))
        self.progress.setVisible(bool(label))
        self.progress.setToolTip(f"<p>{html.escape(label)}</p>")
        self.cancel.setVisible(cancellable)
        self._keep_remedies_still()

    def _keep_remedies_still(self) -> None:
        """Work in the background must not move a button that the user is about to press."""
        has_button, policy = self.warnings.has_remedy, self.progress.sizePolicy()
        policy.setRetainSizeWhenHidden(has_button)
        self.progress.setSizePolicy(policy)
        self.activity.setVisible(not (has_button and self.cancel.isHidden()))

    def _list_notes(self) -> None:
        self._all.setText(
            "\n\n".join(
                [*(f"⚠ {note}" for note in warnings_in(self.notes)), *routine_in(self.notes)]
            )
        )
        self._all.setFixedHeight(self._all.heightForWidth(self._all.width()))
        # Adding the action anew makes the menu measure it again.
        self._popup.removeAction(self._action)
        self._popup.addAction(self._action)


def _without_flags(note: str) -> str:
    """In the window, the button of a remedy takes the place of the command line's flags."""
    if isinstance(note, WarningNote) and note.remedy:
        return WarningNote(_FLAGS.sub("", note), note.remedy)
    return note
