"""The strip under the plots: the errors and the objective, then warnings, notes and progress."""

import html

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QMenu,
    QProgressBar,
    QToolButton,
    QVBoxLayout,
    QWidgetAction,
)

from regviz.base.notes import WarningNote, routine_in, warnings_in, without_flags
from regviz.base.words import counted
from regviz.gui.panels.readings import OpaqueLabel, Readings
from regviz.gui.widgets.labels import plain_label
from regviz.gui.widgets.properties import configured
from regviz.gui.widgets.warning_lines import WarningLines


class Strip(QFrame):
    cancelled = Signal()
    remedied = Signal(object)
    """The `Remedy` whose button was pressed."""

    def __init__(self) -> None:
        super().__init__()
        configured(self, objectName="card")
        self.readings, self.note, self.activity = (
            Readings(),
            OpaqueLabel(),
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
        warnings = tuple(map(_without_flags, warnings_in(notes)))
        routine = list(map(without_flags, routine_in(notes)))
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
        return WarningNote(without_flags(note), note.remedy)
    return note
