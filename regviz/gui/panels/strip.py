"""The strip at the foot of the window: three numbers, the messages, and work in progress."""

import html
from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QProgressBar

from regviz.base.notes import WarningNote, routine_in, warnings_in
from regviz.figures.core.theme import Theme
from regviz.figures.parts.summary import Summary
from regviz.gui.panels.readings import Details, Headline
from regviz.gui.widgets.basics import configured, hbox, plain_label, tool_button, vbox
from regviz.gui.widgets.messages import Message
from regviz.gui.widgets.notices import Notices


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
        tip = "The objective, the rank, df, R², AIC and BIC."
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
        work = self.progress, self.activity, self.cancel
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
