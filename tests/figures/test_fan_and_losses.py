"""Pins of several losses, the fan of quantiles, and sweeps of δ and τ."""

import numpy as np
import pytest

from regviz.analysis.comparison import every_penalty
from regviz.analysis.workspace import Workspace
from regviz.base.errors import RegvizError
from regviz.export.pictures.sweep import settings_at, sweep_values
from regviz.figures.catalog import describe
from regviz.figures.core.scene import Look, Scene
from regviz.figures.core.styles import AnimationSetup
from regviz.figures.parts.pins import names_apart
from regviz.workflow.examples import EXAMPLES

LINE = EXAMPLES["sine"].settings().changed(penalty="none", lam=None, degree=1)
HUBER = LINE.changed(loss="huber", threshold=0.2)


def figure(name, settings):
    workspace = Workspace()
    return describe(name, Scene(workspace.fit(settings), Look(), workspace))


def test_pins_are_named_by_their_loss():
    fits = [LINE, HUBER, LINE.changed(loss="quantile", quantile=0.9)]
    assert names_apart(fits) == ["Least squares", "Huber loss, δ = 0.2", "Quantile loss, τ = 0.9"]


def test_only_errors_of_the_current_loss_are_listed():
    pins = LINE, HUBER.changed(threshold=0.1), HUBER.changed(degree=3)
    table = figure("compare-errors", HUBER.changed(pins=pins)).table
    for column in table[1:]:
        if column.title in ("train", "test", "CV"):
            assert np.isfinite(column.values).tolist() == [False, False, True, True]


def test_only_the_penalties_that_a_loss_takes_are_compared():
    pins = every_penalty(HUBER.changed(loss="bisquare"))
    assert {pin.penalization.penalty for pin in pins} <= {"none", "ridge", "smooth"}


def test_quantiles_that_cross_are_remarked():
    median = LINE.changed(loss="quantile", degree=0)
    assert "cross" not in figure("fit", median.changed(fan=True)).remark
    assert "curves cross" in figure("fit", median.changed(fan=True, degree=6)).remark
    pin = median.changed(quantile=0.6, degree=3)
    assert "50% and 60% curves cross" in figure("fit", median.changed(pins=(pin,))).remark


def test_a_sweep_of_the_loss_covers_its_slider():
    workspace = Workspace()
    fit = workspace.fit(HUBER)
    last = workspace.fit(settings_at(fit, "loss", sweep_values(fit, "loss", AnimationSetup())[-1]))
    assert last.original == pytest.approx(workspace.fit(LINE).original, rel=1e-3)
    median = workspace.fit(LINE.changed(loss="quantile"))
    assert sweep_values(median, "loss", AnimationSetup(0.9, 0.1))[::20] == [0.9, 0.5, 0.1]
    with pytest.raises(RegvizError, match="τ must be between 0 and 1"):
        sweep_values(median, "loss", AnimationSetup(10, 90))
    with pytest.raises(RegvizError, match="no δ or τ"):
        sweep_values(workspace.fit(LINE), "loss", AnimationSetup())
