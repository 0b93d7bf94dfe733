"""One plot as a card: its title and tools, its legend, and the canvas or the reason for none."""

from dataclasses import replace

from PySide6.QtCore import QEvent, QSize, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QCursor,
    QEnterEvent,
    QFont,
    QHideEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QGridLayout,
    QLabel,
    QLineEdit,
    QMenu,
    QPushButton,
    QSizePolicy,
    QStackedLayout,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from regviz.base.notes import Remedy, without_flags
from regviz.figures.core.description import Figure
from regviz.figures.core.theme import LIGHT, Theme
from regviz.figures.layout.tables import explanation_without
from regviz.gui.views.canvas import Canvas
from regviz.gui.views.caption import Caption
from regviz.gui.views.figure_table import FigureTable
from regviz.gui.views.legend import Legend
from regviz.gui.views.title_bar import TitleBar
from regviz.gui.widgets.basics import configured
from regviz.gui.widgets.choices import forget_hover

_PLAIN = Qt.TextFormat.PlainText
# The least that holds a plot at its ordinary size.
_ROOMY = QSize(260, 170)
# A caption that needs more of the card's height than this is folded.
_CAPTION_SHARE, _FIT_CAPTION_SHARE = 0.25, 0.2


class _Reason(QWidget):
    """Why there is no plot, and the button that would make one."""

    def __init__(self) -> None:
        super().__init__()
        self.remedy: Remedy | None = None
        self.text = configured(QLabel(textFormat=_PLAIN, wordWrap=True), objectName="muted")
        self.text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.button = configured(QPushButton(), visible=False)
        column = QVBoxLayout(self)
        column.setContentsMargins(24, 4, 24, 4)
        column.setSpacing(12)
        column.addStretch()
        column.addWidget(self.text)
        column.addWidget(self.button, 0, Qt.AlignmentFlag.AlignHCenter)
        column.addStretch()

    def show_figure(self, figure: Figure) -> None:
        self.remedy = figure.remedy
        if not (figure.message or self.text.text()):
            return
        self.text.setText(without_flags(figure.message))
        self.button.setVisible(figure.remedy is not None)
        self.button.setText(figure.remedy.label.replace("&", "&&") if figure.remedy else "")


class _Drawer(QWidget):
    """Rows of controls on the paper's colour. It has no height while they are all hidden."""

    def __init__(self) -> None:
        super().__init__()
        self.theme = LIGHT
        self.rows = QVBoxLayout(self)
        self.rows.setContentsMargins(11, 0, 5, 0)
        self.rows.setSpacing(0)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(self.theme.paper))
            painter.fillRect(0, self.height() - 1, self.width(), 1, QColor(self.theme.grid))


class PlotView(QFrame):
    remedy_chosen = Signal(object)
    row_pointed = Signal(str)
    """The first cell of the table's row that is under the pointer, or "" for none."""
    chosen = Signal()
    """Its menu is about to open, so the plot's actions should apply to it."""

    def __init__(self, name: str, title: str) -> None:
        super().__init__()
        self.name = name
        self._shown: tuple[Figure, bool] = (Figure(""), False)
        self._dressed: object = None
        self._theme, self._wanted_scale = LIGHT, 1.0
        self.setObjectName("card")
        self.canvas, self.legend = Canvas(), Legend()
        self.canvas.setAccessibleName(f"{title} plot")
        self._reason = _Reason()
        self.message, self.remedy_button = self._reason.text, self._reason.button
        self.remedy_button.clicked.connect(lambda: self.remedy_chosen.emit(self._reason.remedy))
        self.menu = QMenu(self)
        self.menu.aboutToShow.connect(self.chosen)
        self._reset = configured(QToolButton(autoRaise=True), text="Reset zoom", visible=False)
        self._reset.clicked.connect(self.canvas.reset_zoom)
        more = configured(QToolButton(autoRaise=True), text="⋯", objectName="more")
        more.setAccessibleName(f"Menu of the {title} plot")
        more.setToolTip("Export, copy or enlarge this plot, or change its title and axes")
        more.setMenu(self.menu)
        more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)

        self._bar = TitleBar(title, more)
        self._bar.setContentsMargins(6, 3, 5, 0)
        self._bar.add(self._reset)
        self.title = self._bar.title
        self._body = QStackedLayout()
        self.grid: FigureTable | None = None
        self.caption = Caption()
        self._drawer = _Drawer()
        self._drawer.rows.addWidget(self._bar.overflow)
        self._bars = QWidget(visible=False)
        self._bar_rows = QVBoxLayout(self._bars)
        self._bar_rows.setContentsMargins(0, 0, 0, 0)
        self._bar_rows.setSpacing(0)
        self._drawer.rows.addWidget(self._bars)
        self._over, self._legend_row = QVBoxLayout(), QVBoxLayout()
        self._lay_out()
        # Only now: a stacked layout with no home yet would show the canvas as a window of its own.
        self._body.addWidget(self.canvas)
        self._body.addWidget(self._reason)
        self.setMinimumSize(170, 150)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._revealed = False
        self._after_popup = QTimer(self, singleShot=True, interval=200)
        self._after_popup.timeout.connect(self._find_pointer)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._follow_focus)

    def add_tool(self, widget: QWidget) -> None:
        """Add a control that appears while the plot has the pointer or the focus."""
        self._bar.add(widget)

    def add_bar(self, widget: QWidget) -> None:
        """Add a row of controls that appears with the tools. It lies over the legend."""
        self._bar_rows.addWidget(widget)

    def offer_counterpart(self, text: str, tip: str) -> QToolButton:
        """Add and return a button for the other form of this figure."""
        button = configured(QToolButton(), text=text, toolTip=tip, accessibleName=tip)
        self._bar.add_fixed(button)
        return button

    def set_style(self, theme: Theme, scale: float) -> None:
        """`scale` enlarges type and marks, as far as the card has room for."""
        self._theme, self._wanted_scale = theme, scale
        self._dress()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._dress()
        share = _FIT_CAPTION_SHARE if self.name == "fit" else _CAPTION_SHARE
        self.caption.set_most_height(round(share * self.height()))

    def enterEvent(self, event: QEnterEvent) -> None:
        self._reveal(True)

    def leaveEvent(self, event: QEvent) -> None:
        self._put_tools_away()

    def hideEvent(self, event: QHideEvent) -> None:
        forget_hover(self)
        self._reveal(False)

    def show_figure(self, figure: Figure, hold: bool) -> None:
        if (figure, hold) == self._shown:
            return
        self._shown = (figure, hold)
        self.title.setText(figure.title)
        self._reason.show_figure(figure)
        body = self._reason if figure.message else self.canvas
        self._body.setCurrentWidget(self._tabulate(figure) if figure.table else body)
        self._explain()
        self._legend_row.setContentsMargins(11, 0, 5, 4 if figure.table else 0)
        self.legend.show_figure(figure)
        self.canvas.show_figure(figure, hold)
        self._reset.setVisible(self.canvas.zoom is not None)

    def set_dimmed(self, dimmed: bool) -> None:
        self.canvas.set_dimmed(dimmed)
        if self.grid is not None:
            self.grid.setEnabled(not dimmed)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        at = self.canvas.mapFromGlobal(event.globalPos())
        if not (by_mouse and self.canvas.pointer.delete(at)):
            self.menu.popup(event.globalPos())

    def _lay_out(self) -> None:
        """The drawer and an unfolded caption lie over the plot, and so never change its size."""
        grid, legend = QGridLayout(self), self._legend_row
        grid.setContentsMargins(2, 2, 2, 4)
        grid.setSpacing(0)
        legend.setContentsMargins(11, 0, 5, 0)
        legend.addWidget(self.legend)
        grid.addWidget(self._bar, 0, 0)
        self._over.addWidget(self._drawer)
        self._over.addStretch()
        grid.addLayout(self._over, 1, 0, 2, 1)
        grid.addLayout(legend, 1, 0)
        grid.addLayout(self._body, 2, 0)
        grid.addWidget(self.caption, 2, 0, 2, 1, Qt.AlignmentFlag.AlignBottom)
        grid.setRowStretch(2, 1)
        self.caption.folded.connect(lambda height: grid.setRowMinimumHeight(3, height))

    def _follow_focus(self, _: QWidget | None, focus: QWidget | None) -> None:
        if QApplication.activePopupWidget() is None:
            self._reveal(self.underMouse() or (focus is not None and self.isAncestorOf(focus)))

    def _put_tools_away(self) -> None:
        """The pointer has left. The tools stay while a list is open, or a field is typed in."""
        focus = QApplication.focusWidget()
        if QApplication.activePopupWidget() is not None:
            self._after_popup.start()
        elif focus is None or not any(p.isAncestorOf(focus) for p in (self._bar, self._drawer)):
            self._reveal(False)
        elif not isinstance(focus, QLineEdit):
            # Qt would pass the focus of a hidden tool on, as the Tab key does.
            focus.clearFocus()
            self._reveal(False)

    def _find_pointer(self) -> None:
        """Qt does not say where the pointer went while a list was open."""
        if QApplication.activePopupWidget() is not None:
            self._after_popup.start()
        elif not self.rect().contains(self.mapFromGlobal(QCursor.pos())):
            forget_hover(self)
            self._put_tools_away()

    def _reveal(self, revealed: bool) -> None:
        if revealed == self._revealed:
            return
        self._revealed = revealed
        if revealed:
            # A legend whose groups can be clicked stays in sight.
            clickable = self.legend.focusPolicy() != Qt.FocusPolicy.NoFocus
            self._over.setContentsMargins(0, self.legend.height() if clickable else 0, 0, 0)
            self._drawer.raise_()
        self._bar.reveal(revealed)
        self._bars.setVisible(revealed)

    def _dress(self) -> None:
        room = min(self.width() / _ROOMY.width(), self.height() / _ROOMY.height())
        theme, scale = self._theme, min(self._wanted_scale, max(round(room, 1), 1))
        if (theme, scale) == self._dressed:
            return
        self._dressed, self._drawer.theme = (theme, scale), theme
        self.title.setFont(_type(scale, QFont.Weight.DemiBold))
        self.legend.set_style(theme, _type(0.95 * scale))
        self.canvas.set_style(theme, _type(0.95 * scale), scale)
        # Sentences as large as the axes' type would leave a projected plot no room.
        self.caption.set_style(theme, _type(0.95 * scale**0.5))

    def _explain(self) -> None:
        """The caption names the columns that a table has no room for, and does not explain them."""
        figure, _ = self._shown
        if figure.table and self.grid is not None and (hidden := self.grid.hidden):
            cue = f"Point at a row for more columns: {', '.join(c.title for c in hidden)}."
            words = f"{cue} {explanation_without(figure, hidden)}".strip()
            figure = replace(figure, explanation=words)
        self.caption.show_figure(figure)

    def _tabulate(self, figure: Figure) -> FigureTable:
        if self.grid is None:
            self.grid = FigureTable(figure.title)
            self.grid.hidden_changed.connect(self._explain)
            self.grid.pointed.connect(self.row_pointed)
            self._body.addWidget(self.grid)
        self.grid.show_columns(figure.table)
        return self.grid


def _type(scale: float, weight: QFont.Weight = QFont.Weight.Normal) -> QFont:
    font = QFont(QApplication.font())
    font.setPointSizeF(scale * font.pointSizeF())
    font.setWeight(weight)
    return font
