"""The file of a lesson holds only what its steps use, and every step stays as it was."""

import re
from dataclasses import replace

import numpy as np
import pytest

from regviz.analysis.hand_fit import LEVEL
from regviz.analysis.notes import fit_notes
from regviz.analysis.workspace import Workspace
from regviz.base.notes import warnings_in
from regviz.data.reading.options import Pasted, ReadOptions
from regviz.data.reading.reader import read
from regviz.export.pictures.rendering import render
from regviz.export.pictures.sheet import Sheet, page_figure
from regviz.figures.core.scene import Look, Scene
from regviz.figures.core.styles import AxisStyle, PlotStyle
from regviz.lessons.controls import is_done
from regviz.model.rows.sample import TEST
from regviz.model.settings import NO_ROWS, Data, Provenance, RowSet, Settings
from regviz.project.format import Project, load_project, save_project
from regviz.project.lesson import Lesson, Step, StepView
from regviz.project.trimming import describe_contents
from regviz.workflow.examples import example
from tests.export.marked import (
    EXCLUDED,
    FILTERED,
    UNUSED_ROWS,
    WITH_A_CODE,
    contents,
    marked_file,
    marked_settings,
    marked_text,
    marks_in,
)


@pytest.fixture
def settings(tmp_path):
    return marked_settings(marked_file(tmp_path), inputs=("x",))


def saved(folder, *steps, **how):
    """Returns the lesson as it is read back, and the marks in its file."""
    lesson, path = Lesson("t", steps), folder / "lesson.regviz"
    save_project(Project(steps[0].start.settings, steps[0].start.look, lesson=lesson), path, **how)
    return load_project(path).lesson, marks_in(contents(path), folder)


def table_of(lesson):
    return lesson.steps[0].start.settings.data.source


def picture(view):
    workspace = Workspace()
    scene = Scene(workspace.fit(view.settings), view.look, workspace)
    figures = [page_figure(name, scene) for name in view.plots]
    # The row with a code for a missing value is not in the lesson, so nothing is said of it there.
    remarks = (re.sub("(; )?1 row of totals.* left out", "", figure.remark) for figure in figures)
    figures = [replace(figure, remark=next(remarks).strip("; ")) for figure in figures]
    return render(figures, "png", Sheet(dpi=40))[0]


def test_every_step_keeps_its_rows_numbers_and_pictures(settings, tmp_path):
    ridge = settings.changed(inputs=("x", "z"), penalty="ridge", lam=2.0, split_seed=4)
    groups = settings.changed(by="site", pins=(ridge,))
    look = Look(hide_excluded=True)
    steps = (
        Step(StepView(settings, look, plots=("fit", "residuals")), goal=StepView(ridge, look)),
        Step(StepView(groups, look, plots=("fit", "compare-errors"))),
        Step(StepView(ridge, look, plots=("fit", "error"))),
    )
    lesson, marks = saved(tmp_path, *steps)
    assert marks == []
    assert table_of(lesson).names == ("x", "z", "site", "year", "y")
    for column in table_of(lesson).columns:
        assert np.flatnonzero(np.isnan(column.values)).tolist() == sorted(UNUSED_ROWS)
    for before, after in zip(Lesson("t", steps).views, lesson.views, strict=True):
        first, second = (Workspace().fit(view.settings) for view in (before, after))
        roles = (np.maximum(fit.sample.roles, TEST - 1).tolist() for fit in (first, second))
        assert next(roles) == next(roles)
        assert first.original.tolist() == second.original.tolist()
        assert set(warnings_in(fit_notes(second))) <= set(warnings_in(fit_notes(first)))
        assert not before.plots or picture(before) == picture(after)
    step = lesson.steps[0]
    assert not is_done(step, step.start)
    changes = {"inputs": ("x", "z"), "penalty": "ridge", "lam": 2.0, "split_seed": 4}
    assert is_done(step, replace(step.start, settings=step.start.settings.changed(**changes)))


def test_the_traces_of_earlier_models_and_pasted_text_are_removed(settings, tmp_path):
    source = Provenance(Pasted(marked_text()), ReadOptions(kinds=(("Qzone_pay", "number"),)))
    settings = settings.changed(
        source=read(source.origin, source.options),
        provenance=source,
        penalty="ridge",
        lam=1.0,
        unpenalized=("x", "Qzone_pay", "site=Qzone site"),
        moved=((0, (("Qzone_pay", 1.0), ("y", 12.0))), (FILTERED[1], (("x", 73519.0),))),
    )
    resting = AxisStyle(low=0.0, measures="fitted Qzone_pay")
    style = PlotStyle(x=resting, y=AxisStyle(low=-9.0, measures="residual"))
    look = Look(
        **dict.fromkeys(("input", "second_input", "term", "second_term"), "Qzone_pay"),
        fit_view="along Qzone_pay",
        group="Qzone site",
        forecast=("Qzone_born", 2030.0),
        held=(("Qzone_pay", 73519.0), ("x", 2.0)),
        guess=((LEVEL, 1.0), ("x", 2.0), ("Qzone_pay", 3.0)),
        styles=(("residuals", style),),
    )
    lesson, marks = saved(tmp_path, Step(StepView(replace(settings, pins=(settings,)), look)))
    assert marks == []
    view = lesson.steps[0].start
    assert view.settings.penalization.unpenalized == ("x",)
    assert dict(view.settings.data.moved)[0] == (("y", 12.0),)
    assert view.look == Look(
        held=(("x", 2.0),),
        guess=((LEVEL, 1.0), ("x", 2.0)),
        styles=(("residuals", replace(style, x=AxisStyle())),),
    )


@pytest.mark.parametrize(
    ("task", "row"),
    [
        ({"where": None}, FILTERED[1]),
        ({"excluded": NO_ROWS}, EXCLUDED),
        ({"keep_all": True}, WITH_A_CODE),
    ],
)
def test_a_task_can_bring_rows_back(settings, tmp_path, task, row):
    step = Step(StepView(settings), goal=StepView(settings.changed(**task)))
    start = saved(tmp_path, step)[0].steps[0].start.settings
    for changes, is_used in (({}, False), (task, True)):
        first, second = (Workspace().fit(own.changed(**changes)) for own in (settings, start))
        assert (second.sample.roles[row] >= TEST) == is_used
        assert first.original.tolist() == second.original.tolist()


@pytest.mark.parametrize("hidden", [False, True])
def test_an_excluded_row_is_kept_only_if_its_cross_is_drawn(settings, tmp_path, hidden):
    settings = settings.changed(excluded=RowSet(np.array([12, EXCLUDED])))
    view = StepView(settings, Look(hide_excluded=hidden), plots=("fit",))
    lesson, marks = saved(tmp_path, Step(view))
    assert marks == [] and np.isnan(table_of(lesson)["y"].values[12]) == hidden
    assert picture(lesson.steps[0].start) == picture(view)


def test_a_level_that_the_filter_names_and_a_chosen_label_are_kept(settings, tmp_path):
    settings = settings.changed(where='site not in ("a", "Qzone site")')
    view = StepView(settings, Look(label="Qzone_who"), plots=("residuals",))
    lesson, _ = saved(tmp_path, Step(view))
    table = table_of(lesson)
    assert table.names == ("Qzone_who", "x", "site", "y")
    assert [table["Qzone_who"].text(row) for row in (0, 1)] == ["", "Qzone Ba"]
    assert "Qzone Aa" not in table["Qzone_who"].levels
    assert picture(lesson.steps[0].start) == picture(view)
    lesson, _ = saved(tmp_path, Step(replace(view, plots=("fit",))))
    assert table_of(lesson).names == ("x", "site", "y") and lesson.views[0].look.label is None


def test_a_lesson_that_is_saved_again_stays_the_same(settings, tmp_path):
    lesson, _ = saved(tmp_path, Step(StepView(settings)))
    first = contents(tmp_path / "lesson.regviz")
    saved(tmp_path, *lesson.steps)
    assert contents(tmp_path / "lesson.regviz") == first


def test_the_autosave_of_a_draft_and_a_public_example_stay_whole(settings, tmp_path):
    draft, marks = saved(tmp_path, Step(StepView(settings)), comment=b"autosave")
    assert table_of(draft).names == settings.data.source.names and len(marks) == 2
    penguins = example("penguins")
    table = table_of(saved(tmp_path, Step(StepView(penguins)))[0])
    assert (table.names, table.notes) == (penguins.data.source.names, penguins.data.source.notes)


def test_the_author_is_told_what_the_file_holds(settings):
    lesson = Lesson("t", (Step(StepView(example("sine"))), Step(StepView(settings))))
    told = "The file holds “x”, “year” and “y” in 53 of 60 rows of trial.csv."
    assert describe_contents(lesson) == told


def test_a_filter_on_one_name_does_not_bring_the_other_names_along(tmp_path):
    text = "name,x,y\n" + "".join(f"Person {i},{i},{i * i % 7}\n" for i in range(12))
    settings = Settings(Data(read(Pasted(text)), "y", where='name != "Person 3"'))
    lesson, _ = saved(tmp_path, Step(StepView(settings.changed(inputs=("x",)))))
    fit, x = Workspace().fit(lesson.steps[0].start.settings), np.delete(np.arange(12), 3)
    assert fit.original[::-1] == pytest.approx(np.polyfit(x, x * x % 7, 1))
    assert fit.sample.table.names == ("x", "y") and fit.settings.data.where is None
