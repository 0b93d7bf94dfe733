import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from regviz.base.errors import RegvizError
from regviz.base.tasks import Task
from regviz.data.frames import as_table
from regviz.project.format import Project, load_project
from regviz.project.recovery import Recovery
from regviz.workflow.examples import example

SINE, RUNGE = Project(example("sine")), Project(example("runge"))


@pytest.fixture
def start(tmp_path):
    copies = []

    def started():
        copies.append(Recovery(tmp_path / "recovery"))
        return copies[-1]

    yield started
    for copy in copies:
        copy.close()


def test_work_is_offered_only_once_its_owner_is_killed(start, tmp_path):
    script = """
import sys, pathlib
from regviz.workflow.examples import example
from regviz.project.format import Project
from regviz.project.home import Home
from regviz.project.recovery import Recovery
folder = pathlib.Path(sys.argv[1])
recovery = Recovery(folder / "recovery")
recovery.save(Project(example("runge")), Home(folder / "thèse.regviz", "abc"))
input("saved\\n")
"""
    command = [sys.executable, "-u", "-c", script, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        assert child.stdout.readline().strip() == b"saved"
        assert start().orphans() == []
        child.kill()
    copy = start()
    (orphan,) = copy.orphans()
    assert (orphan.name, orphan.home.path) == ("thèse.regviz", tmp_path / "thèse.regviz")
    assert orphan.home.fingerprint == "abc"
    assert load_project(orphan.path) == RUNGE
    orphan.discard()
    assert copy.orphans() == list((tmp_path / "recovery").iterdir()) == []


def test_running_copies_keep_apart(start):
    first, second = start(), start()
    first.save(SINE, None)
    second.save(RUNGE, None)
    assert first.orphans() == second.orphans() == []
    second.discard()
    first.close()
    second.close()
    (orphan,) = start().orphans()
    assert (orphan.name, orphan.home, load_project(orphan.path)) == ("sine", None, SINE)


def test_a_lock_taken_on_one_thread_is_freed_on_another(start):
    owner = start()
    with ThreadPoolExecutor(1) as worker:
        worker.submit(owner.save, SINE, None).result()
        assert start().orphans() == []
        owner.close()
        assert len(start().orphans()) == 1


def test_the_lock_of_release_0_1_is_respected(start, tmp_path):
    owner = start()
    owner.save(SINE, None)
    owner.close()
    (folder,) = (tmp_path / "recovery").iterdir()
    with (folder / "owner.lock").open("ab") as stream:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(stream.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
        assert start().orphans() == []
    assert len(start().orphans()) == 1


def test_an_orphan_is_offered_to_one_copy_at_a_time(start):
    dead, first, second = start(), start(), start()
    dead.save(SINE, None)
    dead.close()
    assert (len(first.orphans()), len(first.orphans()), len(second.orphans())) == (1, 1, 0)
    first.close()
    assert len(second.orphans()) == 1


def test_a_discard_overtakes_a_save_in_progress(start, tmp_path):
    copy, table = start(), as_table({"x": [1, 2], "y": [3, 4]})
    with Task(give_way=copy.discard).running():
        copy.save(Project(SINE.settings.changed(source=table)), None)
    copy.close()
    assert list((tmp_path / "recovery").iterdir()) == []


def test_an_old_folder_without_work_is_cleared_away(start, tmp_path):
    old, new = (tmp_path / "recovery" / f"autosave-{name}" for name in ("old", "new"))
    for folder in (old, new):
        folder.mkdir(parents=True)
    os.utime(old, (0, 0))
    assert start().orphans() == []
    assert (old.exists(), new.exists()) == (False, True)


@pytest.mark.skipif(sys.platform == "win32", reason="an open file cannot be deleted there")
def test_it_outlives_its_folder(start, tmp_path):
    copy = start()
    copy.save(SINE, None)
    shutil.rmtree(tmp_path / "recovery")
    copy.save(RUNGE, None)
    assert start().orphans() == []
    copy.close()
    assert load_project(start().orphans()[0].path) == RUNGE


def test_an_unwritable_folder_gives_a_message(start, tmp_path):
    (tmp_path / "recovery").write_text("a file")
    assert start().orphans() == []
    with pytest.raises(RegvizError, match="Could not autosave"):
        start().save(SINE, None)
