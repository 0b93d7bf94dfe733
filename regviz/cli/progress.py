"""A progress bar on a terminal. Redirected output gets none."""

import math
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any

from regviz.base.tasks import Task

# Quicker work needs no bar, and need not wait for the library to load.
_PATIENCE_SECONDS = 1.0
_FORMAT = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}"


class _Bar:
    def __init__(self, label: str) -> None:
        self.task = Task(label, give_way=self._update)
        self.task.every_core = True
        self._due = monotonic() + _PATIENCE_SECONDS
        self._bar: Any = None
        self._lock = threading.Lock()

    def close(self) -> None:
        with self._lock:
            self._due = math.inf
            if self._bar is not None:
                self._bar.close()

    def _update(self) -> None:
        with self._lock:
            if monotonic() < self._due:
                return
            self._due = monotonic() + 0.1
            stage = self.task.stages[-1]
            if self._bar is None:
                from tqdm import tqdm

                self._bar = tqdm(desc=stage, total=1, leave=False, bar_format=_FORMAT)
            self._bar.n = min(self.task.fraction or 0, 1)
            self._bar.set_description_str(stage)


@contextmanager
def showing_progress(label: str) -> Iterator[None]:
    if not (sys.stderr and sys.stderr.isatty()):
        yield
        return
    bar = _Bar(label)
    try:
        with bar.task.running():
            yield
    finally:
        # After Ctrl+C, other threads must stop too.
        bar.task.cancel()
        bar.close()
