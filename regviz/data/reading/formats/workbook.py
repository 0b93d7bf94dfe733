"""Excel and OpenDocument workbooks. A sheet is searched for its table just as a text file is."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from regviz.base.notes import Remedy, WarningNote
from regviz.base.tasks import checkpoint
from regviz.base.words import counted
from regviz.data.reading.assembly import READING_SHARE, TextCells, Written
from regviz.data.reading.cell_range import column_letters
from regviz.data.reading.formats.sheet_loading import PLACE, load_head, load_sheet
from regviz.data.reading.layout.header import distinct_names
from regviz.data.reading.layout.search import FirstRecords, Layout, first_records
from regviz.data.reading.layout.sieve import Sieve
from regviz.data.reading.notes import Notes, listing, numbered, quote
from regviz.data.reading.options import ReadOptions
from regviz.data.reading.store import Store
from regviz.data.reading.text.records import Record
from regviz.data.reading.values.cells import Markers
from regviz.data.reading.values.numerals import Style
from regviz.data.table import Doubt, ReadingQuestion, Table

_HEAD_ROWS = 2_000
_CELLS_AT_ONCE = 200_000


class Workbook(TextCells):
    """Unless the options name a sheet, the `usual` one is read if the workbook has it."""

    _doubts: tuple[Doubt, ...] = ()

    def __init__(
        self, path: Path, options: ReadOptions, head_only: bool, usual: str | None = None
    ) -> None:
        cells, rows = options.cell_range, None
        if head_only:
            status = path.stat()
            stamp = (status.st_mtime_ns, status.st_size)
            # In large steps, so that most changes of the header row find the sheet in the cache.
            top = max(options.first_line, cells.top if cells else 0)
            rows = _HEAD_ROWS * (1 + round(top / _HEAD_ROWS))
            self._whole = load_head(path, stamp, options.sheet, rows)
        else:
            self._whole = load_sheet(path, options.sheet, None, usual)
        self._reads_to_end = len(self._whole.cells) != rows
        self._sheet = self._whole.cropped(cells.columns) if cells else self._whole
        self.sheets, self._margin = self._sheet.names, self._sheet.left
        # A sheet is remembered by its name, since another workbook may have it in another place.
        self._options = replace(options, sheet=options.sheet and self._sheet.name)
        self.detected = replace(options, delimiter=None, encoding=None, sheet=self._sheet.name)

    def cells(self, first: int, count: int) -> list[Record]:
        margin = [""] * self._whole.left
        records = islice(self._whole.records(), first - 1, first - 1 + count)
        return [record._replace(cells=margin + record.cells) for record in records]

    def read(self, name: str) -> Table:
        table = super().read(name)
        return replace(table, doubts=(*self._doubts, *table.doubts))

    def written(self, name: str) -> Written:
        written, shown = super().written(name), self._sheet.percent_columns
        names = tuple(label for index, label in enumerate(written.cells) if index in shown)
        style = replace(written.style, percent_columns=names)
        return replace(written, style=style, doubts=self._doubts)

    def _first_records(self, notes: Notes) -> FirstRecords:
        options, sheet = self._options, self._sheet
        if options.sheet is None and len(self.sheets) > 1:
            others = listing(quote(other) for other in self.sheets if other != sheet.name)
            notes.add(f"Read the sheet {quote(sheet.name)}. The workbook also has {others}.")
        records = first_records(islice(sheet.records(), options.first_line - 1, None), options)
        return FirstRecords(records, place=PLACE)

    def _rows(self, layout: Layout, as_text: set[int], notes: Notes) -> Store:
        options, sheet = self._options, self._sheet.unmerged(layout.start, notes)
        bottom = cells.bottom if (cells := options.cell_range) else None
        hidden = sheet.hidden if options.hidden_rows == "skip" else frozenset()
        while True:
            style = Style(options.decimal, typed=True)
            store = Store(layout.width, style, Markers(options.missing), as_text, PLACE)
            sieve, skipped = Sieve(layout, PLACE), []
            records = islice(sheet.records(), layout.start - 1, bottom)
            while batch := list(islice(records, _CELLS_AT_ONCE // layout.width)):
                checkpoint(READING_SHARE * batch[0].line / len(sheet.cells))
                rows = sieve.sift(batch)
                skipped += [row.line for row in rows if row.line in hidden]
                store.add_records([row for row in rows if row.line not in hidden])
            if not store.demoted:
                break
            as_text |= store.demoted
        sieve.report(notes)
        if skipped:
            notes.add(f"Skipped {numbered(PLACE, skipped)}, which the workbook hides.")
        self.question = self._hidden_question(store)
        self._doubts = tuple(self._unsaved_formulas(layout, store, notes))
        return store

    def _hidden_question(self, store: Store) -> ReadingQuestion | None:
        hidden = self._sheet.hidden
        if self._options.hidden_rows or not hidden:
            return None
        if not (lines := [line for line in store.lines() if line in hidden]):
            return None
        choices = []
        for answer, rows in (("skip", store.rows - len(lines)), ("keep", store.rows)):
            count = f": {counted(rows, 'row')}" if self._reads_to_end else ""
            choices.append(Remedy(f"{answer.title()} them{count}", {"hidden_rows": answer}))
        return ReadingQuestion(
            f"The workbook hides or filters out {numbered(PLACE, lines)} of the table. "
            "Say whether to keep or skip hidden rows (--hidden-rows).",
            *choices,
        )

    def _unsaved_formulas(self, layout: Layout, store: Store, notes: Notes) -> Iterator[Doubt]:
        """Warn of each column that has any. A model cannot use one that has little else."""
        sheet = self._sheet
        names = distinct_names(layout.header.names, Notes()) if sheet.unsaved else []
        rows = set(store.lines()) if sheet.unsaved else set()
        for index, every in sheet.unsaved:
            if index >= len(names) or not (lines := [line for line in every if line in rows]):
                continue
            cell = f"{column_letters(sheet.left + index + 1)}{lines[0]}"
            warning = WarningNote(
                f"The workbook has no saved result for {counted(len(lines), 'formula')} in "
                f"{quote(names[index])}, such as {cell}, so those cells are missing. "
                "Open it in a spreadsheet program, recalculate it and save it."
            )
            notes.add(warning)
            if 2 * len(lines) > store.rows:
                yield Doubt(str(warning), warning, (names[index],), ())
