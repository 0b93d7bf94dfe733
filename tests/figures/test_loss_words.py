"""Figures take the name of the loss, and what they say of a power, from the likelihood."""

import re

import pytest

from regviz.analysis.workspace import Workspace
from regviz.figures.catalog import describe
from regviz.figures.core.scene import Look, Scene
from regviz.figures.parts.summary import summarize
from regviz.model.likelihood.wording import LossWords
from regviz.model.losses.squared import Gaussian
from regviz.workflow.examples import example


def scene_of(settings, **look):
    workspace = Workspace()
    return Scene(workspace.fit(settings), Look(**look), workspace)


@pytest.fixture
def renamed_loss(monkeypatch):
    monkeypatch.setattr(Gaussian, "loss", LossWords("TOTAL", "MEAN", "mean loss"))


def assert_names_the_new_loss(text):
    assert re.search("TOTAL|MEAN|[Mm]ean loss", text)
    assert not re.search("RSS|MSE|squared error", text)


@pytest.mark.parametrize("name", ["fit", "error", "learning", "map", "compare", "compare-errors"])
def test_plots_name_the_loss_as_the_likelihood_does(name, renamed_loss):
    settings = example("sine").changed(degree=3, penalty="ridge", lam=0.1, cv=3)
    figure = describe(name, scene_of(settings, guess=()))
    texts = [figure.title, figure.y.label, *(mark.label for mark in figure.marks)]
    texts += [line for mark in figure.marks for line in getattr(mark, "lines", ())]
    assert_names_the_new_loss(" ".join(texts))


def test_the_summary_names_the_loss_as_the_likelihood_does(renamed_loss):
    assert_names_the_new_loss(
        repr(summarize(scene_of(example("sine").changed(penalty="none")).fit))
    )


@pytest.mark.parametrize("name", ["error", "learning"])
def test_errors_under_a_power_name_their_scale(name):
    scene = scene_of(example("engel").changed(power=0.0, penalty="ridge", lam=0.1))
    assert describe(name, scene).y.label == f"MSE of log({scene.fit.sample.response.name})"
