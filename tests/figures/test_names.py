"""The names of terms and rows in plots."""

import numpy as np

from regviz.analysis.workspace import Workspace
from regviz.data.frames import as_table
from regviz.figures.catalog import describe
from regviz.figures.core.axes import shorten_all
from regviz.figures.core.description import Labels
from regviz.figures.core.scene import Look, Scene
from regviz.model.settings import Data, Settings

_rng = np.random.default_rng(3)
SPECTRUM = {f"nm{900 + 2 * j}": _rng.standard_normal(80) for j in range(101)}
SPECTRUM["y"] = 5 * SPECTRUM["nm950"] - 3 * SPECTRUM["nm1020"] + 0.1 * _rng.standard_normal(80)
LASSO = {"inputs": tuple(SPECTRUM)[:-1], "penalty": "lasso", "lam": 60.0}


def draw(name, columns, model, **look):
    workspace = Workspace()
    fit = workspace.fit(Settings(Data(as_table(columns), "y")).changed(**model))
    return describe(name, Scene(fit, Look(**look), workspace))


def names_in(figure):
    return next(mark.texts for mark in figure.marks if isinstance(mark, Labels))


def test_the_terms_that_matter_are_named_among_many():
    stems = draw("coefficients", SPECTRUM, LASSO).marks
    assert [mark.texts for mark in stems if isinstance(mark, Labels)] == [("nm950",), ("nm1020",)]
    assert names_in(draw("path", SPECTRUM, LASSO))[:2] == ("nm950", "nm1020")
    assert set(names_in(draw("selection", SPECTRUM, LASSO))[:2]) == {"nm950", "nm1020"}


def test_a_numbered_family_is_drawn_against_its_numbers():
    x = draw("coefficients", SPECTRUM, LASSO).x
    ticks = x.numbering.ticks(x.low, x.high, 6)
    assert len(ticks) >= 3
    assert [float(text) for _, text in ticks] == [900 + 2 * (at - 1) for at, _ in ticks]
    assert draw("coefficients", SPECTRUM, LASSO, by_size=True).x.numbering is None


def test_the_table_sorts_and_hides_zeros():
    figure = draw("table", SPECTRUM, LASSO, by_size=True, hide_zeros=True)
    assert list(figure.table[0].values) == ["(intercept)", "nm950", "nm1020"]
    assert np.sign(figure.table[1].values[1:]).tolist() == [1, -1]
    assert "99 zeros hidden" in figure.remark


def test_the_largest_residuals_go_by_their_row_numbers_or_by_a_chosen_column():
    x = np.arange(30.0)
    y = x + np.sin(x) / 10 + 9 * (x == 12) - 6 * (x == 17)
    columns = {
        "animal": [f"kind {chr(65 + i // 2)}{'ab'[i % 2]}" for i in range(30)],
        "x": x,
        "y": y,
    }
    for name in ("residuals", "qq"):
        assert names_in(draw(name, columns, {"inputs": ("x",)}))[:2] == ("row 13", "row 18")
        named = draw(name, columns, {"inputs": ("x",)}, label="animal")
        assert names_in(named)[:2] == ("kind Ga", "kind Ib")


def test_labels_keep_the_end_that_tells_them_apart():
    assert shorten_all(["flipper_length_mm", "species=Chinstrap"], 12) == [
        "flipper_len…",
        "Chinstrap",
    ]
    assert shorten_all(["temperature_north", "temperature_south"], 8) == ["…e_north", "…e_south"]


def test_a_product_is_not_cut_to_look_like_one_of_its_factors():
    names = ["species=Gentoo", "flipper_length_mm·species=Gentoo"]
    assert shorten_all(names, 17) == ["species=Gentoo", "flipper_l…·Gentoo"]
    assert shorten_all(["education=2. HS Grad", "year_of_study=2007"], 17)[0] == "2. HS Grad"


def test_a_level_of_two_crossed_columns_loses_the_names_of_both():
    names = ["Variety × Year=F, 1989", "Time²·Variety × Year=F, 1989"]
    assert shorten_all(names, 17) == ["F, 1989", "Time²·F, 1989"]
