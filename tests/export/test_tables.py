import csv
import io

import numpy as np
import pytest
import statsmodels.api as sm

from regviz.analysis.predicting.prediction import predict
from regviz.analysis.workspace import Workspace
from regviz.base.errors import RegvizError
from regviz.data.table import Column, Table
from regviz.export.markup import latex_text
from regviz.export.tables.cells import csv_text
from regviz.export.tables.coefficients import coefficient_text
from regviz.export.tables.numbers import figure_rows
from regviz.export.tables.predictions import save_predictions
from regviz.figures.catalog import PLOTS, describe
from regviz.figures.core.axes import Axis
from regviz.figures.core.description import Bars, Box, Figure, Image, Line
from regviz.figures.core.scene import Look, Scene
from regviz.workflow.examples import example
from tests.export.models import CASES, LINEAR, NEW, ODD, TARGET, TRAINING, fitted


def parsed(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def rows_of(name, settings):
    workspace = Workspace()
    fit = workspace.fit(settings)
    return fit, list(figure_rows(describe(name, Scene(fit, Look(), workspace))))


def test_no_text_can_start_a_formula_or_a_new_cell():
    rows = [["=1", "a;=2", "b\r=3", " @x", 'q"', -1.5, None, np.nan], [None]]
    assert csv_text(rows) == '\'=1,"a;=2","b\r=3",\' @x,"q""",-1.5,,\n""\n'


def test_least_squares_coefficients_match_statsmodels():
    rows = parsed(coefficient_text(fitted(inputs=("x", ODD)), "csv"))
    X = sm.add_constant(np.column_stack([TRAINING["x"].values, TRAINING[ODD].values]))
    peer = sm.OLS(TRAINING[TARGET].values, X).fit()
    assert [row["term"] for row in rows] == ["(intercept)", "x", ODD]
    for title, values in (("estimate", peer.params), ("std. error", peer.bse), ("p", peer.pvalues)):
        assert [float(row[title]) for row in rows] == pytest.approx(values, rel=1e-10)


def test_a_penalised_table_has_both_units_in_full_and_no_tests():
    fit = fitted(**CASES["chebyshev, lasso"])
    rows = parsed(coefficient_text(fit, "csv"))
    assert list(rows[0]) == ["penalised term", "as penalised", "kept", "term", "estimate"]
    assert [float(row["estimate"]) for row in rows] == fit.original.tolist()
    assert [float(row["as penalised"]) for row in rows[1:]] == fit.scaled_coefficients.tolist()


def test_markdown_shows_names_as_text():
    markdown = pytest.importorskip("markdown_it").MarkdownIt("commonmark").enable("table")
    tokens = markdown.parse(coefficient_text(fitted(**LINEAR), "markdown"))
    cells = [token.children for token in tokens if token.type == "inline"]
    assert {child.type for cell in cells for child in cell} == {"text"}
    assert ODD.replace("\n", " ") in ["".join(child.content for child in cell) for cell in cells]


def test_latex_shows_names_as_text():
    assert latex_text("\\input{a}_50%\n--λ") == (
        r"\textbackslash{}input\{a\}\_50\% -{}-\ensuremath{\lambda}"
    )
    assert f"{{{latex_text(ODD)}}} & $" in coefficient_text(fitted(**LINEAR), "latex")


def test_scales_are_undone():
    x, y = Axis("λ", scale="log", zero_at=-9.0), Axis("β", scale="asinh", knee=0.1)
    lams, values = np.array([0, 0.3, np.nan, 200]), np.array([-70.0, 0, np.nan, 0.004])
    line = Line(x.place(lams), y.place(values), ink="fit", label="a")
    bars = Bars(x.place(lams[1:2]), y.place(values[:1]), y.place(values[3:]), ink="cv")
    assert [list(row) for row in figure_rows(Figure("", x, y, (line, bars)))] == [
        ["series", "mark", "piece", "λ", "β", "β (upper end)"],
        ["a", "line", 1, 0, -70, None],
        ["a", "line", 1, 0.3, 0, None],
        ["a", "line", 2, 200, 0.004, None],
        ["cv", "bars", None, 0.3, -70, 0.004],
    ]


def test_an_image_gives_the_centres_of_its_cells():
    shades = np.array([[0.25, np.nan], [np.nan, 1]])
    image = Image(shades, Box(0, 4, 0, 2), numbers=8 * shades, ink="fit", label="a")
    _, *rows = figure_rows(Figure("", marks=(image,)))
    assert [row[2:] for row in rows] == [(1, 0.5, 2), (3, 1.5, 8)]


@pytest.mark.parametrize("name", ["coefficients", "compare"])
def test_stems_are_named_by_their_terms(name):
    fit, (titles, *rows) = rows_of(name, example("sine"))
    across = next(i for i, title in enumerate(titles) if title.startswith("term"))
    found = {row[across]: row[across + 1] for row in rows if row[1] == "points"}
    wanted = dict(zip(fit.design.labels, fit.scaled_coefficients, strict=True))
    assert found == pytest.approx(wanted, rel=1e-12)


@pytest.mark.parametrize("name", PLOTS)
def test_every_plot_gives_a_rectangle_or_says_why_not(name):
    try:
        _, rows = rows_of(name, example("sine").changed(degree=3, n=12, cv=3))
    except RegvizError as refusal:
        assert "has no numbers to export. " in str(refusal)
    else:
        assert len(parsed(csv_text(rows))) == len(rows) - 1 > 0
        assert len({len(row) for row in rows}) == 1


def test_predictions_stand_beside_their_rows(tmp_path):
    fit = fitted(**LINEAR)
    table = Table("new", (*NEW.columns, Column("prediction", "number", np.zeros(NEW.rows))))
    notes = save_predictions(fit, table, tmp_path / "p.csv")
    rows, found = parsed((tmp_path / "p.csv").read_text("utf-8")), predict(fit, NEW, True)
    assert [float(row["new_prediction"]) for row in rows] == found.values.tolist()
    assert [float(row["prediction_high"]) for row in rows] == found.intervals.prediction[1].tolist()
    assert [row["extrapolated"] == "true" for row in rows] == found.extrapolated.tolist()
    assert (rows[0]["kind"], rows[0]["day"][:5]) == ("'=1+1", "2024-")
    assert "new_prediction" in notes[-1]
