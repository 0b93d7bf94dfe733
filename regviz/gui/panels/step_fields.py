"""The fields that the words of a step are typed in: its text, its task and its question."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QLineEdit, QMenu, QPlainTextEdit, QSizePolicy, QStackedWidget, QWidget

from regviz.gui.widgets.basics import configured, hbox, plain_label, push_button, vbox
from regviz.gui.widgets.choices import Choice, Segments
from regviz.gui.widgets.slider import read_number
from regviz.project.lesson import Step, StepQuestion

# Each field has a name, and the words that it shows while it is empty.
_FIELDS = {
    "text": ("Text", "What this view shows. Write **bold**, and formulas as $y = \\beta_1 x$."),
    "task": ("Task", "What the reader should do"),
    "result": ("Result", "Shown while the task is done"),
    "claims": ("Show the result only while", "Optional, such as cv < start.cv"),
    "hint": ("Hint", "Shown to a reader who goes too far"),
    "question": ("Question", "Asked before the task"),
    "choices": ("Choices", "One on each line. With none, the answer is a number."),
    "explanation": ("Explanation", "Shown with the answer"),
    "summary": ("Summary", "What the reader has learnt. Start each point with “- ”."),
}
_PAGES = {
    "Text": ("text",),
    "Task": ("task", "result", "claims", "hint"),
    "Question": ("question", "choices", "explanation"),
}
_LISTS = ("claims", "choices")
_LIVE_NUMBERS = {
    "Cross-validated error": "cv",
    "Test error, if rows are held out": "test",
    "Training error": "train",
    "RSS": "rss",
    "Degree": "degree",
    "λ": "lam",
    "Non-zero coefficients": "nonzero",
    "Degrees of freedom": "df",
}


def text_field(name: str) -> QPlainTextEdit:
    title, hint = _FIELDS[name]
    field = QPlainTextEdit(tabChangesFocus=True, placeholderText=hint)
    field.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
    return configured(field, accessibleName=title, toolTip=f"<p>{hint}</p>")


class StepFields(QWidget):
    typed = Signal(str, object)
    """The name of a field of the step, and its new value."""

    def __init__(self) -> None:
        super().__init__()
        self.fields = {name: text_field(name) for names in _PAGES.values() for name in names}
        self.tabs, self._pages = Segments([(page, page) for page in _PAGES]), QStackedWidget()
        self.right_choice = configured(Choice(), accessibleName="The right choice")
        self.answer = configured(QLineEdit(placeholderText="Number"), accessibleName="Answer")
        self.tolerance = configured(QLineEdit(placeholderText="0"), accessibleName="Tolerance")
        self.answer.setToolTip("<p>A number, or a live number such as test, after the task.</p>")
        self.tolerance.setToolTip("<p>A prediction this close to the answer is right.</p>")
        tip = "Put a number in the result that always agrees with the plots."
        self.insert = push_button("Insert a live number", tip, objectName="picker")
        self.insert.setMenu(self._list_numbers())
        self._number, self._question = QWidget(), StepQuestion("")
        self._lay_out()
        for name, field in self.fields.items():
            field.textChanged.connect(partial(self._type, name))
        self.right_choice.changed.connect(lambda answer: self._ask(answer=answer))
        self.answer.textEdited.connect(lambda text: self._ask(answer=text))
        self.tolerance.textEdited.connect(lambda _: self._ask(tolerance=self._read_tolerance()))
        self.tabs.changed.connect(self.show_page)
        self.show_page("Text")

    def show_page(self, page: str) -> None:
        self.tabs.show_value(page)
        self._pages.setCurrentIndex(list(_PAGES).index(page))

    def show_step(self, step: Step) -> None:
        """A field that already has its value is left alone, so that typing is not disturbed."""
        question = self._question = step.question or StepQuestion("", answer="")
        values = vars(question) | vars(step) | {"question": question.text}
        for name, field in self.fields.items():
            if self._read(name) != (value := values[name]):
                with QSignalBlocker(field):
                    field.setPlainText("\n".join(value) if name in _LISTS else value)
        self.right_choice.set_options([(str(n), x) for n, x in enumerate(question.choices, 1)])
        self.right_choice.show_value(question.answer)
        self.right_choice.setVisible(bool(question.choices))
        self._number.setVisible(not question.choices)
        if self.answer.text() != question.answer:
            self.answer.setText(question.answer)
        if self._read_tolerance() != question.tolerance:
            self.tolerance.setText(f"{question.tolerance:g}")

    def _read(self, name: str) -> str | tuple[str, ...]:
        text = self.fields[name].toPlainText()
        return tuple(filter(None, map(str.strip, text.splitlines()))) if name in _LISTS else text

    def _read_tolerance(self) -> float:
        return abs(read_number(self.tolerance.text().strip()) or 0.0)

    def _type(self, name: str) -> None:
        value, question = self._read(name), self._question
        if name == "choices" and bool(value) != bool(question.choices):
            self._ask(choices=value, answer="1" if value else "", tolerance=0.0)
        elif name in _PAGES["Question"]:
            self._ask(**{"text" if name == "question" else name: value})
        else:
            self.typed.emit(name, value)

    def _ask(self, **changes: Any) -> None:
        question = replace(self._question, **changes)
        self.typed.emit("question", question if any(vars(question).values()) else None)

    def _list_numbers(self) -> QMenu:
        menu, write = QMenu(self.insert), self._insert_number
        for title, name in _LIVE_NUMBERS.items():
            menu.addAction(title, partial(write, name))
        before = menu.addMenu("At the Start of the Step")
        for title, name in _LIVE_NUMBERS.items():
            before.addAction(title, partial(write, f"start.{name}"))
        return menu

    def _insert_number(self, name: str) -> None:
        self.fields["result"].insertPlainText("{{" + name + "}}")
        self.fields["result"].setFocus()

    def _lay_out(self) -> None:
        hbox((self.answer, 1), plain_label("±"), (self.tolerance, 1), on=self._number)
        self.right_choice.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        answer = hbox(plain_label("Answer", "muted"), (self.right_choice, 1), (self._number, 1))
        for names in _PAGES.values():
            column = vbox(on=(page := QWidget()), spacing=2)
            for name in names:
                if name not in ("text", "task", "question"):
                    column.addWidget(plain_label(_FIELDS[name][0], "muted"))
                column.addWidget(self.fields[name], {"claims": 2, "result": 4}.get(name, 3))
                if name == "result":
                    column.addWidget(self.insert)
                elif name == "choices":
                    column.addLayout(answer)
            self._pages.addWidget(page)
        vbox(self.tabs, (self._pages, 1), on=self, spacing=4)
