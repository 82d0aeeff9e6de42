"""Count the cells that have some fault, and keep the first of them as examples."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from binoc_vcs.sdk.data.artifacts import Cell
from binoc_vcs.sdk.values import MAX_EXAMPLES
from binoc_vcs.tables.align.alignment import Alignment
from binoc_vcs.tables.changes import EditedRows, UnpairedRows
from binoc_vcs.tables.read.cells import Cells, Indexes
from binoc_vcs.tables.read.rows import Rows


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


class ColumnChanges:
    """Cuts the batches of `changes` into columns.

    With a `watched` pattern, the cells that came or went in a column are passed over until one of
    them matches it.
    """

    def __init__(self, alignment: Alignment, watched: str | None) -> None:
        self.alignment = alignment
        self.watched = watched
        self._of_note: set[int] = set()

    def of(self, batch: UnpairedRows | EditedRows) -> Iterator[ColumnChange]:
        """Cells that went are given only if rows came, as they matter only as their origins."""
        places = self.alignment.places(1)
        if isinstance(batch, EditedRows):
            for n, where in batch.differences.items():
                before, after = (cells.select([n]).take(where) for cells in batch.shared)
                yield ColumnChange(places[n], batch.numbers[1][where], before, after)
        elif len(self.alignment.unpaired[1]):
            for column, cells in self._split(
                batch.cells, places, self.alignment.places(batch.side)
            ):
                versions = (None, cells) if batch.side else (cells, None)
                yield ColumnChange(column, batch.numbers, *versions)

    def of_new_columns(self, new: Rows) -> Iterator[ColumnChange]:
        start, added = 0, self.alignment.spare[1]
        for whole in new.batches() if added else ():
            numbers, start = np.arange(start, start + len(whole)), start + len(whole)
            for column, cells in self._split(whole.select(added), added, range(len(added))):
                yield ColumnChange(column, numbers, None, cells)

    def _split(
        self, cells: Cells, columns: Sequence[int], places: Sequence[int]
    ) -> Iterator[tuple[int, Cells]]:
        """`places` says where each of the new table's `columns` stands among the cells."""
        found = cells.columns_with(self.watched) if self.watched else set(places)
        for column, place in zip(columns, places, strict=True):
            if place in found or column in self._of_note:
                self._of_note.add(column)
                yield column, cells.select([place])
