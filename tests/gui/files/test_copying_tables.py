"""Tables leave the window whole, and their numbers arrive in a spreadsheet as numbers."""

import csv

import pytest
from PySide6.QtCore import QLocale, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from regviz.data.frames import as_table
from regviz.gui.views.figure_table import FigureTable
from regviz.gui.views.grids import Grid, field_of
from regviz.model.settings import Data, Settings

X = [-1234567.125, -2.5e-9, 1 / 3, 40_000.0, 7.0]
Y = [3.0, -1.0, 0.1, -2.0, 1e-3]
WORDS = ["=1+1", '"=2+2"', "@a\tb", "−x", "+cmd"]


def copied(grid):
    grid.selectAll()
    QTest.keyClick(grid, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    titles, *rows = csv.reader(QApplication.clipboard().text().split("\n"), delimiter="\t")
    return dict(zip(titles, zip(*rows, strict=True), strict=True))


def numbers(cells):
    return list(map(float, cells))


def test_every_table_copies_plain_numbers_in_full_and_no_formula(launch):
    table = as_table({"x": X, "=note": WORDS, "y": Y})
    user = launch(Settings(Data(table, "y")).changed(inputs=("x",)))
    user.show("table")
    cells = copied(user.window.table.page.rows)
    assert (numbers(cells["x"]), numbers(cells["fitted"])) == (X, user.fit.fitted.tolist())
    assert cells["'=note"] == ("'=1+1", '"=2+2"', "'@a b", "−x", "'+cmd")
    assert '\t"""=2+2"""' in QApplication.clipboard().text()
    summary = copied(user.window.table.page.columns)
    assert float(summary["min"][0]) == min(X)
    user.show("coefficients")
    (grid,) = (g for g in user.window.findChildren(FigureTable) if g.isVisible())
    assert numbers(copied(grid)["estimate"]) == pytest.approx(user.fit.original, rel=1e-12)


def test_the_decimal_mark_is_the_systems(qtbot):
    qtbot.addWidget(grid := Grid("numbers"))
    grid.cells.show([field_of(as_table({"x": [-1.234]})["x"], "x\nnumber ▾")], 1)
    before = QLocale()
    QLocale.setDefault(QLocale("de_DE"))
    try:
        assert copied(grid) == {"x": ("-1,234",)}
    finally:
        QLocale.setDefault(before)


def test_the_saved_coefficients_are_those_that_are_copied(launch, tmp_path):
    table = as_table({"t": range(12), "y": [5 * 0.7**t + t % 2 / 50 for t in range(12)]})
    user = launch(Settings(Data(table, "y")).changed(inputs=("t",)))
    user.document.edit(model="decay")
    user.settle()
    user.menu("Copy as CSV")
    user.menu("Save as CSV")
    user.pick_file(tmp_path / "table.csv")
    saved = (tmp_path / "table.csv").read_text("utf-8-sig")
    assert saved == QApplication.clipboard().text()
    estimates = {row["term"]: float(row["estimate"]) for row in csv.DictReader(saved.splitlines())}
    assert user.fit.parameters and user.fit.parameters.items() <= estimates.items()
