"""Formulas in a lesson's text and under a plot, as they are painted."""

import threading

import numpy as np
import pytest
from PySide6.QtGui import QImage

from regviz.figures.core.description import Figure
from regviz.figures.core.theme import DARK
from regviz.gui.views.caption import Caption
from regviz.gui.widgets import rich_text
from regviz.gui.widgets.rich_text import RichText


@pytest.fixture
def show(qtbot):
    widget = RichText()
    qtbot.addWidget(widget)
    widget.setStyleSheet("background: black; color: white; font-size: 30px")
    widget.setAutoFillBackground(True)
    widget.resize(300, 80)

    def show(text):
        widget.set_text(text)
        qtbot.waitUntil(lambda: not widget.is_typesetting)
        return widget

    return show


def ink(widget):
    """The rows and the columns of the bright pixels."""
    image = widget.grab().toImage().convertToFormat(QImage.Format_Grayscale8)
    pixels = np.array(image.constBits()).reshape(image.height(), -1)[:, : image.width()]
    return np.nonzero(pixels > 128)


def test_a_formula_stands_on_the_baseline_in_the_colour_of_the_text(show):
    rows, columns = ink(show(r"H $\quad H$"))
    assert rows[columns < 30].max() == rows[columns > 50].max()


def test_a_wide_formula_is_made_to_fit(show):
    _, columns = ink(show("$" + "a+" * 20 + "a$"))
    assert 0 < columns.min() < 20 and 280 < columns.max() < 299


def test_a_faulty_formula_is_shown_as_typed_and_the_others_are_spoken(show):
    widget = show(r"$\frac{a}{b}$ and $\foo <b>x</b>$")
    assert widget.glossed.document.toPlainText() == "\ufffc and $\\foo <b>x</b>$"
    assert widget.accessibleName() == r"a over b and $\foo <b>x</b>$"


def test_formulas_are_set_on_a_worker_and_the_last_text_wins(show, monkeypatch):
    plain, threads = rich_text.typeset, set()

    def typeset(*key):
        threads.add(threading.current_thread())
        return plain(*key)

    monkeypatch.setattr(rich_text, "typeset", typeset)
    widget = show("$x = 1$")
    widget.set_text("$x = 2$")
    assert widget.accessibleName() == "x = 1"
    assert show("$x = 3$").accessibleName() == "x = 3"
    assert threads and threading.main_thread() not in threads


@pytest.mark.parametrize("width", [120, 600])
def test_a_tall_or_wide_formula_stays_inside_its_caption(qtbot, width):
    caption = Caption()
    qtbot.addWidget(caption)
    caption.set_style(DARK, caption.font())
    caption.resize(width, 100)
    caption.show_figure(Figure("", formula=r"λ = \frac{(2×10^{−5})^{2}}{‖a_{j}‖^{2}} \quad t = 12"))
    rows, columns = ink(caption)
    assert 0 < rows.min() < rows.max() < caption.corner.y() and columns.max() <= width - 10
