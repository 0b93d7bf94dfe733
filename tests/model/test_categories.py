"""Separate groups with categories, interactions, reference levels, and two columns of groups."""

import json

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

import regviz
from regviz.analysis.predicting.prediction import predict
from regviz.analysis.workspace import Workspace
from regviz.base.errors import RegvizError
from regviz.cli.main import main
from regviz.data.frames import as_table
from regviz.data.table import Column, Table
from regviz.export.equations.equation import equation
from regviz.export.scripts.python_script import python_script
from regviz.export.scripts.r_script import r_script
from regviz.figures.catalog import describe
from regviz.figures.core.description import Area, Line, Points
from regviz.figures.core.scene import Look, Scene
from regviz.model.terms import term_count
from regviz.project.migration import migrate_settings
from regviz.workflow.edits import edited
from tests.export import models, readers

pytestmark = pytest.mark.filterwarnings("ignore::regviz.RegvizWarning")

K, RANDOM = np.arange(72), np.random.default_rng(3)
A, B, DOSE = np.array(list("pqr"))[K % 3], np.array(list("uv"))[K // 3 % 2], 2.0 ** (K // 6 % 3)
X, Z = RANDOM.uniform(1, 3, (2, 72))
Y = K % 3 * (B == "v") + X * Z + RANDOM.normal(size=72)
ROWS = {"a": A.tolist(), "b": B.tolist(), "dose": DOSE, "x": X, "z": Z, "t:0": Z**2, "y": Y}


def fit(x, **options):
    return regviz.fit(ROWS, "y", x, **options)


def dummies(*columns):
    codes = np.unique(np.column_stack(columns), axis=0, return_inverse=True)[1].ravel()
    return np.eye(codes.max() + 1)[codes]


def ols(*parts):
    return sm.OLS(Y, np.column_stack(parts)).fit()


def figure(model, name="fit", **look):
    return describe(name, Scene(model._fit, Look(**look), Workspace()))


def test_separate_groups_and_an_interaction_both_fit_the_mean_of_each_cell():
    cells, additive = ols(dummies(A, B)), ols(dummies(A), B == "v")
    f, p, _ = cells.compare_f_test(additive)
    separate, product = fit("a", by="b"), fit(["a", "b"], interact="a:b")
    for model, test in (
        (separate, separate.group_test),
        (product, product.interaction_tests["a:b"]),
    ):
        assert model.fitted == pytest.approx(cells.fittedvalues)
        assert (test["f"], test["p"]) == pytest.approx((f, p))
    assert fit("x", adjust="a", by="b").rss == pytest.approx(
        ols(dummies(A), B == "v", dummies(B) * X[:, None]).ssr
    )


def test_format_1_keeps_categories_alike_in_every_group():
    stored = fit("a", by="b")._fit.settings
    assert Workspace().fit(migrate_settings(stored)).deviance == pytest.approx(
        ols(dummies(A), B == "v").ssr
    )


@pytest.mark.parametrize(
    ("x", "options", "columns"),
    [
        (["x", "z"], {"interact": ["x:z", "z:x"]}, [K * 0 + 1, X, Z, X * Z]),
        (["x", "t:0"], {"interact": "t:0:x"}, [K * 0 + 1, X, Z**2, X * Z**2]),
        (
            ["x", "a"],
            {"interact": "a:x", "degree": 2},
            [dummies(A) * X[:, None] ** k for k in range(3)],
        ),
        (
            ["x"],
            {"interact": "x:z", "degree": 2, "adjust": "z"},
            [X**k * Z**j for k in range(3) for j in range(2)],
        ),
        (
            ["x", "z"],
            {"interact": "x:z", "by": "b"},
            [dummies(B) * term[:, None] for term in (K * 0 + 1, X, Z, X * Z)],
        ),
        (["dose", "b"], {"interact": "b:dose", "categories": "dose"}, [dummies(DOSE, B)]),
        (["x"], {"by": ["a", "dose"]}, [dummies(A, DOSE), dummies(A, DOSE) * X[:, None]]),
    ],
)
def test_the_fit_is_least_squares_on_the_products(x, options, columns):
    model, expected = fit(x, **options), ols(*columns)
    assert model.predict(ROWS) == pytest.approx(expected.fittedvalues)
    assert len(model.terms) + 1 == len(expected.params)
    assert term_count(model._fit.sample, model._fit.features) == len(model.terms)


@pytest.mark.parametrize(("a", "b"), [("p", "u"), ("p", "v"), ("q", "u"), ("r", "v")])
def test_an_empty_cell_costs_one_term_and_no_errors(a, b):
    kept = (a != A) | (b != B)
    model = fit(["a", "b"], interact="a:b", where=f'a != "{a}" or b != "{b}"')
    cells = sm.OLS(Y[kept], dummies(A[kept], B[kept])).fit()
    assert model.fitted == pytest.approx(cells.fittedvalues)
    assert model.interaction_tests["a:b"]["df"] == [1, cells.df_resid]
    assert any(f"{a} with {b}" in note for note in model.notes)
    assert predict(model._fit, as_table(ROWS)).extrapolated.tolist() == (~kept).tolist()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"interact": "x:zz"}, "“zz” is not an input. Did you mean “z”"),
        ({"interact": "x:x"}, "two different inputs"),
        ({"interact": "x:z:a"}, "two different inputs"),
        ({"interact": "x:b", "by": "b"}, "makes the groups"),
        ({"interact": "x:b", "by": ["dose", "b"]}, "“b” makes the groups"),
        ({"interact": "x:z", "degree": 2}, "already has products"),
        ({"reference": "a=s"}, "No training row has “s”"),
        ({"reference": "a"}, "COL=LEVEL"),
        ({"reference": "x=1"}, "holds numbers"),
        ({"reference": "b=v"}, "not an input"),
        ({"categories": "z", "terms": "z^2"}, "taken as a category"),
        ({"by": ["b", "dos"]}, "no column “dos”"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(RegvizError, match=words):
        fit(["x", "z", "a"], **options)


def test_the_intercept_is_the_mean_of_the_reference_level():
    model = fit("a", reference="a=r")
    assert model.terms == ["a=p", "a=q"]
    assert model.intercept == pytest.approx(Y[A == "r"].mean())
    assert model.predict({"a": ["q"]}) == pytest.approx(Y[A == "q"].mean())
    numbered = fit("dose", categories="dose", reference="dose=2", by="b", curves="separate")
    assert numbered.intercept == pytest.approx(Y[(DOSE == 2) & (B == "u")].mean())


def test_an_input_takes_its_interactions_and_its_reference_with_it():
    options = {"interact": ["a:x", "x:dose"], "categories": "dose"}
    before = fit(["a", "x", "dose"], reference=["a=q", "dose=2"], **options)._fit.settings
    after = edited(before, {"inputs": ("x", "dose")}, "window")
    assert (after.features.interact, after.data.reference) == (("x:dose",), ("dose=2",))
    assert edited(after, {"categories": ()}, "window").data.reference == ()


def test_a_project_keeps_them_all(tmp_path, capsys):
    file, project = tmp_path / "rows.csv", str(tmp_path / "p.regviz")
    lines = (",".join(map(str, row)) for row in (ROWS, *zip(*ROWS.values(), strict=True)))
    file.write_text("\n".join(lines))
    flags = "--y y --x x dose --by a b --categories dose --reference dose=4 --interact x:dose"
    records = []
    for words in ([str(file), *flags.split(), "--save", project], [project]):
        assert main(["fit", *words, "--json"]) == 0
        records.append(json.loads(capsys.readouterr().out))
    assert records[0]["terms"][:5] == ["x", "dose=1", "dose=2", "x*dose=1", "x*dose=2"]
    assert records[1]["coefficients"] == records[0]["coefficients"]


def test_equations_and_scripts_read_the_columns_of_the_file(tmp_path, monkeypatch):
    def with_side(table):
        side = Column("side", "category", np.arange(table.rows) // 4 % 2.0, ("left", "right"))
        return Table(table.name, (*table.columns, side))

    old, new = with_side(models.TRAINING), with_side(models.NEW)
    monkeypatch.setattr(readers, "NEW", new)
    monkeypatch.setattr(readers, "cells", lambda: models.cells(new))
    fits = [
        models.fitted(old, inputs=("x",), by="kind × side"),
        models.fitted(old, inputs=("kind", "side"), by="side", reference=("kind=b", "side=right")),
        models.fitted(
            old, inputs=("kind", "side"), interact=("kind:side",), where='kind!="B" or side="left"'
        ),
    ]
    expected = [models.predict(model, new).values for model in fits]
    for model, values in zip(fits, expected, strict=True):
        for form, read in readers.READERS.items():
            assert read(equation(model, form), model) == pytest.approx(values)
        script = readers.run_python(python_script(model), tmp_path)
        assert script["predict"](models.cells(new)) == pytest.approx(values)
    in_r = readers.run_r([r_script(model) for model in fits], tmp_path)
    assert np.array([values for _, values in in_r]) == pytest.approx(np.array(expected))


@pytest.mark.parametrize("options", [{"x": "a", "by": "b"}, {"x": ["b", "a"], "interact": "a:b"}])
def test_the_plot_of_two_categories_has_the_rows_mean_and_interval_of_each_cell(options):
    drawn, cells = figure(fit(**options)), ols(dummies(B, A))
    means, margin = cells.params.reshape(2, 3), stats.t.ppf(0.975, 66) * cells.bse[0]
    lines, boxes, points = (
        [m for m in drawn.marks if isinstance(m, kind)] for kind in (Line, Area, Points)
    )
    assert drawn.x.names == ("p", "q", "r")
    for k, level in enumerate("uv"):
        assert lines[k].label.endswith(level)
        assert lines[k].y[-4:-1] == pytest.approx(means[k])
        assert boxes[k].y[1:12:4] == pytest.approx(means[k] - margin)
        assert points[k].y == pytest.approx(Y[level == B])
        assert len(set(points[k].x)) == 36
        assert np.abs(points[k].x - lines[k].x[-4:-1][points[k].rows % 3]).max() < 0.11


def test_effects_have_a_curve_for_a_low_a_middle_and_a_high_value():
    drawn, b = figure(fit(["x", "z"], interact="x:z")), ols(K * 0 + 1, X, Z, X * Z).params
    (tile,) = (tile for tile in drawn.tiles if tile.input == "x")
    lines = [mark for mark in tile.marks if isinstance(mark, Line)]
    values = [float(line.label.removeprefix("z = ")) for line in lines]
    assert values == pytest.approx(np.quantile(Z, [0.1, 0.5, 0.9]), abs=0.05)
    for line, z in zip(lines, values, strict=True):
        x, y = line.x[np.isfinite(line.y)], line.y[np.isfinite(line.y)]
        assert y == pytest.approx(b[0] + b[1] * x + b[2] * z + b[3] * x * z)
    assert len({mark.ink for mark in drawn.legend if isinstance(mark, Line)}) == 6


def test_one_of_two_group_columns_may_be_named_as_a_category():
    named = fit("x", by=["b", "dose"], categories="dose")
    assert named.fitted == pytest.approx(fit("x", by=["b", "dose"]).fitted)
