"""The side strip that a lesson is read in."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QPushButton, QScrollArea, QSizePolicy, QWidget

from regviz.base.words import counted
from regviz.gui.widgets.basics import configured, hbox, plain_label, push_button, tool_button, vbox
from regviz.gui.widgets.rich_text import RichText
from regviz.lessons.glossary import Definition, Glossary
from regviz.project.lesson import Lesson

_DOTS = 7


@dataclass
class LessonProgress:
    """A lesson that is being read. An `index` past its last step is its summary."""

    lesson: Lesson
    heading: str
    following: str
    """The number and title of the next lesson, if there is one."""
    glossary: Glossary
    new_terms: Sequence[Collection[Definition]]
    index: int = 0
    done: set[int] = field(default_factory=set)

    @property
    def at_summary(self) -> bool:
        return self.index == len(self.lesson.steps)


class _TaskCard(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self.task, self.result = RichText(), RichText("result")
        self.state, self.tick = plain_label("Try it", "heading"), plain_label("✓ Done", "done")
        self.show_me = push_button("Show me", "Do this task for me.")
        head = hbox((self.state, 1), (self.tick, 1), self.show_me)
        vbox(head, self.task, self.result, on=self, margins=(9, 7, 9, 7))


class LessonStrip(QFrame):
    step_chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        configured(self, objectName="lessons", visible=False)
        self.title = plain_label(name="heading", wrap=True)
        tip = "Leave the lesson and return to your own work."
        self.leave = tool_button("✕", tip, accessibleName="Leave the lesson")
        self.dots = [tool_button("", objectName="dot", checkable=True) for _ in range(_DOTS)]
        self._first_dot = 0
        self.place = plain_label(name="muted")
        self.place.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.place.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.text, self.terms, self.card = RichText(), RichText("terms"), _TaskCard()
        self.show_me = self.card.show_me
        self.back, self.next = QPushButton("Back"), QPushButton("Next", default=True)
        self.scroller = QScrollArea(widgetResizable=True)
        self._revealing = QTimer(self, singleShot=True, interval=30)
        self._revealing.timeout.connect(lambda: self.scroller.ensureWidgetVisible(self.card, 0, 0))
        self._lay_out()

    def show_progress(self, progress: LessonProgress) -> None:
        lesson, index, glossary = progress.lesson, progress.index, progress.glossary
        self.title.setText(progress.heading)
        self.place.setText("Summary" if progress.at_summary else "")
        step = None if progress.at_summary else lesson.steps[index]
        self.text.set_text(step.text if step else _summary(progress), glossary)
        self.card.setVisible(bool(step and (step.task or step.goal or step.result)))
        if step:
            self.card.task.set_text(step.task, glossary)
            self.show_me.setVisible(step.goal is not None)
        new = progress.new_terms[index]
        self.terms.set_text("\n".join(f"**{one.term}:** {one.meaning}" for one in new))
        self.back.setEnabled(index > 0)
        last = "Next lesson" if progress.following else "Finish"
        self.next.setText(last if progress.at_summary else "Next")
        self.scroller.verticalScrollBar().setValue(0)
        self.show_ticks(progress)
        self._revealing.stop()
        self.show()

    def show_ticks(self, progress: LessonProgress) -> None:
        steps, index = progress.lesson.steps, progress.index
        self._first_dot = max(min(index - _DOTS // 2, len(steps) - _DOTS), 0)
        for at, dot in enumerate(self.dots, self._first_dot):
            is_done = at in progress.done
            dot.setVisible(at < len(steps))
            dot.setText("✓" if is_done else str(at + 1))
            dot.setChecked(at == index)
            dot.setAccessibleName(f"Step {at + 1} of {len(steps)}{', done' if is_done else ''}")
            dot.setToolTip(dot.accessibleName())
            if dot.property("done") != is_done:
                dot.setProperty("done", is_done)
                dot.style().polish(dot)
        if not progress.at_summary:
            step, is_done = steps[index], index in progress.done
            self.card.state.setVisible(not is_done)
            self.card.tick.setVisible(is_done)
            # Where nothing can tell that the task is done, its result is there from the start.
            result = step.result if is_done or step.goal is None else ""
            self.card.result.set_text(result, progress.glossary)
            self._revealing.start()

    def _lay_out(self) -> None:
        head = hbox((self.title, 1))
        head.addWidget(self.leave, 0, Qt.AlignmentFlag.AlignTop)
        for offset, dot in enumerate(self.dots):
            dot.clicked.connect(partial(self._dot_clicked, offset))
        body = configured(QWidget(), objectName="lesson")
        vbox(self.text, self.card, self.terms, (None, 1), on=body, margins=(0, 2, 0, 0), spacing=9)
        self.scroller.setObjectName("lesson")
        self.scroller.setFrameShape(QFrame.Shape.NoFrame)
        self.scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.scroller.setAccessibleName("Text of the lesson")
        self.scroller.setWidget(body)
        dots, foot = hbox(*self.dots, (self.place, 1), spacing=4), hbox(self.back, (self.next, 1))
        vbox(head, dots, (self.scroller, 1), foot, on=self, margins=None)

    def _dot_clicked(self, offset: int, *_: object) -> None:
        self.step_chosen.emit(self._first_dot + offset)


def _summary(progress: LessonProgress) -> str:
    lines = [progress.lesson.summary or "This is the end of the lesson."]
    if tasks := sum(step.goal is not None for step in progress.lesson.steps):
        lines.append(f"You have done {len(progress.done)} of {counted(tasks, 'task')}.")
    if progress.following:
        lines.append(f"Next: **{progress.following}**")
    return "\n".join(lines)
