"""Pair the rows of a keyless table that differ only in the last digits of their fractions."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

import numpy as np

from binoc_vcs.sdk.data.semantics import Bound, Tolerance
from binoc_vcs.tables import joins
from binoc_vcs.tables.align import parameters
from binoc_vcs.tables.align.alignment import Alignment
from binoc_vcs.tables.read import numbers
from binoc_vcs.tables.read.cells import Cells, Hashes, Indexes, Pairs
from binoc_vcs.tables.read.numbers import Floats
from binoc_vcs.tables.read.sides import Sides

_has_fraction = re.compile(r"-?[0-9]*\.[0-9]+(?:[eE].*)?").fullmatch
_has_long_fraction = re.compile(r"-?[0-9]*\.[0-9]{4,}(?:[eE].*)?").fullmatch
"""Noise shows only in more digits than anyone would type."""
_MAX_SORTS = 3
"""The columns by which a row with a real change is looked for."""
_Points = tuple[Hashes, Floats]
"""For some rows: a hash of the cells that are no fractions, and a matrix of those that are."""


def pairs(sides: Sides, alignment: Alignment, tolerance: Tolerance | None) -> Pairs:
    """Among the unpaired rows, those that are equal within the tolerance, or else within noise."""
    old, new = alignment.unpaired
    glances = (sides[0].glance(place)[: parameters.GLANCE_ROWS] for place in alignment.places(0))
    is_inexact = _has_fraction if tolerance else _has_long_fraction
    fractions = [n for n, cells in enumerate(glances) if any(map(is_inexact, filter(None, cells)))]
    if not (fractions and len(old) and len(new)):
        return old[:0], new[:0]
    names = [alignment.shared_names[n] for n in fractions]
    bounds = [tolerance.columns.get(name, tolerance) if tolerance else Bound() for name in names]

    def points(side: int, batches: Iterable[Cells]) -> _Points:
        shared = (cells.select(alignment.places(side)) for cells in batches)
        hashes, matrices = zip(*(_points(cells, fractions) for cells in shared), strict=True)
        return np.concatenate(hashes), np.concatenate(matrices)

    # Reading every leftover row is slow, so the first ones must show that it pays.
    if max(len(old), len(new)) > parameters.SAMPLE_ROWS:
        first = [rows[rows < len(side.head)] for rows, side in zip((old, new), sides, strict=True)]
        before, after = (points(n, [sides[n].head.take(first[n])]) for n in (0, 1))
        if len(_near(before, after, bounds)[0]) < parameters.FEW_ROWS:
            return old[:0], new[:0]
    i, j = _near(points(0, sides[0].fetch(old)), points(1, sides[1].fetch(new)), bounds)
    return old[i], new[j]


def _points(cells: Cells, fractions: Sequence[int]) -> _Points:
    matrix = np.column_stack([numbers.of_column(cells.select([n]), ".") for n in fractions])
    # Whatever is no number in a column of fractions must be equal, as the other columns must.
    texts = {
        n: [
            cell if blank else None
            for cell, blank in zip(cells.column(n), np.isnan(column), strict=True)
        ]
        for n, column in zip(fractions, matrix.T, strict=True)
    }
    return cells.replaced(texts).hashes(), np.nan_to_num(matrix)


def _near(old: _Points, new: _Points, bounds: Sequence[Bound]) -> Pairs:
    """Each old row is tried against the new row at its place, and then its neighbours in size.

    If that pairs most rows, the rest need only half their fractions to be near.
    """
    relative = np.array([max(bound.relative, parameters.NOISE) for bound in bounds])
    absolute = np.array([bound.absolute for bound in bounds])
    partner = np.full(len(old[0]), joins.UNPAIRED)

    def pair(candidates: Indexes, least: float) -> None:
        a, b = old[1], new[1][candidates]
        with np.errstate(all="ignore"):
            limit = np.maximum(absolute, relative * np.maximum(np.abs(a), np.abs(b)))
            close = np.abs(a - b) <= limit
        fitting = close.all(axis=1) | ((close & (a != b)).mean(axis=1) >= least)
        free = (partner == joins.UNPAIRED) & ~joins.among(candidates, partner)
        rows = np.flatnonzero(fitting & free & (old[0] == new[0][candidates]))
        rows = rows[joins.first_of_each(candidates[rows])]
        partner[rows] = candidates[rows]

    if len(old[0]) and len(new[0]):
        in_place = np.minimum(np.arange(len(partner)), len(new[0]) - 1)
        for candidates in (in_place, *_neighbours(old, new, slice(None))):
            pair(candidates, 1)
        most = 2 * np.count_nonzero(partner != joins.UNPAIRED) > len(partner)
        for n in range(min(len(bounds), _MAX_SORTS) * bool(most)):
            for candidates in _neighbours(old, new, slice(n, n + 1)):
                pair(candidates, 1 / 2)
    return joins.pairs(partner)


def _neighbours(old: _Points, new: _Points, columns: slice) -> list[Indexes]:
    """For each old row, the new rows just before and after it by the sum of some fractions."""
    sums = np.concatenate([points[1][:, columns].sum(axis=1) for points in (old, new)])
    order = np.lexsort((sums, np.concatenate([old[0], new[0]])))
    is_new = order >= len(old[0])
    ranks = np.empty(len(old[0]), np.int64)
    ranks[order[~is_new]] = np.cumsum(is_new)[~is_new]
    in_order = order[is_new] - len(old[0])
    return [in_order.take(ranks + step, mode="clip") for step in (-1, 0)]
