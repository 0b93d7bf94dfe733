"""The memory guard heeds the limits of a container."""

from types import SimpleNamespace

import pytest

from regviz.base import limits
from regviz.base.errors import RegvizError

GB = 10**9


def version_2(group, limit):
    stat = f"anon {2 * GB}\ninactive_file {GB}\n"
    files = {"memory.max": limit, "memory.current": 3 * GB, "memory.stat": stat}
    return {f"{group}/{name}": text for name, text in files.items()}


def version_1(group, limit):
    stat = f"inactive_file 0\ntotal_inactive_file {GB}\n"
    files = {"memory.limit_in_bytes": limit, "memory.usage_in_bytes": 3 * GB, "memory.stat": stat}
    return {f"memory/{group}/{name}": text for name, text in files.items()}


@pytest.mark.parametrize(
    ("own", "files", "free"),
    [
        ("0::/", version_2(".", 4 * GB), 2),
        ("0::/a/b", version_2("a/b", "max") | version_2("a", 5 * GB), 3),
        ("0::/a/b", version_2("a/b", 4 * GB) | version_2("a", 5 * GB), 2),
        ("0::/", version_2(".", "max"), 16),
        ("0::/", version_2(".", 64 * GB), 16),
        ("4:memory:/docker/f00\n2:cpu,cpuacct:/\n0::/", version_1(".", 4 * GB), 2),
        ("4:memory:/job", version_1("job", 6 * GB) | version_1(".", 2**63 - 4096), 4),
        (None, {}, 16),
    ],
)
def test_free_memory_is_the_least_that_any_limit_leaves(monkeypatch, tmp_path, own, files, free):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}".strip() + "\n")
    if own:
        (tmp_path / "own").write_text(own + "\n")
    monkeypatch.setattr(limits, "_OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(limits, "_CGROUPS", tmp_path)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=16 * GB))
    limits.require_memory(free * GB, "This", "")
    with pytest.raises(RegvizError, match=f"only {free}.0 GB is free"):
        limits.require_memory(free * GB + 1, "This", "")
