"""Merge two orders of the same rows or columns."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from binoc_vcs.tables import joins, sequences
from binoc_vcs.tables.merge.versions import ABSENT, BASE, OURS, SIDES, Places, on_both_sides
from binoc_vcs.tables.read.cells import Indexes, Mask

Origins = Mapping[int, Indexes]
"""For each side, the number in the base of each of its rows or columns, or `ABSENT`."""


def arrange(places: Places, origins: Origins) -> tuple[Indexes, Indexes]:
    """The lines of `places` in merged order: as ours would have it, and as theirs would.

    The two differ only where each side moved the same stretch in its own way. What only one side
    has keeps its neighbours there, and where both added in one place, ours comes first.
    """
    common = _in_order(places, BASE, on_both_sides(places) & (places[:, BASE] != ABSENT))
    ours, theirs = _moved(places, common)
    first = _with_the_rest(places, origins, ours)
    return first, first if np.array_equal(ours, theirs) else _with_the_rest(places, origins, theirs)


def is_reordered(places: Places, side: int) -> bool:
    kept = _in_order(places, BASE, (places[:, BASE] != ABSENT) & (places[:, side] != ABSENT))
    return not sequences.rising(places[kept, side])


def stretches(*permutations: Indexes) -> Indexes:
    """Number the shortest stretches that no permutation moves anything into or out of."""
    count = np.arange(len(permutations[0]))
    ends = np.all([np.maximum.accumulate(moved) == count for moved in permutations], axis=0)
    return np.asarray(np.cumsum(ends) - ends)


def spread(found: Mask, stretch: Indexes) -> Mask:
    """Whether anything was `found` in the same stretch."""
    return np.asarray(np.bincount(stretch, found)[stretch] > 0)


def _in_order(places: Places, version: int, chosen: Mask) -> Indexes:
    lines = np.flatnonzero(chosen)
    return lines[np.argsort(places[lines, version], kind="stable")]


def _moved(places: Places, common: Indexes) -> tuple[Indexes, Indexes]:
    """Each stretch in the order of the side that changed it."""
    if all(sequences.rising(places[common, side]) for side in SIDES):
        return common, common
    ours, theirs = (np.argsort(places[common, side]) for side in SIDES)
    stretch, unmoved = stretches(ours, theirs), np.arange(len(common))
    by_ours, by_theirs = spread(ours != unmoved, stretch), spread(theirs != unmoved, stretch)
    return common[np.where(by_ours, ours, theirs)], common[np.where(by_theirs, theirs, ours)]


def _with_the_rest(places: Places, origins: Origins, settled: Indexes) -> Indexes:
    """What both sides added in one place is settled first, to be a neighbour to the others."""
    twice = np.flatnonzero(on_both_sides(places) & (places[:, BASE] == ABSENT))
    if len(twice):
        agreed = twice[np.equal(*(_gaps(places, settled, side, twice) for side in SIDES))]
        settled = _inserted(places, origins, settled, (agreed, agreed[:0]))
    rest = np.ones(len(places), np.bool_)
    rest[settled] = False
    in_ours = places[:, OURS] != ABSENT
    return _inserted(
        places, origins, settled, (np.flatnonzero(rest & in_ours), np.flatnonzero(rest & ~in_ours))
    )


def _inserted(
    places: Places, origins: Origins, settled: Indexes, new: Sequence[Indexes]
) -> Indexes:
    """`new` has the lines that ours places, and those that theirs does."""
    end = 1 + max(int(origins[side].max(initial=0)) for side in SIDES)
    scale = 2 * (end + 1)
    lines, ranks = [], []
    for side, own in zip(SIDES, new, strict=True):
        gaps = _gaps(places, settled, side, own)
        order = np.lexsort((places[own, side], gaps))
        rank = gaps[order] * scale + _among_removed(origins[side], places[own[order], side], end)
        lines.append(own[order])
        ranks.append(np.maximum.accumulate(rank))  # a side's own order is never undone
    rank, order = joins.in_order(np.concatenate(ranks))
    return np.insert(settled, rank // scale, np.concatenate(lines)[order])


def _gaps(places: Places, settled: Indexes, side: int, lines: Indexes) -> Indexes:
    """Where in `settled` each line goes: after its neighbour above, but the last stay last."""
    if not len(lines):
        return np.empty(0, np.int64)
    ordered, order = joins.in_order(places[settled, side])
    above = np.searchsorted(ordered, places[lines, side])
    return np.asarray(np.where(above == len(settled), above, np.append(0, order + 1)[above]))


def _among_removed(origins: Indexes, numbers: Indexes, end: int) -> Indexes:
    """Rank some rows of a side by their nearest neighbours from the base, whose `end` is given.

    Those include rows that the other side removed. So if the two sides replaced rows that follow
    each other, the new rows follow in that order.
    """
    kept = np.flatnonzero(origins != ABSENT)
    in_base = np.concatenate([[ABSENT], origins[kept], [end]])
    above, below = np.searchsorted(kept, numbers, side="right"), np.searchsorted(kept, numbers) + 1
    return np.asarray(in_base[above] + in_base[below] + 1)
