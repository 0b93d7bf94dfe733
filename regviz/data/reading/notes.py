"""What the user is told about a file, kept short by saying each thing once for all columns."""

from collections.abc import Iterable, Sequence

MOST_LISTED = 6
_LONGEST_QUOTE = 40


class Notes:
    """Sentences in the order they were first needed."""

    def __init__(self) -> None:
        self._entries: dict[str, list[str]] = {}

    def add(self, sentence: str) -> None:
        self._entries.setdefault(sentence, [])

    def merge(self, template: str, entry: str) -> None:
        """Add `entry` to the list that stands for the first {} in `template`."""
        self._entries.setdefault(template, []).append(entry)

    def sentences(self) -> tuple[str, ...]:
        return tuple(
            template.replace("{}", listing(entries), 1) if entries else template
            for template, entries in self._entries.items()
        )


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
