"""One plot of a page: its axes or its table, with the legend above and the explanation below.

Lengths are in heights of the type, so that a page keeps its proportions at any font size.
"""

import math
import textwrap
from functools import partial
from itertools import accumulate
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.transforms import Bbox

from regviz.export.marks import Pen
from regviz.export.sheet import framed
from regviz.figures import pixels
from regviz.figures.axes import shorten
from regviz.figures.description import Figure, Image
from regviz.figures.theme import Theme

# Estimates, because text must be wrapped and ticks chosen before matplotlib lays out the page.
LETTER_WIDTH = 0.56
SIDE_MARGINS, _END_MARGINS = 5.5, 6.5
_FORMULA_LINES = 3


def draw_plot(
    axes: Axes, figure: Figure, theme: Theme, size: float, cell: tuple[float, float]
) -> float:
    """Returns how many lines of type stand between the plot and its title."""
    below = len(textwrap.wrap(figure.explanation, int(cell[0] / LETTER_WIDTH)))
    if figure.formula:
        below += _FORMULA_LINES
    room = (cell[0] - SIDE_MARGINS, max(cell[1] - _END_MARGINS - 1.2 * below, 3))
    if figure.square:
        figure = framed(figure, figure.box.squared(room[0] / room[1]))
    letters, pen = int(room[0] / LETTER_WIDTH), Pen(axes, figure.box, theme, size, room)
    if figure.message or figure.table:
        axes.set_axis_off()
        axes.text(0.5, 0.5, textwrap.fill(figure.message, letters), ha="center", color=theme.muted)
        _tabulate(figure, pen)
    else:
        _plot(figure, pen)
    _foot(axes, figure, pen, letters)
    return _head(axes, figure, pen, letters)


def _tabulate(figure: Figure, pen: Pen) -> None:
    if not figure.table:
        return
    total, lines = len(figure.table[0].values), max(int((pen.room[1] + 1) / 1.5), 3)
    rows = range(total if total < lines else lines - 2)
    columns = [[c.title, *(shorten(c.text(row), 44) for row in rows)] for c in figure.table]
    widths = [max(map(len, texts)) + 2 for texts in columns]
    size = pen.font_size * min(1, (pen.room[0] + 3) / (0.62 * sum(widths)))
    if len(rows) < total:
        columns[0].append(f"and {total - len(rows):,} more")
    for index, (entries, texts) in enumerate(zip(figure.table, columns, strict=True)):
        align, before = ("right", index + 1) if entries.numeric else ("left", index)
        x = sum(widths[:before]) / sum(widths)
        for row, text in enumerate(texts):
            pen.axes.annotate(
                text,
                (x, 1),
                (0, -1.5 * size * (row + 0.7)),
                xycoords="axes fraction",
                textcoords="offset points",
                ha=align,
                va="center",
                size=size,
                weight="normal" if row else "bold",
                in_layout=False,
            )


def _foot(axes: Axes, figure: Figure, pen: Pen, letters: int) -> None:
    above: Artist = axes.xaxis if axes.axison else axes.patch
    for text, is_math in (
        (figure.formula, True),
        (textwrap.fill(figure.explanation, letters), False),
    ):
        if text:
            above = axes.annotate(
                f"${text}$" if is_math else text,
                (0, 0),
                (0, -0.6 * pen.font_size),
                xycoords=("axes fraction", partial(_bounds, above)),
                textcoords="offset points",
                va="top",
                size=pen.font_size * (min(1.1, 2.6 * letters / len(text)) if is_math else 0.92),
                parse_math=is_math,
                annotation_clip=False,
            )


def _bounds(artist: Artist, renderer: RendererBase) -> Bbox:
    return artist.get_tightbbox(renderer) or artist.get_window_extent(renderer)


def _plot(figure: Figure, pen: Pen) -> None:
    axes, room = pen.axes, pen.room
    for order, mark in enumerate(figure.marks):
        pen.draw(mark, order)
    for axis, target, across in ((figure.x, axes.xaxis, True), (figure.y, axes.yaxis, False)):
        length = room[0] if across else room[1]
        marks, slanted = axis.ticks(axis.low, axis.high, length, across)
        slant: dict[str, Any] = (
            {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
        )
        target.set_ticks([tick.position for tick in marks], [tick.text for tick in marks], **slant)
        target.set_label_text(textwrap.fill(axis.label, int((length + 1) / LETTER_WIDTH)))
        target.grid(axis.gridded)
    axes.set(xlim=(figure.x.low, figure.x.high), ylim=(figure.y.low, figure.y.high))
    if figure.square:
        axes.set_aspect("equal")


def _head(axes: Axes, figure: Figure, pen: Pen, letters: int) -> float:
    """The remark and the legend, stacked above the plot where they hide nothing."""
    size, lines = pen.font_size, 0.0
    scales = [mark for mark in figure.marks if isinstance(mark, Image) and mark.key]
    if entries := [mark for mark in figure.legend if mark not in scales]:
        widths = sorted((len(mark.label) + 6 for mark in entries), reverse=True)
        # As many columns as fit even if the longest labels share a row.
        columns = max(sum(total <= letters / 0.9 for total in accumulate(widths)), 1)
        legend = axes.legend(
            [pen.swatch(mark) for mark in entries],
            [" "] * len(entries),
            loc="lower left",
            bbox_to_anchor=(0, 1),
            ncols=columns,
            frameon=False,
            fontsize=0.9 * size,
            borderpad=0,
            borderaxespad=0.35,
            columnspacing=1.1,
            handlelength=1.5,
            handletextpad=0.4,
            labelspacing=0.25,
        )
        # Set afterwards, because a label that begins with an underscore would be dropped.
        for text, mark in zip(legend.get_texts(), entries, strict=True):
            text.set_text(mark.label)
        lines += 1.2 * math.ceil(len(entries) / columns)
    if remark := textwrap.wrap(figure.remark, int(letters / 0.9)):
        axes.annotate(
            "\n".join(remark),
            (0, 1),
            (0, size * (lines + 0.3)),
            xycoords="axes fraction",
            textcoords="offset points",
            va="bottom",
            size=0.9 * size,
            color=pen.theme.muted,
        )
        lines += 1.15 * len(remark)
    for scale in scales:
        colours = LinearSegmentedColormap.from_list("", pixels.stops(scale, pen.theme))
        bar = axes.figure.colorbar(ScalarMappable(cmap=colours), ax=axes, aspect=28, pad=0.02)
        bar.set_ticks([0, 1], labels=scale.key)
        bar.set_label(scale.label, size=0.9 * size, labelpad=-size)
    return lines
