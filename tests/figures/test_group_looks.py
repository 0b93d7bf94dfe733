"""How groups look: their colours, the styled estimates, and the words of their test."""

from dataclasses import replace

import numpy as np
import pytest

from regviz.analysis.workspace import Workspace
from regviz.cli.main import main
from regviz.data.frames import as_table
from regviz.figures.core.description import Labels, Line, Points, Texts
from regviz.figures.core.scene import Look, Scene
from regviz.figures.core.styles import AxisStyle, PlotStyle
from regviz.figures.diagnose.significance import headline_tests
from regviz.figures.layout.tiling import tiled
from regviz.figures.parts.groups import groups_of
from regviz.figures.styling.drawing import drawn
from regviz.workflow.first_model import first_model
from tests.figures.drawn.plots import marks, numbers_in
from tests.model.own_data import CODES, COLUMNS, X, Z, fitted

DOSES = np.tile([0.02, 0.06, 0.11, 0.22, 0.56, 1.1], 2)
STATES = np.repeat(["a", "b"], 6)
RATES = np.repeat([210, 160], 6) * DOSES / (0.06 + DOSES) + np.tile([3, -2, 1, -3], 3)
ENZYME = {"x": DOSES, "g": STATES, "y": RATES}
PLANTS = {
    "plant": np.repeat(list("abcdef"), 4),
    "origin": np.repeat(["north", "south"], 12),
    "conc": np.tile([1.0, 2, 4, 8], 6),
    "y": COLUMNS["y"][:24],
}


def figure_of(name, fit, style=None):
    return drawn(name, Scene(fit, Look(styles=((name, style),) if style else ()), Workspace()))


@pytest.mark.parametrize("level", "bcd")
def test_a_new_reference_changes_no_colour_and_no_shape(level):
    def looks(**model):
        groups = groups_of(fitted(by="g", **model).sample)
        return {groups.name(code): (groups.ink(code), groups.shape(code)) for code in groups.codes}

    assert looks(reference=(f"g={level}",)) == looks()


def test_means_of_two_categories_have_the_colours_of_the_fit_plot():
    fit = fitted(inputs=("h", "g"), interact=("h:g",))
    curves = {m.label: m.ink for m in marks(figure_of("fit", fit), Line) if m.label}
    heads = marks(tiled(figure_of("group-estimates", fit), 40, 30), Points)
    assert {m.describe(0).split()[1]: m.ink for m in heads[:2]} == {
        level: curves[f"h = {level}"] for level in ("no", "yes")
    }


def test_the_estimates_take_a_label_a_range_and_a_log_scale():
    y = X * (1 + CODES) + 0.1 * Z
    fit, axis = fitted(COLUMNS | {"y": y}, by="g"), AxisStyle("growth", 0.1, 100, "log")
    picture = tiled(figure_of("group-estimates", fit, PlotStyle(x=axis)), 40, 20)
    assert ("growth",) in [m.texts for m in marks(picture, Texts)]
    ticks = marks(picture, Texts, "muted")[0]
    values = numbers_in(" ".join(ticks.texts))
    assert values[0] == 0.1
    heads = np.concatenate([m.x for m in marks(picture, Points)[:4]])
    slopes = [np.polyfit(X[k == CODES], y[k == CODES], 1)[0] for k in range(4)]
    scale = np.polyfit(ticks.x, np.log(values), 1)
    np.testing.assert_allclose(np.polyval(scale, heads), np.log(slopes))
    beyond = PlotStyle(x=replace(axis, low=50))
    picture = tiled(figure_of("group-estimates", fit, beyond), 40, 20)
    assert np.isnan(marks(picture, Points)[0].x).all()


def test_long_names_of_pairs_become_numbers_and_tall_rows_keep_their_intervals():
    columns = ENZYME | {"g": np.char.add("Mississippi, chilled ", STATES)}
    picture = tiled(figure_of("group-estimates", fitted(columns, by="g")), 30, 18)
    texts = [text for mark in marks(picture, Labels) for text in mark.texts]
    assert "(2) − (1)" in texts and texts[0].startswith("(1) ")
    assert sum(" to " in text for text in texts) == 3


def test_the_command_line_draws_the_quantity_that_is_named(tmp_path, capsys):
    source, out = tmp_path / "enzyme.csv", tmp_path / "out.svg"
    source.write_text("x,g,y\n" + "".join(map("{},{},{}\n".format, *ENZYME.values())))
    flags = "--y y --x x --by g --model michaelis-menten --figure group-estimates --quantity"
    command = ["export", str(source), "--out", str(out), *flags.split()]
    assert main([*command, "Km"]) == 0
    assert "Km" in out.read_text("utf-8") and "Vmax" not in out.read_text("utf-8")
    assert main([*command, "K"]) != 0 and "“Vmax” and “Km”" in capsys.readouterr().err


def test_the_test_of_the_groups_names_what_they_share():
    fit = fitted(ENZYME, by="g", model="michaelis-menten", share=("K",))
    assert "Separate curves (Km shared) against the same: F(1, 9)" in " ".join(headline_tests(fit))


def test_a_straight_line_stays_in_the_small_plots():
    figure = figure_of("effects", fitted(ENZYME, inputs=("x", "g")))
    lines = [m for tile in figure.tiles for m in tile.marks if isinstance(m, Line)]
    assert RATES.max() < max(np.nanmax(line.y) for line in lines) < figure.y.high


def test_a_unit_within_a_category_is_the_subject_and_its_rows_are_joined():
    settings = first_model(as_table(PLANTS))
    assert (settings.data.subject, settings.features.inputs) == ("plant", ("origin", "conc"))
    tiles = figure_of("fit", Workspace().fit(settings)).tiles
    assert [t.input for t in tiles if any(m.label == "each plant" for m in t.marks)] == ["conc"]
    crossed = PLANTS | {"origin": np.tile(["north", "south"], 12)}
    assert "plant" in first_model(as_table(crossed)).features.inputs


def test_numbered_workers_are_subjects():
    columns = {"Worker": np.repeat(np.arange(1, 7), 4), "h": COLUMNS["h"][:24], "y": PLANTS["y"]}
    assert first_model(as_table(columns)).data.subject == "Worker"
