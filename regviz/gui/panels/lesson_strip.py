"""The side strip that a lesson is read in."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QScrollArea, QVBoxLayout

from regviz.gui.widgets.labels import plain_label
from regviz.lessons import Lesson


class LessonStrip(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("lessons")
        self.hide()
        self.title, self.place = plain_label(name="heading", wrap=True), plain_label(name="muted")
        self.text = plain_label(name="lesson", wrap=True)
        self.text.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.show_me, self.leave = QPushButton("Show me"), QPushButton("Leave")
        self.back, self.next = QPushButton("Back"), QPushButton("Next")
        self.show_me.setToolTip("<p>Make the change that this step asks for.</p>")
        self.leave.setToolTip("<p>End the lesson and return to your own work.</p>")
        self.next.setDefault(True)
        scroller = QScrollArea(widgetResizable=True)
        scroller.setObjectName("lesson")
        scroller.setFrameShape(QFrame.Shape.NoFrame)
        scroller.setWidget(self.text)
        column = QVBoxLayout(self)
        for widget in (self.title, self.place, scroller):
            column.addWidget(widget)
        for pair in ((self.show_me, self.leave), (self.back, self.next)):
            row = QHBoxLayout()
            for button in pair:
                row.addWidget(button)
            column.addLayout(row)

    def show_step(self, lesson: Lesson, index: int) -> None:
        step, last = lesson.steps[index], index == len(lesson.steps) - 1
        self.title.setText(lesson.title)
        self.place.setText(f"Step {index + 1} of {len(lesson.steps)}")
        self.text.setText("\n\n".join(" ".join(part.split()) for part in step.text.split("\n\n")))
        self.show_me.setEnabled(step.then is not None)
        self.back.setEnabled(index > 0)
        self.next.setText("Finish" if last else "Next")
        self.show()
