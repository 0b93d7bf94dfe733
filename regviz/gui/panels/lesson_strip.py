"""The side strip that a lesson is read in."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QPushButton, QScrollArea, QSizePolicy, QWidget

from regviz.base.words import counted
from regviz.gui.panels.question_card import AnswerCard, QuestionCard
from regviz.gui.widgets.basics import configured, hbox, plain_label, push_button, tool_button, vbox
from regviz.gui.widgets.rich_text import RichText
from regviz.lessons.glossary import Definition, Glossary
from regviz.lessons.verdict import Verdict
from regviz.project.lesson import Lesson, Step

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
    done: set[int]
    """The steps whose task has ever been done."""
    index: int = 0
    predictions: dict[int, float | None] = field(default_factory=dict)
    """They are listed by step. None stands for a question that was skipped."""
    verdict: Verdict | None = None

    @property
    def at_summary(self) -> bool:
        return self.index == len(self.lesson.steps)

    @property
    def step(self) -> Step | None:
        return None if self.at_summary else self.lesson.steps[self.index]

    @property
    def is_asking(self) -> bool:
        return bool(self.step and self.step.question) and self.index not in self.predictions

    @property
    def is_done_now(self) -> bool:
        return self.verdict is not None and self.verdict.state == "done"


class _TaskCard(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self.task, self.result = RichText(), RichText("result")
        self.hint = RichText("hint")
        self.state, self.tick = plain_label("Try it", "heading"), plain_label("✓ Done", "done")
        self.show_me = push_button("Show me", "Do this task for me (Page Down).")
        head = hbox((self.state, 1), (self.tick, 1), self.show_me)
        vbox(head, self.task, self.result, self.hint, on=self, margins=(9, 7, 9, 7))


class LessonStrip(QFrame):
    step_chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        configured(self, objectName="lessons", visible=False).setProperty("reading", True)
        self.title = plain_label(name="heading", wrap=True)
        tip = "Leave the lesson and return to your own work."
        self.leave = tool_button("✕", tip, accessibleName="Leave the lesson")
        self.dots = [tool_button("", objectName="dot", checkable=True) for _ in range(_DOTS)]
        self._first_dot = 0
        self.place = plain_label(name="muted")
        self.place.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.place.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.text, self.terms, self.card = RichText(), RichText("terms"), _TaskCard()
        self.show_me, self.question = self.card.show_me, QuestionCard()
        self.answer = AnswerCard()
        self._shown: object = None
        self.back, self.next = QPushButton("Back"), QPushButton("Next", default=True)
        self.back.setToolTip("The step before (Page Up)")
        self.next.setToolTip("The next step. Page Down does the task first.")
        self.scroller = QScrollArea(widgetResizable=True)
        self._revealing = QTimer(self, singleShot=True, interval=30)
        self._revealing.timeout.connect(self._reveal)
        self._lay_out()

    def show_progress(self, progress: LessonProgress) -> None:
        index = progress.index
        self.title.setText(progress.heading)
        self.place.setText("Summary" if progress.at_summary else "")
        new = progress.new_terms[index]
        self.terms.set_text("\n".join(f"**{one.term}:** {one.meaning}" for one in new))
        self.back.setEnabled(index > 0)
        last = "Next lesson" if progress.following else "Finish"
        self.next.setText(last if progress.at_summary else "Next")
        self.scroller.verticalScrollBar().setValue(0)
        self.show()
        self.show_ticks(progress)
        self.show_verdict(progress)
        self._revealing.stop()

    def show_verdict(self, progress: LessonProgress) -> None:
        """Show the words that depend on the fit. It runs in each frame of a drag."""
        step, verdict, is_asking = progress.step, progress.verdict, progress.is_asking
        card, is_done, given = (
            self.card,
            progress.is_done_now,
            progress.predictions.get(progress.index),
        )
        state, message = (verdict.state, verdict.message) if verdict else ("", "")
        question = verdict.question if verdict else None
        is_result = is_done or not (step and step.goal)
        # The answer needs the room of a task that is done.
        has_task = not (is_done and question and message)
        for widget, text in (
            (self.text, verdict.text if verdict else _summary(progress)),
            (card.task, verdict.task if verdict and has_task else ""),
            (card.result, message if is_result else ""),
            (card.hint, "" if is_result else message),
        ):
            if text != widget.text or widget.isHidden() == bool(text):
                widget.set_text(text, progress.glossary)
        shown = id(step), state, question, is_asking, bool(message)
        if shown != self._shown:
            self._shown = shown
            # The task can give the answer away, and the answer waits until the plots show it.
            card.setVisible(bool(step and (step.task or step.goal or message)) and not is_asking)
            card.state.setVisible(not is_done)
            card.tick.setVisible(is_done)
            self.show_me.setVisible(bool(step and step.goal))
            self.question.show_question(question, is_asking, given)
            self.answer.show_answer(question if is_result and not is_asking else None, given)
            self._revealing.start()

    def show_playing(self, is_playing: bool) -> None:
        self.show_me.setText("Stop" if is_playing else "Show me")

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

    def _reveal(self) -> None:
        for part in (self.question, self.card, self.answer):
            if part.isVisible():
                self.scroller.ensureWidgetVisible(part, 0, 4)

    def _lay_out(self) -> None:
        head = hbox((self.title, 1))
        head.addWidget(self.leave, 0, Qt.AlignmentFlag.AlignTop)
        for offset, dot in enumerate(self.dots):
            dot.clicked.connect(partial(self._dot_clicked, offset))
        body = configured(QWidget(), objectName="lesson")
        parts = self.text, self.question, self.card, self.answer, self.terms
        vbox(*parts, (None, 1), on=body, margins=(0, 2, 0, 0), spacing=9)
        self.scroller.setObjectName("lesson")
        self.scroller.setFrameShape(QFrame.Shape.NoFrame)
        self.scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.scroller.setAccessibleName("Text of the lesson")
        self.scroller.setWidget(body)
        dots, foot = hbox(*self.dots, (self.place, 1), spacing=4), hbox(self.back, (self.next, 1))
        vbox(head, dots, (self.scroller, 1), foot, on=self, margins=(14, 8, 12, 10), spacing=8)

    def _dot_clicked(self, offset: int, *_: object) -> None:
        self.step_chosen.emit(self._first_dot + offset)


def _summary(progress: LessonProgress) -> str:
    lines = [progress.lesson.summary or "This is the end of the lesson."]
    if tasks := sum(step.goal is not None for step in progress.lesson.steps):
        lines.append(f"You have done {len(progress.done)} of {counted(tasks, 'task')}.")
    if progress.following:
        lines.append(f"Next: **{progress.following}**")
    return "\n".join(lines)
