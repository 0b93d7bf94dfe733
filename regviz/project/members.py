"""The bulk of a project: arrays and lists of words, each a member of the archive."""

import io
import json
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from regviz.base.limits import require_memory
from regviz.base.tasks import checkpoint
from regviz.project.encoding import Malformed

_BLOCK_BYTES = 2**22
_NUMBER_BYTES = 8
_WORDS_PER_LINE = 50_000
# Compressing runs at a twentieth of a disk's speed, and measured numbers hardly shrink.
_MOST_COMPRESSED_BYTES = 2**22
_DTYPES = {"f64": "<f8", "i64": "<i8"}
# How many bytes of memory one stored byte may come to, once it is Python's objects.
_GROWTH = {"f64": 1, "i64": 2, "jsonl": 8}
_JSON_GROWTH = 30


class Writer:
    """Gives each object a member's name at once, and one only however often it is met."""

    def __init__(self) -> None:
        self._names: dict[int, str] = {}
        self._contents: dict[str, Any] = {}

    def add(self, content: NDArray[Any] | Sequence[str], suffix: str) -> str:
        name = self._names.setdefault(id(content), f"data/{len(self._names)}.{suffix}")
        self._contents[name] = content
        return name

    def write(self, archive: zipfile.ZipFile) -> None:
        total, done = sum(map(len, self._contents.values())), 0
        small = _NUMBER_BYTES * total <= _MOST_COMPRESSED_BYTES
        for name, content in self._contents.items():
            with archive.open(entry(name, small), "w", force_zip64=not small) as member:
                for count, block in _blocks(content, _suffix(name)):
                    checkpoint(done / total)
                    member.write(block)
                    done += count


def entry(name: str, compressed: bool) -> zipfile.ZipInfo:
    """Undated, so that the same project is always the same bytes."""
    info = zipfile.ZipInfo(name)
    info.compress_type = zipfile.ZIP_DEFLATED if compressed else zipfile.ZIP_STORED
    return info


def _suffix(name: str) -> str:
    return name.rpartition(".")[2]


def _blocks(content: Any, suffix: str) -> Iterable[tuple[int, bytes]]:
    step = _BLOCK_BYTES // _NUMBER_BYTES if suffix in _DTYPES else _WORDS_PER_LINE
    for start in range(0, len(content), step):
        part = content[start : start + step]
        if suffix in _DTYPES:
            yield len(part), part.astype(_DTYPES[suffix], copy=False).tobytes()
        else:
            # `LazyLevels`, known by its attribute because importing it would load polars.
            words = part.series.to_list() if hasattr(part, "series") else list(part)
            yield len(part), json.dumps(words, separators=(",", ":")).encode() + b"\n"


class Reader:
    """Refuses at once an archive that would not fit in memory. Each member is read only once."""

    def __init__(self, archive: zipfile.ZipFile, name: str) -> None:
        self._archive, self._done = archive, 0
        self._read: dict[str, Any] = {}
        entries = archive.infolist()
        # Other methods cannot be stopped at the size that their member declares.
        if any(e.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for e in entries):
            raise Malformed("it is compressed by an unknown method")
        self._total = sum(e.file_size for e in entries) or 1
        needed = sum(e.file_size * _GROWTH.get(_suffix(e.filename), _JSON_GROWTH) for e in entries)
        way_out = "Close other programs, or open it on a larger machine."
        require_memory(needed, f"Opening {name}", way_out)

    def document(self, name: str) -> Any:
        info = self._entry(name, "json")
        if name not in self._read:
            with self._archive.open(info) as member:
                self._read[name] = json.loads(member.read(info.file_size))
        return self._read[name]

    def array(self, name: str, suffix: str) -> NDArray[Any]:
        info = self._entry(name, suffix)
        if name not in self._read:
            raw = np.empty(info.file_size, np.uint8)
            with self._archive.open(info) as member:
                for start in range(0, len(raw), _BLOCK_BYTES):
                    block = member.read(_BLOCK_BYTES)
                    self._advance(len(block))
                    expected = min(_BLOCK_BYTES, len(raw) - start)
                    if len(block) != expected or len(block) % _NUMBER_BYTES:
                        raise Malformed(f"{name} is cut short")
                    raw[start : start + len(block)] = np.frombuffer(block, np.uint8)
            dtype = np.dtype(_DTYPES[suffix])
            self._read[name] = raw.view(dtype).astype(dtype.newbyteorder("="), copy=False)
        return np.asarray(self._read[name])

    def words(self, name: str, many: bool) -> Sequence[str]:
        """`many` leaves them inside polars, as the readers do with free text."""
        info = self._entry(name, "jsonl")
        if name not in self._read and many:
            import polars as pl

            from regviz.data.reading.values.words import LazyLevels

            parts = [pl.Series(line, dtype=pl.String) for line in self._lines(info)]
            self._read[name] = LazyLevels(pl.concat(parts)) if parts else ()
        elif name not in self._read:
            self._read[name] = tuple(word for line in self._lines(info) for word in line)
        words: Sequence[str] = self._read[name]
        return words

    def _lines(self, info: zipfile.ZipInfo) -> Iterator[list[str]]:
        with io.BufferedReader(self._archive.open(info), _BLOCK_BYTES) as member:  # type: ignore[type-var]
            for line in member:
                self._advance(len(line))
                words = json.loads(line)
                if not isinstance(words, list) or set(map(type, words)) - {str}:
                    raise Malformed(f"{info.filename} is not a list of words")
                yield words

    def _entry(self, name: object, suffix: str) -> zipfile.ZipInfo:
        if isinstance(name, str) and name.endswith(f".{suffix}"):
            with suppress(KeyError):
                return self._archive.getinfo(name)
        raise Malformed(f"its part {str(name)[:40]} is missing")

    def _advance(self, size: int) -> None:
        self._done += size
        checkpoint(self._done / self._total)
