"""The real command, with standard output or standard error full or closed."""

import subprocess
import sys
from pathlib import Path

import pytest

import regviz

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs sh and /dev/full")

FULL = "regviz: Could not write to standard output: no space left on device.\n"


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("fit --example sine > /dev/full", 2, FULL),
        ("--help > /dev/full", 2, FULL),
        ("--self-test > /dev/full", 2, FULL),
        ("--version > /dev/full 2> /dev/full", 2, ""),
        ("fit --example sine >&-", 0, ""),
        ("--help >&-", 0, ""),
        ("fit absent.csv 2>&-", 2, ""),
    ],
)
def test_there_is_no_traceback(words, status, message):
    done = subprocess.run(
        ["sh", "-c", f'"$0" -m regviz {words}', sys.executable],
        cwd=Path(regviz.__path__[0]).parent,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout) == (status, "")
    assert done.stderr.endswith(message)
    assert "Error" not in done.stderr
