"""Bytes to text: a file of any encoding and line ends, as blocks of whole UTF-8 lines."""

import codecs
import re
from collections.abc import Generator, Iterator, Mapping
from contextlib import closing
from typing import NamedTuple

import numpy as np
import polars as pl

from regviz.base.errors import RegvizError
from regviz.base.limits import MAX_CELL_BYTES
from regviz.base.notes import Remedy, WarningNote
from regviz.data.reading.notes import Notes, quote
from regviz.data.reading.options import ENCODINGS, Origin, Pasted
from regviz.data.reading.packing import opened
from regviz.data.reading.text.records import CR, LF
from regviz.data.table import Doubt

BLOCK_BYTES = 4 * 2**20
FIRST_BLOCK_BYTES = 2**16
# Enough to tell text from binary data.
_SNIFFED_BYTES = 4096
_LONGEST_LINE = 16 * MAX_CELL_BYTES

_UNICODE = ("utf-8", "utf-16", "utf-32")
_WESTERN = ("windows-1252", "latin-1")
# Windows writes these extensions of the standard encodings, and calls them by the standard names.
_EXTENDED = {
    "shift_jis": "cp932",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "euc_kr": "cp949",
    "big5": "cp950",
    "tis-620": "cp874",
    "iso8859-11": "cp874",
}
# The library's measure of how unlikely a text looks. Above this, the encoding is probably wrong.
_MOST_CHAOS = 0.1
_MOST_OFFERED = 3
# The codes that no text holds. Tabs, line ends, form feeds, Ctrl-Z and escapes do occur.
_CONTROLS = bytes([*range(1, 9), *range(14, 26)])
_MARKUP = re.compile(rb'\s*(?:<\?xml|<!doctype|<html|<table|\[?\s*\{\s*"|\{\\rtf)', re.IGNORECASE)
# An element that holds another, after any comments.
_ROOT = re.compile(rb"\s*(?:<!--.*?-->\s*)*+<([A-Za-z_][\w:.-]*)(?:\s[^<>]*)?>\s*<", re.DOTALL)
SAVE_AS = "Save the table as CSV, a workbook or Parquet."


class LineBlock(NamedTuple):
    """Lines that end in LF or CRLF, and the share of the file read once they are."""

    data: bytes
    progress: float


class TextSource:
    """A text file that can be read from the start any number of times.

    `usual` is the encoding of a model's training file, for new rows that are not Unicode.
    """

    def __init__(self, origin: Origin, encoding: str | None, usual: str | None = None) -> None:
        self._origin, self._usual = origin, usual
        # Pasted cells were text all along, and this class itself encoded them.
        given = "utf-8" if isinstance(origin, Pasted) else encoding
        # The encoding in effect for what has been read so far.
        self.encoding = given or "utf-8"
        self._known = bool(given)
        self.guessed = self.looks_wrong = self.dropped_nuls = False
        # The encodings that fit the bytes, with the likeliest first.
        self.candidates: list[str] = []

    def head(self, size: int, lines: int) -> tuple[bytes, bool]:
        """At least so many bytes and lines from the start, and whether that is the whole file."""
        data, seen, complete = bytearray(), 0, True
        with closing(self.blocks(FIRST_BLOCK_BYTES)) as blocks:
            for block in blocks:
                if len(data) >= size and (seen >= lines or len(data) > _LONGEST_LINE):
                    complete = False
                    break
                data += block.data
                seen += block.data.count(b"\n")
        if _is_xml(start := bytes(data)):
            raise RegvizError(f"it is XML or HTML, not a plain table. {SAVE_AS}")
        return start, complete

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
            if not data.isascii():
                # Files that were joined have a byte-order mark at every seam.
                data = data.replace(codecs.BOM_UTF8, b"")
            yield LineBlock(_tidy_line_ends(data), progress)

    def report(self, notes: Notes) -> None:
        """Say what was assumed or ignored in the text that has been read."""
        if self.looks_wrong:
            notes.add(self._warning())
        elif self.guessed:
            notes.add(
                f"The text was read as {self.encoding.capitalize()}. "
                "If letters look wrong, set the encoding (--encoding)."
            )
        if self.dropped_nuls:
            notes.warn(
                "Ignored NUL bytes in the text, which may be a sign of damage. If it is UTF-16 "
                "with no byte-order mark, set the encoding to utf-16-le or utf-16-be (--encoding)."
            )

    def doubts(self, cells: Mapping[str, pl.Series]) -> tuple[Doubt, ...]:
        """Ask about the columns that have letters outside ASCII, with likely readings of one."""
        examples: dict[str, str] = {}
        for name, column in cells.items():
            texts = pl.concat([pl.Series([name]), column.alias("")])
            if len(unusual := texts.filter(texts.str.contains(r"[^\x00-\x7f]"))):
                examples[name] = unusual[0]
        if not examples:
            return ()
        word = next(iter(examples.values()))
        readings: dict[str, str] = {}
        for encoding in self.candidates:
            text = word.encode(self.encoding, "replace").decode(encoding, "replace")
            if text != word and len(readings) < _MOST_OFFERED:
                readings.setdefault(quote(text), encoding)
        readings[quote(word)] = self.encoding
        question = (
            f"The letters of {quote(word)} may be wrong, and would be written that way. "
            f"Set the encoding (--encoding), such as {next(iter(readings.values()))}."
        )
        choices = (
            Remedy(f"{text} ({name})", {"encoding": name}) for text, name in readings.items()
        )
        return (
            Doubt(question, self._warning(), tuple(examples), tuple(choices), about_letters=True),
        )

    def _warning(self) -> WarningNote:
        return WarningNote(
            f"The text was read as {self.encoding.capitalize()}, and its letters may be "
            "wrong. Set the encoding in the import preview (--encoding)."
        )

    def _chunks(self, size: int) -> Iterator[tuple[bytes, float]]:
        decoder = codecs.getincrementaldecoder(_codec(self.encoding))()
        with opened(self._origin) as (stream, file, total):
            wanted = FIRST_BLOCK_BYTES
            try:
                while chunk := stream.read(wanted):
                    wanted = size
                    # Plain ASCII leaves the choice open, until a chunk has some other byte.
                    if not (self._known or chunk.isascii()):
                        chunk += (more := stream.read(_SNIFFED_BYTES))
                        self._choose(
                            _whole_characters(chunk) if len(more) == _SNIFFED_BYTES else chunk
                        )
                        decoder = codecs.getincrementaldecoder(_codec(self.encoding))()
                    if self._known:
                        chunk = decoder.decode(chunk).encode()
                    yield chunk, min(file.tell() / max(total, 1), 1.0)
                yield decoder.decode(b"", final=True).encode(), 1.0
            except UnicodeError:
                raise RegvizError(
                    f"it is not {self.encoding} text, or is cut short. Set another encoding."
                ) from None

    def _choose(self, sample: bytes) -> None:
        from charset_normalizer import from_bytes
        from charset_normalizer.utils import iana_name

        # The library's own favourite is often wrong for a few short labels, even in UTF-8.
        preferred = [*_UNICODE, *filter(None, [self._usual]), *_WESTERN]
        every = (*ENCODINGS, *reversed(preferred))
        names = {iana_name(_codec(name), strict=False): name for name in every}
        matches = from_bytes(
            sample, cp_isolation=list(names), threshold=100, preemptive_behaviour=False
        )
        chaos = {names[codec]: m.chaos for m in matches for codec in m.could_be_from_charset}
        self.candidates, self._known = list(chaos), True
        self.encoding = next(name for name in preferred if name in chaos)
        self.guessed = self.encoding not in (*_UNICODE, self._usual)
        self.looks_wrong = self.guessed and chaos[self.encoding] > _MOST_CHAOS

    def _whole_lines(self, size: int) -> Iterator[tuple[bytes, float]]:
        rest = bytearray()
        for chunk, progress in self._chunks(size):
            if not chunk:
                continue
            # A CR near the end may belong to an LF that has not been read yet.
            cut = chunk.rfind(b"\n") + 1 or chunk.rstrip(b"\r").rfind(b"\r") + 1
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
                    f"cell is {MAX_CELL_BYTES // 10**6} MB. {SAVE_AS}"
                )
        # Data loggers pad with NULs, and DOS programs end with Ctrl-Z.
        if rest := rest.rstrip(b"\0\x1a"):
            yield bytes(rest) + b"\n", 1.0


def _codec(encoding: str) -> str:
    name = codecs.lookup(encoding).name
    return _EXTENDED.get(name, name)


def _whole_characters(data: bytes) -> bytes:
    """Without a last character that may be cut in two, whatever the encoding."""
    ends = range(len(data) // 4 * 4, 0, -4)
    return data[: next((end for end in ends if data[end - 2 : end].isascii()), 0)]


def _require_text(start: bytes) -> None:
    """NULs are padding, what a power cut left in a logger's file, or half of unmarked UTF-16."""
    controls = len(start) - len(start.translate(None, _CONTROLS))
    nuls = start.count(0)
    allowed = 0 if nuls else max(2, len(start) // 50)
    if controls > allowed or nuls > 0.55 * len(start) or start.startswith(b"%PDF"):
        raise RegvizError(
            "it holds binary data, or text whose encoding must be set (--encoding), such as "
            f"utf-16-le. {SAVE_AS}"
        )
    if _MARKUP.match(start):
        raise RegvizError(f"it is HTML, XML, RTF or JSON, not a plain table. {SAVE_AS}")


def _is_xml(start: bytes) -> bool:
    """Whether one element holds all of the text. Tags in names, or above a table, end sooner."""
    if not (root := _ROOT.match(start)):
        return False
    inside, _, after = start.partition(b"</%b>" % root[1])
    return (b"</" in inside or b"/>" in inside) and after.rstrip()[-1:] in (b"", b">")


def _tidy_line_ends(data: bytes) -> bytes:
    if b"\r" not in data:
        return data
    codes = np.frombuffer(data, np.uint8)
    if data[-1:] == b"\n" and (codes[np.flatnonzero(codes == CR) + 1] == LF).all():
        return data
    # CR CR LF is what a program makes of CRLF when it writes it in Windows text mode.
    return data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
