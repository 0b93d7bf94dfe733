"""The range, size and speed of a GIF, and where it spends its frames."""

import numpy as np
import pytest
from PIL import Image

from regviz.analysis.workspace import Workspace
from regviz.base.errors import RegvizError
from regviz.cli.main import main
from regviz.export.pictures import animation
from regviz.export.pictures.sweep import sweep_values
from regviz.figures.core.scene import Look, Scene
from regviz.figures.core.styles import AnimationSetup
from regviz.workflow.examples import example


@pytest.mark.parametrize("name", ["sine", "sparse-recovery", "statecrime"])
def test_no_frame_is_idle_and_none_leaps(name):
    fit = Workspace().fit(example(name))
    path = fit.path.at(np.array(sweep_values(fit, "penalty", AnimationSetup()))).scaled
    sd = np.std(fit.sample.target.values[fit.sample.training])
    shares = 0
    for places in (path @ fit.problem.scaled_terms.T, np.arcsinh(path / (2 * sd))):
        moves = np.linalg.norm(np.diff(places, axis=0), axis=1)
        shares = shares + moves / moves.sum() / 2
    assert len(shares) == 40 and shares.min() > 0.002 and shares.max() < 0.04


@pytest.mark.parametrize(("first", "last"), [(0.001, 5.0), (5.0, 0.001), (0.0, 1.0), (1.0, 0.0)])
def test_a_range_of_lambda_has_its_exact_ends(first, last):
    values = sweep_values(Workspace().fit(example("sine")), "penalty", AnimationSetup(first, last))
    assert (values[0], values[-1]) == (first, last)
    assert (np.sign(np.diff(values)) == np.sign(last - first)).all()


@pytest.mark.parametrize(
    ("what", "setup", "cause"),
    [
        ("basis", AnimationSetup(2.5), "whole number"),
        ("basis", AnimationSetup(3, 3), "two different"),
        ("penalty", AnimationSetup(1, 1), "two different"),
        ("penalty", AnimationSetup(0, 0), "two different"),
        ("penalty", AnimationSetup(-1), "λ must be"),
    ],
)
def test_a_range_that_cannot_be_swept_is_refused(what, setup, cause):
    with pytest.raises(RegvizError, match=cause):
        sweep_values(Workspace().fit(example("sine")), what, setup)


def test_the_flags_give_the_frames_the_width_and_the_length(tmp_path):
    flags = "--figure fit --sweep basis --sweep-range 5 2 --pixels 433 --seconds 2"
    assert not main(
        ["export", "--example", "sine", "--out", str(tmp_path / "a.gif"), *flags.split()]
    )
    with Image.open(tmp_path / "a.gif") as gif:
        assert (gif.n_frames, gif.width, gif.info["duration"]) == (4, 433, 500)


def test_shrinking_stems_get_shorter_through_an_animation(tmp_path, monkeypatch):
    fills, render, workspace = [], animation.render, Workspace()

    def watched(figures, *rest):
        heads = next(mark for mark in figures[0].marks if mark.label == "fitted")
        fills.append(np.abs(heads.y).max() / figures[0].y.high)
        return render(figures, *rest)

    monkeypatch.setattr(animation, "render", watched)
    monkeypatch.setattr(animation, "sweep_values", lambda *_: [1e-9, 1e-5, 0.1, 30, 1000])
    fit = workspace.fit(example("sine").changed(penalty="ridge", degree=12, lam=0.01))
    scene = Scene(fit, Look(animation=AnimationSetup(width=300)), workspace)
    animation.save_sweep(scene, ("coefficients",), "penalty", tmp_path / "a.gif")
    assert fills == sorted(fills, reverse=True) and 0.8 < fills[0] < 1 and fills[-1] < 0.05
