"""The Fit plot's views, axes and groups, by mouse."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from regviz.data.frames import as_table
from regviz.features.spec import Features
from regviz.figures.core.description import Line, Points
from regviz.gui.widgets.choices import QuietChoice, Toggle
from regviz.model.settings import Data, Settings
from regviz.project.format import load_project


def settings_of(*inputs, levels=3, **changes):
    rng, code = np.random.default_rng(1), np.arange(60) % levels
    x, z = rng.uniform(1, 9, 60), rng.normal(size=60)
    y = 20 + x + 3 * code + rng.normal(0, 0.1, 60) - 0.6 * z
    columns = {"x": x, "z": z, "g": [f"g{k}" for k in code], "k": 10 * code, "y": y}
    return Settings(Data(as_table(columns), "y"), Features(inputs)).changed(**changes)


def view(user):
    return user.window.pages.board.views["fit"]


def tool(user, name):
    view(user).title.setFocus()
    tools = (*view(user).findChildren(QuietChoice), *view(user).findChildren(Toggle))
    (found,) = (t for t in tools if t.accessibleName().startswith(name) and t.isVisible())
    return found


def axes_bar(user):
    view(user).title.setFocus()
    bar = user.window.plots.axes_bars[view(user)]
    if not bar.isVisible():
        user.click(bar.button)
    return bar


def rows_drawn(user):
    points = [m for m in user.canvas("fit").drawn.marks if isinstance(m, Points)]
    return sorted({int(row) for m in points if m.rows is not None for row in m.rows})


def test_several_inputs_show_a_curve_each_and_the_cloud_is_a_choice(launch):
    user = launch(settings_of("z", "x"))
    assert [tile.title for tile in user.canvas("fit").figure.tiles] == ["x", "z"]
    user.choose(tool(user, "What the plot shows"), "predicted")
    assert user.canvas("fit").figure.x.label == "observed y"
    user.choose(tool(user, "What the plot shows"), "along z")
    assert user.canvas("fit").figure.x.label == "z"
    user.assert_picture_is_current()


def test_rows_are_selected_in_a_small_plot(launch):
    user = launch(settings_of("z", "x"))
    canvas = user.canvas("fit")
    points = [m for m in canvas.drawn.marks if isinstance(m, Points)][1]
    i = int(points.x.argmax())
    at = canvas.pixel_of(points.x[i], points.y[i])
    user.click(canvas.viewport(), at)
    row = int(user.fit.sample.table["z"].values.argmax())
    assert user.document.look.selection.rows.tolist() == [row]
    box = [canvas.pixel_of(0.75, 0.99), canvas.pixel_of(0.995, 0.01)]
    user.drag(canvas.viewport(), box, Qt.KeyboardModifier.ShiftModifier)
    chosen, z = user.document.look.selection.rows, user.fit.sample.table["z"].values
    assert 1 < len(chosen) < 60 and z[chosen].min() > np.delete(z, chosen).max()


def test_the_small_plots_keep_their_order_through_a_drag(launch):
    rng = np.random.default_rng(0)
    a, b, c = rng.normal(size=(3, 80))
    table = as_table({"a": a, "twin": a + 0.1 * b, "c": c, "y": 0.6 * c + b})
    settings = Settings(Data(table, "y"), Features(("a", "twin", "c")))
    user, orders = launch(settings.changed(penalty="lasso", lam=1e-3)), []

    def order():
        return [tile.title for tile in user.canvas("fit").figure.tiles]

    before = order()
    user.slide("lam", 0.1, 0.9, during=lambda: orders.append(order()))
    assert before[-1] == "c" and orders == [before] * 5 and order()[0] == "c"


def test_log_axes_and_the_forecast_are_set_on_the_plot_and_saved(launch, tmp_path):
    user = launch(settings_of("x"))
    bar, canvas = axes_bar(user), user.canvas("fit")
    user.click(bar.checks["log_x"])
    user.enter(bar.reach.field, "30")
    assert canvas.figure.x.scale == "log" and canvas.box.right > np.log10(30)
    user.menu("Save Project As")
    user.pick_file(tmp_path / "a.regviz")
    look = load_project(tmp_path / "a.regviz").look
    assert (look.log_x, look.log_y, look.forecast) == (True, False, ("x", 30.0))
    groove = bar.reach.groove
    user.drag(groove, [QPoint(groove.width() // 2, 10), QPoint(groove.width() // 2 - 5, 10)])
    assert 9 < user.document.look.forecast[1] < 17
    user.drag(groove, [QPoint(groove.width() // 2, 10), QPoint(0, 10)])
    assert user.document.look.forecast is None


def test_a_point_is_dragged_on_log_axes(launch):
    user = launch(settings_of("x"))
    user.click(axes_bar(user).checks["log_x"])
    user.click(tool(user, "Drag points"))
    canvas, points = user.canvas("fit"), user.mark("fit", "data")
    i = int(points.x.argmin())
    start, end = canvas.pixel_of(points.x[i], points.y[i]), canvas.pixel_of(np.log10(5), 30)
    user.drag(canvas.viewport(), [start, end])
    ((row, cells),) = user.settings.data.moved
    assert row == points.rows[i] and dict(cells) == pytest.approx({"x": 5, "y": 30}, rel=0.02)


def test_one_click_fits_the_logs_and_a_forecast_is_still_typed_in_the_units_shown(launch):
    user = launch(settings_of("x"))
    bar, table = axes_bar(user), user.settings.data.source
    assert not bar.fit_logs.isVisible()
    for widget in (bar.checks["log_x"], bar.checks["log_y"], bar.fit_logs):
        user.click(widget)
    assert user.canvas("fit").figure.x.label == "x" and not bar.fit_logs.isVisible()
    user.enter(bar.reach.field, "100")
    line = np.polyfit(np.log10(table["x"].values), np.log10(table["y"].values), 1)
    end = user.canvas("fit").figure.marks[-1]
    assert (end.x[0], end.y[0]) == pytest.approx((2, np.polyval(line, 2)))


def test_excluded_rows_are_hidden(launch):
    user = launch(settings_of("x"))
    user.window.selection.exclude_rows(np.array([4]))
    user.settle()
    assert 4 in rows_drawn(user)
    user.click(axes_bar(user).checks["hide_excluded"])
    assert 4 not in rows_drawn(user)


def test_the_legend_shows_one_group_and_then_all(launch):
    user = launch(settings_of("x", by="g"))
    legend = view(user).legend
    for name, rows in (("g1", range(1, 60, 3)), ("g2", range(2, 60, 3)), ("g2", range(60))):
        user.click(legend, legend.place_of(name).center().toPoint())
        assert rows_drawn(user) == list(rows)
    for name in ("g0", "g1", "g2", None):
        QTest.keyClick(legend, Qt.Key.Key_Space)
        user.settle()
        assert user.document.look.group == name


def test_one_of_many_groups_is_chosen_by_its_curve_or_its_name(launch):
    user = launch(settings_of("x", levels=10, by="g", curves="parallel"))
    canvas = user.canvas("fit")
    line = next(m for m in canvas.drawn.marks if isinstance(m, Line))
    along = [
        canvas.pixel_of(
            *(1 - t) * np.array([line.x[0], line.y[0]]) + t * np.array([line.x[1], line.y[1]])
        )
        for t in np.linspace(0, 1, 20)
    ]
    user.click(canvas.viewport(), next(at for at in along if canvas.pick_at(at).group))
    assert user.document.look.group == line.describe(0) and len(rows_drawn(user)) == 6
    user.choose(tool(user, "Show one group"), "g7")
    assert rows_drawn(user) == list(range(7, 60, 10))


def test_a_point_is_added_to_the_group_that_is_shown_and_stays_in_it(launch):
    user = launch(settings_of("x", by="k"))
    canvas, legend = user.canvas("fit"), view(user).legend
    user.click(tool(user, "Drag points"))
    user.click(canvas.viewport(), canvas.pixel_of(2, 34))
    assert not user.settings.data.added and "first choose its group" in canvas.figure.hint
    user.click(legend, legend.place_of("20").center().toPoint())
    user.click(canvas.viewport(), canvas.pixel_of(2, 34))
    user.click(legend, legend.place_of("20").center().toPoint())
    user.drag(canvas.viewport(), [canvas.pixel_of(2, 34), canvas.pixel_of(3, 34)])
    (cells,) = user.settings.data.added
    assert dict(cells) == pytest.approx({"x": 3, "y": 34, "k": 20}, rel=0.03)


def test_points_of_a_formula_say_why_they_do_not_move(launch):
    user = launch(settings_of("log(x)"))
    user.click(tool(user, "Drag points"))
    figure = user.canvas("fit").figure
    assert figure.touch is None and "formula" in figure.hint
