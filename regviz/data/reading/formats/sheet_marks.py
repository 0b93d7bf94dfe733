"""What a workbook says of a sheet that fastexcel does not pass on: merges, formats and more."""

import io
import posixpath
import re
import struct
import zipfile
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple
from xml.etree import ElementTree

import polars as pl

from regviz.data.reading.cell_range import column_number

_MERGE = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d+):([A-Z]{1,3})(\d+)"')
_HIDDEN_ROW = re.compile(rb'row (?=[^>]*(?:hidden="(?:1|true)"|\bht="0"))(?:[^>]* )?r="(\d+)"')
# A cell with a formula: its attributes, and its saved result if it has one.
_FORMULA = re.compile(
    rb"<(?:\w+:)?c ([^>]*)(?<!/)>\s*<(?:\w+:)?f\b[^>]*?(?:/>|>[^<]*<[^>]*>)\s*"
    rb"(?:<(?:\w+:)?(?:v|is)\b[^>]*(?<!/)>([^<]*))?"
)
_PLACE = re.compile(rb'\br="([A-Z]{1,3})(\d+)"')
_ODS_MARK = re.compile(
    rb'number-rows-spanned="(?!1")|value-type="(?:time|percentage)"|visibility="(?:collapse|filter)"'
    rb"|<table:table-cell(?![^>]*value-type)[^>]*table:formula="
)
_ODS_TIME = re.compile(r"(-?)PT(\d+)H(\d\d)M(\d\d(?:\.\d+)?)S")
_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%", "46": "[h]:mm:ss"}
_LITERAL = re.compile(r'"[^"]*"|[\\_*].')
# The records of an .xls file: the start of the workbook, then the kinds that a sheet has.
_XLS_START = re.compile(rb"\x09\x08\x10\x00\x00\x06\x05\x00")
_BEGIN, _END, _MERGED_CELLS, _ROW = 0x809, 0x0A, 0xE5, 0x208
_XLS_HIDDEN = 0x20
_XLS_CHART = 2
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"


class Merge(NamedTuple):
    """Rows and columns count from 0, and `bottom` is included."""

    column: int
    top: int
    bottom: int


@dataclass
class Marks:
    """`percent` and `elapsed` give for each column the rows formatted as 15% and as [h]:mm.

    `times` gives for each column and row the time in an .ods file, which fastexcel leaves empty.
    `unsaved` gives for each column the rows whose formula has no saved result.
    """

    merges: list[Merge] = field(default_factory=list)
    percent: dict[int, pl.Series] = field(default_factory=dict)
    elapsed: dict[int, pl.Series] = field(default_factory=dict)
    times: dict[int, dict[int, str]] = field(default_factory=dict)
    hidden: list[range] = field(default_factory=list)
    unsaved: dict[int, list[int]] = field(default_factory=dict)


def is_chart(content: bytes, name: str) -> bool:
    """In an .xls file, a chart sheet has cells: a copy of the values that it plots."""
    entry = _xls_entry(content, name)
    return entry is not None and entry[1] == _XLS_CHART


def read_marks(content: bytes, name: str) -> Marks:
    """Formats are not known for .xls. The cells were read already, so a failure is no error."""
    with suppress(KeyError, ValueError, struct.error, ElementTree.ParseError):
        if not content.startswith(b"PK"):
            return _xls_marks(content, name)
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if "content.xml" in archive.namelist():
                return _ods_marks(archive.read("content.xml"), name)
            return _xlsx_marks(archive, name)
    return Marks()


def _xlsx_marks(archive: zipfile.ZipFile, name: str) -> Marks:
    def elements(member: str, path: str) -> list[ElementTree.Element]:
        if member not in archive.namelist():
            return []
        return ElementTree.fromstring(archive.read(member)).findall(path)

    custom = elements("xl/styles.xml", "{*}numFmts/{*}numFmt")
    codes = _BUILT_IN_FORMATS | {e.attrib["numFmtId"]: e.attrib["formatCode"] for e in custom}
    styles = elements("xl/styles.xml", "{*}cellXfs/{*}xf")
    formats = [_LITERAL.sub("", codes.get(e.get("numFmtId", ""), "")) for e in styles]
    percent = [i for i, code in enumerate(formats) if "%" in code]
    elapsed = [i for i, code in enumerate(formats) if re.search(r"(?i)\[[hms]+\]", code)]
    sheet = {e.get("name"): e for e in elements("xl/workbook.xml", "{*}sheets/{*}sheet")}[name]
    key = next((value for label, value in sheet.items() if label.endswith("}id")), None)
    links = {e.get("Id"): e.attrib["Target"] for e in elements("xl/_rels/workbook.xml.rels", "*")}
    xml = archive.read(posixpath.join("/xl", links[key]).lstrip("/"))
    settings = elements("xl/workbook.xml", "{*}calcPr")
    is_stale = any(e.get("fullCalcOnLoad") in ("1", "true") for e in settings)
    merged = _MERGE.findall(xml, max(xml.rfind(b"sheetData>"), 0))
    return Marks(
        [
            Merge(column_number(left) - 1, int(top) - 1, int(end) - 1)
            for left, top, _, end in merged
        ],
        _styled(xml, percent),
        _styled(xml, elapsed),
        hidden=[range(int(row) - 1, int(row)) for row in _HIDDEN_ROW.findall(xml)],
        unsaved=_unsaved_formulas(xml, is_stale),
    )


def _unsaved_formulas(xml: bytes, is_stale: bool) -> dict[int, list[int]]:
    """A program that cannot compute writes no results, or 0 for each and marks them as stale."""
    if not any(tag in xml for tag in (b"<f", b":f>", b":f ")):
        return {}
    results: dict[int, dict[int, bytes]] = {}
    for attributes, result in _FORMULA.findall(xml):
        # The result of a formula may be the empty text.
        if place := _PLACE.search(attributes):
            is_text = b't="str"' in attributes or b't="inlineStr"' in attributes
            saved = result or (b"text" if is_text else b"")
            results.setdefault(column_number(place[1]) - 1, {})[int(place[2]) - 1] = saved
    unsaved = {}
    for column, saved_by_row in results.items():
        placeholders = is_stale and set(saved_by_row.values()) <= {b"", b"0", b"0.0"}
        if rows := [row for row, saved in saved_by_row.items() if placeholders or not saved]:
            unsaved[column] = rows
    return unsaved


def _styled(xml: bytes, styles: list[int]) -> dict[int, pl.Series]:
    if not styles:
        return {}
    pattern = rf' r="[A-Z]+[0-9]+"(?: t="n")? s="(?:{"|".join(map(str, styles))})"'
    tags = pl.Series([xml.decode(errors="replace")]).str.extract_all(pattern)[0]
    cells = tags.str.extract_groups("(?P<letters>[A-Z]+)(?P<row>[0-9]+)").struct.unnest()
    groups = cells.group_by("letters").agg(pl.col("row").cast(pl.Int64) - 1)
    return {column_number(key.encode()) - 1: rows for key, rows in zip(*groups, strict=True)}


def _xls_entry(content: bytes, name: str) -> tuple[int, int] | None:
    """Where the sheet starts within the workbook, and its type."""
    if content.startswith(b"PK"):
        return None
    for wide, encoding in enumerate(("latin-1", "utf-16-le")):
        text = name.encode(encoding, errors="replace")
        before = re.escape(struct.pack("<HH", 0x85, 8 + len(text)))
        after = re.escape(bytes([(len(text) >> wide) % 256, wide]) + text)
        if entry := re.search(before + b"(.{4}).(.)" + after, content, re.DOTALL):
            return int.from_bytes(entry[1], "little"), entry[2][0]
    return None


def _xls_marks(content: bytes, name: str) -> Marks:
    """Finds nothing if the workbook is not in one piece within its file."""
    marks, entry, start = Marks(), _xls_entry(content, name), _XLS_START.search(content)
    if entry is None or start is None:
        return marks
    at, depth = start.start() + entry[0], 0
    while True:
        kind, size = struct.unpack_from("<HH", content, at)
        # A chart within the sheet has a beginning and an end of its own.
        depth += (kind == _BEGIN) - (kind == _END)
        if not depth:
            return marks
        body = content[at + 4 : at + 4 + size]
        if kind == _MERGED_CELLS and len(body) == 2 + 8 * struct.unpack_from("<H", body)[0]:
            for top, bottom, left, _ in struct.iter_unpack("<4H", body[2:]):
                marks.merges.append(Merge(left, top, bottom))
        elif kind == _ROW:
            row, flags = struct.unpack_from("<H10xH", body)
            if flags & _XLS_HIDDEN:
                marks.hidden.append(range(row, row + 1))
        at += 4 + size


def _ods_marks(xml: bytes, name: str) -> Marks:
    marks = Marks()
    if not _ODS_MARK.search(xml):
        return marks
    tables = {e.get(f"{_ODS}name"): e for e in ElementTree.fromstring(xml).iter(f"{_ODS}table")}
    percent: dict[int, list[int]] = {}
    rows = range(0)
    for row in tables[name].iter(f"{_ODS}table-row"):
        rows, columns = _following(rows, row, "rows"), range(0)
        if row.get(f"{_ODS}visibility") in ("collapse", "filter"):
            marks.hidden.append(rows)
        for cell in row:
            columns = _following(columns, cell, "columns")
            if (height := int(cell.get(f"{_ODS}number-rows-spanned", 1))) > 1:
                marks.merges.append(Merge(columns.start, rows.start, rows.start + height - 1))
            if cell.get(f"{_ODS}formula") and not (cell.get(f"{_OFFICE}value-type") or len(cell)):
                for column in columns:
                    marks.unsaved.setdefault(column, []).extend(rows)
            if time := _ODS_TIME.fullmatch(cell.get(f"{_OFFICE}time-value", "")):
                text = time.expand(r"\1\2:\3:\4")
                for column in columns:
                    marks.times.setdefault(column, {}).update(dict.fromkeys(rows, text))
            elif cell.get(f"{_OFFICE}value-type") == "percentage":
                for column in columns:
                    percent.setdefault(column, []).extend(rows)
    marks.percent = {column: pl.Series(shown) for column, shown in percent.items()}
    return marks


def _following(before: range, element: ElementTree.Element, what: str) -> range:
    return range(before.stop, before.stop + int(element.get(f"{_ODS}number-{what}-repeated", 1)))
