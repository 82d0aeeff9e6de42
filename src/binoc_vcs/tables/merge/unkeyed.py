"""Where rows have no key of their own, what a side did to them may be unknowable."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from binoc_vcs.frozen import frozen
from binoc_vcs.sdk.data.merging import Doubt
from binoc_vcs.tables import joins, sequences
from binoc_vcs.tables.merge.branches import Branches
from binoc_vcs.tables.merge.keys import KeyValues
from binoc_vcs.tables.merge.lookalikes import places_left
from binoc_vcs.tables.merge.versions import ABSENT, other
from binoc_vcs.tables.read.cells import Indexes, Mask
from binoc_vcs.tables.read.rows import Rows


@frozen
class Unkeyed:
    """Rows are given by their numbers in the base."""

    base: Rows
    branches: Branches
    keys: Sequence[KeyValues]

    def refuse(self, rows: Indexes) -> None:
        """Raise `Doubt` if one of these rows, which both sides touched, has no key."""
        if len(unknown := rows[~self._has_key(rows)]):
            raise Doubt(f"no key identifies row {unknown[0] + 1:,}, which both sides touched")

    def refuse_hidden_edits(self, side: int, added_twice: Indexes) -> None:
        """A row that seems removed may have been edited beyond recognition.

        That is so if a new row stands in its place, or anywhere in a table that was reordered. New
        rows that the other side added too are harmless.
        """
        alignment, others = self.branches[side].alignment, self.branches[other(side)]
        old, new = alignment.unpaired
        suspect = others.touched[old] | any(others.alignment.spare)
        own = ~joins.among(new, added_twice)
        if not (suspect.any() and own.any()):
            return
        if sequences.rising(alignment.partner[alignment.partner != ABSENT]):
            left, taken = places_left(alignment)
            suspect &= joins.among(left, taken[own])
        self.refuse(old[suspect])

    def last_copies(self, side: int) -> Mask:
        """The copies of a row that a side removed, if the other side removed the rest of them.

        In a table with a key, each side then meant to remove a duplicate and not the row. Which of
        several identical rows a side changed is a guess, so wherever else that matters is a doubt.
        """
        branch, others = self.branches[side], self.branches[other(side)]
        found, columns = np.zeros_like(branch.joined), branch.alignment.places(0)
        if self.base.distinct(columns) == self.base.count:
            return found
        every = self.base.hashes(columns)
        rows = np.flatnonzero(joins.among(every, joins.repeated(every)))

        def any_copy(chosen: Mask) -> Mask:
            return joins.among(every[rows], every[rows][chosen[rows]])

        edited_by_other = others.touched & others.joined
        told_apart = any_copy(branch.touched) | bool(branch.alignment.spare[1])
        unequal = any_copy((branch.touched != others.touched) | edited_by_other)
        unclear = told_apart & any_copy(others.touched) & unequal
        lives_on = (branch.joined & others.joined) | branch.alike | others.alike | edited_by_other
        if (doubtful := unclear & (any_copy(lives_on) | (not self.keys))).any():
            raise Doubt(f"both sides touched copies of row {rows[doubtful][0] + 1:,}")
        found[rows] = unclear & branch.touched[rows]
        return found

    def _has_key(self, rows: Indexes) -> Mask:
        """A key that is the whole row says nothing of what the row may have become."""
        found = np.zeros(len(rows), np.bool_)
        for values in self.keys:
            if len(values.key.parts) < self.base.width:
                found |= values.identifies(rows)
        return found
