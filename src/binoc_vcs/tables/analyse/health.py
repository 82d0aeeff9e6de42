"""What the rows that came or went have in common, and the faults among them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from binoc_vcs.sdk.data.artifacts import Cell
from binoc_vcs.sdk.values import MAX_EXAMPLES
from binoc_vcs.tables.align.matching import Matching
from binoc_vcs.tables.read.cells import Cells
from binoc_vcs.tables.read.rows import Rows
from binoc_vcs.tables.read.values import DAMAGE, is_blank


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
        self.cells = {n: cell for n, cell in self.cells.items() if set(rows.column(n)) == {cell}}
        self.count += len(rows)


@dataclass
class Survey(Shared):
    """Of the added rows, or of the removed ones."""

    first: list[Sequence[Cell]] = field(default_factory=list)
    headers: int = 0
    damaged: int = 0
    blank: int = 0


def survey(side: Rows, chunks: Iterable[Cells]) -> Survey:
    found = Survey()
    header = list(side.table.columns)
    for cells in filter(len, chunks):
        found.add(cells)
        found.first += cells.first(MAX_EXAMPLES - len(found.first)).rows()
        found.damaged += int(cells.contains(DAMAGE).sum())
        empty_start = np.flatnonzero(cells.select([0]).blanks())
        found.blank += int(cells.take(empty_start).blanks().all(axis=1).sum())
        found.headers += _count_headers(cells, header)
    return found


def alarms(
    sides: Sequence[Rows], removed: Survey, added: Survey, matching: Matching | None
) -> dict[str, int]:
    """The faults that this change introduced, with the number of rows that have each."""
    old, new = sides
    found = {
        "table-emptied": 0 if new.count else old.count,
        "header-repeated": added.headers - removed.headers,
        "text-damaged": added.damaged - removed.damaged,
    }
    # A table that was ragged, or had twins, all along is expected to gain more as it grows.
    if 2 * old.ragged <= old.count:
        found["ragged-rows"] = new.ragged - old.ragged
    if matching and old.count and matching.duplicates[1] >= 2 * matching.duplicates[0]:
        twins = matching.duplicates[1] - matching.duplicates[0] - added.blank
        # Among rows that nothing identifies, such as answers to a survey, a few meet by chance.
        copied = matching.key or (added.count and not matching.uncertain)
        if new.width < old.width:  # rows that differed only in a column that went are no fault
            twins = min(twins, int(matching.copies[1].sum()))
        found["duplicate-rows"] = twins if copied or 10 * twins >= new.count else 0
    return {name: rows for name, rows in found.items() if rows > 0}


def _count_headers(cells: Cells, header: list[str]) -> int:
    """Rows that spell the column names. Unnamed and repeated columns are spelled otherwise."""
    if not header:
        return 0
    last = len(header) - 1
    ends = zip(cells.column(0), cells.column(last), strict=True)
    suspects = [n for n, (a, z) in enumerate(ends) if a == header[0] or z == header[last]]
    rows = cells.take(np.array(suspects, np.int64)).rows()
    agreeing = (sum(a == b for a, b in zip(row, header, strict=False)) for row in rows)
    return sum(2 * count > len(header) for count in agreeing)
