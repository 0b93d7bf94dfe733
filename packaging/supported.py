"""The systems and Pythons for which every pin has a wheel, and what to say on any other.

This runs before anything is installed, and on Pythons that are too old for regviz.
"""

from __future__ import annotations

import platform
import sys
import sysconfig
from typing import NamedTuple


class System(NamedTuple):
    """`oldest` is a version of glibc on Linux, and of the system itself on macOS and Windows.

    `for_last_python` is the version that the last of `pythons` needs, if `oldest` is too old.
    """

    title: str
    platform: str
    processor: str
    oldest: tuple[int, ...]
    pythons: range
    for_last_python: tuple[int, ...] = ()

    def pythons_on(self, version: tuple[int, ...]) -> range:
        return self.pythons[:-1] if version < self.for_last_python else self.pythons


class Machine(NamedTuple):
    """`version` is comparable with `System.oldest`. It is empty on a Linux without glibc."""

    platform: str
    processor: str
    version: tuple[int, ...]
    python: tuple[int, ...]
    standard_python: bool = True


# PySide6 sets the oldest versions and the newest Python. numba sets the two shorter ranges, but
# on Windows on ARM64 it is statsmodels, which the tests need, that has no wheel for Python 3.12.
SYSTEMS = (
    System("Linux on x86-64", "linux", "x86_64", (2, 34), range(11, 16)),
    System("Linux on ARM64", "linux", "aarch64", (2, 39), range(11, 16)),
    System("Windows on x86-64", "win32", "AMD64", (10,), range(11, 16)),
    System("Windows on ARM64", "win32", "ARM64", (10,), range(13, 15)),
    System("macOS on Apple silicon", "darwin", "arm64", (13,), range(11, 16), (14,)),
    System("macOS on Intel", "darwin", "x86_64", (13,), range(11, 14)),
)
VERSION_OF = {"linux": "glibc", "darwin": "macOS", "win32": "Windows"}
# Up to macOS 15, the kernel's version is the system's plus this.
DARWIN_OFFSET = 9


def refusal(machine: Machine) -> str | None:
    """One sentence on why regviz cannot be installed, or None if it can."""
    kind = (machine.platform, machine.processor)
    system = next((s for s in SYSTEMS if (s.platform, s.processor) == kind), None)
    if system is None:
        return (
            "regviz needs a 64-bit Python on Linux, Windows or macOS, for an x86-64 or ARM64 "
            f"processor, and this Python is for {machine.platform} on {machine.processor}."
        )
    if machine.version < system.oldest:
        name = VERSION_OF[system.platform]
        found = f"{name} {dotted(machine.version)}" if machine.version else f"no {name}"
        return (
            f"regviz needs {name} {dotted(system.oldest)} or later, and this machine has {found}."
        )
    if machine.python not in [(3, minor) for minor in system.pythons]:
        return (
            f"regviz needs Python {python_range(system)} for {system.title}, "
            f"and this is Python {dotted(machine.python)}."
        )
    if machine.python[1] not in system.pythons_on(machine.version):
        return (
            f"regviz needs {VERSION_OF[system.platform]} {dotted(system.for_last_python)} or later "
            f"for Python {dotted(machine.python)}, so use an earlier Python on this machine."
        )
    if not machine.standard_python:
        return "regviz needs the standard build of CPython, not a free-threaded build or PyPy."
    return None


def this_machine() -> Machine:
    processor = platform.machine() if sys.maxsize > 2**32 else "a 32-bit processor"
    version: tuple[int, ...] = ()
    if sys.platform == "win32":
        # Windows on ARM64 also runs a Python that is made for x86-64, with that Python's wheels.
        built_for = {"win-amd64": "AMD64", "win-arm64": "ARM64"}
        processor = built_for.get(sysconfig.get_platform(), processor)
        version = _numbers(platform.version())[:1]
    elif sys.platform == "darwin":
        # `platform.mac_ver` says 10.16 for every later macOS if Python was built with old tools.
        number = _numbers(platform.release())[0] - DARWIN_OFFSET
        version = (max(number, 10),)
    elif platform.libc_ver()[0] == "glibc":
        version = _numbers(platform.libc_ver()[1])[:2]
    standard = sys.implementation.name == "cpython" and not sysconfig.get_config_var(
        "Py_GIL_DISABLED"
    )
    return Machine(sys.platform, processor, version, tuple(sys.version_info[:2]), standard)


def python_range(system: System) -> str:
    return f"3.{system.pythons[0]} to 3.{system.pythons[-1]}"


def dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(int(part) for part in version.split(".") if part.isdigit())
