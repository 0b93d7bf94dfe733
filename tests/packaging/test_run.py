import signal
import sys
from pathlib import Path

import pytest

CHILD = """
import os, signal, sys, time
signal.signal(signal.SIGTERM, lambda *_: sys.exit(7))
# The launcher has set its handlers when it begins to wait, which the file tells.
while not os.path.exists(sys.argv[1]):
    time.sleep(0.01)
os.kill(os.getppid(), signal.SIGINT)
os.kill(os.getppid(), signal.SIGTERM)
time.sleep(600)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not deliver these signals")
def test_the_launcher_lets_its_child_decide_how_to_stop(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "packaging")
    import run

    def wait(child):
        ready.touch()
        return plain(child)

    ready, plain = tmp_path / "ready", run.subprocess.Popen.wait
    before = signal.getsignal(signal.SIGINT)
    monkeypatch.setattr(run.subprocess.Popen, "wait", wait)
    assert run.run([sys.executable, "-c", CHILD, ready]) == 7
    assert signal.getsignal(signal.SIGINT) == before


def test_the_tests_run_on_every_core_unless_later_arguments_say_otherwise(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "packaging")
    import run

    commands = []
    monkeypatch.setattr(run.system_packages, "require_qt", lambda on_x: None)
    monkeypatch.setattr(run, "install", lambda *_: None)
    monkeypatch.setattr(run, "run", lambda command, _: commands.append(command) or 3)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2")
    assert run.test(["-n", "0"]) == 3
    assert (commands[0][3:5], commands[0][-2:]) == (["-n", "logical"], ["-n", "0"])
    assert "PYTHONDONTWRITEBYTECODE" not in run.os.environ
