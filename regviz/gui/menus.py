"""The menu bar, and the menu of each plot."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from regviz.figures.catalog import EXPLORE, PLOTS
from regviz.figures.topics import TOPICS
from regviz.gui.controllers.appearance import SCHEMES
from regviz.gui.dialogs.file_dialogs import ask_to_open
from regviz.gui.dialogs.help import about, manual, show_help
from regviz.gui.dialogs.predict_dialog import PredictDialog
from regviz.gui.dialogs.translator_dialog import TranslatorDialog
from regviz.gui.panels.trays.pins import pin_this_fit
from regviz.gui.views.plot import PlotView
from regviz.gui.widgets.choices import literal
from regviz.lessons import built_in
from regviz.workflow.examples import EXAMPLES

if TYPE_CHECKING:
    from regviz.gui.window import Window

Keys = QKeySequence.StandardKey
Act = Callable[[], object]


class Menus(QObject):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window = window
        self.actions: dict[str, QAction] = {}
        self._conditions: list[tuple[QAction, Callable[[], object]]] = []
        bar = window.menuBar()
        self._file(bar.addMenu("&File"))
        self._edit(bar.addMenu("&Edit"))
        self._view(bar.addMenu("&View"))
        self._model(bar.addMenu("&Model"))
        self._examples(bar.addMenu("E&xamples"))
        self._lessons = bar.addMenu("&Lessons")
        window.engine.background_job("", built_in, self._list_lessons, window.report)
        help_menu = bar.addMenu("&Help")
        show = partial(show_help, window, "Using regviz")
        self._add(
            help_menu,
            "&Using regviz",
            lambda: window.jobs.run("help", "", manual, show),
            Keys.HelpContents,
        )
        self._add(help_menu, "&About regviz", lambda: show_help(window, "About regviz", about()))
        window.document.changed.connect(self._enable)
        window.document.arrived.connect(self._enable)

    def fill_plot_menu(self, view: PlotView) -> None:
        window, menu = self._window, view.menu
        menu.clear()
        _item(menu, "Export This Plot…", partial(window.exporting.figures, (view.name,)))
        _item(menu, "Export Its Numbers…", partial(window.exporting.numbers, view.name))
        _item(menu, "Copy as a Picture", partial(window.exporting.copy_picture, view.name))
        menu.addSeparator()
        board = window.pages.board
        if len(board.shown) > 1:
            _item(menu, "Enlarge", partial(window.pages.arrange, (view.name,)))
        if board.shown != board.names:
            _item(menu, "Show All Plots", partial(window.pages.arrange, board.names))
        _item(menu, "Reset Zoom", view.canvas.reset_zoom).setEnabled(view.canvas.zoom is not None)

    def _add(
        self, menu: QMenu, text: str, act: Act, keys: Keys | str = "", when: Act | None = None
    ) -> QAction:
        action = self.actions[text.replace("&", "").rstrip("…")] = _item(menu, text, act)
        if isinstance(keys, str):
            action.setShortcut(QKeySequence(keys))
        else:
            action.setShortcuts(keys)
        # On the window too, so that shortcuts work while the menu bar is hidden.
        self._window.addAction(action)
        if when is not None:
            self._conditions.append((action, when))
        return action

    def _changing(self, menu: QMenu, title: str, fill: Callable[[QMenu], None]) -> None:
        submenu = menu.addMenu(title)

        def refill() -> None:
            submenu.clear()
            fill(submenu)

        submenu.aboutToShow.connect(refill)

    def _enable(self) -> None:
        if self._window.document.dragging:
            return
        for action, when in self._conditions:
            action.setEnabled(bool(when()))

    def _file(self, menu: QMenu) -> None:
        window, add = self._window, partial(self._add, menu)
        opening, document = window.opening, window.document
        add("&Open…", opening.ask, Keys.Open)
        self._changing(menu, "Open &Recent", self._list_recent)
        self._changing(menu, "&Unsaved Work", self._list_unsaved)
        add("Re&load", opening.reloading.reload, Keys.Refresh, lambda: opening.reloading.data_file)
        add("&Import Preview…", opening.review, "Ctrl+I", lambda: document.settings.provenance)
        menu.addSeparator()
        add("&Save Project", window.projects.save, Keys.Save)
        add("Save Project &As…", window.projects.save_as, "Ctrl+Shift+S")
        menu.addSeparator()
        exporting, pages = window.exporting, window.pages
        add("&Export Figures…", lambda: exporting.figures(pages.board.shown), "Ctrl+E")
        add(
            "Export a &Penalty Sweep…",
            lambda: exporting.sweep(pages.board.shown, "penalty"),
            when=lambda: document.settings.penalization.penalty != "none",
        )
        add(
            "Export a &Degree Sweep…",
            lambda: exporting.sweep(pages.board.shown, "basis"),
            when=lambda: document.settings.features.basis != "linear",
        )
        add(
            "Export a Repor&t…",
            lambda: exporting.report(
                tuple(dict.fromkeys([*EXPLORE, "residuals", "qq", *pages.board.shown]))
            ),
        )
        menu.addSeparator()
        add("&Quit", window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

    def _edit(self, menu: QMenu) -> None:
        window, add = self._window, partial(self._add, menu)
        document, selection = window.document, window.selection
        add("&Undo", document.undo, Keys.Undo, lambda: document.can_undo)
        add("&Redo", document.redo, Keys.Redo, lambda: document.can_redo)
        menu.addSeparator()
        add("P&in This Fit", partial(pin_this_fit, document), "Ctrl+P")
        add("Re&move All Pins", lambda: document.edit(pins=()), "", lambda: document.settings.pins)
        menu.addSeparator()
        add("&Paste Cells as a Table", window.opening.paste, Keys.Paste)
        menu.addSeparator()
        add(
            "E&xclude Selected Rows",
            selection.exclude,
            Keys.Delete,
            lambda: document.look.selection,
        )
        add(
            "Res&tore Excluded Rows", selection.restore, "", lambda: document.settings.data.excluded
        )
        add(
            "Select &Nothing",
            selection.clear,
            "Esc",
            lambda: document.look.selection or document.look.term,
        )

    def _view(self, menu: QMenu) -> None:
        window, add = self._window, partial(self._add, menu)
        pages = dict.fromkeys(topic.page for topic in TOPICS.values())
        for index, page in enumerate(pages):
            add(page, partial(window.pages.tabs.setCurrentIndex, index), f"Ctrl+{index + 1}")
        add("&Next Topic", partial(window.pages.step_topic, 1), "Ctrl+PgDown")
        add("Pre&vious Topic", partial(window.pages.step_topic, -1), "Ctrl+PgUp")
        add("&Go to the Plots or the Controls", window.switch_side, "F6")
        menu.addSeparator()
        self._changing(menu, "&Plots on This Page", self._list_plots)
        add("Reset &Zoom", lambda: window.document.set_look(zooms=()), "Ctrl+0")
        add("Reset &Layout", window.reset_layout)
        menu.addSeparator()
        projector = add(
            "Pro&jector Mode",
            lambda: window.set_projector(window.appearance.scale == 1),
            "Ctrl+Shift+P",
        )
        projector.setCheckable(True)
        add(
            "&Full Screen",
            lambda: window.setWindowState(window.windowState() ^ Qt.WindowState.WindowFullScreen),
            "F11",
        )
        self._changing(menu, "&Appearance", self._list_schemes)

    def _model(self, menu: QMenu) -> None:
        window, add = self._window, partial(self._add, menu)
        document, exporting = window.document, window.exporting

        def predict() -> None:
            PredictDialog(window, document, window.jobs, exporting, window.preferences).open()

        add(
            "&Predict…",
            predict,
            "Ctrl+R",
            lambda: document.frame and document.frame.fit.sample.train_count,
        )
        add("λ in &Other Tools…", lambda: TranslatorDialog(window, document, window.jobs).open())
        menu.addSeparator()
        table = partial(self._add, menu.addMenu("&Coefficient Table"))
        table("&Save as CSV…", partial(exporting.coefficients, "csv", to_file=True))
        table("Copy as &CSV", partial(exporting.coefficients, "csv"))
        table("Copy as &Markdown", partial(exporting.coefficients, "markdown"))
        table("Copy as a &LaTeX Table", partial(exporting.coefficients, "latex"))
        equation = partial(self._add, menu.addMenu("&Equation"))
        equation("Copy as &Text", partial(exporting.equation, "text"))
        equation("Copy as &LaTeX", partial(exporting.equation, "latex"))
        equation("Copy as a &Spreadsheet Formula", partial(exporting.equation, "spreadsheet"))
        menu.addSeparator()
        add("Copy as P&ython", partial(exporting.copy_script, "Python"))
        add("Copy as &R", partial(exporting.copy_script, "R"))
        add("Save a &Script…", exporting.script)

    def _examples(self, menu: QMenu) -> None:
        first_real = next(name for name, example in EXAMPLES.items() if example.credit)
        for name, example in EXAMPLES.items():
            if name == first_real:
                menu.addSeparator()
            self._add(menu, example.title, partial(self._window.opening.open_example, name))

    def _list_lessons(self, lessons: dict[str, Path]) -> None:
        window, menu = self._window, self._lessons
        for title, path in lessons.items():
            self._add(menu, title, partial(window.teaching.open, path))
        menu.addSeparator()
        ask = partial(ask_to_open, window, window.preferences, "Open a Lesson", "Lessons (*.toml)")
        self._add(menu, "&Open a Lesson…", partial(ask, window.teaching.open))
        self._add(
            menu, "&Leave the Lesson", window.teaching.leave, when=lambda: window.teaching.own_work
        )

    def _list_recent(self, menu: QMenu) -> None:
        window = self._window
        for path in (recent := window.preferences.recent):
            _item(
                menu,
                literal(f"{path.name}  —  {path.parent}"),
                partial(window.opening.open_path, path),
            )
        menu.addSeparator()
        _item(menu, "Clear the List", window.preferences.forget_recent).setEnabled(bool(recent))

    def _list_unsaved(self, menu: QMenu) -> None:
        projects = self._window.projects
        for work in (earlier := projects.works.earlier):
            _item(menu, literal(work.name), partial(projects.show, work))
        menu.addSeparator()
        _item(menu, "Discard All of These", projects.works.discard_earlier).setEnabled(
            bool(earlier)
        )

    def _list_plots(self, menu: QMenu) -> None:
        pages = self._window.pages
        for name in pages.board.names:
            toggled = tuple(set(pages.board.shown) ^ {name})
            _item(
                menu, PLOTS[name].title, partial(pages.arrange, toggled), name in pages.board.shown
            )

    def _list_schemes(self, menu: QMenu) -> None:
        appearance = self._window.appearance
        for scheme, title in SCHEMES.items():
            _item(menu, title, partial(appearance.set_scheme, scheme), scheme == appearance.scheme)


def _item(menu: QMenu, text: str, act: Act, checked: bool | None = None) -> QAction:
    action = menu.addAction(text)
    action.triggered.connect(lambda: act())
    if checked is not None:
        action.setCheckable(True)
        action.setChecked(checked)
    return action
