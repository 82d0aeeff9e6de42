"""Where leftover rows stand among the rows that are already paired."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from binoc_vcs.frozen import frozen
from binoc_vcs.tables import joins
from binoc_vcs.tables.align.alignment import Alignment
from binoc_vcs.tables.read.cells import Hashes, Indexes, Pairs


@frozen
class Places:
    """For each leftover row of each side, the nearest pair above it and the nearest below.

    A pair is known by its old row's number. The two ends of the files count as pairs.
    """

    numbers: tuple[Indexes, Indexes]
    """The leftover rows' numbers in their tables."""
    anchors: tuple[Indexes, Indexes]
    """For each side: a row of the pairs above, and a row of those below."""
    distances: tuple[Indexes, Indexes]
    """For each side: how many lines away those pairs stand."""

    @classmethod
    def of(cls, alignment: Alignment, leftovers: Pairs) -> Places:
        """`leftovers` are some of the rows that `alignment` leaves unpaired."""
        partner = alignment.partner
        owner = np.empty(alignment.new_count + 2, np.int32)
        owner[partner + 1] = np.arange(len(partner), dtype=np.int32)
        owner[[0, -1]] = -1, len(partner)
        old, new = (
            _nearest_others(unpaired, rows)
            for unpaired, rows in zip(alignment.unpaired, leftovers, strict=True)
        )
        distances = np.abs(old - leftovers[0]), np.abs(new - leftovers[1])
        return cls(leftovers, (old, owner[new + 1]), distances)

    def given(self, pairs: Pairs) -> Places:
        """The places once these leftover rows are paired too. No row is its own anchor."""
        anchors, distances = [], []
        for side, rows in enumerate(pairs):
            numbers, order = self.numbers[side], np.argsort(rows)
            paired, names = numbers[rows[order]], self.numbers[0][pairs[0][order]]
            above = np.searchsorted(paired, numbers) - 1
            nearest = np.stack([above, np.searchsorted(paired, numbers, side="right")])
            # Beyond the first and the last pair lies a row that is too far away to be chosen.
            distance = np.abs(np.append(paired, np.iinfo(np.int32).min // 2)[nearest] - numbers)
            nearer = distance < self.distances[side]
            anchors.append(np.where(nearer, np.append(names, 0)[nearest], self.anchors[side]))
            distances.append(np.where(nearer, distance, self.distances[side]))
        return Places(self.numbers, (anchors[0], anchors[1]), (distances[0], distances[1]))

    def offsets(self, pairs: Pairs) -> NDArray[np.float32]:
        """By how many lines each pair misses standing in the same place. Infinite if it moved."""
        old, new = pairs
        beside = self.anchors[0][:, old] == self.anchors[1][:, new]
        misses = np.abs(self.distances[0][:, old] - self.distances[1][:, new]).astype(np.float32)
        offsets: NDArray[np.float32] = np.where(beside, misses, np.inf).min(axis=0)
        return offsets

    def in_place(self) -> list[Pairs]:
        """The rows that stand equally far below the same pair, and those equally far above."""

        def spots(side: int, direction: int) -> Hashes:
            spot = self.anchors[side][direction], self.distances[side][direction]
            return joins.combine(np.column_stack(spot))

        return [joins.pairs(joins.pair_equal(spots(0, way), spots(1, way))) for way in (0, 1)]


def _nearest_others(unpaired: Indexes, rows: Indexes) -> Indexes:
    """For some of the ascending `unpaired` numbers, the nearest others, below and above."""
    runs = unpaired - np.arange(len(unpaired))  # equal throughout a run of consecutive numbers
    own = runs[np.searchsorted(unpaired, rows)]
    return np.stack([own + runs.searchsorted(own) - 1, own + runs.searchsorted(own, "right")])
