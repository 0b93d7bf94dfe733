"""Generated data with the user's own controls, and with a fit as their truth."""

import json

import numpy as np
import pytest
from scipy import stats

import regviz
from regviz.analysis.workspace import Workspace
from regviz.cli.main import main
from regviz.data.frames import as_table
from regviz.figures.catalog import describe
from regviz.figures.core.scene import Look, Scene
from regviz.model.settings import Data, Settings
from regviz.project.format import Project, load_project, save_project
from regviz.workflow.fit_as_truth import fit_as_truth

RANDOM = np.random.default_rng(4)
DOSE = RANDOM.lognormal(0, 1, 400)
COLUMNS = {
    "dose (mg)": DOSE,
    "set": np.exp(1 + 0.5 * np.log(DOSE) + RANDOM.normal(0, 0.1, 400)),
    "site": ["a", "b"] * 200,
}


def own(**model):
    return Settings(Data(as_table(COLUMNS), "set")).changed(**{"inputs": ("dose (mg)",)} | model)


def test_the_flags_and_the_api_set_the_same_controls(capsys):
    controls = ["truth=1 + 2*x - x^3", "low=-2", "high=2", "n=25", "noise=0"]
    assert not main(["fit", "--example", "custom", "--degree", "3", "--json", "--set", *controls])
    record = json.loads(capsys.readouterr().out)
    assert record["rows_used"] == 25
    assert record["coefficients"] == pytest.approx([2, 0, -1], abs=1e-12)
    as_dict = {"truth": "1 + 2*x - x^3", "low": -2, "high": 2, "n": 25, "noise": 0}
    fit = regviz.fit(example="custom", degree=3, set=as_dict)
    assert fit.coefficients.tolist() == record["coefficients"]


def test_p_changes_the_inputs_and_the_examples_seed_is_kept():
    assert len(regviz.fit(example="sparse-recovery", set="p=7").terms) == 7
    assert regviz.fit(example="sine").rss == regviz.fit(example="sine", seed=17).rss


@pytest.mark.parametrize(
    ("example", "control", "cause"),
    [
        ("sine", "truth=x", "“custom” has it"),
        ("sine", "n=2.5", "whole number"),
        ("sine", "n", "NAME=VALUE"),
        ("sine", "noise=nan", "noise must be"),
        ("custom", "noise_kind=cauchy", "laplace"),
        ("sparse-recovery", "k=101", "more than p"),
        ("engel", "n=5", "Only generated data"),
    ],
)
def test_a_control_that_cannot_be_set_is_refused(example, control, cause):
    with pytest.raises(regviz.RegvizError, match=cause):
        regviz.fit(example=example, set=control)


def test_data_made_from_a_fit_are_like_the_users():
    workspace = Workspace()
    made = fit_as_truth(workspace.fit(own(basis="poly", degree=2)))
    table, truth = workspace.table(made.data)
    line = np.polynomial.Polynomial.fit(DOSE, COLUMNS["set"], 2)
    sd = np.sqrt(np.sum((COLUMNS["set"] - line(DOSE)) ** 2) / 397)
    x = table["dose (mg)"].values
    np.testing.assert_allclose(truth.curve(x), line(x), rtol=1e-5)
    assert made.data.source.noise == pytest.approx(sd, rel=5e-3)
    assert np.std(table["set"].values - line(x)) == pytest.approx(sd, rel=0.06)
    assert stats.ks_2samp(x, DOSE).pvalue > 0.05
    assert workspace.fit(made).sample.train_count == 400


@pytest.mark.parametrize(
    "model",
    [
        {"power": 0.0, "inputs": ('log("dose (mg)")',)},
        {"inputs": (), "terms": ('sqrt("dose (mg)")',)},
        {"basis": "spline", "penalty": "smooth", "lam": 0.01},
        {"model": "power-law"},
    ],
)
def test_a_truth_from_any_fit_is_saved_and_has_bias_and_variance(model, tmp_path):
    workspace = Workspace()
    made = fit_as_truth(workspace.fit(own(**model))).changed(n=60)
    save_project(Project(made), tmp_path / "made.regviz")
    assert load_project(tmp_path / "made.regviz").settings == made
    scene = Scene(workspace.fit(made), Look(), workspace)
    assert any(mark.label == "truth" for mark in describe("fit", scene).marks)
    assert not describe("learning", scene).message


@pytest.mark.parametrize("model", [{"by": "site"}, {"inputs": ("site",)}, {"inputs": ()}])
def test_other_fits_cannot_be_the_truth(model):
    with pytest.raises(regviz.RegvizError, match="one numeric input"):
        fit_as_truth(Workspace().fit(own(**model)))
