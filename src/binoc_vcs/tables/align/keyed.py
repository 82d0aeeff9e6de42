"""A key over all rows of both sides: its hashes, its blanks and its repeats."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from binoc_vcs.frozen import frozen
from binoc_vcs.tables import joins
from binoc_vcs.tables.align import fields
from binoc_vcs.tables.align.fields import Field
from binoc_vcs.tables.read.cells import Cells, Hashes, Indexes, Mask
from binoc_vcs.tables.read.rows import Rows, both


class KeyHashes:
    """The key of every row of one side."""

    def __init__(self, hashes: Hashes, blank: Mask) -> None:
        self.hashes = hashes
        self.blank = blank
        self.filled = hashes[~blank] if blank.any() else hashes
        self.repeated = joins.repeated(self.filled)

    @property
    def distinct(self) -> int:
        """The number of different keys. All blank keys count as one."""
        filled = joins.count_distinct(self.filled) if len(self.repeated) else len(self.filled)
        return filled + bool(self.blank.any())


@frozen
class KeyMeasure:
    """A `Measure` that gives both arrays of `KeyHashes`."""

    key: tuple[Field, ...]
    side: int
    declared: bool
    """A declared key is blank if any part is, and an inferred one only if all are."""

    def __call__(self, rows: Cells) -> list[NDArray[Any]]:
        parts = fields.comparable(self.key, self.side, rows)
        blank = (np.any if self.declared else np.all)(parts.blanks(), axis=1)
        return [parts.hashes(), np.asarray(blank)]


def key_hashes(
    sides: Sequence[Rows], key: Sequence[Field], *, declared: bool
) -> tuple[KeyHashes, KeyHashes]:
    """This takes a pass over both tables, unless an earlier pass has measured the same key."""
    return both(sides, lambda n: sides[n].summary(KeyMeasure(tuple(key), n, declared), KeyHashes))


def repeats(keys: Sequence[KeyHashes], side: int, rows: Indexes) -> Mask:
    """Which of some rows have a key that is repeated on either side."""
    repeated = np.concatenate([found.repeated for found in keys])
    return ~keys[side].blank[rows] & joins.among(keys[side].hashes[rows], repeated)
