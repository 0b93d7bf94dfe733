"""Autosaves, and finding those that a copy of regviz left behind when it died.

Each autosave has a folder of its own, and its owner holds a lock on a file in it, so a folder whose
lock can be taken has lost its owner.
"""

import json
import secrets
import shutil
import threading
import zipfile
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import BinaryIO

from regviz.base import files
from regviz.base.errors import RegvizError
from regviz.project.format import SUFFIX, Project, save_project
from regviz.project.home import Home

_PREFIX = "autosave-"
_WORK = f"work{SUFFIX}"
_FALLBACK = f"fallback{SUFFIX}"
_LOCK = "owner.lock"


@dataclass(frozen=True)
class Orphan:
    """`path` is a project file; `home` is the one that it was a change to, if any.

    `fallback` is the same work before its last change, if that had not been fitted yet.
    """

    path: Path
    name: str
    saved_at: datetime
    home: Home | None
    fallback: Path | None
    _lock: BinaryIO = field(repr=False, compare=False)

    def discard(self) -> None:
        if not self._lock.closed:
            _remove(self.path.parent, self._lock)


class Recovery:
    """For one autosave. Any thread may call any method; only `close` waits for a save."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._own = folder, folder / f"{_PREFIX}{secrets.token_hex(8)}"
        self._lock: BinaryIO | None = None
        self._claimed: dict[Path, Orphan] = {}
        self._saving, self._searching = threading.Lock(), threading.Lock()
        self._discards, self._closed = 0, False

    def save(self, project: Project, home: Home | None, fallback: Project | None = None) -> None:
        discards = self._discards
        title = project.lesson.title if project.lesson else project.settings.data.source.name
        name = home.path.name if home else title
        label = json.dumps(
            {
                "name": name[:200],
                "home": home and str(home.path.absolute()),
                "fingerprint": home and home.fingerprint,
            }
        )
        with self._saving:
            if self._closed:
                return
            self._claim_own_folder()
            if fallback:
                save_project(fallback, self._own / _FALLBACK, label.encode())
            # In the same file as the work, so that no crash can pair it with another's home.
            save_project(project, self._own / _WORK, label.encode())
            if not fallback:
                with suppress(OSError):
                    (self._own / _FALLBACK).unlink()
            if discards != self._discards:
                self._delete_work()

    def discard(self) -> None:
        """Forget the autosave, and any that is being written at this moment."""
        self._discards += 1
        self._delete_work()

    def close(self) -> None:
        """An autosave that was not discarded stays, and is an orphan from now on."""
        with self._saving, self._searching:
            self._closed = True
            for orphan in self._claimed.values():
                orphan._lock.close()
            if self._lock is None:
                return
            if (self._own / _WORK).exists():
                self._lock.close()
            else:
                _remove(self._own, self._lock)

    def orphans(self) -> list[Orphan]:
        """The newest first. They are offered to no other copy until this one closes."""
        with self._searching:
            for folder in () if self._closed else self._folder.glob(f"{_PREFIX}*"):
                if folder != self._own and folder not in self._claimed:
                    with suppress(OSError):
                        self._examine(folder)
            held = (orphan for orphan in self._claimed.values() if not orphan._lock.closed)
            return sorted(held, key=lambda orphan: orphan.saved_at, reverse=True)

    def _examine(self, folder: Path) -> None:
        work = folder / _WORK
        if not work.exists() and not files.is_settled(folder):
            return
        lock = _take_lock(folder)
        try:
            saved_at = datetime.fromtimestamp(work.stat().st_mtime)
        except FileNotFoundError:
            _remove(folder, lock)
            return
        name, home = _label(work)
        fallback = folder / _FALLBACK if (folder / _FALLBACK).exists() else None
        self._claimed[folder] = Orphan(work, name, saved_at, home, fallback, lock)

    def _claim_own_folder(self) -> None:
        if self._lock is not None and (self._own / _LOCK).exists():
            return
        # A cleaner of caches may have taken the folder away under a running copy.
        if self._lock is not None:
            self._lock.close()
            self._lock = None
        try:
            self._own.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._lock = _take_lock(self._own)
        except OSError as error:
            cause = files.cause_of(error)
            raise RegvizError(
                f"Could not autosave in {self._folder}: {cause}. Save your work yourself."
            ) from error

    def _delete_work(self) -> None:
        for name in (_WORK, _FALLBACK):
            with suppress(OSError):
                (self._own / name).unlink()


def _take_lock(folder: Path) -> BinaryIO:
    """Raises OSError if another holds it, even in the same process."""
    stream = (folder / _LOCK).open("ab")
    try:
        files.lock(stream)
    except OSError:
        stream.close()
        raise
    return stream


def _remove(folder: Path, lock: BinaryIO) -> None:
    # The work goes while the lock is held; Windows cannot delete the lock's own file until after.
    with suppress(OSError):
        (folder / _WORK).unlink()
    lock.close()
    shutil.rmtree(folder, ignore_errors=True)


def _label(work: Path) -> tuple[str, Home | None]:
    """A file that cannot say is still offered, so that opening it can explain what is wrong."""
    try:
        with zipfile.ZipFile(work) as archive:
            label = json.loads(archive.comment)
        path = label["home"]
        home = Home(Path(path), str(label.get("fingerprint", ""))) if path else None
        return str(label["name"]), home
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, zipfile.BadZipFile):
        return "Unsaved work", None
