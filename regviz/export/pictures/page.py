"""Sharing a page among its figures. With no height given, the page grows until all of them fit.

Only a long table among other figures is cut. Lengths are in heights of the type.
"""

import math
from collections.abc import Sequence
from itertools import accumulate

from regviz.base.errors import RegvizError
from regviz.base.tasks import checkpoint
from regviz.export.pictures.panel import Panel
from regviz.export.pictures.paper import POINTS_PER_INCH, SMALL, Paper, wrapped
from regviz.export.pictures.plot import Margins
from regviz.export.pictures.sheet import Sheet
from regviz.figures.core.description import Figure
from regviz.figures.core.theme import Theme

# Around each figure, so twice this lies between two.
_PAD = 0.7
# Neighbouring plots line up their axes if that costs neither of them more than this.
_ALIGNING = 4.5
# A page of several figures grows until a table is this many times as tall as a plot.
_LONGEST_TABLE = 1.5


def draw_page(figures: Sequence[Figure], sheet: Sheet, theme: Theme) -> tuple[Paper, list[str]]:
    """Return the page, and a warning for each thing that did not fit."""
    per_inch = POINTS_PER_INCH / sheet.font_size
    inches, (row_count, columns) = sheet.inches(len(figures)), sheet.grid(len(figures))
    width, height = (side * per_inch for side in inches)
    cell = width / columns
    if cell < 12 or height / row_count < 9:
        raise RegvizError("The plots do not fit. Use a larger page, a smaller font or fewer plots.")
    caption = wrapped(sheet.caption, width - 2 * _PAD, SMALL)
    foot = caption.height + _PAD if caption.lines else 0.0
    # The first plot takes the spare cells, unless a table at the end needs them.
    spare = row_count * columns - len(figures)
    wide = len(figures) - 1 if figures[-1].table else 0
    spans = [1 + spare if index == wide else 1 for index in range(len(figures))]
    panels = [
        Panel(f, span * cell - 2 * _PAD, theme) for f, span in zip(figures, spans, strict=True)
    ]
    starts = dict(zip(panels, accumulate(spans, initial=0), strict=False))
    rows = [[p for p in panels if starts[p] // columns == row] for row in range(row_count)]
    heads = [max(panel.head for panel in row) for row in rows]
    usual = (height - foot) / row_count
    is_limited = len(figures) > 1 and sheet.height_mm is None
    longest = _LONGEST_TABLE * usual if is_limited else math.inf
    wishes = {panel: panel.height_wanted(usual, longest) for panel in panels}
    wanted = [
        max((head if panel.plot else panel.head) + wishes[panel] for panel in row) + 2 * _PAD
        for row, head in zip(rows, heads, strict=True)
    ]
    if sheet.height_mm is None:
        needed = sum(max(wish, usual) for wish in wanted) + foot
        if needed > height + 1e-6:
            height = min(needed, max(height, sheet.most_height(len(figures)) * per_inch))
            inches = (inches[0], height / per_inch)
    heights = _shares(wanted, height - foot)
    for row, head, share in zip(rows, heads, heights, strict=True):
        # A long table does not stretch the plots beside it.
        tallest = max([usual, *(head + wishes[p] + 2 * _PAD for p in row if p.plot)])
        for panel in row:
            checkpoint()
            room = min(share, tallest) - head if panel.plot else share - panel.head
            panel.fit(room - 2 * _PAD)
    _align(rows)
    paper = Paper(inches, sheet.font_size, theme)
    top, warnings = 0.0, []
    for row, head, share in zip(rows, heads, heights, strict=True):
        for panel in row:
            warnings += panel.draw(paper, starts[panel] % columns * cell + _PAD, top + _PAD, head)
        top += share
    paper.write(caption, _PAD, top, colour=theme.muted)
    return paper, warnings


def _shares(wanted: list[float], whole: float) -> list[float]:
    """Return heights that are as equal as the wishes allow, or with the tallest cut first."""
    enough = bool(sum(wanted) <= whole)
    shares: dict[int, float] = {}
    for index in sorted(range(len(wanted)), key=wanted.__getitem__, reverse=enough):
        equal = whole / (len(wanted) - len(shares))
        shares[index] = (max if enough else min)(wanted[index], equal)
        whole -= shares[index]
    return [shares[index] for index in range(len(wanted))]


def _align(rows: list[list[Panel]]) -> None:
    margins = {panel: panel.plot.margins for row in rows for panel in row if panel.plot}
    for row in rows:
        for column, panel in enumerate(row):
            if margin := margins.get(panel):
                stacked = [other[column] for other in rows if column < len(other)]
                lefts = [margins[p].left for p in stacked if p in margins]
                below = [margins[p].bottom + p.foot - panel.foot for p in row if p in margins]
                left, bottom = _near(margin.left, lefts), _near(margin.bottom, below)
                before = panel.plot
                panel.align(Margins(left, margin.right, bottom))
                if panel.plot and (panel.plot.cut or panel.plot.cramped):
                    panel.plot = before


def _near(least: float, others: list[float]) -> float:
    return max([least, *(other for other in others if other <= least + _ALIGNING)])
