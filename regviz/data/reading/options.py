"""What the user may say about a file instead of leaving it to detection. Light to import."""

import codecs
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, TypeAlias, get_args

from regviz.base.errors import RegvizError
from regviz.data.conventions import ColumnConventions, Conventions, DateForm, Percent, Times
from regviz.data.reading.cell_range import CellRange, parse_range
from regviz.data.table import Kind

HiddenRows: TypeAlias = Literal["keep", "skip"]

# A space stands for any run of spaces and tabs.
WHITESPACE = " "
DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "whitespace": WHITESPACE}
DECIMAL_MARKS = {"point": ".", "comma": ","}
DATE_ORDERS: tuple[str, ...] = ("day-first", "month-first", *get_args(DateForm))
TIMES: tuple[str, ...] = get_args(Times)
PERCENTS: tuple[str, ...] = get_args(Percent)
# Those that the window lists, and that a question on the letters chooses from.
ENCODINGS = (
    "utf-8",
    "utf-16",
    "windows-1252",
    "windows-1250",
    "windows-1251",
    "windows-1253",
    "windows-1254",
    "windows-1255",
    "windows-1256",
    "mac-roman",
    "shift-jis",
    "gb18030",
    "big5",
    "euc-kr",
)
FIRST_YEARS = range(1000, 3000)
_DELIMITER_SPELLINGS = DELIMITERS | {"\\t": "\t", "space": WHITESPACE}


@dataclass(frozen=True)
class ReadOptions:
    """None means detect. A delimiter or decimal mark given by name is stored as its character.

    `header_row` is a 1-based line of the file or row of the sheet, or 0 for no header. `sheet` is a
    name or a 1-based number. `missing` adds markers; a numeric one matches by value. `range`
    holds the cells of the table. Its first line has the names, unless `header_row` is given.
    """

    delimiter: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header_row: int | None = None
    sheet: str | None = None
    missing: tuple[str, ...] = ()
    kinds: tuple[tuple[str, Kind], ...] = ()
    day_first: bool | None = None
    date_form: DateForm | None = None
    first_year: int | None = None
    times: Times | None = None
    percent: Percent | None = None
    range: str | None = None
    hidden_rows: HiddenRows | None = None

    def __post_init__(self) -> None:
        if self.delimiter is not None:
            object.__setattr__(self, "delimiter", _delimiter(self.delimiter))
        if self.decimal is not None:
            object.__setattr__(self, "decimal", _decimal(self.decimal))
        if self.encoding is not None:
            _check_encoding(self.encoding)
        if self.header_row is not None and (
            not isinstance(self.header_row, int) or self.header_row < 0
        ):
            raise RegvizError(
                f"The header row cannot be {self.header_row}. Give a line number from 1, "
                "or 0 for no header."
            )
        _check_choice("a form of date", self.date_form, get_args(DateForm))
        _check_choice("a way to read times", self.times, TIMES)
        _check_choice("a way to read percentages", self.percent, PERCENTS)
        _check_choice("a way to read hidden rows", self.hidden_rows, get_args(HiddenRows))
        if self.range is not None:
            object.__setattr__(self, "range", str(parse_range(self.range)))
        if self.first_year is not None and self.first_year not in FIRST_YEARS:
            raise RegvizError(
                f"The first year cannot be {self.first_year}. Give a year such as 1950."
            )
        if self.sheet is not None:
            object.__setattr__(self, "sheet", str(self.sheet))
        # Lists arrive from the command line and from JSON, and would not hash.
        markers = [self.missing] if isinstance(self.missing, str) else self.missing
        object.__setattr__(self, "missing", tuple(str(marker).strip() for marker in markers))
        object.__setattr__(self, "kinds", tuple((name, kind) for name, kind in self.kinds))
        for name, kind in self.kinds:
            if kind not in get_args(Kind):
                raise RegvizError(
                    f"“{kind}” is not a kind of column (asked for “{name}”). "
                    f"Choose from: {', '.join(get_args(Kind))}."
                )

    @property
    def cell_range(self) -> CellRange | None:
        return None if self.range is None else parse_range(self.range)

    @property
    def first_line(self) -> int:
        """The line from which the header and the rows are looked for."""
        return self.header_row or (cells.top if (cells := self.cell_range) else 1)

    @property
    def date_order(self) -> str | None:
        """`day_first` and `date_form` as one of `DATE_ORDERS`."""
        if self.date_form or self.day_first is None:
            return self.date_form
        return "day-first" if self.day_first else "month-first"

    def with_date_order(self, order: str | None) -> "ReadOptions":
        _check_choice("a date order", order, DATE_ORDERS)
        day_first = {"day-first": True, "month-first": False}.get(order or "")
        form: Any = order if day_first is None else None
        return replace(self, day_first=day_first, date_form=form)

    def changed(self, changes: Mapping[str, Any]) -> "ReadOptions":
        """Return these options with the `changes`. Kinds go by name, so new names clear them."""
        renames = changes.keys() & {"sheet", "delimiter", "encoding", "header_row", "range"}
        return replace(replace(self, kinds=()) if renames else self, **changes)

    def conventions(self, columns: tuple[tuple[str, ColumnConventions], ...]) -> Conventions:
        return Conventions(
            columns,
            self.decimal,
            self.day_first,
            self.missing,
            tuple(name for name, _ in self.kinds),
            self.delimiter,
            self.encoding,
            self.header_row,
            self.sheet,
        )


@dataclass(frozen=True)
class Pasted:
    """Cells copied from a spreadsheet, or any other table as text."""

    text: str = field(repr=False)


Origin: TypeAlias = Path | Pasted


def _check_choice(what: str, given: str | None, choices: tuple[str, ...]) -> None:
    if given is not None and given not in choices:
        raise RegvizError(f"“{given}” is not {what}. Choose from: {', '.join(choices)}.")


def _delimiter(given: str) -> str:
    character = _DELIMITER_SPELLINGS.get(given.lower(), given)
    if len(character) != 1 or character in '"\r\n\0' or character.isalnum():
        raise RegvizError(
            f"“{given}” cannot be a delimiter. Give one punctuation character, "
            f"or one of: {', '.join(DELIMITERS)}."
        )
    return character


def _decimal(given: str) -> str:
    mark = DECIMAL_MARKS.get(given.lower(), given)
    if mark not in DECIMAL_MARKS.values():
        raise RegvizError(f"“{given}” cannot be a decimal mark. Choose point (.) or comma (,).")
    return mark


def _check_encoding(given: str) -> None:
    try:
        # Encoding a string also turns away codecs such as base64, which are not text encodings.
        "a".encode(codecs.lookup(given).name)
    except (LookupError, ValueError):
        raise RegvizError(
            f"“{given}” is not a known encoding. Common ones are utf-8, utf-16 and windows-1252."
        ) from None
