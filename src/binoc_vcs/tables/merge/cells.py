"""Where each cell of the merge comes from."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from binoc_vcs.tables import joins
from binoc_vcs.tables.merge.branches import Branches
from binoc_vcs.tables.merge.columns import Columns
from binoc_vcs.tables.merge.conflicts import Conflict, ConflictKind
from binoc_vcs.tables.merge.versions import (
    ABSENT,
    BASE,
    BLANK,
    DISPUTED,
    EITHER,
    OURS,
    SIDES,
    THEIRS,
    Places,
    Sources,
    differing,
    has_any,
    on_both_sides,
    other,
)
from binoc_vcs.tables.read.cells import Indexes
from binoc_vcs.tables.read.rows import Rows


def merge(tables: Sequence[Rows], branches: Branches, columns: Columns, rows: Places) -> Sources:
    """A cell comes from the side that changed it, and is disputed if both did, differently."""
    # With a bit for each side, OURS | THEIRS is EITHER.
    by_row, by_column = (
        ((places[:, OURS] != ABSENT) * OURS | (places[:, THEIRS] != ABSENT) * THEIRS).astype(
            np.int8
        )
        for places in (rows, columns.places)
    )
    sources: Sources = by_row[:, None] & by_column
    sources[sources == 0] = BLANK
    shared = by_row == EITHER
    row_of = joins.inverse(np.where(shared, rows[:, BASE], ABSENT), tables[BASE].count)
    for column, place in enumerate(columns.of(BASE)):
        edited = (row_of[branches[side].edits.get(place, row_of[:0])] for side in SIDES)
        ours, theirs = (found[found != ABSENT] for found in edited)
        if by_column[column] != EITHER:
            sources[np.concatenate([ours, theirs]), column] = DISPUTED
        elif place == ABSENT:
            sources[shared, column] = DISPUTED
        else:
            sources[ours, column], sources[theirs, column] = OURS, THEIRS
            sources[ours[joins.among(ours, theirs)], column] = DISPUTED
    _settle(tables, columns, rows, sources)
    return sources


def disputes(columns: Columns, sources: Sources, told: Sequence[int]) -> Iterator[Conflict]:
    """A conflict for each disputed cell, but for those in rows whose conflict is already `told`."""
    disputed = sources == DISPUTED
    disputed[list(told)] = False
    for row, column in np.argwhere(disputed).tolist():
        names, places = (columns.names[column],), columns.places[column].tolist()
        if ABSENT in places[OURS:]:
            yield Conflict(ConflictKind.COLUMN_REMOVED, row, names, places.index(ABSENT))
        else:
            yield Conflict(ConflictKind.CELL, row, names)


def _settle(tables: Sequence[Rows], columns: Columns, rows: Places, sources: Sources) -> None:
    """A cell that both sides set is in no dispute if they agree."""
    shared = np.flatnonzero(on_both_sides(columns.places))
    lines = np.flatnonzero(has_any(sources, DISPUTED))
    if not len(lines):
        return
    pairs, block = (rows[lines, OURS], rows[lines, THEIRS]), np.ix_(lines, shared)
    differs = differing(tables[OURS:], pairs, [columns.shared(side) for side in SIDES])
    sources[block] = np.where(differs, sources[block], EITHER)
    for column in shared[columns.places[shared, BASE] == ABSENT].tolist():
        for side in SIDES:  # a row that lacks a new field says nothing of its value
            disputed = np.flatnonzero(sources[:, column] == DISPUTED)
            lacking = _missing(tables[side], rows[disputed, side], columns.of(side)[column])
            sources[disputed[lacking], column] = other(side)


def _missing(table: Rows, rows: Indexes, column: int) -> Indexes:
    cells = (cell for batch in table.fetch(rows) for cell in batch.column(column))
    return np.flatnonzero([cell is None for cell in cells])
