"""The user's own words, written so that Markdown and LaTeX show them and obey none of them."""

import re

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
_GREEK = "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi"
_MORE_GREEK = "pi rho varsigma sigma tau upsilon varphi chi psi omega"
_CAPITALS = "Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
# pdfLaTeX stops at these characters unless they are spelled as mathematics.
_SYMBOLS = dict(
    zip(
        "αβγδεζηθικλμνξπρςστυφχψωΓΔΘΛΞΠΣΦΨΩ≤≥≈∞",
        f"{_GREEK} {_MORE_GREEK} {_CAPITALS} le ge approx infty".split(),
        strict=True,
    )
)
_LATEX = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    | {mark: f"\\ensuremath{{\\{name}}}" for mark, name in _SYMBOLS.items()}
    | {mark: f"\\textsubscript{{{digit}}}" for digit, mark in enumerate("₀₁₂₃₄₅₆₇₈₉")}
    | {mark: f"\\textsuperscript{{{digit}}}" for digit, mark in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")}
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
        "⁻": r"\textsuperscript{\ensuremath{-}}",
    }
)


def one_line(text: str) -> str:
    """With a space for each line break, control character or other code that XML forbids."""
    return _UNPRINTABLE.sub(" ", text)


def latex_text(text: str) -> str:
    # Two hyphens would join into a dash.
    return re.sub("-(?=-)", "-{}", one_line(text).translate(_LATEX))


def markdown_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$^@:]", r"\\\g<0>", one_line(text))


def latex_number(text: str) -> str:
    """A number as Python writes it, for math mode."""
    mantissa, _, power = text.replace("inf", r"\infty").partition("e")
    return f"{mantissa} \\times 10^{{{int(power)}}}" if power else mantissa
