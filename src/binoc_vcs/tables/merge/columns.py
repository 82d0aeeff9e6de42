"""The columns of the merge: which there are, what they are called and in what order."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from binoc_vcs.frozen import frozen
from binoc_vcs.sdk.data.artifacts import column_names, placeholder
from binoc_vcs.sdk.data.merging import Doubt
from binoc_vcs.tables.merge import order
from binoc_vcs.tables.merge.branches import Branches
from binoc_vcs.tables.merge.conflicts import Conflict, ConflictKind
from binoc_vcs.tables.merge.versions import (
    ABSENT,
    BASE,
    DISPUTED,
    EITHER,
    OURS,
    SIDES,
    THEIRS,
    Places,
    Sources,
    changed,
    on_both_sides,
    other,
)
from binoc_vcs.tables.read.rows import Rows


@frozen
class Columns:
    places: Places
    names: Sequence[str]
    """Where a name is disputed, the one that ours gives."""
    sources: Sources
    """Where each name comes from."""
    conflicts: Sequence[Conflict]

    @cached_property
    def listed(self) -> list[list[int]]:
        """The `places`, for reading one by one."""
        places: list[list[int]] = self.places.tolist()
        return places

    def of(self, version: int) -> list[int]:
        """The place of each column in one version."""
        places: list[int] = self.places[:, version].tolist()
        return places

    def shared(self, side: int) -> list[int]:
        """The places on one side of the columns that both sides have."""
        places: list[int] = self.places[on_both_sides(self.places), side].tolist()
        return places

    def lacking(self, side: int, *, in_base: bool) -> list[int]:
        """The columns that only the other side has: new ones, or those that this side removed."""
        found = (self.places[:, side] == ABSENT) & ((self.places[:, BASE] != ABSENT) == in_base)
        columns: list[int] = np.flatnonzero(found).tolist()
        return columns


def merge(tables: Sequence[Rows], branches: Branches) -> Columns:
    """A column that one side removed and the other changed is kept, so that nothing is lost."""
    places = np.array([*_surviving(tables, branches), *_added(tables, branches)], np.int32)
    places = places.reshape(-1, 3)
    if not on_both_sides(places).any():
        raise Doubt("the two sides have no column in common")
    origins = {side: np.full(tables[side].width, ABSENT) for side in SIDES}
    for side, found in origins.items():
        found[branches[side].alignment.places(1)] = branches[side].alignment.places(0)
    ours, theirs = order.arrange(places, origins)
    if tables[OURS].table.ordered_columns and not np.array_equal(ours, theirs):
        raise Doubt("the two sides put the columns in different orders")
    places = places[ours]
    named = [_named(tables, column) for column in places.tolist()]
    given = [name for name, _ in named if name]
    if len(set(given)) < len(given):
        raise Doubt("the two sides gave one name to different columns")
    names = column_names(name for name, _ in named)
    conflicts = [
        Conflict(ConflictKind.COLUMN_REMOVED, columns=(name,), side=column.index(ABSENT))
        if ABSENT in column
        else Conflict(ConflictKind.COLUMN_RENAMED, columns=(name,))
        for name, column, (_, source) in zip(names, places.tolist(), named, strict=True)
        if source == DISPUTED
    ]
    return Columns(places, names, np.array([source for _, source in named], np.int8), conflicts)


def _surviving(tables: Sequence[Rows], branches: Branches) -> list[list[int]]:
    def is_changed(side: int, column: list[int]) -> bool:
        renamed = _name(tables, side, column) != _name(tables, BASE, column)
        return column[side] != ABSENT and (renamed or column[BASE] in branches[side].edits)

    columns = (
        [place, *(branches[side].alignment.columns.get(place, ABSENT) for side in SIDES)]
        for place in range(tables[BASE].width)
    )
    return [c for c in columns if ABSENT not in c or any(is_changed(side, c) for side in SIDES)]


def _added(tables: Sequence[Rows], branches: Branches) -> list[list[int]]:
    """New columns of one name are one column."""
    columns: dict[str, list[int]] = {}
    for side in SIDES:
        for place in branches[side].alignment.spare[1]:
            columns.setdefault(tables[side].names[place], [ABSENT] * 3)[side] = place
    return list(columns.values())


def _named(tables: Sequence[Rows], column: list[int]) -> tuple[str | None, int]:
    """A column's name in the merge, and where that comes from."""
    names = base, ours, theirs = [_name(tables, v, column) for v in (BASE, OURS, THEIRS)]
    for side in SIDES:
        if column[other(side)] == ABSENT:
            renamed = column[BASE] != ABSENT and names[side] != base
            return names[side], DISPUTED if renamed else side
    if ours == theirs:
        return ours, EITHER
    source = THEIRS if ours == base else OURS if theirs == base else DISPUTED
    return changed(base, ours, theirs), source


def _name(tables: Sequence[Rows], version: int, column: list[int]) -> str | None:
    """None if the version lacks the column or gives it no name."""
    place = column[version]
    name = None if place == ABSENT else tables[version].names[place]
    return None if name == placeholder(place) else name
