"""The warnings of a deciding row and of curved residuals, and what their buttons do."""

import numpy as np
import pytest

from regviz.analysis.assumptions.checks import assumption_notes
from regviz.analysis.workspace import Workspace
from regviz.data.frames import as_table
from regviz.features.spec import Parameter
from regviz.model.settings import Data, Settings
from regviz.workflow.edits import edited
from regviz.workflow.examples import example


def model(x, y, **changes):
    return Settings(Data(as_table({"x": x, "y": y}), "y")).changed(inputs=("x",), **changes)


def in_groups(x, y):
    table = as_table({"x": x, "y": y, "g": np.array(["a", "b", "c"])[np.digitize(x, [4, 7])]})
    return Settings(Data(table, "y")).changed(inputs=("x",), by="g", curves="same")


def warned(settings):
    notes = assumption_notes(Workspace().fit(settings))
    return [note for note in notes if note.startswith(("One row decides", "The residuals curve"))]


def cases():
    rng = np.random.default_rng(0)
    x, noise = rng.uniform(1, 10, 60), rng.standard_normal(60)
    mistyped, wide = np.append(x[:-1], 95), np.exp(3 * rng.standard_normal(60))
    yield "Leave out row 60", model(mistyped, x + noise)
    yield "Use the logs", model(wide, wide**0.7 * np.exp(noise))
    yield "Add x^2", model(x, (x - 4) ** 2 + noise)
    yield "Raise the degree to 2", model(x, (x - 4) ** 2 + noise, basis="poly", degree=1)
    yield "Use a spline", model(x, 4 * np.sin(x) + noise)
    counts = 1.0 * rng.poisson(np.exp(4 - (x - 5) ** 2 / 8))
    yield "Add x^2", model(x, counts, loss="poisson")
    yield "Use parallel curves", in_groups(x, 8 * (abs(x - 5.5) < 1.5) + noise)
    yield "Add x^2", in_groups(x, (x - 4) ** 2 + noise)
    tall = rng.standard_normal(30_000)
    y = tall + rng.standard_normal(30_000)
    yield "Leave out row 12,346", model(np.where(np.arange(30_000) == 12_345, 300, tall), y)


@pytest.mark.parametrize(("label", "settings"), list(cases()))
def test_the_button_removes_the_warning(label, settings):
    remedy = warned(settings)[0].remedy
    assert remedy.label == label
    assert not warned(edited(settings, dict(remedy.changes), "window"))


def test_a_parameter_that_is_moved_by_hand_is_not_blamed_on_the_data():
    moved = (Parameter("k", 0.55, "set"), Parameter("x0", 8.9, "set"))
    assert not list(assumption_notes(Workspace().fit(example("yeast").changed(parameters=moved))))


def test_the_distance_is_cooks():
    x = np.append(np.arange(19.0), 60)
    y = np.append(np.arange(19.0) + np.cos(np.arange(19)), 10)
    line, others = np.polyfit(x, y, 1), np.polyfit(x[:-1], y[:-1], 1)
    variance = np.sum((y - np.polyval(line, x)) ** 2) / 18
    cooks = np.sum(np.polyval(line - others, x) ** 2) / 2 / variance
    assert f"Cook’s distance is {cooks:.0f}." in warned(model(x, y))[0]


def test_a_far_row_that_agrees_with_the_others_gets_none():
    for seed in range(20):
        rng = np.random.default_rng(seed)
        x = np.append(rng.random(25), 200)
        assert not warned(model(x, 2 * x + rng.standard_normal(26)))
