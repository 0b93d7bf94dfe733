"""The form of the command that opens the window."""

from argparse import Namespace

from regviz.base.display import require_display
from regviz.cli.sources import model_options, read_options
from regviz.cli.terminal import say
from regviz.model.settings import Provenance
from regviz.workflow.examples import DEFAULT, example, first_look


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
