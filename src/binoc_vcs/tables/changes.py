"""Every row and cell that changed between two aligned tables, streamed in bounded memory."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import field
from functools import cached_property

import numpy as np

from binoc_vcs.frozen import frozen
from binoc_vcs.sdk.data.semantics import Tolerance
from binoc_vcs.tables.align.alignment import Alignment
from binoc_vcs.tables.read.cells import Cells, Indexes, Mask, Pairs
from binoc_vcs.tables.read.rows import Rows, aligned, both
from binoc_vcs.tables.tolerance import Tolerated


@frozen
class UnpairedRows:
    """A batch of rows that were removed (side 0) or added (side 1), with all their columns."""

    side: int
    numbers: Indexes
    cells: Cells


@frozen
class EditedRows:
    """A batch of paired rows in both versions, with all their columns."""

    numbers: Pairs
    cells: tuple[Cells, Cells]
    alignment: Alignment
    tolerated: Mapping[int, Mask] = field(default_factory=dict)
    """For some of the `shared` columns, the rows whose cells differ only within a tolerance."""
    within_tolerance: int = 0
    """The number of such cells, including those of the rows that were left out for it."""

    @cached_property
    def shared(self) -> tuple[Cells, Cells]:
        """Both versions, with only the columns that both tables have, in the new table's order."""
        old, new = (cells.select(self.alignment.places(n)) for n, cells in enumerate(self.cells))
        return old, new

    @cached_property
    def differences(self) -> dict[int, Indexes]:
        """For each of the `shared` columns that changed, the rows of the batch where it did."""
        found = self.shared[0].differences(self.shared[1])
        for n in found.keys() & self.tolerated.keys():
            found[n] = found[n][~self.tolerated[n][found[n]]]
        return {n: rows for n, rows in found.items() if len(rows)}

    @property
    def touched(self) -> Indexes:
        """The rows of the batch in which any cell changed."""
        touched = np.zeros(len(self.numbers[0]), np.bool_)
        for rows in self.differences.values():
            touched[rows] = True
        return np.flatnonzero(touched)


Watcher = Callable[[UnpairedRows | EditedRows], None]
"""Is shown each batch of `changes` by whoever reads them, which spares it a pass of its own."""


def changes(
    old: Rows, new: Rows, alignment: Alignment, tolerance: Tolerance | None = None
) -> Iterator[UnpairedRows | EditedRows]:
    """The removed rows, the added rows, and then the edited ones in the old table's order.

    Rows that differ only within the `tolerance` are left out, so a batch may be empty.
    """
    both((old, new), lambda side: _hold((old, new)[side], side, alignment))
    yield from unpaired_rows(old, 0, alignment)
    yield from unpaired_rows(new, 1, alignment)
    yield from edited_rows(old, new, alignment, tolerance)


def unpaired_rows(rows: Rows, side: int, alignment: Alignment) -> Iterator[UnpairedRows]:
    numbers = alignment.unpaired[side]
    for cells in rows.fetch(numbers):
        yield UnpairedRows(side, numbers[: len(cells)], cells)
        numbers = numbers[len(cells) :]


def edited_rows(
    old: Rows, new: Rows, alignment: Alignment, tolerance: Tolerance | None = None
) -> Iterator[EditedRows]:
    numbers = alignment.edited, alignment.partner[alignment.edited]
    tolerated = tolerance and Tolerated((old, new), alignment, tolerance)
    for part, before, after in aligned((old, new), numbers):
        batch = EditedRows((numbers[0][part], numbers[1][part]), (before, after), alignment)
        yield _beyond(tolerated, batch) if tolerated else batch


def _beyond(tolerated: Tolerated, batch: EditedRows) -> EditedRows:
    """The rows of a batch that differ by more than a tolerance."""
    close, differs = {}, np.zeros(len(batch.numbers[0]), np.bool_)
    for n, rows in batch.differences.items():
        close[n] = np.zeros(len(differs), np.bool_)
        close[n][rows] = tolerated.cells(n, *(side.select([n]).take(rows) for side in batch.shared))
        differs[rows] |= ~close[n][rows]
    kept = np.flatnonzero(differs)
    return EditedRows(
        (batch.numbers[0][kept], batch.numbers[1][kept]),
        (batch.cells[0].take(kept), batch.cells[1].take(kept)),
        batch.alignment,
        {n: mask[kept] for n, mask in close.items()},
        sum(int(mask.sum()) for mask in close.values()),
    )


def _hold(rows: Rows, side: int, alignment: Alignment) -> None:
    """If all the changed rows of a side fit in memory, one pass gathers them."""
    edited = alignment.partner[alignment.edited] if side else alignment.edited
    if rows.fits(len(edited) + len(alignment.unpaired[side])):
        rows.hold(np.concatenate([edited, alignment.unpaired[side]]))
