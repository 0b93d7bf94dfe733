"""A file's content as a stream, whether it is plain, gzipped or the one table in a ZIP archive."""

import gzip
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple, cast

from regviz.base.errors import RegvizError
from regviz.base.limits import require_memory
from regviz.base.tasks import checkpoint
from regviz.data.reading.notes import listing, quote
from regviz.data.reading.options import Origin, Pasted

_TABLE = re.compile(r"(?i).*\.(?:[ctp]sv|tab|txt|dat|data|xls[xmb]?|ods|parquet)")
_ABOUT = re.compile(r"(?i)read ?me|licen[cs]e|copying|citation")
_CHUNK_BYTES = 2**24


class Content(NamedTuple):
    """`stream` gives the unpacked bytes. `file` lies beneath it, and has `size` bytes."""

    stream: IO[bytes]
    file: IO[bytes]
    size: int

    @property
    def is_packed(self) -> bool:
        return self.stream is not self.file


@contextmanager
def opened(origin: Origin) -> Iterator[Content]:
    with ExitStack() as stack:
        file: IO[bytes]
        if isinstance(origin, Pasted):
            file = io.BytesIO(origin.text.encode(errors="replace"))
        else:
            file = stack.enter_context(origin.open("rb"))
        start, size = file.read(4), file.seek(0, io.SEEK_END)
        stream: IO[bytes] = file
        member = _table_in(file) if start == b"PK\x03\x04" else None
        file.seek(0)
        if member:
            try:
                archive = stack.enter_context(zipfile.ZipFile(file))
                stream = stack.enter_context(archive.open(member))
            except RuntimeError:
                raise RegvizError(
                    "it is a ZIP archive with a password or an unusual method. Unpack it."
                ) from None
        elif start.startswith(b"\x1f\x8b"):
            stream = cast("IO[bytes]", stack.enter_context(gzip.GzipFile(fileobj=file)))
        yield Content(stream, file, size)


def unpacked_bytes(path: Path, way_out: str) -> bytes:
    """Return the whole content. `way_out` is the advice if that does not fit in memory."""
    with opened(path) as content:
        require_memory(content.size, "reading it", way_out)
        chunks = []
        while chunk := content.stream.read(_CHUNK_BYTES):
            chunks.append(chunk)
            checkpoint()
            require_memory(sum(map(len, chunks)), "reading it", way_out)
    return b"".join(chunks)


def _table_in(file: IO[bytes]) -> str | None:
    """Return the name of the archive's one table, or None if the archive is a workbook."""
    try:
        with zipfile.ZipFile(file) as archive:
            names = archive.namelist()
    except (zipfile.BadZipFile, RuntimeError, UnicodeError):
        # Most such files are damaged workbooks, and their reader says so.
        return None
    if any(name.startswith("xl/") or name == "content.xml" for name in names):
        return None
    # macOS adds a hidden file for each real one.
    files = [n for n in names if not n.endswith("/") and not PurePosixPath(n).name.startswith(".")]
    if len(files) > 1:
        files = [
            n for n in files if _TABLE.fullmatch(n) and not _ABOUT.match(PurePosixPath(n).name)
        ]
    if len(files) == 1:
        return files[0]
    held = f"several tables: {listing(map(quote, files))}" if files else "no table"
    raise RegvizError(f"it is a ZIP archive with {held}. Unpack it and open one table.")
