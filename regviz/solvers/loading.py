"""Where compiled kernels are kept, and loading a solver's ahead of their first use."""

import atexit
import os
import shutil
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from regviz.solvers.kernel_compiler import Kernel

SOLVERS = ("lasso", "elastic-net", "subset")
COMPILE_FLAG = "--compile-kernels"
"""Makes the `regviz` command warm every solver, naming each as it is done."""
CACHE_VARIABLE = "NUMBA_CACHE_DIR"


def warm(*solvers: str) -> None:
    """Load the kernels of these solvers, or of all, from the disk cache; or else compile them."""
    for kernel in _kernels(solvers):
        kernel.load()


def cached(*solvers: str) -> bool:
    """Whether `warm` would compile nothing. Imports numba, but loads no kernel."""
    return all(kernel.cached() for kernel in _kernels(solvers))


@cache
def kernel_folder() -> Path | None:
    """The first that can be written: the one asked for, the user's own, or one for this run only.

    The last lets a child process hand its work to a window whose user has no cache.
    """
    if (asked := os.environ.get(CACHE_VARIABLE)) and _writable(Path(asked)):
        return Path(asked).absolute()
    if own := user_cache("kernels"):
        return own
    try:
        # Private and unguessable, because what is found there is run.
        temporary = tempfile.mkdtemp(prefix="regviz-kernels-")
    except OSError:
        return None
    atexit.register(shutil.rmtree, temporary, ignore_errors=True)
    return Path(temporary)


def user_cache(name: str) -> Path | None:
    """A folder where the platform keeps caches, made if need be; None if it cannot be written."""
    variable, usual = {
        "win32": ("LOCALAPPDATA", "~/AppData/Local"),
        "darwin": ("XDG_CACHE_HOME", "~/Library/Caches"),
    }.get(sys.platform, ("XDG_CACHE_HOME", "~/.cache"))
    base = Path(os.environ.get(variable, ""))
    with suppress(RuntimeError):  # A user need not have a home.
        folder = (base if base.is_absolute() else Path(usual).expanduser()) / "regviz" / name
        if _writable(folder):
            return folder
    return None


def _writable(folder: Path) -> bool:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True


def _kernels(solvers: tuple[str, ...]) -> "list[Kernel[..., Any]]":
    from regviz.solvers import elastic_net_kernel, lasso_kernel, lasso_rows_kernel, subset_kernel

    kernels: dict[str, list[Kernel[..., Any]]] = {
        "lasso": [lasso_kernel.homotopy, lasso_rows_kernel.interpolate],
        "elastic-net": [elastic_net_kernel.feature_sign],
        "subset": [subset_kernel.branch_and_bound],
    }
    return [kernel for solver in solvers or SOLVERS for kernel in kernels[solver]]
