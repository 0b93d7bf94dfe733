"""Figures to PNG, SVG and PDF, with matplotlib. Text stays text, and is never read as markup."""

import io
import textwrap
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib as mpl
import matplotlib.figure
from matplotlib.gridspec import SubplotSpec
from matplotlib.layout_engine import ConstrainedLayoutEngine

from regviz.errors import RegvizError
from regviz.export.fonts import families_for
from regviz.export.plot import LETTER_WIDTH, SIDE_MARGINS, draw_plot
from regviz.export.sheet import Sheet, format_of
from regviz.figures.description import Figure, Heading, Labels
from regviz.figures.theme import GREYSCALE, LIGHT, Theme
from regviz.files import replacing
from regviz.tasks import checkpoint

# Matplotlib's settings are global.
_one_at_a_time = threading.Lock()
_POINTS_PER_INCH = 72


def save_picture(figures: Sequence[Figure], path: Path, sheet: Sheet) -> list[str]:
    """Returns notes on anything that could not be drawn as it is."""
    picture, notes = render(figures, format_of(path.name), sheet)
    with replacing(path) as stream:
        stream.write(picture)
    return notes


def render(figures: Sequence[Figure], form: str, sheet: Sheet) -> tuple[bytes, list[str]]:
    sheet.check(len(figures))
    theme = GREYSCALE if sheet.greyscale else LIGHT
    size, (rows, columns) = sheet.inches(len(figures)), sheet.grid(len(figures))
    # Each plot's share of the page, in heights of the type.
    width, height = (_POINTS_PER_INCH * inches for inches in size)
    cell = (width / columns / sheet.font_size, height / rows / sheet.font_size)
    if cell[0] < 12 or cell[1] < 9:
        raise RegvizError("The plots do not fit. Use a larger page, a smaller font or fewer plots.")
    families, notes = families_for(_all_text(figures, sheet))
    with _style(theme, sheet, families):
        pad = sheet.font_size / 110
        page = mpl.figure.Figure(
            size, sheet.dpi, layout=ConstrainedLayoutEngine(h_pad=pad, w_pad=pad)
        )
        # Called whenever a part of the page changes, which laying it out does all the time.
        page.stale_callback = lambda *_: checkpoint()
        grid = page.add_gridspec(rows, columns)
        for first in range(0, len(figures), columns):
            row = figures[first : first + columns]
            places = [grid[first // columns, i] for i in range(len(row) - 1)]
            # The last plot takes what is left of its row, as in the window.
            places.append(grid[first // columns, len(row) - 1 :])
            _draw_row(page, places, row, theme, sheet.font_size, cell)
        if sheet.caption:
            text = textwrap.fill(sheet.caption, int(cell[0] * columns / LETTER_WIDTH))
            page.supxlabel(text, x=0.012, ha="left", size=0.9 * sheet.font_size, color=theme.muted)
        stream = io.BytesIO()
        page.savefig(stream, format=form, dpi=sheet.dpi)
    return stream.getvalue(), notes


@contextmanager
def _style(theme: Theme, sheet: Sheet, families: list[str]) -> Iterator[None]:
    size = sheet.font_size
    settings: dict[Any, Any] = {
        "font.family": families,
        "font.size": size,
        "text.parse_math": False,
        "text.color": theme.text,
        "pdf.fonttype": 42,
        "svg.fonttype": "none",
        "axes.edgecolor": theme.muted,
        "axes.labelcolor": theme.text,
        "axes.linewidth": size / 16,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "grid.color": theme.grid,
        "grid.linewidth": size / 16,
        "lines.solid_capstyle": "round",
    }
    for axis in ("xtick", "ytick"):
        settings[f"{axis}.color"], settings[f"{axis}.labelsize"] = theme.muted, 0.9 * size
        settings[f"{axis}.major.width"], settings[f"{axis}.major.size"] = size / 16, size / 3
    with _one_at_a_time, mpl.rc_context(), warnings.catch_warnings():
        # The notes already tell the user of characters that no font has.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        mpl.rcdefaults()
        mpl.rcParams.update(settings)
        yield


def _draw_row(
    page: mpl.figure.Figure,
    places: list[SubplotSpec],
    row: Sequence[Figure],
    theme: Theme,
    size: float,
    cell: tuple[float, float],
) -> None:
    checkpoint()
    cells = [(cell[0] * len(place.colspan), cell[1]) for place in places]
    plots = [page.add_subplot(place) for place in places]
    lines = max(draw_plot(a, f, theme, size, c) for a, f, c in zip(plots, row, cells, strict=True))
    for axes, figure, (width, _) in zip(plots, row, cells, strict=True):
        title = textwrap.fill(figure.title, int((width - SIDE_MARGINS) / LETTER_WIDTH / 1.25))
        axes.set_title(
            title, loc="left", weight="bold", size=1.1 * size, pad=size * (lines + 0.7), y=1
        )


def _all_text(figures: Sequence[Figure], sheet: Sheet) -> str:
    """Wherever the user's own words can stand, so that a font is found for each of them."""
    words = [sheet.caption]
    for figure in figures:
        words += [figure.title, figure.remark, figure.message, figure.explanation]
        for axis in (figure.x, figure.y, *figure.x.facets):
            words += [axis.label, *axis.names]
        for column in figure.table:
            words += [column.title, *(cell for cell in column.values if isinstance(cell, str))]
        for mark in figure.marks:
            words.append(mark.label)
            if isinstance(mark, Labels):
                words += mark.texts
            elif isinstance(mark, Heading):
                words += mark.lines
    return "".join(words)
