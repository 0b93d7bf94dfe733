"""A tall formula on the first line of a text is painted whole."""

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QColor, QImage, QPainter

from regviz.gui.widgets.rich_text import RichText


@pytest.mark.parametrize("pixels", [14, 20])
def test_no_ink_falls_outside_the_widget(qtbot, pixels):
    text = RichText()
    qtbot.addWidget(text)
    font = text.font()
    font.setPixelSize(pixels)
    text.setFont(font)
    text.set_text(r"We find $\hat\beta = \arg\min \|y - \mathbf{A}\beta\|^2$.")
    qtbot.waitUntil(lambda: not text.is_typesetting, timeout=30_000)
    image = QImage(400, 120, QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        text.glossed.draw(painter, QPoint(0, 30), 400, QColor("black"))
    inked = [y - 30 for y in range(120) if any(image.pixel(x, y) for x in range(400))]
    assert 0 <= inked[0] < inked[-1] < text.heightForWidth(400)
