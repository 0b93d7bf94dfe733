"""A model with no terms and no intercept."""

import pytest

from regviz.analysis.workspace import Workspace
from regviz.figures.catalog import describe
from regviz.figures.core.scene import Look, Scene
from regviz.workflow.examples import example


@pytest.mark.parametrize("loss", ["huber", "bisquare", "quantile"])
def test_its_table_is_that_of_squared_error_under_any_loss(loss):
    def rows(loss):
        workspace = Workspace()
        fit = workspace.fit(example("sine").changed(loss=loss, degree=0, intercept=False))
        figure = describe("table", Scene(fit, Look(), workspace))
        return figure.message, [len(column.values) for column in figure.table]

    assert rows(loss) == rows("squared")
