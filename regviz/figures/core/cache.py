"""What plots keep from frame to frame: one cache for them all, bounded in bytes.

A mark that is the same object as in the last frame is also drawn from a cached picture.
"""

import threading
import weakref
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from regviz.figures.core.description import Figure, Mark

T = TypeVar("T")

MOST_BYTES = 48 * 2**20
"""The largest entry is not counted, or one over the limit would be made again for every frame."""
_MOST_ENTRIES = 200
# Going through all the entries for each new one would take a tenth of a frame.
_BYTES_BETWEEN_TRIMS, _BYTES_PER_ENTRY = 2**20, 2**14


class _Entry(NamedTuple):
    value: Any
    size: int


_entries: OrderedDict[tuple[weakref.ref[Any], Hashable], _Entry] = OrderedDict()
_lock = threading.Lock()
_added = [0]
# An owner can end in any thread, even one that holds the lock, so its keys are only listed here.
_ended: list[tuple[weakref.ref[Any], Hashable]] = []


def cached(owner: object, key: Hashable, compute: Callable[[], T]) -> T:
    """`owner` is the part of the model that the result depends on. Any thread may call this.

    The entry ends with its owner, so the result must not refer to that.
    """
    whole = weakref.ref(owner), key
    with _lock:
        if whole in _entries:
            _entries.move_to_end(whole)
            return cast(T, _entries[whole].value)
    value = compute()
    entry = _Entry(value, _bytes_in(value))
    with _lock:
        while _ended:
            _entries.pop(_ended.pop(), None)
        _entries[weakref.ref(owner, lambda ref: _ended.append((ref, key))), key] = entry
        _added[0] += entry.size + _BYTES_PER_ENTRY
        if _added[0] > _BYTES_BETWEEN_TRIMS:
            _added[0] = 0
            _trim()
    return value


def _trim() -> None:
    sizes = [entry.size for entry in _entries.values()]
    while len(sizes) > _MOST_ENTRIES or sum(sizes) - max(sizes, default=0) > MOST_BYTES:
        _entries.popitem(last=False)
        del sizes[0]


def _bytes_in(value: object) -> int:
    if isinstance(value, Mark):
        return sum([part.nbytes for part in vars(value).values() if type(part) is np.ndarray])
    if isinstance(value, tuple | list):
        return sum(map(_bytes_in, value))
    if isinstance(value, Figure):
        return _bytes_in(value.marks)
    return int(getattr(value, "nbytes", 0))
