"""Exporting a whole lesson from the window."""

import threading

from regviz.base.tasks import checkpoint
from regviz.lessons import handout

EXPORT = "Export the Whole Lesson"


def test_the_lesson_in_the_editor_is_exported(user, tmp_path):
    menu = user.window.top_bar.export.menu()
    assert not user.window.menus.actions[EXPORT].isVisible()
    user.menu("Add This View as a Step")
    menu.aboutToShow.emit()
    user.menu(EXPORT)
    user.pick_file(tmp_path / "mine.html")
    assert "Step 1 of 1" in (tmp_path / "mine.html").read_text("utf-8")


def test_the_open_lesson_shows_progress_and_can_be_cancelled(user, tmp_path, monkeypatch):
    def plan_slowly(*_):
        while not threading.Event().wait(0.01):
            checkpoint(0.5)

    monkeypatch.setattr(handout, "plan_controls", plan_slowly)
    user.menu("Least squares")
    user.menu(EXPORT)
    user.pick_file(tmp_path / "first.html", wait=False)
    strip = user.window.strip
    user.until(lambda: strip.cancel.isVisible() and 0 < strip.progress.value() < 25)
    user.click(strip.cancel)
    assert not list(tmp_path.glob("*.html*"))
