"""Whether a kernel is loaded, and waiting for it. This module does not import numba."""

import sys
from collections.abc import Callable

waiters: list[Callable[[str], None]] = []
"""Each returns once a solver is ready. A window that compiles in another process adds one."""


def wait_for(solver: str) -> None:
    """Call this before a solver's kernels are used."""
    for waiter in waiters[-1:]:
        waiter(solver)


def is_loaded(module: str, kernel: str) -> bool:
    found = getattr(sys.modules.get(f"regviz.solvers.{module}"), kernel, None)
    return found is not None and bool(found.loaded)
