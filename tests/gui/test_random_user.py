from dataclasses import replace

import pytest
from PySide6.QtWidgets import QPushButton

from tests.gui.driver import wrapped_layout_items
from tests.gui.random_user import SELDOM, RandomUser


@pytest.fixture
def wanderer(user, tmp_path):
    return RandomUser(user.window, 1, tmp_path)


@pytest.mark.usefixtures("partial_results", "few_refits")
def test_whatever_the_user_does_the_picture_is_a_fresh_fit_of_the_settings(wanderer, monkeypatch):
    for slow in SELDOM:
        monkeypatch.setitem(SELDOM, slow, 0)
    wanderer.window.plots.builder.start(25)
    for _ in range(6):
        for _ in range(25):
            wanderer.act()
        wanderer.pause_and_check()
    assert len(wanderer.uses) > 50
    assert not wrapped_layout_items()


def test_a_new_control_is_reported_as_unused_until_the_user_finds_it(wanderer):
    QPushButton("Novel", wanderer.window.top_bar).show()
    wanderer.pause_and_check()
    assert "TopBar: Novel" in wanderer.unused
    assert any(wanderer.choose_move()[0] == "TopBar: Novel" for _ in range(2000))
    assert "TopBar: Novel" not in wanderer.unused


def test_the_comparison_sees_an_old_picture_a_moved_curve_and_other_words(wanderer):
    view = wanderer.window.pages.board.views["fit"]
    old = view.canvas.figure
    wanderer.enter("degree", 6)
    now = view.canvas.figure
    moved = tuple(replace(m, y=m.y * 1.001) if m.ink == "fit" else m for m in now.marks)
    for figure in (old, replace(now, marks=moved), replace(now, remark="old"), now):
        view.show_figure(figure, False)
        assert [line[:4] for line in wanderer.find_stale()] == ([] if figure is now else ["fit."])
