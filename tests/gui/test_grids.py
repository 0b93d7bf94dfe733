"""What a table paints at its edges."""

from regviz.gui.views.grids import Field, Grid


def test_a_number_is_shown_whole_or_not_at_all(qtbot, font):
    def picture(number, width, at_end=False):
        grid = Grid("numbers")
        qtbot.addWidget(grid)
        grid.cells.show([Field("p", lambda row: number), Field("", lambda row: "")], 1)
        grid.setColumnWidth(0, 200)
        grid.setColumnWidth(1, width - 40)
        grid.resize(width, 120)
        grid.show()
        if at_end:
            grid.horizontalScrollBar().setValue(grid.horizontalScrollBar().maximum())
        image = grid.viewport().grab().toImage()
        grid.close()
        return image

    assert picture("1111111111", 300) != picture("7777777777", 300)
    for cut in ({"width": 170}, {"width": 300, "at_end": True}):
        assert picture("1111111111", **cut) == picture("7777777777", **cut)
        assert picture("1111111111", **cut) != picture("", **cut)
