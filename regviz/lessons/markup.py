"""The small markup of a lesson's text: **bold**, $formulas$ and lines that start with "- ".

It becomes runs of plain text with a style. Whatever is not understood stays as it was typed.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

# As in Pandoc, so that the dollars in "$5 and $10" are not a formula.
_FORMULA = r"\$(?=\S)([^$]+)(?<=\S)\$(?!\d)"
_INLINE = re.compile(rf"{_FORMULA}|\*\*(?=\S)([^*]+)(?<=\S)\*\*")
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|[A-Za-z]+|.")
_DEEPEST = 20
_SYMBOLS = {
    **{"sum": "Σ", "prod": "∏", "int": "∫", "infty": "∞", "partial": "∂", "nabla": "∇", "ell": "ℓ"},
    **{"cdot": "·", "times": "×", "pm": "±", "le": "≤", "ge": "≥", "ne": "≠", "approx": "≈"},
    **{"leq": "≤", "geq": "≥", "neq": "≠", "sim": "∼", "propto": "∝", "to": "→", "top": "T"},
    **{"dots": "…", "ldots": "…", "cdots": "⋯", "sqrt": "√", "|": "‖", "quad": "\u2003"},
    **{",": "\u202f", "{": "{", "}": "}", "left": "", "right": "", "lambda": "λ", "Lambda": "Λ"},
    **{name: name for name in ("log", "ln", "exp", "sin", "cos", "min", "max")},
}
_ACCENTS = {r"\hat": "\u0302", r"\bar": "\u0304"}
_ENDS_A_TERM = {*"+-−=<>≈≤≥,.;)]}", r"\approx", r"\le", r"\ge", r"\quad", r"\right"}
_SIGNS = {"-": "−", "'": "′"}


@dataclass(frozen=True)
class TextRun:
    text: str
    bold: bool = False
    formula: bool = False
    italic: bool = False
    script: Literal["", "_", "^"] = ""


@dataclass(frozen=True)
class Paragraph:
    runs: tuple[TextRun, ...]
    kind: Literal["text", "item", "formula"] = "text"


def paragraphs(text: str) -> list[Paragraph]:
    """One for each line. A line that is only a formula is set apart."""
    parsed = []
    for line in filter(None, map(str.strip, text.splitlines())):
        if formula := _displayed(line):
            parsed.append(Paragraph(_formula(formula), "formula"))
        elif line.startswith("- "):
            parsed.append(Paragraph(tuple(_runs(line[2:])), "item"))
        else:
            parsed.append(Paragraph(tuple(_runs(line))))
    return parsed


def plain(text: str) -> str:
    return "\n".join("".join(run.text for run in part.runs) for part in paragraphs(text))


def unwrapped(text: str) -> str:
    """For a text whose lines were broken to fit a file: each paragraph becomes one line."""
    lines, is_open = list[str](), False
    for line in (" ".join(line.split()) for line in text.splitlines()):
        if is_open and line and not (line.startswith("- ") or _displayed(line)):
            lines[-1] += f" {line}"
        elif line:
            lines.append(line)
        is_open = bool(line) and not _displayed(line)
    return "\n".join(lines)


def _displayed(line: str) -> str:
    match = re.fullmatch(rf"\$?{_FORMULA}\$?", line)
    return match[1] if match else ""


def _runs(line: str) -> Iterator[TextRun]:
    at = 0
    for match in _INLINE.finditer(line):
        yield TextRun(line[at : match.start()])
        if match[1]:
            # A formula inside a sentence is not broken at the end of a line.
            yield from _formula(match[1].replace(" ", "\u00a0"))
        else:
            yield TextRun(match[2], bold=True)
        at = match.end()
    yield TextRun(line[at:])


def _formula(source: str) -> tuple[TextRun, ...]:
    tokens, runs = _TOKEN.findall(source)[::-1], []
    while tokens:
        runs += _item(tokens, 0)
    return tuple(runs)


def _item(tokens: list[str], depth: int) -> list[TextRun]:
    """Takes one symbol, group or command from the end of `tokens`."""
    token = tokens.pop()

    def argument() -> list[TextRun]:
        while len(tokens) > 1 and tokens[-1].isspace():
            tokens.pop()
        if tokens[-1].isalpha() and len(tokens[-1]) > 1:
            # As in TeX, x_ij has only i below.
            tokens[-1:] = [tokens[-1][1:], tokens[-1][0]]
        return _item(tokens, depth + 1)

    if tokens and depth < _DEEPEST:
        if token == "{":
            runs = []
            while tokens and tokens[-1] != "}":
                runs += _item(tokens, depth + 1)
            del tokens[-1:]
            return runs
        if token in ("_", "^"):
            return [replace(run, script="_" if token == "_" else "^") for run in argument()]
        if token in (r"\mathrm", r"\text"):
            return [replace(run, italic=False) for run in argument()]
        if token in _ACCENTS:
            return [_accented(run, _ACCENTS[token]) for run in argument()]
        if token == r"\frac":
            above, below = argument(), argument() if tokens else []
            runs = [*_bracketed(above), _symbol("/"), *_bracketed(below)]
            # A factor that follows would seem to be under the line.
            following = next((t for t in reversed(tokens) if not t.isspace()), "}")
            return runs if following in _ENDS_A_TERM else [_symbol("("), *runs, _symbol(")")]
    return [_symbol(token)]


def _symbol(token: str) -> TextRun:
    """Single letters are variables. Names of three letters or more, such as RSS, are upright."""
    text = _SIGNS.get(token, token)
    if token.startswith("\\"):
        text = _SYMBOLS.get(token[1:], _greek(token[1:]) or token)
    is_variable = text.isalpha() and len(text) < 3 and token not in (r"\top", r"\ln", "df")
    return TextRun(text, formula=True, italic=is_variable and text not in ("Σ", "Δ", "ℓ"))


def _greek(name: str) -> str:
    try:
        case = "CAPITAL" if name.istitle() else "SMALL"
        return unicodedata.lookup(f"GREEK {case} LETTER {name.upper()}")
    except KeyError:
        return ""


def _accented(run: TextRun, accent: str) -> TextRun:
    return replace(run, text=unicodedata.normalize("NFC", run.text + accent))


def _bracketed(runs: list[TextRun]) -> list[TextRun]:
    is_simple = sum(not run.script for run in runs) <= 1
    return runs if is_simple else [_symbol("("), *runs, _symbol(")")]
