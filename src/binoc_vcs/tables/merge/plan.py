"""The merge that is meant: its rows and columns, and where each cell comes from."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from binoc_vcs.frozen import frozen
from binoc_vcs.tables import joins
from binoc_vcs.tables.merge import order
from binoc_vcs.tables.merge.branches import Branches
from binoc_vcs.tables.merge.columns import Columns
from binoc_vcs.tables.merge.conflicts import Conflict
from binoc_vcs.tables.merge.keys import MergeKey
from binoc_vcs.tables.merge.versions import (
    ABSENT,
    BASE,
    BLANK,
    DISPUTED,
    OURS,
    THEIRS,
    Places,
    Sources,
)
from binoc_vcs.tables.read.cells import Indexes, Mask
from binoc_vcs.tables.read.rows import Rows


@frozen
class Selection:
    """Rows to be written, in order, with no cell in dispute."""

    rows: Places
    sources: Sources


@frozen
class MergePlan:
    tables: Sequence[Rows]
    branches: Branches
    key: MergeKey | None
    """The key that rows are called by."""
    columns: Columns
    rows: Places
    sources: Sources
    orders: tuple[Indexes, Indexes]
    """The `rows` in merged order: as ours would have it, and as theirs would."""
    conflicts: Sequence[Conflict]
    dropped: Sequence[Conflict]
    """The new rows that lose values with a removed column, without that being in dispute."""

    @cached_property
    def disputed(self) -> Mask:
        disputed = np.zeros(len(self.rows), np.bool_)
        disputed[[conflict.row for conflict in self.conflicts if conflict.row != ABSENT]] = True
        return disputed

    def with_conflicts(self, conflicts: Sequence[Conflict]) -> MergePlan:
        """This plan with more rows in dispute, each as a whole."""
        sources = self.sources.copy()
        sources[[conflict.row for conflict in conflicts]] = DISPUTED
        return replace(self, sources=sources, conflicts=[*self.conflicts, *conflicts])

    def undisputed(self) -> Selection:
        lines = self.orders[0][~self.disputed[self.orders[0]]]
        return Selection(self.rows[lines], self.sources[lines])

    def parts(self) -> Iterator[list[Selection]]:
        """The rows in order. An agreed stretch is one selection, and a disputed one is three."""
        ours, theirs = self.orders
        marked = self.disputed[ours]
        if not np.array_equal(ours, theirs):
            stretch = order.stretches(joins.inverse(ours, len(ours))[theirs])
            marked |= order.spread(ours != theirs, stretch)
        edges = [0, *(np.flatnonzero(marked[1:] != marked[:-1]) + 1).tolist(), len(ours)]
        for start, end in zip(edges, edges[1:] if len(ours) else (), strict=False):
            lines = ours[start:end]
            if marked[start]:
                as_base = lines[np.argsort(self.rows[lines, BASE])]
                views = (BASE, as_base), (OURS, lines), (THEIRS, theirs[start:end])
                yield [self._as_in(version, found) for version, found in views]
            else:
                yield [Selection(self.rows[lines], self.sources[lines])]

    def header(self, version: int | None = None) -> Selection:
        """The names of the columns as a row: as one version would have them, or else as planned."""
        sources = self.columns.sources[None]
        if version is None:
            sources = np.where(
                self.columns.places[:, OURS] == ABSENT, THEIRS, self._settled(sources, OURS)
            )
        else:
            sources = self._settled(sources, version)
        return Selection(np.zeros((1, 3), np.int32), sources)

    def _as_in(self, version: int, lines: Indexes) -> Selection:
        """A disputed row is left out for a version that lacks it."""
        present = self.rows[lines, version] != ABSENT
        lines = lines[present if version == BASE else present | ~self.disputed[lines]]
        return Selection(self.rows[lines], self._settled(self.sources[lines], version))

    def _settled(self, sources: Sources, version: int) -> Sources:
        own = np.where(self.columns.places[:, version] == ABSENT, BLANK, version)
        return np.where((sources == DISPUTED) | (version == BASE), own, sources).astype(np.int8)
