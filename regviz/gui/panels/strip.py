"""The strip at the foot of the window: three numbers, the messages, and work in progress."""

import html
import re
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QPointF, Signal
from PySide6.QtGui import QColor, QEnterEvent, QFont, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QProgressBar, QSizePolicy

from regviz.base.notes import WarningNote, routine_in, warnings_in
from regviz.figures.core.theme import LIGHT, Theme
from regviz.figures.parts.summary import Reading, Summary
from regviz.gui.style import colours
from regviz.gui.widgets.basics import ElidedLabel, configured, hbox, plain_label, tool_button, vbox
from regviz.gui.widgets.fast_painting import StaticTexts, keep_opaque
from regviz.gui.widgets.messages import Message
from regviz.gui.widgets.notices import Notices

_VERDICT = (
    "df is the effective degrees of freedom. “Optimal” says that the solver has minimised the "
    "objective, and not that the model suits the data."
)
# How a lesson speaks of a reading, by the first word of its name.
_SPOKEN_OF = {
    "CV": r"\b(CV|cv)\b|[Cc]ross-validat",
    "test": r"\btest\b",
    "train": r"\btrain",
    "rank": r"\brank\b",
    "df": r"\bdf\b|degrees of freedom",
    "R²": r"R²|R\^2",
    "AIC": "AIC",
    "BIC": "BIC",
    "χ²": r"χ|\bchi\b",
    "objective": r"\b(RSS|rss)\b|objective",
    "terms": r"\bterms\b|non-?zero",
    "solver:": "optimal",
}
_MOST_READINGS = 4
_Slot = tuple[Reading, float, float, float]


class _Readings(ElidedLabel):
    """Each number has a slot of its own, so that the rest hold still while it changes.

    It paints its own background, because the window behind it is slow to paint.
    """

    _NAME_SIZE = 1.0
    """As a share of the size of the numbers."""
    _GAP = 1.8
    """In the width of a digit."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.theme, self.dimmed = LIGHT, False
        self.summary: Summary | None = None
        self.shown: list[Reading] = []
        self._placed: list[_Slot] | None = None
        self._take_font()
        self.setObjectName(name)

    def show_summary(self, summary: Summary) -> None:
        self.summary, self.shown, self._placed = summary, self._choose(summary), None
        self.set_text(", ".join(f"{name} {value}".strip() for name, value, _ in self.shown))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._take_font()

    def enterEvent(self, event: QEnterEvent) -> None:
        self.setToolTip("".join(f"<p>{html.escape(part)}</p>" for part in self._explain()))

    def paintEvent(self, event: QPaintEvent) -> None:
        keep_opaque(self)
        plain, theme = self._plain, self.theme
        baseline = (self.height() + self._strong.metrics.capHeight()) / 2
        slots = [slot for slot in self._slots() if slot[-1] <= self.width()]
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), QColor(theme.paper))
            painter.setOpacity(0.4 if self.dimmed else 1)
            painter.setPen(QColor(theme.muted))
            painter.setFont(plain.font)
            top = baseline - plain.metrics.ascent()
            for reading, x, _, _ in slots:
                painter.drawStaticText(QPointF(x, top), plain(f"{reading.name} ")[0])
            painter.setFont(self._strong.font)
            for reading, _, x, _ in slots:
                painter.setPen(QColor(self._colour(reading)))
                painter.drawText(QPointF(x, baseline), reading.value)

    def _choose(self, summary: Summary) -> list[Reading]:
        raise NotImplementedError

    def _explain(self) -> list[str]:
        return [self.text, self.summary.explanation] if self.summary else []

    def _colour(self, reading: Reading) -> str:
        if reading.name == "solver:" and self.summary and not self.summary.optimal:
            return colours(self.theme)["alarm"]
        return self.theme.inks[reading.ink] if reading.ink else self.theme.text

    def _slots(self) -> list[_Slot]:
        if self._placed is None:
            self._placed = list(self._place())
        return self._placed

    def _place(self) -> Iterator[_Slot]:
        """Yield each reading, where its name and its value begin, and where its slot ends."""
        x, digit = 0.0, self._strong("0")[1]
        for reading in self.shown:
            name, value, ink = reading
            start = x + (self._plain(f"{name} ")[1] if name else 0)
            least = (5.6 if ink else 2) if name else 10.6 if ink else 12 + 9 * value.count("+")
            end = start + max(self._strong.metrics.horizontalAdvance(value), least * digit)
            yield reading, x, start, end
            x = end + self._GAP * digit

    def _take_font(self) -> None:
        plain, bold = QFont(self.font()), QFont(self.font())
        plain.setPointSizeF(plain.pointSizeF() * self._NAME_SIZE)
        bold.setWeight(QFont.Weight.DemiBold)
        self._plain, self._strong, self._placed = StaticTexts(plain), StaticTexts(bold), None


class Headline(_Readings):
    """It shows the error on new rows, the training error, and how many terms are in use."""

    _NAME_SIZE, _GAP = 0.75, 1.0

    def __init__(self) -> None:
        super().__init__("headline")
        self._spoken_of: set[str] | None = None
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def suit_text(self, text: str | None) -> None:
        """Show only the numbers that this text speaks of. With None, show the usual ones."""
        spoken_of = {name for name, words in _SPOKEN_OF.items() if re.search(words, text or "")}
        self._spoken_of = None if text is None else spoken_of
        if self.summary:
            self.show_summary(self.summary)

    def show_summary(self, summary: Summary) -> None:
        super().show_summary(summary)
        self._fit_width()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._fit_width()

    def _choose(self, summary: Summary) -> list[Reading]:
        has_verdict = not summary.optimal or "solver:" in (self._spoken_of or ())
        verdict = [Reading("solver:", summary.verdict)] if has_verdict else []
        if self._spoken_of is None or not summary.headline:
            return [*summary.headline, *verdict]
        named = {reading.name.split()[0]: reading for reading in summary.readings}
        named |= {"terms": summary.headline[-1], "objective": Reading("", summary.objective)}
        chosen = [reading for name, reading in named.items() if name in self._spoken_of]
        if "of" in named and self._spoken_of & {"CV", "test", "train"}:
            chosen.insert(sum(r.ink in ("cv", "test", "train") for r in chosen), named["of"])
        return [*chosen[:_MOST_READINGS], *verdict]

    def _fit_width(self) -> None:
        self.setFixedWidth(int(max((slot[-1] for slot in self._slots()), default=0)) + 1)


class Details(_Readings):
    """It shows the numbers that the headline leaves out."""

    def __init__(self) -> None:
        super().__init__("details")

    def _choose(self, summary: Summary) -> list[Reading]:
        readings = list(summary.readings)
        readings.insert(summary.errors, Reading("", summary.objective))
        verdict = [Reading("solver:", summary.verdict)] if summary.verdict else []
        others = (r for r in readings if r not in summary.headline and r.ink != "fit")
        return [*others, *verdict]

    def _explain(self) -> list[str]:
        return [*super()._explain(), _VERDICT]


class Strip(QFrame):
    """Its height changes only when the user unfolds the other numbers."""

    cancelled = Signal()
    remedied = Signal(object)
    """The changes of the remedy whose button was pressed."""

    def __init__(self, notices: Notices) -> None:
        super().__init__()
        self.setObjectName("strip")
        self._notices = notices
        self.notes: tuple[str, ...] = ()
        self._remedies: list[Mapping[str, Any] | None] = []
        self.readings, self.details = Headline(), configured(Details(), visible=False)
        tip = "The objective, the rank and df; and R², AIC and BIC where the loss has them."
        self.unfold = tool_button("More numbers", tip, checkable=True)
        self.unfold.setAccessibleName("More numbers")
        self.unfold.toggled.connect(self.details.setVisible)
        self.activity = configured(plain_label(name="muted"), visible=False)
        self.progress = configured(
            QProgressBar(textVisible=False), visible=False, accessibleName="Progress"
        )
        self.progress.setFixedSize(60, 6)
        policy = self.progress.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.progress.setSizePolicy(policy)
        self.cancel = tool_button("Cancel", visible=False)
        self.cancel.clicked.connect(self.cancelled)
        # Cancel comes before the words, so that it stays in its place when they change.
        work = self.progress, self.cancel, self.activity
        row = hbox(self.readings, self.unfold, *work, (notices, 1), spacing=6)
        vbox(row, self.details, on=self, margins=(12, 4, 8, 4), spacing=0)

    def set_theme(self, theme: Theme) -> None:
        self.readings.theme = self.details.theme = theme

    def show_summary(self, summary: Summary) -> None:
        self.readings.show_summary(summary)
        self.details.show_summary(summary)

    def set_dimmed(self, dimmed: bool) -> None:
        for line in (self.readings, self.details):
            line.dimmed = dimmed
            line.update()

    def show_notes(self, notes: tuple[str, ...]) -> None:
        """Each warning is a message, with the button of its remedy. The routine notes are one."""
        warnings = warnings_in(notes)
        remedies = [note.remedy if isinstance(note, WarningNote) else None for note in warnings]
        changes = [remedy and remedy.changes for remedy in remedies]
        if (notes, changes) == (self.notes, self._remedies):
            return
        self.notes, self._remedies, messages = notes, changes, {}
        for index, (text, remedy) in enumerate(zip(warnings, remedies, strict=True)):
            actions = {remedy.label: partial(self.remedied.emit, remedy.changes)} if remedy else {}
            messages[f"warning {index + 1}"] = Message("warning", "", actions, (text,), False)
        if routine := "  ".join(routine_in(notes)):
            messages["notes"] = Message("note", routine, can_be_dismissed=False)
        self._notices.set_standing(messages)

    def show_activity(self, label: str, fraction: float | None, cancellable: bool) -> None:
        """Work in the background has only a bar, so that it leaves the message in its place."""
        self.activity.setText(label)
        self.activity.setVisible(bool(label) and (cancellable or not self._notices.shown))
        self.progress.setRange(0, 0 if fraction is None else 100)
        if fraction is not None:
            self.progress.setValue(round(100 * fraction))
        self.progress.setVisible(bool(label))
        self.progress.setToolTip(f"<p>{html.escape(label)}</p>")
        self.cancel.setVisible(cancellable)
