"""Formulas as outlines: where their parts stand, and what a stranger's formula cannot do."""

import random
import re
import subprocess
import sys
import tomllib
from xml.etree import ElementTree

import numpy as np
import pytest

from regviz.base.package import RESOURCES
from regviz.figures.core.typesetting import typeset, typeset_caption
from regviz.lessons.markup import formula_faults, unwrapped


def outlines(source):
    formula = typeset(source, display=True)
    assert not formula.fault
    return [stamp.outline for stamp in formula.stamps]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (r"\mathbf{A}\mathbf{xy}", r"\text{𝐀𝐱𝐲}"),
        (r"\arg\min", r"\text{argmin}"),
        ("RSS + df x", r"\text{R}\text{S}\text{S}+\text{d}\text{f}\text{𝑥}"),
        (r"\epsilon\varepsilon\phi", r"\text{𝜖𝜀𝜙}"),
        (r"\mathrm{d}", r"\text{d}"),
        ("λ Σ_j β_j ≤ ‖ŷ‖", r"\lambda \sum_j \beta_j \le \|\hat y\|"),
        (r"\Alpha 5% x", r"Α 5\% x"),
    ],
)
def test_spellings_that_give_the_same_symbols(typed, meant):
    assert outlines(typed) == outlines(meant.replace("argmin", "arg\u2009min"))


def test_a_matrix_has_rows_and_columns_between_brackets_and_takes_a_power():
    formula = typeset(r"\begin{bmatrix} a & b \\ c & d \end{bmatrix}^2", display=True)
    left, a, b, c, d, right, power = formula.stamps
    assert left.x < a.x < b.x < right.x < power.x and c.x < d.x
    assert power.y < a.y == b.y < 0 < c.y == d.y
    assert formula.words == "([ a, b; c, d ]) squared"


def test_the_limits_of_a_sum_are_beside_it_in_a_sentence_and_under_it_on_display():
    inline, displayed = (typeset(r"\sum_{i=1}^n x", display) for display in (False, True))
    assert inline.stamps[-1].y == displayed.stamps[-1].y == 0
    assert inline.width > displayed.width and inline.descent < displayed.descent


def test_a_large_matrix_and_a_deep_textbook_formula_are_within_the_limit():
    rows = r"\\".join(["&".join(["x_{11}^2"] * 6)] * 6)
    assert len(outlines(rf"\begin{{bmatrix}}{rows}\end{{bmatrix}}")) > 4 * 36
    assert outlines(
        r"\frac{1}{2n} \sum_{i=1}^n \left( \frac{y_i - \sum_{j=1}^{p} x_{ij} \beta_j}"
        r"{\sqrt{\hat\sigma_{i}^{2} + \frac{\tau^2}{n_{g}}}} \right)^2"
    )


def test_what_format_1_took_is_still_set():
    names = """sum prod int infty partial nabla ell cdot times pm le ge ne approx leq geq neq sim
    propto to top dots ldots cdots sqrt | quad , { } log ln exp sin cos min max hat bar mathrm text
    alpha epsilon omicron lambda Lambda Omega Beta"""
    sources = [rf"a \{name} b" for name in names.split()]
    sources += [r"\left( \frac 1 n \right)", "x_ij", "f'(x)", r"\text{test error}", "a_{b_c}^2"]
    assert [source for source in sources if typeset(source).fault] == []


def test_every_formula_of_the_built_in_lessons_is_set():
    def texts(value):
        if isinstance(value, dict | list):
            for item in value.values() if isinstance(value, dict) else value:
                yield from texts(item)
        elif isinstance(value, str):
            yield unwrapped(value)

    files = [tomllib.loads(file.read_text("utf-8")) for file in RESOURCES.rglob("*.toml")]
    text = "\n".join(texts(files))
    assert text.count("$") > 200 and formula_faults(text) == []


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("x+" * 5000, "longer than 1,000"),
        ("{x" * 30 + "}" * 30, "nested too deeply"),
        ("{x" * 330 + "}" * 330, "nested too deeply"),
        (r"\sqrt" * 150 + " x", "nested too deeply"),
        (r"\def\a{\a\a}\a", r"\def is not supported"),
        (r"\href{javascript:alert(1)}{x}", r"\href is not supported"),
        (r"\left(\rule{1em}{99999999em}\right)", "too large"),
        (r"\input{notes}", r"\input is not known"),
        ("a & b", "outside a matrix"),
        (r"\begin{bmatrix} 1", r"has no \end"),
        (r"\begin{nonsense} 1 \end{nonsense}", "is not known"),
        ("x_1_2", "two subscripts"),
        (r"\frac{1}", "lacks a part"),
        ("誤", "has no “誤”"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_set_stays_as_typed_and_has_a_cause(source, cause):
    formula = typeset(source)
    assert cause in formula.fault
    assert (formula.words, formula.stamps) == (f"${source}$", ())


def test_no_formula_puts_its_own_markup_in_a_page():
    pieces = r"""{ } ^ _ \frac \hat \text{ \color{ " <script> </mi> &lt; x 1 \\ \left( \right)"""
    rng, tags = random.Random(0), set()
    for _ in range(300):
        formula = typeset("".join(rng.choices(pieces.split(), k=4)))
        tags |= {e.tag for e in ElementTree.fromstring(f"<p>{formula.html()}</p>").iter()}
        assert re.fullmatch(r"[MLQC\d -]*", formula.path())
    assert tags == {"p", "svg", "path"}


@pytest.mark.parametrize(
    "source",
    [
        r"λ = \frac{2σ^{2}}{t} = \frac{2·(0.25)^{2}}{1.97×10^{−16}} = 3.48",
        r"η = 0.0544 \quad ‖β_{170} − β^{*}‖ = −6.9 \quad β_{1}^{2} + x^{3}_{4} + x^{0}",
    ],
)
def test_digits_that_replace_zeros_stand_where_they_would_have_been_set(source):
    whole, parts = typeset(source, display=True).stamps, typeset_caption(source)
    lefts = np.cumsum([0, *(part.width for part in parts)])
    placed = [
        (stamp.outline, left + stamp.x, stamp.y)
        for left, part in zip(lefts, parts, strict=False)
        for stamp in part.stamps
    ]
    assert [outline for outline, _, _ in placed] == [stamp.outline for stamp in whole]
    # ziamath moves what follows a script by the ink of its last digit, which differs a little.
    np.testing.assert_allclose([x for _, x, _ in placed], [s.x for s in whole], atol=0.125)
    np.testing.assert_allclose([y for _, _, y in placed], [s.y for s in whole], atol=0.02)


def test_a_drag_lays_nothing_out_while_only_digits_change():
    source = r"‖β_{%d}‖ = \frac{1}{%.2f×10^{%d}}"
    typeset_caption(source % (10, 1, 6))
    before = typeset.cache_info().misses
    for step in range(11, 40):
        typeset_caption(source % (step, step / 7, step % 10))
    assert typeset.cache_info().misses == before


def test_the_library_is_not_loaded_until_there_is_a_formula():
    program = """import sys, regviz.gui.window, regviz.figures.core.typesetting as t
t.typeset_caption("")
assert not {"ziamath", "latex2mathml"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", program], check=True, cwd=RESOURCES.parent)
