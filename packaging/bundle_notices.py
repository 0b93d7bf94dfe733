"""The licences of everything in the bundle, collected from what is installed where it is built."""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

_NOTICE = re.compile(r"licen[cs]e|copying|notice|authors|\.cdx\.json$", re.IGNORECASE)
_CODE = (".py", ".pyc", ".pyi", ".so", ".pyd")
_COMMON_TEXTS = Path("/usr/share/common-licenses")
# Our own notices, for what a package holds and its wheel does not declare.
_ADDED = Path(__file__).with_name("notices")
# The texts that those notices name: a package and a file that quotes each, and its first words.
_QUOTED = {
    "OFL-1.1": ("matplotlib", "LICENSE_STIX", "SIL OPEN FONT LICENSE Version 1.1"),
    "MIT": ("ziamath", "LICENSE.txt", "Permission is hereby granted"),
}
_PREFACE = """\
regviz is distributed with the software below. Each has a folder here with its notices.

Qt and PySide6 are used, unmodified, under the GNU LGPL version 3. They are separate shared
libraries in the bundle's PySide6 folder, and you may replace them with other builds. Their source
code is at https://code.qt.io. The licences that are named but not quoted are in common-licenses.
"""


def pinned(requirements: Path) -> list[str]:
    return re.findall(r"^([\w.-]+)==", requirements.read_text(), re.MULTILINE)


def write_notices(folder: Path, packages: Iterable[str], libraries: Iterable[Path]) -> list[str]:
    """`libraries` are those taken from the system. Returns whatever no text was found for."""
    python = [
        Path(sysconfig.get_path("stdlib"), "LICENSE.txt"),
        Path(sys.base_prefix, "LICENSE.txt"),
    ]
    found = {
        "python": (f"Python {sys.version.split()[0]}", {f.name: f for f in python if f.exists()})
    }
    found |= {name: _of_package(metadata.distribution(name)) for name in packages}
    found |= {f"system/{file.name}": (file.name, _of_library(file)) for file in sorted(libraries)}
    # Qt's wheels name their licence without quoting it, as do Debian's notices.
    common = {file.name: file for file in _COMMON_TEXTS.glob("*")}
    found["common-licenses"] = ("Full texts, with the LGPL-3 and GPL-3 that Qt needs", common)
    folder.mkdir(parents=True, exist_ok=True)
    for place, (_, files) in found.items():
        for name, file in files.items():
            (folder / place / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, folder / place / name)
    _write_quoted_texts(folder / "common-licenses")
    index = [
        f"{place:36} {title}{'' if files else ' (no text was found)'}"
        for place, (title, files) in found.items()
    ]
    (folder / "README.txt").write_text("\n".join([_PREFACE, *index, ""]), encoding="utf-8")
    return [title for title, files in found.values() if not files]


def _write_quoted_texts(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for title, (package, name, first_words) in _QUOTED.items():
        (file,) = (file for file in metadata.files(package) or () if file.name == name)
        text = file.read_text("utf-8")
        (folder / title).write_text(text[text.index(first_words) :], encoding="utf-8")


def _of_package(package: metadata.Distribution) -> tuple[str, dict[str, Path]]:
    terms = package.metadata.get_all("License-Expression") or []
    files = {
        str(file): Path(str(file.locate()))
        for file in package.files or ()
        if (_NOTICE.search(file.name) or ".dist-info/licenses/" in str(file))
        and file.suffix not in _CODE
        and ".." not in file.parts
    }
    if (added := _ADDED / f"{package.name}.txt").exists():
        files["NOTICE.txt"] = added
    return ", ".join([f"{package.name} {package.version}", *terms]), files


def _of_library(library: Path) -> dict[str, Path]:
    """Asks whichever package manager there is."""
    file = library.resolve()
    # dpkg may know the file under /lib or under /usr/lib.
    debian = _answer("dpkg-query", "-S", f"*/{file.parent.name}/{file.name}").partition(":")[0]
    texts = [Path("/usr/share/doc", debian, "copyright")] if debian else []
    texts += map(Path, _answer("rpm", "-qf", "--licensefiles", str(file)).splitlines())
    if arch := _answer("pacman", "-Qqo", str(file)):
        texts += Path("/usr/share/licenses", arch).glob("*")
    return {text.name: text for text in texts if text.is_file()}


def _answer(*command: str) -> str:
    if not shutil.which(command[0]):
        return ""
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()
