"""Where the rows of each shard went, going by the alignment of the whole table."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from binoc_vcs.frozen import frozen
from binoc_vcs.rules.shards.joining import Joined
from binoc_vcs.tables import joins
from binoc_vcs.tables.align.alignment import Alignment, Basis
from binoc_vcs.tables.changes import edited_rows
from binoc_vcs.tables.read.cells import Indexes
from binoc_vcs.tables.read.sides import Sides

Route = tuple[int, int]
"""The number of an old shard and that of a new one, among the shards that were read."""


@frozen
class Flows:
    joined: Sequence[Joined]
    """The old table and the new."""
    sides: Sides
    alignment: Alignment

    @cached_property
    def starts(self) -> list[list[int]]:
        """A header that turned out to be data is one more row of the first shard."""
        return [
            [0, *(start + rows.count - table.starts[-1] for start in table.starts[1:])]
            for table, rows in zip(self.joined, self.sides, strict=True)
        ]

    def rows(self, side: int, shard: int) -> int:
        return self.starts[side][shard + 1] - self.starts[side][shard]

    @cached_property
    def routes(self) -> Counter[Route]:
        """How many rows went from each old shard to each new one."""
        found = Counter[Route]()
        for old, (start, end) in enumerate(pairwise(self.starts[0])):
            partner = self.alignment.partner[start:end]
            targets = self._shards(1, partner[partner != joins.UNPAIRED])
            for new, count in zip(*np.unique(targets, return_counts=True), strict=True):
                found[old, int(new)] = int(count)
        return found

    @cached_property
    def kept(self) -> tuple[Counter[int], Counter[int]]:
        """For each side and shard, how many of its rows the other side has, in any shard."""
        old, new = Counter[int](), Counter[int]()
        for (source, target), rows in self.routes.items():
            old[source] += rows
            new[target] += rows
        return old, new

    def within(self, route: Route) -> Alignment:
        """The alignment of two shards alone, under their own columns."""
        (start, end), (low, high) = (self.starts[n][route[n] : route[n] + 2] for n in (0, 1))
        whole = self.alignment
        stays = (low <= whole.partner[start:end]) & (whole.partner[start:end] < high)
        ours, theirs = (self._own_places(side, route[side]) for side in (0, 1))
        links = {ours[i]: theirs[j] for i, j in whole.columns.items() if i in ours and j in theirs}
        linked = set(links), set(links.values())
        old, new = (
            [
                own[n]
                for n in sorted(whole.compared(side))
                if n in own and own[n] not in linked[side]
            ]
            for side, own in enumerate((ours, theirs))
        )
        key = tuple(
            replace(field, places=(ours[field.places[0]], theirs[field.places[1]]))
            for field in whole.key
            if field.places[0] in ours and field.places[1] in theirs
        )
        return Alignment(
            (self.joined[0].tables[route[0]].columns, self.joined[1].tables[route[1]].columns),
            dict(sorted(links.items(), key=lambda link: link[1])),
            (old, new),
            np.where(stays, whole.partner[start:end] - low, joins.UNPAIRED),
            np.where(stays, whole.basis[start:end], np.uint8(Basis.UNPAIRED)),
            high - low,
            whole.matched_by if key or not whole.key else "content",
            key,
        )

    def edits(self, routes: Sequence[Route]) -> dict[Route, tuple[int, Counter[str]]]:
        """For some routes: the rows that were modified on each, and the cells by column."""
        columns = {route: self._own_columns(route) for route in routes}
        rows, cells = Counter[Route](), {route: Counter[str]() for route in routes}
        for route, column, where in self._differences(columns):
            if column is None:
                rows[route] += len(where)
            else:
                cells[route][column] += len(where)
        return {route: (rows[route], cells[route]) for route in routes}

    def _differences(
        self, columns: dict[Route, set[int]]
    ) -> Iterator[tuple[Route, str | None, Indexes]]:
        """For each batch and route, the rows that differ in each column, and then in any."""
        width = len(self.starts[1])
        for batch in edited_rows(*self.sides, self.alignment) if columns else ():
            codes = self._shards(0, batch.numbers[0]) * width + self._shards(1, batch.numbers[1])
            for code in joins.distinct(codes).tolist():
                if (route := divmod(code, width)) in columns:
                    touched = [codes[:0]]
                    for n, where in batch.differences.items():
                        if n in columns[route] and len(own := where[codes[where] == code]):
                            touched.append(own)
                            yield route, self.alignment.shared_names[n], own
                    yield route, None, joins.distinct(np.concatenate(touched))

    def _own_columns(self, route: Route) -> set[int]:
        """Which of the columns that both tables have both shards have."""
        ours, theirs = (self._own_places(side, route[side]) for side in (0, 1))
        links = enumerate(self.alignment.columns.items())
        return {n for n, (i, j) in links if i in ours and j in theirs}

    def _own_places(self, side: int, shard: int) -> dict[int, int]:
        """For each column of the whole table that a shard has, its place there."""
        joined = self.joined[side]
        own = {name: place for place, name in enumerate(joined.tables[shard].columns)}
        if not own:  # an empty file has lost its rows, and not its columns
            return {}
        return {n: own[name] for n, name in enumerate(joined.table.columns) if name in own}

    def _shards(self, side: int, rows: Indexes) -> Indexes:
        return np.searchsorted(self.starts[side], rows, side="right") - 1
