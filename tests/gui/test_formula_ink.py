"""What is painted of a text with a formula."""

from PySide6.QtCore import QPoint
from PySide6.QtGui import QColor, QImage, QPainter

from regviz.gui.widgets.rich_text import RichText


def test_a_full_stop_after_a_formula_is_painted(qtbot):
    text, inks = RichText(), []
    qtbot.addWidget(text)
    for words in ("a $x$", "a $x$."):
        text.set_text(words)
        qtbot.waitUntil(lambda: not text.is_typesetting, timeout=30_000)
        image = QImage(60, 40, QImage.Format.Format_ARGB32)
        image.fill(0)
        with QPainter(image) as painter:
            text.glossed.draw(painter, QPoint(), 60, QColor("black"))
        inks.append(sum(bool(image.pixel(x, y)) for x in range(60) for y in range(40)))
    assert 0 < inks[0] < inks[1]
