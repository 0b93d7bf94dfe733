import io

import numpy as np
import pytest
from PIL import Image

from regviz.analysis.examples import example
from regviz.analysis.workspace import Workspace
from regviz.errors import RegvizError
from regviz.export.layout import Layout
from regviz.export.pictures import render
from regviz.export.sheet import Sheet
from regviz.figures.description import Entries, Figure, Heading
from regviz.figures.scene import Look, Scene
from regviz.figures.topics import TOPICS


def rendered(settings, plots, form, sheet=None):
    workspace = Workspace()
    figures, sheet = Layout(plots, sheet or Sheet()).arrange(
        Scene(workspace.fit(settings), Look(), workspace)
    )
    return render(figures, form, sheet)


@pytest.mark.parametrize("topic", TOPICS)
def test_every_page_exports_with_every_glyph(topic):
    settings = example("two-inputs") if topic == "inputs" else example("sine").changed(n=8)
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
