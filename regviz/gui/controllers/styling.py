"""Editing a plot's words and axes on the plot itself."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QToolButton

from regviz.figures.catalog import PLOTS
from regviz.figures.core.styles import AxisStyle
from regviz.figures.styling.drawing import SIDES
from regviz.figures.styling.framing import framed
from regviz.gui.dialogs.styling.dialog import StyleDialog
from regviz.gui.state.document import Document
from regviz.gui.views.plot import PlotView
from regviz.gui.widgets.properties import configured


class Styling:
    def __init__(self, document: Document) -> None:
        self._document = document
        self.dialog: StyleDialog | None = None
        self.buttons: dict[PlotView, QToolButton] = {}

    def attach(self, view: PlotView) -> None:
        view.canvas.pointer.axis_clicked.connect(partial(self.open, view))
        view.title.clicked.connect(partial(self.open, view, "title"))
        view.chosen.connect(
            lambda: view.menu.addAction("Title and Axes…", partial(self.open, view, "title"))
        )
        button = self.buttons[view] = configured(QToolButton(), visible=False)
        button.clicked.connect(partial(self._unlock_or_show_all, view))
        view.add_tool(button)

    def open(self, view: PlotView, part: str) -> None:
        """With the focus on the `part`: the title, x or y."""
        if self.dialog is None or self.dialog.view is not view:
            self.close()
            self.dialog = StyleDialog(PLOTS[view.name].title, view)
            self.dialog.editor.changed.connect(self._document.restyle)
            self.dialog.finished.connect(self._forget)
            self.dialog.stand_beside_its_plot()
        self.follow(view)
        self.dialog.show()
        self.dialog.activateWindow()
        editor = self.dialog.editor
        next((editor.axes[s].low for s in SIDES if s == part), editor.texts["title"]).setFocus()

    def close(self) -> None:
        if self.dialog:
            self.dialog.close()

    def follow(self, view: PlotView) -> None:
        """The plot has a new figure."""
        canvas, button = view.canvas, self.buttons[view]
        if self._is_locked(view):
            text, tip = "Unlock", "Let the axes choose their own ranges again"
        elif self._is_cut_off(view):
            text, tip = "Show all", "Lock the y axis at a range that holds every stem"
        else:
            text = tip = ""
        if text != button.text():
            configured(button, text=text, toolTip=tip, visible=bool(text))
        if self.dialog and self.dialog.view is view:
            style = self._document.look.style_of(view.name)
            self.dialog.editor.show_for(view.name, framed(canvas.figure, canvas.zoom), style)

    def _is_locked(self, view: PlotView) -> bool:
        style, figure = self._document.look.style_of(view.name), view.canvas.figure
        return any(getattr(style, s).on(getattr(figure, s).measures).locked for s in SIDES)

    def _is_cut_off(self, view: PlotView) -> bool:
        canvas = view.canvas
        return bool(canvas.figure.whole and canvas.has_arrows and canvas.zoom is None)

    def _unlock_or_show_all(self, view: PlotView) -> None:
        look, figure = self._document.look, view.canvas.figure
        style = look.style_of(view.name)
        if self._is_locked(view):
            x, y = (replace(axis, low=None, high=None) for axis in (style.x, style.y))
            style = replace(style, x=x, y=y)
        elif figure.whole:
            low, high = (float(f"{end:.3g}") for end in figure.whole)
            label = style.y.on(figure.y.measures).label
            style = replace(style, y=AxisStyle(label, low, high, measures=figure.y.measures))
        self._document.restyle(view.name, style)

    def _forget(self) -> None:
        self.dialog = None
