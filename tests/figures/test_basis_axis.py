"""The axis along the size of the basis."""

import numpy as np
import pytest

from regviz.analysis.workspace import Workspace
from regviz.data.frames import as_table
from regviz.figures.catalog import describe
from regviz.figures.core.scene import Look, Scene
from regviz.workflow.first_model import first_model


@pytest.mark.parametrize("name", ["error", "path", "map"])
def test_an_input_that_is_part_of_the_groups_does_not_change_the_axis(name):
    rng, workspace = np.random.default_rng(0), Workspace()
    columns = {"dose": np.arange(60) % 5, "sex": ["f", "m"] * 30, "age": np.arange(60) // 15}
    start = first_model(as_table(columns | {"y": rng.normal(size=60)}))
    start = start.changed(target="y", by="sex × dose", curves="parallel", cv=5)
    start = start.changed(basis="poly", degree=1, against="basis", penalty="ridge", lam=1.0)
    fits = (workspace.fit(start.changed(inputs=names)) for names in (("dose", "age"), ("age",)))
    both, one = (describe(name, Scene(fit, Look(), workspace)) for fit in fits)
    assert both.marks and (both.x.high, both.y.high) == pytest.approx((one.x.high, one.y.high))
