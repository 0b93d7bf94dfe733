import gc
import os
import shutil
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.browser import Browser

os.environ["QT_QPA_PLATFORM"] = "offscreen"

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_configure(config):
    """The tests read regviz's own warnings from the results. `pytest.warns` still sees them."""
    config.addinivalue_line("filterwarnings", "ignore::regviz.RegvizWarning")


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session):
    """Compile the solvers once, while the workers collect their tests, and not in each worker."""
    if session.config.pluginmanager.has_plugin("dsession"):
        from regviz.solvers import loading

        loading.warm()


@pytest.fixture(scope="session", autouse=True)
def compiled_lasso():
    """Or the order of the tests would decide which of them meet the plain stand-in."""
    from regviz.solvers import loading

    loading.warm("lasso")


@pytest.fixture(scope="module", autouse=True)
def frozen_survivors(compiled_lasso):
    """Modules, caches and reports never die, so a collection of garbage need not visit them.

    They grow throughout a run, and each test of the window ends with a full collection.
    """
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session")
def public_data():
    """Other people's data sets, which are kept beside the checkout and never in it."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program or os.name != "posix":
        pytest.skip("Chromium is not installed")
    with closing(Browser(program, tmp_path_factory.mktemp("chromium"))) as started:
        yield started
