"""Where the answer of reading back is written on the plot."""

from regviz.analysis.workspace import Workspace
from regviz.figures.catalog import describe
from regviz.figures.core.description import Labels
from regviz.figures.core.scene import Look, Scene
from regviz.workflow.examples import example


def test_the_answer_is_above_the_strip_of_rows_that_are_no():
    workspace = Workspace()
    fit = workspace.fit(example("yes-no"))
    figure = describe("fit", Scene(fit, Look(read_back=0.5), workspace))
    heights = [mark.y[0] for mark in figure.marks if isinstance(mark, Labels)]
    assert heights and min(heights) > 0
