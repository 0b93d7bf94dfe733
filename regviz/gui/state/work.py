"""One piece of work: what was opened, with all that has been done to it since."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeAlias

from regviz.model.settings import Settings
from regviz.project.format import Project
from regviz.project.home import Home
from regviz.project.lesson import Lesson
from regviz.project.recovery import Orphan

Stamp: TypeAlias = tuple[int, int, int, int]
"""The times, size and inode of a file, which change whenever its contents may have."""


@dataclass(eq=False)
class Work:
    """Every step of the undo history belongs to one, so Undo also returns to the right file."""

    project: Project
    """As the controls last had it, whether or not its fit had ended."""
    saved: Settings | None
    """The settings that need no saving, because a file or an example gives them again."""
    home: Home | None = None
    practice: bool = False
    """A step of a lesson, which counts as the user's work only once it has been saved."""
    orphan: Orphan | None = None
    """The autosave that it was restored from, until this copy takes charge of that."""
    data_stamp: Stamp | None = None
    """Of the data's file, just before it was last read."""
    accepted: Settings | None = None
    """Its newest settings that are known to give a fit."""
    saved_figures: object = field(init=False)
    """The `figure_choices` that need no saving."""

    def __post_init__(self) -> None:
        self.saved_figures = self.project.look.figure_choices

    @classmethod
    def opened(cls, settings: Settings, data_stamp: Stamp | None = None) -> "Work":
        """Pasted cells exist nowhere else, so they are unsaved from the start."""
        pasted = settings.provenance and not isinstance(settings.provenance.origin, Path)
        return cls(Project(settings), None if pasted else settings, data_stamp=data_stamp)

    @property
    def name(self) -> str:
        return self.home.path.name if self.home else self.project.settings.data.source.name

    @property
    def is_pending(self) -> bool:
        """Whether its settings may still be refused."""
        return self.project.settings != self.accepted and not self.project.lesson

    @property
    def fallback(self) -> Project | None:
        """The project to go back to if its pending settings are refused."""
        if self.accepted is None or not self.is_pending:
            return None
        return replace(self.project, settings=self.accepted)

    @property
    def unsaved(self) -> bool:
        now = self.project.settings, self.project.look.figure_choices
        return now != (self.saved, self.saved_figures) and not (self.practice and self.home is None)


@dataclass(eq=False)
class LessonDraft(Work):
    """A lesson that is being written is saved, autosaved and asked about like other work."""

    saved_lesson: Lesson | None = None

    @property
    def lesson(self) -> Lesson:
        assert self.project.lesson is not None
        return self.project.lesson

    @property
    def name(self) -> str:
        return self.home.path.name if self.home else self.lesson.title.strip() or "the lesson"

    @property
    def unsaved(self) -> bool:
        return self.lesson != self.saved_lesson
