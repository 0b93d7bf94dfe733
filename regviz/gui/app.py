"""Starting the application."""

import os
import signal
import sys
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEvent, QEventLoop, QStandardPaths, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from regviz.base import threads
from regviz.base.package import RESOURCES
from regviz.gui.preferences import Preferences
from regviz.gui.runtime.application import Application, closing_on_signals
from regviz.gui.runtime.faults import Faults
from regviz.gui.runtime.process import Collector, keep_trimming, use_one_blas_thread
from regviz.gui.window import Window
from regviz.model.settings import Provenance, Settings
from regviz.workflow.opening import with_options

_OURS = "started by regviz"
_open_windows: list[Window] = []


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


def open_window(settings: Settings | None, own_process: bool = False) -> Window:
    window = Window(settings, Preferences(user_folder()))
    window.setWindowIcon(QIcon(str(RESOURCES / "regviz.svg")))
    Collector(window, own_process)
    use_one_blas_thread(window, own_process)
    if own_process:
        keep_trimming(window)
    else:
        # This comes before `Collector` turns the cycle collector on, which no worker may run.
        window.destroyed.connect(window.engine.close)
        window.destroyed.connect(window.engine.wait)
    window.show()
    return window


def user_folder() -> Path:
    where = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)
    return Path(os.environ.get("REGVIZ_HOME") or Path(where) / "regviz")
