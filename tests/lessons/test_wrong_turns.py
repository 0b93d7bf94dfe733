"""What a reader sees after a wrong choice, and the plots that the later lessons rely on."""

from dataclasses import replace

import numpy as np
import pytest

from regviz.analysis.workspace import Workspace
from regviz.data.frames import as_table
from regviz.figures.catalog import describe
from regviz.figures.core.scene import Look, Scene
from regviz.lessons.reading import read_course, read_lesson
from regviz.lessons.verdict import judge
from regviz.model.settings import Data, Settings
from regviz.project.lesson import Lesson, StepQuestion

COURSE = read_course()


@pytest.fixture(scope="module")
def outliers():
    return read_lesson(COURSE.entries[14].path).steps


def scene_of(view, **changes):
    workspace = Workspace()
    return Scene(workspace.fit(view.settings.changed(**changes)), view.look, workspace)


def said(step, **changes):
    return judge(step, scene_of(step.start, **changes), step.start.topic, step.start.plots).message


def test_another_loss_than_that_of_the_task_gets_a_hint(outliers):
    assert said(outliers[0]) == ""
    assert "not yet" in said(outliers[0], loss="bisquare")


def test_a_term_that_keeps_the_task_from_being_done_gets_a_hint():
    step = read_lesson(COURSE.entries[8].path).steps[3]
    assert "Remove it" in said(step, terms=("x1*x1", "x1*x2"))
    assert "contours bend" in said(step, terms=("x1*x2",))
    seasons = read_lesson(COURSE.entries[8].path).steps[2]
    assert said(seasons, terms=("sin(2 * pi * date)",)) == ""


def test_a_point_that_is_moved_out_of_the_domain_is_in_view(outliers):
    assert describe("fit", scene_of(outliers[0].start)).x.covers == (0, 10)
    assert describe("fit", scene_of(outliers[3].start)).x.covers == (0, 40)


def test_hollow_points_have_a_key(outliers):
    def keys(view):
        return {key.label: key for key in describe("fit", scene_of(view)).legend}

    assert "almost none" not in keys(outliers[3].start)
    shown = keys(outliers[3].goal)
    assert shown["almost none"].hollow and not shown["data"].hollow


def test_the_residual_axis_names_the_scale_of_a_curve_under_a_power():
    x = np.linspace(1, 9, 20)
    table = as_table({"x": x, "y": x**2 * np.exp(np.sin(7 * x) / 9)})
    settings = Settings(Data(table, "y")).changed(inputs=("x",), penalty="none")
    workspace = Workspace()
    fit = workspace.fit(settings.changed(model="power-law", power=0.0))
    assert describe("residuals", Scene(fit, Look(), workspace)).y.label == "residual of log(y)"


def test_terms_of_hints_and_questions_are_defined(outliers):
    question = StepQuestion("The rank?", ("A knot", "No"), "1", explanation="See the deviance.")
    step = replace(outliers[0], text="", task="", result="", hint="Leverage", question=question)
    new = COURSE.glossary.to_define(Lesson("t", (step,), ""), ())[0]
    assert {one.term for one in new} == {"rank", "knot", "deviance", "leverage"}
