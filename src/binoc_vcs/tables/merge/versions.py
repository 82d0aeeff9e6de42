"""The three versions of a table, and the ways to point into them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from binoc_vcs.tables import joins
from binoc_vcs.tables.read.cells import Hashes, Indexes, Mask, Pairs
from binoc_vcs.tables.read.rows import Rows, aligned

BASE, OURS, THEIRS = 0, 1, 2
SIDES = (OURS, THEIRS)
ABSENT = joins.UNPAIRED

Places = Indexes
"""A line for each row or column of the merge, with its number in each version, or `ABSENT`."""
Sources = NDArray[np.int8]
"""For each cell of the merge, the version that has its value, or one of the next three."""
EITHER = 3
"""Both sides have the value."""
BLANK = 4
"""The row comes from one side and the column from the other, so there is no value."""
DISPUTED = 5

_T = TypeVar("_T")


def other(side: int) -> int:
    return OURS + THEIRS - side


def changed(base: _T, ours: _T, theirs: _T) -> _T:
    """The value of the side that changed it. If both did, ours."""
    return theirs if ours == base else ours


def on_both_sides(places: Places) -> Mask:
    return np.asarray((places[:, OURS] != ABSENT) & (places[:, THEIRS] != ABSENT))


def has_any(sources: Sources, *wanted: int) -> Mask:
    """Which rows have a cell from one of these sources."""
    found = np.zeros(len(sources), np.bool_)
    for source in wanted:  # few cells match, so this is far quicker than `any` along each row
        found[np.flatnonzero(sources == source) // sources.shape[1]] = True
    return found


def all_from(sources: Sources, side: int) -> Mask:
    """Which rows are, cell for cell, as one side has them."""
    return ~has_any(sources, BASE, other(side), BLANK, DISPUTED)


def only_in(side: int, numbers: Indexes) -> Places:
    """The places of rows or columns that no other version has."""
    places = np.full((len(numbers), 3), ABSENT, np.int32)
    places[:, side] = numbers
    return places


def differing(
    tables: Sequence[Rows], rows: Pairs, columns: Sequence[Sequence[int]]
) -> NDArray[np.bool_]:
    """Which cells differ between two tables, with a line for each pair of rows."""
    found = np.zeros((len(rows[0]), len(columns[0])), np.bool_)
    for part, left, right in aligned(tables, rows):
        for column, lines in left.select(columns[0]).differences(right.select(columns[1])).items():
            found[part][lines, column] = True
    return found


def hashed(table: Rows, rows: Indexes, groups: Sequence[list[int]]) -> list[Hashes]:
    """For each group of columns, the hashes of some rows."""
    batches = [[cells.select(group).hashes() for group in groups] for cells in table.fetch(rows)]
    return [np.concatenate(parts) for parts in zip(*batches, strict=True)]
