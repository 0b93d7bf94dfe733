"""The file that a project belongs to, and noticing that something else has written to it."""

import hashlib
import threading
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from regviz.base.errors import RegvizError


class ChangedOnDisk(RegvizError):
    """The file no longer holds what was last read from it or written to it."""


class Home:
    """`fingerprint` is that of the contents last read or written, or "" if they are not known."""

    def __init__(self, path: Path, fingerprint: str = "") -> None:
        self.path, self.fingerprint = path, fingerprint
        self._writing = threading.Lock()

    @contextmanager
    def writing(self, overwrite: bool) -> Iterator[None]:
        """For a worker, around a save. Unless `overwrite`, a file that has changed is refused."""
        with self._writing:
            if not overwrite and fingerprint_of(self.path) not in (None, self.fingerprint):
                raise ChangedOnDisk(
                    f"{self.path.name} has changed on disk since you opened or saved it, so your "
                    "work was not saved."
                )
            yield
            self.fingerprint = fingerprint_of(self.path) or ""


def fingerprint_of(path: Path) -> str | None:
    """None if there is no file. It reads only the archive's checksums, so it is quick."""
    try:
        if not path.is_file():
            return None
        with zipfile.ZipFile(path) as archive:
            members = [(item.filename, item.CRC, item.file_size) for item in archive.infolist()]
    except (OSError, ValueError, RuntimeError, zipfile.BadZipFile):
        return "unreadable"
    return hashlib.sha256(ascii(members).encode()).hexdigest()
