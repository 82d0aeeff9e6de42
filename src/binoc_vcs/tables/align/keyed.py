"""A key over all rows of one side: its hashes, its blanks and its repeats."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from binoc_vcs.sdk.data.identity import Census
from binoc_vcs.tables import joins
from binoc_vcs.tables.read.cells import Cells, Hashes, Indexes, Mask


@dataclass(frozen=True)
class Keyed:
    hashes: Hashes
    blank: Mask

    @staticmethod
    def measure(parts: Cells, *, declared: bool) -> list[NDArray[Any]]:
        """Both fields for one batch. A guessed key may have blank parts; a declared one not."""
        blank = (np.any if declared else np.all)(parts.blanks(), axis=1)
        return [parts.hashes(), np.asarray(blank)]

    @cached_property
    def usable(self) -> Hashes:
        return self.hashes[~self.blank] if self.blank.any() else self.hashes

    @cached_property
    def repeated(self) -> Hashes:
        return joins.repeated(self.usable)

    @property
    def distinct(self) -> int:
        """Blank keys count as one."""
        usable = joins.count_distinct(self.usable) if len(self.repeated) else len(self.usable)
        return usable + bool(self.blank.any())


def repeats(sides: Sequence[Keyed], side: int, rows: Indexes) -> Mask:
    """Which of some rows have a key that is repeated on either side."""
    repeated = np.concatenate([keyed.repeated for keyed in sides])
    return ~sides[side].blank[rows] & joins.among(sides[side].hashes[rows], repeated)


def census(sides: Sequence[Keyed]) -> Census:
    old, new = sides
    ambiguous = any(
        len(a.repeated) and joins.among(a.repeated, b.usable).any()
        for a, b in ((old, new), (new, old))
    )
    blank = int(old.blank.sum()), int(new.blank.sum())
    return Census(blank, (len(old.repeated), len(new.repeated)), ambiguous)


def repeated_row(sides: Sequence[Keyed]) -> tuple[int, int] | None:
    """The side and number of one row whose key repeats, on the new side if there is one."""
    for side in (1, 0):
        if len(sides[side].repeated):
            return side, int(np.argmax(joins.among(sides[side].hashes, sides[side].repeated)))
    return None
