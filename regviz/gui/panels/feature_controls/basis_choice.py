"""The list of bases, terms to add, and the ready-made curves with a picture and a formula each."""

from functools import cache

import numpy as np
from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPalette, QPen
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from regviz.base.arrays import Floats
from regviz.features.parameters.ready_made import MODELS, ReadyMade
from regviz.gui.widgets.choices import Choice, Options
from regviz.gui.widgets.thumbnails import INK

ADDITIONS = {f"+ {label}": label for label in ("eˣ", "log x", "1/x")}
"""The entries that add a ready-made term, with the label of that term."""
TYPING = "Type a term…"
_HEADING = "Curves with named parameters"
_PICTURE, _MARGIN = 56, 6
_BY_TITLE = {model.title: model for model in MODELS.values()}


class BasisChoice(Choice):
    """Its value is the name of a basis or a ready-made curve, one of `ADDITIONS`, or `TYPING`."""

    def __init__(self, bases: Options) -> None:
        terms = [(entry, entry) for entry in (*ADDITIONS, TYPING)]
        curves = [(name, model.title) for name, model in MODELS.items()]
        super().__init__([*bases, *terms, (None, ""), *curves])
        self.setItemDelegate(_Rows(self))

    def showPopup(self) -> None:
        width = max(self.fontMetrics().horizontalAdvance(m.formula) for m in MODELS.values())
        self.least_list_width = width + _PICTURE + 5 * _MARGIN
        super().showPopup()


class _Rows(QStyledItemDelegate):
    def sizeHint(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> QSize:
        lines, margins = 2 if index.data() in _BY_TITLE else 1, 1 if index.data() else 2
        return QSize(_PICTURE, lines * option.fontMetrics.height() + margins * _MARGIN)

    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        title, palette = index.data() or "", option.palette
        chosen = bool(option.state & QStyle.StateFlag.State_Selected)
        ink = palette.color(
            QPalette.ColorGroup.Active,
            QPalette.ColorRole.HighlightedText if chosen else QPalette.ColorRole.Text,
        )
        faint = QColor(ink.red(), ink.green(), ink.blue(), 170)
        box = QRectF(option.rect).adjusted(_MARGIN, _MARGIN / 2, -_MARGIN, -_MARGIN / 2)
        painter.save()
        if chosen:
            painter.fillRect(option.rect, palette.highlight())
        if model := _BY_TITLE.get(title):
            picture = QRectF(box.left(), box.top() + 3, _PICTURE, box.height() - 6)
            _draw(painter, _shape(model), picture, ink if chosen else QColor(INK))
            box.setLeft(picture.right() + 2 * _MARGIN)
        painter.setPen(faint)
        if model or not title:
            painter.drawText(
                box, Qt.AlignmentFlag.AlignBottom, model.formula if model else _HEADING
            )
        painter.setPen(ink)
        painter.drawText(box, Qt.AlignmentFlag.AlignTop, title)
        painter.restore()


@cache
def _shape(model: ReadyMade) -> Floats:
    return model.outline(_PICTURE)


def _draw(painter: QPainter, heights: Floats, box: QRectF, ink: QColor) -> None:
    x, y = np.linspace(box.left(), box.right(), len(heights)), box.bottom() - heights * box.height()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(ink, 1.8))
    painter.drawPolyline([QPointF(*point) for point in zip(x, y, strict=True)])
