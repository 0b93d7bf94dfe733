"""How kernels are compiled and cached. Importing this module imports numba."""

# numba's cache classes carry no annotations.
# mypy: allow-untyped-calls

import hashlib
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Generic, ParamSpec, TypeVar, cast

import numba
import numpy as np
from numba.core import types
from numba.core.caching import CompileResultCacheImpl, FunctionCache, _CacheLocator
from numba.extending import intrinsic
from numpy.typing import NDArray

from regviz.base.tasks import interruptible
from regviz.solvers.jit.cache_folders import build_name, kernel_folder, mark_used, remove_unused

P = ParamSpec("P")
T = TypeVar("T")

# Argument types. A read-only one also accepts a writable array, so one signature serves both.
REAL = types.float64
INTEGER = types.intp
VECTOR = types.Array(REAL, 1, "C", readonly=True)
MATRIX = types.Array(REAL, 2, "C", readonly=True)
INDICES = types.Array(INTEGER, 1, "C", readonly=True)
FLAG = types.Array(types.uint8, 1, "C", readonly=True)


def writable(item: types.Type, dimensions: int) -> types.Type:
    return types.Array(item, dimensions, "C")


# numba watches only the file that defines a kernel, yet compiles in the routines and constants that
# the kernel takes from others. The desktop bundle carries these sources for the same purpose.
_SOURCES = hashlib.sha256(
    b"".join(
        file.read_bytes()
        for pattern in ("*_kernel.py", "kernel_compiler.py", "rounding.py")
        for file in sorted(Path(__file__).parents[1].rglob(pattern))
    )
).hexdigest()


class _Locator(_CacheLocator):
    """One folder for each version of the kernels, wherever regviz itself is installed."""

    def __init__(self, folder: Path, source: str) -> None:
        self._folder = folder / build_name(_SOURCES, numba.__version__)
        self._py_file = source

    @classmethod
    def from_function(cls, py_func: Callable[..., Any], py_file: str) -> "_Locator | None":
        folder = kernel_folder()
        return None if folder is None else cls(folder, py_file)

    def get_cache_path(self) -> str:
        return str(self._folder)

    def get_source_stamp(self) -> str:
        return _SOURCES

    def get_disambiguator(self) -> str:
        return "kernel"


class _Storage(CompileResultCacheImpl):
    _locator_classes = [_Locator]  # noqa: RUF012


class _Cache(FunctionCache):
    """numba's disk cache, stale when any kernel changes, and never the cause of a failure."""

    _impl_class = _Storage

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # Unpickling a damaged file can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)

    def holds(self, sig: Any, target_context: Any) -> bool:
        try:
            return self._cache_file.load(self._index_key(sig, target_context.codegen())) is not None
        except Exception:
            return False


class Kernel(Generic[P, T]):
    """A function that Python calls: compiled on first use for one signature, free of the GIL."""

    def __init__(self, function: Callable[P, T], signature: tuple[types.Type, ...]) -> None:
        self._signature = signature
        self._lock = threading.Lock()
        self.loaded = False
        self._compiled = cast("Any", numba.njit(nogil=True, error_model="numpy")(function))
        self._cache: _Cache | None = None
        # numba raises when it finds no folder to write to.
        with suppress(RuntimeError, OSError):
            self._cache = self._compiled._cache = _Cache(function)

    def cached(self) -> bool:
        """Whether `load` would find this kernel on disk."""
        return bool(self._cache and self._cache.holds(self._signature, self._compiled.targetctx))

    def load(self) -> None:
        with self._lock:
            if not self.loaded:
                self._compiled.compile(self._signature)
                self._compiled.disable_compile()
                self.loaded = True
                if self._cache is not None:
                    build = Path(self._cache.cache_path)
                    mark_used(build)
                    remove_unused(beside=build)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> T:
        if not self.loaded:
            interruptible(self.load)
        return cast("T", self._compiled(*args, **kwargs))


def kernel(*signature: types.Type) -> Callable[[Callable[P, T]], Kernel[P, T]]:
    return lambda function: Kernel(function, signature)


# Routines are called by kernels only. They need no Python wrapper, which saves compile time, and
# allocate nothing, which saves counting references to their arguments on every call.
_ROUTINE: dict[str, Any] = {
    "error_model": "numpy",
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
    "_nrt": False,
    # Stated, because a routine would otherwise inherit it from an `inlined` caller.
    "forceinline": False,
}


def routine(function: Callable[P, T]) -> Callable[P, T]:
    """Compile a step of a kernel."""
    return cast("Callable[P, T]", numba.njit(**_ROUTINE)(function))


def inlined(function: Callable[P, T]) -> Callable[P, T]:
    """Compile a step into its caller. A call would copy every field of each group of arrays."""
    return cast("Callable[P, T]", numba.njit(**{**_ROUTINE, "forceinline": True})(function))


def vectorised(function: Callable[P, T]) -> Callable[P, T]:
    """Compile a step whose sums may be taken in any order, and so several terms at a time."""
    compiled = numba.njit(**_ROUTINE, fastmath={"reassoc", "contract"})(function)
    return cast("Callable[P, T]", compiled)


def allocating(function: Callable[P, T]) -> Callable[P, T]:
    """Compile a step that makes an array."""
    return cast("Callable[P, T]", numba.njit(**{**_ROUTINE, "_nrt": True})(function))


def _read_flag(typing_context: Any, flag: Any) -> Any:
    # An atomic load, because the optimiser is free to move a plain one out of its loop.
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        byte = context.make_array(signature.args[0])(context, builder, args[0]).data
        value = builder.load_atomic(byte, "monotonic", 1)
        return builder.icmp_unsigned("!=", value, value.type(0))

    return types.boolean(flag), generate


stopped = cast("Callable[[NDArray[np.uint8]], bool]", intrinsic(_read_flag))
