"""Find what a table is sorted by, and keep the merge sorted so."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from binoc_vcs.frozen import frozen
from binoc_vcs.sdk.data.artifacts import text
from binoc_vcs.tables.merge.branches import FIRST_ROWS
from binoc_vcs.tables.merge.collations import COLLATIONS, Collation
from binoc_vcs.tables.merge.columns import Columns
from binoc_vcs.tables.merge.versions import (
    ABSENT,
    DISPUTED,
    OURS,
    SIDES,
    THEIRS,
    Places,
    Sources,
    has_any,
    on_both_sides,
    other,
)
from binoc_vcs.tables.read.cells import Cells, Indexes, Mask
from binoc_vcs.tables.read.rows import Rows

Ties = Mapping[int, Mask]
"""For each side that is sorted, whether each row is level with the next in the columns so far."""
Ranks = Mapping[int, Indexes]
"""For each side, the rank of each row in one column. Equal values have one rank."""
Levels = dict[int, Ranks]
"""The columns of a sort, the most significant first."""
_MAX_LEVELS = 4
"""People sort by a few columns. Any further one that is in order is so by chance."""


@frozen
class Sorting:
    tables: Sequence[Rows]
    columns: Columns
    rows: Places
    sources: Sources
    moved: bool
    """Whether a side moved rows. If neither did, only changed rows can get out of order."""

    def levels(self, sides: Sequence[int]) -> Levels:
        """What these sides are sorted by. Of several columns, the one with the fewest ties wins."""
        found: Levels = {}
        ties: Ties = {side: np.ones(len(self._numbers[side][1:]), np.bool_) for side in sides}
        while len(found) < _MAX_LEVELS and _count(ties):
            options = [
                (column, ranks, {s: tied & (np.diff(ranks[s]) == 0) for s, tied in ties.items()})
                for column, ranks in self._in_order(ties, found)
            ]
            best = min(options, key=lambda option: _count(option[2]), default=None)
            if best is None or _count(best[2]) == _count(ties):
                break
            column, ranks, ties = best
            found[column] = ranks
        return found

    def anchored(self, levels: Levels) -> Places:
        """The rows, of which each that got a new value to be sorted by is placed by its editor."""
        rows = self.rows.copy()
        for side in SIDES:
            edited = has_any(self.sources[:, list(levels)], side)
            rows[edited & on_both_sides(rows), other(side)] = ABSENT
        return rows

    def apply(self, order: Indexes, levels: Levels, sorter: int | None = None) -> Indexes:
        """Sort by the merged values, or by those of the one `sorter` wherever it has the row."""
        if not levels:
            return order
        places = np.flatnonzero(self._chosen[order])
        lines = order[places]
        rows, keys = self.rows[lines], []
        for column, ranks in reversed(levels.items()):
            ours, theirs = (
                np.append(ranks[s], 0)[np.searchsorted(self._numbers[s], rows[:, s])] for s in SIDES
            )
            wanted = self.sources[lines, column] == THEIRS if sorter is None else sorter == THEIRS
            in_theirs = (wanted & (rows[:, THEIRS] != ABSENT)) | (rows[:, OURS] == ABSENT)
            keys.append(np.where(in_theirs, theirs, ours))
        result = order.copy()
        result[places] = lines[np.lexsort(keys)]
        return result

    @cached_property
    def _chosen(self) -> Mask:
        """The rows that are read. In a large table, the first and the changed ones may do."""
        if self.moved or not self.tables[OURS].bulk:
            return np.ones(len(self.rows), np.bool_)
        first = np.maximum(self.rows[:, OURS], self.rows[:, THEIRS]) < FIRST_ROWS
        return np.asarray(first | has_any(self.sources, *SIDES, DISPUTED))

    @cached_property
    def _numbers(self) -> dict[int, Indexes]:
        """The chosen rows of each side, in its own order."""
        numbers = {side: np.sort(self.rows[self._chosen, side]) for side in SIDES}
        return {side: rows[rows != ABSENT] for side, rows in numbers.items()}

    @cached_property
    def _first(self) -> dict[int, list[Cells]]:
        return {s: [self.tables[s].take(self._numbers[s][:FIRST_ROWS])] for s in SIDES}

    def _in_order(self, ties: Ties, used: Levels) -> Iterator[tuple[int, Ranks]]:
        """The columns that are in order among tied rows. The first rows rule out most."""
        for column in np.flatnonzero(on_both_sides(self.columns.places)).tolist():
            if column in used:
                continue
            first = self._texts(column, self._first)
            if likely := [c for c in COLLATIONS if _ranks(first, c, ties)]:
                batches = {side: self.tables[side].fetch(self._numbers[side]) for side in SIDES}
                texts = self._texts(column, batches)
                if ranks := next(filter(None, (_ranks(texts, c, ties) for c in likely)), None):
                    yield column, ranks

    def _texts(
        self, column: int, batches: Mapping[int, Iterator[Cells] | list[Cells]]
    ) -> dict[int, list[str]]:
        places = self.columns.places[column].tolist()
        return {
            side: [text(cell) for cells in batches[side] for cell in cells.column(places[side])]
            for side in SIDES
        }


def _ranks(texts: Mapping[int, Sequence[str]], collation: Collation, ties: Ties) -> Ranks | None:
    """None unless the tied rows rise or fall under this collation. Ranks then rise either way."""
    keys = {}
    for value in dict.fromkeys(chain(*texts.values())):
        if (key := collation(value)) is None:
            return None
        keys[value] = key
    rank = {key: number for number, key in enumerate(sorted(dict.fromkeys(keys.values())))}
    ranks = {s: np.array([rank[keys[value]] for value in texts[s]], np.int32) for s in SIDES}
    steps = np.concatenate(
        [np.diff(ranks[s])[tied[: len(ranks[s][1:])]] for s, tied in ties.items()]
    )
    for direction in (1, -1):
        if (direction * steps >= 0).all():
            return {side: direction * found for side, found in ranks.items()}
    return None


def _count(ties: Ties) -> int:
    return sum(int(np.count_nonzero(tied)) for tied in ties.values())
