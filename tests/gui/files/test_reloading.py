"""What the window does when the data's file changes on disk."""

import os
import threading
import time
from contextlib import suppress

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from regviz.gui.controllers.files import reloading
from regviz.workflow.examples import example
from regviz.workflow.opening import Opened


@pytest.fixture
def user(user, csv, monkeypatch):
    """With the file open, one point added and one moved."""
    monkeypatch.setattr(reloading, "_PAUSE_SECONDS", 0.02)
    user.open(csv)
    user.tick("inputs", "group")
    user.window.selection.add_point(3.5, 100.0)
    user.window.selection.move_point(2, 2.0, 50.0)
    user.settle()
    return user


def rewrite(path, text):
    """In one step, so that the window never sees half of it."""
    path.with_suffix(".new").write_text(text)
    for _ in range(100):
        # Windows refuses during the moment in which the window looks at the file.
        with suppress(PermissionError):
            return path.with_suffix(".new").replace(path)
        time.sleep(0.01)
    pytest.fail("the file stayed open")


def until_checked(user, path):
    work = user.document.work
    user.until(lambda: work.data_stamp == reloading.stamp_of(user.settings.provenance))


def until_rows(user, rows):
    user.until(lambda: user.fit.settings.data.source.rows == rows)


def test_the_same_bytes_change_nothing(user, csv):
    before = user.settings
    for change in (lambda: os.utime(csv, (1, 1)), lambda: rewrite(csv, csv.read_text())):
        change()
        until_checked(user, csv)
        assert user.settings is before
    user.menu("Reload")
    assert user.settings is before and "has not changed" in user.notice("done").text


def test_new_rows_keep_the_model_and_the_points_placed_by_hand(user, csv):
    user.penalty("ridge")
    before = user.settings
    rewrite(csv, csv.read_text() + "40,a,400\n")
    until_rows(user, 41)
    assert user.settings.changed(source=before.data.source) == before


@pytest.mark.parametrize("change", [("\n2,a,", "\n2.5,a,"), ("height", "other")])
def test_a_change_that_would_lose_work_waits_to_be_asked(user, csv, change):
    before = user.settings
    rewrite(csv, csv.read_text().replace(*change))
    user.until(lambda: "file" in user.window.notices.shown)
    assert user.settings is before
    user.click(user.notice("file").buttons["Reload"])
    assert not user.settings.data.moved and "file" not in user.window.notices.shown
    user.menu("Undo")
    assert user.settings == before


def test_a_file_that_is_deleted_and_made_again_is_read_again(user, csv):
    text = csv.read_text()
    csv.unlink()
    user.until(lambda: "file" in user.window.notices.shown)
    rewrite(csv, text + "40,a,400\n")
    until_rows(user, 41)
    assert "file" not in user.window.notices.shown


def test_a_change_does_not_cancel_an_open_in_progress(user, csv):
    gate = threading.Event()
    user.window.opening.load(None, lambda: gate.wait() and Opened(example("runge")))
    rewrite(csv, csv.read_text() + "40,a,400\n")
    until_rows(user, 41)
    gate.set()
    user.settle()
    assert user.settings.data.source.name == "runge"


def test_an_edit_made_during_the_reload_is_kept(user, csv, monkeypatch):
    reached, gate, plain = threading.Event(), threading.Event(), reloading.reloaded
    monkeypatch.setattr(
        reloading, "reloaded", lambda *a: (reached.set(), gate.wait(), plain(*a))[2]
    )
    rewrite(csv, csv.read_text() + "40,a,400\n")
    user.until(reached.is_set)
    user.control("penalty").buttons["ridge"].click()
    gate.set()
    until_rows(user, 41)
    assert user.settings.penalization.penalty == "ridge"


def test_the_data_do_not_change_in_the_middle_of_a_drag(user, csv):
    user.penalty("ridge")
    groove = user.control("lam").groove
    QTest.mousePress(groove, Qt.LeftButton, Qt.NoModifier, QPoint(20, 10))
    rewrite(csv, csv.read_text() + "40,a,400\n")
    user.until(lambda: user.window.opening.reloading._after_drag)
    assert user.settings.data.source.rows == 40
    QTest.mouseRelease(groove, Qt.LeftButton, Qt.NoModifier, QPoint(20, 10))
    until_rows(user, 41)


def test_a_change_made_during_a_lesson_is_read_afterwards(user, csv):
    user.menu("Why corners make zeros")
    rewrite(csv, csv.read_text() + "40,a,400\n")
    user.click(user.window.lesson_strip.leave)
    until_rows(user, 41)
