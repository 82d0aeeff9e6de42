"""Pair leftover rows by how many cells they share, in near-linear time."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from binoc_vcs.tables import joins
from binoc_vcs.tables.align.crowd import Crowd
from binoc_vcs.tables.read.cells import Indexes

Pairs = tuple[Indexes, Indexes]
ALL_PAIRS = 8_000_000
"""Up to this many cell comparisons, every row is tried against every other."""
_GROUPS = 32
"""Beyond it, rows meet if they agree on one of this many groups of columns."""
_CONSTANT = 0.2
"""A column with fewer bits than this has one value in nearly every row."""
_NEIGHBOURS = 6
"""Rows tried for each row, where many agree on a group."""


@dataclass(frozen=True)
class Leftovers:
    left: NDArray[np.uint32]
    """The loose hash of each cell; 0 for a blank."""
    right: NDArray[np.uint32]
    expected: Indexes
    """For each left row, where it would stand on the right if nothing had moved."""
    places: Indexes
    """Where each right row stands."""
    crowd: Crowd
    key: Sequence[int]
    rows: int
    """The size of the whole table."""


def pair(rows: Leftovers) -> Pairs:
    """The best pairs first; of equally good ones, those that moved least."""
    free = np.ones(len(rows.left), np.bool_), np.ones(len(rows.right), np.bool_)
    chosen: list[Pairs] = []
    proposed: list[Pairs] = []
    width = rows.left.shape[1]
    for ours, theirs in _candidates(rows, free):
        score = _scores(rows, ours, theirs)
        proposed.append((ours[score > 0], theirs[score > 0]))
        # Nothing can outdo a pair that differs in one cell, so the search goes on without it.
        sure = (score >= width - 1) & (score > 0)
        chosen.append(_choose(rows, ours[sure], theirs[sure], free))
    ours, theirs = _joined(proposed)
    tried = int(free[0].sum()) * int(free[1].sum())
    chosen.append(_choose(rows, ours, theirs, free))
    if rows.key:
        chosen.append(_by_replaced_keys(rows, _joined(chosen), free))
    else:
        chosen[-1] = _without_coincidences(rows, chosen[-1], tried)
    return _joined(chosen)


def by_chance(rows: Leftovers, pairs: Pairs) -> bool:
    """Whether rows made up from the same cells would pair about as well."""
    ours, theirs = pairs
    in_place = np.count_nonzero(rows.expected[ours] == rows.places[theirs])
    enough = 5 if 2 * len(rows.left) > rows.rows else 20
    if len(ours) < enough or 2 * in_place > len(ours):
        return False
    count = len(rows.right)
    shuffled = [
        cells[np.argsort(joins.scramble(np.arange(count) + n * count))]
        for n, cells in enumerate(rows.right.T)
    ]
    # A sample of the left rows meets as many made-up rows as the real ones did.
    tried = joins.sample(np.arange(len(rows.left)), 2000)
    real = replace(rows, left=rows.left[tried], expected=rows.expected[tried])
    fake = replace(real, right=np.column_stack(shuffled))
    return bool(_scores(fake, *pair(fake)).sum() >= 0.95 * _scores(real, *pair(real)).sum())


def _scores(rows: Leftovers, ours: Indexes, theirs: Indexes) -> Indexes:
    """How many cells agree, or 0 if the two are not versions of one row."""
    step = max(1, ALL_PAIRS // 4 // rows.left.shape[1])
    starts = range(0, max(1, len(ours)), step)
    return np.concatenate([_score(rows, ours[n : n + step], theirs[n : n + step]) for n in starts])


def _score(rows: Leftovers, ours: Indexes, theirs: Indexes) -> Indexes:
    a, b = rows.left[ours], rows.right[theirs]
    equal, both_filled = a == b, (a != 0) & (b != 0)
    agreeing, width = equal.sum(axis=1), a.shape[1]
    shared = equal & both_filled
    bits = shared @ rows.crowd.bits
    in_place = rows.expected[ours] == rows.places[theirs]
    one_edit = agreeing >= width - 1
    # Blanks and constants agree between any two rows, so they alone are no evidence.
    fair = (2 * agreeing >= width) & (2 * shared.sum(axis=1) >= both_filled.sum(axis=1))
    varying = rows.crowd.bits > _CONSTANT
    alike = equal[:, varying].sum(axis=1)
    amid_unchanged_rows = 2 * len(rows.left) <= rows.rows
    telling = (2 * alike >= varying.sum()) & (bits > 0)
    fair &= telling | (in_place & (amid_unchanged_rows | one_edit))
    # The cells that agree must single the row out, unless something else speaks for the pair.
    if rows.key:
        rekeyed = ~equal[:, list(rows.key)].all(axis=1)
        fair &= ~rekeyed | (2 * alike + in_place > varying.sum())
        doubtful = rekeyed & ~(in_place & one_edit & (bits > 0) & (agreeing >= 2))
        rivals = np.full(len(ours), max(rows.rows, 2 * len(rows.left) * len(rows.right)))
    else:
        doubtful = ~in_place
        rivals = np.where(one_edit, len(rows.right) - 1, rows.rows)
    tried = np.flatnonzero(fair & doubtful)
    fair[tried] = rows.crowd.surprise(shared[tried]) >= np.log2(1 + 2 * rivals[tried])
    scores: Indexes = np.where(fair, agreeing, 0)
    return scores


def _without_coincidences(rows: Leftovers, pairs: Pairs, tried: int) -> Pairs:
    """Among many rows that came and many that went, some share half their cells by chance."""
    ours, theirs = pairs
    moved = np.flatnonzero(rows.expected[ours] != rows.places[theirs])
    a, b = rows.left[ours[moved]], rows.right[theirs[moved]]
    clear = rows.crowd.beyond_chance((a == b) & (a != 0), tried)
    # Where most are coincidences, the others are the luckiest of them.
    doubtful = moved[~clear] if 2 * clear.sum() >= len(clear) else moved
    return np.delete(ours, doubtful), np.delete(theirs, doubtful)


def _by_replaced_keys(rows: Leftovers, pairs: Pairs, free: Sequence[NDArray[np.bool_]]) -> Pairs:
    """A part of the key that became another in several pairs did so in the remaining rows too."""
    ours, theirs = np.flatnonzero(free[0]), np.flatnonzero(free[1])
    key = list(rows.key)
    replaced = rows.left[ours][:, key]
    for place, column in enumerate(key):
        old, new = rows.left[pairs[0], column], rows.right[pairs[1], column]
        swaps = Counter(zip(old[old != new].tolist(), new[old != new].tolist(), strict=True))
        usual = {a: b for (a, b), count in reversed(swaps.most_common()) if count > 1}
        replaced[:, place] = [usual.get(cell, cell) for cell in replaced[:, place].tolist()]
    changed = (replaced != rows.left[ours][:, key]).any(axis=1)
    candidates = joins.combine(replaced[changed]), joins.combine(rows.right[theirs][:, key])
    i, j = joins.pair_unique(*candidates)
    return ours[changed][i], theirs[j]


def _choose(
    rows: Leftovers, ours: Indexes, theirs: Indexes, free: Sequence[NDArray[np.bool_]]
) -> Pairs:
    available = free[0][ours] & free[1][theirs]
    ours, theirs = ours[available], theirs[available]
    if not len(ours):
        return ours, theirs
    taken = (np.bincount(ours)[ours] == 1) & (np.bincount(theirs)[theirs] == 1)
    contested = np.flatnonzero(~taken)
    a, b = ours[contested], theirs[contested]
    order = np.lexsort((b, a, np.abs(rows.expected[a] - rows.places[b]), -_scores(rows, a, b)))
    used: tuple[set[int], set[int]] = set(), set()
    for n, i, j in zip(*(part[order].tolist() for part in (contested, a, b)), strict=True):
        if i not in used[0] and j not in used[1]:
            taken[n] = True
            used[0].add(i)
            used[1].add(j)
    free[0][ours[taken]] = free[1][theirs[taken]] = False
    return ours[taken], theirs[taken]


def _candidates(rows: Leftovers, free: Sequence[NDArray[np.bool_]]) -> Iterator[Pairs]:
    width, groups = rows.left.shape[1], _groups(rows)
    nearest = np.searchsorted(rows.places[:-1], rows.expected)
    in_place = np.flatnonzero(rows.places[nearest] == rows.expected)
    yield in_place, nearest[in_place]
    while True:
        ours, theirs = np.flatnonzero(free[0]), np.flatnonzero(free[1])
        if len(ours) * len(theirs) * width <= ALL_PAIRS:
            agreeing = (rows.left[ours, None] == rows.right[None, theirs]).sum(axis=2)
            i, j = np.nonzero(2 * agreeing >= width)
            yield ours[i], theirs[j]
            return
        if (group := next(groups, None)) is None:
            return
        i, j = _meet(rows.left[:, group][ours], rows.right[:, group][theirs])
        yield ours[i], theirs[j]


def _groups(rows: Leftovers) -> Iterator[list[int]]:
    """Groups with just enough columns to single out a row, and at most half of all columns."""
    width = rows.left.shape[1]
    needed = np.log2(len(rows.right)) + 2
    dice, seen = random.Random(0), set()
    columns = sorted(
        np.flatnonzero(rows.crowd.bits > 0).tolist(), key=lambda n: -rows.crowd.bits[n]
    )
    if rows.key:
        yield list(rows.key)
    for attempt in range(_GROUPS):
        enough = int(np.searchsorted(np.cumsum(rows.crowd.bits[columns]), needed)) + 1
        most = width - 1 if attempt < _GROUPS // 2 else (width + 1) // 2
        group = tuple(sorted(columns[: min(enough, most)]))
        if group and group not in seen:
            seen.add(group)
            yield list(group)
        if attempt < min(width, 8):
            columns = [*columns[1:], *columns[:1]]
        else:
            columns = dice.sample(columns, len(columns))


def _meet(left: NDArray[np.uint32], right: NDArray[np.uint32]) -> Pairs:
    """Each left row with the equal right rows that are nearest to it in order."""
    (a, a_order), (b, b_order) = (joins.in_order(joins.combine(side)) for side in (left, right))
    low, high = np.searchsorted(b, a), np.searchsorted(b, a, side="right")
    first = np.maximum(low, np.minimum(low + joins.ranks(a) - _NEIGHBOURS // 2, high - _NEIGHBOURS))
    found = ((np.flatnonzero(first + step < high), step) for step in range(_NEIGHBOURS))
    return _joined([(a_order[rows], b_order[first[rows] + step]) for rows, step in found])


def _joined(pairs: Sequence[Pairs]) -> Pairs:
    ours, theirs = zip(*pairs, strict=True)
    return np.concatenate(ours), np.concatenate(theirs)
