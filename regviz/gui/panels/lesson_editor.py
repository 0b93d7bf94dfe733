"""The side strip that a lesson is written in."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QFrame, QLineEdit, QListWidget, QSizePolicy, QToolButton

from regviz.gui.panels.step_fields import StepFields, text_field
from regviz.gui.widgets.basics import (
    Remark,
    configured,
    hbox,
    plain_label,
    push_button,
    tool_button,
    vbox,
)
from regviz.lessons.markup import plain
from regviz.project.lesson import Lesson

_LISTED_CHARACTERS = 80


class LessonEditor(QFrame):
    """The last row of its list is the summary."""

    typed = Signal(str, object)
    """The name of a field of the lesson or of the chosen step, and its value."""

    def __init__(self) -> None:
        super().__init__()
        configured(self, objectName="lessons", visible=False)
        self.heading = plain_label(name="heading")
        self.dismiss = _tool("✕", "Close the editor. An unsaved lesson stays in Unsaved Work")
        self.title = QLineEdit(placeholderText="Title of the lesson")
        self.title.setAccessibleName("Title of the lesson")
        self.title.textEdited.connect(lambda text: self.typed.emit("title", text))
        self.steps = configured(QListWidget(), accessibleName="Steps")
        self.steps.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.add = push_button(
            "Add this view", "Add what is on the screen as the next step (Ctrl+L)."
        )
        self.up, self.down = _tool("↑", "Move this step up"), _tool("↓", "Move this step down")
        self.delete = _tool("Delete", "Delete this step")
        self.step, summary = StepFields(), text_field("summary")
        self.fields = self.step.fields | {"summary": summary}
        self.step.typed.connect(self.typed)
        summary.textChanged.connect(lambda: self.typed.emit("summary", summary.toPlainText()))
        self.mistake = Remark("problem")
        self.set_start = push_button(
            "Set start", "Make this step start from what is on the screen."
        )
        self.set_goal = push_button(
            "Set Show me",
            "Do the task yourself, and then press this. Show me will lead to this view, and the "
            "step is ticked when the reader gets there. Press it again to remove Show me.",
        )
        self.set_goal.setCheckable(True)
        self.no_goal = plain_label("This task gets no tick until you set Show me.", "muted", True)
        self.contents = Remark()
        self.contents.setToolTip(
            "<p>Readers get only the columns and rows that a step, its Show me or its pins use. "
            "To keep all your data, save a project as well.</p>"
        )
        self.preview = push_button("Preview", "Read the lesson as others will.")
        self.save = push_button(
            "Save", "Save the lesson and the data that it uses as one file (Ctrl+S)."
        )
        self._lay_out()

    @property
    def row(self) -> int:
        return self.steps.currentRow()

    def show_lesson(self, lesson: Lesson, row: int) -> None:
        """A field that already has its text is left alone, so that typing is not disturbed."""
        count = len(lesson.steps)
        names = [f"{n}. {_first_words(step.text)}" for n, step in enumerate(lesson.steps, 1)]
        with QSignalBlocker(self.steps):
            if self.steps.count() != count + 1:
                self.steps.clear()
                self.steps.addItems([*names, "Summary"])
            for index, name in enumerate(names):
                self.steps.item(index).setText(name)
            self.steps.setCurrentRow(row)
        if self.title.text() != lesson.title:
            self.title.setText(lesson.title)
        step = lesson.steps[row] if row < count else None
        summary = self.fields["summary"]
        summary.setVisible(step is None)
        self.step.setVisible(step is not None)
        if step:
            self.step.show_step(step)
        elif summary.toPlainText() != lesson.summary:
            with QSignalBlocker(summary):
                summary.setPlainText(lesson.summary)
        self.up.setEnabled(0 < row < count)
        self.down.setEnabled(row < count - 1)
        self.delete.setEnabled(row < count and count > 1)
        for button in (self.set_start, self.set_goal):
            button.setVisible(step is not None)
        self.set_goal.setChecked(bool(step and step.goal))
        self.set_goal.setText("✓ Show me" if self.set_goal.isChecked() else "Set Show me")
        self.no_goal.setVisible(bool(step and step.task.strip() and not step.goal))

    def show_saved(self, saved: bool) -> None:
        self.heading.setText("Your lesson" if saved else "Your lesson (not saved)")

    def _lay_out(self) -> None:
        self.steps.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        vbox(
            hbox((self.heading, 1), self.dismiss),
            self.title,
            (self.steps, 2),
            hbox((self.add, 1), self.up, self.down, self.delete),
            (self.step, 9),
            (self.fields["summary"], 9),
            self.mistake,
            self.no_goal,
            hbox((self.set_start, 1), (self.set_goal, 1)),
            self.contents,
            hbox((self.preview, 1), (self.save, 1)),
            on=self,
            margins=None,
            spacing=5,
        )


def _first_words(text: str) -> str:
    return plain(text[: 4 * _LISTED_CHARACTERS]).partition("\n")[0][:_LISTED_CHARACTERS] or "…"


def _tool(text: str, name: str) -> QToolButton:
    return tool_button(text, f"{name}.", accessibleName=name)
