"""Getting data into the window, and the Table page."""

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from regviz.gui.dialogs.import_dialog import ImportDialog
from regviz.gui.panels.plot_area.table_page import TablePage


def only_time(user, csv):
    user.open(csv)
    user.tick("inputs", "group")
    assert user.settings.features.inputs == ("time",)


def cell(user, row, column):
    cells = user.window.table.page.rows.cells
    return cells.data(cells.index(row, column))


def test_opening_counts_dropped_rows_and_names_the_reference(user, csv):
    user.open(csv)
    assert user.control("rows").text() == "39 rows fitted, 1 dropped (missing)"
    assert "reference level, “a”" in user.notes
    assert user.canvas("fit").figure.y.label == "height"
    user.choose("split", "a random fraction")
    assert (user.fit.sample.test_count, user.control("test_fraction").value) == (10, 0.25)
    user.choose("target", "time")
    assert user.fit.design.names == ("group=b",)
    assert user.window.preferences.recent == [csv]


def test_dropping_a_file_and_pasting_cells(user, csv):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(csv))])
    rest = (Qt.CopyAction, data, Qt.LeftButton, Qt.NoModifier)
    QApplication.sendEvent(user.window, QDragEnterEvent(QPointF(600, 300), *rest))
    QApplication.sendEvent(user.window, QDropEvent(QPointF(600, 300), *rest))
    user.settle()
    assert user.fit.sample.table.name == "curve.csv"
    QApplication.clipboard().setText("<b>a</b>\t=1+1\n1\t2,5\n2\t3,5\n3\t5\n")
    user.menu("Paste Cells as a Table")
    np.testing.assert_array_equal(user.mark("fit", "data").y, [2.5, 3.5, 5])
    assert user.canvas("fit").figure.x.label == "<b>a</b>"
    with_markup = [w for w in user.window.findChildren(QLabel) if "<b>" in w.text()]
    assert all(label.textFormat() == Qt.PlainText for label in with_markup)


def test_an_unreadable_file_leaves_everything_in_place(user, tmp_path):
    before, path = user.settings, tmp_path / "noise.csv"
    path.write_bytes(bytes(range(256)) * 4)
    user.open(path)
    assert "noise.csv" in user.notice("problem").text
    assert user.settings == before
    user.assert_picture_is_current()


def test_the_import_preview_is_one_click_away_and_live(user, tmp_path):
    path = tmp_path / "lab.csv"
    path.write_text("A title\nx;y\n1;2,5\n2;77\n3;4,5\n4;6,5\n")
    user.open(path)
    user.click(user.notice("assumed").buttons["Import preview…"])
    dialog = user.window.findChild(ImportDialog)
    assert dialog.cells.model().index(0, 0).data() == "A title"
    QTest.keyClicks(dialog.missing, "77")
    user.settle()
    assert [dialog.parsed.cells.fields[1].text(row) for row in (0, 1)] == ["2.5", ""]
    user.click(dialog.read)
    assert user.fit.sample.dropped == 1


@pytest.mark.parametrize("x", [2, 10, 40, 150], ids=["margin", "box", "name", "beyond"])
def test_every_part_of_a_row_ticks_an_input(user, csv, x):
    user.open(csv)
    for expected in [("time",), ("time", "group")] * 2:
        user.tick("inputs", "group", x)
        assert user.settings.features.inputs == expected


def test_a_click_between_the_controls_leaves_the_list_of_inputs_open(user, csv):
    user.open(csv)
    menu = user.control("inputs").menu()
    menu.popup(QPoint(50, 50))
    gap = user.control("inputs").list.mapTo(menu, QPoint(30, -3))
    for x in range(8):
        QTest.mouseMove(menu.windowHandle(), gap + QPoint(x, 0))
    QTest.mouseClick(menu.windowHandle(), Qt.LeftButton, Qt.NoModifier, gap)
    assert menu.isVisible()
    menu.close()


def test_a_row_with_a_code_is_left_out_of_the_fit_but_not_the_table(user, tmp_path):
    path = tmp_path / "sentinel.csv"
    path.write_text("x,y\n" + "".join(f"{i},{-999 if i == 4 else i + i % 3}\n" for i in range(20)))
    user.open(path)
    assert (user.fit.sample.train_count, user.fit.sample.table["y"].values[4]) == (19, -999)


def test_the_table_lists_sorts_and_links_its_selection(user, csv):
    only_time(user, csv)
    original = csv.read_bytes()
    user.show("table")
    page = user.window.table.page
    assert [cell(user, 5, column) for column in range(4)] == ["6", "dropped", "", ""]
    assert float(cell(user, 0, 2)) + float(cell(user, 0, 3)) == pytest.approx(400)
    assert page.columns.cells.rows == 3

    header = page.rows.horizontalHeader()
    user.click(header.viewport(), QPoint(header.sectionViewportPosition(4) + 20, 8))
    assert cell(user, 0, 4) == "2"
    user.click(page.rows.viewport(), page.rows.visualRect(page.rows.cells.index(0, 1)).center())
    assert user.mark("fit", "selected").y.tolist() == [2]

    canvas = user.canvas("fit")
    user.drag(
        canvas.viewport(), [canvas.pixel_of(-0.5, 440), canvas.pixel_of(1.5, 300)], Qt.ShiftModifier
    )
    assert user.document.look.selection.rows.tolist() == [0, 1]
    assert page.rows.cells.tint(1) is not None
    user.click(page.exclude)
    assert (user.fit.sample.train_count, len(user.mark("fit", "excluded").x)) == (37, 2)
    user.click(page.restore)
    assert user.fit.sample.train_count == 39
    assert csv.read_bytes() == original


def test_a_sentinel_in_an_unused_column_costs_no_rows(user, tmp_path):
    path = tmp_path / "sentinels.csv"
    rows = (f"{i},{-999 if i < 5 else i % 4},{-999 if i == 9 else i + i % 3}\n" for i in range(30))
    path.write_text("x,quality,y\n" + "".join(rows))
    user.open(path)
    user.document.edit(inputs=("x",))
    user.settle()
    assert user.fit.sample.train_count == 29


def test_x_stands_for_the_only_input_in_a_typed_term(user, csv):
    only_time(user, csv)
    user.enter(user.control("terms").field, "exp(x/9)")
    assert user.settings.features.terms == ("exp(time/9)",)


def test_a_file_may_arrive_in_the_middle_of_a_drag(user, csv):
    groove = user.control("noise").groove
    QTest.mousePress(groove, Qt.LeftButton, Qt.NoModifier, QPoint(20, 10))
    user.window.opening.open_path(csv)
    user.settle()
    groove.setValue(90)
    QTest.mouseRelease(groove, Qt.LeftButton, Qt.NoModifier, QPoint(90, 10))
    user.settle()
    assert user.fit.sample.table.name == "curve.csv"
    user.assert_picture_is_current()


def test_a_guessed_target_is_called_a_guess_until_it_is_chosen(user, csv):
    user.open(csv)
    assert "“height” from “time” and “group” is only a first guess" in user.notice("opened").text
    user.choose("target", "time")
    assert "opened" not in user.window.notices.shown


def test_a_narrow_table_leaves_room_to_the_plot_and_a_wide_one_takes_it(user):
    user.show("table")
    page = user.window.findChild(TablePage)
    narrow = page.rows.width()
    assert not page.rows.horizontalScrollBar().isVisible()
    user.menu("Palmer penguins")
    assert narrow < page.width() / 2 < page.rows.width()


def test_one_click_reads_the_other_table(user, tmp_path):
    path = tmp_path / "two.csv"
    path.write_text("x,y\n1,2\n2,5\n3,5\n4,9\n5,8\np,q\n1,7\n2,4\n3,3\n4,1\n")
    user.open(path)
    user.click(user.notice("assumed").buttons["Read the table at line 7"])
    assert (user.fit.sample.table.names, user.fit.sample.train_count) == (("p", "q"), 4)
    assert user.notice("opened").text == (
        "two.csv was read again from line 7, and the model was reset to a first guess. "
        "Choose the target and inputs under Data."
    )


def test_the_preview_shows_the_lines_of_a_table_far_down_the_file(user, tmp_path):
    path = tmp_path / "far.csv"
    first = "".join(f"{i},{i % 7}\n" for i in range(999))
    path.write_text(f"x,y\n{first}p,q\n1,7\n2,4\n3,3\n4,1\n")
    user.open(path)
    user.click(user.notice("assumed").buttons["Read the table at line 1001"])
    user.window.opening.review()
    user.settle()
    dialog = user.window.findChild(ImportDialog)
    model = dialog.cells.model()
    line = model.headerData(99, Qt.Orientation.Vertical)
    assert (line, model.index(99, 1).data()) == ("1001", "q")
    dialog.reject()


def test_the_preview_shows_cells_under_their_headings(user, tmp_path):
    path = tmp_path / "runs.tsv"
    path.write_text("A title above the table\nstrain\tx\ty\nwild type\t1\t2\n\t20\t5\nb\t3\t4\n")
    user.open(path)
    user.click(user.notice("assumed").buttons["Import preview…"])
    user.settle()
    dialog = user.window.findChild(ImportDialog)
    column = [dialog.cells.model().index(row, 1).data() for row in range(4)]
    assert column == ["", "x", "1", "20"]
    dialog.reject()
