"""Text with formulas, whose glossary terms show their meaning under the pointer."""

import html
import math
import re
from concurrent.futures import Future
from functools import partial
from typing import cast

from PySide6.QtCore import QEvent, QPoint, QPointF, QSize, Qt, QTimer, QUrl
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QFont,
    QFontMetricsF,
    QImage,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPalette,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextImageFormat,
)
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from regviz.base import threads
from regviz.figures.core.typesetting import Typeset, typeset
from regviz.gui.widgets.formula_painting import em_beside, paint_formula
from regviz.lessons.glossary import Definition, Glossary
from regviz.lessons.markup import Paragraph, TextRun, formulas, paragraphs

_UNDERLINE = QColor("#8c95a1")
_GAP = "\ufffc"
# In ems. A formula that is taller has an exponent or an accent.
_TALLEST_LETTER = 0.76
_SetFormulas = dict[tuple[str, bool], Typeset]


class GlossedText:
    """Laid-out text for a widget to paint. It is built from runs, and is never read as HTML."""

    def __init__(self, owner: QWidget) -> None:
        # With no parent, Python could free it inside another object's destructor, which deadlocks.
        self.document = QTextDocument(owner)
        self.document.setUndoRedoEnabled(False)
        self.document.setDocumentMargin(0)
        self._terms: list[tuple[int, int, Definition]] = []
        self._formulas: list[tuple[int, Typeset, float]] = []
        """Each has the position of the gap that it is painted in, and its em."""
        self._stops: dict[int, str] = {}
        """Qt may end a line after any gap, so the punctuation after a formula is in its gap."""
        self.words = ""
        """What a screen reader says."""

    def write(
        self,
        parts: list[Paragraph],
        font: QFont,
        glossary: Glossary,
        leading: int = 100,
        known: _SetFormulas | None = None,
    ) -> None:
        """A formula that is not among the `known` leaves a gap of about its size."""
        self.document.clear()
        self.document.setDefaultFont(font)
        self._terms, self._formulas, self._stops, self.words = [], [], {}, ""
        cursor = QTextCursor(self.document)
        for index, part in enumerate(parts):
            block = _block_format(part, QFontMetricsF(font), leading, first=not index)
            (cursor.insertBlock if index else cursor.setBlockFormat)(block)
            self.words += "\n" if index else ""
            for run in (TextRun("•\u00a0"), *part.runs) if part.kind == "item" else part.runs:
                self._insert(cursor, run, part.kind == "formula", known or {})
        self._underline(glossary)
        if self._formulas:
            blank = QImage(1, 1, QImage.Format.Format_ARGB32)
            blank.fill(0)
            self.document.addResource(QTextDocument.ResourceType.ImageResource, QUrl("gap"), blank)
            self._size_gaps()

    def height(self, width: int) -> int:
        self._lay_out(width)
        return round(self.document.size().height())

    def draw(self, painter: QPainter, corner: QPoint, width: int, colour: QColor) -> None:
        self._lay_out(width)
        context, palette = QAbstractTextDocumentLayout.PaintContext(), QPalette()
        palette.setColor(QPalette.ColorRole.Text, colour)
        context.palette = palette
        painter.save()
        painter.translate(corner)
        self.document.documentLayout().draw(painter, context)
        for position, formula, em in self._fitted():
            block = self.document.findBlock(position)
            layout, place = block.layout(), position - block.position()
            line = layout.lineForTextPosition(place)
            ends = [cast(tuple[float, int], line.cursorToX(at))[0] for at in (place, place + 1)]
            left = layout.position().x() + min(ends)
            baseline = round(layout.position().y() + line.y() + line.ascent())
            paint_formula(painter, formula, left, baseline, em, colour)
            if stop := self._stops.get(position):
                painter.setFont(self.document.defaultFont())
                painter.setPen(colour)
                painter.drawText(QPointF(left + em * formula.width, baseline), stop)
        painter.restore()

    def hover(self, widget: QWidget, at: QPoint, corner: QPoint) -> None:
        """Show the meaning of the term at this point of the widget, if there is one."""
        self._lay_out(widget.width() - 2 * corner.x())
        layout = self.document.documentLayout()
        position = layout.hitTest(QPointF(at - corner), Qt.HitTestAccuracy.ExactHit)
        definition = next((one for start, end, one in self._terms if start <= position < end), None)
        if definition is None:
            widget.unsetCursor()
            QToolTip.hideText()
            return
        widget.setCursor(Qt.CursorShape.WhatsThisCursor)
        tip = f"<p><b>{html.escape(definition.term)}</b><br>{html.escape(definition.meaning)}</p>"
        QToolTip.showText(widget.mapToGlobal(at), tip, widget)

    def _lay_out(self, width: int) -> None:
        if self.document.textWidth() != max(width, 1):
            self.document.setTextWidth(max(width, 1))
            self._size_gaps()

    def _insert(
        self, cursor: QTextCursor, run: TextRun, display: bool, known: _SetFormulas
    ) -> None:
        words, style = run.text, QTextCharFormat()
        if run.bold:
            style.setFontWeight(QFont.Weight.DemiBold)
        if run.formula:
            gap = Typeset(words, width=0.4 * min(len(words), 40))
            formula = known.get((words, display), gap)
            words = formula.words
            if not formula.fault:
                em = (1.1 if display else 1) * em_beside(self.document.defaultFont())
                self._formulas.append((cursor.position(), formula, em))
        self.words += words
        before = cursor.position() - 1
        if run.formula:
            words = words if formula.fault else _GAP
        elif self._formulas and self._formulas[-1][0] == before and re.match("[.,:;?]", words):
            self._stops[before], words = words[0], words[1:]
        cursor.insertText(words, style)

    def _fitted(self) -> list[tuple[int, Typeset, float]]:
        """Return the formulas, with a smaller em for any that is wider than a line."""
        room = max(self.document.textWidth() - 16, 1)
        return [(at, one, min(em, room / max(one.width, 1))) for at, one, em in self._formulas]

    def _size_gaps(self) -> None:
        cursor = QTextCursor(self.document)
        # Qt puts the middle of a gap this far above the baseline.
        metrics = QFontMetricsF(self.document.defaultFont())
        middle = metrics.xHeight() / 4
        cursor.beginEditBlock()
        for position, formula, em in self._fitted():
            half = max(em * formula.ascent - middle, em * formula.descent + middle)
            gap = QTextImageFormat()
            gap.setName("gap")
            stop = metrics.horizontalAdvance(self._stops.get(position, ""))
            gap.setWidth(max(round(em * formula.width + stop), 1))
            # The space between lines takes a little of a formula, so that they stay even.
            # There is no such space above the first paragraph, where an exponent would be cut off.
            is_first = position < self.document.firstBlock().length()
            overlaps = half < em and not (is_first and formula.ascent > _TALLEST_LETTER)
            gap.setHeight(max(math.ceil(2 * half - (0.5 * em if overlaps else 0)), 1))
            gap.setVerticalAlignment(QTextCharFormat.VerticalAlignment.AlignMiddle)
            cursor.setPosition(position)
            cursor.setPosition(position + 1, QTextCursor.MoveMode.KeepAnchor)
            cursor.setCharFormat(gap)
        cursor.endEditBlock()

    def _underline(self, glossary: Glossary) -> None:
        dotted, cursor = QTextCharFormat(), QTextCursor(self.document)
        dotted.setUnderlineStyle(QTextCharFormat.UnderlineStyle.DotLine)
        dotted.setUnderlineColor(_UNDERLINE)
        text = self.document.toPlainText()
        for *ends, definition in glossary.find(text):
            # Qt counts in UTF-16.
            start, end = (len(text[:at].encode("utf-16-le", "surrogatepass")) // 2 for at in ends)
            cursor.setPosition(start)
            cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
            cursor.mergeCharFormat(dotted)
            self._terms.append((start, end, definition))


class RichText(QWidget):
    """Shows a lesson's markup. It is as tall as its text, and hidden when it has none."""

    def __init__(self, name: str = "") -> None:
        super().__init__()
        self.setObjectName(name)
        self.setMouseTracking(True)
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        self.text, self._glossary = "", Glossary()
        self.glossed = GlossedText(self)
        self._known: _SetFormulas = {}
        self._wanted: list[tuple[str, bool]] = []
        self._job: Future[_SetFormulas] | None = None
        # The worker holds nothing of Qt's, so the widget may go at any time.
        self._timer = QTimer(self, interval=4)
        self._timer.timeout.connect(self._take_formulas)

    @property
    def is_typesetting(self) -> bool:
        return self._job is not None

    def set_text(self, text: str, glossary: Glossary | None = None) -> None:
        is_alike = _without_numbers(text) == _without_numbers(self.text)
        self.text, self._glossary = text, glossary or Glossary()
        self._ask_for_formulas()
        # A formula whose number changes in a drag stays until the next is set, and never blinks.
        if not (is_alike and self.is_typesetting):
            self._build()
        self.setVisible(bool(text))

    def heightForWidth(self, width: int) -> int:
        return self.glossed.height(width)

    def sizeHint(self) -> QSize:
        return QSize(100, self.fontMetrics().height())

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._build()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.glossed.hover(self, event.position().toPoint(), QPoint())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.glossed.draw(painter, QPoint(), self.width(), self.palette().windowText().color())

    def _ask_for_formulas(self) -> None:
        self._wanted[:] = [key for key in formulas(paragraphs(self.text)) if key not in self._known]
        if self._wanted and not self._job:
            self._job = threads.start("regviz-formulas", partial(_typeset_all, self._wanted))
            self._timer.start()

    def _take_formulas(self) -> None:
        if not (self._job and self._job.done()):
            return
        known = self._known | self._job.result()
        self._known = {key: known[key] for key in formulas(paragraphs(self.text)) if key in known}
        self._job = None
        self._timer.stop()
        self._ask_for_formulas()
        if not self._job:
            self._build()

    def _build(self) -> None:
        self.glossed.write(paragraphs(self.text), self.font(), self._glossary, 112, self._known)
        self.setAccessibleName(self.glossed.words)
        self.updateGeometry()
        self.update()


def _block_format(
    part: Paragraph, metrics: QFontMetricsF, leading: int, first: bool
) -> QTextBlockFormat:
    block = QTextBlockFormat()
    block.setLineHeight(leading, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
    block.setTopMargin(0 if first else 0.45 * metrics.height())
    if part.kind == "formula":
        block.setAlignment(Qt.AlignmentFlag.AlignHCenter)
    elif part.kind == "item":
        indent = metrics.horizontalAdvance("•\u00a0")
        block.setLeftMargin(indent)
        block.setTextIndent(-indent)
    return block


def _typeset_all(wanted: list[tuple[str, bool]]) -> _SetFormulas:
    """Set formulas on a worker. The widget replaces the list's items when its text changes."""
    return {key: typeset(*key) for key in wanted}


def _without_numbers(text: str) -> str:
    return re.sub(r"[-−\d.,]", "", text)
