"""Follow a key's value that was replaced by another, as when a country in a panel is renamed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import numpy as np

from binoc_vcs.tables import joins
from binoc_vcs.tables.align.key_search import CandidateKey
from binoc_vcs.tables.read.cells import Grid, Pairs


def follow(grids: Sequence[Grid], pairs: Pairs, key: CandidateKey) -> Pairs:
    """More pairs, among the rows that `pairs` leaves: those whose keys differ as theirs do."""
    rest = [np.delete(np.arange(len(grid)), rows) for grid, rows in zip(grids, pairs, strict=True)]
    old, new = (grid[rows][:, list(key.fields)] for grid, rows in zip(grids, rest, strict=True))
    replaced = old.copy()
    for place, field in enumerate(key.fields):
        for value, successor in _replacements([grid[:, field] for grid in grids], pairs):
            replaced[old[:, place] == value, place] = successor
    moved = np.flatnonzero((replaced != old).any(axis=1))
    i, j = joins.pair_unique(joins.combine(replaced[moved]), joins.combine(new))
    return rest[0][moved[i]], rest[1][j]


def _replacements(columns: Sequence[Grid], pairs: Pairs) -> list[tuple[int, int]]:
    """The values that became one other, in several pairs and in most rows that have either."""
    old, new = (column[rows] for column, rows in zip(columns, pairs, strict=True))
    swaps = Counter(zip(old[old != new].tolist(), new[old != new].tolist(), strict=True))
    repeated = {swap: count for swap, count in swaps.items() if count > 1}
    had, has = (Counter(column.tolist() if repeated else ()) for column in columns)
    return [(a, b) for (a, b), count in repeated.items() if 2 * count > max(had[a], has[b])]
