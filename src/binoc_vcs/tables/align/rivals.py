"""Propose the pairs of columns that are worth comparing, in time that grows with their cells."""

from __future__ import annotations

from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from binoc_vcs.tables import joins
from binoc_vcs.tables.read.cells import Grid, Hashes, Indexes, Pairs

_EVERY_PAIR = 2500
"""Up to this many pairs of columns are all compared, which takes a twentieth of a second."""
_RUNS = (1, 4, 16)
"""How many values in a row are looked up together. Columns of few values need the long runs."""
_MAX_HOLDERS = 4
"""A run that more columns of one table hold does not say which is which."""
_RIVALS = 3
"""The partners that are proposed for each column, those with the most runs in common."""


def propose(old: Grid, new: Grid) -> list[tuple[int, int]]:
    """Columns that stand in the same place, or share rare runs of hashes. A zero is no value."""
    widths = old.shape[1], new.shape[1]
    if widths[0] * widths[1] <= _EVERY_PAIR:
        return list(product(range(widths[0]), range(widths[1])))
    found = {(n, n) for n in range(min(widths))}
    if old.any() and new.any():
        i, j = joins.joined([_sharing(old, new, min(run, len(old))) for run in _RUNS])
        pairs, votes = np.unique(i * widths[1] + j, return_counts=True)
        i, j = joins.shortlist(np.divmod(pairs, widths[1]), votes, _RIVALS)
        found.update(zip(i.tolist(), j.tolist(), strict=True))
    return sorted(found)


def _sharing(old: Grid, new: Grid, length: int) -> Pairs:
    """A pair of columns for each rare run that both hold."""
    (a, a_columns), (b, b_columns) = (_rare_runs(side, length) for side in (old, new))
    low, high = np.searchsorted(b, a), np.searchsorted(b, a, side="right")
    met = [(low + step < high, low + step) for step in range(_MAX_HOLDERS)]
    return joins.joined([(a_columns[found], b_columns[place[found]]) for found, place in met])


def _rare_runs(grid: Grid, length: int) -> tuple[Hashes, Indexes]:
    """The sorted hashes of the runs that few columns hold, and the column of each."""
    windows = sliding_window_view(grid, length, axis=0)
    hashes = np.concatenate([joins.combine(row) for row in windows])
    filled = np.flatnonzero(windows.any(axis=2))
    ordered, order = joins.in_order(hashes[filled])
    rare = joins.Counts(ordered).of(ordered) <= _MAX_HOLDERS
    return ordered[rare], filled[order[rare]] % grid.shape[1]
