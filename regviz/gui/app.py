"""Starting the application, and what happens when it is sent a file, is stopped, or fails."""

import os
import platform
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from types import TracebackType
from typing import Any

from PySide6.QtCore import QEvent, QEventLoop, QStandardPaths, Qt, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from regviz.base import threads
from regviz.base.package import RESOURCES, __version__
from regviz.gui.preferences import Preferences
from regviz.gui.runtime.process import Collector, use_one_blas_thread
from regviz.gui.widgets.notices import Notices
from regviz.gui.window import Window
from regviz.model.settings import Provenance, Settings
from regviz.workflow.opening import with_options

_OURS = "started by regviz"
_open_windows: list[Window] = []
_LARGEST_LOG = 1_000_000


class Application(QApplication):
    """A subclass, because an event filter here would run Python for every event of every widget."""

    file_requested = Signal(object)
    """The `Path` of a file that was opened in the Finder or dropped on the Dock icon."""

    def __init__(self) -> None:
        super().__init__(["regviz"])
        # At the start, macOS also sends the files on the command line, even the script itself.
        # Opening the table a second time would lose the flags that came with it.
        self._arguments = {os.path.realpath(word) for word in [*sys.orig_argv, *sys.argv]}

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QFileOpenEvent) or not event.file():
            return super().event(event)
        if (file := os.path.realpath(event.file())) in self._arguments:
            self._arguments.remove(file)
        else:
            self.file_requested.emit(Path(event.file()))
        return True


@contextmanager
def closing_on_signals(close: Callable[[], None]) -> Iterator[list[int]]:
    """Call `close` on Ctrl+C or SIGTERM, and give the list of the signals that are received."""
    received: list[int] = []
    # Deferred, because Python may run a signal's handler in the middle of a paint.
    closing = QTimer(singleShot=True, interval=0)
    closing.timeout.connect(close)

    def handle(number: int, _: object) -> None:
        if not received:
            closing.start()
        received.append(number)

    # Python gives signals to the main thread only.
    on_main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if on_main else ()
    earlier = {number: signal.signal(number, handle) for number in numbers}
    try:
        yield received
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


def run(settings: Settings, file: Provenance | None, options: dict[str, Any]) -> int:
    """Show the file, or else `settings`. The model flags in `options` apply to either."""
    app = application()
    window = open_window(None if file or options else settings, own_process=True)
    sys.excepthook = Faults(window.notices, window.preferences.folder / "regviz.log")
    if isinstance(app, Application):
        app.file_requested.connect(window.opening.open_path)
    if file is not None:
        window.opening.open(file, options)
    elif options:
        window.opening.load(None, lambda: with_options(settings, options))
    else:
        window.opening.introduce()
    with closing_on_signals(window.projects.close_keeping_work):
        status = app.exec()
        window.engine.wait_for_jobs()
    threads.exit_without_waiting(status)
    return status


def explore(settings: Settings, guess: str = "", **look: Any) -> None:
    """Waits for the window to close, unless somebody else's event loop is there to run it.

    Ctrl+C or SIGTERM closes the window first, and then has its usual effect on the script.
    """
    app = application()
    window = open_window(settings)
    window.document.set_look(**look)
    window.opening.introduce(guess)
    window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    _open_windows.append(window)
    window.destroyed.connect(lambda: _open_windows.remove(window))
    if app.property(_OURS):
        loop = QEventLoop()
        window.destroyed.connect(loop.quit)
        with closing_on_signals(window.projects.close_keeping_work) as received:
            loop.exec()
            app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        if received:
            signal.raise_signal(received[0])


def application() -> QApplication:
    if isinstance(existing := QApplication.instance(), QApplication):
        return existing
    app = Application()
    app.setApplicationName("regviz")
    app.setDesktopFileName("regviz")
    app.setProperty(_OURS, True)
    app.setStyle("Fusion")
    return app


def open_window(
    settings: Settings | None, folder: Path | None = None, own_process: bool = False
) -> Window:
    window = Window(settings, Preferences(folder or user_folder()))
    window.setWindowIcon(QIcon(str(RESOURCES / "regviz.svg")))
    Collector(window, own_process)
    use_one_blas_thread(window, own_process)
    if not own_process:
        # This comes before `Collector` turns the cycle collector on, which no worker may run.
        window.destroyed.connect(window.engine.close)
        window.destroyed.connect(window.engine.wait)
    window.show()
    return window


def user_folder() -> Path:
    where = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)
    return Path(os.environ.get("REGVIZ_HOME") or Path(where) / "regviz")


class Faults:
    def __init__(self, notices: Notices, log: Path) -> None:
        self._notices, self._log = notices, log
        self._last = ""

    def __call__(
        self, kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        """For `sys.excepthook`, which PySide calls on the GUI thread."""
        stack = "".join(traceback.format_exception(kind, error, trace))
        if stack == self._last and "fault" in self._notices.shown:
            return
        self._last = stack
        details = (
            f"regviz {__version__}, Python {platform.python_version()}, {platform.system()}, "
            f"{datetime.now():%Y-%m-%d %H:%M:%S}\n{stack}"
        )
        threading.Thread(target=self._record, args=(details,), name="regviz-log").start()
        text = (
            f"Something went wrong inside regviz ({kind.__name__}). Your work is still here, and "
            f"the details are in {self._log}."
        )
        copy = {"Copy details": lambda: QApplication.clipboard().setText(details)}
        self._notices.tell("fault", text, copy, alarm=True)

    def _record(self, details: str) -> None:
        from logging import makeLogRecord
        from logging.handlers import RotatingFileHandler

        with suppress(OSError):
            self._log.parent.mkdir(parents=True, exist_ok=True)
            log = RotatingFileHandler(self._log, "a", _LARGEST_LOG, backupCount=1, encoding="utf-8")
            # Windows cannot rotate a log that another copy of regviz keeps open.
            with closing(log):
                log.handle(makeLogRecord({"msg": details}))
