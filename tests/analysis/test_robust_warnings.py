"""Rows that a robust loss ignores cause no warning about the others."""

import numpy as np

from regviz.analysis.assumptions.checks import assumption_notes
from regviz.analysis.workspace import Workspace
from regviz.data.frames import as_table
from regviz.model.settings import Data, Settings

# These are the Belgian telephone calls of Rousseeuw and Leroy (1987), from 1950 to 1973.
CALLS = [4.4, 4.7, 4.7, 5.9, 6.6, 7.3, 8.1, 8.8, 10.6, 12, 13.5, 14.9, 16.1, 21.2]
CALLS += [119, 124, 142, 159, 182, 212, 43, 24, 27, 29]


def warned(y):
    table = as_table({"x": 50.0 + np.arange(len(y)), "y": y})
    settings = Settings(Data(table, "y")).changed(inputs=("x",), loss="bisquare")
    return " ".join(assumption_notes(Workspace().fit(settings)))


def test_a_run_of_ignored_rows_is_no_bend_and_no_correlation():
    assert warned(CALLS) == ""


def test_a_bend_in_the_other_rows_is_still_found():
    y = np.linspace(-3, 3, 80) ** 2 + 0.3 * np.random.default_rng(0).standard_normal(80)
    y[::10] += 100
    notes = warned(y)
    assert "The residuals curve" in notes and "similar residuals" in notes
