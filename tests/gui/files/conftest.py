import pytest


@pytest.fixture(autouse=True)
def short_sweeps(short_sweeps):
    """The tests in this folder are about files."""
