"""The tasks of each lesson that the reader has done, remembered between runs."""

import hashlib

from regviz.gui.preferences import Preferences
from regviz.lessons.reading import CourseEntry
from regviz.project.lesson import Lesson

# Each step is stored as one of these characters.
_DONE, _NOT_DONE, _NO_TASK = "x", "o", "-"


def key_of(lesson: Lesson | CourseEntry) -> str:
    """A built-in lesson is known by its title, and any other by its title and its words."""
    words = [f"{s.text}{s.task}" for s in lesson.steps] if isinstance(lesson, Lesson) else []
    digest = hashlib.sha256(ascii([lesson.title, *words]).encode()).hexdigest()
    return f"ticks/{digest[:16]}"


class DoneSteps:
    def __init__(self, preferences: Preferences) -> None:
        self._preferences = preferences

    def read(self, key: str, lesson: Lesson) -> set[int]:
        marks = self._preferences.get(key, "")
        is_same = len(marks) == len(lesson.steps)
        return {index for index, mark in enumerate(marks) if is_same and mark == _DONE}

    def write(self, key: str, lesson: Lesson, done: set[int]) -> None:
        marks = (
            _DONE if index in done else _NOT_DONE if step.goal else _NO_TASK
            for index, step in enumerate(lesson.steps)
        )
        self._preferences.set(key, "".join(marks))

    def describe(self, entry: CourseEntry) -> str:
        """Return a tick for a lesson that is done, “2 of 4” for one that is begun, or nothing."""
        marks = self._preferences.get(key_of(entry), "")
        done, left = marks.count(_DONE), marks.count(_NOT_DONE)
        return "" if not done else f"{done} of {done + left}" if left else "✓"

    def clear(self) -> None:
        self._preferences.forget("ticks")
