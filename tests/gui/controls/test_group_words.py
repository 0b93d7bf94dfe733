"""What the window says about groups and categories follows the model."""

from tests.figures.test_group_looks import ENZYME
from tests.gui.controls.test_input_menus import pick


def test_the_tip_about_the_degree_goes_when_the_input_becomes_a_category(user, write):
    user.open(write(ENZYME | {"x": [1, 2, 3] * 4}))
    assert "Drag “degree”" in user.notice("opened").text
    pick(user, "categories", "x")
    assert "opened" not in user.window.notices.shown


def test_the_verdict_names_what_is_shared(user, write):
    user.open(write(ENZYME))
    user.choose("by", "g")
    user.choose("basis", "Michaelis–Menten")
    user.click(user.control("share").switches["K"])
    text = user.control("group_test").text()
    assert text.startswith("Separate (Km shared) is clearly better than Same")
