"""The main window: makes the parts and introduces them to each other."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QResizeEvent
from PySide6.QtWidgets import QMainWindow, QSplitter, QWidget

from regviz.data.generators import BLANK
from regviz.figures.topics import topic_named
from regviz.gui.controllers.appearance import Appearance, WindowLayout
from regviz.gui.controllers.authoring import Authoring
from regviz.gui.controllers.empty_start import EmptyPage, EmptyStart
from regviz.gui.controllers.files.exporting import Exporting
from regviz.gui.controllers.files.open_work import OpenWork
from regviz.gui.controllers.files.opening import Opening, TableNotes
from regviz.gui.controllers.files.projects import Projects
from regviz.gui.controllers.plot_area.plots import Plots, UsualPlots
from regviz.gui.controllers.plot_area.selection import Selection
from regviz.gui.controllers.plot_area.table import TableController
from regviz.gui.controllers.predicting import solve_a_file
from regviz.gui.controllers.presenting import Presenting
from regviz.gui.controllers.sidebar import SidebarController, report_problem
from regviz.gui.controllers.status import Status
from regviz.gui.controllers.teaching import Teaching
from regviz.gui.engine.engine import Engine
from regviz.gui.menus import Menus, fill_plot_menu
from regviz.gui.panels.desk import Desk
from regviz.gui.panels.lesson_editor import LessonEditor
from regviz.gui.panels.lesson_strip import LessonStrip
from regviz.gui.panels.plot_area.board import Board
from regviz.gui.panels.plot_area.pages import Pages
from regviz.gui.panels.plot_area.table_page import TablePage
from regviz.gui.panels.sidebar import Sidebar
from regviz.gui.panels.step_desk import StepDesk
from regviz.gui.panels.strip import Strip
from regviz.gui.panels.top_bar import TopBar
from regviz.gui.panels.trays.catalog import BoardWithTrays
from regviz.gui.preferences import Preferences
from regviz.gui.runtime.pacing import Pacing
from regviz.gui.state.document import Document
from regviz.gui.state.jobs import LatestJobs
from regviz.gui.state.scheduler import FrameScheduler
from regviz.gui.views.canvas import Canvas
from regviz.gui.views.grids import Grid
from regviz.gui.views.plot import PlotView
from regviz.gui.widgets.basics import configured, hbox, vbox
from regviz.gui.widgets.keyboard import FocusRing, next_stop, tab_stops
from regviz.gui.widgets.notices import Notices
from regviz.lessons.staging import words_of
from regviz.model.settings import Settings
from regviz.workflow.examples import DEFAULT, example


class Window(QMainWindow):
    def __init__(self, settings: Settings | None, preferences: Preferences) -> None:
        """With no `settings`, it is empty until something has been opened."""
        super().__init__()
        configured(self, acceptDrops=True)
        self.setWindowTitle("regviz[*]")
        self.preferences = preferences
        self.pacing = Pacing(self)
        self.appearance = Appearance(self, preferences)
        self.focus_ring = FocusRing(self)
        self.engine = Engine(self)
        self.document = document = Document(settings or example(BLANK), self)
        self.scheduler = scheduler = FrameScheduler(document, self.engine, self)
        self.sidebar, self.notices = Sidebar(), Notices(self)
        self.strip, self.desk = Strip(self.notices), Desk(self.sidebar)
        self.step_desk = StepDesk(self.sidebar)
        self.lesson_strip, self.lesson_editor = LessonStrip(), LessonEditor()

        # Each frame reaches the controllers in the order in which they are made.
        document.asked.connect(lambda: self.pacing.frame_expected(document.dragging))
        scheduler.arrived.connect(self.pacing.frame_arrived)
        notices = self.notices
        report = partial(report_problem, self.sidebar, notices)
        self.jobs = jobs = LatestJobs(self.engine, report)
        self.selection = Selection(document, scheduler, jobs)
        self.plots = Plots(scheduler, self.selection, self._fill_plot_menu)
        self._usual_plots = UsualPlots(document, scheduler)
        self.pages = Pages(self.plots.make, self._furnish, self._usual_plots.offer)
        document.changed.connect(self.pages.follow_model)
        scheduler.arrived.connect(self.pages.follow_model)
        self.status = Status(self.strip, scheduler, self.plots)
        self.teaching = Teaching(self.lesson_strip, scheduler, self.pages, jobs, preferences)
        self.opening = Opening(self, scheduler, self.teaching, jobs, notices, preferences)
        self.opening.started_afresh.connect(lambda: self.pages.restore({}))
        TableNotes(scheduler, notices, self.opening)
        self.exporting = Exporting(self, scheduler, jobs, notices, preferences)
        works = OpenWork(scheduler, self.pages)
        self.projects = Projects(
            self, works, self.opening, self.teaching, jobs, notices, preferences, report
        )
        self.authoring = Authoring(self.lesson_editor, self.teaching, self.projects, notices, jobs)
        SidebarController(self.sidebar, scheduler, jobs, notices)
        self.table: TableController | None = None

        self.top_bar, self.empty_page = TopBar(self.pages.tabs), EmptyPage()
        self.splitter = QSplitter(childrenCollapsible=False, handleWidth=8)
        self._whole = QWidget()
        self._lay_out()
        self.room = WindowLayout(self.splitter, self.sidebar, self.pages)
        desks = self.desk, self.step_desk
        self.presenting = Presenting(
            self, self.room, desks, self.pages, self.appearance, self.teaching, scheduler
        )
        self.menus = self._make_menus()
        self._show_has_data(settings is not None)
        if settings is None:
            EmptyStart(self.empty_page, scheduler).changed.connect(self._show_has_data)

        self.empty_page.open.clicked.connect(self.opening.ask)
        self.empty_page.example.clicked.connect(lambda: self.opening.open_example(DEFAULT))
        self.presenting.changed.connect(self._show_presenting)
        self.teaching.step_shown.connect(self._suit_step)
        self.room.changed.connect(self._suit_step)
        self.strip.unfold.toggled.connect(self._suit_step)
        self.plots.solving_requested.connect(
            partial(solve_a_file, self, self.exporting, preferences)
        )
        self.projects.close_requested.connect(self.close)
        self.projects.title_changed.connect(self._show_title)
        self.pages.changed.connect(self._page_changed)
        self.appearance.changed.connect(self._dress)
        self._dress()
        self.pages.show_topic("explore")
        self.reset_layout()
        self.restoreGeometry(preferences.get("geometry", self.saveGeometry()))
        self.splitter.restoreState(preferences.get("splitter", self.splitter.saveState()))
        # Late enough that loading the solvers never delays the first picture.
        self._later(700, self.engine.warmup.start)
        self._later(1500, self.plots.builder.start)

    def reset_layout(self) -> None:
        self.presenting.leave()
        room = self.screen().availableGeometry()
        self.resize(min(1400, room.width()), min(900, room.height() - 30))
        self.room.reset()

    def switch_side(self) -> None:
        """Move the focus from the controls to the first plot, or back."""
        if self.pages.isAncestorOf(self.focusWidget() or self):
            if not self.presenting.is_staged:
                self.room.show_sidebar(True)
            parts = self.sidebar, self.desk, self.step_desk, self.lesson_strip
            controls = (stop for part in parts for stop in tab_stops(part))
            self.focus_ring.tab_to(next(c for c in controls if c.objectName() != "unfold"))
            return
        stops = list(tab_stops(self.pages.board))
        if stops := [stop for stop in stops if isinstance(stop, Canvas)] or stops:
            self.focus_ring.tab_to(stops[0])

    def focusNextPrevChild(self, forwards: bool) -> bool:
        self.focus_ring.tab_to(next_stop((self._whole, self.notices.panel), forwards))
        return True

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.presenting.fit_screen()
        self.notices.place_panel()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if paths:
            event.acceptProposedAction()
            self.opening.open_path(paths[0])

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.projects.may_close():
            event.ignore()
            return
        self.presenting.leave()
        self.preferences.set("geometry", self.saveGeometry())
        self.preferences.set("splitter", self.splitter.saveState())
        self.shut_down()

    def shut_down(self) -> None:
        """Nothing may start afterwards, although the window lives on until it is deleted."""
        # Hiding ends a slider's playing, which starts timers, so it comes first.
        self.hide()
        self.teaching.demonstration.interrupt()
        for timer in self.findChildren(QTimer):
            timer.stop()
        self.opening.reloading.watcher.stop()
        self.preferences.flush()
        self.plots.close()
        self.engine.close()
        self.projects.autosave.close()

    def _later(self, milliseconds: int, call: Callable[[], None]) -> None:
        """Unlike `QTimer.singleShot`, this makes a timer that `shut_down` can stop."""
        timer = QTimer(self, singleShot=True)
        timer.timeout.connect(call)
        timer.start(milliseconds)

    def _lay_out(self) -> None:
        self.pages.body.addWidget(self.lesson_editor)
        self.splitter.setObjectName("body")
        self.splitter.addWidget(self.sidebar)
        self.splitter.addWidget(self.pages)
        self.splitter.setStretchFactor(1, 1)
        self.setCentralWidget(self._whole)
        middle = vbox((self.splitter, 1), (self.empty_page, 1), self.desk, self.step_desk)
        middle.setSpacing(0)
        stage = hbox((middle, 1), self.lesson_strip, spacing=0)
        vbox(self.top_bar, (stage, 1), self.strip, on=self._whole, spacing=0)
        # Otherwise the first button takes the focus, and looks chosen.
        self._whole.setFocus()

    def _make_menus(self) -> Menus:
        menus = Menus(self, self.top_bar, self.scheduler, self.jobs, self.preferences)
        menus.add_work(self.opening, self.projects)
        menus.add_data(self.selection, self.opening)
        menus.add_model(self.exporting)
        menus.add_view(self.pages, self.appearance, self.room, self.switch_side, self.reset_layout)
        menus.add_help(self.teaching, self.close)
        menus.add_examples(self.opening)
        menus.add_lessons(self.teaching, self.authoring)
        menus.add_export(self.exporting, self.pages, lambda: self.authoring.open_lesson)
        menus.add_present(self.presenting, self.selection, self.notices)
        return menus

    def _show_has_data(self, has_data: bool) -> None:
        if not has_data:
            self.presenting.leave()
            self.setWindowTitle("regviz[*]")
        self.empty_page.setVisible(not has_data)
        for part in (self.splitter, self.strip.readings, self.strip.unfold):
            part.setVisible(has_data)
        self.top_bar.show_has_data(has_data)
        self.projects.works.update()

    def _show_presenting(self) -> None:
        self._usual_plots.is_presenting = self.presenting.is_on
        self.pages.follow_model()
        self.top_bar.show_presenting(self.presenting.is_on)
        self.top_bar.controls.setVisible(self.presenting.is_staged)
        self._suit_step()
        self.strip.unfold.setText("More" if self.presenting.is_on else "More numbers")

    def _suit_step(self) -> None:
        """Leave out what the lesson's step does not need, unless all the controls are shown."""
        progress = self.teaching.progress
        words, topics, is_bare = None, set(), False
        if progress and not self.room.has_sidebar:
            # The summary keeps the picture of the last step.
            step, is_bare = progress.step or progress.lesson.steps[-1], True
            topics = {topic_named(view.topic) for view in (step.start, step.goal) if view}
            words = words_of(step) if step.goal and not self.strip.unfold.isChecked() else None
        self.strip.readings.suit_text(words)
        self.pages.head.stage_topic(topics.pop() if len(topics) == 1 else "")
        self.notices.set_quiet(is_bare or self.presenting.is_on, hides_standing=is_bare)
        for part in (self.pages, self.desk, self.step_desk):
            # Moving a control would give the answer away.
            part.setEnabled(not (progress and progress.is_asking))

    def _show_title(self, name: str, unsaved: bool) -> None:
        if self.empty_page.isHidden():
            self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] — regviz")
        self.setWindowModified(unsaved)

    def _furnish(self, topic: str, board: Board) -> QWidget:
        if topic != "table":
            return BoardWithTrays(board, self.document, self.scheduler)
        page = TablePage(board)
        self.table = TableController(page, self.scheduler, self.selection, self.jobs)
        self.table.set_theme(self.appearance.theme)
        return page

    def _page_changed(self) -> None:
        self.plots.set_visible(self.pages.views)
        if self.table is not None:
            self.table.refresh()

    def _fill_plot_menu(self, view: PlotView) -> None:
        fill_plot_menu(view, self.pages, self.exporting)

    def _dress(self) -> None:
        theme = self.appearance.theme
        self.plots.set_style(theme, self.appearance.scale)
        self.strip.set_theme(theme)
        self.focus_ring.theme = theme
        if self.table is not None:
            self.table.set_theme(theme)
        for grid in self.pages.findChildren(Grid):
            grid.widen_columns()
