"""The xlsb format, whose parts are runs of binary records. Its formulas are not read."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from binoc_vcs.rules.parse.workbook import numbers
from binoc_vcs.rules.parse.workbook.grid import ERRORS, ErrorValue, SheetGrid
from binoc_vcs.rules.parse.workbook.package import OfficePackage

# The types of record, as the MS-XLSB specification numbers them.
_ROW, _STRING_ITEM, _FORMAT, _STYLE, _PROPERTIES, _SHEET = 0, 19, 44, 47, 153, 156
_BEGIN_CELL_STYLES, _END_CELL_STYLES = 617, 618
_CELLS = {1: "blank", 2: "packed", 3: "error", 4: "truth", 5: "number", 6: "text", 7: "shared"}
_NEXT_CELLS = {kind + 11: content for kind, content in _CELLS.items()}
"""The same records without a column, each for the cell after the last."""
_CONTENTS = _CELLS | _NEXT_CELLS | {8: "text", 9: "number", 10: "truth", 11: "error", 62: "rich"}
_WORD = 4


class Xlsb:
    dialect = "xlsb"
    unread = "a formula, a style or a property"

    def __init__(self, package: OfficePackage) -> None:
        self.package = package
        self.parts, self.from_1904 = {}, False
        for kind, data in self._records(package.workbook):
            if kind == _PROPERTIES:
                self.from_1904 = bool(data[0] & 1)
            elif kind == _SHEET and data[2 * _WORD : 3 * _WORD] != b"\xff" * _WORD:
                link = _text(data, 2 * _WORD)
                if package.relations[link].kind == "worksheet":
                    name = _text(data, 3 * _WORD + 2 * len(link))
                    self.parts[name] = package.relations[link].part
        self.sheets = list(self.parts)

    def grid(self, sheet: str) -> SheetGrid:
        grid, row, column = SheetGrid(), 0, -1
        for kind, data in self._records(self.parts[sheet]):
            if kind == _ROW:
                row, column = _integer(data), -1
            elif kind in _CONTENTS:
                follows = kind in _NEXT_CELLS
                column, rest = (column + 1, data) if follows else (_integer(data), data[_WORD:])
                value = self._value(_CONTENTS[kind], rest[_WORD:])
                reading = isinstance(value, float) and self._readings.get(_integer(rest[:3]))
                grid.put(row, column, reading(value) if reading else value)
        return grid

    def unread_digest(self) -> None:
        return None

    def _value(self, content: str, data: bytes) -> Any:
        match content:
            case "packed":
                return _packed_number(data)
            case "number":
                return struct.unpack_from("<d", data)[0]
            case "shared":
                return self._strings[_integer(data)]
            case "text" | "rich":
                return _text(data, int(content == "rich"))
            case "truth":
                return bool(data[0])
            case "error":
                return ErrorValue(ERRORS.get(data[0], "#ERROR!"))
        return None

    @cached_property
    def _strings(self) -> list[str]:
        records = self._records(self.package.find("sharedStrings"))
        return [_text(data, 1) for kind, data in records if kind == _STRING_ITEM]

    @cached_property
    def _readings(self) -> dict[int, numbers.Reading]:
        formats, ids, of_cells = {}, [], False
        for kind, data in self._records(self.package.find("styles")):
            if kind == _FORMAT:
                formats[_integer(data[:2])] = _text(data, 2)
            elif kind in (_BEGIN_CELL_STYLES, _END_CELL_STYLES):
                of_cells = kind == _BEGIN_CELL_STYLES
            elif kind == _STYLE and of_cells:
                ids.append(_integer(data[2:4]))
        return numbers.readings(ids, formats, from_1904=self.from_1904)

    def _records(self, part: str | None) -> Iterator[tuple[int, bytes]]:
        if part is None:
            return
        with self.package.open(part) as stream:
            data, at = stream.read(), 0
        while at < len(data):
            kind, at = _varint(data, at)
            length, at = _varint(data, at)
            if (at := at + length) > len(data):
                raise EOFError("a record is cut short")
            yield kind, data[at - length : at]


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """A number in groups of seven bits, and the place after it."""
    number = 0
    for place in range(_WORD):
        number |= (data[at + place] & 0x7F) << 7 * place
        if not data[at + place] & 0x80:
            break
    return number, at + place + 1


def _integer(data: bytes) -> int:
    return int.from_bytes(data[:_WORD], "little")


def _text(data: bytes, at: int) -> str:
    start = at + _WORD
    return data[start : start + 2 * _integer(data[at:start])].decode("utf-16-le", "replace")


def _packed_number(data: bytes) -> float:
    """Thirty bits of an integer or of a float, and two flags: which it is, and "in hundredths"."""
    [bits] = struct.unpack_from("<i", data)
    number = bits >> 2 if bits & 2 else struct.unpack("<d", struct.pack("<4xi", bits & ~3))[0]
    return float(number / 100 if bits & 1 else number)
