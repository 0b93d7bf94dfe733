"""The figure surface-3d, against SciPy's rotations and the geometry of a plane."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from regviz.analysis.workspace import Workspace
from regviz.data.frames import as_table
from regviz.figures.core.camera import HEIGHT, Camera
from regviz.figures.core.description import Facets, Line, Points, Texts
from regviz.figures.core.scene import Look, Scene
from regviz.figures.styling.drawing import drawn
from regviz.model.settings import Data, Settings
from tests.figures.drawn.plots import checks, numbers_in, same
from tests.figures.drawn.reference import TABLE, TABLES

ANGLES = [(35.0, 22.0), (130.0, 5.0), (250.0, 60.0)]


def rotation(azimuth, elevation):
    """Its rows point right, up, and to the viewer."""
    return Rotation.from_euler("zx", [-azimuth, elevation - 90], degrees=True).as_matrix()


def of_kind(figure, kind):
    return [mark for mark in figure.tiles[0].marks if isinstance(mark, kind)]


def in_box(values, low, high, margin):
    return (values - (low + high) / 2) / ((0.5 + margin) * (high - low))


def drawn_points(figure):
    """Return the place of each row, and whether it is faded."""
    return {
        int(row): (x, y, mark.opacity < 0.5)
        for mark in of_kind(figure, Points)
        for row, x, y in zip(mark.rows, mark.x, mark.y, strict=True)
        if np.isfinite(x)
    }


@checks("surface-3d")
@pytest.mark.parametrize("angle", ANGLES)
def test_the_surface_points_and_residuals_with_other_inputs_held(draw, angle):
    model = TABLES["ridge"]
    rows, turn = model.rows, rotation(*angle)
    figure = draw(model, input="b", second_input="a", held=(("d", 3.5),), angle=angle)

    def height(b, a):
        c, d = np.full(len(a), model.train["c"].mean()), np.full(len(a), 3.5)
        return model.fit.predict({"a": a, "b": b, "c": c, "d": d})

    feet = height(rows["b"], rows["a"])
    heads = feet + model.fit.residuals(rows)
    covered = np.append(rows["y"], heads[rows["train"] == 1])

    def picture(b, a, z):
        x, y = (in_box(v, rows[n].min(), rows[n].max(), 0.03) for v, n in ((b, "b"), (a, "a")))
        return turn[:2] @ [x, y, HEIGHT * in_box(z, covered.min(), covered.max(), 0.06)]

    points = drawn_points(figure)
    same(
        np.array([points[row][:2] for row in range(len(rows))]).T,
        picture(rows["b"], rows["a"], heads),
    )
    ends = np.concatenate([line.x + 1j * line.y for line in of_kind(figure, Line)])
    for z in (feet, heads):
        x, y = picture(rows["b"], rows["a"], z)
        assert np.nanmin(np.abs(ends - (x + 1j * y)[:, None]), axis=1).max() < 1e-9
    sides = (rows[n].min() + np.ptp(rows[n]) * np.linspace(-0.03, 1.03, 25) for n in "ba")
    b, a = (side.ravel() for side in np.meshgrid(*sides))
    inside = np.abs(in_box(height(b, a), covered.min(), covered.max(), 0.06)) < 1
    x, y = picture(b, a, height(b, a))[:, inside]
    (facets,) = of_kind(figure, Facets)
    corners = (facets.x + 1j * facets.y).ravel()
    assert inside.sum() > 500
    assert np.abs(corners - (x + 1j * y)[:, None]).min(axis=1).max() < 1e-9


@checks("surface-3d")
def test_from_above_the_rows_under_the_surface_are_faded(draw):
    model = TABLE.but(inputs=("a", "b"))
    points = drawn_points(draw(model, angle=(0.0, 90.0)))
    assert [points[row][2] for row in sorted(points)] == list(model.fit.residuals(model.rows) < 0)


@checks("surface-3d")
def test_the_numbers_on_the_axes_stand_at_their_values(draw):
    model = TABLE.but(inputs=("a", "b"))
    marks = draw(model, angle=(0.0, 0.0)).tiles[0].draw(50, 30)
    dots = next(m for m in marks if isinstance(m, Points) and m.label == "train")
    rows = model.rows[dots.rows[np.isfinite(dots.x)]]
    across = np.polyfit(rows["a"], dots.x[np.isfinite(dots.x)], 1)
    up = np.polyfit(rows["y"], dots.y[np.isfinite(dots.x)], 1)
    texts = [mark for mark in marks if isinstance(mark, Texts)]
    assert {mark.texts[0] for mark in texts if mark.ink == "truth"} == {"a", "y"}
    numbers = [(numbers_in(m.texts[0])[0], m.x[0], m.y) for m in texts if m.ink == "muted"]
    on_x = [abs(np.polyval(across, value) - x) < 1e-6 for value, x, _ in numbers]
    on_z = [0 < y - np.polyval(up, value) < 0.6 for value, _, y in numbers]
    assert sum(on_x) > 2 < sum(on_z) and all(np.logical_or(on_x, on_z))


@pytest.mark.parametrize("angle", ANGLES)
def test_a_plane_hides_the_places_whose_rays_meet_it_in_the_box(angle):
    side, normal = np.linspace(-1, 1, 25), np.array([-0.9, 0.4, 1.0])
    places = np.random.RandomState(0).uniform(-1, 1, (400, 3)) * (1, 1, HEIGHT)
    towards = rotation(*angle)[2]
    distance = -(places @ normal) / (towards @ normal)
    met = places + distance[:, None] * towards
    expected = (distance > 0) & (np.abs(met) < (1, 1, HEIGHT)).all(axis=1)
    heights = 0.9 * side - 0.4 * side[:, None]
    assert expected.any() and list(Camera(*angle).hidden(places, heights)) == list(expected)


def test_a_steep_surface_is_cut_at_the_box_and_not_flattened():
    side, turn = np.linspace(-1, 1, 25), rotation(35, 22)
    corners, _ = Camera(35, 22).facets(5 * side + 3 * side[:, None])
    x, y, z = np.moveaxis(corners, 2, 0)
    same(z, 5 * x + 3 * y)
    same((z.min(), z.max()), (-HEIGHT, HEIGHT))
    # The strip |5x + 3y| ≤ HEIGHT crosses the square from bottom to top.
    area = (x * np.roll(y, -1, axis=1) - y * np.roll(x, -1, axis=1)).sum() / 2
    same(area, 2 * 2 * HEIGHT / 5)
    nearness = corners.mean(axis=1)[:, :2] @ turn[2, :2]
    assert np.diff(nearness).min() > -2 / 24


def test_a_power_and_a_group_show_that_group_in_the_units_of_the_target():
    a, b = np.random.RandomState(1).uniform(size=(2, 40))
    group = np.array(["p", "q"] * 20)
    y = np.exp(np.where(group == "q", 2 * a - b, a))
    table = as_table({"a": a, "b": b, "g": group.tolist(), "y": y})
    settings = Settings(Data(table, "y")).changed(inputs=("a", "b"), by="g", power=0.0)
    workspace = Workspace()
    look = Look(group="q", angle=(0.0, 0.0))
    figure = drawn("surface-3d", Scene(workspace.fit(settings), look, workspace))
    points = drawn_points(figure)
    assert sorted(points) == list(range(1, 40, 2))
    heights = HEIGHT * in_box(y, y.min(), y.max(), 0.06)[1::2]
    same([points[row][1] for row in sorted(points)], heights)
    # The fit is exact, so every residual starts and ends on its point.
    ends = np.concatenate([line.y for line in of_kind(figure, Line)])
    assert np.abs(ends[np.isfinite(ends), None] - heights).min(axis=1).max() < 1e-9


@checks("surface-3d")
def test_the_exported_numbers_are_in_the_units_of_the_data(draw):
    model = TABLE.but(inputs=("a", "b"))
    series, _, a, b, y = (np.array(part.values) for part in draw(model).tiles[0].tabulate())
    fitted = series == "fitted y"
    same(y[fitted], model.fit.predict({"a": a[fitted], "b": b[fitted]}))
    same((a[~fitted], b[~fitted], y[~fitted]), [model.rows[name] for name in "aby"])
