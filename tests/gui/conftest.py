import gc
import math
import sys
from importlib.resources import files

import pytest
from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtGui import QFont, QFontDatabase
from PySide6.QtWidgets import QApplication

from regviz.analysis.selection import curves
from regviz.gui.app import open_window
from regviz.gui.engine import slow_lane
from regviz.workflow.examples import example
from tests.gui.driver import User


@pytest.fixture(scope="session")
def font(qapp):
    """On Windows the offscreen platform has no fonts, and would draw each letter as a wide box."""
    if sys.platform == "win32":
        for name in ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf"):
            QFontDatabase.addApplicationFont(str(files("matplotlib") / "mpl-data/fonts/ttf" / name))
        qapp.setFont(QFont("DejaVu Sans", 9))


@pytest.fixture
def launch(qtbot, font, tmp_path, monkeypatch):
    """Opens real windows, and fails the test if any widget outlives them."""
    monkeypatch.setenv("REGVIZ_HOME", str(tmp_path / "home"))
    # Good news fades after a few seconds, which a slow machine could take to look at it.
    monkeypatch.setattr("regviz.gui.widgets.notices._MENTION_MS", 10**7)
    # Or the machine's speed would decide how many spare plots a test builds.
    monkeypatch.setattr("regviz.gui.controllers.plot_area.plots._BUILD_PAUSE_MS", 10**7)
    # Or how often it draws an unfinished study. `partial_results` brings those back.
    monkeypatch.setattr(slow_lane, "_PUBLISH_SECONDS", math.inf)
    users = []

    def start(settings=None):
        window = open_window(settings or example("sine"))
        window.resize(1280, 720)
        window.activateWindow()
        users.append(User(window, qtbot))
        users[-1].settle()
        return users[-1]

    yield start
    for user in reversed(users):
        user.leave()
    users.clear()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    assert not [
        w for w in QApplication.topLevelWidgets() if w.metaObject().className() != "QTipLabel"
    ]


@pytest.fixture
def user(launch):
    return launch()


@pytest.fixture
def partial_results(launch, monkeypatch):
    monkeypatch.setattr(slow_lane, "_PUBLISH_SECONDS", 0.1)


@pytest.fixture
def short_sweeps(monkeypatch):
    """Each edit waits for the error at every size of basis. Few tests look at the large sizes."""
    suited = curves.suited_size
    monkeypatch.setattr(curves, "suited_size", lambda *model: min(suited(*model), 3))


@pytest.fixture
def few_refits(monkeypatch):
    """For the tests that walk through every page."""
    monkeypatch.setattr("regviz.analysis.resampling.refits.REPEATS", 40)
    monkeypatch.setattr("regviz.analysis.resampling.bias_variance.REPEATS", 5)
    monkeypatch.setattr("regviz.analysis.resampling.bias_variance._SWEEP_REPEATS", 5)
    monkeypatch.setattr("regviz.analysis.resampling.learning.DRAWS", 1)


@pytest.fixture
def csv(tmp_path):
    """Forty rows with a curve in them, a group, and one missing cell."""
    path = tmp_path / "curve.csv"
    rows = [
        f"{t},{'ab'[t % 2]},{'NA' if t == 5 else (t - 20) ** 2 + t * 7 % 11}" for t in range(40)
    ]
    path.write_text("\n".join(["time,group,height", *rows]) + "\n")
    return path
