from regviz.figures.topics import offer_plots
from regviz.workflow.edits import edited
from regviz.workflow.examples import example


def test_an_edit_does_not_compare_each_of_many_inputs_with_every_other():
    comparisons = []

    class Name(str):
        __hash__ = str.__hash__

        def __eq__(self, other):
            comparisons.append(None)
            return str.__eq__(self, other)

    count = 1000
    wide = edited(example("sparse-recovery"), {"p": count})
    names = tuple(map(Name, wide.features.inputs))
    after = edited(wide.changed(inputs=names, adjust=names[1:]), {"model": "decay"})
    offer_plots(after)
    assert len(after.features.adjust) == count - 1
    assert len(comparisons) < 100 * count
