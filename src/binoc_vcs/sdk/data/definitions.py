"""What a file says about how a table's values come about: its constraints and its formulas."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from binoc_vcs.frozen import frozen

if TYPE_CHECKING:
    from binoc_vcs.sdk.data.artifacts import Table

Place = tuple[int, int]
"""A row and a column of a sheet, counted from 0."""


@frozen
class Constraint:
    """One clause of a table's definition, such as `UNIQUE` or `CHECK (age >= 0)`."""

    column: str | None
    """None if the clause belongs to the whole table."""
    kind: str
    """What the clause is called, without any value: "CHECK"."""
    text: str
    tokens: tuple[str, ...]
    """Equal for two spellings of one clause. Names are in capitals, without quotes."""


@dataclass(frozen=True, kw_only=True)
class Formulas:
    """The formulas of a sheet, and where in the sheet its table lies."""

    by_place: Mapping[Place, str]
    dialect: str
    """The name of their language. Formulas are compared only within one."""
    sheet: str
    above: int
    """The row just above the table's first: its header, if it has one."""
    rows: Sequence[int]
    """For each row of the table, its row in the sheet."""
    columns: Sequence[int]
    """For each column of the table, its column in the sheet."""
    sheets: Mapping[str, Callable[[], Table]]
    """Reads each sheet that a formula may refer to."""
