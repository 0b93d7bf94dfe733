"""Bytes to text: a file of any encoding and line ends, as blocks of whole UTF-8 lines."""

import codecs
import gzip
import io
import re
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import BinaryIO, NamedTuple

import numpy as np

from regviz.base.errors import RegvizError
from regviz.base.limits import MAX_CELL_BYTES
from regviz.data.reading.options import Origin, Pasted
from regviz.data.reading.text.records import CR, LF

BLOCK_BYTES = 4 * 2**20
FIRST_BLOCK_BYTES = 2**16
# Enough to tell the encoding, and text from binary data.
_SNIFFED_BYTES = 4096
_LONGEST_LINE = 16 * MAX_CELL_BYTES

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# The codes that no text holds. Tabs, line ends, form feeds, Ctrl-Z and escapes do occur.
_CONTROLS = bytes([*range(1, 9), *range(14, 26)])
_MARKUP = re.compile(rb'\s*(?:<\?xml|<!doctype|<html|<table|\[?\s*\{\s*"|\{\\rtf)', re.IGNORECASE)
_SAVE_AS = "Save the table as CSV, a workbook or Parquet."


class LineBlock(NamedTuple):
    """Lines that end in LF or CRLF, and the share of the file read once they are."""

    data: bytes
    progress: float


class TextSource:
    """A text file that can be read from the start any number of times."""

    def __init__(self, origin: Origin, encoding: str | None) -> None:
        self._origin = origin
        with self._open() as (stream, _, _):
            start = stream.read(_SNIFFED_BYTES)
        # Pasted cells were text all along, and this class itself encoded them.
        self._declared = "utf-8" if isinstance(origin, Pasted) else encoding or _wide(start)
        self.fell_back = False
        self.dropped_nuls = False

    @property
    def encoding(self) -> str:
        """The encoding in effect for what has been read so far."""
        return self._declared or ("windows-1252" if self.fell_back else "utf-8")

    def head(self, size: int, lines: int) -> tuple[bytes, bool]:
        """At least so many bytes and lines from the start, and whether that is the whole file."""
        data, seen = bytearray(), 0
        with closing(self.blocks(FIRST_BLOCK_BYTES)) as blocks:
            for block in blocks:
                if len(data) >= size and (seen >= lines or len(data) > _LONGEST_LINE):
                    return bytes(data), False
                data += block.data
                seen += block.data.count(b"\n")
        return bytes(data), True

    def blocks(self, size: int | None = None) -> Generator[LineBlock]:
        first = True
        for data, progress in self._whole_lines(size or BLOCK_BYTES):
            if first:
                data = data.removeprefix(codecs.BOM_UTF8)
                _require_text(data[:_SNIFFED_BYTES])
                first = False
            if b"\0" in data:
                _require_text(data)
                data, self.dropped_nuls = data.replace(b"\0", b""), True
            yield LineBlock(_tidy_line_ends(self._as_utf8(data)), progress)

    @contextmanager
    def _open(self) -> Iterator[tuple[BinaryIO | gzip.GzipFile, BinaryIO, int]]:
        """The unpacked stream, and the file beneath it with its size."""
        with ExitStack() as stack:
            file: BinaryIO
            if isinstance(self._origin, Pasted):
                file = io.BytesIO(self._origin.text.encode(errors="replace"))
            else:
                file = stack.enter_context(self._origin.open("rb"))
            packed = file.read(2) == b"\x1f\x8b"
            size = file.seek(0, io.SEEK_END)
            file.seek(0)
            yield stack.enter_context(gzip.GzipFile(fileobj=file)) if packed else file, file, size

    def _chunks(self, size: int) -> Iterator[tuple[bytes, float]]:
        decoder = codecs.getincrementaldecoder(self._declared)() if self._declared else None
        with self._open() as (stream, file, total):
            wanted, packed = FIRST_BLOCK_BYTES, stream is not file
            try:
                while chunk := stream.read(wanted if packed else _to_line_end(file, wanted)):
                    wanted = size
                    data = decoder.decode(chunk).encode() if decoder else chunk
                    yield data, min(file.tell() / max(total, 1), 1.0)
                if decoder:
                    yield decoder.decode(b"", final=True).encode(), 1.0
            except UnicodeError:
                raise RegvizError(
                    f"it is not {self._declared} text, or is cut short. Set another encoding."
                ) from None

    def _whole_lines(self, size: int) -> Iterator[tuple[bytes, float]]:
        rest = bytearray()
        for chunk, progress in self._chunks(size):
            if not chunk:
                continue
            # A CR near the end may belong to an LF that has not been read yet.
            cut = chunk.rfind(b"\n") + 1 or chunk.rstrip(b"\r").rfind(b"\r") + 1
            if cut == len(chunk) and not rest:
                yield chunk, progress
                continue
            if cut:
                yield b"".join([rest, memoryview(chunk)[:cut]]), progress
                rest = bytearray(chunk[cut:])
                continue
            if not rest:
                _require_text(chunk[:_SNIFFED_BYTES].rstrip(b"\0") or chunk[:1])
            rest += chunk
            if len(rest) > _LONGEST_LINE:
                raise RegvizError(
                    f"it has a line of more than {_LONGEST_LINE // 10**6} MB, and the limit for a "
                    f"cell is {MAX_CELL_BYTES // 10**6} MB. {_SAVE_AS}"
                )
        # Data loggers pad with NULs, and DOS programs end with Ctrl-Z.
        if rest := rest.rstrip(b"\0\x1a"):
            yield bytes(rest) + b"\n", 1.0

    def _as_utf8(self, data: bytes) -> bytes:
        if data.isascii():
            return data
        # Files that were joined have a byte-order mark at every seam.
        data = data.replace(codecs.BOM_UTF8, b"")
        if _is_utf8(data):
            return data
        self.fell_back = True
        # By the line, since files that were joined or appended to mix the two encodings.
        return b"".join(
            line if line.isascii() or _is_utf8(line) else line.decode("cp1252", "replace").encode()
            for line in data.splitlines(keepends=True)
        )


def _to_line_end(file: BinaryIO, size: int) -> int:
    """A little more than `size`, to end on a line feed. That spares copying the block to cut it."""
    start = file.tell()
    file.seek(start + size)
    extra = len(file.readline(size))
    file.seek(start)
    return size + extra


def _wide(start: bytes) -> str | None:
    """UTF-16 or UTF-32 by its byte-order mark, or UTF-16 by the zero byte of each digit."""
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 4 and min(even, odd) <= len(start) / 50:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


def _require_text(start: bytes) -> None:
    """A few NULs are padding, or what a power cut left in a logger's file."""
    controls = len(start) - len(start.translate(None, _CONTROLS))
    nuls = start.count(0)
    allowed = 0 if nuls else max(2, len(start) // 50)
    if controls > allowed or nuls > len(start) / 3 or start.startswith(b"%PDF"):
        raise RegvizError(f"it holds binary data, not a table. {_SAVE_AS}")
    if _MARKUP.match(start):
        raise RegvizError(f"it is HTML, XML, RTF or JSON, not a plain table. {_SAVE_AS}")


def _tidy_line_ends(data: bytes) -> bytes:
    if b"\r" not in data:
        return data
    codes = np.frombuffer(data, np.uint8)
    if data[-1:] == b"\n" and (codes[np.flatnonzero(codes == CR) + 1] == LF).all():
        return data
    # CR CR LF is what a program makes of CRLF when it writes it in Windows text mode.
    return data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
