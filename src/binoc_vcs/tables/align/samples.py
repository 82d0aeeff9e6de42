"""Samples of the two tables, from which keys and the frequencies of values are estimated."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from math import isqrt

import numpy as np

from binoc_vcs.frozen import frozen
from binoc_vcs.tables import joins
from binoc_vcs.tables.align import parameters, rarity
from binoc_vcs.tables.align.fields import Field, comparable
from binoc_vcs.tables.align.traits import Traits, traits
from binoc_vcs.tables.read.cells import Cells, Grid, Pairs, Scores
from binoc_vcs.tables.read.rows import both
from binoc_vcs.tables.read.sides import Sides


@frozen
class Sample:
    """Rows from all over each side, in file order, with a column for each of the `fields`."""

    fields: Sequence[Field]
    cells: Sequence[Cells]
    counts: Sequence[int]
    """The number of rows in each whole table."""

    @classmethod
    def draw(cls, sides: Sides, fields: Sequence[Field], leftovers: Pairs) -> Sample:
        """The same pass holds the `leftovers` in memory, if they fit and will be needed."""
        counts = [side.count for side in sides]
        size = sample_size(max(counts))

        def drawn(n: int) -> Cells:
            rows = joins.sample(np.arange(counts[n], dtype=np.int32), size)
            if sides[n].fits(len(leftovers[n])):
                sides[n].hold(np.concatenate([rows, leftovers[n]]))
            return comparable(fields, n, sides[n].take(rows))

        return cls(fields, both(sides, drawn), counts)

    @classmethod
    def of_heads(cls, sides: Sides, fields: Sequence[Field]) -> Sample:
        """The first rows, taken as if they were the whole tables."""
        heads = [comparable(fields, n, side.head) for n, side in enumerate(sides)]
        return cls(fields, heads, [len(head) for head in heads])

    def traits_of(self, field: int) -> Traits:
        """Reading texts is slow, so this is worked out for each field only when it is needed."""
        if field not in self._traits:
            cells = [glance.column(field) for glance in self._glances]
            self._traits[field] = traits(self.fields[field].names, cells, self.counts)
        return self._traits[field]

    @property
    def traits(self) -> list[Traits]:
        return [self.traits_of(field) for field in range(len(self.fields))]

    @cached_property
    def _traits(self) -> dict[int, Traits]:
        return {}

    @cached_property
    def _glances(self) -> list[Cells]:
        return [_some(cells, parameters.GLANCE_ROWS) for cells in self.cells]

    @cached_property
    def grids(self) -> list[Grid]:
        rows = max(parameters.GLANCE_ROWS, parameters.FREQUENCY_CELLS // len(self.fields))
        return [_some(cells, rows).loose_hashes() for cells in self.cells]

    @cached_property
    def field_bits(self) -> Scores:
        """For each field, how surprising it is that two rows agree there, whatever the value."""
        return rarity.field_bits(self.grids, self.population)

    @property
    def population(self) -> int:
        """The rows of both tables, and one more of each, as even a lone row could have a double."""
        return sum(self.counts) + 2


def sample_size(rows: int) -> int:
    """Two samples that grow as the square root of a table hold a steady number of its pairs."""
    return max(parameters.SAMPLE_ROWS, parameters.SAMPLE_GROWTH * isqrt(rows))


def _some(cells: Cells, size: int) -> Cells:
    return cells if len(cells) <= size else cells.take(joins.sample(np.arange(len(cells)), size))
