"""Warnings in the strip, and the kind of the weights beside their column."""

import numpy as np
import pytest

from regviz.data.frames import as_table
from regviz.model.settings import Data, Settings

_rng = np.random.default_rng(8)
X = _rng.random(30)
ROWS = {"x": X, "twice": 2 * X, "g": list("abc") * 10, "w": [100, 25, 4] * 10}
ROWS["y"] = X + 0.1 * _rng.standard_normal(30)


def settings(columns=ROWS, **model):
    return Settings(Data(as_table(columns), "y", cv=5)).changed(**model)


def test_a_warning_takes_the_place_of_routine_notes(launch):
    user = launch(settings(inputs=("g", "x", "twice")))
    [warning] = user.warnings
    assert "rank is 3 for 4 terms" in warning
    notices = user.window.notices
    assert (notices.line.text, notices.more.text()) == (warning, "1 more")
    user.penalty("ridge")
    assert "reference level" in notices.line.text and not user.warnings


def test_a_warning_that_goes_in_a_drag_does_not_move_the_plots(launch):
    few = {"x": X[:12], "y": ROWS["y"][:12]}
    user = launch(settings(few, inputs=("x",), basis="poly", degree=11))
    heights, warned = set(), set()

    def look():
        heights.add(user.window.pages.height())
        warned.add(bool(user.warnings))

    look()
    user.slide("degree", 0.9, 0.12, during=look)
    assert (len(heights), warned) == (1, {False, True})


def test_the_warning_on_a_choice_lasts_as_long_as_the_choice(launch, tmp_path):
    noise = {f"x{j}": _rng.standard_normal(20) for j in range(40)}
    noise["y"] = sum(0.7**j * noise[f"x{j}"] for j in range(12))
    user = launch(settings(noise, inputs=tuple(noise)[:-1], penalty="lasso", lam=1.0))
    choosing = user.window.sidebar.choosing
    user.control("criteria")
    user.click(choosing.buttons["aic"])
    assert "AIC does not hold" in user.warnings[0]
    user.show("residuals")
    assert user.warnings
    user.menu("Export a Report")
    user.pick_file(tmp_path / "report.html")
    assert "AIC does not hold" in (tmp_path / "report.html").read_text("utf-8")
    user.enter("lam", 100)
    assert not user.warnings


def test_the_kind_of_the_weights_is_chosen_beside_their_column(launch):
    user = launch(settings(inputs=("x",)))
    user.choose("weights", "w")
    user.click(user.section("weights").problem.buttons[1])
    as_precisions = user.fit.std_errors
    user.choose("weights_are", "counts of repeats")
    assert as_precisions / user.fit.std_errors == pytest.approx([np.sqrt(1288 / 28)] * 2)
    assert not user.warnings
    user.choose("weights", "none")
    assert not user.section("weights_are").controls["weights_are"].isVisible()


def test_a_remedy_names_no_flag_and_holds_still_during_background_work(launch):
    x = np.linspace(0, 4, 200)
    y = np.exp(x + 0.3 * np.random.default_rng(1).standard_normal(200))
    user = launch(settings({"x": x, "y": y}, inputs=("x",), basis="poly"))
    strip = user.window.strip
    [button] = user.notice("warning 1").buttons.values()
    assert user.warnings[0].endswith("Fit the log of “y”.")
    places = set()
    for label in ("", "Trying each size of basis…"):
        strip.show_activity(label, 0.5, False)
        strip.layout().activate()
        places.add(button.mapTo(strip, button.rect().center()).x())
    assert len(places) == 1 and strip.progress.isVisible()
