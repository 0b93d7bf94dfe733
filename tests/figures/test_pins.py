"""The names of pinned fits, and what the Compare page keeps back while the truth is hidden."""

import numpy as np
import pytest

import regviz
from regviz.analysis.comparison import with_four_degrees
from regviz.analysis.workspace import Workspace
from regviz.figures.catalog import describe
from regviz.figures.core.description import Heading
from regviz.figures.core.scene import Look, Scene
from regviz.figures.parts.pins import names_apart
from regviz.figures.topics import TOPICS
from regviz.workflow.examples import example

SINE, PAIR = example("sine"), example("two-inputs")
RIDGE = "Ridge, λ = 0.03"


@pytest.mark.parametrize(
    ("base", "change", "names"),
    [
        (SINE, {"degree": 3}, ["degree 3", "degree 9"]),
        (SINE, {"penalty": "none"}, ["Least squares", RIDGE]),
        (SINE, {"lam": 2.0}, ["Ridge, λ = 2", RIDGE]),
        (SINE, {"basis": "legendre"}, ["Legendre", "Polynomial"]),
        (SINE, {"basis": "rbf"}, ["Gaussian RBF, 8 centres", "Polynomial, degree 9"]),
        (SINE, {"n": 100}, ["n = 100", "n = 30"]),
        (SINE, {"where": "x < 0.5"}, ["where x < 0.5", "all rows"]),
        (SINE, {"terms": ("sin(x)",)}, ["with sin(x)", "without sin(x)"]),
        (PAIR, {"inputs": ("x1",)}, ["without x2", "with x2"]),
        (SINE, {"split_seed": 1}, [f"{RIDGE}, degree 9 (earlier data)", f"{RIDGE}, degree 9"]),
        (SINE, {}, [f"{RIDGE}, degree 9"] * 2),
    ],
)
def test_a_name_says_what_sets_its_fit_apart(base, change, names):
    assert names_apart([base.changed(**change), base]) == names


def test_what_most_fits_share_is_left_out():
    names = names_apart([*with_four_degrees(SINE), SINE])
    assert names == ["degree 0", "degree 1", "degree 3", "degree 9", f"{RIDGE}, degree 9"]


def test_fits_that_differ_in_something_without_words_are_numbered():
    first, second = names_apart([SINE.changed(unpenalized=(term,)) for term in ("x", "x^2")])
    assert second == f"{first} (2)"


def described(name, settings, hidden):
    workspace = Workspace()
    return describe(name, Scene(workspace.fit(settings), Look(hide_truth=hidden), workspace))


@pytest.mark.parametrize("hidden", [False, True])
def test_pinned_fits_show_the_truth_and_the_test_error_only_if_they_may(hidden):
    settings = example("sparse-polynomial").changed(penalty="ridge", raw_inputs=True)
    settings = settings.changed(pins=(settings.changed(degree=5),))
    stems, table, panels = (
        described(name, settings, hidden) for name in ("compare", "compare-errors", "pinned-panels")
    )
    words = " ".join(line for m in stems.marks if isinstance(m, Heading) for line in m.lines)
    shown = {
        "test" in words,
        "true" in words,
        "test" in [column.title for column in table.table],
        *("truth" in [mark.label for mark in figure.legend] for figure in (stems, panels)),
    }
    assert shown == {not hidden}


def test_a_pin_of_measurements_is_not_drawn_on_the_axis_of_a_yes_or_no():
    x = np.linspace(0, 1, 20)
    pin, current = (
        regviz.fit({"x": x, "y": y}, "y")._fit.settings
        for y in (50 * x + np.sin(9 * x), np.arange(20) % 2)
    )
    figure = described("pinned-panels", current.changed(pins=(pin,)), hidden=False)
    assert len(figure.tiles) == 1 and "1 pin of other columns not drawn" in figure.remark


@pytest.mark.parametrize("name", ["bias-variance", "learning", "double-descent"])
def test_a_plot_of_the_test_error_offers_to_reveal_it(name):
    figure = described(name, SINE, hidden=True)
    assert not figure.marks and figure.remedy.changes == {"hide_truth": False}


@pytest.mark.parametrize("data", ["sine", "interaction"])
def test_no_plot_of_these_pages_names_a_hidden_truth_or_its_test_rows(data):
    workspace = Workspace()
    scene = Scene(workspace.fit(example(data).changed(n=9)), Look(hide_truth=True), workspace)
    topics = (topic for topic in TOPICS.values() if topic.page != "Explore")
    for name in {name for topic in topics for name in topic.plots}:
        labels = {mark.label for mark in describe(name, scene).legend}
        assert not labels & {"truth", "test"}, name


def test_the_fan_does_not_draw_from_a_hidden_truth():
    assert described("fan", SINE, hidden=True).title == "Fits to bootstrap samples"


def test_the_surface_leaves_out_a_generators_test_rows():
    figure = described("surface", example("interaction"), hidden=False)
    rows = [len(mark.rows) for mark in figure.marks if getattr(mark, "rows", None) is not None]
    assert rows == [120]
