"""Count the cells that have some fault, and keep the first of them as examples."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from binoc_vcs.sdk.data.artifacts import Cell
from binoc_vcs.sdk.data.semantics import Tolerance
from binoc_vcs.sdk.values import MAX_EXAMPLES
from binoc_vcs.tables.align.alignment import Alignment
from binoc_vcs.tables.changes import edited_rows, unpaired_rows
from binoc_vcs.tables.read.cells import Cells, Indexes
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
    sides: Sides, alignment: Alignment, tolerance: Tolerance | None, watched: str | None
) -> Iterator[ColumnChange]:
    """The cells that went, that came, that changed, and last those of new columns.

    Cells that went are given only if rows came, since they matter only as those rows' origins.
    With a `watched` pattern, the cells that came or went in a column are passed over until one
    of them matches it.
    """
    (old, new), places, of_note = sides, alignment.places(1), set[int]()

    def among(cells: Cells, columns: Sequence[int], own: Sequence[int]) -> dict[int, Cells]:
        found = cells.columns_with(watched) if watched else set(own)
        linked = list(zip(columns, own, strict=True))
        of_note.update(column for column, place in linked if place in found)
        return {column: cells.select([place]) for column, place in linked if column in of_note}

    for side in (0, 1) if len(alignment.unpaired[1]) else ():
        for rows in unpaired_rows(sides[side], side, alignment):
            for column, cells in among(rows.cells, places, alignment.places(side)).items():
                versions = (None, cells) if side else (cells, None)
                yield ColumnChange(column, rows.numbers, *versions)
    for batch in edited_rows(old, new, alignment, tolerance):
        for n, where in batch.differences.items():
            before, after = (cells.select([n]).take(where) for cells in batch.shared)
            yield ColumnChange(places[n], batch.numbers[1][where], before, after)
    start, added = 0, alignment.spare[1]
    for whole in new.batches() if added else ():
        numbers, start = np.arange(start, start + len(whole)), start + len(whole)
        for column, cells in among(whole.select(added), added, range(len(added))).items():
            yield ColumnChange(column, numbers, None, cells)
