"""The OpenDocument format, in which one part holds every sheet."""

from __future__ import annotations

import re
import zipfile
from collections.abc import Iterator
from datetime import timedelta
from typing import Any
from xml.etree.ElementTree import Element, iterparse, tostring

from binoc_vcs.rules.parse import typed
from binoc_vcs.rules.parse.workbook import numbers
from binoc_vcs.rules.parse.workbook.grid import ErrorValue, SheetGrid
from binoc_vcs.sdk import UnsupportedError
from binoc_vcs.sdk.data.capacity import Capacity

_OFFICE, _TABLE, _TEXT, _DRAW = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "table", "text", "drawing")
)
_CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"
_UNREAD = {
    f"{_OFFICE}annotation",
    f"{_TEXT}a",
    f"{_DRAW}frame",
    *(
        f"{_TABLE}{name}"
        for name in ("content-validations", "named-expressions", "data-pilot-tables")
    ),
}
_READ_OR_STYLING = re.compile(
    r"(content|styles|meta|settings)\.xml|manifest\.rdf|(META-INF|Thumbnails|Configurations2)/.*"
)
_PROPERTIES = ("title", "subject", "description", "keyword", "user-defined")
_ERROR = re.compile(r"#(?:N/A|[A-Z/0]+[!?])|Err:\d+")
_ZERO_PADDED = re.compile(r"0\d+")
_DURATION = re.compile(
    r"(-?)P(?:(?P<days>\d+)D)?T(?:(?P<hours>\d+)H)?(?:(?P<minutes>\d+)M)?(?:(?P<seconds>[\d.]+)S)?"
)
_REFERENCE = re.compile(
    r""""(?:[^"]|"")*"|\[\$?('(?:[^']|'')*'|[^.\]]*)\.([$\w#!]+)(?::(?:\$?\1)?\.([$\w#!]+))?\]"""
)
_SPACES = {f"{_TEXT}s": " ", f"{_TEXT}tab": "\t", f"{_TEXT}line-break": "\n"}
_PER_ENTRY = 150
"""The bytes of memory for a formula or a row, of which one element may stand for millions."""
_MAX_SPACES = 1 << 16


class Ods:
    dialect = "ods"
    unread = "a comment, a link, a name, a chart or a property"

    def __init__(self, archive: zipfile.ZipFile, capacity: Capacity) -> None:
        manifest = "META-INF/manifest.xml"
        if manifest in archive.namelist() and b"encryption-data" in archive.read(manifest):
            raise UnsupportedError("the workbook is encrypted with a password")
        self.archive = archive
        self.grids: dict[str, SheetGrid] = {}
        self.beside_cells: list[str] = []
        grid, row, cells = SheetGrid(), 0, 0
        for element in self._elements("content.xml"):
            if element.tag in _UNREAD:
                self.beside_cells.append(str(tostring(element)))
            elif element.tag == f"{_TABLE}table-row":
                rows = range(row, row := row + _repeats(element, "rows"))
                cells = _add_rows(grid, element, rows, cells, capacity)
                element.clear()
            elif element.tag == f"{_TABLE}table":
                self.grids[element.get(f"{_TABLE}name", "")] = grid
                grid, row, cells = SheetGrid(), 0, 0
                element.clear()
        self.sheets = list(self.grids)

    def grid(self, sheet: str) -> SheetGrid:
        return self.grids[sheet]

    def unread_digest(self) -> str:
        parts = (i for i in self.archive.infolist() if not _READ_OR_STYLING.fullmatch(i.filename))
        described = self._elements("meta.xml") if "meta.xml" in self.archive.namelist() else ()
        properties = (e.text or "" for e in described if e.tag.rpartition("}")[2] in _PROPERTIES)
        hashes = sorted(f"{part.filename} {part.CRC}" for part in parts)
        return typed.digest([*self.sheets, *self.beside_cells, *hashes, *properties])

    def _elements(self, part: str) -> Iterator[Element]:
        with self.archive.open(part) as stream:
            yield from (element for _, element in iterparse(stream))


def _add_rows(
    grid: SheetGrid, element: Element, rows: range, cells: int, capacity: Capacity
) -> int:
    """Add a row and its repeats to a grid of so many cells, and return the new count."""
    values: dict[int, Any] = {}
    column = 0
    for cell in element:
        columns = range(column, column := column + _repeats(cell, "columns"))
        value, formula = _value(cell), cell.get(f"{_TABLE}formula")
        if value != "" or formula:
            capacity.check_sheet(cells := cells + len(rows) * len(columns))
            capacity.check_columns(len(values) + len(columns))
            held = (
                len(grid.formulas) + len(grid.rows) + len(rows) * (len(columns) if formula else 1)
            )
            capacity.check_memory(held * _PER_ENTRY)
        if value != "":
            values.update(dict.fromkeys(columns, value))
        if formula:
            places = ((row, place) for row in rows for place in columns)
            grid.formulas.update(dict.fromkeys(places, _formula(formula)))
    if values:
        grid.rows.update(dict.fromkeys(rows, values))
    return cells


def _repeats(element: Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}-repeated", 1))


def _value(cell: Element) -> Any:
    kind = cell.get(f"{_OFFICE}value-type")
    shown = "\n".join(_text(part) for part in cell if part.tag == f"{_TEXT}p")
    failed = cell.get(f"{_TABLE}formula") and _ERROR.fullmatch(shown)
    if failed or cell.get(f"{_CALC}value-type") == "error":
        return ErrorValue(shown)
    if kind in ("float", "percentage", "currency") and (stored := cell.get(f"{_OFFICE}value")):
        digits = re.sub(r"[- ()/]", "", shown)
        padded = digits.isdecimal() and shown[0] != "-" and int(digits) == float(stored)
        masked = padded and (_ZERO_PADDED.fullmatch(digits) or "-" in shown)
        return numbers.Padded(shown) if masked else float(stored)
    if kind == "boolean":
        return cell.get(f"{_OFFICE}boolean-value", "").lower() == "true"
    if kind == "date":
        return numbers.iso_moment(cell.get(f"{_OFFICE}date-value", shown))
    if kind == "time" and (span := _DURATION.fullmatch(cell.get(f"{_OFFICE}time-value", ""))):
        length = timedelta(**{unit: float(n) for unit, n in span.groupdict("0").items()})
        return numbers.as_time(-length if span[1] else length)
    return cell.get(f"{_OFFICE}string-value") or shown


def _text(element: Element) -> str:
    if element.tag in _SPACES:
        return _SPACES[element.tag] * min(int(element.get(f"{_TEXT}c", 1)), _MAX_SPACES)
    return (element.text or "") + "".join(_text(inner) + (inner.tail or "") for inner in element)


def _formula(stored: str) -> str:
    """A formula with its references as Excel writes them: `[$Data.B2:.B9]` is `Data!B2:B9`."""

    def plain(found: re.Match[str]) -> str:
        sheet, first, last = found.groups("")
        return found[0] if not first else f"{sheet and sheet + '!'}{first}{last and ':' + last}"

    return _REFERENCE.sub(plain, re.sub(r"^\w+:(?==)", "", stored))
