import gc
import weakref

import numpy as np

from regviz.analysis.workspace import Workspace
from regviz.figures.catalog import PLOTS, describe
from regviz.figures.core.cache import MOST_BYTES, cached
from regviz.figures.core.description import Line
from regviz.figures.core.scene import Look, Scene
from regviz.workflow.examples import example


class Owner:
    def __init__(self):
        self.made = []

    def get(self, key, value):
        return cached(self, key, lambda: self.made.append(key) or value)


def test_arrays_and_marks_are_bounded_in_bytes():
    owner, sixth = Owner(), np.broadcast_to(0.0, MOST_BYTES // 48)
    for step in range(25):
        owner.get(step, [Line(sixth, sixth, ink="fit")])
    owner.made.clear()
    for step in (24, 23, 22, 21, 20):
        owner.get(step, None)
    assert owner.made == [20]


def test_one_array_over_the_limit_is_kept_beside_small_ones():
    owner = Owner()
    for size in (1, 10 * MOST_BYTES, 2) * 2:
        owner.get(size, np.broadcast_to(0.0, size))
    assert len(owner.made) == 3


def test_the_cache_keeps_neither_a_model_nor_its_table_alive():
    workspace = Workspace()
    fit = workspace.fit(example("sine").changed(n=12, degree=14))
    for name in PLOTS:
        describe(name, Scene(fit, Look(), workspace))
    watched = [weakref.ref(part) for part in (fit.sample, fit.sample.table, fit.reduced, fit.path)]
    del workspace, fit
    gc.collect()
    Owner().get("another entry", None)
    assert [ref() for ref in watched] == [None] * 4
