"""Count the cells that have some fault, and keep the first of them as examples."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from binoc_vcs.sdk.data.artifacts import Cell
from binoc_vcs.sdk.data.semantics import Tolerance
from binoc_vcs.sdk.data.sparse import existing
from binoc_vcs.sdk.values import MAX_EXAMPLES
from binoc_vcs.tables.align.alignment import Alignment
from binoc_vcs.tables.changes import edited_rows, unpaired_rows
from binoc_vcs.tables.read.cells import WIDE, Cells, Indexes
from binoc_vcs.tables.read.sides import Sides


class BadCell(NamedTuple):
    row: int
    """In the new table."""
    old: Cell
    """None if the row or the column is new."""
    new: Cell


@dataclass
class BadCells:
    """Those of one column that have one fault."""

    count: int = 0
    examples: list[BadCell] = field(default_factory=list)

    def add(self, cell: BadCell) -> None:
        self.count += 1
        if len(self.examples) < MAX_EXAMPLES:
            self.examples.append(cell)


class ColumnChange(NamedTuple):
    """Cells of one column that came, went or changed. Each `Cells` has that column alone."""

    column: int
    """Its place in the new table."""
    rows: Indexes
    """The cells' rows in the new table, or in the old one for cells that went."""
    old: Cells | None
    new: Cells | None


def column_changes(
    sides: Sides, alignment: Alignment, tolerance: Tolerance | None, *, blanks: bool
) -> Iterator[ColumnChange]:
    """The cells that went, that came, that changed, and last those of new columns.

    Cells that went are given only if rows came, since they matter only as those rows' origins.
    Unless `blanks` are wanted, those of a wide table may be passed over.
    """
    (old, new), places = sides, alignment.places(1)
    for side in (0, 1) if len(alignment.unpaired[1]) else ():
        for rows in unpaired_rows(sides[side], side, alignment):
            passed = () if blanks else _blank_columns(rows.cells)
            for column, own in zip(places, alignment.places(side), strict=True):
                if own in passed:
                    continue
                cells = rows.cells.select([own])
                yield ColumnChange(
                    column, rows.numbers, *((None, cells) if side else (cells, None))
                )
    for batch in edited_rows(old, new, alignment, tolerance):
        for n, where in batch.differences.items():
            before, after = (cells.select([n]).take(where) for cells in batch.shared)
            yield ColumnChange(places[n], batch.numbers[1][where], before, after)
    start = 0
    for cells in new.batches() if len(alignment.spare[1]) else ():
        numbers, start = np.arange(start, start + len(cells)), start + len(cells)
        passed = () if blanks else _blank_columns(cells)
        columns = (n for n in alignment.spare[1] if n not in passed)
        yield from (ColumnChange(n, numbers, None, cells.select([n])) for n in columns)


def _blank_columns(cells: Cells) -> set[int]:
    """In a narrow table, finding them would cost more than it saves."""
    if cells.width < WIDE:
        return set()
    return {n for n in range(cells.width) if not any(cell for _, cell in existing(cells.column(n)))}
