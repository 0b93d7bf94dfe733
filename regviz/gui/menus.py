"""The menus of the top bar, the keyboard's shortcuts, and the menu of each plot."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from regviz.features.bases.catalog import size_of
from regviz.figures.topics import TOPICS, report_plots
from regviz.gui.controllers.appearance import SCHEMES, Appearance, WindowLayout
from regviz.gui.controllers.authoring import Authoring
from regviz.gui.controllers.files.exporting import Exporting
from regviz.gui.controllers.files.opening import Opening
from regviz.gui.controllers.files.projects import Projects
from regviz.gui.controllers.plot_area.selection import Selection
from regviz.gui.controllers.predicting import open_prediction
from regviz.gui.controllers.presenting import Presenting
from regviz.gui.controllers.teaching import Teaching
from regviz.gui.controllers.translating import Translating
from regviz.gui.dialogs.help import about, glossary_page, manual, show_help
from regviz.gui.panels.plot_area.pages import Pages
from regviz.gui.panels.top_bar import TopBar
from regviz.gui.panels.trays.pins import pin_this_fit
from regviz.gui.preferences import Preferences
from regviz.gui.state.jobs import LatestJobs
from regviz.gui.state.scheduler import FrameScheduler
from regviz.gui.views.plot import PlotView
from regviz.gui.widgets.basics import configured
from regviz.gui.widgets.choices import literal
from regviz.gui.widgets.keyboard import Key, Shortcuts, confirm_typing
from regviz.gui.widgets.notices import Notices
from regviz.model.losses.catalog import LOSSES
from regviz.model.penalties.catalog import PENALTIES
from regviz.project.lesson import Lesson
from regviz.workflow.examples import EXAMPLES

Keys = QKeySequence.StandardKey
Act = Callable[[], object]
_FIRST_EXAMPLES = 4


class Menus(QObject):
    """Each `add_` method fills a part of the menus, and takes what that part acts on.

    An item that does not apply is hidden. A command with no menu has only its keys or its button.
    `parent` holds the shortcuts, and is the parent of the dialogs.
    """

    def __init__(
        self,
        parent: QWidget,
        bar: TopBar,
        scheduler: FrameScheduler,
        jobs: LatestJobs,
        preferences: Preferences,
    ) -> None:
        super().__init__(parent)
        self._bar, self._menu, self._parent = bar, bar.menu.menu(), parent
        self._document, self._scheduler = scheduler.document, scheduler
        self._jobs, self._preferences = jobs, preferences
        self.actions: dict[str, QAction] = {}
        self._conditions: list[tuple[Callable[[bool], None], Act]] = []
        self._shortcuts = Shortcuts()
        self._document.changed.connect(self._enable)
        scheduler.plots_changed.connect(self._enable)
        scheduler.arrived.connect(self._enable)

    def add_work(self, opening: Opening, projects: Projects) -> None:
        menu, document = self._menu, self._document
        self._bar.open.clicked.connect(
            self._add_command(None, "Open", opening.ask, Keys.Open).trigger
        )
        undo = self._add(menu, "&Undo", document.undo, Keys.Undo)
        self._add(menu, "&Redo", document.redo, Keys.Redo, lambda: document.can_redo)
        self._conditions.append((undo.setEnabled, lambda: document.can_undo))
        menu.addSeparator()
        save = self._add_command(menu, "&Save Project", projects.save, Keys.Save)
        save_as = self._add_command(menu, "Save Project &As…", projects.save_as, "Ctrl+Shift+S")

        def name_what_is_saved() -> None:
            kind = "Lesson" if projects.to_save.project.lesson else "Project"
            save.setText(f"&Save {kind}")
            save_as.setText(f"Save {kind} &As…")

        projects.works.changed.connect(name_what_is_saved)
        recent = _add_changing(
            menu, "&Open Recent", partial(_list_recent, self._preferences, opening)
        )
        unsaved = _add_changing(menu, "Unsaved &Work", partial(_list_unsaved, projects))

        def offer_lists() -> None:
            recent.setVisible(bool(self._preferences.recent))
            unsaved.setVisible(bool(projects.works.earlier))

        menu.aboutToShow.connect(offer_lists)
        menu.addSeparator()

    def add_data(self, selection: Selection, opening: Opening) -> None:
        menu, document, reloading = self._menu.addMenu("&Data"), self._document, opening.reloading
        add, command = partial(self._add, menu), partial(self._add_command, menu)
        add("&Paste Cells as a Table", opening.paste, Keys.Paste)
        command("Re&load", reloading.reload, ("F5", Keys.Refresh), lambda: reloading.data_file)
        command("&Import Preview…", opening.review, "Ctrl+I", lambda: document.settings.provenance)
        menu.addSeparator()
        add(
            "E&xclude Selected Rows",
            selection.exclude,
            # The key that a Mac calls Delete, ⌫, is Backspace to Qt.
            (Keys.Delete, "Backspace"),
            lambda: document.look.selection,
        )
        add(
            "Res&tore Excluded Rows", selection.restore, "", lambda: document.settings.data.excluded
        )

    def add_model(self, exporting: Exporting) -> None:
        menu, document = self._menu.addMenu("&Model"), self._document
        parent, scheduler, add = self._parent, self._scheduler, partial(self._add_command, menu)
        add(
            "&Predict…",
            partial(open_prediction, parent, scheduler, self._jobs, exporting, self._preferences),
            "Ctrl+R",
            lambda: scheduler.frame and scheduler.frame.fit.sample.train_count,
        )
        add("P&in This Fit", partial(pin_this_fit, document), "Ctrl+P")
        add(
            "Re&move All Pins",
            lambda: document.edit(pins=(), fan=False),
            "",
            lambda: document.settings.pins or document.settings.fan,
        )
        add("λ in &Other Tools…", partial(Translating, parent, scheduler, self._jobs))

    def add_view(
        self, pages: Pages, appearance: Appearance, room: WindowLayout, switch_side: Act, reset: Act
    ) -> None:
        menu, document = self._menu.addMenu("&View"), self._document
        add, key = partial(self._add, menu), partial(self._add, None)
        for index, page in enumerate(dict.fromkeys(topic.page for topic in TOPICS.values())):
            key(page, partial(pages.head.choose_page, index), f"Ctrl+{index + 1}")
        key("Next Topic", partial(pages.step_topic, 1), "Ctrl+PgDown")
        key("Previous Topic", partial(pages.step_topic, -1), "Ctrl+PgUp")
        key("Go to the Plots or the Controls", switch_side, "F6")
        add(
            "Reset &Zoom",
            lambda: document.set_look(zooms=()),
            "Ctrl+0",
            lambda: document.look.zooms,
        )
        add("Reset &Layout", reset)
        sidebar = configured(add("&Sidebar", room.toggle_sidebar, "F9"), checkable=True)
        self._bar.controls.clicked.connect(room.toggle_sidebar)
        for check in (sidebar, self._bar.controls):
            room.changed.connect(lambda check=check: check.setChecked(room.has_sidebar))
        add("&Full Screen", room.toggle_full_screen, "F11")
        _add_changing(menu, "&Appearance", partial(_list_schemes, appearance))

    def add_help(self, teaching: Teaching, close: Act) -> None:
        add = partial(self._add, self._menu.addMenu("&Help"))
        show = partial(show_help, self._parent, "Using regviz")
        add("&Using regviz", lambda: self._jobs.run("help", "", manual, show), Keys.HelpContents)
        add(
            "&Glossary",
            lambda: show_help(self._parent, "Glossary", glossary_page(teaching.course.glossary)),
        )
        add("&About regviz", lambda: show_help(self._parent, "About regviz", about()))
        self._menu.addSeparator()
        self._add_command(self._menu, "&Quit", close, "Ctrl+Q")

    def add_examples(self, opening: Opening) -> None:
        menu = self._bar.examples.menu()
        generated, real = QMenu("More &Generated Data", menu), QMenu("&Real Data", menu)
        for index, (name, example) in enumerate(EXAMPLES.items()):
            place = real if example.credit else menu if index < _FIRST_EXAMPLES else generated
            self._add_command(place, example.title, partial(opening.open_example, name))
        menu.addMenu(generated)
        menu.addMenu(real)

    def add_lessons(self, teaching: Teaching, authoring: Authoring) -> None:
        menu = self._bar.lessons.menu()
        add = partial(self._add_command, menu)

        def fill() -> None:
            for entry in teaching.course.entries:
                add(entry.title, partial(teaching.open, entry.path)).setText(entry.label)
            menu.addSeparator()
            add("&Leave the Lesson", teaching.leave, when=lambda: teaching.lesson)
            add("&Edit This Lesson", authoring.edit_this_lesson, when=lambda: teaching.lesson)
            add("&Add This View as a Step", authoring.add_step, "Ctrl+L")
            add("&Clear the Ticks", teaching.clear_ticks)
            self._enable()

        def show_ticks() -> None:
            for entry in teaching.course.entries:
                # What follows a tab stands in the column of the shortcuts.
                text = f"{entry.label}\t{teaching.ticks.describe(entry)}"
                self.actions[entry.title].setText(text.rstrip())

        key = partial(self._add_command, None, when=lambda: teaching.lesson)
        key("Forward in the Lesson", teaching.advance, "PgDown")
        key("Back in the Lesson", teaching.retreat, "PgUp")
        menu.aboutToShow.connect(show_ticks)
        teaching.course_read.connect(fill)
        teaching.changed.connect(self._enable)

    def add_export(
        self, exporting: Exporting, pages: Pages, lesson: Callable[[], Lesson | None]
    ) -> None:
        menu, document = self._bar.export.menu(), self._document
        menu.aboutToShow.connect(self._enable)
        add = partial(self._add_command, menu)
        add("Export &Figures…", lambda: exporting.figures(pages.board.shown), "Ctrl+E")
        add(
            "Export a &Report…",
            lambda: exporting.report(report_plots(document.settings, pages.board.shown)),
        )
        add("Export a L&ive Page…", lambda: exporting.live_page(pages.board.shown))
        add("Export the &Whole Lesson…", lambda: exporting.lesson_page(lesson()), when=lesson)
        add(
            "Export a &Penalty Sweep…",
            lambda: exporting.sweep(pages.board.shown, "penalty"),
            when=lambda: PENALTIES[document.settings.penalization.penalty].knob,
        )
        add(
            "Export a &Degree Sweep…",
            lambda: exporting.sweep(pages.board.shown, "basis"),
            when=lambda: size_of(document.settings.features),
        )
        add(
            "Export a &Loss Sweep…",
            lambda: exporting.sweep(pages.board.shown, "loss"),
            when=lambda: LOSSES[document.settings.data.loss].knob,
        )
        menu.addSeparator()
        table = partial(self._add_command, menu.addMenu("&Coefficient Table"))
        table("&Save as CSV…", partial(exporting.coefficients, "csv", to_file=True))
        table("Copy as &CSV", partial(exporting.coefficients, "csv"))
        table("Copy as &Markdown", partial(exporting.coefficients, "markdown"))
        table("Copy as a &LaTeX Table", partial(exporting.coefficients, "latex"))
        equation = partial(self._add_command, menu.addMenu("&Equation"))
        equation("Copy as &Text", partial(exporting.equation, "text"))
        equation("Copy as &LaTeX", partial(exporting.equation, "latex"))
        equation("Copy as a &Spreadsheet Formula", partial(exporting.equation, "spreadsheet"))
        script = partial(self._add_command, menu.addMenu("&Script"))
        script("&Save a Script…", exporting.script)
        script("Copy as &Python", partial(exporting.copy_script, "Python"))
        script("Copy as &R", partial(exporting.copy_script, "R"))

    def add_present(self, presenting: Presenting, selection: Selection, notices: Notices) -> None:
        document, button = self._document, self._bar.present
        self._add(None, "Present", button.click, "Ctrl+Shift+P")
        button.clicked.connect(presenting.toggle)

        def way_out() -> Act | None:
            if notices.more.isChecked():
                return notices.more.toggle
            if presenting.is_on:
                return presenting.leave
            return selection.clear if document.look.selection or document.look.term else None

        self._add(None, "Escape", lambda: (act := way_out()) and act(), "Esc", way_out)
        presenting.changed.connect(self._enable)
        notices.panel_toggled.connect(self._enable)

    def _add_command(
        self,
        menu: QMenu | None,
        text: str,
        act: Act,
        keys: Key | tuple[Key, ...] = "",
        when: Act | None = None,
    ) -> QAction:
        """Add an action that uses or replaces the model, and so first confirms what is typed."""

        def run() -> None:
            confirm_typing(self._parent)
            act()

        return self._add(menu, text, run, keys, when)

    def _add(
        self,
        menu: QMenu | None,
        text: str,
        act: Act,
        keys: Key | tuple[Key, ...] = "",
        when: Act | None = None,
    ) -> QAction:
        action = self.actions[text.replace("&", "").rstrip("…")] = QAction(text, self)
        action.triggered.connect(lambda: act())
        if menu is not None:
            menu.addAction(action)
        if keys:
            self._shortcuts.assign(action, keys if isinstance(keys, tuple) else (keys,))
        # On the window too, so that its keys work while its menu is hidden.
        self._parent.addAction(action)
        if when is not None:
            self._conditions.append((partial(_offer, action), when))
        return action

    def _enable(self) -> None:
        if self._document.dragging:
            return
        for enable, when in self._conditions:
            enable(bool(when()))


def _offer(action: QAction, applies: bool) -> None:
    action.setVisible(applies)
    action.setEnabled(applies)


def _add_changing(menu: QMenu, title: str, fill: Callable[[QMenu], None]) -> QAction:
    submenu = menu.addMenu(title)

    def refill() -> None:
        submenu.clear()
        fill(submenu)

    submenu.aboutToShow.connect(refill)
    return submenu.menuAction()


def fill_plot_menu(view: PlotView, pages: Pages, exporting: Exporting) -> None:
    confirm_typing(view)
    menu = view.menu
    menu.clear()
    menu.addAction("Export This Plot…", partial(exporting.figures, (view.name,)))
    menu.addAction("Export Its Numbers…", partial(exporting.numbers, view.name))
    menu.addAction("Copy as a Picture", partial(exporting.copy_picture, view.name))
    menu.addSeparator()
    board = pages.board
    if len(board.shown) > 1:
        menu.addAction("Enlarge", partial(pages.arrange, (view.name,)))
    if board.shown != board.usual:
        menu.addAction("Show the Usual Plots", partial(pages.arrange, board.usual))
    reset = menu.addAction("Reset Zoom", view.canvas.reset_zoom)
    reset.setEnabled(view.canvas.zoom is not None)


def _list_recent(preferences: Preferences, opening: Opening, menu: QMenu) -> None:
    for path in preferences.recent:
        menu.addAction(literal(f"{path.name}  —  {path.parent}"), partial(opening.open_path, path))
    menu.addSeparator()
    menu.addAction("Clear the List", preferences.forget_recent)


def _list_unsaved(projects: Projects, menu: QMenu) -> None:
    for work in projects.works.earlier:
        menu.addAction(literal(work.name), partial(projects.show, work))
    menu.addSeparator()
    menu.addAction("Discard All of These", projects.works.discard_earlier)


def _list_schemes(appearance: Appearance, menu: QMenu) -> None:
    for scheme, title in SCHEMES.items():
        action = menu.addAction(title, partial(appearance.set_scheme, scheme))
        configured(action, checkable=True, checked=scheme == appearance.scheme)
