import pytest

from tests.gui.driver import wrapped_layout_items
from tests.gui.random_user import RandomUser


@pytest.mark.usefixtures("partial_results", "few_refits")
@pytest.mark.parametrize("seed", [1, 2])
def test_whatever_the_user_does_the_picture_is_a_fresh_fit_of_the_settings(user, tmp_path, seed):
    wanderer = RandomUser(user.window, seed, tmp_path)
    user.window.plots.builder.start(25)
    for _ in range(8):
        for _ in range(25):
            wanderer.act()
        wanderer.pause_and_check()
    assert wanderer.document.can_undo
    assert not wrapped_layout_items()
