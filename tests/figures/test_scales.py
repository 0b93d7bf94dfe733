"""Levels and logarithms on the axes of curves and of small plots."""

import numpy as np
import polars as pl
import pytest

from regviz.analysis.workspace import Workspace
from regviz.data.frames import as_table
from regviz.figures.core.camera import Camera
from regviz.figures.core.description import Entries, Line, Points
from regviz.figures.core.scene import Look, Scene
from regviz.figures.core.styles import AxisStyle, PlotStyle
from regviz.figures.layout.tables import columns_within
from regviz.figures.styling.drawing import drawn, restyled
from regviz.model.settings import Data, Settings

RANGES = ("<5", "5-39", "40-79", "80-119", "120+")


def draw(name, columns, look=None, **model):
    workspace = Workspace()
    fit = workspace.fit(Settings(Data(as_table(columns), "y")).changed(**model))
    return drawn(name, Scene(fit, look or Look(), workspace))


@pytest.mark.parametrize("reference", [(), ("dose=80-119",)])
def test_ranges_stand_in_the_order_of_their_numbers(reference):
    rank = np.tile(np.arange(5), 4)
    columns = {"dose": [RANGES[k] for k in rank], "y": 1.0 + rank}
    figure = draw("fit", columns, inputs=("dose",), reference=reference)
    assert figure.x.names == RANGES
    rows = next(m for m in figure.marks if isinstance(m, Points) and m.rows is not None)
    line = next(m for m in figure.marks if isinstance(m, Line) and m.label == "fit")
    for mark in (rows, line):
        known = ~np.isnan(mark.y)
        assert np.round(mark.x[known]) == pytest.approx(mark.y[known])


def test_a_declared_order_of_levels_stays():
    doses = ["500 mg", "1 g", "2 g"]
    frame = pl.DataFrame({"dose": pl.Series(doses * 3, dtype=pl.Enum(doses)), "y": np.arange(9.0)})
    assert draw("fit", frame, inputs=("dose",)).x.names == tuple(doses)


def test_a_small_plot_that_shows_a_logged_input_in_its_own_units_has_its_name():
    x, z = np.geomspace(100, 5000, 30), 1.0 + np.arange(30) % 7
    columns, look = {"x": x, "z": z, "y": np.log(x) + np.sin(z)}, Look(log_x=True)
    tiles = draw("effects", columns, look, inputs=("log(x)", "z")).tiles
    assert {tile.title for tile in tiles} == {"x", "z"}
    assert 5000 < max(10**tile.x.high for tile in tiles) < 8000


def test_pinned_fits_of_positive_rows_get_plain_log_axes():
    x, log = np.geomspace(10, 1400, 18), AxisStyle(scale="log")
    look = restyled(Look(), "pinned-panels", PlotStyle(x=log, y=log))
    figure = draw("pinned-panels", {"x": x, "y": 5 * x}, look, inputs=("x",), basis="poly")
    assert (figure.tiles[0].x.scale, figure.y.scale) == ("log", "log")
    assert 5 < 10 ** figure.tiles[0].x.low < 10


def test_no_table_shows_half_of_an_interval():
    ends = [Entries(title, np.zeros(1), optional=6) for title in ("2.5%", "97.5%")]
    columns = [Entries("term", ["x"]), *ends]
    assert [columns_within(columns, [1] * 3, room) for room in (2, 3)] == [[0], [0, 1, 2]]


def test_rounding_does_not_hide_a_point_that_lies_on_the_surface():
    places = np.array([[0.1, 0.2, error] for error in (-1e-14, 0.0, 1e-14, -0.1)])
    assert Camera(35.0, 22.0).hidden(places, np.zeros((5, 5))).tolist() == [False] * 3 + [True]
