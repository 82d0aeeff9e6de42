"""Choose among scored candidate pairs so that no row is used twice."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from binoc_vcs.tables.read.cells import Hashes, Indexes, Pairs, Scores

_HOPELESS = -8
"""Pairs below these log odds are not worth the time that it takes to rank them."""


def best_pairs(pairs: Pairs, scores: Scores) -> Indexes:
    """The numbers of the pairs that are taken, the best first served.

    Of equal pairs, the one that moved least wins. Ties fall alike whichever side is the older.
    """
    hopeful = np.flatnonzero(scores > _HOPELESS)
    old, new = pairs[0][hopeful], pairs[1][hopeful]
    taken = (np.bincount(old)[old] == 1) & (np.bincount(new)[new] == 1)
    contested = np.flatnonzero(~taken)
    a, b = old[contested], new[contested]
    order = np.lexsort((a + b, np.abs(a - b), -np.round(scores[hopeful[contested]], 2)))
    used: tuple[set[int], set[int]] = set(), set()
    for n, i, j in zip(*(part[order].tolist() for part in (contested, a, b)), strict=True):
        if i not in used[0] and j not in used[1]:
            taken[n] = True
            used[0].add(i)
            used[1].add(j)
    best: Indexes = hopeful[taken]
    return best


def rival_scores(
    pairs: Pairs, scores: Scores, chosen: Indexes, contents: Sequence[Hashes]
) -> Scores:
    """For each chosen pair, the log odds that one of its rows goes with an unpaired row instead.

    `contents` has a hash of each row. A rival that equals the chosen row would give the same
    report, and does not count.
    """
    against = []
    for side, (ours, theirs) in enumerate((pairs, pairs[::-1])):
        content, free = contents[1 - side], np.ones(len(contents[1 - side]), np.bool_)
        free[theirs[chosen]] = False
        choice = np.zeros(len(contents[side]), np.uint64)
        choice[ours[chosen]] = content[theirs[chosen]]
        rival = free[theirs] & (content[theirs] != choice[ours])
        odds = np.full(len(choice), -np.inf)
        np.logaddexp2.at(odds, ours[rival], scores[rival])
        against.append(odds[ours[chosen]])
    both: Scores = np.logaddexp2(against[0], against[1])
    return both
