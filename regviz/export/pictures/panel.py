"""One figure on a page: the title and legend above its plot or table, and the explanation below.

Lengths are in heights of the type.
"""

from regviz.base.notes import WarningNote
from regviz.base.tasks import checkpoint
from regviz.export.pictures.paper import (
    PAGE,
    PIXELS,
    SMALL,
    Paper,
    SetText,
    formula_lines,
    width_of,
    wrapped,
)
from regviz.export.pictures.plot import Margins, PlotAxes, colour_scales
from regviz.figures.core.description import Entries, Figure
from regviz.figures.core.theme import Theme
from regviz.figures.layout.guides import lay_out_legend, legend_height
from regviz.figures.layout.tables import columns_within, explanation_without

_GAP = 0.6
# The explanation is left out rather than leave the axes, or a table, less height than this.
_LEAST_BODY = 5.5
_LEAST_POINTS = 5.0
_TALLER = "Use a taller page, or give its width alone."
_LARGER = "Use a larger page or a smaller font."
_COLUMN_GAP, _ROW_GAP = 1.1, 0.25
# A column of long names is this wide at least, and wider if the type need not go below this scale.
_NAME_WIDTH, _GOOD_SCALE = 12.0, 0.8
# No page is long enough for more.
_MOST_ROWS = 2500


class Panel:
    """Made in three steps: `height_wanted`, then `fit` to the height that it gets, then `draw`."""

    def __init__(self, figure: Figure, width: float, theme: Theme) -> None:
        self._figure, self._width = figure, width
        self._title = wrapped(figure.title, width, 1.1, bold=True)
        self._remark = wrapped(figure.remark, width, SMALL)
        self._message = wrapped(figure.message, width)
        scales = colour_scales(figure)
        listed = [m for m in figure.legend if m not in scales and m.label not in figure.hidden]
        self._legend = lay_out_legend(listed, (), PIXELS * width, theme, PAGE)
        legend = legend_height(self._legend) / PIXELS
        self.head = self._title.height + self._remark.height + legend + _GAP + 0.2
        self._formula = formula_lines(figure.formula, width)
        self._table = TablePicture(figure.table, width) if figure.table else None
        explanation = explanation_without(figure, self._table.hidden if self._table else ())
        self._explanation = wrapped(explanation, width, 0.92)
        foot = sum(line.height for line in self._formula) + self._explanation.height
        self.foot = foot + _GAP if foot else 0.0
        self.plot: PlotAxes | None = None
        self._body = 0.0
        self._problems: list[str] = []

    def height_wanted(self, usual: float, longest_table: float) -> float:
        """Return the height below the head.

        Much of `usual`, a plot's usual share of the page, is for its axes.
        """
        if self._table:
            self._body = min(self._table.height, longest_table)
        elif self._figure.message:
            self._body = self._message.height
        else:
            self.plot = PlotAxes(self._figure, self._width, 0.6 * usual, Margins(), grow=True)
            self._body = self.plot.height + self.plot.margins.bottom + 0.3
        return self._body + self.foot

    def fit(self, height: float) -> None:
        """`height` is what it has below the head."""
        least = min(self._body, _LEAST_BODY + (3.5 if self.plot else 0.0))
        if self.foot and height - self.foot < least - 1e-6:
            self.foot = 0.0
            self._problems.append(f"has no room for its explanation, which is left out. {_TALLER}")
        self._body = height - self.foot
        self.align(Margins())

    def align(self, least: Margins) -> None:
        if self.plot:
            self.plot = PlotAxes(self._figure, self._width, self._body, least)

    def draw(self, paper: Paper, left: float, top: float, head: float) -> list[str]:
        """`head` is that of its row. Returns a warning for each thing that did not fit."""
        paper.write(self._title, left, top)
        y = top + self._title.height + 0.1
        paper.write(self._remark, left, y, colour=paper.theme.muted)
        y += self._remark.height + 0.1
        for entry in self._legend:
            paper.add(entry.shapes, left, y)
        y = self._draw_body(paper, left, top + (head if self.plot else self.head)) + _GAP
        if self.foot:
            for line in self._formula:
                paper.formulas.append((line, left, y))
                y += line.height
            paper.write(self._explanation, left, y)
        return [WarningNote(f"“{self._figure.title}” {problem}") for problem in self._problems]

    def _draw_body(self, paper: Paper, left: float, top: float) -> float:
        problems, too_large = self._problems, f"does not fit, and parts may be cut off. {_LARGER}"
        if plot := self.plot:
            plot.draw(paper, left, top)
            if plot.cramped:
                problems.append(too_large)
            elif plot.cut:
                problems.append(f"has names that are shortened or numbered to fit. {_LARGER}")
            return top + self._body
        if table := self._table:
            if (rows := table.rows_within(self._body)) < table.rows:
                problems.append(
                    f"shows {rows:,} of its {table.rows:,} rows. Alone on a page with no height "
                    "given it shows more, and an HTML report holds them all."
                )
            if table.scale < 1 and (points := table.scale * paper.font_size) < _LEAST_POINTS:
                problems.append(f"is set in {points:.1f} pt type to fit. Use a wider page.")
            return table.draw(paper, left, top, rows)
        if self._message.height > self._body + 1e-6:
            problems.append(too_large)
        paper.write(self._message, left, top, colour=paper.theme.muted)
        return top + self._message.height


class TablePicture:
    """A figure that is a table. Long names take several lines."""

    def __init__(self, columns: tuple[Entries, ...], width: float) -> None:
        self.rows, self._width = len(columns[0].values), width
        cells = [[c.text(row) for row in range(min(self.rows, _MOST_ROWS))] for c in columns]
        full = [
            max([width_of(column.title, bold=True), *map(width_of, texts)]) + 0.01
            for column, texts in zip(columns, cells, strict=True)
        ]
        # A long name takes several lines, and so pushes no column out.
        needed = [min(w, _NAME_WIDTH) + _COLUMN_GAP for w in full]
        shown = columns_within(columns, needed, width / _GOOD_SCALE + _COLUMN_GAP)
        self.hidden = [column for i, column in enumerate(columns) if i not in shown]
        columns = tuple(columns[i] for i in shown)
        cells, full = [cells[i] for i in shown], [full[i] for i in shown]
        self._numeric = [c.numeric for c in columns]
        gaps = _COLUMN_GAP * (len(columns) - 1)
        numbers = sum(w for w, numeric in zip(full, self._numeric, strict=True) if numeric)
        names = max(_NAME_WIDTH, width / _GOOD_SCALE - numbers - gaps)
        least = [w if n else min(w, names) for w, n in zip(full, self._numeric, strict=True)]
        self.scale = min(1.0, width / (sum(least) + gaps))
        spare, wanted = width / self.scale - sum(least) - gaps, sum(full) - sum(least)
        share = min(1.0, spare / wanted) if wanted else 0.0
        self._widths = [
            (a + share * (b - a)) * self.scale for a, b in zip(least, full, strict=True)
        ]
        self._gap = min((width - sum(self._widths)) / max(len(columns) - 1, 1), 3 * _COLUMN_GAP)
        self._head = self._row([column.title for column in columns], bold=True)
        self._body = [self._row(list(row)) for row in zip(*cells, strict=True)]
        self.height = sum(map(_height, [self._head, *self._body])) + 2 * _ROW_GAP

    def rows_within(self, height: float) -> int:
        """Return how many rows fit. If not all do, room is left for a line that says so."""
        if height >= self.height - 1e-6 and self.rows == len(self._body):
            return self.rows
        used = _height(self._head) + 2 * _ROW_GAP + self._more(0).height
        for index, row in enumerate(self._body):
            if (used := used + _height(row)) > height:
                return index
        return len(self._body)

    def draw(self, paper: Paper, left: float, top: float, rows: int) -> float:
        """Draw so many rows, and return where the table ends."""
        right = left + sum(self._widths) + self._gap * (len(self._widths) - 1)
        for row in (self._head, *self._body[:rows]):
            x = left
            for text, width, numeric in zip(row, self._widths, self._numeric, strict=True):
                align = 1.0 if numeric else 0.0
                paper.write(text, x + align * width, top, align)
                x += width + self._gap
            top += _height(row)
            if row is self._head:
                paper.rule(left, right, top)
                top += _ROW_GAP
        paper.rule(left, right, top)
        if rows < self.rows:
            paper.write(self._more(rows), left, top + _ROW_GAP, colour=paper.theme.muted)
            top += self._more(rows).height
        return top + _ROW_GAP

    def _more(self, shown: int) -> SetText:
        words = f"and {self.rows - shown:,} more, which the HTML report lists"
        return wrapped(words, self._width, self.scale)

    def _row(self, texts: list[str], bold: bool = False) -> list[SetText]:
        checkpoint()
        return [
            SetText((text,), self.scale, bold)
            if numeric
            else wrapped(text, width, self.scale, bold)
            for text, width, numeric in zip(texts, self._widths, self._numeric, strict=True)
        ]


def _height(row: list[SetText]) -> float:
    return max(text.height + _ROW_GAP * text.scale for text in row)
