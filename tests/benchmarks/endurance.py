"""The random user's long run, under Xvfb.

    python tests/benchmarks/endurance.py [ACTIONS [SEED]]

A stall is a gap between two turns of the event loop, which is how long a click would have to wait.
"""

import math
import sys
import tempfile
import time
import traceback
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from tests.benchmarks.frames import screen

CHECK_EVERY = 200
STALL_MS = 100
GROWTH = 0.1


class Heartbeat:
    def __init__(self):
        from PySide6.QtCore import Qt, QTimer

        # An array, so that millions of beats are not themselves the growth in memory.
        self.counts, self._last = np.zeros(10_000, int), None
        self._timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._beat)
        self._timer.start()

    @contextmanager
    def listening(self):
        self._last = time.perf_counter()
        yield
        self._last = None

    def _beat(self):
        if self._last is not None:
            now = time.perf_counter()
            self.counts[min(math.ceil(1000 * (now - self._last)), len(self.counts) - 1)] += 1
            self._last = now


def run(actions, seed, folder):
    from regviz.gui import app
    from regviz.workflow.examples import example
    from tests.gui.random_user import RandomUser

    app.application()
    heartbeat, faults, stale, memory = Heartbeat(), [], 0, []
    sys.excepthook = lambda *fault: (faults.append(fault[0]), traceback.print_exception(*fault))
    user = RandomUser(app.open_window(example("sine"), own_process=True), seed, folder)
    started = time.monotonic()
    user.until(lambda: time.monotonic() - started > 4)
    user.window.engine.warmup.wait_for("subset")
    for done in range(CHECK_EVERY, actions + 1, CHECK_EVERY):
        with heartbeat.listening():
            for _ in range(CHECK_EVERY):
                user.act()
            user.settle()
        # The fresh fit is made on this thread, and is no stall of the window's.
        try:
            user.pause_and_check()
        except AssertionError:
            stale += 1
            traceback.print_exc(limit=-1)
            print(user.settings, user.document.look, file=sys.stderr)
        memory.append(psutil.Process().memory_info().rss / 1e6)
        longest = np.flatnonzero(heartbeat.counts)[-1]
        print(done, f"{memory[-1]:.0f} MB, {longest} ms", file=sys.stderr, flush=True)
    user.leave()
    quarter = max(len(memory) // 4, 1)
    # The median, because a reading swings with the size of whichever model is open.
    before, after = np.median(memory[quarter // 2 : quarter]), np.median(memory[-quarter // 2 :])
    gaps = np.repeat(np.arange(len(heartbeat.counts))[50:], heartbeat.counts[50:])[::-1]
    stalls = np.count_nonzero(gaps > STALL_MS)
    print(f"{actions:,} actions: {len(faults)} exceptions, {stale} stale of {len(memory)} checks")
    print(f"stalls over {STALL_MS} ms: {stalls}; the longest gaps in ms: {gaps[:10].tolist()}")
    print(f"memory: {before:.0f} MB in the second eighth, {after:.0f} MB in the last")
    print(f"peak: {max(memory[:quarter]):.0f} MB in the first quarter, {max(memory):.0f} MB in all")
    return int(bool(faults or stale or stalls or after > (1 + GROWTH) * before))


if __name__ == "__main__":
    numbers = [*map(int, sys.argv[1:]), *(20_000, 0)[len(sys.argv) - 1 :]]
    with screen(), tempfile.TemporaryDirectory() as scratch:
        sys.exit(run(*numbers, Path(scratch)))
