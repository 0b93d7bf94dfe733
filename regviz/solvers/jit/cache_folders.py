"""Where compiled kernels are kept: a folder for each build, until nothing uses it any more."""

import atexit
import os
import re
import shutil
import tempfile
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

CACHE_VARIABLE = "NUMBA_CACHE_DIR"
# Another installed version may still want its build, so only disuse shows that one is obsolete.
_UNUSED_DAYS = 90
# The cache may be a folder of the user's choosing, with other things in it.
_BUILD_NAME = re.compile(r"[0-9a-f]{16}-numba-[0-9][\w.+]*")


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


def build_name(sources_digest: str, numba_version: str) -> str:
    return f"{sources_digest[:16]}-numba-{numba_version}"


def mark_used(build: Path) -> None:
    """By its time of modification, since many file systems keep no time of access."""
    with suppress(OSError):
        os.utime(build)


def remove_unused(beside: Path) -> None:
    """Remove the long-unused builds beside this one. A failure costs only disk space.

    A process that wants one just as it goes compiles it again, as it would a damaged one.
    """
    oldest = time.time() - _UNUSED_DAYS * 86_400
    with suppress(OSError):
        for other in list(beside.parent.iterdir()):
            if other != beside and _BUILD_NAME.fullmatch(other.name):
                with suppress(OSError):
                    if other.lstat().st_mtime < oldest:
                        # This follows no link, so nothing outside the cache can be lost.
                        shutil.rmtree(other, ignore_errors=True)
