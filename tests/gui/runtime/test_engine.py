"""Threads are stalled with events, never with sleeps."""

import math
import threading
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from regviz.analysis.selection import validation
from regviz.base.tasks import checkpoint
from regviz.data.reading import reader
from regviz.gui.controllers.files import projects
from regviz.gui.engine import engine, frames, slow_lane
from regviz.gui.engine.warmup import Warmup
from regviz.project.format import load_project
from regviz.solvers.jit import readiness


@pytest.fixture(autouse=True)
def no_work_ahead(monkeypatch):
    """Whether the engine works ahead would otherwise depend on how quick its last frame was."""
    monkeypatch.setattr(engine, "_QUICK_SECONDS", 0)


class Gate:
    """Holds up a function, cancellably, and records the calls to it."""

    def __init__(self, monkeypatch, module, name):
        self.open, self.reached, self.calls = threading.Event(), threading.Event(), []
        self.inside = set()
        original = getattr(module, name)

        def held(*arguments):
            self.calls.append((threading.current_thread(), arguments))
            self.inside.add(threading.current_thread())
            self.reached.set()
            try:
                while not self.open.wait(0.002):
                    checkpoint()
            finally:
                self.inside.remove(threading.current_thread())
            return original(*arguments)

        monkeypatch.setattr(module, name, held)


def press(user, field, times=1):
    for _ in range(times):
        QTest.keyClick(user.control(field).groove, Qt.Key.Key_Right)


def test_the_newest_request_replaces_those_waiting_and_a_late_view_is_dimmed(user, monkeypatch):
    monkeypatch.setattr(engine, "_PATIENCE_SECONDS", math.inf)
    gate = Gate(monkeypatch, engine, "compute")
    press(user, "lam")
    user.until(gate.reached.is_set)
    press(user, "lam", 9)
    user.until(lambda: user.window.strip.readings.dimmed)
    gate.open.set()
    user.settle()
    # The last request is served again when its cross-validated error is known.
    assert len({arguments[0] for _, arguments in gate.calls}) == 2
    assert threading.main_thread() not in [thread for thread, _ in gate.calls]
    assert not user.window.strip.readings.dimmed
    user.assert_picture_is_current()


def test_lambda_keeps_moving_while_cross_validation_is_stuck(user, monkeypatch):
    gate = Gate(monkeypatch, validation, "build_path")
    # After a step of the degree, λ would turn the Error plot to itself and so start another study.
    press(user, "noise")
    user.until(gate.reached.is_set)
    lam, (study,) = user.fit.lam, [t for t in user.window.engine.tasks() if t.label != "Fitting"]
    press(user, "lam")
    user.until(lambda: not user.scheduler.behind)
    assert user.fit.lam > lam and user.canvas("error").figure.awaiting == ("cv",)
    assert not study.cancelled and len(gate.calls) == 1
    gate.open.set()
    user.settle()
    user.assert_picture_is_current()


def test_cancel_returns_to_the_last_fit(user, monkeypatch):
    before, gate = user.settings, Gate(monkeypatch, engine, "compute")
    press(user, "degree")
    user.until(gate.reached.is_set)
    user.until(user.window.strip.cancel.isVisible)
    user.window.strip.cancel.click()
    user.until(lambda: len(gate.calls) == 2)
    gate.open.set()
    user.settle()
    assert user.fit.settings == user.settings == before


@pytest.mark.parametrize("where", [(engine, "compute"), (validation, "build_path")])
def test_closing_during_work_stops_it(user, monkeypatch, where):
    gate = Gate(monkeypatch, *where)
    press(user, "degree")
    user.until(gate.reached.is_set)
    user.window.projects.close_without_saving()
    user.window.engine.wait()
    assert not gate.inside


def test_the_window_goes_before_work_without_checkpoints_has_stopped(user):
    release = threading.Event()
    user.window.engine.background_job("Reading", release.wait, print, print)
    assert user.window.close()
    assert not user.window.isVisible()
    release.set()


def test_only_visible_plots_are_computed(user):
    user.window.pages.arrange(("path",))
    user.settle()
    assert list(user.scheduler.frame.figures) == ["path"]


def test_a_file_being_read_can_be_cancelled_and_does_not_hold_up_closing(user, monkeypatch, csv):
    before, gate = user.settings, Gate(monkeypatch, reader, "read")
    user.window.opening.open_path(csv)
    user.until(gate.reached.is_set)
    user.until(user.window.strip.cancel.isVisible)
    user.click(user.window.strip.cancel)
    assert user.settings == before
    user.window.opening.open_path(csv)
    user.until(lambda: len(gate.calls) == 2)
    assert user.window.close()
    user.window.engine.wait()
    assert not gate.inside


def test_closing_during_a_save_waits_for_it(user, monkeypatch, tmp_path):
    gate, path = Gate(monkeypatch, projects, "save_project"), tmp_path / "work.regviz"
    user.enter("noise", 0.77)
    user.menu("Save Project")
    user.pick_file(path, wait=False)
    user.until(gate.reached.is_set)
    assert not user.window.close()
    gate.open.set()
    user.until(lambda: not user.window.isVisible())
    assert load_project(path).settings.value("noise") == 0.77


@pytest.mark.parametrize("broken", [False, True])
def test_work_done_ahead_is_used_unless_a_plot_failed(user, monkeypatch, broken):
    def describe(name, scene):
        drawn.append(name)
        if broken and drawn == ["fit"]:
            raise ArithmeticError
        return original(name, scene)

    drawn, original, likely = [], frames.drawn, user.settings.changed(degree=4)
    monkeypatch.setattr(frames, "drawn", describe)
    monkeypatch.setattr(engine, "_QUICK_SECONDS", 1e9)
    user.window.engine.anticipate(replace(user.scheduler.frame.request, settings=likely))
    user.until(lambda: drawn)
    user.document.open(likely, user.document.look)
    user.settle()
    assert drawn.count("fit") == 1 + broken
    user.assert_picture_is_current()


def test_a_subset_that_waits_for_the_compiler_says_so(user, monkeypatch):
    user.window.engine.warmup.wait_for("subset")
    ready = threading.Event()
    monkeypatch.setitem(user.window.engine.warmup._ready, "subset", ready)
    monkeypatch.setattr(Warmup, "activity", "Compiling")
    monkeypatch.setattr(readiness, "is_loaded", lambda *_: False)
    monkeypatch.setattr(slow_lane, "_PUBLISH_SECONDS", 0)
    user.document.edit(penalty="subset", size=3)
    user.until(lambda: any("still running" in note for note in user.scheduler.frame.notes))
    user.until(lambda: user.window.engine.warmup.is_awaited)
    for _ in range(2):
        user.window.status._poll()
    assert user.window.strip.activity.text() == "Compiling"
    ready.set()
    user.settle()
    assert user.fit.proven
