"""What the user is told about a file, kept short by saying each thing once for all columns."""

from collections.abc import Iterable, Sequence

from regviz.base.notes import WarningNote

MOST_LISTED = 6
_LONGEST_QUOTE = 40


class Notes:
    """Sentences in the order they were first needed. Any of them may be a `WarningNote`."""

    def __init__(self) -> None:
        self._entries: dict[str, list[str]] = {}
        self._columns: dict[str, list[str]] = {}
        self.other_tables: list[int] = []

    def add(self, sentence: str) -> None:
        self._entries.setdefault(sentence, [])

    def warn(self, sentence: str) -> None:
        self.add(WarningNote(sentence))

    def other_table(self, doubt: str, line: int) -> None:
        """Warn of a table that starts at `line`, and say how to read it."""
        self.other_tables.append(line)
        self.warn(
            f"{doubt} To read that one, set the header row to {line} in the import preview "
            f"(--header-row {line}, or --range)."
        )

    def merge(self, template: str, column: str, detail: str = "") -> None:
        """Add a column to the list that stands for the first {} in `template`."""
        entry = f"{quote(column)} ({detail})" if detail else quote(column)
        self._entries.setdefault(template, []).append(entry)
        if isinstance(template, WarningNote):
            self._columns.setdefault(template, []).append(column)

    def column_warnings(self) -> list[tuple[str, str, str]]:
        """Return the template, the column and the sentence of each warning about a column."""
        return [
            (template, name, self._sentence(template))
            for template, names in self._columns.items()
            for name in names
        ]

    def extend(self, other: "Notes") -> None:
        for mine, theirs in ((self._entries, other._entries), (self._columns, other._columns)):
            for template, entries in theirs.items():
                mine.setdefault(template, []).extend(entries)

    def sentences(self) -> tuple[str, ...]:
        return tuple(map(self._sentence, self._entries))

    def doubted(self) -> tuple[tuple[str, tuple[str, ...]], ...]:
        """Each warning that is about columns, with their names."""
        return tuple((self._sentence(key), tuple(names)) for key, names in self._columns.items())

    def _sentence(self, template: str) -> str:
        entries = self._entries[template]
        if not entries:
            return template
        sentence = template.replace("{}", listing(entries), 1)
        return WarningNote(sentence) if isinstance(template, WarningNote) else sentence


def quote(text: str) -> str:
    """A name or a cell in quotation marks, on one line and cut to a readable length."""
    text = " ".join(text[: 4 * _LONGEST_QUOTE].split())
    return f"“{text[: _LONGEST_QUOTE - 1]}…”" if len(text) > _LONGEST_QUOTE else f"“{text}”"


def listing(entries: Iterable[str], total: int | None = None) -> str:
    """The first few entries as prose. `total` counts them all where only some are given."""
    every = list(entries)
    shown = every[:MOST_LISTED]
    if more := (total or len(every)) - len(shown):
        shown.append(f"{more:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def numbered(noun: str, numbers: Sequence[int]) -> str:
    """“line 3”, “lines 3–9” or “lines 3, 5 and 8”, from rising numbers."""
    if len(numbers) == 1:
        return f"{noun} {numbers[0]}"
    if numbers[-1] - numbers[0] == len(numbers) - 1:
        return f"{noun}s {numbers[0]}–{numbers[-1]}"
    return f"{noun}s {listing(map(str, numbers[:MOST_LISTED]), len(numbers))}"
