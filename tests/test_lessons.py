"""Each slider of each built-in step is walked over its range, and what the step says is checked."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from regviz.analysis.paths import FitPath
from regviz.analysis.resampling import learning
from regviz.analysis.selection.curves import suited_size
from regviz.analysis.workspace import Workspace
from regviz.base.errors import RegvizError
from regviz.base.words import format_number
from regviz.figures.catalog import describe
from regviz.figures.compare.pinned_plots import entrants_of
from regviz.figures.core.scene import Scene
from regviz.figures.parts.summary import summarize
from regviz.figures.topics import stored_plots
from regviz.lessons.controls import value_of
from regviz.lessons.reading import read_course, read_lesson
from regviz.lessons.staging import controls_of
from regviz.lessons.verdict import judge

COURSE = read_course()
EACH_LESSON = pytest.mark.parametrize("number", range(1, len(COURSE.entries) + 1))
RANGES = {
    "n": [2, 3, 5, 10, 20, 40, 48, 100, 300, 1000, 3000],
    "noise": np.linspace(0, 2.5, 11),
    "correlation": np.linspace(0, 0.99, 12),
    "mix": np.linspace(0, 1, 11),
    "power": np.linspace(-2, 2, 21).round(1),
    "walk": np.linspace(-1, 1, 11),
    "step": [0.02, 0.5, 1, 1.5, 1.98, 2, 2.04, 2.3, 2.5],
    "iteration": [0, 1, 10, 50, 120, 300, 1000],
}
NUMBER = r"(−?\d[\d,]*(?:\.\d+)?(?:×10[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+)?)"
AS_TYPED = str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789", ",")
# The search of this step takes 10 s at each size.
SLOW_SEARCH = 7, 3
# This lesson fits many fresh samples at each value, so it is walked in longer strides.
REFITTING = 10


@cache
def lesson_and_workspace(number):
    return read_lesson(COURSE.entries[number - 1].path), Workspace()


def judged(number, place, view=None, **changes):
    """Return the verdict and the scene of a view, by default the goal, with some changes."""
    lesson, workspace = lesson_and_workspace(number)
    step = lesson.steps[place - 1]
    view = view or step.goal
    looks = {name: changes.pop(name) for name in list(changes) if hasattr(view.look, name)}
    fit = workspace.fit(view.settings.changed(**changes), whole=False)
    scene = Scene(fit, replace(view.look, **looks), workspace)
    return judge(step, scene, view.topic, view.plots), scene


def stops(name, fit):
    """Return values from one end of a slider to the other."""
    if name in ("degree", "count"):
        return range(suited_size(fit.sample, fit.features) + 1)
    if name == "threshold":
        return np.geomspace(fit.knob_range.low, fit.knob_range.high, 12).tolist()
    if name not in ("lam", "size"):
        return np.asarray(RANGES[name]).tolist()
    low, high = FitPath(fit).shown_extent(float(fit.position[0]), False)
    if name == "size":
        return range(low, high + 1)
    return [0.0, *np.logspace(low, high, 3 * (high - low) + 1).tolist()]


def sliders(step, fit):
    """Return those that the step offers, and those of the penalty and the loss."""
    names = {*controls_of(step), fit.penalty.knob, fit.likelihood.knob}
    known = (*RANGES, "degree", "count", "lam", "size", "threshold")
    return [name for name in known if name in names and value_of(step.goal, name) is not None]


def on_screen(fit):
    """Return the numbers under the plots, by the names that lessons have for them."""
    readings = {reading.name.split()[0]: reading.value for reading in summarize(fit).readings}
    kept = readings.get("non-zero") or readings.get("selected") or "? of ?"
    return readings | dict(zip(("nonzero", "terms"), kept.split(" of "), strict=True))


def check_words(step, verdict, scene):
    """Check each plain live number against the screen, and that none is missing."""
    said = f"{verdict.text} {verdict.task} {verdict.message}"
    assert "{{" not in said and not re.search(r"(^| )[–…]([ .,%]|$)", re.sub(r"\$.*?\$", "", said))
    shown = on_screen(scene.fit)
    for written in filter(None, (step.result, step.hint)):
        parts = re.split(r"\{\{(.*?)\}\}", written)
        if found := re.fullmatch("(.+?)".join(map(re.escape, parts[::2])), verdict.message):
            assert (written is step.result) == (verdict.state == "done")
            for name, number in zip(parts[1::2], found.groups(), strict=True):
                assert number == shown.get(name, number), name


@EACH_LESSON
def test_every_step_shows_its_plots_and_is_done_at_its_goal_only(number):
    lesson, _ = lesson_and_workspace(number)
    assert 3 <= len(lesson.steps) <= 6 and lesson.summary
    assert int(COURSE.entries[number - 1].path.stem[:2]) == number
    assert any(step.question for step in lesson.steps)
    for place, step in enumerate(lesson.steps, 1):
        assert step.task and step.result and step.claims
        assert bool(step.hint) == bool(step.hint_claims)
        for view, state in ((step.start, "not done"), (step.goal, "done")):
            verdict, scene = judged(number, place, view)
            assert verdict.state == state, (place, verdict.message)
            check_words(step, verdict, scene)
            for name in view.plots or stored_plots(view.topic, view.settings):
                assert not describe(name, scene).message, (place, name)
        if question := verdict.question:
            right = float(question.answer)
            assert question.is_right(right) and not question.is_right(right + 2)
            assert question.explanation and "{{" not in question.text + question.explanation


@EACH_LESSON
def test_no_slider_makes_a_step_say_what_is_false(number, monkeypatch):
    monkeypatch.setattr(learning, "DRAWS", 3)
    for place, step in enumerate(lesson_and_workspace(number)[0].steps, 1):
        if (number, place) == SLOW_SEARCH:
            continue
        goal = judged(number, place)[1].fit
        for name in sliders(step, goal):
            values = stops(name, goal)
            for value in [*values[: -1 : 4 if number == REFITTING else 1], values[-1]]:
                try:
                    verdict, scene = judged(number, place, **{name: value})
                except RegvizError:
                    continue  # The window refuses this value too.
                check_words(step, verdict, scene)
                if verdict.state == "done":
                    check_result(number, place, step, verdict.message, scene.fit)


def check_result(number, place, step, message, fit):
    """Check a result from its own words and the fit, without its claims."""
    start = judged(number, place, step.start)[1].fit
    for verb, *ends in re.findall(
        rf"(falls|rises|grows|grown)\D* from {NUMBER} to {NUMBER}", message
    ):
        first, last = (float(end.replace("×10", "e").translate(AS_TYPED)) for end in ends)
        assert (last < first) == (verb == "falls"), message
    if "follows the truth" in message or "follow the truth" in message:
        assert fit.test_error < 2 * fit.settings.data.source.noise**2, message
    if "test error falls from" in message:
        assert f"{format_number(start.test_error)} to {format_number(fit.test_error)}" in message
    if "through every point" in message:
        training = fit.sample.training
        assert fit.fitted[training] == pytest.approx(fit.sample.target.values[training])
    if "none is exactly 0" in message or "does not reach" in message:
        assert fit.scaled_coefficients.all()
    if "is exactly 0" in message and "none" not in message:
        assert fit.scaled_coefficients[-1] == 0
    if found := re.search(r"(keeps the|finds all) (\d+) true terms", message):
        assert fit.scaled_coefficients[: fit.settings.data.source.k].all()
        assert int(found[2]) == fit.settings.data.source.k
    if "All three lines now slope up" in message:
        for species in range(3):
            rows = fit.sample.training & (fit.sample.group_column.values == species)
            x = fit.sample.table["bill_length_mm"].values[rows]
            assert np.polyfit(x, fit.fitted[rows], 1)[0] > 0


def test_degree_23_is_too_far_and_the_hint_has_its_test_error():
    verdict, scene = judged(2, 1, degree=23)
    assert scene.fit.test_error > 9e7
    assert verdict.state == "too far" and "risen to 9.17×10⁷" in verdict.message
    assert judged(2, 1, degree=4)[0].message.endswith("falls from 0.271 to 0.0752.")


def test_a_lasso_with_no_term_left_is_too_far():
    verdict, scene = judged(5, 1, lam=1e4)
    assert not scene.fit.scaled_coefficients.any()
    assert verdict.state == "too far" and "dropped 10 of the 10 true terms" in verdict.message


def test_ridge_and_the_lasso_keep_their_colours():
    inks = {
        (entrant.fit.settings.penalization.penalty, entrant.ink)
        for place, step in enumerate(lesson_and_workspace(5)[0].steps, 1)
        for view in (step.start, step.goal)
        for entrant in entrants_of(judged(5, place, view)[1])
    }
    assert inks == {("lasso", "fit"), ("ridge", "other")}


def test_both_fits_of_lesson_5_have_a_lambda_of_1_in_matlab():
    """MATLAB's lasso minimises RSS/(2n) + Lambda·(Alpha·Σ|β| + (1 − Alpha)/2·Σβ²)."""
    scene = judged(5, 2, lesson_and_workspace(5)[0].steps[1].start)[1]
    ridge, lasso = (entrant.fit for entrant in entrants_of(scene))
    assert lasso.penalty_cost / 160 == pytest.approx(np.abs(lasso.scaled_coefficients).sum())
    assert ridge.penalty_cost / 160 == pytest.approx(np.square(ridge.scaled_coefficients).sum() / 2)


def test_the_course_defines_each_term_in_its_text_where_it_is_first_used():
    undefined = [
        (entry.number, number, one.term)
        for entry in COURSE.entries
        for number, new in enumerate(
            COURSE.glossary.to_define(lesson_and_workspace(entry.number)[0], entry.known), 1
        )
        for one in new
    ]
    assert undefined == []
