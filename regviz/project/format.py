"""The .regviz file: a zip archive of one JSON document and raw arrays. See docs/formats.md."""

import json
import os
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from regviz.base.errors import RegvizError
from regviz.base.files import CLOSE_IT, cause_of, may_be_open_elsewhere, replacing
from regviz.base.package import __version__
from regviz.base.tasks import checkpoint
from regviz.data import generators
from regviz.data.table import Table
from regviz.features.bases.catalog import BASES
from regviz.figures.core.scene import Look
from regviz.model.penalties.catalog import PENALTIES
from regviz.model.settings import Data, Provenance, RowSet, Settings
from regviz.project.encoding import Converters, Malformed, UnknownField, decode, encode
from regviz.project.lesson import Lesson
from regviz.project.members import Reader, Writer, entry
from regviz.project.migration import migrate_look, migrate_names, migrate_settings, migrate_table
from regviz.project.tables import StoredTable, restore_rows, restore_table, store_rows, store_table
from regviz.project.trimming import trim

SUFFIX = ".regviz"
VERSION = 2
"""Raised only when a stored field changes its meaning. A new field with a default does not."""

_FORMAT = "regviz project"
_DOCUMENT = "project.json"
_TABLES = tuple[StoredTable, ...]
# What zipfile and json raise on bytes that are not what they should be.
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError)


@dataclass(frozen=True)
class Project:
    settings: Settings
    look: Look = field(default_factory=Look)
    topic: str = "explore"
    plots: tuple[str, ...] = ()
    read_from: Provenance | None = None
    """The file that the data came from. Only Reload reads it.

    A project may come from anyone, so a loaded one never has a path in `settings.provenance`,
    which the window would watch and read unasked.
    """
    lesson: Lesson | None = None
    """If there is one, the window opens that instead."""


def as_project(lesson: Lesson) -> Project:
    """The command line reads the file of a lesson as the project of its first step."""
    first = lesson.steps[0].start
    return Project(first.settings, first.look, first.topic, first.plots, lesson=lesson)


def is_project(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def save_project(project: Project, path: Path, comment: bytes | None = None) -> None:
    """Whole or not at all. A lesson is saved with only the data that its steps use.

    An autosave has a `comment`, which becomes the archive's own. It never leaves this computer, so
    it keeps all the data, and their full path.
    """
    if project.lesson and comment is None:
        project = as_project(trim(project.lesson))
    writer, tables = Writer(), dict[Table, int]()
    converters: Converters = {
        Table: lambda table: tables.setdefault(table, len(tables)),
        RowSet: partial(store_rows, writer=writer),
        Path: partial(_relative, folder=path.parent) if comment is None else str,
    }
    # Encoding the project is what gathers its tables, so it comes first.
    encoded = encode(_detached(project), Project, converters)
    document = {
        "format": _FORMAT,
        "version": VERSION,
        "written_by": __version__,
        "project": encoded,
        "tables": encode(tuple(store_table(table, writer) for table in tables), _TABLES, {}),
    }
    with replacing(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        archive.comment = comment or b""
        archive.writestr(entry(_DOCUMENT, True), json.dumps(document, indent=1, allow_nan=False))
        writer.write(archive)
        checkpoint(1.0)


def load_project(path: Path) -> Project:
    """Reads this one file, writes nothing and runs nothing."""
    try:
        if path.exists() and not path.is_file():
            raise RegvizError(f"{path} is not an ordinary file, so it cannot be a project.")
        stream = path.open("rb")
    except OSError as error:
        advice = CLOSE_IT if may_be_open_elsewhere(error) else "Check the name."
        raise RegvizError(f"Could not read {path}: {cause_of(error)}. {advice}") from error
    try:
        with stream, zipfile.ZipFile(stream) as archive:
            return _detached(_read(Reader(archive, path.name), path))
    except RegvizError:
        # It is a ValueError too, but already says what is wrong.
        raise
    except UnknownField as error:
        raise _too_new(path.name, f"it sets {error}") from None
    except (Malformed, OSError, *_UNREADABLE) as error:
        cause = str(error) if isinstance(error, Malformed) else "its contents cannot be unpacked"
        raise RegvizError(
            f"{path.name} is damaged, or is not a regviz project: {cause}. Open another copy of it."
        ) from error


def _relative(file: Path, folder: Path) -> str:
    """The way from the project to its data. Only the name, if the way would spell a full path."""
    file, folder = file.parent.resolve() / file.name, folder.resolve()
    common = next((above for above in file.parents if folder.is_relative_to(above)), None)
    # Unlike `Path.home`, this does not fail for a user who has none.
    home = Path(os.path.expanduser("~"))  # noqa: PTH111
    if common is None or common == common.parent or common in home.parents:
        return file.name
    return Path(os.path.relpath(file, folder)).as_posix()


def _read(reader: Reader, path: Path) -> Project:
    name, document = path.name, reader.document(_DOCUMENT)
    if not isinstance(document, dict) or document.get("format") != _FORMAT:
        raise Malformed("it does not say that it is one")
    if type(version := document.get("version")) is not int or version < 1:
        raise Malformed("it has no format version")
    if version > VERSION:
        raise _too_new(name, f"its format is version {version}, and this one reads {VERSION}")
    stored = decode(document.get("tables"), _TABLES, {}, where="tables")
    tables = [restore_table(table, reader) for table in stored]
    if version == 1:
        tables = list(map(migrate_table, tables))

    def table_at(index: Any) -> Table:
        if type(index) is not int or not 0 <= index < len(tables):
            raise Malformed("its data are missing")
        return tables[index]

    # Sets of rows compare by identity, so pins that shared one must share it again.
    rows_named = cache(partial(restore_rows, reader=reader))
    converters: Converters = {
        Table: table_at,
        RowSet: lambda name: rows_named(decode(name, str | None, {}, where="a set of rows")),
        Path: lambda text: Path(
            os.path.normpath(path.parent.resolve() / decode(text, str, {}, where="a path"))
        ),
    }
    encoded = migrate_names(document.get("project")) if version == 1 else document.get("project")
    try:
        project: Project = decode(encoded, Project, converters, lenient=(Look,))
    except RegvizError as error:
        raise Malformed(str(error).rstrip(".")) from None
    if project.lesson and not project.lesson.steps:
        raise Malformed("its lesson has no steps")
    views = project.lesson.views if project.lesson else []
    for settings in (project.settings, *(view.settings for view in views)):
        _check_model(settings, name)
    return _migrated(project) if version == 1 else project


def _migrated(project: Project) -> Project:
    lesson = project.lesson and project.lesson.with_each_view(
        lambda view: replace(view, look=migrate_look(view.look))
    )
    project = replace(project, look=migrate_look(project.look), lesson=lesson)
    return _with_each_model(project, migrate_settings)


def _check_model(settings: Settings, name: str) -> None:
    for model in (settings, *settings.pins):
        _check(model.data, name)
        for what, known in (("penalty", PENALTIES), ("basis", BASES)):
            if model.value(what) not in known:
                raise _too_new(name, f"it uses the {what} “{model.value(what)[:40]}”")
    if any(pin.pins for pin in settings.pins):
        raise Malformed("a pin has pins")


def _check(data: Data, name: str) -> None:
    """What the analysis takes on trust. It explains for itself any other setting that is wrong."""
    source = data.source
    if not isinstance(source, Table) and source.name not in generators.NAMES:
        raise _too_new(name, f"it draws its data from “{source.name[:40]}”")
    if data.excluded or data.moved or data.withheld:
        table = source if isinstance(source, Table) else generators.generate(source)[0]
        named = [
            *data.excluded.rows[-1:],
            *data.withheld.rows[-1:],
            *(row for row, _ in data.moved),
        ]
        if not all(0 <= row < table.rows + len(data.added) for row in named):
            raise Malformed("it excludes or moves a row that is not there")


def _detached(project: Project) -> Project:
    """With the path of the data's file moved out of the settings. A lesson keeps no path."""
    settings = project.settings
    read_from = settings.provenance if _is_on_disk(settings) else project.read_from
    project = replace(project, read_from=None if project.lesson else read_from)
    return _with_each_model(project, _without_paths)


def _with_each_model(project: Project, change: Callable[[Settings], Settings]) -> Project:
    """Apply a change to the project's own settings, and to those of every view of its lesson."""
    lesson = project.lesson and project.lesson.with_each_model(change)
    return replace(project, settings=change(project.settings), lesson=lesson)


def _is_on_disk(settings: Settings) -> bool:
    return settings.provenance is not None and isinstance(settings.provenance.origin, Path)


def _without_paths(settings: Settings) -> Settings:
    provenance = None if _is_on_disk(settings) else settings.provenance
    return replace(settings, provenance=provenance, pins=tuple(map(_without_paths, settings.pins)))


def _too_new(name: str, evidence: str) -> RegvizError:
    return RegvizError(f"{name} was saved by a newer regviz: {evidence}. Update regviz to open it.")
