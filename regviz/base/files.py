"""Writing a file whole or not at all, and telling whether the writer of one still lives.

The system frees a lock when its process ends, however it ends, so a lock that can be taken marks a
dead owner. A process number would not do: they are reused.
"""

import errno
import os
import secrets
import shutil
import sys
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from regviz.base.errors import RegvizError

_SETTLING_SECONDS = 60
_RETRY_PAUSES = (0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8)
CLOSE_IT = "If it is open in another program, such as Excel, close it there and try again."


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A stream that becomes `path` only once it is complete and on the disk."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(_draft_name(target, secrets.token_hex(6)))
    try:
        with _new_draft(target, draft) as stream:
            # A drive without locks can still be written to, and no draft there is ever cleared.
            with suppress(OSError):
                lock(stream)
            _copy_access(target, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
            # Windows renames only a closed file, so from here its youth must protect the draft.
            with suppress(OSError):
                os.utime(draft)
        _replace(draft, target)
    except OSError as error:
        raise _refusal(path, error) from error
    finally:
        with suppress(OSError):
            draft.unlink()
    _clear_abandoned_drafts(target)


def require_writable(path: Path) -> None:
    """Refuse as `replacing` would, before the work that the file is to hold."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(_draft_name(target, secrets.token_hex(6)))
    try:
        _new_draft(target, draft).close()
        draft.unlink()
    except OSError as error:
        raise _refusal(path, error) from error


def _new_draft(target: Path, draft: Path) -> BinaryIO:
    if target.exists() and not target.is_file():
        raise OSError(0, "it is not an ordinary file")
    if target.exists() and not os.access(target, os.W_OK):
        raise OSError(0, "it is read-only")
    return draft.open("xb")


def _copy_access(target: Path, draft: Path) -> None:
    """Give the draft the target's group, owner and permissions, as far as the drive allows."""
    if sys.platform != "win32":
        with suppress(OSError):
            status = target.stat()
            # The group is first, because only root may change the owner.
            os.chown(draft, -1, status.st_gid)
            os.chown(draft, status.st_uid, -1)
    with suppress(OSError):
        shutil.copystat(target, draft)


def _replace(draft: Path, target: Path) -> None:
    """Windows and its shares refuse while a virus scanner or an indexer has either file open."""
    for pause in _RETRY_PAUSES:
        with suppress(PermissionError):
            draft.replace(target)
            return
        time.sleep(pause)
    draft.replace(target)


def _refusal(path: Path, error: OSError) -> RegvizError:
    cause = "its folder does not exist" if isinstance(error, FileNotFoundError) else cause_of(error)
    advice = "Choose another place."
    if may_be_open_elsewhere(error) and path.exists():
        advice = f"{CLOSE_IT} Or choose another place."
    return RegvizError(f"Could not write {path}: {cause}. {advice}")


def write_text(path: Path, text: str) -> None:
    with replacing(path) as stream:
        stream.write(text.encode())


def cause_of(error: OSError) -> str:
    """The system's own words, fit for the middle of a sentence."""
    return (error.strerror or str(error)).lower()


def may_be_open_elsewhere(error: OSError) -> bool:
    """Windows reports a file that another program holds as one that may not be used."""
    return sys.platform == "win32" and isinstance(error, PermissionError)


def lock(stream: BinaryIO) -> None:
    """Held until the stream closes. Raises OSError if another holds it, even in this process."""
    from filelock import lock_descriptor

    # Unlike a `FileLock`, this needs no second file, and any thread may close the stream.
    if not lock_descriptor(stream.fileno(), blocking=False):
        raise OSError(errno.EAGAIN, "it is locked")


def is_settled(path: Path) -> bool:
    """Whether it is too old to belong to a process that is just about to lock or rename it."""
    return time.time() - path.stat().st_mtime >= _SETTLING_SECONDS


def _draft_name(target: Path, token: str) -> str:
    # A checksum stands for the target, whose name may already be as long as a name can be.
    return f".regviz-{zlib.crc32(os.fsencode(target.name)):08x}-{token}.part"


def _clear_abandoned_drafts(target: Path) -> None:
    """Delete what killed processes left of this file. The save has succeeded, whatever happens."""
    with suppress(OSError):
        for draft in list(target.parent.glob(_draft_name(target, "*"))):
            with suppress(OSError):
                if draft.is_file() and is_settled(draft):
                    with draft.open("r+b") as stream:
                        lock(stream)
                    draft.unlink()
