"""No page has a blank pane: a plot draws, gives up its room, or has a button that makes it draw."""

import pytest

from regviz.figures.topics import MERGED, TOPICS, draws_curves
from regviz.gui.panels.trays.pins import PinBar
from regviz.gui.panels.trays.theory import EffectBar
from regviz.workflow.examples import example
from regviz.workflow.opening import opened_table

pytestmark = pytest.mark.usefixtures("few_refits")


def as_first_opened(name):
    return opened_table(example(name).data.source, {}).settings


STARTS = {
    "default": lambda: example("sine"),
    "lasso": lambda: example("two-inputs"),
    "one input": lambda: as_first_opened("engel"),
    "several inputs": lambda: as_first_opened("statecrime"),
}


@pytest.mark.parametrize("start", STARTS.values(), ids=STARTS)
def test_every_remedy_makes_its_plot_draw(launch, start):
    settings = start()
    user, clicked = launch(settings), 0
    # The usual plots of every page, and then those that a user can choose on the Theory pages.
    for topic, plots in [*((topic, ()) for topic in TOPICS), *MERGED.values()]:
        user.show(topic)
        ruled_out = () if draws_curves(settings) else ("null-curve", "prior-draws", "posterior")
        user.window.pages.arrange(tuple(plot for plot in plots if plot not in ruled_out))
        user.settle()
        for view in [view for view in user.window.pages.views if view.canvas.figure.message]:
            assert view.remedy_button.isVisible(), (view.name, view.message.text())
            user.click(view.remedy_button)
            user.until(lambda: user.settings != settings, seconds=30)
            user.settle()
            figure = view.canvas.figure
            assert view.isVisible() and not figure.message, (view.name, figure.message)
            assert figure.marks or figure.tiles, view.name
            clicked += 1
            user.document.open(settings)
            user.settle()
    assert clicked >= 3


@pytest.mark.parametrize(
    ("topic", "labels"), [("geometry", ("MLE", "solution")), ("prior", ("MLE", "MAP"))]
)
def test_one_click_moves_the_fit_plainly_away_from_least_squares(user, topic, labels):
    user.show(topic)
    button = user.window.findChild(EffectBar).effect
    user.click(button)
    figure = user.canvas(topic).figure
    plain, own = (next(m for m in figure.marks if m.label.startswith(x)) for x in labels)
    assert abs(plain.x[0] - own.x[0]) > 0.1 * (figure.x.high - figure.x.low)
    assert not button.isEnabled()


def test_a_straight_line_has_no_plane_of_two_terms_until_it_gets_a_second(user):
    user.enter("degree", 1)
    for topic in ("descent", "geometry"):
        user.show(topic)
        assert [
            view.message.text() for view in user.window.pages.views if view.message.text()
        ] == []
    user.enter("degree", 2)
    assert user.window.pages.board.shown == ("geometry", "penalty-shapes")


@pytest.mark.parametrize(("topic", "penalty"), [("descent", "smooth"), ("prior", "elastic-net")])
def test_a_page_that_stops_applying_gives_way_to_its_neighbour(user, topic, penalty):
    pages = user.window.pages
    user.show(topic)
    user.penalty(penalty)
    assert topic not in pages.offered and TOPICS[pages.topic].page == "Theory"
    assert all(view.canvas.figure.marks for view in pages.views)


def test_plots_that_need_other_inputs_give_up_their_room(user):
    user.show("inputs")
    assert user.window.pages.board.shown == ("profile",)
    user.document.open(example("interaction"))
    user.settle()
    assert user.window.pages.board.shown == ("profile", "surface", "surface-3d")
    user.show("explore")
    assert user.window.pages.board.shown[:3] == ("fit", "surface-3d", "coefficients")
    user.show("prior")
    assert user.window.pages.board.shown == ("prior", "likelihood")


def test_one_click_pins_four_degrees_which_have_the_same_names_everywhere(user):
    user.penalty("none")
    user.show("pinned")
    bar, names = user.window.findChild(PinBar), [f"degree {degree}" for degree in (0, 1, 3, 9)]
    user.click(bar.degrees)
    assert [chip.text() for chip in bar.chips if chip.isVisible()] == [f"{n} ✕" for n in names]
    assert [tile.title for tile in user.canvas("pinned-panels").figure.tiles] == names
    assert user.canvas("compare-errors").figure.table[0].values == names


def test_the_tabs_of_the_theory_page_have_room_for_their_titles(user):
    user.show("basis")
    assert user.window.width() == 1280
    head = user.window.pages.head
    switch = head.switches["Theory"]
    assert switch.geometry().right() <= head.width()
    for button in switch.buttons.values():
        assert button.width() > button.fontMetrics().horizontalAdvance(button.text()) + 4
