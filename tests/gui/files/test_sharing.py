"""What the window copies and saves for other people holds no unused columns or rows."""

import pytest
from PySide6.QtWidgets import QApplication

from regviz.figures.core.description import Labels
from regviz.gui.dialogs.export_dialog import ExportDialog
from regviz.gui.widgets.choices import QuietChoice
from regviz.project.format import load_project
from tests.export.marked import contents, marked_file, marked_settings, marks_in
from tests.gui.files.test_lessons import add_step
from tests.gui.files.test_taking_away import plot_action


@pytest.fixture
def author(launch, tmp_path):
    return launch(marked_settings(marked_file(tmp_path)))


def named(user):
    marks = user.canvas("residuals").figure.marks
    return {text.split()[0] for mark in marks if isinstance(mark, Labels) for text in mark.texts}


def test_the_clipboard_and_the_files_of_the_window(author, tmp_path):
    for action in [name for name in author.window.menus.actions if name.startswith("Copy as")]:
        QApplication.clipboard().clear()
        author.menu(action)
        copied = QApplication.clipboard().text()
        assert copied and marks_in(copied.encode(), tmp_path) == [], action
    for plot in author.window.pages.board.shown:
        plot_action(author, plot, "Export Its Numbers…")
        author.pick_file(path := tmp_path / f"{plot}.csv")
        assert marks_in(contents(path), tmp_path) == []
    author.menu("Export a Report")
    author.pick_file(path := tmp_path / "report.html")
    assert marks_in(contents(path), tmp_path) == []


def test_points_are_named_by_a_column_once_it_is_picked(author, tmp_path):
    assert named(author) == {"row"} and "Qzone Aa" in author.mark("residuals", "train").describe(0)
    tool = author.window.pages.board.views["residuals"].findChild(QuietChoice)
    author.choose(tool, "Qzone_who")
    assert named(author) == {"Qzone"} and author.window.isWindowModified()
    author.menu("Save Project")
    author.pick_file(tmp_path / "p.regviz")
    assert load_project(tmp_path / "p.regviz").look.label == "Qzone_who"
    plot_action(author, "residuals", "Export This Plot…")
    dialog = author.window.findChild(ExportDialog)
    assert dialog.label.isVisible() and dialog.label.currentText() == "Qzone_who"
    author.choose(dialog.label, "row numbers")
    author.click(dialog.save)
    author.pick_file(path := tmp_path / "a.svg")
    assert named(author) == {"row"} and marks_in(contents(path), tmp_path) == []


def test_a_lesson_holds_what_the_editor_says(author, launch, tmp_path):
    editor, first = add_step(author, "A line"), author.fit
    author.settle()
    told = "The file holds “x”, “z”, “site”, “year” and “y” in 53 of 60 rows of trial.csv."
    assert editor.contents.isVisible() and editor.contents.text() == told
    author.click(editor.save)
    author.pick_file(path := tmp_path / "lesson.regviz")
    assert marks_in(contents(path), tmp_path) == []
    assert "Qzone_who" in author.settings.data.source
    reader = launch()
    reader.open(path)
    assert reader.fit.original.tolist() == first.original.tolist()
    assert reader.fit.test_error == first.test_error
