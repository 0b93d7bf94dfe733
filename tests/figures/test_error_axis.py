import numpy as np

from regviz.analysis.workspace import Workspace
from regviz.data.frames import as_table
from regviz.figures.catalog import describe
from regviz.figures.core.scene import Look, Scene
from regviz.model.settings import Data, Settings


def test_the_least_cross_validated_error_is_in_view_when_the_simplest_spline_overfits():
    columns = dict(zip("abcy", np.random.default_rng(0).lognormal(size=(4, 120)), strict=True))
    settings = Settings(Data(as_table(columns), "y", cv=5))
    workspace = Workspace()
    fit = workspace.fit(settings.changed(inputs=("a", "b", "c"), basis="spline", count=1))
    figure = describe("error", Scene(fit, Look(), workspace))
    [least] = [mark for mark in figure.marks if mark.label == "least"]
    assert figure.y.low < least.y[0] < figure.y.high
