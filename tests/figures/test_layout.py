"""The layout that the renderers share needs only a way to measure text."""

import numpy as np
import pytest

from regviz.figures.core.description import Box, Heading, Labels, Line, Rule, Texts
from regviz.figures.core.theme import LIGHT
from regviz.figures.layout.guides import lay_out_legend, legend_height
from regviz.figures.layout.marks import shapes_of
from regviz.figures.layout.shapes import Medium, Polygon, Strokes, Surface
from regviz.figures.layout.words import elide

SURFACE = Surface(Box(0, 200, 0, 100), 200, 100, LIGHT)


class Typewriter(Medium):
    line, ascent = 18.0, 14.0

    def __init__(self, ratio):
        self.ratio = ratio

    def measure(self, text, scale=1.0, bold=False):
        return 10 * scale * len(text)


SCREEN, PAGE = Typewriter(1.0), Typewriter(0.0)


def texts_of(words):
    return [text for text, _, _ in words.lines]


@pytest.mark.parametrize("most, short", [(9, "residuals"), (8, "residua…"), (2, "r…"), (0, "…")])
def test_eliding_keeps_as_much_as_fits(most, short):
    assert elide("residuals", lambda text: len(text) <= most) == short


def test_labels_stay_in_the_plot_and_later_ones_give_way():
    x, y = np.array([195.0, 190, 20, 250]), np.array([99.0, 95, 20, 20])
    backing, words = shapes_of(Labels(x, y, ("one", "two", "six", "ten"), ink="fit"), SURFACE, PAGE)
    assert texts_of(words) == ["one", "six"]
    assert all(x + width <= 200 and y >= 0 for x, y, width, _ in backing.rectangles)


@pytest.mark.parametrize("x", [20.0, 190.0])
def test_a_label_at_the_top_does_not_cover_its_point(x):
    label = Labels(np.array([x]), np.array([97.0]), ("row 9",), ink="fit")
    ((left, _, width, _),) = shapes_of(label, SURFACE, PAGE)[0].rectangles
    assert left > x + 3 or left + width < x - 3


def test_a_long_heading_loses_a_whole_number_on_a_screen_and_nothing_on_a_page():
    heading = Heading(0, 100, ("MSE 12,345.678",), ink="fit")
    (on_screen,), (on_page,) = (shapes_of(heading, SURFACE, medium) for medium in (SCREEN, PAGE))
    assert texts_of(on_screen) == ["MSE …"]
    assert texts_of(on_page) == ["MSE 12,345.678"] and 140 * on_page.scale < 100


def test_words_at_the_foot_of_a_plot_stay_on_the_screen():
    (words,) = shapes_of(Texts(np.array([100.0]), 5.0, ("low",), ink="fit"), SURFACE, SCREEN)
    assert words.lines == [("low", 100, 100 - 18 + 14)]


def test_only_a_screen_has_a_handle_and_a_far_rule_has_no_shape():
    rule = Rule(50, handle=True, ink="fit")
    assert list(map(type, shapes_of(rule, SURFACE, SCREEN))) == [Strokes, Polygon]
    assert list(map(type, shapes_of(rule, SURFACE, PAGE))) == [Strokes]
    assert not shapes_of(Rule(1e30, ink="fit"), SURFACE, PAGE)


def test_a_legend_has_four_rows_on_a_screen_and_every_word_on_a_page():
    labels = [f"group {i} of the data" for i in range(6)]
    marks = [Line(np.zeros(0), np.zeros(0), ink="fit", label=label) for label in labels]
    assert legend_height(lay_out_legend(marks, (), 150, LIGHT, SCREEN)) == 4 * 20
    entries = lay_out_legend(marks, (), 150, LIGHT, PAGE)
    assert [" ".join(texts_of(entry.shapes[-1])) for entry in entries] == labels
    assert legend_height(entries) == 12 * 20
