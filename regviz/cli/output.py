"""Writing to standard output and standard error, which may be full or closed."""

import os
import sys
from contextlib import suppress
from typing import TextIO

from regviz.base.errors import RegvizError
from regviz.base.files import cause_of


def say(text: str) -> None:
    """Output that is closed, or whose reader has gone as `head` does, is not wanted: no error."""
    try:
        with suppress(BrokenPipeError):
            _write(sys.stdout, text)
    except OSError as error:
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
