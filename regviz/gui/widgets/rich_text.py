"""Text with formulas, whose glossary terms show their meaning under the pointer."""

import html

from PySide6.QtCore import QEvent, QPoint, QPointF, QSize, Qt
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QFont,
    QFontMetricsF,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPalette,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
)
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from regviz.lessons.glossary import Definition, Glossary
from regviz.lessons.markup import Paragraph, TextRun, paragraphs

_SERIFS = ["Cambria", "STIX Two Text", "DejaVu Serif", "Times New Roman", "serif"]
_UNDERLINE = QColor("#8c95a1")
_SCRIPTS = {
    "": QTextCharFormat.VerticalAlignment.AlignNormal,
    "_": QTextCharFormat.VerticalAlignment.AlignSubScript,
    "^": QTextCharFormat.VerticalAlignment.AlignSuperScript,
}


class GlossedText:
    """Laid-out text for a widget to paint. It is built from runs, and is never read as HTML."""

    def __init__(self, owner: QWidget) -> None:
        # With no parent, Python could free it inside another object's destructor, which deadlocks.
        self.document = QTextDocument(owner)
        self.document.setUndoRedoEnabled(False)
        self.document.setDocumentMargin(0)
        self._terms: list[tuple[int, int, Definition]] = []

    def write(
        self, parts: list[Paragraph], font: QFont, glossary: Glossary, leading: int = 100
    ) -> None:
        self.document.clear()
        self.document.setDefaultFont(font)
        cursor = QTextCursor(self.document)
        for index, part in enumerate(parts):
            block = _block_format(part, QFontMetricsF(font), leading, first=not index)
            (cursor.insertBlock if index else cursor.setBlockFormat)(block)
            runs = (TextRun("•\u00a0"), *part.runs) if part.kind == "item" else part.runs
            for place, run in enumerate(runs):
                cursor.insertText(run.text, _char_format(run, _is_under(runs, place), part, font))
        self._terms = []
        self._underline(glossary)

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

    def set_text(self, text: str, glossary: Glossary | None = None) -> None:
        self.text, self._glossary = text, glossary or Glossary()
        self._build()
        self.setAccessibleName(self.glossed.document.toPlainText())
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

    def _build(self) -> None:
        self.glossed.write(paragraphs(self.text), self.font(), self._glossary, 112)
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


def _is_under(runs: tuple[TextRun, ...], place: int) -> bool:
    """Whether it is a subscript of one letter, with a superscript after it."""
    scripts = [run.script for run in runs[max(place - 1, 0) : place + 2]]
    return scripts == ["", "_", "^"] and len(runs[place].text) == 1


def _char_format(run: TextRun, is_under: bool, part: Paragraph, font: QFont) -> QTextCharFormat:
    style = QTextCharFormat()
    style.setFontItalic(run.italic)
    style.setVerticalAlignment(_SCRIPTS[run.script])
    if run.bold:
        style.setFontWeight(QFont.Weight.DemiBold)
    if run.formula:
        style.setFontFamilies(_SERIFS)
        larger = (1.12 if part.kind == "formula" else 1) * (1.25 if run.text == "Σ" else 1)
        style.setFontPointSize(larger * font.pointSizeF())
    if is_under:
        # With no width, the subscript stands under the superscript.
        style.setFontLetterSpacing(20)
    return style
