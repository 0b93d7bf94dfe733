"""The card that asks for a prediction."""

from string import ascii_uppercase

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QMouseEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QPushButton, QWidget

from regviz.gui.widgets.basics import (
    Remark,
    configured,
    hbox,
    plain_label,
    push_button,
    remove_widget,
    vbox,
)
from regviz.gui.widgets.rich_text import RichText
from regviz.gui.widgets.slider import read_number
from regviz.project.lesson import StepQuestion


class _Choice(QFrame):
    """A click anywhere on it presses its button, and so does the key of its letter."""

    def __init__(self, letter: str, text: str, parent: QWidget) -> None:
        super().__init__(parent)
        configured(self, objectName="choice").setCursor(Qt.CursorShape.PointingHandCursor)
        self.button, self.words = QPushButton(letter, autoDefault=True), RichText()
        self.button.setShortcut(QKeySequence(letter))
        self.words.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        middle = vbox((None, 1), self.words, (None, 1), spacing=0)
        hbox(self.button, (middle, 1), on=self, margins=(5, 4, 5, 4), spacing=8)
        self.words.set_text(text)
        self.button.setAccessibleName(f"{letter}: {self.words.accessibleName()}")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.button.click()


class QuestionCard(QFrame):
    answered = Signal(object)
    """A number, or the number of a choice from 1, or None to skip the question."""

    def __init__(self) -> None:
        super().__init__()
        configured(self, objectName="card", visible=False)
        self.text, self.given, self.problem = RichText(), RichText(), Remark("problem")
        self.skip = push_button("Skip", "Go on with no prediction (Page Down).", autoDefault=True)
        self.number = configured(QLineEdit(placeholderText="A number"), accessibleName="Prediction")
        self.submit = QPushButton("Predict", autoDefault=True)
        self.choices: list[_Choice] = []
        self._question: StepQuestion | None = None
        self._list, self._entry = QWidget(), QWidget()
        self._column = vbox(on=self._list, spacing=4)
        hbox((self.number, 1), self.submit, on=self._entry)
        self.heading = plain_label("Predict", "heading")
        head = hbox((self.heading, 1), self.skip)
        parts = self.text, self._list, self._entry, self.problem, self.given
        vbox(head, *parts, on=self, margins=(9, 7, 9, 7))
        self.skip.clicked.connect(lambda: self.answered.emit(None))
        self.submit.clicked.connect(self._read_number)
        self.number.returnPressed.connect(self._read_number)

    def show_question(
        self, question: StepQuestion | None, is_asking: bool, given: float | None
    ) -> None:
        is_new, self._question = question != self._question, question
        self.setVisible(question is not None)
        if question is None:
            return
        if is_new:
            self._write(question)
        is_starting = is_asking and (is_new or self.skip.isHidden())
        self.heading.setVisible(is_asking)
        self.skip.setVisible(is_asking)
        self._list.setVisible(is_asking and bool(self.choices))
        self._entry.setVisible(is_asking and not self.choices)
        self.problem.setVisible(is_asking and bool(self.problem.text()))
        said = "" if given is None else f"**You said:** {_in_words(question, given)}"
        self.given.set_text(said)
        if is_starting:
            self.number.clear()
            (self.choices[0].button if self.choices else self.number).setFocus()

    def _write(self, question: StepQuestion) -> None:
        self.text.set_text(question.text)
        self.problem.show_text("")
        while self.choices:
            self._column.removeWidget(self.choices[-1])
            remove_widget(self.choices.pop())
        for number, text in enumerate(question.choices[: len(ascii_uppercase)], 1):
            choice = _Choice(ascii_uppercase[number - 1], text, self._list)
            choice.button.clicked.connect(lambda _=False, n=number: self.answered.emit(n))
            self._column.addWidget(choice)
            self.choices.append(choice)
            choice.show()

    def _read_number(self) -> None:
        value = read_number(self.number.text().strip().removesuffix("%"))
        self.problem.show_text("Type a number, such as 12 or 0.05." if value is None else "")
        if value is not None:
            self.answered.emit(value)


class AnswerCard(QFrame):
    """It says whether the prediction was right, and why."""

    def __init__(self) -> None:
        super().__init__()
        configured(self, objectName="card", visible=False)
        self.right, self.other = (
            plain_label("✓ As you predicted", "done"),
            plain_label("", "heading"),
        )
        self.words = RichText()
        vbox(self.right, self.other, self.words, on=self, margins=(9, 7, 9, 7))

    def show_answer(self, question: StepQuestion | None, given: float | None) -> None:
        self.setVisible(question is not None)
        if question is None:
            return
        is_right = given is not None and question.is_right(given)
        self.right.setVisible(is_right)
        self.other.setVisible(not is_right)
        self.other.setText("The answer" if given is None else "Not as you predicted")
        answer = _in_words(question, float(question.answer))
        label = "" if given is None else "**Answer:** "
        is_repeated = given is not None and _in_words(question, given) == answer and is_right
        stated = "" if is_repeated else f"{label}{answer}"
        self.words.set_text(f"{stated}\n{question.explanation}".strip())


def _in_words(question: StepQuestion, value: float) -> str:
    if 1 <= value <= len(question.choices):
        return question.choices[int(value) - 1]
    return f"{value:,.0f}" if 1e3 <= abs(value) < 1e12 else f"{value:.3g}".replace("-", "−")
