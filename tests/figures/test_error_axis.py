"""How much of the cross-validated error the Error plot holds."""

import numpy as np
import pytest

from regviz.analysis.workspace import Workspace
from regviz.data.frames import as_table
from regviz.figures.core.description import Line
from regviz.figures.core.scene import Look, Scene
from regviz.figures.styling.drawing import drawn
from regviz.model.settings import Data, Settings


@pytest.mark.parametrize(("inputs", "is_whole"), [(30, True), (36, False)])
def test_the_rise_of_the_cv_error_is_in_view_unless_it_explodes(inputs, is_whole):
    rng = np.random.default_rng(0)
    columns = {f"x{j}": rng.standard_normal(40) for j in range(inputs)}
    data = Data(as_table(columns | {"y": rng.standard_normal(40)}), "y", cv=10)
    settings = Settings(data).changed(inputs=tuple(columns), penalty="ridge", lam=1.0)
    workspace = Workspace()
    figure = drawn("error", Scene(workspace.fit(settings), Look(whole_path=True), workspace))
    (cv,) = (mark.y for mark in figure.marks if isinstance(mark, Line) and mark.ink == "cv")
    assert figure.y.high > min(cv.max(), cv.min() + 1) > cv.min() + 0.7
    assert (figure.y.high > cv.max()) == is_whole


def test_a_larger_basis_that_fits_exactly_does_not_flatten_the_errors():
    rng = np.random.default_rng(0)
    columns = {name: np.repeat(rng.standard_normal(30), 3) for name in "abcy"}
    columns["y"] = columns["y"] + 1e-5 * rng.standard_normal(90)
    settings = Settings(Data(as_table(columns), "y", cv=10))
    settings = settings.changed(inputs=("a", "b", "c"), basis="poly", degree=1)
    workspace = Workspace()
    figure = drawn("error", Scene(workspace.fit(settings), Look(), workspace))
    lines = {mark.ink: mark.y for mark in figure.marks if isinstance(mark, Line)}
    assert np.nanmin(lines["train"]) < -9
    assert figure.y.low > np.nanmin(lines["cv"]) - 4
