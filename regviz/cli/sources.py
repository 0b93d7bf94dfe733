"""From parsed arguments to the data and the model that they name."""

from argparse import Namespace
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from regviz.base.errors import RegvizError
from regviz.base.tasks import stage
from regviz.data.reading.options import ReadOptions
from regviz.data.table import Table
from regviz.model.settings import NO_ROWS, Data, Provenance, Settings
from regviz.workflow.examples import example
from regviz.workflow.options import NAMED_OPTIONS

if TYPE_CHECKING:
    from regviz.project.format import Project


def read_options(arguments: Namespace) -> ReadOptions:
    kinds = []
    for pair in arguments.kind or ():
        name, equals, kind = pair.rpartition("=")
        if not equals:
            raise RegvizError(f"--kind takes COL=KIND, such as year=category, not “{pair}”.")
        kinds.append((name, kind))
    return ReadOptions(
        delimiter=arguments.delimiter,
        decimal=arguments.decimal,
        encoding=arguments.encoding,
        header_row=arguments.header_row,
        sheet=arguments.sheet,
        missing=tuple(arguments.missing or ()),
        kinds=tuple(kinds),
        first_year=arguments.first_year,
        times=arguments.times,
        percent=arguments.percent,
        range=arguments.range,
        hidden_rows=arguments.hidden_rows,
    ).with_date_order(arguments.date_order)


def model_options(arguments: Namespace) -> dict[str, Any]:
    """Return the model flags that were given."""
    return {n: v for n in NAMED_OPTIONS if (v := getattr(arguments, n, None)) is not None}


def check_source(arguments: Namespace) -> None:
    if arguments.command == "predict" and not (arguments.rows and arguments.out):
        raise RegvizError(
            "Name a project, a file of rows and where to write, as in: "
            "regviz predict model.regviz new.csv --out predictions.csv"
        )
    if arguments.file and arguments.example:
        raise RegvizError("Give a file or --example, not both.")
    if arguments.command and not (arguments.file or arguments.example):
        raise RegvizError(f"Name a file right after “{arguments.command}”, or use --example sine.")
    if not (arguments.file or arguments.command == "predict") and (
        read_options(arguments) != ReadOptions()
    ):
        raise RegvizError("The reading flags are for a file. Name one, or leave them out.")


def base_project(arguments: Namespace) -> "Project":
    """What the model flags are laid over. A bare table has no target yet."""
    from regviz.project.format import Project, is_project, load_project

    options = read_options(arguments)
    if other := getattr(arguments, "data", None):
        if arguments.example or not is_project(arguments.file) or is_project(other):
            raise RegvizError(
                f"--data fits a project's model to a table, as in: regviz {arguments.command} "
                "model.regviz --data new.csv"
            )
        return _on_other_file(load_project(arguments.file), Provenance(other.absolute(), options))
    if arguments.example:
        return Project(example(arguments.example))
    if is_project(arguments.file):
        # With `predict` they are for the other file.
        if options != ReadOptions() and arguments.command != "predict":
            raise RegvizError("A project holds its data already read. Leave out the reading flags.")
        return load_project(arguments.file)
    from regviz.data.reading.reader import read

    source = Provenance(arguments.file.absolute(), options)
    with stage("Reading"):
        table = read(arguments.file, options)
    return Project(Settings(Data(table, target="")), read_from=source)


def _on_other_file(project: "Project", source: Provenance) -> "Project":
    """Return the project with other data, which are read with its markers of a missing cell."""
    from regviz.workflow.opening import on_other_table, read_source

    if isinstance(old := project.settings.data.source, Table):
        missing = (*old.conventions.missing, *source.options.missing)
        source = replace(source, options=replace(source.options, missing=missing))
    with stage("Reading"):
        settings = on_other_table(project.settings, read_source(source), source)
    look = replace(project.look, selection=NO_ROWS, zooms=())
    return replace(project, settings=settings, look=look)
