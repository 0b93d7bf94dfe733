"""A progress bar on a terminal, and writing to streams that may be full or closed."""

import errno
import io
import math
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from time import monotonic
from typing import Any, TextIO

from regviz.base.errors import RegvizError
from regviz.base.files import cause_of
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


def prepare_streams() -> None:
    """Names must stay different from each other, whatever the encoding lacks."""
    # Windows would write a pipe or a file in its code page, which has no Greek.
    unicode = sys.platform == "win32" and "PYTHONIOENCODING" not in os.environ
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8" if unicode else None, errors="backslashreplace")


def say(text: str) -> None:
    """Output that is closed, or whose reader has gone as `head` does, is not wanted: no error."""
    try:
        _write(sys.stdout, text)
    except OSError as error:
        # Windows calls a closed pipe an invalid argument.
        if error.errno in (errno.EPIPE, errno.EINVAL):
            return
        raise RegvizError(f"Could not write to standard output: {cause_of(error)}.") from error


def complain(text: str) -> None:
    """If this fails too, only the exit status can tell of the error."""
    with suppress(OSError):
        _write(sys.stderr, text)


def _write(stream: TextIO | None, text: str) -> None:
    if stream is None or not text:
        return
    try:
        stream.write(text)
        stream.flush()
    except OSError:
        # The text is still in the buffer, and the flush at exit must not fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise
