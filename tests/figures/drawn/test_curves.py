"""Curves for each input and each group, under a power, on log axes and past the data."""

import numpy as np
import pytest
import statsmodels.api as sm

from tests.figures.drawn.plots import (
    Area,
    Image,
    Line,
    Points,
    band,
    checks,
    each,
    mark,
    marks,
    pieces,
    same,
    says,
    values,
    xy,
)
from tests.figures.drawn.reference import GROUPED, TABLES, Model, records
from tests.figures.drawn.test_diagnose import holding


def grouped_rows(n=90, levels=3, seed=3):
    """Each group has its own range of x. The last ten rows are for testing."""
    rng, code = np.random.default_rng(seed), np.arange(n) % levels
    x, z = rng.uniform(1, 4, n) + 2 * code / levels, rng.normal(size=n)
    y = np.exp(0.3 * x + np.sin(code) * (0.2 + 0.1 * x) + 0.2 * z + rng.normal(0, 0.1, n))
    names = np.array([f"g{k:03}" for k in code])
    return records(x=x, z=z, g=names, y=y, train=1 * (np.arange(n) < n - 10))


ROWS = grouped_rows()
LINE = Model(ROWS, ("x",))
NAMES = ("g000", "g001", "g002")


def in_units(tile, figure, found):
    return values(tile.x, found.x), values(figure.y, found.y)


def own_polynomial(rows, degree=1, transform=np.asarray):
    train = rows[rows["train"] == 1]
    return np.polynomial.Polynomial.fit(train["x"], transform(train["y"]), degree)


def curve_of(figure, name):
    """From the hover text, since many groups share a line."""
    (line,) = (
        m for m in marks(figure, Line, picks_group=True) if name in map(m.describe, range(len(m.x)))
    )
    own = np.array([line.describe(i) == name for i in range(len(line.x))]) & ~np.isnan(line.x)
    return values(figure.x, line.x[own]), values(figure.y, line.y[own])


def drawn_rows(plot):
    points = [m for m in marks(plot, Points) if m.rows is not None]
    return [np.concatenate([getattr(m, name) for m in points]) for name in ("rows", "x", "y")]


# A small plot for each input


@checks("effects")
@each(TABLES | {"category": GROUPED})
def test_each_input_has_its_curve_and_partial_residuals(draw, model):
    figure, fit = draw(model), model.fit
    assert sorted(tile.title for tile in figure.tiles) == sorted(model.inputs)
    for tile in figure.tiles:

        def profile(at, name=tile.title):
            return fit.predict(holding(model, len(at), **{name: at}))

        line = mark(tile, Line, "fit")
        x, y = line.x[~np.isnan(line.x)], line.y[~np.isnan(line.x)]
        same(y, profile(np.array(tile.x.names)[np.rint(x).astype(int) - 1] if tile.x.names else x))
        rows, x, y = drawn_rows(tile)
        own = model.rows[rows][tile.title]
        assert sorted(rows) == list(range(len(model.rows)))
        same(y, profile(own) + fit.residuals(model.rows[rows]))
        if tile.x.names:
            assert np.array(tile.x.names)[np.rint(x).astype(int) - 1].tolist() == own.tolist()
        else:
            same(x, own)
        assert figure.y.low < y.min() and y.max() < figure.y.high


@checks("effects")
@pytest.mark.parametrize(("penalty", "lam"), [("none", 0.0), ("ridge", 1e-3), ("lasso", 1e-4)])
def test_inputs_that_repeat_each_other_are_not_the_strongest(draw, penalty, lam):
    a, b, c, noise, gap = np.random.default_rng(0).normal(size=(5, 80))
    columns = {"a": a, "twin": a + 0.01 * gap, "b": b, "c": c}
    y = 5 * a + b + 2 * c + noise
    rows = records(**columns, y=y, train=np.ones(80, int))

    def rss_without(name):
        others = np.column_stack([x for other, x in columns.items() if other != name])
        return sm.OLS(y, sm.add_constant(others)).fit().ssr

    figure = draw(Model(rows, tuple(columns), penalty=penalty, lam=lam))
    assert [tile.title for tile in figure.tiles] == sorted(columns, key=rss_without, reverse=True)


@checks("effects")
def test_least_squares_has_confidence_bands_unasked(draw):
    train = LINE.train
    peer = sm.OLS(train["y"], np.c_[np.ones(len(train)), train["x"], train["z"]]).fit()
    tile = draw(LINE.but(inputs=("x", "z"))).tiles[0]
    area = mark(tile, Area, label="confidence")
    x = area.x[: len(area.x) // 2]
    low, high = peer.get_prediction(np.c_[1 + 0 * x, x, 0 * x + train["z"].mean()]).conf_int().T
    same(area.y, np.append(low, high[::-1]))


@checks("effects")
def test_of_many_inputs_those_that_the_lasso_keeps_are_drawn(draw):
    rng = np.random.default_rng(0)
    columns = {f"v{j}": rng.normal(size=60) for j in range(400)}
    y = 2 * columns["v300"] - 5 * columns["v7"] + rng.normal(0, 0.1, 60)
    rows = records(**columns, y=y, train=np.ones(60, int))
    figure = draw(Model(rows, tuple(columns), penalty="lasso", lam=60.0))
    assert [tile.title for tile in figure.tiles[:2]] == ["v7", "v300"]
    assert "6 strongest of 400" in figure.remark
    assert all(np.ptp(mark(tile, Line, "fit").y) == 0 for tile in figure.tiles[2:])


@checks("effects")
def test_a_pinned_fit_has_its_curve_on_each_small_plot(draw):
    pin = TABLES["ridge"]
    for tile in draw(TABLES["none"], pins=[pin]).tiles:
        line = mark(tile, Line, "other")
        same(line.y, pin.fit.predict(holding(pin, len(line.x), **{tile.title: line.x})))


@checks("effects")
def test_of_many_rows_a_sample_is_drawn_and_counted(draw):
    figure = draw(Model(grouped_rows(9000), ("x", "z")))
    assert f"{len(drawn_rows(figure.tiles[0])[0]):,} of 9,000 rows" in figure.remark


@checks("effects")
def test_each_input_has_a_curve_for_each_group(draw):
    figure = draw(LINE.but(inputs=("x", "z")), by="g")
    assert [tile.title for tile in figure.tiles] == ["x", "z"]
    for name in NAMES:
        own = LINE.train[LINE.train["g"] == name]
        b = np.linalg.lstsq(np.c_[np.ones(len(own)), own["x"], own["z"]], own["y"])[0]
        ((z, y),) = pieces(
            *in_units(figure.tiles[1], figure, mark(figure.tiles[1], Line, label=name))
        )
        same(y, b[0] + b[1] * LINE.train["x"].mean() + b[2] * z)


# Log axes


@checks("fit")
def test_log_axes_move_the_picture_and_count_what_they_cannot_show(draw):
    rows = ROWS.copy()
    rows["x"][[2, 5]], rows["y"][7] = (0, -1), -3
    figure = draw(LINE.but(rows=rows), log_x=True, log_y=True)
    assert figure.x.scale == figure.y.scale == "log"
    shown, x, y = drawn_rows(figure)
    assert set(range(len(rows))) - set(shown) == {2, 5, 7}
    same((10**x, 10**y), (rows["x"][shown], rows["y"][shown]))
    assert figure.box.contains(x, y).all() and "3 rows not drawn" in figure.remark
    for x, y in pieces(*xy(figure, Line, "fit")):
        same(y, own_polynomial(rows)(x))


@checks("fit")
@pytest.mark.parametrize("function", ["log", "log2", "log10"])
def test_on_a_log_axis_the_log_of_a_column_is_drawn_as_that_column(draw, function):
    figure = draw(LINE.but(inputs=(f"{function}(x)",)), power=0.0, log_x=True, log_y=True)
    assert (figure.x.label, figure.y.label) == ("x", "y")
    shown, x, y = drawn_rows(figure)
    same((10**x, 10**y), (ROWS["x"][shown], ROWS["y"][shown]))
    slope, intercept = np.polyfit(np.log(LINE.train["x"]), np.log(LINE.train["y"]), 1)
    x, y = xy(figure, Line, "fit")
    same(y, np.exp(intercept) * x**slope)


# A forecast


@checks("fit")
def test_a_forecast_marks_what_is_beyond_the_data_and_has_its_bands_there(draw):
    figure = draw(LINE, forecast=("x", 9.0))
    ols = sm.OLS(LINE.train["y"], sm.add_constant(LINE.train["x"])).fit()
    same(mark(figure, Area, label="beyond").x[[0, -1]], [ROWS["x"].max(), figure.x.high])
    x, low, high = band(figure, "prediction")
    assert ROWS["x"].max() < x.min() < x.max() == figure.x.high > 9
    same((low, high), ols.get_prediction(sm.add_constant(x)).conf_int(obs=True).T)
    assert high.max() < figure.y.high
    same(xy(figure, Points, "truth"), ([9.0], [ols.params @ [1, 9]]))
    says(mark(figure, Points, "truth").label, ols.params @ [1, 9], 4)


@checks("fit")
def test_a_wild_forecast_does_not_flatten_the_data(draw):
    figure = draw(LINE.but(basis="poly", degree=12), forecast=("x", 12.0))
    assert "do not trust" in figure.remark
    assert figure.y.high - figure.y.low < 20 * np.ptp(ROWS["y"])


@checks("fit")
def test_a_forecast_along_another_input_is_passed_over(draw):
    assert draw(LINE, forecast=("z", 9.0)).box == draw(LINE).box


# Which rows


@checks("fit")
def test_filtered_rows_are_never_drawn_and_excluded_ones_can_be_hidden(draw):
    gone = [int(np.flatnonzero(ROWS["z"] > 0)[0]), int(np.flatnonzero(ROWS["z"] < 0)[0])]
    figure = draw(LINE, where="z > 0", excluded=sorted(gone))
    assert sorted(drawn_rows(figure)[0]) == np.flatnonzero(ROWS["z"] > 0).tolist()
    assert mark(figure, Points, label="excluded").rows.tolist() == gone[:1]
    hidden = draw(LINE, where="z > 0", excluded=sorted(gone), hide_excluded=True)
    assert gone[0] not in drawn_rows(hidden)[0]


# Groups


@checks("fit")
@pytest.mark.parametrize("levels", [3, 12])
@pytest.mark.parametrize("degree", [1, 3])
def test_separate_curves_are_those_of_each_group_alone(draw, levels, degree):
    rows = grouped_rows(190, levels)
    figure = draw(Model(rows, ("x",), "poly", degree), by="g")
    for name in np.unique(rows["g"]):
        own, (x, y) = rows[rows["g"] == name], curve_of(figure, name)
        same(y, own_polynomial(own, degree)(x))
        same(x[[0, -1]], [own["x"].min(), own["x"].max()])
    shown, x, y = drawn_rows(figure)
    same((x, y), (rows["x"][shown], rows["y"][shown]))
    assert len(shown) == len(rows)


@checks("fit")
def test_groups_differ_in_colour_and_shape_even_under_one_curve(draw):
    figure = draw(LINE, by="g", curves="same")
    x, y = xy(figure, Line)
    same(y, own_polynomial(ROWS)(x))
    points = [mark(figure, Points, label=name) for name in NAMES]
    assert len({p.ink for p in points}) == len({p.shape for p in points}) == 3
    assert [set(ROWS["g"][p.rows]) for p in points] == [{name} for name in NAMES]
    assert all(p.hollow for p in marks(figure, Points, label="test"))


@checks("fit")
def test_one_group_is_shown_on_the_same_axes(draw):
    figure = draw(LINE, by="g", group="g001")
    own = np.flatnonzero(ROWS["g"] == "g001").tolist()
    assert sorted(drawn_rows(figure)[0]) == figure.rows_in(figure.box).tolist() == own
    assert [line.label for line in marks(figure, Line)] == ["g001"]
    assert figure.box == draw(LINE, by="g").box and figure.hidden == {"g000", "g002"}


@checks("fit")
def test_adjusted_points_and_parallel_curves_and_their_bands(draw):
    figure = draw(LINE, by="g", curves="parallel", adjust=("z",), overlay="bands")

    def terms(x, g, z):
        return np.column_stack(np.broadcast_arrays(1, x, g == "g001", g == "g002", z)).astype(float)

    train, mean = LINE.train, LINE.train["z"].mean()
    ols = sm.OLS(train["y"], terms(train["x"], train["g"], train["z"])).fit()
    shown, _, y = drawn_rows(figure)
    same(y, ROWS["y"][shown] - ols.params[-1] * (ROWS["z"][shown] - mean))
    says(figure.remark, mean)
    for name in NAMES:
        x, y = curve_of(figure, name)
        same(y, ols.predict(terms(x, name, mean)))
        area = mark(figure, Area, mark(figure, Line, label=name).ink)
        half = len(area.x) // 2
        ends = ols.get_prediction(terms(area.x[:half], name, mean)).conf_int().T
        same((area.y[:half], area.y[half:][::-1]), ends)


def pooled_lines(rows, lam):
    """The shared line and each group's, from the penalised normal equations."""
    train = rows[rows["train"] == 1]
    names, centre, sd = np.unique(train["g"]), train["x"].mean(), train["x"].std()

    def terms(x, g):
        u, own = (x - centre) / sd, np.broadcast_to(g, len(x))[:, None] == names
        return np.c_[np.ones(len(x)), u, own, own * u[:, None]]

    A = terms(train["x"], train["g"])
    b = np.linalg.solve(A.T @ A + lam * np.diag([0, 0, *[1] * 2 * len(names)]), A.T @ train["y"])
    return lambda x, g: terms(x, g) @ b


@checks("fit")
@pytest.mark.parametrize("levels", [3, 27])
def test_pooled_curves_move_to_the_shared_curve(draw, levels):
    rows, gaps = grouped_rows(145, levels), []
    for lam in (0.1, 3.0, 1e4):
        figure = draw(Model(rows, ("x",), penalty="pooling", lam=lam), by="g")
        predict = pooled_lines(rows, lam)
        ((x, shared),) = pieces(*xy(figure, Line, "fit"))
        same(shared, predict(x, "none"))
        for name in np.unique(rows["g"]):
            x, y = curve_of(figure, name)
            same(y, predict(x, name))
        gaps.append(np.abs(y - predict(x, "none")).max())
    assert gaps == sorted(gaps, reverse=True)


@checks("fit")
def test_each_group_has_a_small_plot_with_its_pooled_and_its_own_line(draw):
    rows = grouped_rows(145, 9)
    figure = draw(Model(rows, ("x",), penalty="pooling", lam=3.0), by="g", fit_view="groups")
    assert sorted(tile.title for tile in figure.tiles) == np.unique(rows["g"]).tolist()
    for tile in figure.tiles:
        own = np.flatnonzero(rows["g"] == tile.title)
        assert sorted(drawn_rows(tile)[0]) == own.tolist()
        ((x, y),) = pieces(*in_units(tile, figure, mark(tile, Line, picks_group=True)))
        same(y, pooled_lines(rows, 3.0)(x, tile.title))
        ((x, y),) = pieces(*in_units(tile, figure, mark(tile, Line, label="no pooling")))
        same(y, own_polynomial(rows[own])(x))


@checks("fit")
def test_a_density_of_groups_counts_every_row_once(draw):
    images = marks(draw(Model(grouped_rows(9000), ("x",)), by="g"), Image)
    assert len({image.ink for image in images}) == 3
    assert sum(image.numbers[~np.isnan(image.values)].sum() for image in images) == 9000


@checks("fit")
def test_a_pin_keeps_its_own_curves_for_the_groups(draw):
    figure = draw(LINE.but(basis="poly", degree=3), by="g", pins=[LINE])
    for (x, y), name in zip(pieces(*xy(figure, Line, "other")), NAMES, strict=True):
        same(y, own_polynomial(ROWS[ROWS["g"] == name])(x))


@checks("surface")
def test_a_surface_is_of_one_group_in_the_units_of_the_target(draw):
    figure = draw(LINE.but(inputs=("x", "z")), by="g", group="g002", power=0.0)
    own = LINE.train[LINE.train["g"] == "g002"]
    b = np.linalg.lstsq(np.c_[np.ones(len(own)), own["x"], own["z"]], np.log(own["y"]))[0]
    same(mark(figure, Image).numbers[0, 0], np.exp(b @ [1, figure.x.low, figure.y.low]))
    assert set(ROWS["g"][drawn_rows(figure)[0]]) == {"g002"} and "g = g002" in figure.remark


@checks("fan")
def test_the_pictures_of_theory_are_of_one_group_in_the_units_of_the_fit(draw):
    figure, own = draw(LINE, by="g", group="g001", power=0.0), ROWS[ROWS["g"] == "g001"]
    x, y = xy(figure, Line, "fit")
    same(y, own_polynomial(own, 1, np.log)(x))
    same(np.sort(drawn_rows(figure)[2]), np.sort(np.log(own["y"])))
    assert figure.y.label == "log(y)"


# A power


@checks("fit")
@pytest.mark.parametrize("power", [0.0, 0.5, -0.5])
def test_under_a_power_all_is_in_the_units_of_the_target(draw, power):
    figure, train = draw(LINE, power=power, overlay="bands"), LINE.train

    def back(t):
        return np.maximum(power * t + 1, 0) ** (1 / power) if power else np.exp(t)

    target = (train["y"] ** power - 1) / power if power else np.log(train["y"])
    ols = sm.OLS(target, sm.add_constant(train["x"])).fit()
    x, y = xy(figure, Line, "fit")
    same(y, back(ols.predict(sm.add_constant(x))))
    x, low, high = band(figure, "prediction")
    same((low, high), back(ols.get_prediction(sm.add_constant(x)).conf_int(obs=True).T))
    shown, _, y = drawn_rows(figure)
    same(y, ROWS["y"][shown])
    assert "medians" in figure.remark and figure.box == draw(LINE).box


@checks("predicted")
def test_predicted_against_observed_under_a_power(draw):
    figure, train = draw(LINE.but(inputs=("x", "z")), power=0.0), LINE.train
    b = np.linalg.lstsq(np.c_[np.ones(len(train)), train["x"], train["z"]], np.log(train["y"]))[0]
    shown, x, y = drawn_rows(figure)
    same((x, y), (ROWS["y"][shown], np.exp(b[0] + b[1] * ROWS["x"] + b[2] * ROWS["z"])[shown]))


@checks("profile")
def test_a_profile_says_when_a_held_input_is_made_of_the_same_column(draw):
    assert "share a column" in draw(LINE.but(inputs=("x", "x^2"))).remark
