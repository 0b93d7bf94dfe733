"""Real processes, stopped while a library call is running and a file is half written."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import regviz

PROGRAM = """
import atexit, signal, sys, threading
from pathlib import Path
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from regviz.base.files import replacing
from regviz.gui import app
from regviz.base.tasks import interruptible

front, how, folder = sys.argv[1:]
signal.signal(signal.SIGINT, signal.default_int_handler)
began, release, plain = threading.Event(), threading.Event(), app.open_window

def call():
    began.set()
    release.wait()
    # Long enough for an interpreter that does not wait to have gone.
    threading.Event().wait(0.5)
    print("call ended", flush=True)

def write():
    with replacing(Path(folder) / "out.txt"):
        interruptible(call)

def watched(*arguments, **options):
    window = plain(*arguments, **options)
    window.engine.background_job("Writing", write, print, print)
    began.wait()
    if how == "close":
        QTimer.singleShot(0, window.close)
    elif how != "left open":
        QTimer.singleShot(0, lambda: signal.raise_signal(getattr(signal, how)))
    return window

app.open_window = watched
if front == "command":
    from regviz.cli.main import main
    sys.exit(main([]))
import regviz
atexit.register(release.set)
host = QApplication([]) if how == "left open" else None
regviz.explore()
print("script went on", flush=True)
"""


def run(tmp_path, front, how):
    folder = tmp_path / "files"
    folder.mkdir()
    own = {
        "REGVIZ_HOME": str(tmp_path / "home"),
        "PYTHONPATH": str(Path(regviz.__path__[0]).parent),
    }
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM, front, how, folder],
        env=os.environ | own,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert not list(folder.iterdir())
    return done


@pytest.mark.parametrize("how", ["close", "SIGTERM", "SIGINT"])
def test_the_command_ends_without_waiting_for_an_abandoned_call(tmp_path, how):
    done = run(tmp_path, "command", how)
    assert (done.returncode, done.stdout) == (0, ""), done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize("how", ["close", "left open"])
def test_a_script_goes_on_at_once_and_waits_for_the_call_at_exit(tmp_path, how):
    done = run(tmp_path, "script", how)
    assert (done.returncode, done.stdout) == (0, "script went on\ncall ended\n"), done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="the exit status of a signal is POSIX's")
@pytest.mark.parametrize("how", ["SIGTERM", "SIGINT"])
def test_a_signal_closes_the_window_and_then_stops_the_script(tmp_path, how):
    done = run(tmp_path, "script", how)
    assert done.returncode == -getattr(signal, how), done.stderr
    assert "script went on" not in done.stdout
