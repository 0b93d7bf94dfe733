"""A table that lacks room keeps what matters, and says what it leaves out."""

from xml.etree import ElementTree

import pytest

from regviz.analysis.workspace import Workspace
from regviz.export.pictures.rendering import render
from regviz.export.pictures.sheet import Sheet
from regviz.export.tables.numbers import figure_rows
from regviz.figures.catalog import describe
from regviz.figures.core.scene import Look, Scene
from regviz.figures.layout.tables import columns_within
from regviz.figures.topics import TOPICS
from regviz.gui.panels.plot_area.board import Board
from regviz.gui.views.plot import PlotView
from regviz.workflow.examples import example


def figure_of(name, **changes):
    workspace = Workspace()
    fit = workspace.fit(example("sine").changed(**{"penalty": "none", **changes}))
    return describe(name, Scene(fit, Look(), workspace))


def picture_of(*figures, width=None):
    picture, notes = render(figures, "svg", Sheet(width))
    root = ElementTree.fromstring(picture)
    shape = float(root.get("height").removesuffix("pt")) / float(
        root.get("width").removesuffix("pt")
    )
    return " ".join(" ".join(root.itertext()).split()), shape, notes


def test_compared_errors_always_have_train_and_test():
    columns = figure_of("compare-errors").table
    shown = columns_within(columns, [1] * len(columns), 0)
    assert [columns[i].title for i in shown] == ["fit", "train", "test"]


def test_compared_errors_leave_most_of_the_board_to_the_fits(qtbot):
    board = Board(TOPICS["pinned"], ("pinned-panels", "compare-errors"), lambda n: PlotView(n, n))
    qtbot.addWidget(board)
    board.resize(680, 495)
    board.show()
    qtbot.waitExposed(board)
    fits, errors = board.views.values()
    assert fits.width() == errors.width() and fits.height() > 1.8 * errors.height()


def test_the_caption_names_hidden_columns_and_explains_only_the_others(qtbot):
    view, figure = PlotView("table", "Table"), figure_of("table", degree=3)
    qtbot.addWidget(view)
    view.show_figure(figure, False)
    view.show()
    qtbot.waitExposed(view)
    view.resize(330, 300)
    qtbot.waitUntil(lambda: "more columns: std. error, t, p" in view.caption.figure.explanation)
    assert "is plotted" not in view.caption.figure.explanation
    view.resize(1200, 300)
    qtbot.waitUntil(lambda: view.caption.figure.explanation == figure.explanation)
    assert "is plotted" in picture_of(figure, width=200)[0]
    assert "is plotted" not in picture_of(figure, width=70)[0]


def test_a_picture_of_a_sparse_fit_has_only_the_kept_terms():
    figure = figure_of("table", degree=9, penalty="lasso", lam=0.3)
    terms, estimate = figure.table[:2]
    words, _, notes = picture_of(figure)
    kept = [terms.text(j) for j in range(1, 10) if estimate.values[j]]
    assert 1 < len(kept) < 8 and not notes
    assert [word for word in words.split() if word.startswith("x")] == kept
    assert f"{9 - len(kept)} terms are 0" in words
    assert "expanded" not in words and "^" not in words
    assert {"x^9", "expanded: x"} <= {row[0] for row in figure_rows(figure)}


@pytest.mark.parametrize("is_alone", [False, True])
def test_a_long_table_is_cut_only_among_other_figures(is_alone):
    table, fit = figure_of("table", n=200, degree=40), figure_of("fit")
    words, shape, notes = picture_of(table, *([] if is_alone else [fit] * 3))
    assert ("which the HTML report lists" not in words) == (not notes) == is_alone
    assert is_alone or shape < 1.1
