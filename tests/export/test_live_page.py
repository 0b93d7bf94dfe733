"""Live pages and the report, in a real browser."""

import csv
import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from regviz.analysis.workspace import Workspace
from regviz.base.errors import RegvizError
from regviz.base.notes import warnings_in
from regviz.base.words import format_number
from regviz.cli.main import main
from regviz.export.live import page as live
from regviz.export.live.sliders import LiveSlider, sweep_sliders
from regviz.export.live.svg import write_shape
from regviz.figures.core.scene import Look, Scene
from regviz.figures.core.styles import AnimationSetup
from regviz.figures.core.theme import LIGHT
from regviz.figures.layout.shapes import Strokes
from regviz.workflow.examples import example
from tests.browser import DESKTOP, PHONE

RIDGE = example("sine").changed(degree=3, penalty="ridge", lam=0.5)
DEGREE, LAMBDA = 'input[aria-label="degree"]', 'input[aria-label="λ"]'
HOSTILE = "</script><img src=x onerror=document.title=1><!--<script>$x$ 温度"


def scene_of(settings):
    workspace = Workspace()
    return Scene(workspace.fit(settings), Look(), workspace)


def export(path, *flags):
    assert main(["export", *flags, "--out", str(path)]) == 0
    return path


def write_view(path, scene, plots, sliders, wording=None):
    page = live.LivePage()
    view = page.add_view(scene, plots, sliders, wording)
    path.write_text(page.document("", view.words + view.html), "utf-8")
    return view.notes


def setting(name, values, start):
    return LiveSlider(
        name, values, start, lambda settings, value: settings.changed(**{name: value})
    )


@pytest.fixture(scope="module")
def sine(tmp_path_factory):
    flags = "--example sine --degree 3 --penalty ridge --lambda 0.5 --figure fit coefficients"
    flags += " --sweep basis penalty --sweep-range 2 4"
    return export(tmp_path_factory.mktemp("live") / "sine.html", *flags.split())


def read_curve(browser):
    """Return the x and y of the fitted curve, as a reader would get them from the ticks."""
    where = "[e.textContent, e.getAttribute('x'), e.getAttribute('y'), e.parentNode.outerHTML]"
    ticks = {"middle": [], "end": []}
    for text, x, y, parent in browser.each(".card:first-child text", where):
        if re.fullmatch(r"−?[\d.]+", text):
            ticks[re.search('anchor="(\\w+)', parent)[1]].append((text.replace("−", "-"), x, y))
    across, up = (np.array(ticks[side], float) for side in ("middle", "end"))
    # A label stands a little below its tick, and the grid has the tick's own place.
    grid = browser.each(f'.card:first-child [stroke="{LIGHT.grid}"]', "e.getAttribute('d')")[0]
    heights = np.array(re.findall(r"M0 (\d+)l[1-9]", grid), float)
    x, y = np.transpose(
        browser.each(
            f'.card:first-child svg svg [stroke="{LIGHT.inks["fit"]}"]',
            "[...Array(50).keys()].map(k => e.getPointAtLength(e.getTotalLength() * k / 49))"
            ".map(p => [p.x, p.y])",
        )[0]
    )
    to_x, to_y = np.polyfit(across[:, 1], across[:, 0], 1), np.polyfit(heights, up[:, 0], 1)
    return np.polyval(to_x, x), np.polyval(to_y, y)


def assert_shows(browser, degree, lam):
    """Compare the page with regviz's own fit."""
    fit = Workspace().fit(RIDGE.changed(degree=degree, lam=lam))
    assert browser.each(".slider b") == [str(degree), format_number(lam)]
    errors = [format_number(fit.test_error), format_number(fit.train_error)]
    assert browser.each(".readouts b") == [*errors, f"{degree} terms"]
    x, y = read_curve(browser)
    # This is a quarter of a pixel.
    assert y == pytest.approx(np.polyval(fit.original[::-1], x), abs=0.005)
    stems = browser.each(".card:last-child svg svg .dots", "e.getAttribute('d')")
    assert "".join(stems).count("M") == degree


def test_keys_move_both_sliders_through_regvizs_own_fits(browser, sine):
    lams = sweep_sliders(scene_of(RIDGE), ["basis", "penalty"], AnimationSetup(2, 4))[1].values
    browser.open(sine)
    assert_shows(browser, 3, 0.5)
    browser.press(DEGREE, "ArrowRight")
    assert_shows(browser, 4, 0.5)
    browser.press(LAMBDA, "ArrowRight", "ArrowRight")
    assert_shows(browser, 4, lams[lams.index(0.5) + 2])
    browser.press(LAMBDA, "Home")
    browser.press(DEGREE, "Home")
    assert_shows(browser, 2, 0.0)
    assert browser.each("input", "e.getAttribute('aria-valuetext')") == ["2", "0"]
    assert browser.requests == [sine.as_uri()] and not browser.complaints


def test_a_phone_stacks_the_plots_and_takes_a_finger(browser, sine):
    browser.open(sine, PHONE)
    browser.swipe(DEGREE, 0.5, 0.7, 0.98)
    assert_shows(browser, 4, 0.5)
    first, second = browser.each(".card", "e.getBoundingClientRect().toJSON()")
    assert second["top"] >= first["bottom"]
    assert browser.run("document.documentElement.scrollWidth") == PHONE[0]
    sizes = (
        "parseFloat(getComputedStyle(e).fontSize) * Math.hypot(...(m => [m.a, m.b])(e.getCTM()))"
    )
    assert min(browser.each(".card text", sizes)) > 9.5


def test_without_scripts_it_shows_the_first_frame(browser, sine):
    browser.open(sine, scripts=False)
    assert_shows(browser, 3, 0.5)
    assert browser.each("input", "e.disabled") == [True, True]
    assert "scripts turned on" in browser.run("document.body.innerText")


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not installed")
def test_print_shows_the_first_frame_and_leaves_the_sliders(browser, sine):
    browser.open(sine).press(DEGREE, "End")
    read = subprocess.run(["pdftotext", "-", "-"], input=browser.pdf(), capture_output=True)
    assert b"3 terms" in read.stdout and b"4 terms" not in read.stdout
    assert_shows(browser, 4, 0.5)


def test_the_page_runs_no_script_but_its_own(browser, sine):
    browser.open(sine)
    browser.run("document.body.append(Object.assign(document.createElement('script'), "
                "{text: 'window.ran = 1'}))")  # fmt: skip
    assert browser.run("window.ran") is None and browser.complaints


def test_names_stay_text_in_every_frame(browser, tmp_path):
    x = np.random.default_rng(0).uniform(size=30)
    rows = [(a, a + np.sin(9 * a), f"{HOSTILE}{k % 2}") for k, a in enumerate(x)]
    with (data := tmp_path / "a&b.csv").open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([(f"x{HOSTILE}", f"y{HOSTILE}", "g"), *rows])
    flags = str(data), "--y", f"y{HOSTILE}", "--x", f"x{HOSTILE}", "--by", "g", "--degree", "1"
    sweep = ["--figure", "fit", "table", "--sweep", "basis", "--sweep-range", "1", "2"]
    browser.open(path := export(tmp_path / "a.html", *flags, *sweep))
    for key in ("End", "Home"):
        browser.press(DEGREE, key)
        assert browser.run("document.title") == f"y{HOSTILE} in a&b.csv"
        assert any(HOSTILE in cell for cell in browser.each("td"))
        assert not browser.each("img") and len(browser.each("script", "1")) == 2
    assert browser.requests == [path.as_uri()] and not browser.complaints


def test_each_frame_has_its_own_warnings_or_reason(browser, tmp_path):
    sliders, path = [setting("power", [0.0, 1.0, 50.0], 1.0)], tmp_path / "a.html"
    scene = scene_of(example("engel").changed(power=1.0))
    notes = write_view(path, scene, ["fit"], sliders)
    assert "no fit in 1 frame of 3" in warnings_in(notes)[0]
    browser.open(path)
    assert "fan out" in "".join(browser.each(".notes .warning"))
    browser.press("input", "Home")
    assert "fan out" not in "".join(browser.each(".warning"))
    browser.press("input", "End")
    assert "too large" in browser.each(".problem")[0] and not browser.each(".card svg")
    write_view(path, scene, ["fit"], sliders, lambda s: f"P{s and s.fit.settings.data.power}")
    assert not browser.open(path).each(".warning")
    for key, words in (("Home", "P0.0"), ("End", "PNone")):
        browser.press("input", key)
        assert browser.each(".words") == [words]


@pytest.mark.parametrize(
    ("name", "changes", "plots", "element"),
    [
        ("sine", {"degree": 2}, ["geometry", "normal-equations"], ".equation path"),
        ("sine", {"degree": 2}, ["design", "correlation"], "image"),
        ("statecrime", {}, ["fit"], "svg svg"),
        ("two-inputs", {}, ["surface-3d"], "svg svg"),
        ("yes-no", {}, ["fit", "calibration"], "svg svg"),
    ],
)
def test_formulas_images_and_tiles_follow_the_slider(
    browser, tmp_path, name, changes, plots, element
):
    settings = example(name).changed(penalty="ridge", lam=0.1, **changes)
    write_view(tmp_path / "a.html", scene_of(settings), plots, [setting("lam", [0.1, 9.0], 0.1)])
    first = browser.open(tmp_path / "a.html").each(".cards", "e.innerHTML")
    browser.press("input", "End")
    assert browser.each(element) and not browser.each(".message") and not browser.complaints
    assert "λ = 9." in browser.each(".notes")[0]
    browser.press("input", "Home")
    assert browser.each(".cards", "e.innerHTML") == first


def test_a_curve_loses_only_corners_that_cannot_be_seen():
    x = np.linspace(0, 400, 2001)
    y = 100 * np.sin(x / 40) + 30 * (np.arange(len(x)) == 777)
    path = write_shape(Strokes(np.c_[x[:-1], y[:-1], x[1:], y[1:]], "#000000", 1, is_curve=True))
    steps = np.array(re.findall(r"-?\d+", path.partition(' d="')[2]), float).reshape(-1, 2)
    drawn = np.cumsum(steps, axis=0) / 10
    assert len(drawn) < 200 and np.interp(x, *drawn.T) == pytest.approx(y, abs=0.2)


def test_too_many_frames_are_thinned_around_the_start(tmp_path, monkeypatch, browser):
    monkeypatch.setattr(live, "MAX_LIVE_FRAMES", 12)
    sliders = sweep_sliders(scene := scene_of(RIDGE), ["basis", "penalty"])
    (note,) = write_view(tmp_path / "a.html", scene, ["fit", "coefficients"], sliders)
    assert "has 12 of the" in note
    assert_shows(browser.open(tmp_path / "a.html"), 3, 0.5)
    browser.press(DEGREE, "End")
    assert browser.each(".slider b")[0] == str(sliders[0].values[-1])


def test_too_many_bytes_are_thinned_early_or_refused(tmp_path, monkeypatch):
    scene, path, drawn = scene_of(RIDGE), tmp_path / "a.html", []
    sliders = [setting("lam", list(np.geomspace(0.5, 50, 500)), 0.5)]
    monkeypatch.setattr(live, "_SPARE_BYTES", 10_000)
    monkeypatch.setattr(live, "MAX_LIVE_BYTES", 40_000)
    (note,) = write_view(path, scene, ["fit"], sliders, lambda s: drawn.append(s) or "")
    assert "of the 500 frames" in note and 20_000 < path.stat().st_size < 40_000
    assert len(drawn) < 100
    monkeypatch.setattr(live, "MAX_LIVE_BYTES", 15_000)
    with pytest.raises(RegvizError, match="needs more"):
        write_view(path, scene, ["fit"], [replace(sliders[0], start=sliders[0].values[7])])


@pytest.mark.parametrize(
    ("flags", "name", "cause"),
    [
        ("--sweep basis basis", "a.html", "two different"),
        ("--sweep basis penalty loss", "a.html", "two different"),
        ("--sweep loss", "a.html", "no δ or τ"),
        ("--sweep power", "a.html", "above 0"),
        ("--sweep basis --pixels 500", "a.html", "fits its screen"),
        ("--sweep basis penalty", "a.gif", "one knob"),
    ],
)
def test_sliders_that_cannot_be_had_are_refused(tmp_path, capsys, flags, name, cause):
    assert main(["export", "--example", "sine", *flags.split(), "--out", str(tmp_path / name)])
    assert cause in capsys.readouterr().err and not list(tmp_path.iterdir())


def test_the_report_loads_nothing_and_fits_both_screens(browser, tmp_path):
    path = export(tmp_path / "a.html", "--example", "engel", "--figure", "fit", "table")
    for size in (DESKTOP, PHONE):
        browser.open(path, size)
        assert browser.run("document.documentElement.scrollWidth") <= size[0]
        assert browser.each("img", "e.naturalWidth > 0") == [True]
        assert browser.requests == [path.as_uri()] and not browser.complaints
