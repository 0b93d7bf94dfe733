"""The small markup of a lesson's text: **bold**, $formulas$ and lines that start with "- ".

It becomes runs of plain text with a style. Whatever is not understood stays as it was typed.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from regviz.base.tasks import checkpoint
from regviz.figures.core.typesetting import typeset

# As in Pandoc, so that the dollars in "$5 and $10" are not a formula.
_FORMULA = r"\$(?=\S)([^$]+)(?<=\S)\$(?!\d)"
_INLINE = re.compile(rf"{_FORMULA}|\*\*(?=\S)([^*]+)(?<=\S)\*\*")
_OVER_LINES = re.compile(r"^[ \t]*\$\$([^$]+)\$\$[ \t]*$", re.MULTILINE)


@dataclass(frozen=True)
class TextRun:
    text: str
    bold: bool = False
    formula: bool = False
    """Whether the text is TeX, for `typeset`."""


@dataclass(frozen=True)
class Paragraph:
    runs: tuple[TextRun, ...]
    kind: Literal["text", "item", "formula"] = "text"


def paragraphs(text: str) -> list[Paragraph]:
    """One for each line. A line that is only a formula is set apart."""
    parsed = []
    for line in filter(None, map(str.strip, _lines(text))):
        if formula := _displayed(line):
            parsed.append(Paragraph((TextRun(formula, formula=True),), "formula"))
        elif line.startswith("- "):
            parsed.append(Paragraph(tuple(_runs(line[2:])), "item"))
        else:
            parsed.append(Paragraph(tuple(_runs(line))))
    return parsed


def formulas(parts: list[Paragraph]) -> list[tuple[str, bool]]:
    """Return the arguments of `typeset` for each formula, in order."""
    return [(r.text, part.kind == "formula") for part in parts for r in part.runs if r.formula]


def formula_faults(text: str) -> list[str]:
    """Return a sentence for each formula that cannot be set. This is for a worker."""
    faults = []
    for source, display in dict.fromkeys(formulas(paragraphs(text))):
        checkpoint()
        if fault := typeset(source, display).fault:
            start = source if len(source) <= 40 else f"{source[:40]}…"
            faults.append(f"${start}$ is shown as typed, because {fault}.")
    return faults


def plain(text: str) -> str:
    """Return the text without the marks of bold and of formulas. TeX stays as it was typed."""
    return "\n".join("".join(run.text for run in part.runs) for part in paragraphs(text))


def unwrapped(text: str) -> str:
    """For a text whose lines were broken to fit a file: each paragraph becomes one line."""
    lines, is_open = list[str](), False
    for line in (" ".join(line.split()) for line in _lines(text)):
        if is_open and line and not (line.startswith("- ") or _displayed(line)):
            lines[-1] += f" {line}"
        elif line:
            lines.append(line)
        is_open = bool(line) and not _displayed(line)
    return "\n".join(lines)


def _lines(text: str) -> list[str]:
    """Split the text, but keep a formula between $$ and $$ on one line."""
    return _OVER_LINES.sub(lambda m: f"$${' '.join(m[1].split())}$$", text).splitlines()


def _displayed(line: str) -> str:
    match = re.fullmatch(rf"\$?{_FORMULA}\$?", line)
    return match[1] if match else ""


def _runs(line: str) -> Iterator[TextRun]:
    at = 0
    for match in _INLINE.finditer(line):
        yield TextRun(line[at : match.start()])
        yield TextRun(match[1], formula=True) if match[1] else TextRun(match[2], bold=True)
        at = match.end()
    yield TextRun(line[at:])
