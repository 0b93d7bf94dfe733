"""The frames benchmark of an earlier commit and of this tree, in turn, scenario by scenario.

python tests/benchmarks/frames_beside.py COMMIT [WORD...]
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT))

from tests.benchmarks.frames import screen  # noqa: E402

ROUNDS = 5
_NAMES = "from tests.benchmarks.frame_scenarios import SCENARIOS; print(*SCENARIOS, sep='\\n')"


def python(tree, *words):
    return subprocess.check_output([sys.executable, *words], cwd=tree, text=True).splitlines()


def milliseconds(tree, name):
    lines = python(tree, "tests/benchmarks/frames.py", "--measure", name)
    return next(float(line[46:].split()[0]) for line in lines if line[:46].strip() == name)


def pairs(earlier, name):
    """The trees take turns at going first, because the machine's speed drifts."""
    for turn in range(ROUNDS):
        times = {tree: milliseconds(tree, name) for tree in (earlier, ROOT)[:: (-1) ** turn]}
        yield times[earlier], times[ROOT]


def main(commit, *words):
    with tempfile.TemporaryDirectory() as earlier, screen():
        archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", earlier], input=archive, check=True)
        for tree in (earlier, ROOT):
            python(tree, "-m", "regviz", "--compile-kernels")
        print(f"{'median ms':<46}{commit:>8}{'now':>8}{'ratio':>8}{'least':>8}{'most':>8}")
        for name in python(earlier, "-c", _NAMES):
            if not words or any(word in name for word in words):
                rounds = list(pairs(earlier, name))
                then, now = map(median, zip(*rounds, strict=True))
                ratios = [after / before for before, after in rounds]
                spread = "".join(f"{pick(ratios):8.2f}" for pick in (median, min, max))
                print(f"{name:<46}{then:8.1f}{now:8.1f}{spread}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
