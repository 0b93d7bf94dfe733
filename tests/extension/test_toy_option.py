"""An option is one line in the table of options."""

import json
import os
import subprocess
import sys
from pathlib import Path

import regviz


def test_one_field_makes_an_option_everywhere(tmp_path):
    script = Path(__file__).with_name("toy_option.py")
    environment = os.environ | {"PYTHONPATH": str(Path(regviz.__file__).parents[1])}
    run = subprocess.run(
        [sys.executable, script], cwd=tmp_path, env=environment, capture_output=True
    )
    assert run.returncode == 0, run.stderr.decode()
    seen = json.loads(run.stdout.splitlines()[-1])
    assert "--toy-level N how playful the fit is (default: 1)" in seen["flags"]
    assert "toy_level" in seen["keywords"]
    assert (seen["api"], seen["lesson"], seen["project"]) == (4, 5, 7)
    assert "“toy_level” must be a whole number" in seen["refusal"]
    assert "<th>toy level</th><td>7</td>" in seen["report"]
    assert seen["pin"] == ["toy level 7", "toy level 2"]
