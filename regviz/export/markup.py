"""The user's own words, so that HTML, Markdown and LaTeX show them and obey none of them."""

import re
import unicodedata
from html import escape

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
_MATHEMATICS = {
    "αβγδεζηθικλμνξ": "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi",
    "πρςστυφχψωϕϵ": "pi rho varsigma sigma tau upsilon varphi chi psi omega phi epsilon",
    "ΓΔΘΛΞΠΣΥΦΨΩ": "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega",
    "∆∇∂√∑∏∫∞∓∗∘⋅∙": "Delta nabla partial surd sum prod int infty mp ast circ cdot bullet",
    "≤≥≠≈∼≡∝≪≫∈∩∪⊥∥": "le ge ne approx sim equiv propto ll gg in cap cup perp parallel",
    "↔⇒∅∠ℓℏ": "leftrightarrow Rightarrow emptyset angle ell hbar",
}
# LaTeX's default font encoding lacks these, and T1 is always loaded.
_IN_T1 = {
    "ÐðÞþĐđŊŋ‚„": "DH dh TH th DJ dj NG ng quotesinglbase quotedblbase",
    "«»‹›": "guillemotleft guillemotright guilsinglleft guilsinglright",
}
_SPELLINGS = (
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    | {
        mark: rf"\ensuremath{{\{name}}}"
        for marks, names in _MATHEMATICS.items()
        for mark, name in zip(marks, names.split(), strict=True)
    }
    | {
        mark: rf"\UseTextSymbol{{T1}}{{\{name}}}"
        for marks, names in _IN_T1.items()
        for mark, name in zip(marks, names.split(), strict=True)
    }
    | dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο⁄∕", "ABEZHIKMNOPTXo//", strict=True))
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': r"\texttt{\char34}",
        "−": r"\ensuremath{-}",
        "′": r"\ensuremath{'}",
    }
)
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0326\u0327",
        [*(f"\\{name}" for name in "`'^~=u.\"rHvd"), r"\textcommabelow", r"\c"],
        strict=True,
    )
) | {"\u0328": r"\UseTextAccent{T1}{\k}"}
# The space keeps 1⅓ from reading as 11/3.
_FORMS = {"<super>": r"\textsuperscript", "<sub>": r"\textsubscript", "<fraction>": "\\ "}
_READ_AS_THEY_ARE = re.compile(r"[\x00-\xffıŁłŒœ‐–—‘’“”†‡•…‰€™←↑→↓]")
_ON_MISSING = (
    "% pdfLaTeX prints the code of a character that it has no font for. "
    "XeLaTeX and LuaLaTeX can use any font."
)


def one_line(text: str) -> str:
    """With a space for each line break, control character or other code that XML forbids."""
    return _UNPRINTABLE.sub(" ", text)


def html_text(text: str) -> str:
    return escape("\n".join(map(one_line, text.split("\n"))))


def markdown_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$^@:]", r"\\\g<0>", one_line(text))


def latex_text(text: str) -> str:
    """Characters that it cannot spell stay as they are; `with_stand_ins` lets them compile."""
    letters = unicodedata.normalize("NFC", one_line(text))
    # Two hyphens would join into a dash.
    return re.sub("-(?=-)", "-{}", "".join(_spell(letter) or letter for letter in letters))


def latex_number(text: str) -> str:
    """A number as Python writes it, for math mode."""
    mantissa, _, power = text.replace("inf", r"\infty").partition("e")
    return f"{mantissa} \\times 10^{{{int(power)}}}" if power else mantissa


def with_stand_ins(latex: str) -> str:
    """Define each character at which pdfLaTeX would stop, unless the document has defined it."""
    definitions = [
        rf"\expandafter\providecommand\csname u8:\detokenize{{{letter}}}\endcsname"
        f"{{[U+{ord(letter):04X}]}}%"
        for letter in dict.fromkeys(_READ_AS_THEY_ARE.sub("", latex))
    ]
    return "\n".join([_ON_MISSING, *definitions, latex]) if definitions else latex


def _spell(letter: str) -> str | None:
    """Build it from the parts that Unicode gives it. Return None if LaTeX lacks one of them."""
    if letter in _SPELLINGS:
        return _SPELLINGS[letter]
    if _READ_AS_THEY_ARE.match(letter):
        return letter
    codes = unicodedata.decomposition(letter).split()
    form = codes.pop(0) if codes and codes[0].startswith("<") else ""
    text = ""
    for part in (chr(int(code, 16)) for code in codes):
        if part in _ACCENTS:
            text = f"{_ACCENTS[part]}{{{text}}}"
        elif spelling := _spell(part):
            text += spelling
        else:
            return None
    return f"{_FORMS[form]}{{{text}}}" if form in _FORMS else text or None
