"""What a step says: with claims and without, while a study is at work, and after it is stored."""

from dataclasses import replace
from pathlib import Path

import pytest

import regviz
from regviz.analysis.workspace import Workspace
from regviz.base.errors import RegvizError
from regviz.base.studies import Studies
from regviz.figures.core.scene import Look, Scene
from regviz.gui.engine.frames import FrameRequest, compute
from regviz.lessons.claims import fill, holds
from regviz.lessons.measures import NAMES, measure
from regviz.lessons.reading import read_lesson
from regviz.lessons.verdict import judge
from regviz.project.format import as_project, load_project, save_project
from regviz.workflow.examples import example

RELEASED = Path(__file__).parent / "released"
STEP = """
format = 2
title = "T"
[[step]]
example = "sine"
set = { degree = 1, penalty = "none" }
text = "The degree is {{degree}}."
try = { degree = 3 }
result = "From {{start.test}} to {{test:2}}."
"""
QUESTION = """
[step.question]
text = "It is {{test}}. And then?"
answer = "test"
tolerance = 0.01
explanation = "It is {{test}}, and was {{start.test}}."
"""


def written(tmp_path, more):
    (path := tmp_path / "lesson.toml").write_text(STEP + more, "utf-8")
    return read_lesson(path)


def judged(step, workspace=None, is_exact=True, **changes):
    workspace = workspace or Workspace()
    view = step.goal
    scene = Scene(workspace.fit(view.settings.changed(**changes)), view.look, workspace)
    return judge(step, scene, view.topic, view.plots, is_exact)


class Unhurried(Studies):
    """The studies with this label have only a first result, as they may in the window."""

    def __init__(self, label):
        super().__init__()
        self.label = label

    def follow(self, study):
        if not study.label.startswith(self.label):
            return self.finish(study)
        self.unfinished += 1
        return next(study.run())


def test_a_step_of_format_1_is_done_only_near_its_goal():
    step = read_lesson(RELEASED / "02-choosing-the-degree.toml").steps[0]
    verdicts = [judged(step, degree=degree) for degree in (1, 2, 3, 4, 23)]
    assert [v.state for v in verdicts] == ["not done", "not done", "done", "too far", "too far"]
    assert ["gone past" in v.message for v in verdicts] == [False, False, False, True, True]
    assert ["describes the start" in v.text for v in verdicts] == [False, True, False, True, True]
    step = read_lesson(RELEASED / "05-lasso-against-ridge.toml").steps[0]
    states = [judged(step, lam=lam).state for lam in (160.0, 165.0, 300.0, 1e4)]
    assert states == ["done", "done", "too far", "too far"]


def test_a_change_that_the_task_did_not_ask_for_takes_the_result_away(tmp_path):
    (step,) = written(tmp_path, "").steps
    assert judged(step).message == "From 0.271 to 0.069."
    assert judged(step, noise=0.6).state == "not done"
    (step,) = written(tmp_path, 'claims = ["test < start.test"]').steps
    assert judged(step, degree=5).text == "The degree is 5."
    assert judged(step, penalty="ridge", lam=0.1).state == "not done"


def test_a_hint_is_shown_only_while_its_own_claims_hold(tmp_path):
    more = 'claims = ["degree = 3"]\nhint = "It is {{test}}."\nhint_claims = ["test > 1"]'
    (step,) = written(tmp_path, more).steps
    assert judged(step, degree=15).message == "It is 1.87."
    assert judged(step, degree=4).message.startswith("You have gone past")


@pytest.mark.parametrize("label", ["Measuring", "Fitting fresh samples"])
def test_no_result_is_shown_while_a_study_that_it_needs_is_at_work(tmp_path, label):
    (step,) = written(tmp_path, 'claims = ["variance > 0"]').steps
    assert judged(step).state == "done"
    verdict = judged(step, Workspace(Unhurried(label)))
    assert (verdict.state, verdict.message) == ("not done", "")


def test_a_frame_whose_search_has_not_ended_has_no_result(tmp_path):
    (step,) = written(tmp_path, 'claims = ["test < start.test"]').steps
    goal = replace(step.goal, settings=step.goal.settings.changed(penalty="subset", size=2))
    step = replace(step, goal=goal)
    request = FrameRequest(goal.settings, goal.look, (), step=step, topic=goal.topic)
    assert compute(request, Workspace()).verdict.state == "done"
    verdict = compute(request, Workspace(Unhurried("Search"))).verdict
    assert (verdict.state, verdict.text, verdict.message) == ("not done", "The degree is ….", "")


def test_a_question_asks_of_the_start_and_answers_from_the_goal_and_is_stored(tmp_path):
    lesson = written(tmp_path, 'claims = ["test < 0.1"]\nhint = "No."' + QUESTION)
    save_project(as_project(lesson), tmp_path / "lesson.regviz")
    (step,) = load_project(tmp_path / "lesson.regviz").lesson.steps
    assert (step.claims, step.hint) == (("test < 0.1",), "No.")
    question = judged(step, degree=15).question
    assert question.text == "It is 0.271. And then?"
    assert question.explanation == "It is 0.0688, and was 0.271."
    assert [question.is_right(x) for x in (0.05, 0.06, 0.078, 0.08)] == [False, True, True, False]


@pytest.mark.parametrize(
    ("more", "problem"),
    [
        ('claims = ["tset < 1"]', "no measure called “tset”.*test"),
        ('claims = ["test"]', "compares nothing"),
        ('claims = ["__import__(1) < 1"]', "not a function"),
        ('hint = "{{nothing}}"', "no measure called “nothing”"),
        ('question = { text = "?", choices = ["a", "b"], answer = 3 }', "from 1 to 2"),
        ('question = { text = "?" }', "needs a text and an answer"),
    ],
)
def test_a_mistake_is_refused_with_its_line(tmp_path, more, problem):
    with pytest.raises(RegvizError, match=rf"line \d+: .*{problem}"):
        written(tmp_path, more)


def test_what_is_no_formula_stays_text_and_claims_nothing():
    text = "$x^{{2}}$ {{nothing}} {{" + "(" * 5000 + "}}"
    assert fill(text, lambda _: 1.0) == text
    assert holds("0 < test <= 1", lambda _: 1.0)
    for claim in ("", "1", "nothing < 1", "1 < 2 < 2", "log(-1) < 1", "9^9^9^9 < 1"):
        assert not holds(claim, lambda _: 1.0)


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("sine", {"degree": 0, "penalty": "none"}),
        ("sine", {"n": 2, "degree": 3, "penalty": "subset", "size": 1}),
        ("penguins", {}),
        ("yes-no", {"degree": 1, "n": 12}),
    ],
)
def test_every_measure_gives_a_number_or_nan_for_any_fit(name, changes):
    class FirstResults(Studies):
        def follow(self, study):
            if study.label == "Cross-validating":
                return self.finish(study)
            return self._finished(study.key, lambda: next(study.run()))

    workspace = Workspace(FirstResults())
    scene = Scene(workspace.fit(example(name).changed(**changes)), Look(), workspace)
    assert all(type(measure(scene, name)) is float for name in NAMES)


def test_a_claim_can_be_about_the_cross_validated_error(tmp_path):
    (path := tmp_path / "lesson.toml").write_text(
        STEP.replace("test", "cv") + 'claims = ["cv < start.cv"]', "utf-8"
    )
    (step,) = read_lesson(path).steps
    error = regviz.fit(example="sine", degree=3, penalty="none", cv=10).cv_loss
    assert judged(step).message.endswith(f"to {error:.2g}.")
    assert judged(step, degree=20).state == "too far"
    assert judged(step, Workspace(Unhurried("Cross-validating"))).state == "not done"
