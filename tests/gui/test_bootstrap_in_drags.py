"""A drag of τ never waits for the bootstrap. Its bands and tests follow when the drag ends."""

from dataclasses import replace

from regviz.analysis.workspace import Workspace
from regviz.figures.core.scene import Look
from regviz.gui.engine.frames import FrameRequest, compute
from regviz.model.losses.fitting.quantile_path import QuantilePath
from tests.model.own_data import settings_of


def test_bands_and_tests_come_back_after_the_drag(monkeypatch):
    calls, resample = [], QuantilePath.resample
    monkeypatch.setattr(QuantilePath, "resample", lambda *a: calls.append(a) or resample(*a))
    settings, workspace = settings_of(loss="quantile", by="h", curves="parallel"), Workspace()
    request = FrameRequest(settings, Look(overlay="bands"), ("fit", "table"), dragging=True)
    during = compute(request, workspace)
    assert not calls and during.fault is None and during.readouts.group_test is None
    after = compute(replace(request, dragging=False), workspace, during)
    assert len(calls) == 1 and after.readouts.group_test
    for frame, is_done in ((during, False), (after, True)):
        assert any(mark.layer == "bands" for mark in frame.figures["fit"].marks) == is_done
        assert bool(frame.figures["table"].message) != is_done


def test_the_window_draws_the_intervals_of_levels_when_tau_is_let_go(user):
    def has_bands():
        user.settle()
        return any(mark.layer == "bands" for mark in user.scheduler.frame.figures["fit"].marks)

    user.document.open(settings_of(loss="quantile", inputs=("g",)))
    assert has_bands()
    user.document.set_dragging(True)
    user.document.edit(quantile=0.7)
    assert not has_bands()
    user.document.set_dragging(False)
    assert has_bands() and user.scheduler.frame.fault is None
