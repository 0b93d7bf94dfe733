"""`export` with log axes, a forecast, and several inputs."""

import re

import pytest

from regviz.cli.main import main
from regviz.export.pictures.sheet import page_figure


@pytest.fixture
def export(tmp_path, capsys):
    """Returns the exit status, and the texts of the picture or else the error."""
    rows = [f"{2001 + k}-01-01,{10**k},{k % 2},{3**k + k % 3}" for k in range(8)]
    (tmp_path / "t.csv").write_text("\n".join(["day,x,z,y", *rows]))

    def run(flags):
        out = tmp_path / "f.svg"
        status = main(
            ["export", str(tmp_path / "t.csv"), "--y", "y", "--out", str(out), *flags.split()]
        )
        return status, capsys.readouterr().err if status else re.findall(
            r">([^<]+)</text>", out.read_text("utf-8")
        )

    return run


def test_fit_with_several_inputs_is_a_curve_for_each_as_in_the_window(export):
    for name in ("fit", "effects"):
        assert {"x", "z", "partial residuals"} <= set(export(f"--x x z --figure {name}")[1])
    assert "observed y" in export("--x x z --figure predicted")[1]


def test_log_axes_and_a_forecast(export):
    assert "10⁶" in export("--x x --figure fit --log x y")[1]
    assert "beyond the data" in export("--x day --figure fit --forecast-to 2012-06-30")[1]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--x x --log x", "one figure"),
        ("--x x --figure coefficients --log x", "shows names"),
        ("--x day --figure fit --log x", "is a date"),
        ("--x day --figure fit --forecast-to soon", "a year or a date"),
        ("--x day --figure fit --forecast-to 2004", "outside the data"),
        ("--x x z --figure fit --forecast-to 9", "one numeric input"),
    ],
)
def test_axes_that_cannot_be_drawn_are_refused(export, flags, cause):
    status, error = export(flags)
    assert status and cause in error


def test_words_ranges_and_scales_are_flags(export):
    flags = "--x x --figure residuals --title Mine --x-label across --y-label up --caption Below"
    texts = export(f"{flags} --x-range -2e3 6000 --y-range 700 900")[1]
    assert {"Mine", "across", "up", "Below", "800"} <= set(texts) and "Residuals" not in str(texts)
    assert "2004" in export("--x day --figure fit --x-range 2003-06-30 auto")[1]
    assert "2002" not in export("--x day --figure fit --x-range 2003-06-30 auto")[1]
    assert "fit" in export("--x x --figure fit")[1]
    assert "fit" not in export("--x x --figure fit --no-legend")[1]


def test_a_caption_can_be_left_out(export):
    whole, bare = (export(f"--x x z --figure spectrum {flag}")[1] for flag in ("", "--no-caption"))
    assert set(bare) < set(whole) | set(bare) and len(" ".join(bare)) < len(" ".join(whole)) / 2


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--title Mine", "one figure"),
        ("--figure fit --y-range 5 1", "below its high end"),
        ("--figure fit --y-range a 1", "a number"),
        ("--figure fit --log y --y-range 0 10", "above 0"),
        ("--figure table --y-range 0 10", "no axes"),
        ("--figure fit --log y --linear y", "both"),
        ("--figure fit --seconds 3", ".gif"),
    ],
)
def test_styles_that_cannot_be_used_are_refused(export, flags, cause):
    status, error = export(f"--x x {flags}")
    assert status and cause in error


def test_a_range_reaches_past_the_main_decades_of_the_path(export, monkeypatch):
    looks = []
    monkeypatch.setattr(
        "regviz.cli.exporting.page_figure",
        lambda name, scene: looks.append(scene.look) or page_figure(name, scene),
    )
    for flags in ("", "--x-range 1e-9 1"):
        assert export(f"--x x z --penalty ridge --figure path {flags}")[0] == 0
    assert [look.whole_path for look in looks] == [False, True]
