"""The xls format, through xlrd."""

from __future__ import annotations

import io
import re
import struct
from collections.abc import Iterator
from typing import Any

import xlrd
from xlrd import compdoc, formula

from binoc_vcs.rules.parse.workbook import numbers
from binoc_vcs.rules.parse.workbook.grid import ERRORS, ErrorValue, SheetGrid

# The types of record, as the MS-XLS specification numbers them.
_FORMULA, _END, _SHEET, _ARRAY, _SHARED, _BEGIN = 0x06, 0x0A, 0x85, 0x221, 0x4BC, 0x809
_STRINGS, _STRING_CELL = 0xFC, 0xFD
_HEAD = struct.Struct("<HH")
_STRING_COUNT_AT = 4
_TOKENS_AT = {_FORMULA: 20, _ARRAY: 12, _SHARED: 8}
"""Where in each record the length of its formula stands, followed by the formula's tokens."""
_ELSEWHERE = b"\x01"
"""The token of a formula that a shared or array record holds."""
_EXCEL_5 = 50
_UNKNOWN = "=?"
_UNTIDY = re.compile(r'"(?:[^"]|"")*"|(?P<whole>\b\d+)\.0\b|(?P<cell>!(\$?[A-Z]+\$?\d+)):\3\b')


class Xls:
    dialect = "xls"
    unread = "a style, a comment or a property"

    def __init__(self, data: bytes) -> None:
        try:
            self.book = _open(data)
        except AssertionError:
            self.book = _open(_with_strings_recounted(data))
        self.sheets = self.book.sheet_names()
        self.readings = numbers.readings(
            (style.format_key for style in self.book.xf_list),
            {key: format.format_str for key, format in self.book.format_map.items()},
            from_1904=bool(self.book.datemode),
        )

    def grid(self, sheet: str) -> SheetGrid:
        grid, cells = SheetGrid(), self.book.sheet_by_name(sheet)
        for row in range(cells.nrows):
            for column, cell in enumerate(cells.row(row)):
                grid.put(row, column, self._value(cell))
        if self.book.biff_version >= _EXCEL_5:
            grid.formulas = self._formulas(self.sheets.index(sheet))
        return grid

    def unread_digest(self) -> None:
        return None

    def _value(self, cell: Any) -> Any:
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return ErrorValue(ERRORS.get(cell.value, "#ERROR!"))
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return bool(cell.value)
        reading = isinstance(cell.value, float) and self.readings.get(cell.xf_index)
        return reading(cell.value) if reading else cell.value

    def _formulas(self, sheet: int) -> dict[tuple[int, int], str]:
        """xlrd can spell a formula's tokens, but does not keep those of cells."""
        entries = (data for kind, data in self._section(self.book.base) if kind == _SHEET)
        headers = (struct.unpack_from("<ixB", data) for data in entries)
        starts = [start for start, sheet_type in headers if sheet_type == 0]
        tokens: dict[tuple[int, int], bytes] = {}
        models: dict[bytes, bytes] = {}
        for kind, data in self._section(self.book.base + starts[sheet]):
            if kind in _TOKENS_AT:
                [length] = struct.unpack_from("<H", data, _TOKENS_AT[kind])
                found = data[_TOKENS_AT[kind] + 2 :][:length]
                if kind == _FORMULA:
                    tokens[struct.unpack_from("<HH", data)] = found
                elif tokens:  # it follows the first cell that points at it
                    models[next(reversed(tokens.values()))] = found
        return {
            place: self._spelled(models.get(found, found), place, found.startswith(_ELSEWHERE))
            for place, found in tokens.items()
        }

    def _spelled(self, tokens: bytes, place: tuple[int, int], shared: bool) -> str:
        kind = formula.FMLA_TYPE_SHARED if shared else formula.FMLA_TYPE_CELL
        try:
            text = formula.decompile_formula(self.book, tokens, len(tokens), kind, *place)
        except Exception:  # xlrd knows most tokens, and fails in many ways on the others
            return _UNKNOWN
        return f"={_tidied(text)}" if text else _UNKNOWN

    def _section(self, start: int) -> Iterator[tuple[int, bytes]]:
        """The records of the section that starts here, and of the charts within it."""
        depth = 0
        for kind, span in _records(self.book.mem, start):
            yield kind, self.book.mem[span]
            if not (depth := depth + (kind == _BEGIN) - (kind == _END)):
                return


def _open(data: bytes) -> Any:
    options = {"formatting_info": True, "on_demand": True, "ragged_rows": True}
    return xlrd.open_workbook(file_contents=data, logfile=io.StringIO(), **options)


def _with_strings_recounted(data: bytes) -> bytes:
    """Some programs miscount a workbook's shared strings. Excel does not mind, but xlrd does."""
    stream = bytearray(compdoc.CompDoc(data, io.StringIO()).get_named_stream("Workbook"))
    records = list(_records(stream, 0))
    used = [
        struct.unpack("<6xI", stream[span])[0] for kind, span in records if kind == _STRING_CELL
    ]
    table = next(span for kind, span in records if kind == _STRINGS)
    struct.pack_into("<I", stream, table.start + _STRING_COUNT_AT, max(used, default=-1) + 1)
    return bytes(stream)


def _records(stream: bytes | bytearray, at: int) -> Iterator[tuple[int, slice]]:
    """The type of each record from a place on, and where its content lies."""
    while at + _HEAD.size <= len(stream):
        kind, length = _HEAD.unpack_from(stream, at)
        at += _HEAD.size + length
        yield kind, slice(at - length, at)


def _tidied(text: str) -> str:
    """xlrd writes 2 as 2.0, and a cell of another sheet as a range."""
    return _UNTIDY.sub(lambda found: found["whole"] or found["cell"] or found[0], text)
