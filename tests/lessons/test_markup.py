"""The markup of a lesson's text, and the glossary."""

import pytest

from regviz.lessons.glossary import read_glossary
from regviz.lessons.markup import formula_faults, formulas, paragraphs, plain, unwrapped
from regviz.project.lesson import Lesson, Step


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        (r"$\hat y$ and $x^2$", r"\hat y and x^2"),
        ("It costs $5 and $10.", "It costs $5 and $10."),
        ("<b>a</b> & 2 ** 3 ** 4", "<b>a</b> & 2 ** 3 ** 4"),
        ("a **bold** word", "a bold word"),
    ],
)
def test_what_is_typed_and_what_is_shown(typed, shown):
    assert plain(typed) == shown


def test_a_displayed_formula_may_take_several_lines():
    text = "Let $x$ be\n$$\na \\\\\n\nb\n$$\nhere."
    for written in (text, unwrapped(text)):
        assert formulas(paragraphs(written)) == [("x", False), (r"a \\ b", True)]


def test_each_faulty_formula_is_named_once_with_its_cause():
    assert formula_faults(r"$x^2$, $\foo x$, $\foo x$ and $\frac{a}{b$") == [
        r"$\foo x$ is shown as typed, because \foo is not known.",
        r"$\frac{a}{b$ is shown as typed, because its braces { } are not in pairs.",
    ]


def test_lines_of_a_file_are_joined_except_for_formulas_and_items():
    text = "\none\ntwo\n$x$\nthree\n\nfour\n- five\n  six\n- seven\n"
    assert unwrapped(text).split("\n") == [
        "one two",
        "$x$",
        "three",
        "four",
        "- five six",
        "- seven",
    ]


def test_terms_are_whole_words_and_the_longest_wins():
    text = "Residuals, a residual sum of squares, the map, a MAP, determine, residual."
    found = [(text[start:end], one.term) for start, end, one in read_glossary().find(text)]
    assert found == [("Residuals", "residual"), ("residual sum of squares", "RSS"), ("MAP", "MAP")]


def test_a_term_is_defined_once_where_it_is_first_used():
    glossary = read_glossary()
    steps = Step(None, "The **RSS** and the noise."), Step(None, "RSS, noise, rank", "Ridge")
    new = glossary.to_define(Lesson("t", steps, "A knot."), glossary.used_in("rank"))
    assert [[one.term for one in terms] for terms in new] == [["noise"], ["ridge"], ["knot"]]
