"""What happens on an error that nobody expected: it is logged and shown, and the work goes on."""

import platform
import threading
import traceback
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path
from types import TracebackType

from PySide6.QtWidgets import QApplication

from regviz.base.package import __version__
from regviz.gui.widgets.notices import Notices

_LARGEST_LOG = 1_000_000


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
