import os
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

import numba
import numpy as np
import pytest

import regviz
from regviz.base.tasks import Cancelled, Task
from regviz.solvers import loading
from regviz.solvers.elastic_net.path import elastic_net_path
from regviz.solvers.jit.cache_folders import build_name, remove_unused
from regviz.solvers.jit.kernel_compiler import Kernel, stopped
from regviz.solvers.lasso.path import lasso_path
from regviz.solvers.subset.search import best_subsets

# The smallest kernel stands for them all.
LOAD_ONE = """
from regviz.solvers.lasso.rows_kernel import interpolate
print(interpolate.cached())
interpolate.load()
print(interpolate.cached())
"""
ONLY_ONE = """
SOLVERS = ("lasso",)
def _kernels(solvers):
    from regviz.solvers.lasso.rows_kernel import interpolate
    return [interpolate]
"""


def run(code, folder=None, **environment):
    done = subprocess.run(
        [sys.executable, "-W", "error", "-c", code],
        cwd=folder,
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


@pytest.fixture
def package(tmp_path):
    """A folder with a copy of regviz that has no cache yet."""
    source = Path(regviz.__file__).parent
    ignore = shutil.ignore_patterns("__pycache__")
    # The default also copies metadata, with a Windows call that Wine lacks.
    shutil.copytree(source, tmp_path / "regviz", ignore=ignore, copy_function=shutil.copyfile)
    return tmp_path


def test_importing_the_solvers_does_not_import_numba():
    code = "import regviz.model.fits.fit, regviz.solvers.loading, regviz.solvers.subset.search\n"
    assert run(code + "import sys; print('numba' in sys.modules)") == ["False"]


def test_warm_loads_every_kernel_and_another_process_finds_them():
    loading.warm()
    modules = [m for name, m in sys.modules.items() if name.startswith("regviz.solvers.")]
    loaded = [item.loaded for m in modules for item in vars(m).values() if isinstance(item, Kernel)]
    assert loaded
    assert all(loaded)
    assert run("from regviz.solvers import loading; print(loading.cached())") == ["True"]


def test_a_stale_or_damaged_cache_is_replaced(package):
    cache = package / "cache"
    assert run(LOAD_ONE, package, NUMBA_CACHE_DIR=str(cache)) == ["False", "True"]

    with (package / "regviz/solvers/jit/algebra_kernel.py").open("a") as routines:
        routines.write("# A change to routines that other files' kernels call.\n")
    assert run(LOAD_ONE, package, NUMBA_CACHE_DIR=str(cache)) == ["False", "True"]

    for file in cache.rglob("*.nb?"):
        file.write_bytes(file.read_bytes()[:40])
    assert run(LOAD_ONE, package, NUMBA_CACHE_DIR=str(cache)) == ["False", "True"]


def caches_in(folder):
    variables = ("XDG_CACHE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA")
    return dict.fromkeys(variables, str(folder)) | {"NUMBA_CACHE_DIR": ""}


@pytest.fixture
def no_cache(tmp_path):
    # A file in the way blocks a folder even for root.
    (blocked := tmp_path / "blocked").touch()
    return caches_in(blocked) | {"NUMBA_CACHE_DIR": str(blocked)}


def test_the_cache_is_the_users_own_and_outlives_a_move_of_the_installation(package):
    places = caches_in(package / "cache")
    assert run(LOAD_ONE, package, **places) == ["False", "True"]
    assert any((package / "cache/regviz/kernels").rglob("*.nbc"))
    assert not any((package / "regviz").rglob("*.nb?"))
    (moved := package / "moved").mkdir()
    (package / "regviz").rename(moved / "regviz")
    assert run(LOAD_ONE, moved, **places) == ["True", "True"]


def aged(path, days):
    then = time.time() - days * 86_400
    os.utime(path, (then, then))
    return path


def folder_last_used(path, days):
    path.mkdir(parents=True)
    (path / "kernel.nbi").touch()
    return aged(path, days)


def test_loading_removes_only_builds_that_have_long_been_unused(tmp_path):
    places, kernels = caches_in(tmp_path), tmp_path / "regviz/kernels"
    run(LOAD_ONE, **places)
    (own,) = kernels.iterdir()
    aged(own, 400)
    folder_last_used(kernels / build_name("a" * 64, "0.61.0rc2"), 100)
    other_version = folder_last_used(kernels / build_name("b" * 64, "0.61.0"), 80)
    not_a_build = folder_last_used(kernels / "notes", 400)

    assert run(LOAD_ONE, **places) == ["True", "True"]
    assert set(kernels.iterdir()) == {own, other_version, not_a_build}

    # The other version, in its turn, finds that this one is in use.
    remove_unused(beside=other_version)
    assert own.exists()


def test_a_build_that_cannot_be_removed_is_passed_over(tmp_path):
    (stuck := tmp_path / build_name("a" * 64, "0.61.0")).touch()
    aged(stuck, 400)
    folder_last_used(tmp_path / build_name("b" * 64, "0.61.0"), 400)
    remove_unused(beside=tmp_path / "no such cache" / "build")
    remove_unused(beside=tmp_path / "build")
    assert list(tmp_path.iterdir()) == [stuck]


def test_kernels_load_with_nowhere_to_cache_them(no_cache):
    no_temporary = "import os, tempfile; tempfile.tempdir = os.environ['NUMBA_CACHE_DIR']"
    assert run(no_temporary + LOAD_ONE, **no_cache) == ["False", "False"]


def test_without_a_cache_the_child_still_does_the_compiling(package, no_cache):
    with (package / "regviz/solvers/loading.py").open("a") as module:
        module.write(ONLY_ONE)
    code = """
from regviz.gui.engine.warmup import Warmup
from regviz.solvers.jit import cache_folders
from regviz.solvers.lasso import rows_kernel
warmup = Warmup()
warmup.wait_for("lasso")
warmup.close()
found = rows_kernel.interpolate._compiled.stats
print(len(found.cache_hits), len(found.cache_misses), cache_folders.kernel_folder())
"""
    hits, misses, *folder = run(code, package, PYTHONPATH=str(package), **no_cache)
    assert (hits, misses) == ("1", "0")
    assert not Path(" ".join(folder)).exists()


def test_a_compiled_loop_sees_the_flag_change():
    @numba.njit(nogil=True)
    def spin(flag, started):
        started[0] = 1.0
        while not stopped(flag):
            pass

    task, started = Task(), np.zeros(1)
    thread = threading.Thread(target=spin, args=(task.flag, started), daemon=True)
    thread.start()
    while thread.is_alive() and not started[0]:
        thread.join(0.01)
    task.cancel()
    thread.join(60)
    assert started[0]
    assert not thread.is_alive()


@pytest.mark.parametrize(
    "solve",
    [
        lasso_path,
        lambda A, y: elastic_net_path(A, y, 0.5, [1.0]),
        lambda A, y: list(best_subsets(A, y, 3, 1.0)),
    ],
)
def test_a_cancelled_solve_raises_instead_of_returning_part_of_an_answer(solve):
    task = Task()
    task.cancel()
    with task.running(), pytest.raises(Cancelled):
        solve(np.eye(3), np.ones(3))


def test_an_endless_subset_search_can_be_cancelled():
    rng = np.random.default_rng(0)
    search = best_subsets(rng.standard_normal((100, 90)), rng.standard_normal(100), 45, np.inf)
    task = Task()
    with task.running():
        next(found for found in search if found.proven[1])
        task.cancel()
        with pytest.raises(Cancelled):
            list(search)
