"""How rare it is for two unrelated rows to agree on a value, as the tables themselves show."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from binoc_vcs.tables import joins
from binoc_vcs.tables.align import parameters
from binoc_vcs.tables.read.cells import Grid, Hashes, Indexes, Mask, Scores

_OWN_ROWS = 2
"""A pair's own two rows may be in the sample, and say nothing of how common their values are."""


class Rarity:
    """The evidence in agreeing on a value, judged by a sample of both tables and their leftovers.

    A country's name, code and region say no more together than its code does. So each field has a
    parent, and where rows agree on both, the field counts only for what its parent leaves open.
    """

    def __init__(self, sample: Sequence[Grid], population: int, leftovers: Sequence[Grid]) -> None:
        """The `sample` was drawn from `population` rows."""
        bits = field_bits(sample, population)
        parents, size = _find_parents(sample, bits), max(map(len, sample))
        some = [grid[joins.sample(np.arange(len(grid)), size)] for grid in leftovers]
        self.frequencies = _Frequencies(sample, parents), _Frequencies(some, parents)
        sampled = sum(map(len, sample))
        # A value that seems unique in a partial sample may be as common as a pair's own rows are.
        most = (1 + _OWN_ROWS * (1 - sampled / population)) / sampled
        self.unseen = np.minimum(np.exp2(-bits), np.float32(most))
        """For each field, the chance of agreeing on a value that no other sampled row has."""

    def bits(self, rows: Grid, equal: Mask) -> Scores:
        """For each cell, the bits that it is worth where another row is `equal` to it, or else 0.

        A value is as common as it is in the tables or among the leftovers, whichever is more.
        """
        agree = equal & (rows != 0)  # blanks are alike in all rows that lack a value
        in_tables, in_leftovers = (f.chances(rows, agree, self.unseen) for f in self.frequencies)
        bits: Scores = -np.log2(np.minimum(np.maximum(in_tables, in_leftovers), 1)) * agree
        return bits


def field_bits(grids: Sequence[Grid], population: int) -> Scores:
    """For each field, how surprising it is that two rows agree there, whatever the value."""
    pairs = sum(len(grid) * (len(grid) - 1) // 2 for grid in grids)
    equal = sum(joins.ranks(np.sort(grid, axis=0)).sum(axis=0) for grid in grids)
    bits: Scores = -np.log2(np.maximum(equal / max(1, pairs), 1 / population)).astype(np.float32)
    return bits


def neighbour_bits(grids: Sequence[Grid]) -> Scores:
    """The same for rows that follow each other, which in a sorted or grouped file agree often."""
    equal = sum((grid[1:] == grid[:-1]).sum(axis=0) for grid in grids)
    with np.errstate(divide="ignore"):
        bits: Scores = -np.log2(equal / sum(map(len, grids))).astype(np.float32)
    return bits


class _Frequencies:
    """The values of some rows of both sides, alone and beside the value of their field's parent."""

    def __init__(self, grids: Sequence[Grid], parents: Indexes) -> None:
        pooled = np.concatenate(grids)
        self.parents = parents
        self.others = max(1, len(pooled) - _OWN_ROWS)
        self.alone = joins.Counts(_tagged(pooled).ravel())
        self.together = joins.Counts(self._with_parents(pooled).ravel())

    def chances(self, rows: Grid, agree: Mask, unseen: Scores) -> Scores:
        """For each cell, the chance that an unrelated row has it, given where else they `agree`."""
        seen = np.maximum(self.alone.of(_tagged(rows)) - _OWN_ROWS, 0)
        seen_together = np.maximum(self.together.of(self._with_parents(rows)) - _OWN_ROWS, 0)
        alone = np.maximum(seen / self.others, unseen)
        given_parent = (seen_together + alone) / (seen[:, self.parents] + 1)
        has_parent = agree[:, self.parents] & (self.parents != np.arange(len(self.parents)))
        chances: Scores = np.where(has_parent, np.maximum(alone, given_parent), alone)
        return chances

    def _with_parents(self, grid: Grid) -> Hashes:
        mixed: Hashes = joins.scramble(_tagged(grid)) + grid[:, self.parents]
        return mixed


def _find_parents(grids: Sequence[Grid], bits: Scores) -> Indexes:
    """For each field, the more varied field that best predicts it, or itself if none does."""
    width = len(bits)
    size = max(parameters.GLANCE_ROWS, parameters.ALL_PAIRS // (2 * width * width))
    gains = sum(_co_agreement(grid[joins.sample(np.arange(len(grid)), size)]) for grid in grids)
    rank = np.argsort(np.argsort(-bits, kind="stable"))
    gains = np.where(rank[:, None] < rank, gains, 0)
    return np.where(gains.max(axis=0) > 0, gains.argmax(axis=0), np.arange(width))


def _co_agreement(grid: Grid) -> Indexes:
    """By parent and field, how many more rows agree on the field because they do on the parent."""
    rows, width = grid.shape
    mixed = grid[np.argsort(joins.scramble(np.arange(1, rows + 1)))]
    usual = (mixed[1:] == mixed[:-1]).sum(axis=0)
    gains = np.zeros((width, width), np.int64)
    for parent, order in enumerate(np.argsort(mixed, axis=0, kind="stable").T):
        values = mixed[order, parent]
        twins = np.flatnonzero((values[1:] == values[:-1]) & (values[1:] != 0))
        if len(twins):
            agreeing = (mixed[order[twins]] == mixed[order[twins + 1]]).sum(axis=0)
            gains[parent] = agreeing - usual * len(twins) // rows
    return gains


def _tagged(grid: Grid) -> Hashes:
    """Each cell's hash joined with its field's number, so that all fields share one index."""
    return grid.astype(np.uint64) | np.arange(grid.shape[1], dtype=np.uint64) << np.uint64(32)
