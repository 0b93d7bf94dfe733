"""A figure of a fit whose search has not ended is drawn again when it has."""

from regviz.analysis.workspace import Workspace
from regviz.base.studies import Studies
from regviz.figures.core.scene import Look
from regviz.gui.engine.frames import FrameRequest, compute
from regviz.model.penalties.parts import Search
from regviz.workflow.examples import example


class SlowSearch(Studies):
    is_searching = True

    def follow(self, study):
        if self.is_searching and study.key[0] is Search:
            self.unfinished += 1
            return None
        return self.finish(study)


def test_a_subset_is_no_longer_called_unproven_once_its_proof_has_ended():
    settings = example("sine").changed(penalty="subset", size=1, degree=6, rule=None)
    workspace = Workspace(studies := SlowSearch())
    request = FrameRequest(settings, Look(), ("compare-errors",), False)
    first = compute(request, workspace)
    studies.is_searching = False
    names = [
        f.figures["compare-errors"].table[0].values[0]
        for f in (first, compute(request, workspace, first))
    ]
    assert ["unproven" in name for name in names] == [True, False]
