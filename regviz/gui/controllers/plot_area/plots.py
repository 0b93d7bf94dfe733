"""Connects every plot to the document: figures one way, drags, zooms and clicks the other."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QToolButton

from regviz.figures.catalog import PLOTS
from regviz.figures.core.camera import turned
from regviz.figures.core.description import Box
from regviz.figures.core.theme import LIGHT, Theme
from regviz.figures.options import PlotOption
from regviz.figures.parts.trace import shown_labels
from regviz.figures.styling.drawing import SIDES
from regviz.figures.styling.framing import framed
from regviz.figures.topics import TOPICS, Circumstances, Offer, offer_plots
from regviz.gui.controllers.plot_area.selection import Selection
from regviz.gui.dialogs.style_editor import StyleDialog
from regviz.gui.engine.frames import Frame
from regviz.gui.panels.trays.axes_bar import AxesBar
from regviz.gui.panels.trays.read_back_bar import ReadBackBar
from regviz.gui.state.document import Document
from regviz.gui.state.scheduler import FrameScheduler
from regviz.gui.views.picking import Term
from regviz.gui.views.plot import PlotView
from regviz.gui.widgets.basics import tool_button
from regviz.gui.widgets.choices import QuietChoice, Toggle
from regviz.model.penalties.catalog import PENALTIES
from regviz.workflow.parameter_edits import is_parameter_field

_BUILD_PAUSE_MS = 25
_LONGEST_CHOICE = 28


class Plots(QObject):
    solving_requested = Signal(str)
    """For a file of targets, with the name of the input to solve for."""

    def __init__(
        self, scheduler: FrameScheduler, selection: Selection, fill_menu: Callable[[PlotView], None]
    ) -> None:
        super().__init__(scheduler)
        document, self._scheduler = scheduler.document, scheduler
        self._document, self._selection, self._fill_menu = document, selection, fill_menu
        self._tools: dict[PlotView, list[tuple[PlotOption, QuietChoice | Toggle]]] = {}
        self._offered: dict[PlotView, object] = {}
        self.axes_bars: dict[PlotView, AxesBar] = {}
        self.read_back_bars: dict[PlotView, ReadBackBar] = {}
        self.styling = Styling(document)
        self.visible: list[PlotView] = []
        self._theme, self._scale, self._dimmed = LIGHT, 1.0, False
        self._holding = False
        self._lit: Term | None = None
        self._lit_in: tuple[str, ...] = ()
        """The names of all the terms, when that one was lit."""
        self._unbuilt = [name for topic in TOPICS.values() for name in topic.plots]
        self._spare: list[PlotView] = []
        self.builder = QTimer(self, interval=_BUILD_PAUSE_MS)
        self.builder.timeout.connect(self._build_ahead)
        scheduler.arrived.connect(self._show_frame)
        document.released.connect(self._release_axes)

    def close(self) -> None:
        """The spare plots are outside the window, so that restyling it does not wait for them."""
        self.builder.stop()
        while self._spare:
            self._spare.pop().deleteLater()

    def make(self, name: str) -> PlotView:
        if view := next((view for view in self._spare if view.name == name), None):
            self._spare.remove(view)
        else:
            view = self._build(name)
        canvas, pointer = view.canvas, view.canvas.pointer
        canvas.zoomed.connect(partial(self._zoomed, name))
        pointer.knob_moved.connect(self._turn)
        pointer.dragging.connect(self._document.set_dragging)
        pointer.clicked.connect(self._selection.click)
        pointer.pointed.connect(self._point_at)
        pointer.turned.connect(self._turn_view)
        pointer.boxed.connect(lambda box: self._selection.enclose(canvas.drawn, box))
        pointer.point_moved.connect(self._selection.move_point)
        pointer.point_added.connect(self._selection.add_point)
        pointer.point_deleted.connect(self._selection.delete_point)
        pointer.set_by_hand.connect(self._document.apply)
        if name == "table":
            view.row_pointed.connect(self._point_at_row)
        view.legend.group_clicked.connect(self._selection.toggle_group)
        view.remedy_chosen.connect(lambda remedy: self._document.apply(remedy.changes))
        view.chosen.connect(partial(self._fill_menu, view))
        view.destroyed.connect(partial(self._forget, view))
        self._tools[view] = []
        self.styling.attach(view)
        for option in PLOTS[name].options:
            tool = (Toggle if option.toggle else QuietChoice)(option.title)
            tool.hide()
            tool.changed.connect(partial(self._choose, option))
            view.add_tool(tool)
            self._tools[view].append((option, tool))
        if PLOTS[name].reads_back:
            reading = self.read_back_bars[view] = ReadBackBar(self._document)
            pointer.level_moved.connect(reading.drag_to)
            reading.file_requested.connect(self.solving_requested)
            view.add_tool(reading.button)
            view.add_bar(reading)
        if along := PLOTS[name].along:
            bar = self.axes_bars[view] = AxesBar(self._document, along)
            bar.more.clicked.connect(partial(self.styling.open, view, "x"))
            view.add_tool(bar.button)
            view.add_bar(bar)
        return view

    def set_visible(self, views: list[PlotView]) -> None:
        """Until its own frame comes, a plot that was hidden shows an old one, and so is dimmed."""
        for view in views:
            if view not in self.visible:
                view.set_style(self._theme, self._scale)
                view.set_dimmed(True)
        if self.styling.dialog and self.styling.dialog.view not in views:
            self.styling.close()
        self._point_at(None)
        self.visible, self._offered = views, {}
        self._scheduler.show_plots(tuple(view.name for view in views))
        if not self._scheduler.behind:
            self._show_frame()

    def set_style(self, theme: Theme, scale: float) -> None:
        self._theme, self._scale = theme, scale
        for view in self.visible:
            view.set_style(self._theme, self._scale)

    def set_dimmed(self, dimmed: bool) -> None:
        self._dimmed = dimmed
        for view in self.visible:
            view.set_dimmed(dimmed)

    def _forget(self, view: PlotView, *_: object) -> None:
        for parts in (self._tools, self.axes_bars, self.read_back_bars, self.styling.buttons):
            parts.pop(view, None)

    def _build_ahead(self) -> None:
        """Make the other pages' plots in idle moments: four at once would stall the window."""
        if not self._unbuilt:
            self.builder.stop()
        elif self._scheduler.engine.idle and not self._document.dragging:
            self._spare.append(self._build(self._unbuilt[0]))

    def _build(self, name: str) -> PlotView:
        if name in self._unbuilt:
            self._unbuilt.remove(name)
        view = PlotView(name, PLOTS[name].title)
        view.set_style(self._theme, self._scale)
        return view

    def _show_frame(self) -> None:
        document, frame = self._document, self._scheduler.frame
        assert frame is not None
        self._holding = document.dragging
        if self._lit and self._lit_in != frame.fit.design.names:
            self._point_at(None)
        for view in self.visible:
            if (figure := frame.figures.get(view.name)) is None:
                continue
            view.canvas.set_zoom(dict(document.look.zooms).get(view.name))
            view.show_figure(figure, self._holding)
            view.set_dimmed(self._dimmed and self._scheduler.behind)
            if not self._holding:
                self._offer_options(view, frame)
            self.styling.follow(view)
            if view in self.read_back_bars:
                self.read_back_bars[view].show_for(frame.fit, frame.request.look, figure)
        if self._lit:
            self._light()

    def _point_at(self, position: int | None) -> None:
        """Light a term in every plot. The document does not know of it, and no frame is needed."""
        frame, self._lit = self._scheduler.frame, None
        if frame and position is not None and position < len(frame.fit.design.names):
            labels = shown_labels(frame.fit, frame.request.look.original_units)
            self._lit, self._lit_in = Term(position, labels[position]), frame.fit.design.names
        self._light()

    def _point_at_row(self, name: str) -> None:
        """A row has the term's name as it is penalised or in original units. An F test has none."""
        frame, positions = self._scheduler.frame, {}
        if frame and not (frame.request.look.f_tests and frame.fit.is_unpenalized):
            both = frame.fit.design.original_names, frame.fit.design.names
            positions = {term: at for names in both for at, term in enumerate(names)}
        self._point_at(positions.get(name))

    def _light(self) -> None:
        """A plot that still shows an older frame may have other terms, and is not lit."""
        figures = self._scheduler.frame.figures if self._scheduler.frame else {}
        for view in self.visible:
            view.canvas.light(self._lit if view.canvas.figure is figures.get(view.name) else None)

    def _offer_options(self, view: PlotView, frame: Frame) -> None:
        settings, look = self._document.settings, frame.request.look
        offered = (frame.fit.lifetimes, look, settings.against)
        if offered == self._offered.get(view):
            return
        self._offered[view] = offered
        for option, tool in self._tools[view]:
            choices = option.choices(frame.fit) if option.applies(frame.fit, look) else ()
            tool.set_options([(value, text[:_LONGEST_CHOICE]) for value, text in choices])
            tool.show_value(option.value(settings, look))
            tool.setVisible(len(choices) > 1)
        if view in self.axes_bars:
            self.axes_bars[view].show_for(frame.fit, look)

    def _release_axes(self) -> None:
        if self._holding:
            self._show_frame()

    def _choose(self, option: PlotOption, value: Any) -> None:
        self._document.apply({option.field: value})

    def _zoomed(self, name: str, box: Box | None) -> None:
        others = [zoom for zoom in self._document.look.zooms if zoom[0] != name]
        self._document.set_look(zooms=(*others, (name, box)) if box else tuple(others))

    def _turn_view(self, right: float, down: float) -> None:
        self._document.set_look(angle=turned(self._document.look.angle, right, down))

    def _turn(self, knob: str, value: float) -> None:
        penalty = PENALTIES[self._document.settings.penalization.penalty]
        if knob in ("iteration", "left_out"):
            self._document.set_look(**{knob: max(int(value), 0)})
        elif knob == "power" or is_parameter_field(knob):
            self._document.edit(**{knob: value})
        elif knob != "lam":
            self._document.edit(**{knob: int(value)})
        elif penalty.knob == "lam":
            self._document.edit(lam=value)
        elif value and penalty.slider.drawn_as:
            # It is shown at λ = 0 of another's path, so leaving there means that other.
            self._document.edit(penalty=penalty.slider.drawn_as, lam=value)


class Styling:
    """It edits a plot's words and axes on the plot itself."""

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


class UsualPlots:
    def __init__(self, document: Document, scheduler: FrameScheduler) -> None:
        self._document, self._scheduler, self._on_power = document, scheduler, False
        self._settings, self._now = document.settings, Circumstances()
        self._offer: Offer | None = None
        self.is_presenting = False
        document.edited.connect(self._edited)

    def offer(self) -> Offer:
        """Return the plots that suit the model. A drag changes only which slider moved last."""
        document, frame = self._document, self._scheduler.frame
        settings = document.settings
        now = replace(self._now, on_power=self._on_power, is_presenting=self.is_presenting)
        if self._offer and document.dragging and now == self._now:
            return self._offer
        if frame:
            fit = frame.fit
            coefficients = len(fit.design.names) + fit.has_intercept
            now = replace(
                now,
                positive=frame.positive_target,
                underdetermined=coefficients > fit.sample.train_count,
                has_two_terms=len(fit.design.names) > 1,
            )
        if self._offer is None or settings is not self._settings or now != self._now:
            self._settings, self._now = settings, now
            self._offer = offer_plots(settings, now)
        return self._offer

    def _edited(self, fields: Collection[str]) -> None:
        self._on_power = "power" in fields
