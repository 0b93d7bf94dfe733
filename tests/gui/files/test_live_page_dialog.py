"""Exporting a live page from the window."""

import re

from regviz.gui.dialogs.live_page_dialog import LivePageDialog
from regviz.workflow.examples import example


def test_the_page_has_the_chosen_slider_and_the_shown_plots(launch, tmp_path):
    user = launch(example("sine").changed(degree=3, penalty="subset", size=2))
    user.window.pages.arrange(("fit",))
    user.menu("Export a Live Page")
    dialog = user.window.findChild(LivePageDialog)
    assert dialog.chosen == ["basis", "penalty"]
    user.choose(dialog.first, dialog.first.itemText(1))
    assert dialog.chosen == ["penalty"] and dialog.summary.text() == "4 frames."
    user.click(dialog.save)
    user.pick_file(tmp_path / "live.html")
    body, _, _ = (tmp_path / "live.html").read_text("utf-8").partition("<script")
    assert re.findall('max="(.)" value="(.)"', body) == [("3", "2")]
    assert re.findall("<h3>(.*?)</h3>", body) == ["Fit"]


def test_a_cancelled_page_leaves_no_file(user, tmp_path):
    user.menu("Export a Live Page")
    user.click(user.window.findChild(LivePageDialog).save)
    user.pick_file(tmp_path / "live.html", wait=False)
    user.until(user.window.strip.cancel.isVisible)
    user.click(user.window.strip.cancel)
    assert not list(tmp_path.glob("*live*"))


def test_a_slider_of_the_loss_has_the_loss_plot_in_place_of_error(launch, tmp_path):
    user = launch(example("sine").changed(degree=1, penalty="none", loss="quantile"))
    user.window.pages.arrange(("fit", "error"))
    user.menu("Export a Live Page")
    dialog = user.window.findChild(LivePageDialog)
    user.choose(dialog.first, dialog.first.itemText(1))
    assert dialog.chosen == ["loss"] and "takes the place of Error" in dialog.summary.text()
    user.click(dialog.save)
    user.pick_file(tmp_path / "live.html")
    body, _, _ = (tmp_path / "live.html").read_text("utf-8").partition("<script")
    assert re.findall("<h3>(.*?)</h3>", body) == ["Fit", "Loss and noise"]
