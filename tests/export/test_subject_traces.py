"""What the Fit plot and the scripts show of a subject."""

import numpy as np
import pytest

from regviz.analysis.workspace import Workspace
from regviz.export.scripts.python_script import python_script
from regviz.export.scripts.r_script import r_script
from regviz.figures.catalog import describe
from regviz.figures.core.scene import Look, Scene
from tests.benchmarks.subject_coverage import answer, panel

ROWS = panel(np.random.default_rng(3), 12, 2)


def test_the_line_of_a_subject_skips_rows_whose_x_was_filled():
    gaps = np.arange(96) % 11 == 0
    fit = answer(ROWS | {"day": np.where(gaps, np.nan, ROWS["day"])}, x="day", fill=True).fit
    figure = describe("fit", Scene(fit, Look(), Workspace()))
    [line] = [mark for mark in figure.marks if mark.label == "each subject"]
    assert np.count_nonzero(~np.isnan(line.y)) == np.count_nonzero(~gaps)


@pytest.mark.parametrize("script", [python_script, r_script])
def test_a_script_names_the_errors_that_it_does_not_compute(script):
    fit = answer(ROWS, x="day").fit
    words = " ".join(script(fit).replace("#", "").split())
    assert fit.errors_label in words and "refits the coefficients only" in words
