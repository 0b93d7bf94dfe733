"""Messages end with their cause, and warnings come first."""

from dataclasses import replace
from functools import partial

import pytest
from PySide6.QtWidgets import QApplication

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


def assert_warns_first(user, topic):
    notices = user.window.notices
    assert notices.line.message is notices.shown[topic] and notices.line.objectName() == "warning"
    user.click(notices.more)
    assert notices.cards[topic].label.text().startswith(f"⚠ {WARNING}\n")


def test_a_warning_about_a_table_is_shown_first_and_whole(launch):
    settings = example("penguins")
    table = replace(settings.data.source, notes=("One.", "Two.", "Three.", WARNING))
    user = launch(settings.changed(source=table))
    assert_warns_first(user, "assumed")
    assert user.notice("assumed").text.endswith("One. Two. Three.")


def test_a_warning_about_an_export_is_shown_first_and_whole(user, tmp_path):
    user.window.exporting.ask("CSV table (*.csv)", "out", lambda *_: ["Routine.", WARNING])
    user.pick_file(tmp_path / "out.csv")
    assert_warns_first(user, "written")


def is_in_sight(widget):
    return widget.visibleRegion().boundingRect() == widget.rect()


def test_no_message_moves_the_plots_and_every_one_can_be_read(user):
    notices, board = user.window.notices, user.window.pages.board
    before = board.geometry(), user.window.size()
    notices.tell("a", "A note. " * 70, {"Act": print}, warnings=[WARNING] * 3)
    notices.mention("Good news.")
    notices.tell("b", "It failed. " * 60, alarm=True)
    user.settle()
    assert (board.geometry(), user.window.size()) == before
    assert list(notices.cards) == ["b"]
    user.click(notices.more)
    assert notices.line.text.startswith("It failed.") and notices.more.text() == "⚠ 2 more"
    user.click(notices.more)
    assert list(notices.cards) == ["b", "done", "a"]
    for card in notices.cards.values():
        assert is_in_sight(card.label)
        assert card.label.height() >= card.label.heightForWidth(card.label.width())
    user.menu("Escape")
    assert not notices.panel.isVisible() and len(notices.shown) == 3


@pytest.mark.parametrize(("words", "opens"), [(1, False), (12, True)])
def test_a_question_shows_all_its_buttons_unasked_and_goes_when_answered(user, words, opens):
    notices = user.window.notices
    choices = {f"{name} " + "way " * words: notices.withdraw_question for name in "abc"}
    notices.tell("other", "Something else.")
    notices.ask("Which way (--way)?", choices)
    notices.mention("Good news.")
    user.settle()
    shown = notices.cards["question"] if opens else notices.line
    assert notices.panel.isVisible() == opens and shown.text.startswith("Which way? ")
    buttons = shown.buttons
    assert len(buttons) == 3 and all(map(is_in_sight, buttons.values()))
    user.click(next(iter(buttons.values())))
    assert not notices.panel.isVisible() and notices.line.text == "Good news."


def test_a_refusal_beside_a_control_has_a_button_for_each_of_its_choices(user):
    section, chosen = user.section("degree"), []
    choices = {name: partial(chosen.append, name) for name in "abc"}
    section.show_problem("Which (--way)?", ["degree"], choices)
    user.click(section.problem.buttons[2])
    assert (section.problem.text(), chosen) == ("Which?", ["c"])
