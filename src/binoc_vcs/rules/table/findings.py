"""Which rows of a table came, went or changed, for the rules that look across tables."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from binoc_vcs.tables.align.alignment import Alignment
    from binoc_vcs.tables.read.cells import Indexes, Pairs
    from binoc_vcs.tables.read.sides import Sides


@dataclass(frozen=True, eq=False)
class ChangedRows:
    """Only row numbers are kept. Few tables need them, and those are read again."""

    columns: tuple[Sequence[str], Sequence[str]]
    """The names of the columns that are compared, in the old version and the new."""
    former: Mapping[str, str]
    """For each new column that the old version has, its name there."""
    key: Sequence[str]
    counts: tuple[int, int]
    """How many rows were removed, and how many added."""
    edited: Pairs
    distinctive: bool
    """Whether most of the old rows differ from each other, so that a row can be recognised."""
    large: bool
    _unpaired: tuple[Indexes | None, Indexes | None]

    @classmethod
    def of(cls, sides: Sides, alignment: Alignment) -> ChangedRows:
        names, unpaired = alignment.names, alignment.unpaired
        old, new = ([names[n][place] for place in alignment.compared(n)] for n in (0, 1))
        removed, added = (
            None if len(rows) == side.count else rows.astype("int32")
            for rows, side in zip(unpaired, sides, strict=True)
        )
        return cls(
            (old, new),
            {names[1][j]: names[0][i] for i, j in alignment.columns.items()},
            alignment.key_names,
            (len(unpaired[0]), len(unpaired[1])),
            (alignment.edited.astype("int32"), alignment.partner[alignment.edited]),
            2 * sides[0].distinct(alignment.places(0)) >= sides[0].count,
            sides[0].bulk,
            (removed, added),
        )

    def unpaired(self, side: int) -> Indexes:
        """The rows that were removed (side 0) or added (side 1)."""
        import numpy as np

        rows = self._unpaired[side]
        return np.arange(self.counts[side]) if rows is None else rows
