"""Writing to standard output and standard error, which may be full or closed."""

import errno
import io
import os
import sys
from contextlib import suppress
from typing import TextIO

from regviz.base.errors import RegvizError
from regviz.base.files import cause_of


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
