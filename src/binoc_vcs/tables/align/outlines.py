"""Pair the lines and polygons that no attribute tells apart, by the ground that they cover."""

from __future__ import annotations

import numpy as np

from binoc_vcs.sdk.data import geometry
from binoc_vcs.tables.align import parameters
from binoc_vcs.tables.align.alignment import Alignment
from binoc_vcs.tables.geometry import shapes
from binoc_vcs.tables.read.cells import Cells, Pairs
from binoc_vcs.tables.read.numbers import Floats
from binoc_vcs.tables.read.sides import Sides


def pairs(sides: Sides, alignment: Alignment) -> Pairs:
    """The unpaired rows that differ only in a geometry, whose bounds are near no other's.

    A point has no size against which to measure nearness, so it is never paired here.
    """
    old, new = alignment.unpaired
    glances = (sides[1].glance(place) for place in alignment.places(1) if sides[1].table.types)
    column = next(
        (n for n, some in enumerate(glances) if any(map(geometry.may_be_one, some))), None
    )
    if column is None or max(len(old), len(new)) > parameters.MAX_OUTLINES:
        return old[:0], new[:0]
    rows = [
        sides[n].take(numbers).select(alignment.places(n)) for n, numbers in enumerate((old, new))
    ]
    others = [n for n in range(len(alignment.columns)) if n != column]
    ours, theirs = (cells.select(others).hashes() for cells in rows)
    before, after = (_bounds(cells, column) for cells in rows)
    sizes = (before[:, 2:] - before[:, :2]).max(axis=1), (after[:, 2:] - after[:, :2]).max(axis=1)
    apart = np.abs(before[:, None] - after).max(axis=2)
    near = (apart < parameters.OUTLINE_SHIFT * np.minimum.outer(*sizes)) & (ours[:, None] == theirs)
    i, j = np.nonzero(near & (near.sum(axis=0) == 1) & (near.sum(axis=1) == 1)[:, None])
    return old[i], new[j]


def _bounds(cells: Cells, column: int) -> Floats:
    found = map(shapes.of, cells.column(column))
    return np.array([shape.bounds if shape and shape.parts else [np.nan] * 4 for shape in found])
