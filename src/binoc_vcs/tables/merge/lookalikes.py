"""Look harder than a report does for what became of a row that seems removed.

A report prefers to miss an edit, but a merge that missed one could lose a change. What is found
here may stop a merge, and never joins two rows.
"""

from __future__ import annotations

import numpy as np

from binoc_vcs.tables import joins
from binoc_vcs.tables.align import fields, guessing
from binoc_vcs.tables.align.alignment import Alignment, Basis
from binoc_vcs.tables.merge.keys import KeyValues
from binoc_vcs.tables.merge.versions import ABSENT, BASE, differing, hashed
from binoc_vcs.tables.read import roles, values
from binoc_vcs.tables.read.cells import Indexes, Mask, Pairs
from binoc_vcs.tables.read.sides import Sides

_REACH = 4
"""Among the new rows in its place, a row is compared with so many on either side of its own."""


def with_same_key(alignment: Alignment, key: KeyValues, side: int) -> Alignment:
    """Rows that share a key are alike, even if the alignment took the key for a reused one."""
    old, new = alignment.unpaired
    old = old[key.identifies(old)]
    i, j = joins.pair_unique(key.of(BASE, old), key.of(side, new))
    return alignment.with_pairs((old[i], new[j]), Basis.SIMILAR)


def with_those_at_stake(sides: Sides, alignment: Alignment, at_stake: Mask) -> Alignment:
    """Find partners for the removed rows that the other side touched, or changed a column of.

    A declared key ends no guessing here. A new row in the same place is alike if it keeps half the
    cells. A key that is only a name may have been corrected. Then any new row in the same place is
    alike, and so is one elsewhere that differs in nothing but its name.
    """
    old, new = alignment.unpaired
    if not (len(new) and at_stake[old].any()):
        return alignment
    inferred = alignment.matched_by == "inferred-key"
    if alignment.key and not inferred:
        every = fields.every_field(sides, alignment.columns)
        alignment = guessing.guess(sides, alignment, every, (old[at_stake[old]], new))
    if by_name := inferred and _has_worded_key(sides, alignment):
        old, new = _same_but_for_key(sides, alignment)
        alignment = alignment.with_pairs((old[at_stake[old]], new[at_stake[old]]), Basis.SIMILAR)
    old, new = _neighbours(alignment)
    old, new = old[at_stake[old]], new[at_stake[old]]
    changes = differing(sides, (old, new), (alignment.places(0), alignment.places(1))).sum(axis=1)
    most = len(alignment.columns) // (1 if by_name else 2)
    best = np.argsort(changes, kind="stable")[: np.count_nonzero(changes <= most)]
    return alignment.with_pairs(_one_to_one(old[best], new[best]), Basis.SIMILAR)


def places_left(alignment: Alignment) -> Pairs:
    """For each unpaired row of either table, the base's number for the last paired row above it.

    A removed row and an added one that have the same number stand in the same place.
    """
    owner = joins.inverse(alignment.partner, alignment.new_count)
    old, new = (
        np.append(ABSENT, paired)[np.searchsorted(paired, rows)]
        for paired, rows in zip(
            (np.flatnonzero(alignment.partner != ABSENT), np.flatnonzero(owner != ABSENT)),
            alignment.unpaired,
            strict=True,
        )
    )
    return old, np.append(owner, ABSENT)[new]


def _same_but_for_key(sides: Sides, alignment: Alignment) -> Pairs:
    """Pairs of a removed row and an added row, wherever they stand, that no third one rivals."""
    (old, new), own = alignment.unpaired, {field.places[0] for field in alignment.key}
    rest = {i: j for i, j in alignment.columns.items() if i not in own}
    if not (rest and len(old)):
        return old[:0], new[:0]
    [before], [after] = hashed(sides[0], old, [[*rest]]), hashed(sides[1], new, [[*rest.values()]])
    i, j = joins.pair_unique(before, after)
    return old[i], new[j]


def _neighbours(alignment: Alignment) -> Pairs:
    """Pairs of a removed row and an added row that stand in the same place."""
    (old, new), (left, taken) = alignment.unpaired, places_left(alignment)
    taken, order = joins.in_order(taken)
    first, end = np.searchsorted(taken, left), np.searchsorted(taken, left, side="right")
    own = np.minimum(first + joins.ranks(left), end - 1)
    near = own[:, None] + np.arange(-_REACH, _REACH + 1)
    found = (first[:, None] <= near) & (near < end[:, None])
    return old[np.nonzero(found)[0]], new[order[near[found]]]


def _one_to_one(old: Indexes, new: Indexes) -> Pairs:
    """Each pair in turn, unless an earlier one has taken one of its rows."""
    pairs, taken = dict[int, int](), set[int]()
    for i, j in zip(old.tolist(), new.tolist(), strict=True):
        if i not in pairs and j not in taken:
            pairs[i] = j
            taken.add(j)
    return np.fromiter(pairs, np.int64), np.fromiter(pairs.values(), np.int64)


def _has_worded_key(sides: Sides, alignment: Alignment) -> bool:
    cells = fields.read(alignment.key, 0, sides[0].top)
    return any(
        roles.role(field.names[0], values.filled(cells.column(n))) != roles.Role.IDENTIFIER
        for n, field in enumerate(alignment.key)
    )
