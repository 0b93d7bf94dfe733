"""Named parameters in the tables, the text, the report, and the plots that hold them."""

import csv
import io

import numpy as np
import pytest
from scipy.optimize import curve_fit

from regviz.analysis.translation.tools import translations
from regviz.analysis.workspace import Workspace
from regviz.cli import text
from regviz.data.frames import as_table
from regviz.export.pictures.sheet import sheet_for
from regviz.export.records import fit_record
from regviz.export.report import save_report
from regviz.export.tables.coefficients import coefficient_text
from regviz.features.spec import Parameter
from regviz.figures.catalog import PLOTS, describe
from regviz.figures.core.scene import Look, Scene
from regviz.figures.core.styles import PageSetup
from regviz.figures.diagnose.significance import named_tests
from regviz.figures.parts.pins import names_apart
from regviz.figures.parts.summary import summarize
from regviz.figures.topics import report_plots
from regviz.model.settings import Data, Settings
from regviz.workflow.request import Answer, Request

X, SECOND = np.tile(np.geomspace(0.05, 5, 12), 2), np.repeat([False, True], 12)
Y = np.where(SECOND, 6, 10) * X / (0.4 + X) + 0.2 * np.random.default_rng(2).normal(size=24)
TABLE = as_table({"x": X, "g": np.where(SECOND, "<b>", "a").tolist(), "y": Y})
SETTINGS = Settings(Data(TABLE, "y", by="g")).changed(
    inputs=("x",), model="michaelis-menten", share=("K",)
)
FOUND, COVARIANCE = curve_fit(lambda x, a, b, k: np.where(SECOND, b, a) * x / (k + x), X, Y)
NAMES = ("Vmax, a", "Vmax, <b>", "Km")


def scene_of(**changes):
    workspace = Workspace()
    return Scene(workspace.fit(SETTINGS.changed(**changes)), Look(), workspace)


def test_the_csv_has_each_quantity():
    rows = csv.DictReader(io.StringIO(coefficient_text(scene_of().fit, "csv")))
    by_name = {row["term"]: row for row in rows}
    found = [
        [float(by_name[name][title]) for name in NAMES] for title in ("estimate", "std. error")
    ]
    np.testing.assert_allclose(found, [FOUND, np.sqrt(np.diag(COVARIANCE))], 1e-4)


def test_the_text_the_caption_and_the_report_name_the_quantities(tmp_path):
    scene = scene_of()
    answer = Answer(Request(SETTINGS, (), validate=False), Workspace(), False, False)
    printed = text.fit(answer.fit, fit_record(answer))
    line = next(line for line in printed.splitlines() if line.startswith("Km"))
    assert float(line.split()[1]) == pytest.approx(FOUND[2], 1e-5)
    caption = sheet_for(scene, PageSetup(captioned=True)).caption
    assert f"Km = {FOUND[2]:.4g} (" in caption
    save_report(scene, report_plots(scene.fit.settings, ()), tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert page.count("<td>Vmax, &lt;b&gt;</td>") == 1
    assert "Error against K" in page
    assert all("local optimum" in said for said in (printed, caption, page))


def test_curves_through_the_origin_are_tested_against_the_same_curve():
    assert "separate curves (Km shared) against the same" in dict(named_tests(scene_of().fit))


def test_what_holds_the_parameters_says_so():
    scene = scene_of(cv=3)
    figures = {name: describe(name, scene) for name in PLOTS}
    for name in ("spread", "fan", "learning", "path", "error", "likelihood"):
        assert figures[name].remark.startswith("parameters held"), name
    assert "held" not in figures["fit"].remark + figures["parameters"].remark
    assert all("does not fit the parameters" in str(own) for own in translations(scene.fit))


def test_a_parameter_set_by_hand_is_not_called_an_optimum():
    best, moved = scene_of().fit, scene_of(parameters=(Parameter("K", 2.0, "set"),)).fit
    assert summarize(best).verdict == "local optimum"
    assert summarize(moved).verdict == "parameters not fitted"
    assert names_apart([moved.settings, best.settings])[0] == "K = 2"
