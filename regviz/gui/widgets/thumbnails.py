"""Draws a small plot at the end of each row of a list of columns."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QAbstractItemView, QStyledItemDelegate, QStyleOptionViewItem

from regviz.data.summary import Thumbnail

WIDTH = 76
_HEIGHT, _MARGIN = 30, 4
# One blue that is readable on light, dark and highlighted rows.
INK = "#3d8fc6"


class ThumbnailDelegate(QStyledItemDelegate):
    """It asks only for the rows that are painted, so a long list costs no more than a short one."""

    wanted = Signal(str)

    def __init__(self, view: QAbstractItemView) -> None:
        super().__init__(view)
        self._view = view
        self.shown: dict[str, Thumbnail | None] = {}
        view.setItemDelegate(self)

    def add(self, thumbnails: dict[str, Thumbnail | None]) -> None:
        """None is for a row that has no picture."""
        self.shown |= thumbnails
        self._view.viewport().update()

    def clear(self) -> None:
        self.shown = {}
        self._view.viewport().update()

    def sizeHint(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> QSize:
        return QSize(2 * WIDTH, max(super().sizeHint(option, index).height(), _HEIGHT))

    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        name, words = index.data() or "", QStyleOptionViewItem(option)
        if name not in self.shown:
            self.wanted.emit(name)
        if thumbnail := self.shown.get(name):
            words.rect = option.rect.adjusted(0, 0, -WIDTH, 0)
            box = QRectF(option.rect).adjusted(words.rect.width() + 6, _MARGIN, -6, -_MARGIN)
            painter.save()
            _draw(painter, thumbnail, box)
            painter.restore()
        super().paint(painter, words, index)


def _draw(painter: QPainter, thumbnail: Thumbnail, box: QRectF) -> None:
    ink = QColor(INK)
    x, y = box.left() + thumbnail.x * box.width(), box.bottom() - thumbnail.y * box.height()
    if thumbnail.bars:
        width = box.width() / len(x)
        for centre, top in zip(x[thumbnail.y > 0], y[thumbnail.y > 0], strict=True):
            height = max(box.bottom() - top, 1)
            painter.fillRect(
                QRectF(centre - width / 2, box.bottom() - height, width - 1, height), ink
            )
        return
    ink.setAlphaF(0.65 if len(x) > 60 else 1)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(ink, 2, c=Qt.PenCapStyle.RoundCap))
    painter.drawPoints([QPointF(*point) for point in zip(x, y, strict=True)])
