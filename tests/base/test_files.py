import errno
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from regviz import read_table
from regviz.base.errors import RegvizError
from regviz.base.files import replacing, write_text
from regviz.project.format import load_project


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "kept.txt"
    write_text(path, "old")
    with pytest.raises(RegvizError, match="no space left"), replacing(path) as stream:
        stream.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("name", "cause"), [("absent/a.png", "folder does not exist"), (".", "not an ordinary file")]
)
def test_an_impossible_place_is_named(tmp_path, name, cause):
    with pytest.raises(RegvizError, match=cause):
        write_text(tmp_path / name, "")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("call", ["chmod", "chown", "utime"])
def test_a_share_that_keeps_no_permissions_is_saved_to(tmp_path, monkeypatch, call):
    def unsupported(*arguments, **options):
        raise OSError(errno.EPERM, "Operation not permitted")

    (path := tmp_path / "shared.csv").write_text("old")
    monkeypatch.setattr(os, call, unsupported, raising=False)
    write_text(path, "new")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["new"]


@pytest.mark.skipif(sys.platform == "win32", reason="groups and modes are POSIX's")
def test_a_file_keeps_its_group_and_mode_even_while_it_is_written(tmp_path):
    (path := tmp_path / "team.csv").write_text("old")
    groups = {4321} if os.geteuid() == 0 else set(os.getgroups()) - {path.stat().st_gid}
    if not groups:
        pytest.skip("this user is in one group only")
    os.chown(path, -1, group := min(groups))
    path.chmod(0o660)
    os.utime(path, (1, 1))
    with replacing(path) as stream:
        during = Path(stream.name).stat()
        stream.write(b"new")
    for status in (during, path.stat()):
        assert (status.st_gid, status.st_mode & 0o777) == (group, 0o660)
    assert path.stat().st_mtime > 1


def test_a_file_that_is_held_for_a_moment_is_replaced(tmp_path, monkeypatch):
    def refused(draft, target):
        raise PermissionError(errno.EACCES, "Access is denied")

    def let_go(seconds):
        held.close()
        monkeypatch.undo()

    (path := tmp_path / "scanned.csv").write_text("old")
    if sys.platform != "win32":
        monkeypatch.setattr(os, "replace", refused)
    monkeypatch.setattr("time.sleep", let_go)
    with path.open() as held:
        write_text(path, "new")
        assert held.closed
    assert [file.read_text() for file in tmp_path.iterdir()] == ["new"]


@contextmanager
def stalled_writer(path):
    """Another process, half way through writing `path` until it is sent a line."""
    script = """
import pathlib, sys
from regviz.base.files import replacing
with replacing(pathlib.Path(sys.argv[1])) as stream:
    stream.write(b"theirs")
    stream.flush()
    input("half\\n")
"""
    command = [sys.executable, "-u", "-c", script, path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        assert child.stdout.readline().strip() == b"half"
        yield child


def test_a_save_clears_what_a_killed_save_of_the_same_file_left(tmp_path):
    path = tmp_path / "p[1].regviz"
    with stalled_writer(path) as child:
        child.kill()
    (draft,) = tmp_path.iterdir()
    write_text(path, "too soon to tell")
    assert draft.exists()
    os.utime(draft, (0, 0))
    write_text(tmp_path / "other.regviz", "not its draft")
    assert draft.exists()
    write_text(path, "new")
    assert {file.name for file in tmp_path.iterdir()} == {path.name, "other.regviz"}
    assert path.read_text() == "new"


def test_the_draft_of_a_live_process_stays_however_old(tmp_path):
    path = tmp_path / "p.regviz"
    with stalled_writer(path) as child:
        (draft,) = tmp_path.iterdir()
        os.utime(draft, (0, 0))
        write_text(path, "ours")
        child.communicate(b"\n")
    assert (child.returncode, path.read_text()) == (0, "theirs")


def test_a_slow_draft_is_safe_between_its_closing_and_its_renaming(tmp_path, monkeypatch):
    path = tmp_path / "p.regviz"

    def overtaken(draft, target):
        monkeypatch.undo()
        write_text(path, "quick")
        draft.replace(target)

    with replacing(path) as stream:
        stream.write(b"slow")
        stream.flush()
        os.utime(stream.name, (0, 0))
        monkeypatch.setattr(Path, "replace", overtaken)
    assert path.read_text() == "slow"


def test_a_drive_without_locks_is_written_to_but_never_cleared(tmp_path, monkeypatch):
    def no_locks(stream):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr("regviz.base.files.lock", no_locks)
    path = tmp_path / "p.regviz"
    with replacing(path) as stream:
        os.utime(stream.name, (0, 0))
        write_text(path, "quick")
        stream.write(b"slow")
    assert path.read_text() == "slow"


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows protects an open file")
def test_a_file_that_another_program_holds_is_to_be_closed(tmp_path):
    (path := tmp_path / "held.csv").write_text("old")
    with path.open(), pytest.raises(RegvizError, match="close it"):
        write_text(path, "new")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows lets a program keep readers out")
@pytest.mark.parametrize("read", [read_table, load_project])
def test_reading_a_file_that_another_program_holds_says_to_close_it(tmp_path, read):
    import _winapi

    (path := tmp_path / "held").write_text("x,y\n1,2\n")
    unshared = _winapi.CreateFile(
        str(path), _winapi.GENERIC_READ, 0, 0, _winapi.OPEN_EXISTING, 0, 0
    )
    try:
        with pytest.raises(RegvizError, match="close it"):
            read(path)
    finally:
        _winapi.CloseHandle(unshared)
