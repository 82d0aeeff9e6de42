"""Decide which old slice along an axis became which new one."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from binoc_vcs.rules.arrays import values
from binoc_vcs.rules.arrays.blocks import Places
from binoc_vcs.rules.arrays.model import Variable
from binoc_vcs.tables import joins, sequences
from binoc_vcs.tables.read.cells import Hashes, Indexes

MAX_SLICES = 10_000_000
"""A longer axis is matched by position. Any other way takes some 100 bytes for each slice."""


@dataclass(frozen=True, eq=False)
class AxisMatch:
    """The slices of one axis."""

    lengths: tuple[int, int]
    pairs: tuple[Places, Places]
    """The old and new places of the slices whose values are to be compared."""
    removed: Places
    added: Places
    basis: Literal["position", "coordinate", "content"] = "position"
    reordered: bool = False

    @property
    def unchanged(self) -> bool:
        return not (len(self.added) or len(self.removed) or self.reordered)


def by_position(old: int, new: int) -> AxisMatch:
    shared = range(min(old, new))
    return AxisMatch((old, new), (shared, shared), range(len(shared), old), range(len(shared), new))


def by_coordinate(old: Variable, new: Variable) -> AxisMatch | None:
    """By the values that label the slices, such as times. None if they cannot tell."""
    lengths = old.shape[0], new.shape[0]
    units = {str(values.attribute(side.attributes.get("units"))) for side in (old, new)}
    if not (0 < min(lengths) <= max(lengths) <= MAX_SLICES and values.comparable(old, new)):
        return None
    labels = [values.decoded(side.read((slice(0, side.size),)), side).data for side in (old, new)]
    if {side.dtype.name for side in labels} == {"float32", "float64"}:
        labels = [side.astype(np.float32) for side in labels]
    distinct, codes = np.unique(np.concatenate(labels), return_inverse=True)
    before, after = np.split(joins.scramble(codes.astype(np.uint64)), lengths[:1])
    if len(units) > 1 or len(distinct) == sum(lengths) or _has_twins(before, after):
        return None
    if np.array_equal(before, after[: len(before)]):
        whole = by_position(*lengths)
        return AxisMatch(lengths, whole.pairs, whole.removed, whole.added, "coordinate")
    partner = _with_gaps_filled(joins.pair_equal(before, after), lengths[1], in_place=False)
    return _match(partner, lengths, joins.pairs(partner), "coordinate")


def by_content(before: Hashes, after: Hashes, *, single_values: bool) -> AxisMatch | None:
    """By the hashes of the slices. None unless that leaves far less to tell than positions do."""
    lengths, shared = (len(before), len(after)), min(len(before), len(after))
    positional = max(lengths) - np.count_nonzero(before[:shared] == after[:shared])
    if positional == abs(len(after) - len(before)):
        return None
    equal = joins.pair_equal(before, after)
    shuffled = len(before) == len(after) and joins.UNPAIRED not in equal
    # Slices that repeat, such as labels, find equals anywhere by chance.
    if not shuffled and (single_values or _has_twins(before, after)):
        equal = sequences.align(before, after)
    partner = _with_gaps_filled(equal, len(after), in_place=True)
    edited = np.flatnonzero(partner != equal)
    found = _match(partner, lengths, (edited, partner[edited]), "content")
    unexplained = len(edited) + len(found.added) + len(found.removed)
    surplus = abs(len(after) - len(before))  # which both ways must tell
    return found if 2 * (unexplained - surplus) < positional - surplus else None


def _match(partner: Indexes, lengths: tuple[int, int], pairs: Any, basis: Any) -> AxisMatch:
    removed, added = joins.unpaired(partner, lengths[1])
    reordered = not sequences.rising(joins.pairs(partner)[1])
    return AxisMatch(lengths, pairs, removed, added, basis, reordered)


def _has_twins(*sides: Hashes) -> bool:
    return any(len(joins.repeated(side)) for side in sides)


def _with_gaps_filled(partner: Indexes, count: int, *, in_place: bool) -> NDArray[Any]:
    """Pair the slices between two pairs, if each side has as many.

    With `in_place`, also those that have the same index on both sides.
    """
    old, new = joins.pairs(partner)
    filled = partner.copy()
    if sequences.rising(new):
        for i, i_end, j, j_end in sequences.gaps(old, new, len(partner), count, two_sided=True):
            if i_end - i == j_end - j or (in_place and i == j):
                length = min(i_end - i, j_end - j)
                filled[i : i + length] = range(j, j + length)
    return filled
