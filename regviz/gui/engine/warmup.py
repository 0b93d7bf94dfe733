"""Getting the compiled solvers ready without holding up the window.

Compiling is mostly Python and would fight the window for the GIL, so a child process does it and
leaves the result in the disk cache. If that fails, the kernels compile here and only cost time.
"""

import os
import subprocess
import sys
import threading
from pathlib import Path

from regviz.base import threads
from regviz.base.tasks import checkpoint
from regviz.solvers import loading
from regviz.solvers.jit import cache_folders, readiness

_COMPILING = "Compiling the solvers; this happens on the first run only"


class Warmup:
    def __init__(self) -> None:
        self._ready = {name: threading.Event() for name in loading.SOLVERS}
        self._lock = threading.Lock()
        self._child: subprocess.Popen[str] | None = None
        self._started = self._closed = False
        self._waiting: list[str] = []
        readiness.waiters.append(self.wait_for)

    def start(self) -> None:
        with self._lock:
            if not (self._started or self._closed):
                self._started = True
                threads.start("regviz-warmup", self._work)

    def wait_for(self, solver: str) -> None:
        """Cancellable."""
        self.start()
        self._waiting.append(solver)
        try:
            while not self._ready[solver].wait(0.02):
                checkpoint()
        finally:
            self._waiting.remove(solver)

    @property
    def is_awaited(self) -> bool:
        return bool(self._waiting)

    @property
    def activity(self) -> str | None:
        return _COMPILING if self._child is not None else None

    def close(self) -> None:
        with self._lock:
            if not self._closed:
                readiness.waiters.remove(self.wait_for)
            self._closed = True
            for ready in self._ready.values():
                ready.set()
            if self._child is not None:
                self._child.kill()

    def _work(self) -> None:
        try:
            if (folder := cache_folders.kernel_folder()) and not loading.cached():
                self._compile_in_child(folder)
            for solver in loading.SOLVERS:
                self._load(solver)
        finally:
            for ready in self._ready.values():
                ready.set()

    def _compile_in_child(self, folder: Path) -> None:
        program = [] if getattr(sys, "frozen", False) else ["-P", "-m", "regviz"]
        with self._lock:
            if self._closed:
                return
            try:
                child = self._child = subprocess.Popen(
                    [sys.executable, *program, loading.COMPILE_FLAG],
                    env=os.environ | {cache_folders.CACHE_VARIABLE: str(folder)},
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    text=True,
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
            except OSError:
                return
        with child:
            # The child names each solver as it finishes, so the lasso need not wait for the rest.
            for line in child.stdout or ():
                if line.strip() in self._ready:
                    self._load(line.strip())
        self._child = None

    def _load(self, solver: str) -> None:
        if not self._closed:
            loading.warm(solver)
            self._ready[solver].set()
