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

ROUNDS = 2
_NAMES = "from tests.benchmarks.frame_scenarios import SCENARIOS; print(*SCENARIOS, sep='\\n')"


def python(tree, *words):
    return subprocess.check_output([sys.executable, *words], cwd=tree, text=True).splitlines()


def milliseconds(tree, name):
    lines = python(tree, "tests/benchmarks/frames.py", "--measure", name)
    return next(float(line[46:].split()[0]) for line in lines if line[:46].strip() == name)


def main(commit, *words):
    with tempfile.TemporaryDirectory() as earlier, screen():
        archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", earlier], input=archive, check=True)
        for tree in (earlier, ROOT):
            python(tree, "-m", "regviz", "--compile-kernels")
        print(f"{'median ms':<46}{commit:>8}{'now':>8}{'ratio':>8}")
        for name in python(earlier, "-c", _NAMES):
            if not words or any(word in name for word in words):
                rounds = [[milliseconds(t, name) for t in (earlier, ROOT)] for _ in range(ROUNDS)]
                then, now = map(median, zip(*rounds, strict=True))
                print(f"{name:<46}{then:8.1f}{now:8.1f}{now / then:8.2f}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
