"""The sizes past which regviz refuses at once, before allocating anything."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from regviz.base.errors import RegvizError

MAX_TERMS = 20_000
MAX_COLUMNS = 20_000
MAX_DEGREE = 40
MAX_KNOTS_AT_DATA = 200
MAX_GROUPS = 1_000
MAX_BISQUARE_TERMS = MAX_QUANTILE_TERMS = 1_000
MAX_PARAMETERS = 12
MAX_CELL_BYTES = 1_000_000
MAX_FORMULA_LENGTH = 1_000
MAX_FORMULA_DEPTH = 50
MAX_LIVE_FRAMES = 2_000
MAX_LIVE_BYTES = 20_000_000

# Asking the system costs more than a small fit does, and this much is always to be had.
_ALWAYS_AVAILABLE = 64 * 2**20
_OWN_CGROUPS, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# By controller, in versions 2 and 1: the limit, the use, and the part of that which can be freed.
_CGROUP_FILES = {
    "": ("memory.max", "memory.current", "inactive_file"),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
}


def require_memory(needed: float, what: str, way_out: str) -> None:
    """Refuse `what` if its `needed` bytes would not fit in free memory."""
    if needed <= _ALWAYS_AVAILABLE:
        return
    import psutil

    free = min([psutil.virtual_memory().available, *_room_in_cgroups()])
    if needed > free:
        raise RegvizError(
            f"{what} needs about {needed / 1e9:,.1f} GB of memory and only {free / 1e9:,.1f} GB "
            f"is free. {way_out}"
        )


def _room_in_cgroups() -> Iterator[int]:
    """Yield the bytes that are left under each limit which Linux sets for this process.

    A container sees its own group as the root, so the groups above the named one are read too.
    """
    for line in _OWN_CGROUPS.read_text("utf-8").splitlines() if _OWN_CGROUPS.exists() else ():
        _, controller, name = line.split(":", 2)
        if controller not in _CGROUP_FILES:
            continue
        limit, use, cache = _CGROUP_FILES[controller]
        for group in (own := Path(name.lstrip("/")), *own.parents):
            folder = _CGROUPS / controller / group
            # With no limit, a file is missing or says "max".
            with suppress(OSError, ValueError):
                room = int((folder / limit).read_bytes()) - int((folder / use).read_bytes())
                lines = (folder / "memory.stat").read_text("utf-8").splitlines()
                yield max(room + int(dict(map(str.split, lines)).get(cache, 0)), 0)
