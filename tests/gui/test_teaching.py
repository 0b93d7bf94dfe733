"""The Theory page's controls, lessons, and presenting."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from regviz.figures.topics import TOPICS
from regviz.gui.panels.trays.theory import DescentBar, PriorBar
from regviz.workflow.examples import example


@pytest.mark.parametrize(
    ("penalty", "lam"), [("ridge", 0.25**2 / 0.5**2), ("lasso", 2 * 0.25**2 / 0.5)]
)
def test_the_prior_and_lambda_are_tied_both_ways(user, penalty, lam):
    user.penalty(penalty)
    user.show("prior")
    bar = user.window.findChild(PriorBar)
    user.enter(bar.prior.field, 0.5)
    assert user.fit.lam == pytest.approx(lam)
    user.enter(bar.sigma.field, 0.5)
    assert (user.fit.lam, bar.prior.value) == pytest.approx((4 * lam, 0.5))
    user.enter("lam", 16 * lam)
    assert bar.prior.value == pytest.approx(0.25 if penalty == "ridge" else 0.125)


def test_iterates_play_step_and_diverge(user):
    user.show("descent")
    bar = user.window.findChild(DescentBar)
    user.click(bar.once)
    assert user.canvas("descent-fit").figure.title == "Curve of iterate 6"
    bar.play.click()
    user.until(lambda: user.document.look.iteration > 8)
    user.click(bar.play)
    user.enter(bar.step.field, 2.3)
    assert "diverge" in user.canvas("descent").figure.explanation


def test_taking_hold_of_the_iteration_slider_pauses_playing(user):
    user.show("descent")
    bar = user.window.findChild(DescentBar)
    bar.play.click()
    QTest.mousePress(bar.iteration.groove, Qt.LeftButton)
    assert not bar.play.isChecked()
    QTest.mouseRelease(bar.iteration.groove, Qt.LeftButton)


def test_leaving_a_lesson_restores_the_users_own_work(user, csv):
    user.open(csv)
    user.penalty("ridge")
    own, strip = user.settings, user.window.lesson_strip
    user.menu("Why corners make zeros")
    user.click(strip.next)
    user.click(strip.show_me)
    assert (user.window.pages.board.shown, user.fit.nonzero) == (("geometry",), 1)
    user.click(strip.leave)
    assert (user.fit.settings, user.window.pages.topic) == (own, "explore")
    user.menu("Undo")
    assert user.settings == own.changed(penalty="none", lam=None)


def test_play_runs_to_the_end_as_one_step_to_undo(launch):
    user = launch(example("sine").changed(degree=28))
    user.control("degree").play.click()
    user.until(lambda: not user.control("degree").play.isChecked())
    user.settle()
    assert user.settings.features.degree == 29
    user.menu("Undo")
    assert user.settings.features.degree == 28


@pytest.mark.usefixtures("few_refits")
def test_every_page_fits_a_small_screen(user):
    for topic in TOPICS:
        user.show(topic)
        assert user.window.width() == 1280, topic


def test_a_narrow_page_keeps_its_sliders_and_its_plots_usable(user):
    user.present()
    user.menu("Ridge")
    user.show("descent")
    user.until(lambda: user.window.findChild(DescentBar).step.groove.width() > 60, seconds=10)
    assert min(view.canvas.plot_area.width() for view in user.window.pages.views) > 100
