"""The rows of the merge: who is who in the three versions, and who is gone."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from binoc_vcs.frozen import frozen
from binoc_vcs.tables import joins
from binoc_vcs.tables.merge.branches import Branches
from binoc_vcs.tables.merge.columns import Columns
from binoc_vcs.tables.merge.conflicts import Conflict, ConflictKind
from binoc_vcs.tables.merge.keys import KeyValues
from binoc_vcs.tables.merge.unkeyed import Unkeyed
from binoc_vcs.tables.merge.versions import (
    ABSENT,
    BASE,
    OURS,
    SIDES,
    THEIRS,
    Places,
    only_in,
    other,
)
from binoc_vcs.tables.read.cells import Hashes, Indexes, Mask
from binoc_vcs.tables.read.rows import Rows


@frozen
class RowMerge:
    """Every mask here has an entry for each row of the base."""

    tables: Sequence[Rows]
    branches: Branches
    keys: Sequence[KeyValues]
    columns: Columns

    def result(self) -> tuple[Places, list[Conflict]]:
        """A row that one side removed is listed only if that is disputed.

        A row with a partner that is only alike counts as removed, and the partner as added.
        """
        contested = self._contested(OURS) | self._contested(THEIRS)
        unkeyed = Unkeyed(self.tables[BASE], self.branches, self.keys)
        unkeyed.refuse(np.flatnonzero(contested))
        numbers = {BASE: np.arange(self.tables[BASE].count)} | {
            side: np.where(branch.joined | contested, branch.alignment.partner, ABSENT)
            for side, branch in self.branches.items()
        }
        gone = {side: numbers[side] == ABSENT for side in SIDES}
        twins = self._new_twins(numbers)
        causes = []
        for side in SIDES:
            unkeyed.refuse_hidden_edits(side, twins[side])
            alike = self.branches[side].alike & contested
            causes += [
                (ConflictKind.KEY_CHANGED, side, self._unlike(alike, numbers)),
                (
                    ConflictKind.ROW_REMOVED,
                    side,
                    gone[side] & ~contested & self._edited(other(side)),
                ),
                (ConflictKind.COPIES_REMOVED, side, unkeyed.last_copies(side) & ~gone[other(side)]),
            ]
        kept = np.any([~gone[OURS] & ~gone[THEIRS], *(found for *_, found in causes)], axis=0)
        row_of = np.cumsum(kept) - 1
        conflicts: dict[int, Conflict] = {}
        for cause, side, found in causes:
            for row in row_of[found].tolist():
                conflicts.setdefault(row, Conflict(cause, row, side=side))
        added = [only_in(s, self._unclaimed(s, numbers[s], twins[s])) for s in SIDES]
        twice = only_in(OURS, twins[OURS])
        twice[:, THEIRS] = twins[THEIRS]
        old = np.column_stack([numbers[version][kept] for version in (BASE, OURS, THEIRS)])
        return np.concatenate([old, twice, *added], dtype=np.int32), list(conflicts.values())

    def _hashes(self, side: int) -> Hashes:
        return self.tables[side].hashes(self.columns.shared(side))

    def _unclaimed(self, side: int, *taken: Indexes) -> Indexes:
        return joins.unpaired(np.concatenate(taken), self.tables[side].count)[1]

    def _new_twins(self, numbers: Mapping[int, Indexes]) -> dict[int, Indexes]:
        """The identical rows that both sides added, given the `numbers` of the base's rows."""
        ours, theirs = (self._unclaimed(side, numbers[side]) for side in SIDES)
        i, j = joins.pairs(joins.pair_equal(self._hashes(OURS)[ours], self._hashes(THEIRS)[theirs]))
        return {OURS: ours[i], THEIRS: theirs[j]}

    @cached_property
    def _unjoined_twins(self) -> dict[int, Indexes]:
        return self._new_twins(
            {s: np.where(b.joined, b.alignment.partner, ABSENT) for s, b in self.branches.items()}
        )

    def _contested(self, side: int) -> Mask:
        """The rows whose partner is only alike, and on which a change of the other side depends."""
        branch, others = self.branches[side], self.branches[other(side)]
        contested = np.zeros_like(branch.alike)
        rows = np.flatnonzero(branch.alike)
        if not len(rows):
            return contested
        needed = others.touched[rows] | bool(self.columns.lacking(side, in_base=False))
        for column in self.columns.lacking(other(side), in_base=True):
            needed |= joins.among(rows, branch.edits.get(self.columns.of(BASE)[column], rows[:0]))
        made_twice = joins.among(branch.alignment.partner[rows], self._unjoined_twins[side])
        contested[rows] = needed & ~(made_twice & ~others.joined[rows])
        return contested

    def _unlike(self, chosen: Mask, numbers: Mapping[int, Indexes]) -> Mask:
        """The chosen rows, without those that both sides turned into the same row."""
        both = np.flatnonzero(chosen & (numbers[OURS] != ABSENT) & (numbers[THEIRS] != ABSENT))
        found = chosen.copy()
        if len(both):
            found[both] = np.not_equal(*(self._hashes(s)[numbers[s][both]] for s in SIDES))
        return found

    def _edited(self, side: int) -> Mask:
        """The joined rows that a side changed, or gave a value in a mostly blank new column."""
        branch, table = self.branches[side], self.tables[side]
        edited, added = branch.joined & branch.touched, branch.alignment.spare[1]
        blanks = table.head.select(added).blanks().sum(axis=0) if added else ()
        sparse = [c for c, count in zip(added, blanks, strict=True) if 2 * count > len(table.head)]
        rows = np.flatnonzero(branch.joined & ~self.branches[other(side)].joined)
        if sparse and len(rows):
            batches = table.fetch(branch.alignment.partner[rows])
            edited[rows] |= np.concatenate(
                [~c.select(sparse).blanks().all(axis=1) for c in batches]
            )
        return edited
