"""A figure that is a table. Long names take several lines; lengths are in heights of the type."""

from regviz.base.tasks import checkpoint
from regviz.export.pictures.lettering import SetText, width_of, wrapped
from regviz.export.pictures.paper import Paper
from regviz.figures.core.description import Entries
from regviz.figures.layout.tables import columns_within

_COLUMN_GAP, _ROW_GAP = 1.1, 0.25
# A column of long names is this wide at least, and wider if the type need not go below this scale.
_NAME_WIDTH, _GOOD_SCALE = 12.0, 0.8
# No page is long enough for more.
_MOST_ROWS = 2500


class TablePicture:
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
