"""How a table's key fares: blanks, repeats, and what this change did to it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from binoc_vcs.frozen import frozen
from binoc_vcs.sdk.data.artifacts import Cell
from binoc_vcs.sdk.data.identity import Census
from binoc_vcs.tables import joins
from binoc_vcs.tables.align import fields
from binoc_vcs.tables.align.alignment import Alignment
from binoc_vcs.tables.align.keyed import KeyHashes, key_hashes
from binoc_vcs.tables.read.cells import Cells
from binoc_vcs.tables.read.sides import Sides


@frozen
class KeyHealth:
    census: Census | None = None
    """Only for a declared key."""
    repeated: Sequence[Cell] = ()
    """One value of a declared key that several rows have."""
    lost_zeros: int = 0
    """The added rows whose declared key is a removed row's without its leading zeros."""
    lost_uniqueness: int = 0
    """The values of an inferred key that different rows have come to share."""
    in_place: bool = False
    """Whether an inferred key has the same values in the same order on both sides."""


def key_health(sides: Sides, alignment: Alignment) -> KeyHealth:
    if alignment.matched_by == "declared-key":
        keys = key_hashes(sides, alignment.key, declared=True)
        repeated = _repeated_value(sides, alignment, keys)
        return KeyHealth(_census(*keys), repeated, _lost_zeros(sides, alignment))
    if alignment.matched_by != "inferred-key":
        return KeyHealth()
    old, new = key_hashes(sides, alignment.key, declared=False)
    spoilt = not len(old.repeated) and sides[1].distinct(alignment.compared(1)) == sides[1].count
    return KeyHealth(
        lost_uniqueness=len(new.repeated) if spoilt else 0,
        in_place=np.array_equal(old.hashes, new.hashes),
    )


def _census(old: KeyHashes, new: KeyHashes) -> Census:
    ambiguous = any(
        len(a.repeated) and joins.among(a.repeated, b.filled).any()
        for a, b in ((old, new), (new, old))
    )
    blank = int(old.blank.sum()), int(new.blank.sum())
    return Census(blank, (len(old.repeated), len(new.repeated)), ambiguous)


def _repeated_value(
    sides: Sides, alignment: Alignment, keys: Sequence[KeyHashes]
) -> Sequence[Cell]:
    """The first key that repeats, from the new side if it has one."""
    for side in (1, 0):
        if len(keys[side].repeated):
            first = np.flatnonzero(joins.among(keys[side].hashes, keys[side].repeated))[:1]
            return fields.read(alignment.key, side, sides[side].take(first)).rows()[0]
    return ()


def _lost_zeros(sides: Sides, alignment: Alignment) -> int:
    """A declared key reads 00501 and 501 as two rows, so the fault is not among the cells."""
    if not all(map(len, alignment.unpaired)):
        return 0

    def keys_of(side: int) -> Iterator[Cells]:
        chunks = sides[side].fetch(alignment.unpaired[side])
        return (fields.read(alignment.key, side, cells) for cells in chunks)

    bare = {
        tuple((cell.lstrip("0") or "0") if cell and cell.isdigit() else cell for cell in row)
        for keys in keys_of(0)
        for row in keys.take(np.flatnonzero(keys.contains(r"(?m)^0[0-9]+$"))).rows()
    }
    return sum(tuple(row) in bare for keys in keys_of(1) for row in keys.rows()) if bare else 0
