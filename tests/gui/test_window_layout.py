"""The window's layout, between runs and after a reset."""

from pathlib import Path

from PySide6.QtCore import QTimer

from regviz.gui.app import open_window
from regviz.gui.panels.sidebar import Sidebar
from regviz.workflow.examples import example
from tests.gui.driver import User


def test_the_layout_is_remembered_until_it_is_reset(user, qtbot):
    window = user.window
    user.menu("Reset Layout")
    usual = window.size(), window.splitter.sizes()
    window.resize(window.width(), window.height() - 100)
    window.splitter.moveSplitter(usual[1][0] + 40, 1)
    user.settle()
    height, sidebar = window.height(), window.splitter.sizes()[0]
    assert height < usual[0].height()
    assert sidebar > usual[1][0]
    assert window.close()

    # Not through `launch`, which sets a size of its own.
    again = User(open_window(example("sine")), qtbot)
    try:
        again.settle()
        window, board = again.window, again.window.pages.board
        assert (window.height(), window.splitter.sizes()[0]) == (height, sidebar)
        window.pages.arrange(board.shown[:1])
        again.menu("Reset Layout")
        assert (window.size(), window.splitter.sizes()) == usual
        assert board.shown == ("fit", "coefficients", "path", "error")
    finally:
        again.leave()


def test_no_timer_runs_after_the_window_has_closed(launch):
    """It closes before its first turn of the event loop, so the delayed starts are still due."""
    user = User(open_window(example("sine")))
    try:
        user.window.notices.mention("Something happened.")
        user.control("degree").play.click()
        user.window.projects.close_without_saving()
        assert not [timer for timer in user.window.findChildren(QTimer) if timer.isActive()]
    finally:
        user.leave()


def test_a_small_lambda_is_written_to_fit_its_field(user):
    user.penalty("ridge")
    for typed, shown in (("0.000148", "1.48e-4"), ("0.00015", "0.00015"), ("0.00148", "0.00148")):
        user.enter("lam", typed)
        assert user.control("lam").field.text() == shown


def test_the_sidebar_does_not_scroll_at_720_pixels(user):
    window = user.window
    window.resize(1280, 720)
    sidebar = window.findChild(Sidebar)
    for path in (None, Path(__file__).parents[2] / "resources" / "examples" / "penguins.csv"):
        if path:
            user.open(path)
            assert len(user.settings.features.inputs) > 2
        for penalty in ("none", "lasso"):
            user.penalty(penalty)
            assert window.height() == 720 and not sidebar.verticalScrollBar().maximum()
