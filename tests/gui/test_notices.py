"""Messages end with their cause, and warnings come first."""

from dataclasses import replace

import pytest
from PySide6.QtWidgets import QApplication, QLabel

from regviz.base.errors import RegvizError
from regviz.base.notes import WarningNote
from regviz.gui.panels.trays.theory import PriorBar
from regviz.project import recovery
from regviz.workflow.examples import example

MOVES = {
    "edit": lambda user: user.enter("degree", 5),
    "same value": lambda user: user.enter("degree", 4),
    "undo": lambda user: user.menu("Undo"),
    "open": lambda user: user.menu("Step"),
}
WARNING = WarningNote("These numbers may mislead. " * 20 + "Check them.")


@pytest.mark.parametrize("move", MOVES)
def test_refusals_end_when_the_user_moves_on(user, move):
    user.enter("degree", 4)
    user.enter("degree", "x")
    QApplication.clipboard().clear()
    user.menu("Paste Cells as a Table")
    assert user.section("degree").problem.isVisible() and user.notice("problem").isVisible()
    MOVES[move](user)
    assert not user.section("degree").problem.isVisible()
    assert "problem" not in user.window.notices.shown


def test_a_mistyped_number_above_the_plots_is_explained_until_it_is_corrected(user):
    user.show("prior")
    field = user.window.findChild(PriorBar).sigma.field
    user.enter(field, "x")
    assert "must be a number" in user.notice("problem").text
    user.enter(field, 0.5)
    assert "problem" not in user.window.notices.shown


def test_the_autosave_alarm_ends_when_autosaving_works_again(user, monkeypatch):
    def full(*_):
        raise RegvizError("The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr(recovery, "save_project", full)
        user.enter("noise", 0.77)
        user.autosave()
        assert "disk is full" in user.notice("autosave").text
    user.autosave()
    assert "autosave" not in user.window.notices.shown


def assert_warns_first(notice):
    labels = sorted(notice.findChildren(QLabel), key=QLabel.y)
    assert (notice.objectName(), labels[0].text()) == ("warning", f"⚠ {WARNING}")


def test_a_warning_about_a_table_is_shown_first_and_whole(launch):
    settings = example("penguins")
    table = replace(settings.data.source, notes=("One.", "Two.", "Three.", WARNING))
    notice = launch(settings.changed(source=table)).notice("assumed")
    assert_warns_first(notice)
    assert notice.text.endswith("One. Two. (1 more note.)")


def test_a_warning_about_an_export_is_shown_first_and_whole(user, tmp_path):
    user.window.exporting.ask("CSV table (*.csv)", "out", lambda *_: ["Routine.", WARNING])
    user.pick_file(tmp_path / "out.csv")
    assert_warns_first(user.notice("written"))
