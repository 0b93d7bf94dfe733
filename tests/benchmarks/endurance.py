"""The random user's long run, under Xvfb.

    python tests/benchmarks/endurance.py [ACTIONS [SEED]]

A stall is a gap between two turns of the event loop, which is how long a click would have to wait.
It is measured by the clock, and as CPU time of the GUI thread, to which other programs add little.
Each distinct fault is printed once, with the last moves and the settings.
"""

import faulthandler
import re
import sys
import tempfile
import time
import traceback
import warnings
from collections import Counter, deque
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from tests.benchmarks.frames import screen

CHECK_EVERY = 25
STALL_MS = 100
GROWTH = 0.1
# After so much CPU time the user gives up on a slow model. The window must then come to rest.
PATIENCE_SECONDS = 8


class Heartbeat:
    """`stalls` has the milliseconds of CPU time and by the clock, and the move, of each stall."""

    def __init__(self):
        from PySide6.QtCore import Qt, QTimer

        self.stalls, self._last, self._move = [], None, ""
        self._timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._beat)
        self._timer.start()

    @contextmanager
    def listening(self, move):
        self._last, self._move = (time.thread_time(), time.perf_counter()), move
        try:
            yield
        finally:
            self._beat()
            self._last = None

    def _beat(self):
        if self._last is not None:
            now = time.thread_time(), time.perf_counter()
            cpu, clock = (round(1000 * (a - b)) for a, b in zip(now, self._last, strict=True))
            if clock > STALL_MS:
                self.stalls.append((cpu, clock, self._move))
            self._last = now


def print_with_callers(kind, context, message):
    print(f"Qt: {message}\n", *traceback.format_stack(limit=7)[:-1], file=sys.stderr, flush=True)


class Run:
    def __init__(self, seed, folder):
        from PySide6.QtCore import qInstallMessageHandler

        from regviz.gui import app
        from regviz.workflow.examples import example
        from tests.gui.random_user import RandomUser

        app.application()
        qInstallMessageHandler(print_with_callers)
        self.heartbeat, self.moves = Heartbeat(), deque(maxlen=8)
        self.exceptions, self.stale, self.given_up = Counter(), Counter(), Counter()
        self.pictures, self.memory, self.widgets = 0, [], []
        self.user = RandomUser(app.open_window(example("sine"), own_process=True), seed, folder)
        sys.excepthook = lambda kind, error, trace: self.note_exception(error)
        # The window says nothing of a frame that fails after a newer one was asked for.
        self.user.window.engine.failed.connect(self._note_failure)
        # A warning of NumPy's reaches the user's terminal, and often means a wrong number.
        warnings.simplefilter("error", RuntimeWarning)
        started = time.monotonic()
        self.user.until(lambda: time.monotonic() - started > 4)
        self.user.window.engine.warmup.wait_for("subset")

    def act(self):
        from tests.gui.random_user import turn

        name, move = self.user.choose_move()
        self.moves.append(name)
        with self.heartbeat.listening(name):
            move()
            turn()
            self.user.wait_briefly()

    def check(self):
        from PySide6.QtWidgets import QApplication

        with self.heartbeat.listening("waiting"):
            self._come_to_rest()
        # The fresh fit is made on this thread, and is no stall of the window's.
        try:
            for line in self.user.find_stale():
                self.note(self.stale, re.sub(r"\[\d+\]|:.*", "", line), f"Stale: {line}")
            self.pictures += len(self.user.window.pages.views)
        except Exception as error:
            self.note_exception(error)
        self.memory.append(psutil.Process().memory_info().rss / 1e6)
        self.widgets.append(len(QApplication.allWidgets()))

    def _come_to_rest(self):
        user, engine = self.user, self.user.window.engine
        user.let_go()
        deadline = time.process_time() + PATIENCE_SECONDS
        user.until(lambda: engine.idle or time.process_time() > deadline)
        if not engine.idle:
            labels = ", ".join(task.label.partition(" ")[0] for task in engine.tasks())
            self.given_up[labels] += 1
            self.describe(f"Gave up on: {labels}")
            for task in engine.jobs:
                task.cancel()
            user.window.opening.open_example("sine")
            user.window.pages.show_topic("explore")
        user.settle()

    def _note_failure(self, request, error):
        from regviz.base.errors import RegvizError

        if not isinstance(error, RegvizError):
            self.note_exception(error)

    def note_exception(self, error):
        place = traceback.extract_tb(error.__traceback__)[-2:]
        key = type(error), *((frame.filename, frame.lineno) for frame in place)
        self.note(self.exceptions, key, "".join(traceback.format_exception(error)))

    def note(self, counts, key, text):
        counts[key] += 1
        if counts[key] == 1:
            self.describe(text)

    def describe(self, text):
        state = f"{self.user.settings!r:.3000}\n{self.user.document.look}"
        print(f"\n{text}\nAfter: {list(self.moves)}\n{state}\n", file=sys.stderr, flush=True)

    def report(self, actions):
        """Print the results, and return whether they miss a target."""
        memory, stalls, user = self.memory, self.heartbeat.stalls, self.user
        quarter = max(len(memory) // 4, 1)
        # The median, because a reading swings with the size of whichever model is open.
        before, after = (
            np.median(memory[quarter // 2 : quarter]),
            np.median(memory[-quarter // 2 :]),
        )
        own = sorted((stall for stall in stalls if stall[0] > STALL_MS), reverse=True)
        longest = max((clock for _, clock, _ in stalls), default=0)
        print(f"never used: {'; '.join(user.unused)}")
        print(f"controls: {len(user.uses)} used, {len(user.unused)} never used")
        print(f"{actions:,} actions: {self.exceptions.total()} exceptions")
        print(f"pictures: {self.stale.total()} stale of {self.pictures}, in {len(memory)} checks")
        print(f"given up after {PATIENCE_SECONDS} s: {dict(self.given_up)}")
        print(f"stalls over {STALL_MS} ms by the clock: {len(stalls)}, the longest {longest} ms")
        print(f"and in CPU time: {len(own)}, the longest {[(ms, by) for ms, _, by in own[:8]]}")
        print(f"memory: {before:.0f} MB in the second eighth, {after:.0f} MB in the last")
        print(f"widgets after each quarter: {self.widgets[quarter - 1 :: quarter]}")
        print(
            f"peak: {max(memory[:quarter]):.0f} MB in the first quarter, {max(memory):.0f} in all"
        )
        return bool(self.exceptions or self.stale or own or after > (1 + GROWTH) * before)


def endure(run, actions):
    for done in range(CHECK_EVERY, actions + 1, CHECK_EVERY):
        for _ in range(CHECK_EVERY):
            run.act()
        run.check()
        print(done, f"{run.memory[-1]:.0f} MB", file=sys.stderr, flush=True)
    has_missed = run.report(actions)
    run.user.leave()
    return int(has_missed)


if __name__ == "__main__":
    faulthandler.enable()
    count, seed = [*map(int, sys.argv[1:]), *(10_000, 0)[len(sys.argv) - 1 :]]
    with screen(), tempfile.TemporaryDirectory() as scratch:
        sys.exit(endure(Run(seed, Path(scratch)), count))
