"""Where compiled kernels are kept."""

import atexit
import os
import shutil
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

CACHE_VARIABLE = "NUMBA_CACHE_DIR"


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
    from platformdirs import user_cache_path

    with suppress(RuntimeError, OSError):  # A user need not have a home.
        folder = user_cache_path("regviz", appauthor=False, opinion=False) / name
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
