"""Editing a plot's words and axes on the plot itself."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QToolButton

from regviz.figures.catalog import PLOTS
from regviz.figures.styling.drawing import SIDES
from regviz.figures.styling.framing import framed
from regviz.gui.dialogs.style_editor import StyleDialog
from regviz.gui.state.document import Document
from regviz.gui.views.plot import PlotView
from regviz.gui.widgets.basics import tool_button


class Styling:
    def __init__(self, document: Document) -> None:
        self._document = document
        self.dialog: StyleDialog | None = None
        self.buttons: dict[PlotView, QToolButton] = {}

    def attach(self, view: PlotView) -> None:
        view.canvas.pointer.axis_clicked.connect(partial(self.open, view))
        view.chosen.connect(
            lambda: view.menu.addAction("Title and Axes…", partial(self.open, view, "title"))
        )
        button = self.buttons[view] = tool_button("Unlock", visible=False)
        button.setToolTip("Let the axes choose their own ranges again")
        button.clicked.connect(partial(self._unlock, view))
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
        if (is_locked := self._is_locked(view)) == button.isHidden():
            button.setVisible(is_locked)
        if self.dialog and self.dialog.view is view:
            style = self._document.look.style_of(view.name)
            self.dialog.editor.show_for(view.name, framed(canvas.figure, canvas.zoom), style)

    def _is_locked(self, view: PlotView) -> bool:
        style, figure = self._document.look.style_of(view.name), view.canvas.figure
        return style.x.on(figure.x.measures).locked or style.y.on(figure.y.measures).locked

    def _unlock(self, view: PlotView) -> None:
        style = self._document.look.style_of(view.name)
        x, y = (replace(axis, low=None, high=None) for axis in (style.x, style.y))
        self._document.restyle(view.name, replace(style, x=x, y=y))

    def _forget(self) -> None:
        self.dialog = None
