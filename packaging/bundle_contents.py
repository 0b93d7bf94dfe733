"""What goes into the desktop bundle, and what is left out."""

import subprocess
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from pathlib import Path, PurePath

Entry = tuple[str, str, str]
"""PyInstaller's: the name in the bundle, the file that it comes from, and its kind."""

# matplotlib imports these by name when a picture is saved.
BACK_ENDS = [f"matplotlib.backends.backend_{name}" for name in ("agg", "pdf", "svg")]
UNUSED_MODULES = [
    "PIL._avif",
    "PIL._webp",
    "PySide6.QtNetwork",
    "PySide6.QtUiTools",
    "numba.np.ufunc.omppool",
    "numba.np.ufunc.tbbpool",
    "pkg_resources",
    "pyqtgraph.examples",
    "pyqtgraph.opengl",
    "readline",
    "setuptools",
    "tkinter",
]
_USED_PLUGINS = (
    "iconengines/*",
    "imageformats/*qsvg.*",
    "platforminputcontexts/*compose*",
    "platforminputcontexts/*ibus*",
    "platforms/*qcocoa.*",
    "platforms/*qoffscreen.*",
    "platforms/*qwayland.*",
    "platforms/*qwindows.*",
    "platforms/*qxcb.*",
    "platformthemes/*xdgdesktopportal.*",
    "styles/*",
    "wayland-decoration-client/*",
    "wayland-shell-integration/*xdg-shell.*",
)
_UNUSED_FILES = (
    "PySide6/*translations/*",
    "matplotlib/mpl-data/sample_data/*",
    # Every Linux has these, and an older copy would break its newer graphics drivers.
    "libgcc_s.so*",
    "libstdc++.so*",
)


def modules(package: Path) -> list[str]:
    """All of them, since many are imported late or by name."""
    paths = (file.relative_to(package.parent).with_suffix("") for file in package.rglob("*.py"))
    return sorted(
        ".".join(path.parts).removesuffix(".__init__") for path in paths if path.name != "__main__"
    )


def resources(folder: Path) -> list[tuple[str, str]]:
    """Every file in it, and the folder inside the package that it goes to."""
    return [
        (str(file), str("regviz" / file.parent.relative_to(folder.parent)))
        for file in sorted(folder.rglob("*"))
        if file.is_file()
    ]


def is_used(name: str) -> bool:
    path = PurePath(name).as_posix()
    if path.startswith("PySide6/") and "/plugins/" in path:
        return any(fnmatchcase(path.partition("/plugins/")[2], used) for used in _USED_PLUGINS)
    return not any(fnmatchcase(path, unused) for unused in _UNUSED_FILES)


def without_orphans(entries: list[Entry], needs: Callable[[str], Iterable[str]]) -> list[Entry]:
    """Drop the Qt and system libraries, in Linux's layout, that only a dropped plugin linked to."""

    def only_if_needed(name: str) -> bool:
        shared = name.startswith("lib") and "/" not in name and not name.startswith("libpython")
        return shared or name.startswith("PySide6/Qt/lib/")

    binaries = [entry for entry in entries if entry[2] in ("BINARY", "EXTENSION")]
    spare = {PurePath(name).name: source for name, source, _ in binaries if only_if_needed(name)}
    waiting = [source for name, source, _ in binaries if not only_if_needed(name)]
    while waiting:
        waiting += [spare.pop(name) for name in needs(waiting.pop()) if name in spare]
    return [entry for entry in entries if PurePath(entry[0]).name not in spare]


def without_debug_symbols(entry: Entry, folder: Path) -> Entry:
    """Python's own binaries only: stripping can break the patched libraries that come in wheels."""
    name, source, kind = entry
    pythons = name.startswith(("libpython", "python3.", "lib-dynload/"))
    if not (pythons and kind in ("BINARY", "EXTENSION")):
        return entry
    (copy := folder / name).parent.mkdir(parents=True, exist_ok=True)
    subprocess.run(["strip", "--strip-debug", "-o", copy, source], check=True)
    return name, str(copy), kind
