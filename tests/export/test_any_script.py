"""Names in any script reach LaTeX and PDF, as other programs read them."""

import io
import shutil
import subprocess
import sys
import unicodedata

import numpy as np
import pytest
from PIL import Image

from regviz.analysis.workspace import Workspace
from regviz.data.frames import as_table
from regviz.export.equations.equation import equation
from regviz.export.markup import latex_text, with_stand_ins
from regviz.export.pictures.rendering import render
from regviz.export.pictures.sheet import Sheet
from regviz.export.tables.coefficients import coefficient_text
from regviz.figures.core.axes import Axis
from regviz.figures.core.description import Figure
from regviz.model.settings import Data, Settings


def needs(*programs):
    return pytest.mark.skipif(not all(map(shutil.which, programs)), reason=f"needs {programs}")


def run(folder, *command):
    done = subprocess.run(command, cwd=folder, capture_output=True)
    assert done.returncode == 0, done.stdout[-800:]
    return done.stdout


def typeset(folder, body, preamble=""):
    document = rf"\documentclass{{article}}{preamble}\begin{{document}}{body}\end{{document}}"
    (folder / "a.tex").write_text(document, "utf-8")
    run(folder, "pdflatex", "-interaction=nonstopmode", "-halt-on-error", "a.tex")


@needs("pdflatex")
def test_every_character_compiles_without_a_package(tmp_path):
    # What Unicode gives no parts is treated alike, so a sample of the large scripts is enough.
    letters = [
        letter
        for letter in map(chr, range(sys.maxunicode + 1))
        if letter < "\u2800" or unicodedata.decomposition(letter) or ord(letter) % 997 == 0
    ]
    body = "\n\n".join(rf"$\textit{{a{latex_text(letter)}b}}$" for letter in letters)
    typeset(tmp_path, with_stand_ins(body))


@needs("pdflatex", "pdftotext")
def test_a_model_compiles_and_shows_its_names(tmp_path):
    table = as_table({"∆T √n": range(8), "città": ["Gdańsk ą", "温"] * 4, "y": np.sin(range(8))})
    data = Data(table, "y")
    fit = Workspace().fit(Settings(data).changed(inputs=("∆T √n", "città")))
    body = equation(fit, "latex") + coefficient_text(fit, "latex")
    typeset(tmp_path, body, r"\usepackage{amsmath}")
    text = run(tmp_path, "pdftotext", "a.pdf", "-").decode()
    assert [text.count(words) for words in ("∆", "√", "[U+6E29]", "[U+")] == [2] * 4


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("ą", r"\UseTextAccent{T1}{\k}{a}"),
        ("c\u030c", r"\v{c}"),
        ("ệ", r"\^{\d{e}}"),
        ("CO₂ ㎏", r"CO\textsubscript{2} kg"),
        ("1⅓", r"1\ {1/3}"),
        ("Тай", "Тай"),
    ],
)
def test_latex_spells_what_it_can(text, latex):
    assert latex_text(text) == latex


@needs("mutool", "pdftoppm")
@pytest.mark.parametrize("name", ["温度と気圧", "Температура"])
def test_pdf_viewers_draw_the_label_that_a_png_has(tmp_path, name):
    def ink(picture):
        return (255 - np.asarray(Image.open(io.BytesIO(picture)).convert("L"), float)).sum()

    def inks(label):
        figures, sheet = [Figure("", Axis(label), Axis(""))], Sheet(dpi=200)
        png, notes = render(figures, "png", sheet)
        if notes:
            pytest.skip("no installed font has these characters")
        (tmp_path / "a.pdf").write_bytes(render(figures, "pdf", sheet)[0])
        mupdf = run(tmp_path, "mutool", "draw", "-q", "-r", "200", "-F", "png", "-o-", "a.pdf")
        poppler = run(tmp_path, "pdftoppm", "-r", "200", "-png", "a.pdf")
        return np.array([ink(png), ink(mupdf), ink(poppler)])

    in_png, *in_viewers = inks(name * 2) - inks(name)
    assert in_viewers == pytest.approx([in_png] * 2, rel=0.3)


def test_a_pdf_keeps_truetype_fonts_where_it_can():
    pdf, _ = render([Figure("Température", Axis("λ"), Axis("y"))], "pdf", Sheet())
    assert b"/CIDFontType2" in pdf and b"/Type3" not in pdf
