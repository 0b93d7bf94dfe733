"""Figures to PNG, SVG and PDF, with matplotlib. Text stays text, and is never read as markup."""

import io
import logging
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import matplotlib as mpl

from regviz.base.files import replacing
from regviz.base.tasks import give_way
from regviz.export.markup import one_line
from regviz.export.pictures.fonts import families_for, pdf_font_type, with_fallback_fonts
from regviz.export.pictures.page import draw_page
from regviz.export.pictures.painting import paint
from regviz.export.pictures.sheet import Sheet, format_of
from regviz.figures.core.axes import Axis
from regviz.figures.core.description import Entries, Figure, Heading, Labels, Mark, Tile
from regviz.figures.core.theme import GREYSCALE, LIGHT, Theme
from regviz.figures.layout.tables import abridge

# Matplotlib's settings are global.
_one_at_a_time = threading.Lock()
_FONT_LOGS = ("fontTools.ttLib.ttFont", "fontTools.subset.timer")


def save_picture(figures: Sequence[Figure], path: Path, sheet: Sheet) -> list[str]:
    """Save the picture, and return notes on anything that could not be drawn as it is."""
    picture, notes = render(figures, format_of(path.name), sheet)
    with replacing(path) as stream:
        stream.write(picture)
    return notes


def render(figures: Sequence[Figure], form: str, sheet: Sheet) -> tuple[bytes, list[str]]:
    sheet.check(len(figures))
    theme = GREYSCALE if sheet.greyscale else LIGHT
    words: list[str] = []

    def clean(text: str) -> str:
        words.append(one_line(text))
        return words[-1]

    figures = [_reworded(abridge(figure), clean) for figure in figures]
    sheet = replace(sheet, caption=clean(sheet.caption))
    families, notes = families_for("".join(words))
    with _style(theme, families), _pauses_in_fonts():
        paper, problems = draw_page(figures, sheet, theme)
        stream = io.BytesIO()
        paint(paper, sheet.dpi).savefig(stream, format=form, dpi=sheet.dpi)
    picture = with_fallback_fonts(stream.getvalue()) if form == "svg" else stream.getvalue()
    return picture, [*problems, *notes]


@contextmanager
def fonts_for(figures: Sequence[Figure]) -> Iterator[None]:
    """Within this, text is measured in fonts that have the letters of these figures."""
    words: list[str] = []

    def note(text: str) -> str:
        words.append(text)
        return text

    for figure in figures:
        _reworded(abridge(figure), note)
    with _style(LIGHT, families_for(one_line("".join(words)))[0]):
        yield


@contextmanager
def _style(theme: Theme, families: list[str]) -> Iterator[None]:
    settings: dict[Any, Any] = {
        "font.family": families,
        "text.parse_math": False,
        # Hinting changes the width of text, which has been measured without it.
        "text.hinting": "no_hinting",
        "text.color": theme.text,
        "svg.fonttype": "none",
    }
    with _one_at_a_time, mpl.rc_context(), warnings.catch_warnings():
        # The notes already tell the user of characters that no font has.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        mpl.rcdefaults()
        mpl.rcParams.update(settings | {"pdf.fonttype": pdf_font_type(families)})
        yield


@contextmanager
def _pauses_in_fonts() -> Iterator[None]:
    """Cutting a font down for a PDF takes 0.2 s of Python, and only its log shows the steps."""

    def step(record: logging.LogRecord) -> bool:
        give_way()
        return record.levelno >= logging.WARNING

    levels = {log: log.level for log in map(logging.getLogger, _FONT_LOGS)}
    for log in levels:
        log.setLevel(logging.DEBUG)
        log.addFilter(step)
    try:
        yield
    finally:
        for log, level in levels.items():
            log.removeFilter(step)
            log.setLevel(level)


def _reworded(figure: Figure, change: Callable[[str], str]) -> Figure:
    """Return the figure with `change` applied wherever the user's own words can stand."""

    def axis(old: Axis) -> Axis:
        names, facets = tuple(map(change, old.names)), tuple(map(axis, old.facets))
        return replace(old, label=change(old.label), names=names, facets=facets)

    def column(old: Entries) -> Entries:
        values = old.values if old.numeric else [change(str(cell)) for cell in old.values]
        labels, note = [change(label) for label in old.labels], change(old.note)
        return replace(old, title=change(old.title), values=values, labels=labels, note=note)

    def mark(old: Mark) -> Mark:
        if isinstance(old, Labels):
            old = replace(old, texts=tuple(map(change, old.texts)))
        elif isinstance(old, Heading):
            old = replace(old, lines=tuple(map(change, old.lines)))
        return replace(old, label=change(old.label))

    def tile(old: Tile) -> Tile:
        marks = tuple(replace(mark, label=change(mark.label)) for mark in old.marks)
        return replace(old, title=change(old.title), x=axis(old.x), marks=marks)

    return replace(
        figure,
        tiles=tuple(map(tile, figure.tiles)),
        keys=tuple(map(mark, figure.keys)),
        hidden=frozenset(map(change, figure.hidden)),
        title=change(figure.title),
        remark=change(figure.remark),
        message=change(figure.message),
        explanation=change(figure.explanation),
        x=axis(figure.x),
        y=axis(figure.y),
        table=tuple(map(column, figure.table)),
        marks=tuple(map(mark, figure.marks)),
    )
