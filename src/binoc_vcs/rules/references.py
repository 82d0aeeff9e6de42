"""The cell references within a spreadsheet's formula, such as B2, $B$2:C9 and Data!B:B."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache, lru_cache, reduce
from typing import NamedTuple

_LETTERS = 26
_CELL, _COLUMN, _ROW = r"\$?[A-Z]{1,3}\$?\d{1,7}", r"\$?[A-Z]{1,3}", r"\$?\d{1,7}"
_REFERENCE = re.compile(
    r'"(?:[^"]|"")*"'
    r"|(?<![\w.$])(?:(?P<sheet>'(?:[^']|'')+'|(?:\[\d+\])?[\w.]+)!)?"
    rf"(?P<area>{_CELL}(?::{_CELL})?|{_COLUMN}:{_COLUMN}|{_ROW}:{_ROW})(?![\w(\[!.])"
    r"|\[[^\]]*\]"
)
"""Also matches text in quotes and names in brackets, so as to pass over them."""
_LINE = re.compile(r"(\$?)(?:([A-Z]+)|(\d+))")


class Coordinate(NamedTuple):
    """One row or column that a reference names, counted from 0."""

    number: int
    fixed: bool
    """Whether a $ keeps it in place when the formula is copied."""


class Reference(NamedTuple):
    sheet: str | None
    rows: tuple[Coordinate, ...]
    """One for a cell, two for a range, and none for whole columns."""
    columns: tuple[Coordinate, ...]


def split(formula: str) -> tuple[str, list[Reference]]:
    """A formula's shape, which is its text with a mark for each reference, and the references."""
    found: list[Reference] = []

    def mark(match: re.Match[str]) -> str:
        sheet = match["sheet"]
        name = sheet[1:-1].replace("''", "'") if sheet and sheet[0] == "'" else sheet
        found.append(Reference(name, *_lines(match["area"])))
        return "\0"

    return _replaced(formula, mark), found


def moved(formula: str, down: int, right: int) -> str:
    """A formula as it reads when it is copied to another cell."""

    def line(found: re.Match[str]) -> str:
        fixed, letters, digits = found.groups()
        if fixed:
            return found[0]
        return column_name(column_number(letters) + right) if letters else str(int(digits) + down)

    def reference(match: re.Match[str]) -> str:
        return match[0].removesuffix(match["area"]) + _LINE.sub(line, match["area"])

    return _replaced(formula, reference)


def address(row: int, column: int) -> str:
    return f"{column_name(column)}{row + 1}"


@cache
def column_number(letters: str) -> int:
    return (
        reduce(lambda n, letter: n * _LETTERS + ord(letter) - ord("A") + 1, letters.upper(), 0) - 1
    )


def column_name(number: int) -> str:
    before, last = divmod(number, _LETTERS)
    return (column_name(before - 1) if before > 0 else "") + chr(ord("A") + last)


def _replaced(formula: str, replacement: Callable[[re.Match[str]], str]) -> str:
    return _REFERENCE.sub(lambda match: replacement(match) if match["area"] else match[0], formula)


@lru_cache(maxsize=1 << 12)
def _lines(area: str) -> tuple[tuple[Coordinate, ...], tuple[Coordinate, ...]]:
    """The rows and the columns of an area."""
    parts = _LINE.findall(area)
    rows = (Coordinate(int(digits) - 1, bool(fixed)) for fixed, _, digits in parts if digits)
    columns = (Coordinate(column_number(name), bool(fixed)) for fixed, name, _ in parts if name)
    return tuple(rows), tuple(columns)
