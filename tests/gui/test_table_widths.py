"""A table shows each estimate and its whole interval, however narrow it is."""

from xml.etree import ElementTree

import pytest

from regviz.analysis.workspace import Workspace
from regviz.export.pictures.rendering import render
from regviz.export.pictures.sheet import Sheet
from regviz.figures.catalog import describe
from regviz.figures.core.description import Entries, Figure
from regviz.figures.core.scene import Look, Scene
from regviz.gui.views.figure_table import FigureTable
from regviz.gui.views.grids import PADDING
from regviz.workflow.examples import example


def columns_of(name, settings):
    workspace = Workspace()
    return describe(name, Scene(workspace.fit(settings), Look(), workspace)).table


def coefficients():
    return columns_of("table", example("sine").changed(degree=12, penalty="none"))


def long_names():
    terms, *others = coefficients()
    return Entries("term", [f"length_of_the_left_wing_mm*{n}" for n in terms.values]), *others


def parameters():
    return columns_of("estimates", example("sine").changed(model="sinusoid", penalty="none"))


def shown_table(qtbot, columns, width, pixels):
    table = FigureTable("table")
    qtbot.addWidget(table)
    table.show_columns(columns)
    table.setStyleSheet(f"font-size: {pixels}px")
    table.resize(width, 300)
    table.show()
    qtbot.waitExposed(table)
    return table


@pytest.mark.parametrize("make", [coefficients, long_names, parameters])
@pytest.mark.parametrize("pixels", [13, 20])
def test_no_number_is_cut(qtbot, make, pixels):
    columns = make()
    table = shown_table(qtbot, columns, 280, pixels)
    measure, ends = table.fontMetrics().horizontalAdvance, [c for c in columns if c.is_interval]
    assert len(ends) == 2
    for width in (280, 350, 470, 640, 1400):
        table.resize(width, 300)
        room = table.viewport().width()
        assert table.horizontalHeader().length() <= room
        assert not table.isColumnHidden(1) and table.columnWidth(0) > 4 * pixels
        for row in range(table.rowAt(table.viewport().height() - 1) + 1 or table.cells.rows):
            for j, column in enumerate(columns):
                if column.numeric and not table.isColumnHidden(j):
                    assert measure(column.text(row)) <= table.columnWidth(j) - 2 * PADDING
            if any(table.isColumnHidden(columns.index(end)) for end in ends):
                assert table.second_line(row) == f"{ends[0].text(row)} to {ends[1].text(row)}"
                assert measure(table.second_line(row)) <= room - PADDING
    assert not any(map(table.isColumnHidden, range(len(columns))))


def test_names_are_shortened_only_after_every_optional_column_has_gone(qtbot):
    columns = (Entries("term", ["weight_of_the_bird"]), *coefficients()[1:])
    table = shown_table(qtbot, columns, 280, 13)
    for width in range(280, 800, 20):
        table.resize(width, 300)
        if any(c.optional and not table.isColumnHidden(j) for j, c in enumerate(columns)):
            wanted = table.fontMetrics().horizontalAdvance("weight_of_the_bird")
            assert table.columnWidth(0) >= wanted + 2 * PADDING


def test_a_narrow_picture_leaves_out_columns_before_it_shrinks_the_type():
    figure = Figure("Table", table=coefficients())

    def titles_at(width):
        picture, notes = render([figure], "svg", Sheet(width))
        assert not any("pt type" in note for note in notes)
        texts = {text.strip() for text in ElementTree.fromstring(picture).itertext()}
        return [column.title for column in figure.table if column.title in texts]

    assert titles_at(70) == ["term", "estimate", "2.5%", "97.5%"]
    assert len(titles_at(200)) == len(figure.table)
