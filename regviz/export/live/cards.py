"""A figure as one card of a live page: its title, its plot or table, and its words.

A card has one shape, whose type can be read on a phone. A larger screen enlarges it.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from regviz.base.words import counted
from regviz.export.live.svg import open_clip, open_group, tenths, write_shape
from regviz.export.markup import html_text
from regviz.export.pictures.paper import PAGE, PIXELS, Paper, Placed
from regviz.export.pictures.plot import Margins, PlotAxes, colour_scales
from regviz.figures.core.description import Entries, Figure, Mark
from regviz.figures.core.theme import LIGHT
from regviz.figures.core.typesetting import Outline, Stamp, Typeset, typeset_caption
from regviz.figures.layout.guides import lay_out_legend, legend_height
from regviz.figures.layout.marks import shapes_of
from regviz.figures.layout.shapes import Words
from regviz.figures.layout.tables import abridge

Markup: TypeAlias = "str | tuple[Markup, ...]"
"""HTML in pieces that are joined in order. A page stores each distinct piece once."""

# In heights of the type.
_WIDTH, _HEIGHT, _GAP = 31.0, 17.5, 0.7
_MOST_ROWS = 200


class _Axes(NamedTuple):
    key: object
    plot: PlotAxes
    grid: Markup
    labels: Markup


class Card:
    """Draws the frames of one plot, and keeps from the last one what has not changed."""

    def __init__(self) -> None:
        self._axes: _Axes | None = None
        self._marks: dict[int, tuple[Mark, Markup]] = {}
        self._height = self._left = 0.0

    def draw(self, figure: Figure) -> Markup:
        figure = abridge(figure)
        if figure.message:
            body: Markup = paragraph(figure.message, "message")
        else:
            body = _table(figure.table) if figure.table else self._plot(figure)
        remark = f'<p class="remark">{html_text(figure.remark)}</p>'
        title = f"<h3>{html_text(figure.title)}</h3>"
        return (
            title,
            body,
            remark,
            _formula(figure.formula),
            paragraph(figure.explanation, "explanation"),
        )

    def _plot(self, figure: Figure) -> Markup:
        legend, top = _legend(figure)
        axes = self._lay_out(figure, top)
        plot, surface = axes.plot, axes.plot.surface(LIGHT)
        marks = plot.figure.marks if axes.key is None else figure.marks
        known, self._marks = self._marks, {}
        for mark in marks:
            # The mark is kept, so that no other can take its identity.
            if (drawn := known.get(id(mark))) is None:
                clip = surface.rectangle(mark.clip or plot.figure.box)
                shapes = [(s, write_shape(s, clip)) for s in shapes_of(mark, surface, PAGE)]
                inside = "".join(text for shape, text in shapes if not isinstance(shape, Words))
                words = "".join(text for shape, text in shapes if isinstance(shape, Words))
                drawn = mark, (open_clip(clip), inside, "</svg>" + words) if inside else words
            self._marks[id(mark)] = drawn
        size = tenths(PIXELS * _WIDTH, PIXELS * (top + plot.height + plot.margins.bottom + 0.3))
        labels = [label for label in (figure.y.label, figure.x.label) if label]
        name = html_text(f"{figure.title}: {' against '.join(labels)}")
        return (
            (f'<svg viewBox="0 0 {size}" role="img" aria-label="{name}">', legend, axes.grid),
            open_group((PIXELS * plot.margins.left, PIXELS * top)),
            *(self._marks[id(mark)][1] for mark in marks),
            ("</g>", axes.labels, "</svg>"),
        )

    def _lay_out(self, figure: Figure, top: float) -> _Axes:
        """Return the axes. Where laying out changes the marks, they have no key."""
        is_plain = not (figure.tiles or figure.sideways is not None or colour_scales(figure))
        key = (figure.x, figure.y, figure.square, top) if is_plain else None
        if self._axes and key and self._axes.key == key:
            return self._axes
        if not self._height:
            # The first frame sets the height and the least margin, so that the plot stays still.
            first = PlotAxes(figure, _WIDTH, _HEIGHT, Margins(), grow=True)
            self._height = max(first.height + Margins().bottom, _HEIGHT) + 2
            self._left = first.margins.left
        plot = PlotAxes(figure, _WIDTH, max(self._height - top, _HEIGHT - 4), Margins(self._left))
        paper = Paper((0, 0), PIXELS, LIGHT)
        plot.draw(paper, 0, top, with_marks=False)
        grid, *labels = _write_placed(paper.shapes)
        self._axes, self._marks = _Axes(key, plot, grid, tuple(labels)), {}
        return self._axes


def paragraph(text: str, kind: str) -> str:
    return f'<p class="{kind}">{html_text(text)}</p>' if text else ""


def _legend(figure: Figure) -> tuple[str, float]:
    """Return the legend, and where the plot starts below it."""
    scales = colour_scales(figure)
    listed = [m for m in figure.legend if m not in scales and m.label not in figure.hidden]
    entries = lay_out_legend(listed, (), PIXELS * _WIDTH, LIGHT, PAGE)
    written = "".join(write_shape(shape) for entry in entries for shape in entry.shapes)
    return written, legend_height(entries) / PIXELS + _GAP


def _formula(source: str) -> Markup:
    """Each glyph is a piece of its own, since the frames differ only in their digits."""
    pieces: list[Markup] = []
    for part in typeset_caption(source) if source else ():
        opening, _, _ = replace(part, stamps=()).html().partition("<path")
        glyphs = (
            (f'<path transform="translate({1000 * x:.0f} {1000 * y:.0f})"', _glyph(outline, *size))
            for outline, x, y, *size in part.stamps
        )
        pieces.append((opening, *glyphs, "" if part.fault else "</svg>"))
    return ('<p class="equation">', *pieces, "</p>") if pieces else ""


@lru_cache(maxsize=512)
def _glyph(outline: Outline, across: float, down: float) -> str:
    return f' d="{Typeset("", (Stamp(outline, 0, 0, across, down),)).path()}"/>'


def _write_placed(shapes: Iterable[Placed]) -> Iterator[str]:
    return (f"{open_group(origin)}{write_shape(shape)}</g>" for shape, origin, _ in shapes)


def _table(columns: tuple[Entries, ...]) -> Markup:
    def line(texts: Iterable[str], tag: str) -> str:
        kinds = (' class="number"' if column.numeric else "" for column in columns)
        cells = (f"<{tag}{k}>{html_text(t)}</{tag}>" for k, t in zip(kinds, texts, strict=True))
        return f"<tr>{''.join(cells)}</tr>"

    rows = len(columns[0].values)
    more = f"and {counted(rows - _MOST_ROWS, 'more row')}" if rows > _MOST_ROWS else ""
    return (
        '<div class="scrolls" tabindex="0"><table>' + line((c.title for c in columns), "th"),
        *(line((c.text(row) for c in columns), "td") for row in range(min(rows, _MOST_ROWS))),
        "</table></div>" + paragraph(more, "remark"),
    )
