"""BLAS has one thread unless the design is large, and the caller's setting comes back."""

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import regviz
from regviz.cli.main import main
from regviz.model.fits.estimate import PointEstimate


def limits():
    return {
        library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"
    }


@pytest.fixture
def seen(monkeypatch):
    """Return the limits under which fits are made, when the caller has asked for two threads."""
    found, build = set(), PointEstimate.__init__
    monkeypatch.setattr(
        PointEstimate, "__init__", lambda *given: found.update(limits()) or build(*given)
    )
    # Its own BLAS must be loaded before the limit is set.
    pytest.importorskip("scipy.linalg")
    with threadpool_limits(2, "blas"):
        yield found
        assert limits() == {2}


@pytest.mark.filterwarnings("ignore::regviz.RegvizWarning")
@pytest.mark.parametrize(
    ("loss", "rows", "columns", "threads"),
    [
        ("squared", 300, 3, 1),
        ("huber", 300, 3, 1),
        ("squared", 300, 120, 1),
        ("squared", 4100, 500, 2),
    ],
)
def test_only_a_large_design_has_the_callers_threads(seen, loss, rows, columns, threads):
    X = np.random.default_rng(0).standard_normal((columns + 1, rows))
    fit = regviz.fit({f"x{j}": x for j, x in enumerate(X)}, "x0", loss=loss)
    assert len(fit.std_errors) == columns and seen == {threads}


def test_a_command_has_one_thread_and_a_refusal_gives_the_threads_back(seen):
    assert main(["fit", "--example", "sine"]) == 0 and seen == {1}
    with pytest.raises(regviz.RegvizError):
        regviz.fit({"x": [1, 2], "y": [1, 3]}, "z")
