"""Refusals that come first, the progress bar, and the first run."""

import io
import json
import os
import subprocess
import sys

import numpy as np
import pytest

import regviz
from regviz.cli.main import main


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("fit --basis poly --degree 41", "from 0 to 40"),
        ("fit --basis cubic", "cubic"),
        ("fit --penalty laso", "lasso"),
        ("fit --penalty lasso --lambda -1", "0 or more"),
        ("fit --penalty lasso --lambda best", "min, 1se"),
        ("fit --cv 1", "number of folds"),
        ("fit --test-fraction 1.5", "below 1"),
        ("fit --save nowhere/a.regviz", "folder does not exist"),
        ("export --out nowhere/a.png", "folder does not exist"),
    ],
)
def test_flags_are_refused_before_the_file_is_read(flags, cause, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command, *rest = flags.split()
    assert main([command, "absent.csv", "--y", "y", *rest]) == 2
    assert cause in capsys.readouterr().err and not list(tmp_path.iterdir())


@pytest.mark.parametrize("penalty", ["lasso", "elastic-net", "subset"])
def test_leave_one_out_on_too_many_rows_is_refused_before_any_factor(penalty, monkeypatch):
    monkeypatch.delattr("regviz.model.reduced_design.reduce_rows")
    data = dict(zip("xzy", np.random.default_rng(0).random((3, 2500)), strict=True))
    with pytest.raises(regviz.RegvizError, match="refits at most"):
        regviz.fit(data, "y", penalty=penalty, cv="loo")


@pytest.mark.parametrize("terminal", [False, True])
def test_only_a_terminal_gets_a_progress_bar(terminal, monkeypatch, capsys):
    class Stream(io.StringIO):
        def isatty(self):
            return terminal

    ticks = iter(range(10**9))
    monkeypatch.setattr("regviz.cli.terminal.monotonic", lambda: next(ticks))
    monkeypatch.setattr(sys, "stderr", stream := Stream())
    assert not main(["fit", "--example", "sine", "--lambda", "min", "--json"])
    assert json.loads(capsys.readouterr().out)["optimal"]
    shown = stream.getvalue()
    assert "Cross-validating:  50%" in shown if terminal else not shown


def test_a_first_small_lasso_needs_no_compiler(tmp_path):
    script = (
        "import sys; from regviz.cli.main import main; "
        "main('fit --example sine --penalty lasso --json'.split()); "
        "assert 'numba' not in sys.modules"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True)
    assert not done.returncode, done.stderr
    plain, compiled = json.loads(done.stdout), regviz.fit(example="sine", penalty="lasso")
    assert plain["optimal"] and plain["lambda"] == compiled.lam
    np.testing.assert_allclose(plain["scaled_coefficients"], compiled.scaled_coefficients, 1e-10)
