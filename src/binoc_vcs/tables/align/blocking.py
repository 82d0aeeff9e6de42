"""Propose the pairs of leftover rows that are worth a score, in near-linear time."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence

import numpy as np

from binoc_vcs.tables import joins
from binoc_vcs.tables.align import parameters
from binoc_vcs.tables.align.key_search import CandidateKey
from binoc_vcs.tables.align.places import Places
from binoc_vcs.tables.read.cells import Grid, Mask, Pairs, Scores


def propose(
    grids: Sequence[Grid], bits: Scores, places: Places, keys: Sequence[CandidateKey]
) -> Pairs:
    """Rows that share a candidate key, stand in the same place, or agree on rare values.

    `bits` says how much agreeing on each field is worth. Each pair is given once.
    """
    search = _Search(grids, bits)
    for key in keys:
        search.add(key.join(grids), conclusive=key.bits == parameters.KEY_BITS)
    for pairs in places.in_place():
        search.add(pairs)
    groups = _groups(bits, max(map(len, grids)))
    while all(map(len, rows := search.open_rows())):
        if len(rows[0]) * len(rows[1]) * len(bits) <= parameters.ALL_PAIRS:
            search.add_promising(search.every_pair(rows))
            break
        if (group := next(groups, None)) is None:
            break
        old, new = _meet(*(grid[:, group][side] for grid, side in zip(grids, rows, strict=True)))
        search.add_promising((rows[0][old], rows[1][new]))
    old, new = joins.joined(search.found)
    once = joins.first_of_each(old.astype(np.int64) * len(grids[1]) + new)
    return old[once], new[once]


class _Search:
    def __init__(self, grids: Sequence[Grid], bits: Scores) -> None:
        self.grids = grids
        self.bits = bits
        self.is_large = len(grids[0]) * len(grids[1]) * len(bits) > parameters.ALL_PAIRS
        self.found: list[Pairs] = []
        self.open = [np.ones(len(grid), np.bool_) for grid in grids]

    def open_rows(self) -> Pairs:
        """The rows for which a better candidate may yet be found."""
        return np.flatnonzero(self.open[0]), np.flatnonzero(self.open[1])

    def add(self, pairs: Pairs, *, conclusive: bool = False) -> None:
        """The search ends for the rows of `conclusive` pairs."""
        self.found.append(pairs)
        if conclusive or self.is_large:
            # Nothing can outdo a pair that differs in one field.
            best = conclusive | ((~self._equal(pairs)).sum(axis=1) <= 1)
            self.open[0][pairs[0][best]] = self.open[1][pairs[1][best]] = False

    def add_promising(self, pairs: Pairs) -> None:
        """Add the best few pairs of each row, of those that agree beyond chance."""
        worth = self._equal(pairs) @ self.bits
        likely = np.flatnonzero(worth >= np.log2(min(map(len, self.grids))))
        pairs = pairs[0][likely], pairs[1][likely]
        self.add(joins.shortlist(pairs, worth[likely], parameters.SHORTLIST))

    def every_pair(self, rows: Pairs) -> Pairs:
        """The pairs that are among the best few of either row, ties included."""
        old, new = (grid[side] for grid, side in zip(self.grids, rows, strict=True))
        worth = np.zeros((len(old), len(new)), np.float32)
        for field, bits in enumerate(self.bits):
            worth += (old[:, [field]] == new[:, field]) * bits
        bars = [np.sort(side)[:, -parameters.SHORTLIST :][:, 0] for side in (worth, worth.T)]
        i, j = np.nonzero(worth >= np.minimum.outer(*bars))
        return rows[0][i], rows[1][j]

    def _equal(self, pairs: Pairs) -> Mask:
        equal: Mask = self.grids[0][pairs[0]] == self.grids[1][pairs[1]]
        return equal


def _groups(bits: Scores, rows: int) -> Iterator[list[int]]:
    """Groups with just enough fields to single out a row, starting from the most varied ones."""
    fields = [n for n in np.argsort(-bits, kind="stable").tolist() if bits[n] > 0]
    dice, seen = random.Random(0), set()
    for attempt in range(parameters.FIELD_GROUPS):
        enough = int(np.searchsorted(np.cumsum(bits[fields]), np.log2(rows))) + 1
        # The first groups can find rows with one edit, and the later ones rows with several.
        most = len(bits) - 1 if 2 * attempt < parameters.FIELD_GROUPS else (len(bits) + 1) // 2
        group = tuple(sorted(fields[: min(enough, most)]))
        if group and group not in seen:
            seen.add(group)
            yield list(group)
        in_turn = attempt < min(len(fields), parameters.FIELD_GROUPS // 4)
        fields = [*fields[1:], *fields[:1]] if in_turn else dice.sample(fields, len(fields))


def _meet(old: Grid, new: Grid) -> Pairs:
    """Each row with the equal rows of the other side that are nearest to it in order."""
    (a, a_order), (b, b_order) = (joins.in_order(joins.combine(side)) for side in (old, new))
    low, high = np.searchsorted(b, a), np.searchsorted(b, a, side="right")
    met = np.flatnonzero(low < high)
    low, high, level = low[met], high[met], (low + joins.ranks(a))[met]
    found = []
    for step in range(-parameters.SHORTLIST, parameters.SHORTLIST + 1):
        inside = (low <= level + step) & (level + step < high)
        found.append((a_order[met[inside]], b_order[level[inside] + step]))
    return joins.joined(found)
