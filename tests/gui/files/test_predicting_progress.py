"""The window says how far a long prediction is, and can cancel it."""

import threading

from regviz.analysis.predicting.inversion import Inversion
from regviz.gui.controllers.predicting import solve_a_file


def test_reading_back_shows_its_progress_and_cancel_writes_nothing(user, tmp_path, monkeypatch):
    resume, search, blocks = threading.Event(), Inversion._search, []

    def pausing(*arguments):
        blocks.append(None)
        if len(blocks) == 2:
            resume.wait(60)
        return search(*arguments)

    (tmp_path / "a.csv").write_text("x,y\n" + "".join(f"{x},{9 * x + x % 2}\n" for x in range(9)))
    (tmp_path / "new.csv").write_text("y\n" + "".join(f"{y / 40}\n" for y in range(2048)))
    user.open(tmp_path / "a.csv")
    monkeypatch.setattr(Inversion, "_search", pausing)
    window, strip, out = user.window, user.window.strip, tmp_path / "out.csv"
    solve_a_file(window, window.exporting, window.preferences, "x")
    user.pick_file(tmp_path / "new.csv")
    try:
        user.pick_file(out, wait=False)
        user.until(
            lambda: strip.activity.text() == "Reading back…" and strip.progress.value() == 50
        )
        strip.cancel.click()
    finally:
        resume.set()
    user.settle()
    assert len(blocks) == 2 and not out.exists()
