"""Caches that two threads may share without ever waiting for each other's computing."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar, cast

T = TypeVar("T")

MOST_BYTES = 32 * 2**20


class lazy(Generic[T]):
    """A property computed on first use.

    Python 3.11's `cached_property` holds one lock for all instances of a class, so a background
    job would stall the live fit. Here a race computes the same value twice, which is harmless.
    """

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> T:
        if instance is None:
            return cast(T, self)
        value = instance.__dict__[self._compute.__name__] = self._compute(instance)
        return value


class Memo:
    """The `size` most recently used results.

    Bare arrays are what plots keep, so those are also bounded in bytes. The largest is not counted,
    or one that is over the limit would be computed again for every frame.
    """

    def __init__(self, size: int) -> None:
        self._size = size
        self._results: OrderedDict[Hashable, Any] = OrderedDict()
        self._bytes: dict[Hashable, int] = {}
        self._lock = threading.Lock()

    def __call__(self, key: Hashable, compute: Callable[[], T]) -> T:
        with self._lock:
            if key in self._results:
                self._results.move_to_end(key)
                return cast(T, self._results[key])
        result = compute()
        with self._lock:
            self._results[key] = result
            if size := _bytes_in(result):
                self._bytes[key] = size
            while len(self._results) > self._size:
                self._bytes.pop(self._results.popitem(last=False)[0], None)
            while size and sum(self._bytes.values()) - max(self._bytes.values()) > MOST_BYTES:
                oldest = next(key for key in self._results if key in self._bytes)
                del self._results[oldest], self._bytes[oldest]
        return result

    def clear(self) -> None:
        """And the memos of what it held, which breaks the cycles that would keep a table alive."""
        with self._lock:
            results, self._results, self._bytes = self._results, OrderedDict(), {}
        for result in results.values():
            if isinstance(inner := getattr(result, "memo", None), Memo):
                inner.clear()


def _bytes_in(result: object) -> int:
    if isinstance(result, tuple | list):
        return sum(map(_bytes_in, result))
    return int(getattr(result, "nbytes", 0))
