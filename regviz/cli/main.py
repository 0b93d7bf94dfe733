"""The `regviz` command."""

import io
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout

from regviz.base.display import require_display
from regviz.base.errors import RegvizError
from regviz.cli.arguments import parse
from regviz.cli.sources import check_source, model_options, read_options
from regviz.cli.terminal import complain, prepare_streams, say
from regviz.model.settings import Provenance
from regviz.solvers import loading
from regviz.workflow.examples import DEFAULT, example, first_look


def main(words: Sequence[str] | None = None) -> int:
    prepare_streams()
    words = list(sys.argv[1:] if words is None else words)
    try:
        if words == [loading.COMPILE_FLAG]:
            return _compile_kernels()
        with _printing():
            arguments = parse(words)
        check_source(arguments)
        if arguments.command is None:
            return open_window(arguments)
        from regviz.cli.commands import run

        with _printing():
            run(arguments)
    except RegvizError as error:
        return _refuse(str(error))
    except MemoryError:
        return _refuse("There is not enough free memory for this. Use fewer rows or terms.")
    except KeyboardInterrupt:
        # As shells report it: 128 and the number of SIGINT.
        return 130
    return 0


@contextmanager
def _printing() -> Iterator[None]:
    """Collects what is printed, so that a failure to write it is told apart from other errors."""
    printed = io.StringIO()
    try:
        with redirect_stdout(printed):
            yield
    finally:
        say(printed.getvalue())


def _compile_kernels() -> int:
    for solver in loading.SOLVERS:
        loading.warm(solver)
        say(f"{solver}\n")
    return 0


def _refuse(message: str) -> int:
    from regviz.cli.text import printable

    complain(f"regviz: {printable(message)}\n")
    return 2


def open_window(arguments: Namespace) -> int:
    if arguments.self_test:
        require_display()
        from regviz.gui.self_test import self_test

        return self_test(say)
    options = model_options(arguments)
    # An example that is named, or given flags, has the model that `regviz fit` gives it.
    is_plain = not (arguments.example or options)
    settings = first_look(DEFAULT) if is_plain else example(arguments.example or DEFAULT)
    file = Provenance(arguments.file, read_options(arguments)) if arguments.file else None
    require_display()
    from regviz.gui.app import run

    return run(settings, file, options)
