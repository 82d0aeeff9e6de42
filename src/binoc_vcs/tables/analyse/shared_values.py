"""Decide whether a value that some rows all have says anything about them."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from binoc_vcs.sdk.data.artifacts import Cell
from binoc_vcs.tables.align.alignment import Alignment
from binoc_vcs.tables.analyse.health import Shared
from binoc_vcs.tables.read import roles, values
from binoc_vcs.tables.read.roles import Role
from binoc_vcs.tables.read.rows import Rows

_MANY_ROWS = 3
"""From this many rows on, a value that all of them have may be more than a coincidence."""
_COMMON = 1 / 2
"""A value that a greater share of the table has does not set rows apart."""
_BY_CHANCE = 0.05
"""Nor does one that so many rows, drawn at random, would all have more often than this."""
_SAMPLE_ROWS = 200
"""The rows of each side in which values are counted."""
_MAX_TOLD = 2
"""The shared values that are told."""


def telling(
    sides: Sequence[Rows], alignment: Alignment, side: int, rows: Shared
) -> dict[int, Cell]:
    """By column, the first values that these rows share and that set them apart as a group."""
    twins = dict(zip(alignment.places(side), alignment.places(1 - side), strict=True))

    def tells_apart(column: int, cell: Cell) -> bool:
        ours = _some(sides[side], column)
        theirs = _some(sides[1 - side], twins[column]) if column in twins else []
        role = roles.role(sides[side].names[column], values.filled([cell, *ours, *theirs]))
        if role == Role.MEASUREMENT or not values.filled([cell]):
            return False
        [value] = values.loose_hashes([cell])
        samples = (list(values.loose_hashes(some)) for some in (ours, theirs) if some)
        share = min(some.count(value) / len(some) for some in samples)
        return share <= _COMMON and share**rows.count <= _BY_CHANCE

    found: dict[int, Cell] = {}
    for column, cell in rows.cells.items() if rows.count >= _MANY_ROWS else ():
        if len(found) < _MAX_TOLD and tells_apart(column, cell):
            found[column] = cell
    return found


def _some(rows: Rows, column: int) -> Sequence[Cell]:
    head = rows.head.select([column])
    return head.take(np.arange(0, len(head), max(1, len(head) // _SAMPLE_ROWS))).column(0)
