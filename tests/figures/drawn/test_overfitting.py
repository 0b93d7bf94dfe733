"""What the Fit plot shows of one term, and of a model that overfits many inputs."""

import numpy as np

from regviz.analysis.workspace import Workspace
from regviz.data.frames import as_table
from regviz.figures.core.scene import Look, Scene
from regviz.figures.styling.drawing import drawn
from regviz.model.settings import Data, Settings
from tests.figures.drawn.plots import Bars, Line, checks, each, same
from tests.figures.drawn.reference import CURVES, GROUPED, TABLES, Model, records, wide_rows

_WIDE = wide_rows(24, 30)
WIDE = Model(
    records(**{name: _WIDE[name] for name in _WIDE.dtype.names}, fold=np.arange(24.0) % 4),
    tuple(f"x{j}" for j in range(1, 31)),
    penalty="ridge",
    lam=0.37,
)


def lit(figure, term, kind):
    return next(mark for mark in figure.light(term).marks if isinstance(mark, kind))


@checks("fit")
@each(CURVES)
def test_a_lit_term_is_the_curve_of_that_term_alone(draw, model):
    figure = draw(model)
    for term in range(model.degree):
        alone = model.fit.with_beta(model.fit.beta * (np.arange(model.degree) == term))
        line = lit(figure, term, Line)
        same(line.y, alone.curve(line.x), rtol=1e-6)
    chosen = next(mark for mark in draw(model, term="x").marks if mark.ink == "selected")
    same(chosen.y[:-2], lit(figure, 0, Line).y)


@checks("fit")
def test_a_lit_term_lights_the_small_plot_of_its_input(draw):
    figure = draw(TABLES["ridge"])
    assert [tile.input for tile in figure.light(1).tiles if tile.marks] == ["b"]


@checks("fit")
def test_a_lit_term_of_one_group_lights_the_curve_of_that_group(draw):
    figure = draw(GROUPED.but(inputs=("a",)), by="group")
    # The terms are a, then the offsets of q and r, then their slopes.
    for term, group in enumerate("qrqr", 1):
        own = next(m for m in figure.marks if isinstance(m, Line) and m.label == group)
        np.testing.assert_array_equal(lit(figure, term, Line).y, own.y)


@checks("fit")
def test_many_inputs_open_on_their_predictions_and_those_of_cross_validation(draw):
    figure, rows = draw(WIDE, folds="fold"), WIDE.rows
    expected = np.empty(len(rows))
    for fold in range(4):
        tested = rows["fold"] == fold
        expected[tested] = WIDE.refit(rows[~tested]).predict(rows[tested])
    marks = {mark.label: mark for mark in figure.marks}
    same((marks["held out in CV"].x, marks["held out in CV"].y), (rows["y"], expected))
    same(marks["train"].y, WIDE.fit.predict(rows))
    strokes = lit(figure, 2, Bars)
    same(strokes.high - strokes.low, WIDE.fit.beta[2] * WIDE.fit.Z[:, 2])


def test_predictions_in_a_drag_are_between_the_exact_ones_on_either_side():
    table = as_table({name: WIDE.rows[name] for name in (*WIDE.inputs, "y")})
    settings = Settings(Data(table, "y", cv=4)).changed(inputs=WIDE.inputs, penalty="lasso")
    workspace = Workspace()

    def predictions(lam, dragging):
        fit = workspace.fit(settings.changed(lam=float(lam)))
        figure = drawn("fit", Scene(fit, Look(), workspace, on_screen=True, dragging=dragging))
        return next(mark.y for mark in figure.marks if mark.label == "held out in CV")

    path = workspace.fit(settings.changed(lam=3.0)).path
    lams = path.grid(path.extent(3.0))
    below, above = lams[lams < 3].max(), lams[lams >= 3].min()
    expected = 0.25 * predictions(below, False) + 0.75 * predictions(above, False)
    same(predictions(0.25 * below + 0.75 * above, True), expected)


def test_a_wild_curve_leaves_the_small_plots_and_does_not_flatten_them():
    a, noise, y = np.random.RandomState(0).standard_normal((3, 40))
    table = as_table({"a": a, "b": a + 1e-3 * noise, "y": y + noise})
    workspace = Workspace()
    fit = workspace.fit(Settings(Data(table, "y")).changed(inputs=("a", "b")))
    figure = drawn("fit", Scene(fit, Look(), workspace))
    assert figure.y.high - figure.y.low < 3 * np.ptp(y + noise)
    assert "points far off the plots" in figure.remark
