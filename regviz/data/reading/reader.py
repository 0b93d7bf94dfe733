"""The way in: read a whole file, or preview its first rows. Any thread may call either."""

import gzip
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from regviz.base.errors import RegvizError
from regviz.base.files import CLOSE_IT, cause_of, may_be_open_elsewhere
from regviz.data.conventions import Conventions
from regviz.data.reading.assembly import TextCells, Written
from regviz.data.reading.formats.delimited import TextFile
from regviz.data.reading.formats.parquet import ParquetFile
from regviz.data.reading.options import Origin, Pasted, ReadOptions
from regviz.data.reading.packing import opened
from regviz.data.reading.text.records import Record
from regviz.data.reading.text.source import SAVE_AS
from regviz.data.table import ReadingQuestion, Table

PREVIEW_ROWS = 200
_DETECT = ReadOptions()
_NOTHING_USUAL = Conventions()
# How files begin: zip and the older Excel container; then xz, 7z, RAR, Zstandard and bzip2.
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ARCHIVES = (b"\xfd7zXZ", b"7z\xbc\xaf", b"Rar!\x1a", b"\x28\xb5\x2f\xfd", b"BZh91AY")
_PROGRAMS = {
    "a Stata": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01\x00",
    "an SPSS": rb"\$FL[23]@\(#\)|.{40}ASCII SPSS PORT FILE",
    "a SAS": rb"\x00{12}\xc2\xea\x81[\x60\x63]|HEADER RECORD\*{7}LIB",
}


@dataclass(frozen=True)
class Preview:
    """The first lines as they stand, and as these options read them.

    Where they cannot, `table` is None and `error` says why. `detected` holds the options in effect,
    with None for one that does not apply or was not reached. `cells` start at line 1, unless
    the header is far down the file. `question` is what `read` would ask about the whole table.
    """

    cells: tuple[Record, ...]
    table: Table | None
    error: str | None
    detected: ReadOptions
    sheets: tuple[str, ...] = ()
    question: ReadingQuestion | None = None


def read(origin: Origin, options: ReadOptions = _DETECT) -> Table:
    """Return the whole table, or raise the question if it is not clear which rows belong to it.

    Reports progress, and may be cancelled, through `tasks.checkpoint`.
    """
    with _explained(origin):
        file = _open(origin, options, head_only=False)
        table = file.read(_name(origin))
    _ask(file, origin)
    return table


def read_written(origin: Origin, options: ReadOptions, usual: Conventions) -> Written:
    """The cells as they stand. The `usual` sheet and encoding take the place of a guess."""
    with _explained(origin):
        file = _open(origin, options, head_only=False, usual=usual)
        written = file.written(_name(origin))
    _ask(file, origin)
    return written


def preview(origin: Origin, options: ReadOptions = _DETECT) -> Preview:
    """The start of the table, read from the start of the file alone."""
    file = table = error = None
    try:
        with _explained(origin):
            file = _open(origin, options, head_only=True)
            table = _first_rows(file.read(_name(origin)))
    except RegvizError as refusal:
        error = str(refusal)
    if file is not None:
        above = max((file.detected.header_row or 0) - PREVIEW_ROWS // 2, 0)
        # A header row that was set beyond the end has no lines near it.
        cells = file.cells(above + 1, PREVIEW_ROWS) or file.cells(1, PREVIEW_ROWS)
        return Preview(tuple(cells), table, error, file.detected, file.sheets, file.question)
    # With a wrong encoding or sheet, still show what there is to choose from.
    lenient = replace(options, encoding=None, sheet=None)
    fallback = Preview((), None, None, options) if lenient == options else preview(origin, lenient)
    return replace(fallback, table=None, error=error, detected=options)


def _ask(file: TextCells | ParquetFile, origin: Origin) -> None:
    if question := file.question:
        raise ReadingQuestion(f"{_name(origin)}: {question}", *question.choices)


def _name(origin: Origin) -> str:
    return "the pasted cells" if isinstance(origin, Pasted) else origin.name or str(origin)


def _open(
    origin: Origin, options: ReadOptions, head_only: bool, usual: Conventions = _NOTHING_USUAL
) -> TextCells | ParquetFile:
    """The content decides the format: plenty of .xls files are text, and some .csv workbooks."""
    if isinstance(origin, Pasted):
        return TextFile(origin, options, head_only)
    if origin.exists() and not origin.is_file():
        raise RegvizError(f"it is {'a folder, ' if origin.is_dir() else ''}not a file.")
    with opened(origin) as content:
        start = content.stream.read(64)
    if start.startswith(_WORKBOOKS):
        from regviz.data.reading.formats.workbook import Workbook

        return Workbook(origin, options, head_only, usual.sheet)
    if start.startswith(b"PAR1\x15"):
        return ParquetFile(origin, options, head_only)
    if start.startswith(_ARCHIVES):
        raise RegvizError(
            "it is compressed, and not with gzip or ZIP. Unpack it and open the table."
        )
    for program, signature in _PROGRAMS.items():
        if re.match(signature, start, re.DOTALL):
            raise RegvizError(f"it is {program} data file, which regviz does not read. {SAVE_AS}")
    return TextFile(origin, options, head_only, usual.encoding)


@contextmanager
def _explained(origin: Origin) -> Iterator[None]:
    """Turn whatever goes wrong into one message that names the file."""
    try:
        yield
    except RegvizError as error:
        cause = str(error)
    except FileNotFoundError:
        cause = f"there is no such file as {origin}. Check the name and the folder."
    except (EOFError, gzip.BadGzipFile, zipfile.BadZipFile, zlib.error):
        cause = "it is compressed, and is damaged or cut short. Save or fetch it again."
    except OSError as error:
        advice = CLOSE_IT if may_be_open_elsewhere(error) else "Check that you may read it."
        cause = f"{cause_of(error)}. {advice}"
    except MemoryError:
        cause = "it does not fit in free memory. Keep fewer rows or columns."
    except BaseException as error:
        # The Rust libraries panic on some damaged files, with a class that cannot be imported.
        if type(error).__name__ != "PanicException":
            raise
        cause = "it is damaged. Save or fetch it again."
    else:
        return
    raise RegvizError(f"Cannot read {_name(origin)}: {cause}") from None


def _first_rows(table: Table) -> Table:
    columns = [replace(c, values=c.values[:PREVIEW_ROWS].copy(), written=()) for c in table.columns]
    suspicions = [replace(s, rows=s.rows[s.rows < PREVIEW_ROWS]) for s in table.suspicions]
    return replace(table, columns=tuple(columns), suspicions=tuple(suspicions))
