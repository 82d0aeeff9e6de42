"""A column that has no values left, and a row that lost many."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from binoc_vcs.frozen import frozen
from binoc_vcs.tables.analyse.causes.cause import Cause
from binoc_vcs.tables.analyse.pending import FieldChanges, Pending
from binoc_vcs.tables.read.cells import Cells, Mask
from binoc_vcs.tables.read.rows import Rows
from binoc_vcs.tables.read.values import filled, is_blank

_MANY_CELLS = 3
"""A row that lost this many values is told by itself."""
FEW_ROWS = 3
"""If more rows than this did, it is the columns that matter."""


class ColumnsCleared(Cause):
    def __init__(self, names: list[str]) -> None:
        super().__init__("columns-cleared")
        self.names = names

    def explains(self, pending: Pending) -> dict[str, Mask]:
        return {
            name: _cleared(pending.fields[name]) for name in self.names if name in pending.fields
        }


class RowCleared(Cause):
    def __init__(self, row: int) -> None:
        super().__init__("row-cleared")
        self.row = row

    def explains(self, pending: Pending) -> dict[str, Mask]:
        if self.rows:  # its row was in an earlier batch
            return {}
        here = {n: pending.batch.numbers[0][c.rows] == self.row for n, c in pending.fields.items()}
        return {n: mask & _cleared(pending.fields[n]) for n, mask in here.items() if mask.any()}


def propose_columns(pending: Pending, new: Rows) -> Iterator[Cause]:
    """The columns that lost several values, and have none in any row of the new table."""
    if new.table.partial:  # the rows that are not read may have values
        return
    places = {
        name: pending.batch.alignment.places(1)[changes.field.column]
        for name, changes in pending.fields.items()
        if changes.field.column is not None
        and sum(not is_blank(old) for old, _ in changes.sample) > 1
        and all(map(is_blank, (*changes.field.glances[1], *(b for _, b in changes.sample))))
    }
    filled = new.measure(*map(_Filled, places.values()))
    if names := [name for name, [rows] in zip(places, filled, strict=True) if not rows.any()]:
        yield ColumnsCleared(names)


def propose_rows(pending: Pending) -> Iterator[Cause]:
    """The few rows of a batch that hold most of its cleared cells."""
    if len(pending.fields) < _MANY_CELLS:
        return
    counts = np.bincount(np.concatenate([c.rows[_cleared(c)] for c in pending.fields.values()]))
    rows = np.flatnonzero(counts >= _MANY_CELLS)
    if len(rows) <= FEW_ROWS and 2 * counts[rows].sum() > counts.sum():
        bereft = [row for row in rows.tolist() if len(_lost_values(pending, row)) >= _MANY_CELLS]
        yield from map(RowCleared, pending.batch.numbers[0][bereft].tolist())


def _lost_values(pending: Pending, row: int) -> list[str]:
    """What the cleared cells of one row held. The likes of NA were no values to lose."""
    fields = (c.take(np.flatnonzero(c.rows == row)) for c in pending.fields.values())
    return filled(old for changes in fields for old, new in changes.sample if is_blank(new))


def _cleared(changes: FieldChanges) -> Mask:
    cleared: Mask = changes.new.blanks()[:, 0]
    if cleared.any():
        cleared = cleared & ~changes.old.blanks()[:, 0]
    return cleared


@frozen
class _Filled:
    """A `Measure` of which rows have a value in one column."""

    column: int

    def __call__(self, rows: Cells) -> list[Mask]:
        return [~rows.select([self.column]).blanks()[:, 0].astype(np.bool_)]
