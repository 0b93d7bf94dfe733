"""Ctrl+C and SIGTERM close the window, and its unsaved work is offered back next time."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from PySide6.QtCore import QTimer


@contextmanager
def closing_on_signals(close: Callable[[], None]) -> Iterator[list[int]]:
    """Gives the list of the signals received. The earlier handlers are put back afterwards."""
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
