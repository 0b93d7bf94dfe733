"""Caches that two threads may share without ever waiting for each other's computing."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar, cast

T = TypeVar("T")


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
    """The `size` most recently used results."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._results: OrderedDict[Hashable, Any] = OrderedDict()
        self._lock = threading.Lock()

    def __call__(self, key: Hashable, compute: Callable[[], T]) -> T:
        with self._lock:
            if key in self._results:
                self._results.move_to_end(key)
                return cast(T, self._results[key])
        result = compute()
        with self._lock:
            self._results[key] = result
            while len(self._results) > self._size:
                self._results.popitem(last=False)
        return result

    def get(self, key: Hashable) -> Any:
        """None if it is not held."""
        with self._lock:
            return self._results.get(key)

    def clear(self) -> None:
        """And the memos of what it held, which breaks the cycles that would keep a table alive."""
        with self._lock:
            results, self._results = self._results, OrderedDict()
        for result in results.values():
            if isinstance(inner := getattr(result, "memo", None), Memo):
                inner.clear()
