"""What the rows that came or went have in common, and the faults among them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from binoc_vcs.sdk.data.artifacts import Cell, Table
from binoc_vcs.sdk.values import MAX_EXAMPLES
from binoc_vcs.tables.align.alignment import Alignment
from binoc_vcs.tables.read.cells import Cells, Mask
from binoc_vcs.tables.read.rows import Rows
from binoc_vcs.tables.read.values import DAMAGE, is_blank

_MANY_TWINS = 0.1
"""The share of a keyless table that chance alone does not turn into duplicates."""


@dataclass
class Shared:
    """The columns in which some rows all have one value."""

    count: int = 0
    cells: dict[int, Cell] = field(default_factory=dict)

    def add(self, rows: Cells) -> None:
        if not len(rows):
            return
        if not self.count:
            first = enumerate(zip(*rows.first(MAX_EXAMPLES).rows(), strict=True))
            self.cells = {n: c[0] for n, c in first if len(set(c)) == 1 and not is_blank(c[0])}
        self.cells = {n: c for n, c in self.cells.items() if c and rows.equal(n, c).all()}
        self.count += len(rows)


@dataclass
class Survey(Shared):
    """What the added rows of a table are like, or the removed ones."""

    table: Table = field(kw_only=True)
    first: list[Sequence[Cell]] = field(default_factory=list)
    headers: int = 0
    """The rows that repeat the header."""
    damaged: int = 0
    blank: int = 0

    def add(self, rows: Cells) -> None:
        super().add(rows)
        self.first += rows.first(MAX_EXAMPLES - len(self.first)).rows()
        self.damaged += int(damaged(rows).sum())
        if len(empty_start := np.flatnonzero(rows.select([0]).blanks())):
            self.blank += int(rows.take(empty_start).blanks().all(axis=1).sum())
        self.headers += int(spell_header(rows, self.table).sum())


def alarms(
    sides: Sequence[Rows], alignment: Alignment, surveys: Sequence[Survey], copies: int
) -> dict[str, int]:
    """The faults that this change introduced, with the number of rows that have each.

    `copies` counts the added rows that equal a paired one.
    """
    (old, new), (removed, added) = sides, surveys
    found = {
        "table-emptied": 0 if new.count or new.table.partial else old.count,
        "header-repeated": added.headers - removed.headers,
        "text-damaged": added.damaged - removed.damaged,
    }
    # A table that was ragged, or had twins, all along is expected to gain more as it grows.
    if 2 * old.ragged <= old.count:
        found["ragged-rows"] = new.ragged - old.ragged
    before, after = (s.count - s.distinct(alignment.compared(n)) for n, s in enumerate(sides))
    if old.count and after >= 2 * before:
        twins = after - before - added.blank
        if new.width < old.width:  # rows that differed only in a column that went are no fault
            twins = min(twins, copies)
        # Among rows that nothing identifies, such as answers to a survey, a few meet by chance.
        copied = alignment.key or (added.count and not alignment.uncertain)
        found["duplicate-rows"] = twins if copied or twins >= _MANY_TWINS * new.count else 0
    return {name: rows for name, rows in found.items() if rows > 0}


def damaged(cells: Cells) -> Mask:
    """Which rows have text that was decoded wrongly. That is never ASCII, which is quick to see."""
    found = cells.beyond_ascii()
    if len(suspects := np.flatnonzero(found)):
        found[suspects] = cells.take(suspects).contains(DAMAGE)
    return found


def spell_header(cells: Cells, table: Table) -> Mask:
    """Which rows spell most column names. Unnamed and repeated columns are spelled otherwise.

    Records have no header to repeat, so one of those must spell every name.
    """
    header = table.columns
    needed = len(header) // 2 + 1 if table.ordered_columns else len(header)
    found = np.zeros(len(cells), np.bool_)
    if not header:
        return found
    suspects = np.flatnonzero(cells.equal(0, header[0]) | cells.equal(len(header) - 1, header[-1]))
    rows = cells.take(suspects).rows() if len(suspects) else ()
    agreeing = (sum(a == b for a, b in zip(row, header, strict=False)) for row in rows)
    found[suspects] = [count >= needed for count in agreeing]
    return found
