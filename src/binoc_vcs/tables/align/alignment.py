"""Which old column and row became which new one. Reports, row history and merges all use it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from binoc_vcs.tables import joins
from binoc_vcs.tables.align.fields import Field
from binoc_vcs.tables.read.cells import Indexes, Pairs

Links = dict[int, int]
"""For each old column that lives on, its place in the new table."""
MatchedBy = Literal["declared-key", "schema-key", "inferred-key", "content", "position"]


class Basis(IntEnum):
    """Why two rows were paired, from the surest reason to the least sure."""

    UNPAIRED = 0
    IDENTICAL = 1
    DECLARED = 2
    """By the declared key, the format's primary key, or the position if the config asks for it."""
    INFERRED_KEY = 3
    SIMILAR = 4


@dataclass(frozen=True, eq=False)
class Alignment:
    """Rows and columns are numbered from 0. A side is 0 for the old table and 1 for the new."""

    names: tuple[Sequence[str], Sequence[str]]
    """The names of all the columns of each side."""
    columns: Links
    """In the order of the new table. Ignored columns are left out, here and in `spare`."""
    spare: tuple[list[int], list[int]]
    """The columns that were removed, and those that were added."""
    partner: Indexes
    """For each old row, the number of its new row, or `joins.UNPAIRED`."""
    basis: NDArray[np.uint8]
    """For each old row, the `Basis` of its pair."""
    new_count: int
    """The number of rows in the new table."""
    matched_by: MatchedBy = "content"
    key: tuple[Field, ...] = ()
    uncertain: bool = False
    """Whether so few rows could be paired that no guess was kept."""

    def places(self, side: int) -> list[int]:
        """Where the columns that both tables have stand on one side."""
        return list(self.columns.values() if side else self.columns)

    @cached_property
    def shared_names(self) -> list[str]:
        """The columns that both tables have, as the new one names and orders them."""
        return [self.names[1][place] for place in self.columns.values()]

    @property
    def renamed(self) -> dict[str, str]:
        """The new name of each column that has one, by its old name, in the old table's order."""
        names = ((self.names[0][i], self.names[1][j]) for i, j in sorted(self.columns.items()))
        return {old: new for old, new in names if old != new}

    @property
    def key_names(self) -> list[str]:
        return [".".join((self.names[1][field.places[1]], *field.path)) for field in self.key]

    def compared(self, side: int) -> list[int]:
        """All the columns of one side that are not ignored, the shared ones first."""
        return [*self.places(side), *self.spare[side]]

    @cached_property
    def unpaired(self) -> Pairs:
        """The rows that were removed, and those that were added."""
        return joins.unpaired(self.partner, self.new_count)

    @cached_property
    def edited(self) -> Indexes:
        """The old rows that have a partner and are not identical to it."""
        return np.flatnonzero(self.basis > Basis.IDENTICAL)

    def with_pairs(self, pairs: Pairs, basis: Basis) -> Alignment:
        """This alignment with some of its unpaired rows paired."""
        if not len(pairs[0]):
            return self
        extended = replace(self, partner=self.partner.copy(), basis=self.basis.copy())
        extended.partner[pairs[0]], extended.basis[pairs[0]] = pairs[1], basis
        return extended

    def inverse(self) -> Alignment:
        """The same pairs, seen from the new table to the old."""
        partner = joins.inverse(self.partner, self.new_count)
        return Alignment(
            self.names[::-1],
            {j: i for i, j in sorted(self.columns.items())},
            (self.spare[1], self.spare[0]),
            partner,
            np.append(self.basis, np.uint8(Basis.UNPAIRED))[partner],
            len(self.partner),
            self.matched_by,
            tuple(sorted((field.inverse() for field in self.key), key=Field.order)),
            self.uncertain,
        )

    def then(self, later: Alignment) -> Alignment:
        """From this alignment's old table to the new table of `later`, which starts where it ends.

        A pair is as sure as its least sure step. The result has no key of its own.
        """
        # An unpaired row indexes the element that is appended here, and so stays unpaired.
        partner = np.append(later.partner, joins.UNPAIRED)[self.partner]
        steps = np.maximum(self.basis, np.append(later.basis, np.uint8(0))[self.partner])
        earlier = {j: i for i, j in self.columns.items()}
        columns = {earlier[j]: k for j, k in later.columns.items() if j in earlier}
        removed = {*self.spare[0], *self.columns} - columns.keys()
        added = {*later.spare[1], *later.columns.values()} - set(columns.values())
        return Alignment(
            (self.names[0], later.names[1]),
            columns,
            (sorted(removed), sorted(added)),
            partner,
            np.where(partner == joins.UNPAIRED, np.uint8(Basis.UNPAIRED), steps),
            later.new_count,
            uncertain=self.uncertain or later.uncertain,
        )
