"""Files that macOS asks the application to open. Each test needs an application of its own."""

import os
import subprocess
import sys
from pathlib import Path

from regviz.project.format import SUFFIX, Project, save_project
from regviz.workflow.examples import example

ROOT = Path(__file__).parents[2]
FINDER = """
import sys

from PySide6.QtCore import QTimer
from PySide6.QtGui import QFileOpenEvent

from regviz.gui import app
from regviz.gui.window import Window
from regviz.workflow.examples import example
from tests.gui.driver import User


def finder():
    (window,) = [w for w in qt.topLevelWidgets() if isinstance(w, Window)]
    user = User(window)
    try:
        for file in sys.stdin.read().splitlines():
            qt.sendEvent(qt, QFileOpenEvent(file))
            user.settle()
            print(user.fit.sample.target.label, flush=True)
    finally:
        window.projects.close_without_saving()
        qt.quit()


qt = app.application()
QTimer.singleShot(0, finder)
app.run(example("sine"), None, {})
"""


def targets_after_opening(files, home, arguments=()):
    done = subprocess.run(
        [sys.executable, "-c", FINDER, *arguments],
        input="\n".join(map(str, files)),
        env=os.environ | {"REGVIZ_HOME": str(home), "PYTHONUTF8": "1"},
        cwd=ROOT,
        capture_output=True,
        encoding="utf-8",
        timeout=600,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def test_the_finder_opens_a_table_and_a_project(csv, tmp_path):
    settings = example("penguins")
    save_project(Project(settings), project := tmp_path / f"pingüinos{SUFFIX}")
    targets = targets_after_opening([csv, project], tmp_path / "home")
    assert targets == ["height", settings.data.target]


def test_a_file_on_the_command_line_is_not_opened_twice_at_the_start(csv, tmp_path):
    assert targets_after_opening([csv, csv], tmp_path / "home", [csv]) == ["y", "height"]
