"""No way of saving, opening or pinning loses work unasked."""

import os

import pytest
from PySide6.QtWidgets import QApplication

from regviz.analysis.comparison import MOST_PINS
from regviz.figures.parts.pins import _DASHES, _INKS
from regviz.gui.panels.trays.pins import PinBar
from regviz.gui.state import document
from regviz.project.format import Project, load_project, save_project
from regviz.workflow.examples import example


def autosaved_penalties(user):
    user.autosave()
    files = (user.window.preferences.folder / "recovery").glob("*/work.regviz")
    return sorted(load_project(path).settings.penalization.penalty for path in files)


def save_as(user, path):
    user.menu("Save Project As")
    user.pick_file(path)


def alarm(user):
    (topic,) = (t for t, message in user.window.notices.shown.items() if message.kind == "alarm")
    notice = user.notice(topic)
    return notice


def open_project(user, csv):
    save_project(Project(example("sine")), csv.with_suffix(".regviz"))
    user.open(csv.with_suffix(".regviz"))


def paste(user, csv):
    QApplication.clipboard().setText(csv.read_text())
    user.menu("Paste Cells as a Table")


def leave_a_lesson_by_opening(user, csv):
    user.menu("Why corners make zeros")
    user.open(csv)


ROUTES = {
    "file": lambda user, csv: user.open(csv),
    "example": lambda user, csv: user.menu("Sine + noise"),
    "project": open_project,
    "paste": paste,
    "lesson": lambda user, csv: user.menu("Why corners make zeros"),
    "lesson and file": leave_a_lesson_by_opening,
}


@pytest.mark.parametrize("route", ROUTES)
def test_replaced_work_stays_autosaved_and_closing_asks(user, csv, route, monkeypatch):
    # Even when the undo history no longer reaches it.
    monkeypatch.setattr(document, "_UNDO_STEPS", 1)
    user.open(csv)
    user.penalty("subset")
    own = user.settings
    ROUTES[route](user, csv)
    assert user.settings != own
    assert "subset" in autosaved_penalties(user)
    assert not user.window.close()
    if route == "paste":
        user.answer("Discard")
    assert "curve.csv" in user.question().text()
    user.answer("Cancel")
    user.submenu("Unsaved Work")["curve.csv"].trigger()
    user.settle()
    assert user.fit.settings == own and user.window.isWindowModified()


def test_closing_offers_to_save_each_piece_of_work(user, csv, tmp_path):
    user.enter("noise", 0.77)
    user.open(csv)
    user.penalty("ridge")
    assert autosaved_penalties(user) == ["ridge", "ridge"]
    assert not user.window.close()
    user.answer("Discard")
    user.answer("Save")
    user.pick_file(tmp_path / "sine.regviz", wait=False)
    user.until(lambda: not user.window.isVisible())
    assert load_project(tmp_path / "sine.regviz").settings.value("noise") == 0.77
    assert not list((tmp_path / "home" / "recovery").iterdir())


def test_looking_at_examples_or_discarding_leaves_nothing_to_ask(user):
    for name in ("Sparse recovery", "Palmer penguins", "Step"):
        user.menu(name)
    assert autosaved_penalties(user) == []
    user.enter("noise", 0.77)
    user.menu("Sine + noise")
    assert len(autosaved_penalties(user)) == 1
    user.submenu("Unsaved Work")["Discard All of These"].trigger()
    assert autosaved_penalties(user) == []
    assert user.window.close()


def test_all_unsaved_work_can_be_restored_without_one_replacing_another(launch, csv):
    first = launch()
    first.penalty("subset")
    first.open(csv)
    first.penalty("ridge")
    first.window.projects.close_keeping_work()
    second = launch()
    assert "2 pieces" in second.notice("recovery").text
    second.click(second.notice("recovery").buttons["Restore all"])
    assert "recovery" not in second.window.notices.shown and second.window.isWindowModified()
    assert len(second.window.projects.works.earlier) == 1
    second.menu("Undo")
    assert autosaved_penalties(second) == ["ridge", "subset"]


@pytest.mark.parametrize(("button", "left"), [("Discard all", 0), ("Restore all", 2)])
def test_one_answer_deals_with_all_autosaves_though_the_newest_is_damaged(
    launch, csv, button, left
):
    first = launch()
    first.penalty("subset")
    first.open(csv)
    first.penalty("ridge")
    first.window.projects.close_keeping_work()
    folder = first.window.preferences.folder / "recovery"
    damaged, whole = folder.glob("*/work.regviz")
    damaged.write_bytes(b"damaged")
    os.utime(whole, (10**9, 10**9))
    second = launch()
    second.click(second.notice("recovery").buttons[button])
    second.autosave()
    assert len(list(folder.glob("*/work.regviz"))) == left
    assert len(second.window.projects.works.earlier) == left // 2


def test_undo_past_a_project_does_not_save_other_work_into_it(user, csv):
    user.enter("noise", 0.77)
    open_project(user, csv)
    user.menu("Undo")
    user.menu("Save Project")
    user.pick_file(csv.with_name("other.regviz"))
    assert load_project(csv.with_suffix(".regviz")).settings == example("sine")


def test_saving_in_a_lesson_saves_the_screen_to_a_file_of_its_own(user, csv, tmp_path):
    own, lesson = tmp_path / "own.regviz", tmp_path / "lesson.regviz"
    save_as(user, own)
    user.enter("noise", 0.77)
    before = own.read_bytes()
    user.menu("Why corners make zeros")
    user.menu("Save Project")
    user.pick_file(lesson)
    assert load_project(lesson).settings == user.fit.settings
    assert own.read_bytes() == before
    user.click(user.window.lesson_strip.leave)
    user.menu("Save Project")
    assert load_project(own).settings.value("noise") == 0.77


@pytest.mark.parametrize("restored", [False, True])
def test_a_project_that_changed_on_disk_is_overwritten_only_when_asked(launch, tmp_path, restored):
    user, path = launch(), tmp_path / "work.regviz"
    save_as(user, path)
    user.enter("noise", 0.5)
    os.utime(path, (1, 1))
    user.menu("Save Project")
    assert load_project(path).settings.value("noise") == 0.5
    user.enter("noise", 0.77)
    if restored:
        user.window.projects.close_keeping_work()
    save_project(Project(example("runge")), path)
    if restored:
        user = launch()
        user.click(user.notice("recovery").buttons["Restore"])
    user.menu("Save Project")
    assert load_project(path).settings == example("runge") and user.window.isWindowModified()
    user.click(alarm(user).buttons["Overwrite"])
    assert load_project(path).settings.value("noise") == 0.77
    assert list(user.window.notices.shown) == ["done"]


def test_no_pin_is_removed_to_make_room(launch):
    user = launch(example("sine").changed(degree=2))
    user.menu("Pin This Fit")
    own = user.settings.pins
    user.show("pinned")
    bar = user.window.findChild(PinBar)
    for _ in range(2):
        user.click(bar.every)
        assert (user.settings.pins[:1], len(user.settings.pins)) == (own, 7)
    user.enter("degree", 3)
    user.click(bar.every)
    assert len(user.settings.pins) == 7 and "Remove 3" in user.notice("problem").text
    for lam in range(1, 6):
        user.enter("lam", lam)
        user.click(bar.pin)
    assert (user.settings.pins[:1], len(user.settings.pins)) == (own, MOST_PINS)
    assert "At most 10" in user.notice("problem").text
    assert len(set(zip(_INKS, _DASHES, strict=True))) == MOST_PINS
    assert all(bar.rect().contains(chip.geometry()) for chip in bar.chips)
    user.click(bar.chips[-1])
    assert "problem" not in user.window.notices.shown


def test_a_project_gets_its_suffix_after_any_other(user, tmp_path):
    other = tmp_path / "notes.v2"
    user.menu("Save Project")
    user.pick_file(other)
    assert load_project(tmp_path / "notes.v2.regviz").settings == user.fit.settings
    assert not other.exists()
