"""Saving and opening projects, and never closing on unsaved work unasked."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QMessageBox

from regviz.analysis.opening import with_options
from regviz.analysis.settings import Provenance, Settings
from regviz.data.generators import Generator
from regviz.figures.topics import TOPICS
from regviz.gui.controllers.autosave import Autosave, Unsaved
from regviz.gui.panels.file_dialogs import ask_to_save
from regviz.project.format import Project, load_project, save_project
from regviz.project.recovery import Orphan
from regviz.tasks import Task

if TYPE_CHECKING:
    from regviz.gui.window import Window


_BASELINES = 4


@dataclass(frozen=True)
class _Baseline:
    """Settings that need no saving, and the file that holds them if there is one."""

    settings: Settings | None
    home: Path | None = None
    read_from: Provenance | None = None


class Projects(QObject):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window, self._document = window, window.document
        # Keyed by their data, so that undoing back to earlier data finds its file again.
        self._baselines: dict[object, _Baseline] = {}
        self._saving: Task | None = None
        self._then: Callable[[], object] | None = None
        self._released = False
        self.autosave = Autosave(window, self._unsaved_work, self._restore)
        self.start_from(self._document.settings)
        self._document.arrived.connect(self._note_change)
        self._document.released.connect(self._note_change)

    @property
    def home(self) -> Path | None:
        return self._baseline.home

    @property
    def data_file(self) -> Provenance | None:
        """Where the data on the screen came from. A project's file is read only on request."""
        settings = self._document.settings
        return settings.provenance or self._baseline_of(settings).read_from

    @property
    def unsaved(self) -> bool:
        return self._project.settings != self._baseline.settings

    def start_from(self, settings: Settings) -> None:
        """These have just been opened; pasted cells exist nowhere else, so they count as work."""
        pasted = settings.provenance and not isinstance(settings.provenance.origin, Path)
        self._set(settings, _Baseline(None if pasted else settings))

    def carry_over(self, before: Settings, after: Settings) -> None:
        """The data were read again, and still belong to the same project."""
        baseline = self._baseline_of(before)
        clean = baseline.settings == before and baseline.home is None
        self._set(after, replace(baseline, settings=after if clean else None))

    def open(
        self, path: Path, options: dict[str, Any] | None = None, orphan: Orphan | None = None
    ) -> None:
        def read() -> tuple[Project, Settings]:
            project = load_project(path)
            return project, with_options(project.settings, options or {}).settings

        self._window.errands.run(
            "open", f"Opening {path.name}", read, partial(self._show, path, orphan)
        )

    def save(self, then: Callable[[], object] | None = None) -> None:
        if self.home is None:
            self.save_as(then)
        else:
            self._write(then, self.home)

    def save_as(self, then: Callable[[], object] | None = None) -> None:
        window = self._window
        name = (self.home or Path(self._project.settings.data.source.name)).stem
        ask_to_save(
            window,
            window.preferences,
            "Save Project",
            "regviz project (*.regviz)",
            name,
            partial(self._write, then),
        )

    def may_close(self) -> bool:
        """If not yet, this sees to it that the window is closed again when it may be."""
        if self._released:
            return True
        if self._saving in self._window.engine.errands:
            self._then = self._window.close
            return False
        if not self.unsaved:
            self.autosave.discard()
            return True
        buttons = QMessageBox.StandardButton
        box = QMessageBox(
            QMessageBox.Icon.Question,
            "regviz",
            "Save your work as a project before closing?",
            buttons.Save | buttons.Discard | buttons.Cancel,
            self._window,
        )
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.button(buttons.Save).clicked.connect(lambda: self.save(self._window.close))
        box.button(buttons.Discard).clicked.connect(self.close_without_saving)
        box.open()
        return False

    def close_without_saving(self) -> None:
        self._released = True
        self.autosave.discard()
        self._window.close()

    def close_keeping_work(self) -> None:
        """For a signal to stop, when nobody is there to ask: the work is offered back next time."""
        self._released = True
        self.autosave.keep_now()
        self._window.close()

    @property
    def _project(self) -> Project:
        """During a lesson, the user's own work is what counts."""
        document, pages = self._document, self._window.pages
        if own := self._window.teaching.own_work:
            settings, look = own.work.settings, own.work.look
            topic, shown = own.topic, own.shown[own.topic]
        else:
            settings, look = document.accepted, document.look
            topic, shown = pages.topic, pages.board.shown
        read_from = self._baseline_of(settings).read_from
        return Project(settings, look, topic, shown, read_from)

    @property
    def _baseline(self) -> _Baseline:
        return self._baseline_of(self._project.settings)

    def _baseline_of(self, settings: Settings) -> _Baseline:
        return self._baselines.get(_lineage(settings), _Baseline(None))

    def _unsaved_work(self) -> Unsaved | None:
        return Unsaved(self._project, self.home) if self.unsaved else None

    def _restore(self, orphan: Orphan) -> None:
        self.open(orphan.path, orphan=orphan)

    def _set(self, settings: Settings, baseline: _Baseline) -> None:
        self._baselines.pop(_lineage(settings), None)
        self._baselines = dict(
            [*self._baselines.items(), (_lineage(settings), baseline)][-_BASELINES:]
        )

    def _show(self, path: Path, orphan: Orphan | None, found: tuple[Project, Settings]) -> None:
        window, (project, settings) = self._window, found
        window.opening.make_way()
        saved = None if orphan else project.settings
        self._set(
            settings,
            _Baseline(saved, orphan.home if orphan else path.absolute(), project.read_from),
        )
        self._document.open(settings, project.look)
        window.pages.show_topic(project.topic if project.topic in TOPICS else "explore")
        window.pages.arrange(project.plots)
        if orphan:
            self.autosave.adopt(orphan)
        else:
            window.preferences.remember(path.absolute())

    def _write(self, then: Callable[[], object] | None, path: Path) -> None:
        project, window, self._then = self._project, self._window, then

        def done(_: None) -> None:
            self._set(project.settings, _Baseline(project.settings, path, project.read_from))
            window.preferences.remember(path)
            window.notices.withdraw("problem")
            window.notices.mention(f"Saved {path}.")
            self._note_change()
            if self._then:
                self._then()

        self._saving = window.errands.run(
            "save", f"Saving {path.name}", partial(save_project, project, path), done
        )

    def _note_change(self) -> None:
        if self._document.dragging:
            return
        window, settings = self._window, self._project.settings
        name = self.home.name if self.home else settings.data.source.name
        name = window.teaching.lesson.title if window.teaching.lesson else name
        window.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] — regviz")
        window.setWindowModified(self.unsaved)
        self.autosave.note_change()


def _lineage(settings: Settings) -> object:
    source = settings.data.source
    return source.name if isinstance(source, Generator) else source
