"""Among the rows that a declared key calls removed and added, find those that are probably one."""

from __future__ import annotations

from math import log2

import numpy as np

from binoc_vcs.frozen import frozen
from binoc_vcs.tables import joins, sequences
from binoc_vcs.tables.align import fields, guessing, keyed, parameters, rarity
from binoc_vcs.tables.align.alignment import Alignment
from binoc_vcs.tables.read.cells import Hashes, Pairs
from binoc_vcs.tables.read.rows import both
from binoc_vcs.tables.read.sides import Sides

_DECLARED = "declared-key", "schema-key"
_MAX_WEIGHED = 1000
"""With more leftover rows than this on a side, only those that kept every other value are found."""
_MAX_WEIGHED_COLUMNS = 200
"""The same holds with more columns than this, where weighing would outlast the comparison."""


@frozen
class MergedRows:
    """Rows that shared a declared key, of which one is left that equals none of them."""

    removed: int = 0
    added: int = 0


def find(sides: Sides, alignment: Alignment) -> Pairs:
    """The old rows that probably live on under a new key, and the new rows that they became."""
    old, new = alignment.unpaired
    declared = alignment.matched_by in _DECLARED
    if not (declared and len(old) and len(new) and len(alignment.columns) > len(alignment.key)):
        return old[:0], new[:0]
    if max(len(old), len(new)) > _MAX_WEIGHED or len(alignment.columns) > _MAX_WEIGHED_COLUMNS:
        old, new = _otherwise_equal(sides, alignment)
    else:
        every = fields.to_match_by(sides, alignment.columns)
        partner = guessing.guess(sides, alignment, every, (old, new)).partner
        old = old[partner[old] != joins.UNPAIRED]
        new = partner[old]
    if not len(old):
        return old, new
    keys = keyed.key_hashes(sides, alignment.key, declared=True)
    another = (
        (keys[0].hashes[old] != keys[1].hashes[new]) & ~keys[0].blank[old] & ~keys[1].blank[new]
    )
    return old[another], new[another]


def merged(sides: Sides, alignment: Alignment) -> MergedRows:
    """The key pairs none of these, yet no row was added: a repeated key was made unique."""
    old, new = alignment.unpaired
    if alignment.matched_by != "declared-key" or not (len(old) > 1 and len(new)):
        return MergedRows()
    keys = keyed.key_hashes(sides, alignment.key, declared=True)
    came = keys[1].hashes[new[~keys[1].blank[new]]]
    heirs = came[joins.among(came, keys[0].repeated) & ~joins.among(came, keys[1].repeated)]
    return MergedRows(int(joins.among(keys[0].hashes[old], heirs).sum()), len(heirs))


def renumbered(sides: Sides, alignment: Alignment) -> int:
    """If most edited rows stand unchanged and in order under another declared key, how many do."""
    keyed_places = {field.places for field in alignment.key if not field.path}
    others = [link for link in alignment.columns.items() if link not in keyed_places]
    edited = alignment.edited
    if alignment.matched_by not in _DECLARED or len(edited) < parameters.FEW_ROWS or not others:
        return 0
    places = [[link[n] for link in others] for n in (0, 1)]

    def reappearing(old: Hashes, new: Hashes) -> int:
        among_these = edited[edited < len(old)]
        i, j = joins.pair_unique(old, new)
        moved = j[joins.among(i, among_these)]
        return len(moved) * (2 * len(moved) > len(among_these) and sequences.rising(moved))

    # Hashing all the rows takes a pass, so the first ones must show that it pays.
    if (
        reappearing(*(s.head.select(p).hashes() for s, p in zip(sides, places, strict=True)))
        < parameters.FEW_ROWS
    ):
        return 0
    return reappearing(*both(sides, lambda n: sides[n].hashes(places[n])))


def _otherwise_equal(sides: Sides, alignment: Alignment) -> Pairs:
    """The leftover rows that differ only in their key, unless chance explains them."""
    others = [f for f in fields.shared_columns(sides, alignment.columns) if f not in alignment.key]
    old, new = alignment.unpaired

    def hashes(side: int) -> Hashes:
        chunks = sides[side].fetch(alignment.unpaired[side])
        return np.concatenate([fields.read(others, side, cells).hashes() for cells in chunks])

    i, j = joins.pair_unique(*both(sides, hashes))
    if len(i):
        grids = [fields.read(others, n, side.head).loose_hashes() for n, side in enumerate(sides)]
        bits = rarity.field_bits(grids, sum(side.count for side in sides)).sum()
        by_chance = log2(len(old) * len(new)) - bits
        if log2(len(i)) - by_chance >= parameters.DESIGNED:
            return old[i], new[j]
    return old[:0], new[:0]
