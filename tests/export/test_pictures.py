import io
import logging
import re
import traceback
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib import font_manager
from matplotlib.figure import Figure as Page
from matplotlib.text import Text
from PIL import Image

from regviz.analysis.workspace import Workspace
from regviz.base.errors import RegvizError
from regviz.base.notes import warnings_in
from regviz.base.tasks import Task
from regviz.data.frames import as_table
from regviz.export.pictures import animation, fonts
from regviz.export.pictures.rendering import render
from regviz.export.pictures.sheet import Sheet, arranged
from regviz.figures.catalog import describe
from regviz.figures.core.axes import Axis
from regviz.figures.core.description import Entries, Figure, Heading, Labels, Line, Tile
from regviz.figures.core.scene import Look, Scene
from regviz.figures.core.styles import AnimationSetup
from regviz.figures.topics import TOPICS
from regviz.model.settings import Data, Settings
from regviz.workflow.examples import example


def rendered(settings, plots, form, sheet=None):
    workspace = Workspace()
    figures, sheet = arranged(
        plots, Scene(workspace.fit(settings), Look(), workspace), sheet or Sheet()
    )
    return render(figures, form, sheet)


@pytest.mark.parametrize("topic", TOPICS)
def test_every_page_exports_with_every_glyph(topic):
    settings = example("two-inputs") if topic == "inputs" else example("sine").changed(n=8)
    if topic == "overturn":
        settings = settings.changed(penalty="none", degree=1)
    picture, notes = rendered(settings, TOPICS[topic].plots, "svg")
    assert picture.count(b"<text") > 8
    assert not notes


def test_a_million_rows_make_a_small_pdf():
    picture, _ = rendered(example("sine").changed(n=1_000_000), ("fit",), "pdf")
    assert b"/Subtype /Image" in picture
    assert len(picture) < 2_000_000


def test_greyscale_has_no_colour():
    picture, _ = rendered(example("sine"), ("fit", "map"), "png", Sheet(dpi=50, greyscale=True))
    with Image.open(io.BytesIO(picture)) as image:
        assert np.ptp(np.asarray(image.convert("RGB")), axis=2).max() <= 1


@pytest.mark.parametrize("sheet", [Sheet(width_mm=25), Sheet(3000, 3000, 2400), Sheet(font_size=0)])
def test_an_impossible_page_is_refused(sheet):
    with pytest.raises(RegvizError):
        rendered(example("sine"), ("fit", "path"), "png", sheet)


# Unassigned in Unicode, so that no installed font has it.
NO_GLYPH = "\u0378"


@pytest.mark.parametrize(
    "figure",
    [
        Figure("Table", table=(Entries("term", ("(intercept)", NO_GLYPH)),)),
        Figure("Facets", marks=(Heading(0.0, 1.0, (NO_GLYPH,), ink="fit"),)),
        Figure("Nothing", message=f"“{NO_GLYPH}” is constant."),
    ],
)
def test_a_character_that_no_font_has_is_noted_wherever_it_stands(figure):
    _, notes = render([figure], "png", Sheet(dpi=30))
    assert len(notes) == 1
    assert NO_GLYPH in notes[0]


def install_fonts(monkeypatch, *names):
    """Leaves only these fonts. Each is matplotlib's Last Resort, which covers every character."""
    manager = font_manager.fontManager
    bundled = [entry for entry in manager.ttflist if entry.name == "DejaVu Sans"]
    boxes = next(entry for entry in manager.ttflist if entry.name.startswith("Last Resort"))
    monkeypatch.setattr(manager, "ttflist", bundled + [replace(boxes, name=n) for n in names])


@pytest.mark.parametrize("name", [".LastResort", "LastResort", "Last Resort", "Adobe Blank"])
def test_a_font_of_placeholders_is_never_chosen(name, monkeypatch):
    install_fonts(monkeypatch, name)
    families, notes = fonts.families_for("体重")
    assert name not in families
    assert "体" in notes[0]


def test_a_font_that_macos_hides_is_chosen_last(monkeypatch):
    install_fonts(monkeypatch, ".Hiragino Interface", "Hiragino Sans")
    assert fonts.families_for("体重") == (["DejaVu Sans", "Hiragino Sans", "sans-serif"], [])


def test_all_text_in_an_svg_has_a_fallback_font_and_the_users_words_are_kept():
    title = "<tspan style=\"font-family: 'A';"
    formula = r"\hat\beta = \sum_i \left(\frac{x_i}{\lambda}\right)^2"
    picture, _ = render([Figure(title, formula=formula)], "svg", Sheet())
    styles = [element.get("style", "") for element in ElementTree.fromstring(picture).iter()]
    families = re.findall(r"font-family: ([^;]*)", ";".join(styles))
    assert picture.count(b"<tspan") > 8 and len(families) > 8
    assert not [family for family in families if not family.endswith(", sans-serif")]
    assert title in svg_text(picture)


def svg_text(picture):
    texts = ElementTree.fromstring(picture).iter("{http://www.w3.org/2000/svg}text")
    return " ".join(text.text or "" for text in texts)


@pytest.mark.parametrize("code", ["\x00", "\x01", "\x1b", "\x85", "\udc80", "\uffff"])
@pytest.mark.parametrize("form", ["svg", "pdf", "png"])
def test_a_control_character_is_drawn_as_a_space(code, form):
    name, middle = f"a{code}b", np.array([0.5])
    marks = (
        Heading(0.0, 1.0, (name,), ink="fit"),
        Labels(middle, middle, (name,), ink="fit", label=name),
    )
    figures = [
        Figure(name, Axis(name, 0, 2, names=(name,)), Axis(name), marks, name, explanation=name),
        Figure("Table", table=(Entries(name, (name,)),)),
        Figure("Nothing", message=name),
    ]
    picture, notes = render(figures, form, Sheet(dpi=30, caption=name))
    assert not notes
    assert form != "svg" or svg_text(picture).count("a b") == 13


NAMES = [f"Household spending on group {i} (EUR per month)" for i in range(20)]
TARGET = "WEIGHTED MEAN ANNUAL CONCENTRATION OF NITROGEN DIOXIDE"


@pytest.fixture(scope="module")
def wordy():
    """Figures of a model with many long names."""
    columns = np.random.default_rng(0).standard_normal((21, 60))
    table, workspace = as_table(dict(zip([*NAMES, TARGET], columns, strict=True))), Workspace()
    settings = Settings(Data(table, TARGET)).changed(inputs=tuple(NAMES), penalty="ridge", lam=8.0)
    scene = Scene(workspace.fit(settings), Look(), workspace)
    names = ("fit", "coefficients", "table", "geometry", "surface", "correlation", "descent")
    # Stems stand upright for a hand.
    upright = describe("coefficients", replace(scene, look=Look(guess=())))
    return {name: describe(name, scene) for name in names} | {"upright": upright}


@pytest.mark.parametrize("sheet", [Sheet(), Sheet(270, 280), Sheet(400, font_size=12)])
def test_no_text_leaves_the_page_or_covers_other_text(wordy, sheet, monkeypatch):
    def draw(text, renderer):
        original(text, renderer)
        # A slanted text's box is mostly empty.
        if text.get_visible() and text.get_text() and text.get_rotation() != 45:
            boxes.append((text.get_text(), text.get_window_extent(renderer).padded(-1.5)))
            pages.add(text.get_figure(root=True))

    boxes, pages, original = [], set[Page](), Text.draw
    monkeypatch.setattr(Text, "draw", draw)
    # Words inside a plot are placed by their data.
    monkeypatch.setattr("regviz.export.pictures.plot.shapes_of", lambda *_: [])
    render(list(wordy.values()), "png", replace(sheet, dpi=100, caption="A caption. " * 40))
    (page,) = pages
    assert len(boxes) > 100
    assert not [text for text, box in boxes if page.bbox.count_contains(box.corners()) < 4]
    assert not [(a, b) for (a, one), (b, other) in combinations(boxes, 2) if one.overlaps(other)]


@pytest.mark.parametrize("width", [None, 110])
def test_a_page_with_no_height_grows_to_hold_every_word(wordy, width):
    for name, figure in wordy.items():
        picture, notes = render([figure], "svg", Sheet(width))
        assert not notes, name
        wanted = [figure.title, figure.remark, figure.explanation, figure.x.label]
        wanted += [figure.y.label] if figure.sideways is None else []
        wanted += NAMES if name in ("table", "coefficients") else []
        assert not [words for words in wanted if words not in svg_text(picture)], name


@pytest.mark.parametrize(
    ("name", "words"),
    [("table", "of its 21 rows"), ("geometry", "explanation"), ("upright", "shortened")],
)
def test_what_a_given_page_cannot_hold_is_a_warning(wordy, name, words):
    picture, notes = render([wordy[name]], "png", Sheet(85, 60, dpi=254))
    assert words in warnings_in(notes)[0]
    with Image.open(io.BytesIO(picture)) as image:
        assert image.size == pytest.approx((850, 600), abs=1)


def test_a_sweep_is_as_tall_as_its_tallest_frame(tmp_path):
    workspace, path = Workspace(), tmp_path / "sweep.gif"
    look = Look(animation=AnimationSetup(first=27, width=300))
    scene = Scene(workspace.fit(example("sine").changed(penalty="none", n=60)), look, workspace)
    assert not animation.save_sweep(scene, ("table",), "basis", path)
    with Image.open(path) as image:
        assert image.height > image.width


def test_a_curve_in_a_small_plot_is_cut_to_its_tile():
    steep = Line(np.array([0.0, 1.0]), np.array([-9.0, 9.0]), 6.0, ink="fit")
    tiles = (Tile("$a$", Axis("a"), (steep,)), *(Tile("b", Axis("b"), ()) for _ in range(3)))
    figure = Figure("", y=Axis("y"), tiles=tiles)
    picture, notes = render([figure], "png", Sheet(width_mm=80, height_mm=80))
    pixels = np.asarray(Image.open(io.BytesIO(picture)).convert("RGB"))
    rows = np.flatnonzero((pixels == (0xD5, 0x5E, 0x00)).all(axis=2).any(axis=1))
    assert not notes and 0.2 < np.ptp(rows) / len(pixels) < 0.5


def test_a_pdf_gives_way_while_its_font_is_cut_down_and_logs_nothing(caplog):
    files = set()

    def note_callers():
        files.update(frame.f_code.co_filename for frame, _ in traceback.walk_stack(None))

    with Task(give_way=note_callers).running():
        rendered(example("sine"), ("fit",), "pdf")
    assert any("fontTools" in name for name in files)
    assert not caplog.records
    assert not logging.getLogger("fontTools.ttLib.ttFont").isEnabledFor(logging.DEBUG)
