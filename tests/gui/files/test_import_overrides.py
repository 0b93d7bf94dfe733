"""The import preview settles what a warning about dates or times leaves open."""

from PySide6.QtTest import QTest

from regviz.gui.dialogs.import_dialog import ImportDialog


def test_dates_and_times_can_be_set_in_the_preview(user, tmp_path):
    path = tmp_path / "log.csv"
    path.write_text("day,time,y\n19/01/25,22:00,1\n19/01/26,23:00,2\n19/01/27,0:00,4\n")
    user.open(path)
    user.click(user.notice("assumed").buttons["Import preview…"])
    dialog = user.window.findChild(ImportDialog)
    assert "⚠" in dialog.notes.toPlainText()
    dialog.choices["date_order"].changed.emit("year-first")
    dialog.choices["times"].changed.emit("clock")
    QTest.keyClicks(dialog.first_year, "1900")
    user.settle()
    assert [field.text(2) for field in dialog.parsed.cells.fields[:2]] == ["1919-01-27", "24"]
    assert "⚠" not in dialog.notes.toPlainText()
