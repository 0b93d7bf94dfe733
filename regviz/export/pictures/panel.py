"""One figure on a page: the title and legend above its plot or table, and the explanation below.

Lengths are in heights of the type.
"""

from regviz.base.notes import WarningNote
from regviz.export.pictures.lettering import PAGE, PIXELS, SMALL, formula_lines, wrapped
from regviz.export.pictures.paper import Paper
from regviz.export.pictures.plot import Margins, PlotAxes, colour_scales
from regviz.export.pictures.table_picture import TablePicture
from regviz.figures.core.description import Figure
from regviz.figures.core.theme import Theme
from regviz.figures.layout.guides import lay_out_legend, legend_height
from regviz.figures.layout.tables import explanation_without

_GAP = 0.6
# The explanation is left out rather than leave the axes, or a table, less height than this.
_LEAST_BODY = 5.5
_LEAST_POINTS = 5.0
_TALLER = "Use a taller page, or give its width alone."
_LARGER = "Use a larger page or a smaller font."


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
