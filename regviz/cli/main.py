"""The `regviz` command."""

import io
import os
import sys
from collections.abc import Sequence

from regviz.cli.arguments import parse
from regviz.cli.sources import check_source
from regviz.errors import RegvizError
from regviz.solvers import loading


def main(words: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        # A console that cannot show λ should still show the rest.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    words = list(sys.argv[1:] if words is None else words)
    if words == [loading.COMPILE_FLAG]:
        return _compile_kernels()
    try:
        arguments = parse(words)
        check_source(arguments)
        if arguments.command is None:
            from regviz.cli.window import open_window

            return open_window(arguments)
        from regviz.cli.commands import COMMANDS

        COMMANDS[arguments.command](arguments)
        sys.stdout.flush()
    except RegvizError as error:
        return _refuse(str(error))
    except MemoryError:
        return _refuse("There is not enough free memory for this. Use fewer rows or terms.")
    except KeyboardInterrupt:
        # As shells report it: 128 and the number of SIGINT.
        return 130
    except BrokenPipeError:
        # The reader has gone, as `head` does; the flush at exit must not fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


def _compile_kernels() -> int:
    for solver in loading.SOLVERS:
        loading.warm(solver)
        print(solver, flush=True)
    return 0


def _refuse(message: str) -> int:
    from regviz.cli.text import printable

    print(f"regviz: {printable(message)}", file=sys.stderr)
    return 2
