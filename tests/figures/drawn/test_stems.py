"""The rule of the stems' axis, its yardstick, and stems that lie on their side."""

import numpy as np
import pytest

from regviz.analysis.workspace import Workspace
from regviz.data.frames import as_table
from regviz.export.tables.numbers import figure_rows
from regviz.figures.core.scene import Look, Scene
from regviz.figures.core.styles import AxisStyle, PlotStyle
from regviz.figures.layout.folding import folded
from regviz.figures.styling.drawing import drawn
from regviz.model.settings import Data, Settings
from tests.figures.drawn.outputs import exported_page
from tests.figures.drawn.plots import Area, Labels, Points, mark, marks, same, values

NAMES = ("displacement", "horsepower", "weight of the car", "acceleration", "model year")


def columns_of(seed, rows=60):
    """Inputs and a target whose units differ by many powers of ten."""
    rng = np.random.default_rng(seed)
    u = rng.uniform(size=(len(NAMES), rows))
    columns = dict(zip(NAMES, u * 10.0 ** rng.integers(-3, 5, (len(NAMES), 1)), strict=True))
    y = np.sin(6 * u[0]) + u[1] - 2 * u[2] * u[3] + 0.3 * rng.standard_normal(rows)
    return columns | {"y": y * 10.0 ** rng.integers(-6, 7), "site": list("abcde") * (rows // 5)}


CARS = columns_of(0)
CUBIC = {"inputs": NAMES, "basis": "poly", "degree": 3}
SPARSE = CUBIC | {"penalty": "lasso", "lam": 8 * np.std(CARS["y"])}
CURVE = {"inputs": NAMES[:1], "basis": "poly"}


def draw(columns, model, name="coefficients", **look):
    workspace = Workspace()
    settings = Settings(Data(as_table(columns), "y")).changed(**model)
    fit = workspace.fit(settings)
    return drawn(name, Scene(fit, Look(**look), workspace)), fit


def along_stems(figure):
    """The axis of β, and the name of the marks' coordinate along it."""
    return (figure.y, "y") if figure.sideways is None else (figure.x, "x")


def drawn_coefficients(figure):
    axis, side = along_stems(figure)
    heads = [own for own in marks(figure, Points) if own.terms is not None]
    order = np.argsort(np.concatenate([own.terms for own in heads]))
    return values(axis, np.concatenate([getattr(own, side) for own in heads])[order])


def fill(figure):
    axis, _ = along_stems(figure)
    assert axis.low == -axis.high
    return np.abs(axis.place(drawn_coefficients(figure))).max() / axis.high


def styled(**axes):
    return {"styles": (("coefficients", PlotStyle(**axes)),)}


@pytest.mark.parametrize("seed", range(8))
def test_every_stem_is_inside_and_the_largest_fills_a_third_of_its_half(seed):
    columns, rng = columns_of(seed), np.random.default_rng(seed)
    sd, degree = np.std(columns["y"]), int(rng.integers(1, 27))
    curve = CURVE | {"degree": degree}
    models = [
        curve,
        curve | {"penalty": "ridge", "lam": 10.0 ** rng.uniform(-8, 8)},
        curve | {"penalty": "ridge", "lam": 1.0, "standardize": False},
        curve | {"penalty": "lasso", "lam": sd * 10.0 ** rng.uniform(-2, 1)},
        CUBIC,
        CUBIC | {"penalty": "lasso", "lam": sd * 10.0 ** rng.uniform(-1, 1), "refit": seed < 4},
        {"inputs": NAMES[:1], "basis": "spline", "count": degree},
        {
            "inputs": NAMES[:1],
            "by": "site",
            "penalty": "pooling",
            "lam": 10.0 ** rng.uniform(-2, 4),
        },
    ]
    for model in models:
        for original in (False, True):
            for scale in (None, "linear")[: 1 + (model is curve)]:
                look = styled(y=AxisStyle(scale=scale)) | {"original_units": original}
                figure, fit = draw(columns, model, **look)
                beta = fit.original_unrefined[1:] if original else fit.scaled_coefficients
                same(drawn_coefficients(figure), beta, atol=0)
                assert 1 / 3 <= fill(figure) < 0.95, (model, original)
                axis, _ = along_stems(figure)
                ticks = axis.ticks(axis.low, axis.high, 9, figure.sideways is not None).marks
                assert len(ticks) >= 3


def test_growth_is_drawn_as_growth_and_the_axis_never_leaps():
    model = CURVE | {"degree": 16, "penalty": "ridge"}
    figures = [draw(CARS, model | {"lam": lam})[0] for lam in np.geomspace(1e3, 1e-12, 60)]
    sizes = [np.abs(drawn_coefficients(figure)).max() for figure in figures]
    order = np.argsort(sizes)
    fills, halves = np.array([(fill(f), f.y.high) for f in figures])[order].T
    assert (np.diff(fills) > -1e-12).all() and fills[-1] > fills[0] + 0.3
    assert (np.diff(halves) >= 0).all()
    assert (np.diff(np.log(halves)) <= np.diff(np.log(np.sort(sizes))) + 1e-9).all()
    assert len({figure.y.knee for figure in figures}) == 1


def test_the_band_is_two_sds_of_the_target():
    figure, _ = draw(CARS, CURVE | {"degree": 9})
    same(np.abs(values(figure.y, mark(figure, Area).y)), 2 * np.std(CARS["y"]))


def test_in_original_units_each_term_has_its_own_band():
    figure, _ = draw(CARS, CURVE | {"degree": 5}, original_units=True, by_size=True)
    band, x = mark(figure, Area), CARS[NAMES[0]]
    top = band.y > 0
    heights = values(figure.y, np.interp(np.arange(1, 6), band.x[top], band.y[top]))
    powers = 1 + np.argsort(-np.abs(drawn_coefficients(figure)))
    same(heights, [2 * np.std(CARS["y"]) / np.std(x**k) for k in powers], atol=0)


@pytest.mark.parametrize("model", [CURVE, CUBIC], ids=["upright", "sideways"])
@pytest.mark.parametrize("original", [False, True])
def test_a_constant_target_has_an_axis_and_no_band(model, original):
    figure, _ = draw(CARS | {"y": np.zeros(60)}, model, original_units=original)
    axis, _ = along_stems(figure)
    assert axis.low < 0 < axis.high and not marks(figure, Area)


def test_the_survivors_of_a_sparse_curve_are_named_at_their_tips():
    columns = {"x": CARS[NAMES[0]], "y": CARS["y"]}
    model = CURVE | {"inputs": ("x",), "degree": 12, "penalty": "lasso", "lam": SPARSE["lam"]}
    figure, fit = draw(columns, model)
    named = {t: x for own in marks(figure, Labels) for t, x in zip(own.texts, own.x, strict=True)}
    kept = np.flatnonzero(fit.scaled_coefficients)
    assert 0 < len(kept) < 12 and named == {fit.design.labels[j]: j + 1 for j in kept}


def test_long_names_lie_on_their_side_in_full_and_the_zeros_are_counted():
    figure, fit = draw(CARS, SPARSE)
    beta = fit.scaled_coefficients
    kept = np.argsort(-np.abs(beta))[: fit.nonzero]
    expected = [*(fit.design.labels[j] for j in kept), f"{55 - len(kept)} more are 0"]
    rows = {-y: t for own in marks(figure, Labels) for t, y in zip(own.texts, own.y, strict=True)}
    assert [rows[row] for row in sorted(rows)] == expected and max(map(len, expected)) > 25
    heads = mark(figure, Points, "fit")
    assert heads.terms.tolist() == kept.tolist()
    same(-heads.y, 1.0 + np.arange(len(kept)))
    assert set(expected) <= {text.get_text() for text in exported_page(figure).texts}
    table = [row for row in figure_rows(figure) if row[0] == "fitted"]
    assert [row[-1] for row in table] == expected[:-1]
    same([row[-2] for row in table], beta[kept], atol=0)


@pytest.mark.parametrize(("width", "height"), [(8, 3), (20, 9), (40, 14), (30, 30)])
@pytest.mark.parametrize("model", [CUBIC, SPARSE | {"lam": SPARSE["lam"] / 30}])
def test_a_low_plot_names_the_largest_and_still_holds_every_stem(model, width, height):
    whole, fit = draw(CARS, model)
    figure = folded(whole, width, height)
    heads = marks(figure, Points, "fit")
    inside = [own.terms[figure.box.contains(own.x, own.y)] for own in heads]
    assert sorted(np.concatenate(inside)) == np.flatnonzero(fit.scaled_coefficients).tolist()
    labels = marks(figure, Labels)
    texts = {t for own in labels for t, x in zip(own.texts, own.x, strict=True) if np.isfinite(x)}
    named = len(inside[0])
    assert (np.diff(heads[0].y[:named]) <= -1).all()
    assert {*whole.y.names[:named], f"{fit.nonzero - named} more"} <= texts
    assert whole.y.names[named] not in texts and figure.y.high - figure.y.low < max(height, 6)


def test_a_range_or_a_hand_stands_the_stems_upright():
    figure, _ = draw(CARS, SPARSE, **styled(y=AxisStyle(low=-3.0, high=7.0)))
    same(values(figure.y, [figure.y.low, figure.y.high]), [-3, 7])
    assert figure.sideways is None and figure.y.calm is None
    figure, _ = draw(CARS, SPARSE, guess=())
    assert figure.sideways is None and figure.grab


def test_stems_on_their_side_take_a_range_and_a_scale_of_their_own():
    own = AxisStyle(low=-3.0, high=7.0, scale="linear", measures="β (standardised)")
    figure, fit = draw(CARS, SPARSE, **styled(x=own))
    assert figure.sideways and (figure.x.scale, figure.x.low, figure.x.high) == ("linear", -3, 7)
    same(drawn_coefficients(figure), fit.scaled_coefficients)


def test_pinned_stems_share_the_axis_and_the_band():
    pin = Settings(Data(as_table(CARS), "y")).changed(**CURVE, degree=20)
    alone, _ = draw(CARS, CURVE | {"degree": 20})
    figure, _ = draw(CARS, CURVE | {"pins": (pin,)}, "compare")
    assert figure.y.knee == alone.y.knee
    assert all(figure.box.contains(own.x, own.y).all() for own in marks(figure, Points))
    same(mark(figure, Area).y, mark(alone, Area).y)
