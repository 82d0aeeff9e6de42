"""The rows that have no identical partner, and the evidence on which of them are one entity."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from binoc_vcs.frozen import frozen
from binoc_vcs.tables import joins
from binoc_vcs.tables.align import blocking, fields, parameters, rarity
from binoc_vcs.tables.align.key_search import CandidateKey
from binoc_vcs.tables.align.model import Evidence
from binoc_vcs.tables.align.places import Places
from binoc_vcs.tables.align.rarity import Rarity
from binoc_vcs.tables.align.samples import Sample
from binoc_vcs.tables.read.cells import Cells, Grid, Hashes, Indexes, Pairs, Scores
from binoc_vcs.tables.read.rows import both, chunk_size
from binoc_vcs.tables.read.sides import Sides


@frozen
class Leftovers:
    sides: Sides
    sample: Sample
    numbers: Pairs
    """For each side, the rows' numbers in their table. Pairs count within these lists."""
    grids: Sequence[Grid]

    @classmethod
    def read(cls, sides: Sides, sample: Sample, numbers: Pairs) -> Leftovers:
        """If one side has no leftovers, nothing can pair, and those of the other are not read."""
        if not all(map(len, numbers)):
            numbers = numbers[0][:0], numbers[1][:0]

        def grid(side: int) -> Grid:
            hashes, start = np.empty((len(numbers[side]), len(sample.fields)), np.uint32), 0
            for rows in sides[side].fetch(numbers[side]):
                cells = fields.comparable(sample.fields, side, rows)
                hashes[start : (start := start + len(rows))] = cells.loose_hashes()
            return hashes

        return cls(sides, sample, numbers, both(sides, grid))

    @cached_property
    def contents(self) -> list[Hashes]:
        """For each side, a hash of each row."""
        return list(map(joins.combine, self.grids))

    def without(self, pairs: Pairs) -> Leftovers:
        if not len(pairs[0]):
            return self
        old, new = (np.delete(self.numbers[n], pairs[n]) for n in (0, 1))
        grids = [np.delete(self.grids[n], pairs[n], axis=0) for n in (0, 1)]
        return replace(self, numbers=(old, new), grids=grids)

    def in_tables(self, pairs: Pairs) -> Pairs:
        return self.numbers[0][pairs[0]], self.numbers[1][pairs[1]]

    def evidence(self, places: Places, keys: Sequence[CandidateKey]) -> Evidence:
        """Propose pairs, and find what each agrees on. Near spellings are left for later."""
        pairs = blocking.propose(self.grids, self.sample.field_bits, places, keys)
        rare = Rarity(self.sample.grids, self.sample.population, self.grids)
        bits = np.zeros((len(pairs[0]), len(self.sample.fields)), np.float32)
        changed, step = np.zeros(bits.shape, np.bool_), chunk_size(*self.sides)
        for part in (slice(start, start + step) for start in range(0, len(bits), step)):
            old, new = (grid[rows[part]] for grid, rows in zip(self.grids, pairs, strict=True))
            changed[part], bits[part] = old != new, rare.bits(old, old == new)
        key_bits = np.zeros(len(bits), np.float32)
        for key in keys:
            shared = ~changed[:, list(key.fields)].any(axis=1) & bits[:, list(key.fields)].any(
                axis=1
            )
            key_bits[shared] = np.maximum(key_bits[shared], key.bits)
        spelling_bits, neighbours = np.zeros_like(key_bits), self._neighbour_bits()
        return Evidence(
            pairs, bits, changed, key_bits, spelling_bits, neighbours, places, self.contents
        )

    def spelling_bits(self, evidence: Evidence, chosen: Indexes, scores: Scores) -> Scores:
        """For each candidate pair, the evidence from near spellings.

        That means reading texts again, so it is done only for pairs that it could decide: those
        that are neither hopeless nor certain, and that no other `chosen` pair has displaced.
        """
        worded = [n for n, traits in enumerate(self.sample.traits) if traits.worded]
        doubtful = ~joins.among(evidence.pairs[0], evidence.pairs[0][chosen])
        doubtful &= ~joins.among(evidence.pairs[1], evidence.pairs[1][chosen])
        doubtful[chosen] = True
        # No spelling is worth more than a value that only one row has.
        doubtful &= np.abs(scores) < np.log2(self.sample.population) + parameters.KEY_BITS
        doubtful &= evidence.changed[:, worded].any(axis=1)
        if doubtful.sum() > parameters.MAX_SPELLING_CHECKS:
            doubtful &= scores > np.sort(scores[doubtful])[-parameters.MAX_SPELLING_CHECKS]
        bits = np.zeros(len(scores), np.float32)
        if doubtful.any():
            pairs = self.in_tables(evidence.of(np.flatnonzero(doubtful)))
            bits[doubtful] = self._near_bits(pairs, worded)
        return bits

    def _near_bits(self, pairs: Pairs, worded: Sequence[int]) -> Scores:
        from binoc_vcs.tables.align.spelling import near_bits  # rapidfuzz is slow to import

        chosen = [self.sample.fields[n] for n in worded]

        def texts(side: int, rows: Indexes) -> Cells:
            return fields.read(chosen, side, self.sides[side].take(rows))

        old, new = both(self.sides, lambda n: texts(n, pairs[n]))
        few = parameters.GLANCE_ROWS
        unrelated = [
            *(fields.read(chosen, n, side.top) for n, side in enumerate(self.sides)),
            *(texts(n, joins.distinct(rows)[:few]) for n, rows in enumerate(pairs)),
        ]
        bits: Scores = np.sum(
            [
                near_bits(
                    old.column(n),
                    new.column(n),
                    [some.column(n) for some in unrelated],
                    self.sample.population,
                )
                for n in range(len(chosen))
            ],
            axis=0,
        )
        return bits

    def _neighbour_bits(self) -> Scores:
        grids = self.sample.grids
        if list(map(len, grids)) != self.sample.counts:  # then the sample's rows are no neighbours
            tops = (
                fields.comparable(self.sample.fields, n, s.top) for n, s in enumerate(self.sides)
            )
            grids = [top.loose_hashes() for top in tops]
        bits = rarity.neighbour_bits(grids)
        # A row's number says where it stands, and nothing more.
        bits[[traits.counter for traits in self.sample.traits]] = 0
        return bits
