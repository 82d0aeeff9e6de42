"""Values that one side brought into a column which the other side removed or rewrote."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from binoc_vcs.frozen import frozen
from binoc_vcs.tables.merge.branches import Branches
from binoc_vcs.tables.merge.columns import Columns
from binoc_vcs.tables.merge.conflicts import Conflict, ConflictKind
from binoc_vcs.tables.merge.versions import ABSENT, BASE, SIDES, Places, Sources, other
from binoc_vcs.tables.read.rows import Rows

_FEWEST_REWRITTEN = 3
"""Fewer edits are no sign that a column was converted, however small the table is."""


@frozen
class Rewrite:
    """`side` changed most of a column, perhaps to other units, and the other side did not know."""

    side: int
    column: str
    foreign: int
    """The number of cells in it that the other side gave."""


def dropped(
    tables: Sequence[Rows], branches: Branches, columns: Columns, rows: Places
) -> Iterator[Conflict]:
    """Each new row that has values in columns which the other side removed."""
    for side in SIDES:
        adder = other(side)
        links = branches[adder].alignment.columns
        removed = set(branches[side].alignment.spare[0]) - set(columns.of(BASE))
        if not (places := [links[place] for place in sorted(removed) if place in links]):
            continue
        new = np.flatnonzero((rows[:, BASE] == ABSENT) & (rows[:, side] == ABSENT))
        batches = tables[adder].fetch(rows[new, adder])
        filled = (line for cells in batches for line in ~cells.select(places).blanks())
        for row, line in zip(new.tolist(), filled, strict=True):
            if names := tuple(tables[adder].names[places[n]] for n in np.flatnonzero(line)):
                yield Conflict(ConflictKind.VALUE_DROPPED, row, names, side)


def removal_is_certain(tables: Sequence[Rows], branches: Branches, side: int) -> bool:
    """Whether a side meant to remove the columns that it lacks.

    A side that also added a column may have renamed and converted one. And where each row names its
    own fields, a column also goes when the rows that had it do.
    """
    alignment = branches[side].alignment
    most_left = 2 * len(alignment.unpaired[0]) < tables[BASE].count
    return not alignment.spare[1] and (most_left or tables[side].table.ordered_columns)


def rewrites(branches: Branches, columns: Columns, sources: Sources) -> Iterator[Rewrite]:
    for side, branch in branches.items():
        fewest = max(_FEWEST_REWRITTEN, int(branch.joined.sum()) // 2 + 1)
        for column, place in enumerate(columns.of(BASE)):
            rewritten = len(branch.edits.get(place, ())) >= fewest
            if rewritten and (foreign := np.count_nonzero(sources[:, column] == other(side))):
                yield Rewrite(side, columns.names[column], int(foreign))
