import importlib
from pathlib import Path

from tests.figures.drawn.plots import PLOTS, plots_checked_by


def test_every_plot_has_a_test_of_its_numbers():
    """For a new plot, write a test with `@checks(name)` in the file for its page."""
    checked = set()
    for path in Path(__file__).parent.glob("test_*.py"):
        module = importlib.import_module(f"tests.figures.drawn.{path.stem}")
        for name, test in vars(module).items():
            if name.startswith("test_"):
                checked |= plots_checked_by(test)
    assert checked == set(PLOTS)
