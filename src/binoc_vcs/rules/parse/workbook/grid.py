"""What the reader of each workbook format gives: the cells that exist, and their formulas."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol


class ErrorValue(str):
    """What a formula that failed shows, such as #REF!. It gives its column no type."""


ERRORS = {
    0x00: "#NULL!",
    0x07: "#DIV/0!",
    0x0F: "#VALUE!",
    0x17: "#REF!",
    0x1D: "#NAME?",
    0x24: "#NUM!",
    0x2A: "#N/A",
    0x2B: "#GETTING_DATA",
}
"""The error values of Excel's binary formats, by code."""


@dataclass
class SheetGrid:
    """One sheet. Rows and columns are counted from 0."""

    rows: dict[int, dict[int, Any]] = field(default_factory=dict)
    """The values by row and column. A blank cell has no entry, and neither has a blank row."""
    formulas: dict[tuple[int, int], str] = field(default_factory=dict)

    def put(self, row: int, column: int, value: Any) -> None:
        if value is not None and value != "":
            self.rows.setdefault(row, {})[column] = value


class Book(Protocol):
    """An open workbook."""

    dialect: str
    """The name of the language of its formulas. Formulas are compared only within one."""
    unread: str
    """What such a file may hold that is neither compared nor mere styling."""

    @property
    def sheets(self) -> Sequence[str]:
        """The names of the worksheets."""

    def grid(self, sheet: str) -> SheetGrid: ...

    def unread_digest(self) -> str | None:
        """A hash of whatever `unread` names, or None if that cannot be told apart."""
