"""A small table with groups and times, and R as the judge of fits to it."""

import json
import shutil
import subprocess

import numpy as np
import pytest

from regviz.analysis.workspace import Workspace
from regviz.data.frames import as_table
from regviz.model.settings import Data, Settings

_rng = np.random.default_rng(5)
SIZES = (3, 9, 20, 28)
ROWS = sum(SIZES)
CODES = _rng.permutation(np.repeat(np.arange(4), SIZES))
X, Z = _rng.uniform(1, 9, ROWS), _rng.standard_normal(ROWS)
Y = np.exp(1 + 0.2 * X + 0.3 * CODES + 0.1 * Z + 0.2 * _rng.standard_normal(ROWS))
COLUMNS = {
    "y": Y,
    "x": X,
    "z": Z,
    "g": np.array(list("abcd"))[CODES],
    "h": np.array(["no", "yes"])[np.arange(ROWS) % 2],
    "t": _rng.permutation(ROWS).astype(float),
    "w": _rng.uniform(0.5, 3, ROWS),
    "n": _rng.integers(1, 4, ROWS).astype(float),
}


def settings_of(columns=COLUMNS, **model):
    return Settings(Data(as_table(columns), "y")).changed(**{"inputs": ("x",)} | model)


def fitted(columns=COLUMNS, **model):
    return Workspace().fit(settings_of(columns, **model))


def in_r(code):
    """The numbers that the last expression gives, with the table as `d`."""
    if not shutil.which("Rscript"):
        pytest.skip("R is not installed")
    columns = (f"{name} = c({json.dumps(v.tolist())[1:-1]})" for name, v in COLUMNS.items())
    script = f"d <- data.frame({', '.join(columns)})\ncat(sprintf('%.17g', {{{code}}}))"
    printed = subprocess.check_output(["Rscript", "-"], input=script, text=True)
    return np.array(printed.split(), float)
