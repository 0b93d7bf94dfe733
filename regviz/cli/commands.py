"""The commands that need no window."""

import json
from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from regviz.analysis.workspace import Workspace
from regviz.base.errors import RegvizError
from regviz.base.files import require_writable
from regviz.base.notes import about, notes_record
from regviz.base.parallel import sparing_blas
from regviz.cli import text
from regviz.cli.sources import base_project, model_options, read_options
from regviz.cli.terminal import showing_progress
from regviz.data.table import first_few
from regviz.export.records import fit_record, table_record
from regviz.project.format import SUFFIX, Project, is_project, load_project, save_project
from regviz.workflow.first_model import suggestion
from regviz.workflow.request import Answer, Request, check_options, request


def inspect(arguments: Namespace) -> None:
    table, _ = Workspace().table(base_project(arguments).settings.data)
    record = table_record(table) | {"suggested": suggestion(table)}
    _show(arguments, record, lambda record: text.table(table.name, record))


def fit(arguments: Namespace) -> None:
    if arguments.save and not is_project(arguments.save):
        raise RegvizError(f"A project's name must end with {SUFFIX}, as in --save model{SUFFIX}.")
    project = base_project(arguments)
    if project.lesson and arguments.save and _is_same_file(arguments.file, arguments.save):
        raise RegvizError(f"That would overwrite the lesson {arguments.file}. Use another name.")
    answer = _answer(project, arguments, Workspace())
    record = fit_record(answer, arguments.fitted)
    if arguments.save:
        save_project(replace(project, settings=answer.fit.settings, lesson=None), arguments.save)
    _show(arguments, record, lambda record: text.fit(answer.fit, record))


def export(arguments: Namespace) -> None:
    # Matplotlib alone takes most of a second to import.
    from regviz.cli.exporting import write_export
    from regviz.cli.lesson_page import names_lesson, write_lesson_page

    if names_lesson(arguments):
        notes = write_lesson_page(arguments)
    else:
        notes = write_export(
            arguments, lambda project, workspace: _answer(project, arguments, workspace, whole=True)
        )
    _show(arguments, {"written": str(arguments.out), **notes_record(notes)}, text.written)


def predict(arguments: Namespace) -> None:
    from regviz.export.tables.predictions import save_file_predictions, save_predictions

    for source in filter(None, (arguments.file, arguments.rows)):
        if _is_same_file(source, arguments.out):
            raise RegvizError(f"That would overwrite {source}. Give --out another name.")
    if arguments.solve_for and arguments.no_intervals:
        raise RegvizError("--solve-for always gives intervals. Leave out --no-intervals.")
    how = arguments.out, arguments.bom, arguments.solve_for, not arguments.no_intervals
    workspace = Workspace()
    answer = _answer(base_project(arguments), arguments, workspace)
    notes = about("The model", answer.notes)
    if is_project(arguments.rows):
        table, _ = Workspace().table(load_project(arguments.rows).settings.data)
        notes += about(table.name, table.notes_for(answer.fit.sample.columns))
        notes += save_predictions(answer.fit, table, *how)
    else:
        rows, options = arguments.rows, read_options(arguments)
        notes += save_file_predictions(answer.fit, rows, options, *how)
    _show(arguments, {"written": str(arguments.out), **notes_record(notes)}, text.written)


def _answer(
    project: Project, arguments: Namespace, workspace: Workspace, whole: bool = False
) -> Answer:
    base, options = project.settings, model_options(arguments)
    if not (arguments.y or arguments.stack or base.data.target):
        names = workspace.table(base.data)[0].names
        raise RegvizError(f"Name the target with --y. The columns are: {first_few(names)}.")
    saved = bool(arguments.file) and is_project(arguments.file)
    # With no flags the model is exactly as it was saved, even one with no inputs.
    asked = request(base, options, workspace) if options else Request(base, (), validate=False)
    answer = Answer(asked, workspace, whole, saved)
    if arguments.command != "fit" or arguments.save:
        answer.check_letters()
    return answer


def _is_same_file(first: Path, second: Path) -> bool:
    try:
        return first.samefile(second)
    except OSError:
        return False


def _show(
    arguments: Namespace, record: dict[str, Any], plain: Callable[[dict[str, Any]], str]
) -> None:
    print(json.dumps(record, allow_nan=False) if arguments.json else plain(record))


def run(arguments: Namespace) -> None:
    """What the flags alone rule out is refused before a file is read."""
    if arguments.command != "inspect":
        check_options(model_options(arguments))
    if written := getattr(arguments, "save", None) or getattr(arguments, "out", None):
        require_writable(written)
    with showing_progress("Working"), sparing_blas():
        _COMMANDS[arguments.command](arguments)


_COMMANDS = {"inspect": inspect, "fit": fit, "export": export, "predict": predict}
