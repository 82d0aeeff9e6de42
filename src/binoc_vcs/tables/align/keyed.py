"""A key over all rows of both sides: its hashes, its blanks and its repeats."""

from __future__ import annotations

import tempfile
import weakref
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

_MAX_HELD = 20_000_000
"""The keys of more rows wait in a temporary file, which nearly halves the memory for each row."""


class KeyHashes:
    """The key of every row of one side."""

    def __init__(self, hashes: Hashes, blank: Mask) -> None:
        self._hashes = hashes
        self.blank = blank
        self.repeated = joins.repeated(self.filled)

    @property
    def hashes(self) -> Hashes:
        return self._hashes

    @property
    def filled(self) -> Hashes:
        return self.hashes[~self.blank] if self.blank.any() else self.hashes

    @property
    def distinct(self) -> int:
        """The number of different keys. All blank keys count as one."""
        filled = joins.count_distinct(self.filled) if len(self.repeated) else len(self.filled)
        return filled + bool(self.blank.any())


class _KeysInFile(KeyHashes):
    """Keeps the hashes in a temporary file, and uses the array that it is given for sorting."""

    def __init__(self, hashes: Hashes, blank: Mask) -> None:
        self._file = tempfile.TemporaryFile(prefix="binoc-")  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._file.write(hashes.data)
        self._file.flush()
        self.blank = blank
        filled = hashes[~blank] if blank.any() else hashes
        filled.sort()
        self.repeated = joins.repeated_in(filled)

    @property
    def hashes(self) -> Hashes:
        """Mapped anew each time, so that they take memory only while they are in use."""
        return np.memmap(self._file, np.uint64, "r")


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
    return both(sides, lambda n: measured(sides[n], KeyMeasure(tuple(key), n, declared)))


def measured(rows: Rows, measure: KeyMeasure) -> KeyHashes:
    def kept(hashes: Hashes, blank: Mask) -> KeyHashes:
        return (_KeysInFile if len(hashes) > _MAX_HELD else KeyHashes)(hashes, blank)

    return rows.summary(measure, kept)


def repeats(keys: Sequence[KeyHashes], side: int, rows: Indexes) -> Mask:
    """Which of some rows have a key that is repeated on either side."""
    repeated = np.concatenate([found.repeated for found in keys])
    return ~keys[side].blank[rows] & joins.among(keys[side].hashes[rows], repeated)
