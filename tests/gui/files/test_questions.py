"""The window asks how a file is read, with a button for each answer."""

import pytest
import xlsxwriter
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from regviz.gui.controllers.predicting import solve_a_file
from regviz.gui.dialogs.import_dialog import ImportDialog


def is_asking_where(user):
    return any(dialog.isVisible() for dialog in user.window.findChildren(QFileDialog))


def test_nothing_is_written_until_the_date_order_is_chosen(user, tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("date,y\n" + "".join(f"{d:02}/03/2024,{2 * d}\n" for d in range(1, 9)))
    user.open(path)
    for write in (user.window.projects.save, user.window.exporting.script):
        write()
        user.settle()
        assert not is_asking_where(user)
    user.click(user.notice("question").buttons["Day first: 1 Mar 2024"])
    assert not {"question", "answer first"} & user.window.notices.shown.keys()
    assert user.fit.original[1] == pytest.approx(2 * 365.2425, rel=1e-5)
    user.window.projects.save()
    user.pick_file(tmp_path / "a.regviz")
    assert (tmp_path / "a.regviz").exists()


def test_the_buttons_for_an_encoding_show_the_names(user, tmp_path):
    path = tmp_path / "a.csv"
    rows = "".join(f"{i};{i * i}\n" for i in range(9))
    path.write_text(f"напряжение;сила тока\n{rows}", encoding="cp1251")
    user.open(path)
    user.click(user.notice("question").buttons["“напряжение” (windows-1251)"])
    assert user.fit.sample.table.names == ("напряжение", "сила тока")


def write_hidden_row(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for index, row in enumerate([["x", "y"], *([x, x * x] for x in range(6))]):
            sheet.write_row(index, 0, row)
        sheet.set_row(3, options={"hidden": True})
    return path


def test_a_workbook_with_hidden_rows_opens_once_the_user_has_chosen(user, tmp_path):
    user.open(write_hidden_row(tmp_path / "a.xlsx"))
    user.click(user.notice("problem").buttons["Skip them: 5 rows"])
    assert user.fit.sample.table["x"].values.tolist() == [0, 1, 3, 4, 5]
    assert "problem" not in user.window.notices.shown


def test_a_file_of_new_rows_is_asked_about(user, tmp_path):
    (tmp_path / "a.csv").write_text(
        "x\ty\n" + "".join(f"{x}\t{1000 * x + x % 2}\n" for x in range(9))
    )
    (tmp_path / "new.tsv").write_text("name\ty\na\t2,500\nb\t3,500\n")
    user.open(tmp_path / "a.csv")
    solve_a_file(user.window, user.window.exporting, user.window.preferences, "x")
    user.pick_file(tmp_path / "new.tsv")
    user.pick_file(out := tmp_path / "out.csv")
    assert not out.exists()
    user.click(user.notice("written").buttons["Decimal point: 2500"])
    assert float(out.read_text().splitlines()[1].split(",")[3]) == pytest.approx(2.5, abs=0.01)


def test_a_dragged_or_typed_range_is_read(user, tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("A title\np,x,y\n7,1,2\n7,2,5\n7,3,6\n7,4,9\n7,5,99\n7,6,98\n")
    user.open(path)
    user.click(user.notice("assumed").buttons["Import preview…"])
    dialog = user.window.findChild(ImportDialog)
    grid = dialog.cells

    def drag(*cells):
        points = [grid.visualRect(grid.model().index(*cell)).center() for cell in cells]
        user.drag(grid.viewport(), points)

    drag((1, 1), (3, 1), (7, 2))
    assert (dialog.range.text(), dialog.parsed.cells.rows) == ("B2:C", 6)
    dialog.range.selectAll()
    QTest.keyClicks(dialog.range, "a2:b")
    user.settle()
    assert len(grid.selectedIndexes()) == 14
    QTest.keyClicks(dialog.range, "?")
    assert not dialog.read.isEnabled()
    drag((5, 2), (3, 1), (1, 1))
    user.click(dialog.read)
    table = user.fit.sample.table
    assert (table.names, table["y"].values.tolist()) == (("x", "y"), [2, 5, 6, 9])
