"""Starting the application."""

import os
import signal
import sys
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QEvent, QEventLoop, QStandardPaths, Qt, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from regviz.analysis.opening import with_options
from regviz.analysis.settings import Provenance, Settings
from regviz.gui.faults import Faults
from regviz.gui.preferences import Preferences
from regviz.gui.tuning import OwnProcessTuning, Tuning, restore_plain_imports

if TYPE_CHECKING:
    from regviz.gui.window import Window

_OURS = "started by regviz"
_open_windows: list["Window"] = []


def run(settings: Settings, file: Provenance | None, options: dict[str, Any]) -> int:
    """Show `settings`, or the file once it has been read; `options` are model flags."""
    # SciPy's own BLAS is loaded later, out of reach of the limit that `Tuning` sets.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    restore_plain_imports()
    app = application()
    window = open_window(settings, own_process=True)
    sys.excepthook = Faults(window.notices, window.preferences.folder / "regviz.log")
    if file is not None:
        window.opening.open(file, options)
    elif options:
        window.opening.load(None, lambda: with_options(settings, options))
    for number in (signal.SIGINT, signal.SIGTERM):
        # Deferred, because Python may run a signal's handler in the middle of a paint.
        signal.signal(
            number, lambda *_: QTimer.singleShot(0, window, window.projects.close_keeping_work)
        )
    return app.exec()


def explore(settings: Settings) -> None:
    """Waits for the window to close, unless somebody else's event loop is there to run it."""
    app = application()
    window = open_window(settings)
    window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    _open_windows.append(window)
    window.destroyed.connect(lambda: _open_windows.remove(window))
    if app.property(_OURS):
        loop = QEventLoop()
        window.destroyed.connect(loop.quit)
        loop.exec()
        app.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def application() -> QApplication:
    if isinstance(existing := QApplication.instance(), QApplication):
        return existing
    app = QApplication(["regviz"])
    app.setApplicationName("regviz")
    app.setDesktopFileName("regviz")
    app.setProperty(_OURS, True)
    app.setStyle("Fusion")
    return app


def open_window(settings: Settings, own_process: bool = False) -> "Window":
    # Late, so that it loads after `restore_plain_imports`.
    from regviz.gui.window import Window

    window = Window(settings, Preferences(user_folder()))
    window.setWindowIcon(QIcon(str(files("regviz") / "resources" / "regviz.svg")))
    if own_process:
        OwnProcessTuning(window, window.engine.right_of_way.give_way_to_window)
    else:
        Tuning(window)
    window.show()
    return window


def user_folder() -> Path:
    where = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)
    return Path(os.environ.get("REGVIZ_HOME") or Path(where) / "regviz")
