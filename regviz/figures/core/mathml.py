"""TeX to MathML that is safe to lay out, and MathML to the words that a screen reader says."""

import html
import re
import unicodedata
from contextlib import suppress
from itertools import pairwise
from xml.etree.ElementTree import Element

from regviz.base.errors import RegvizError

LONGEST = 1000
_MOST_WORK = 6000
_LARGEST_LENGTH = 20
# A definition can expand without end.
_REFUSED = re.compile(r"\\(?:newcommand|newenvironment|def|DeclareMathOperator|href|style|class)")
_ENVIRONMENT = re.compile(r"([pbBvV]?matrix|smallmatrix|array|cases|align|aligned|equation)\*?")
# Unlike in TeX, a word of three letters or more, such as RSS, is one upright name.
_WORD = re.compile(
    r"\\(?:begin\s*\{array\}|begin|end|text[a-z]*|math[a-z]+|operatorname\*?|mbox|color)"
    r"\s*\{[^{}]*\}|\\[A-Za-z]+|\\.|[_^]\s*[A-Za-z]|(?P<name>[A-Za-z]{3,}|\bdf\b)"
)
_SPELLINGS = {
    r"\\(?:mathrm|text)\s*\{([A-Za-z]{2,})\}": r"\\operatorname{\1}",
    r"\\mathrm\s*(?:\{(\w)\}|(\w))": r"\\text{\1\2}",
    "ŷ": r"\\hat{y}",
    r"\\arg\s*(?:\\,)?\s*\\(min|max)(?![a-z])": r"\\arg\1",
    r"(?<!\\)%": r"\\%",
    # Without braces, a power of a matrix would take only its last bracket.
    r"\\begin\{[a-zA-Z]matrix\}": r"{\g<0>",
    r"\\end\{[a-zA-Z]matrix\}": r"\g<0>}",
    r"\{aligned\}": "{align*}",
    "∑": r"\\sum ",
    r"(?<=\^)\*|(?<=\^\{)\*": "∗",
    "∏": r"\\prod ",
    "∫": r"\\int ",
    r"‖|\|\||\\[lr]Vert(?![a-z])": r"\\|",
}
_LAID_OUT_ONCE = {"msub", "msup", "msubsup", "mfrac", "mtable", "mtr"}
_TIGHT = {*"/′″∇∂∞⊤⟨⟩"}
_CAUSES = {
    "DoubleSubscriptsError": "it has two subscripts in a row",
    "DoubleSuperscriptsError": "it has two superscripts in a row",
    "ExtraLeftOrMissingRightError": r"a \left has no \right",
    "MissingEndError": r"a \begin has no \end",
    "MissingSuperScriptOrSubscriptError": "nothing follows a ^ or a _",
    "RecursionError": "it is nested too deeply",
}
INCOMPLETE = "a command lacks a part, or is in the wrong place"
_SPOKEN = {
    **dict.fromkeys(("msub", "munder"), "{} sub {}"),
    **dict.fromkeys(("msubsup", "munderover"), "{} sub {} to the {}"),
    "msup": "{} to the {}",
    "mover": "{} {}",
    "mfrac": "{} over {}",
    "mroot": "root {1} of {0}",
}
_POWERS = {"2": "squared", "T": "transposed", "⊤": "transposed", "′": "prime"}
_ACCENTS = {"\u0302": "hat", "ˆ": "hat", "^": "hat", "¯": "bar", "~": "tilde", "\u0303": "tilde"}


class TexError(RegvizError):
    """Its message is the cause, as the end of a sentence."""


def to_mathml(source: str, display: bool) -> Element:
    from latex2mathml.converter import convert_to_element

    if len(source) > LONGEST:
        raise TexError(f"it is longer than {LONGEST:,} characters")
    if refused := _REFUSED.search(source):
        raise TexError(f"{refused[0]} is not supported")
    for name in re.findall(r"\\begin\s*\{([^}]*)\}", source):
        if not _ENVIRONMENT.fullmatch(name):
            raise TexError(f"the environment {name} is not known")
    signs = re.findall(r"\\.|[{}]", source)
    if signs.count("{") != signs.count("}"):
        raise TexError("its braces { } are not in pairs")
    source = _WORD.sub(lambda m: rf"\operatorname{{{m[0]}}}" if m["name"] else m[0], source)
    if display:
        source = re.sub(r"Σ(?=_\{?[A-Za-z])", "∑", source)
    for typed, spelling in _SPELLINGS.items():
        source = re.sub(typed, spelling, source)
    try:
        root = convert_to_element(source, display="block" if display else "inline")
    except Exception as error:
        raise TexError(_CAUSES.get(type(error).__name__, INCOMPLETE)) from error
    for element in root.iter():
        element.text = html.unescape(element.text or "")
    for element in root.iter():
        _mend(element)
    for row in list(root.iter("mrow")):
        _space(row)
    _drop_needless_rows(root)
    if _work(root, 1) > _MOST_WORK:
        raise TexError("it is too large, or nested too deeply")
    return root


def to_words(element: Element) -> str:
    parts = [to_words(child) for child in element]
    if template := _SPOKEN.get(element.tag):
        if element.tag.endswith("sup") and parts[-1] in _POWERS:
            template = template.replace("to the {}", _POWERS[parts[-1]])
        return template.format(*(f"({part})" if " " in part else part for part in parts))
    if element.tag == "msqrt":
        return f"root of ({' '.join(parts)})"
    if parts:
        return {"mtable": "; ", "mtr": ", "}.get(element.tag, " ").join(filter(None, parts))
    text = element.text or ""
    return _ACCENTS.get(text) or unicodedata.normalize("NFKC", text).strip()


def _drop_needless_rows(root: Element) -> None:
    """Each row doubles the time that ziamath takes for what is inside it."""
    for parent in reversed(list(root.iter())):
        for place, row in enumerate(parent):
            if row.tag == "mrow" and len(row) == 1 and row[0].tag != "mo" and not row.attrib:
                parent[place] = row[0]
    if len(root) and root[0].tag == "mrow" and root[0].find("mspace[@linebreak]") is None:
        root[:] = list(root[0])


def _work(element: Element, times: int) -> int:
    """Count the symbols that ziamath will place. It lays out most parts twice, at every depth."""
    if times > _MOST_WORK:
        return times
    inner = times if element.tag in _LAID_OUT_ONCE else 2 * times
    return times + sum(_work(child, inner) for child in element)


def _mend(element: Element) -> None:
    """Refuse what the converter passed over, and tell the signs that were typed from letters."""
    text = element.text or ""
    if text.startswith("\\"):
        # TeX has no name for the Greek letters that look Latin, such as \Alpha.
        with suppress(KeyError):
            case = "CAPITAL" if text.istitle() else "SMALL"
            text = element.text = unicodedata.lookup(f"GREEK {case} LETTER {text[1:].upper()}")
    if element.tag in _SPOKEN and len(element) != _SPOKEN[element.tag].count("{"):
        raise TexError(INCOMPLETE)
    if element.tag != "mtext" and re.match(r"\\.|&", text):
        raise TexError("& is outside a matrix" if text == "&" else f"{text} is not known")
    element.attrib.pop("xmlns", None)
    if element.tag == "mi" and element.get("mathvariant") == "bold":
        element.set("mathvariant", "bold normal")
    if element.tag == "mi" and text in (*"ϵϕϑϖϱ",):
        element.attrib.setdefault("mathvariant", "italic")
    if element.tag == "mover" and element[1].text == "^":
        element[1].text = "ˆ" if element.get("accent") else "\u0302"
    lengths = (value for key, value in element.attrib.items() if key != "mathcolor")
    for length in " ".join(lengths).split():
        for number in (length, length[:-2]):
            if not abs(_number(number)) <= _LARGEST_LENGTH:
                raise TexError(f"the length {length} is too large")
    if element.tag == "mi" and len(text) == 1 and unicodedata.category(text) == "Sm":
        element.tag = "mo"
    if _is_name(element):
        element.tag = "mo"
        element.attrib |= {"lspace": "0", "rspace": "0", "mathvariant": "normal"}
    if element.tag == "mo" and text in _TIGHT and "fence" not in element.attrib:
        element.attrib |= {"lspace": "0", "rspace": "0", "stretchy": "false"}


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return 0.0


def _space(row: Element) -> None:
    """Put thin spaces beside names such as log, and none after the sign of a negative number."""
    for place, (left, right) in reversed(list(enumerate(pairwise(map(_base, row)), 1))):
        is_after_term = left.tag != "mo" or _is_name(left) or left.text in (")", "]")
        is_before_term = right.tag != "mo" or _is_name(right) or right.text in ("‖", "|")
        is_operator = _is_name(right) or right.text in (*"∑∏∫Σ",)
        if (_is_name(left) and is_before_term) or (is_operator and is_after_term):
            row.insert(place, Element("mspace", width="0.14em"))
        elif right.text in ("−", "+") and not (is_after_term or left.text in (*"‖|}′″!",)):
            right.set("form", "prefix")


def _base(element: Element) -> Element:
    return element[0] if element.tag.startswith(("msu", "munder")) else element


def _is_name(element: Element) -> bool:
    text = element.text or ""
    return element.tag in ("mi", "mo") and len(text) > 1 and text[0].isalpha()
