"""The kernel cache has a folder for each build. Those that nothing uses any more are removed."""

import os
import re
import shutil
import time
from contextlib import suppress
from pathlib import Path

# Another installed version may still want its build, so only disuse shows that one is obsolete.
_UNUSED_DAYS = 90
# The cache may be a folder of the user's choosing, with other things in it.
_BUILD_NAME = re.compile(r"[0-9a-f]{16}-numba-[0-9][\w.+]*")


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
