"""The markup of a lesson's text, and the glossary."""

import itertools

import pytest

from regviz.lessons.glossary import read_glossary
from regviz.lessons.markup import paragraphs, plain, unwrapped
from regviz.project.lesson import Lesson, Step


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        (r"$\sum_i (y_i - \hat{y}_i)^2$", "Σi (yi − ŷi)2"),
        (r"$$\hat y = \frac{1}{n} \|r\|$$", "ŷ = (1/n) ‖r‖"),
        (r"$$\lambda = \frac{\sigma^2}{2 \tau}$$", "λ = σ2/(2 τ)"),
        (r"$A^\top A \beta \le \|v\|$", "AT A β ≤ ‖v‖"),
        ("It costs $5 and $10.", "It costs $5 and $10."),
        ("<b>a</b> & 2 ** 3 ** 4", "<b>a</b> & 2 ** 3 ** 4"),
        (r"$\unknown x^$", r"\unknown x^"),
        ("a **bold** word", "a bold word"),
    ],
)
def test_what_is_typed_and_what_is_shown(typed, shown):
    assert plain(typed) == shown


def test_variables_are_italic_and_scripts_are_raised():
    (formula,) = paragraphs("$RSS + β_{j}^2x$")
    assert formula.kind == "formula"
    assert [(run.text, run.italic, run.script) for run in formula.runs if run.text != " "] == [
        *(("RSS", False, ""), ("+", False, ""), ("β", True, "")),
        *(("j", True, "_"), ("2", False, "^"), ("x", True, "")),
    ]


def test_a_malformed_formula_loses_no_letter():
    pieces = ["{", "}", "^", "_", r"\frac ", r"\hat{", r"\mathrm{", "q"]
    for parts in (*itertools.product(pieces, repeat=4), ["{"] * 5000, ["^"] * 5000):
        formula = "".join(parts) + "q"
        assert plain(f"${formula}$").count("q") == formula.count("q")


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
