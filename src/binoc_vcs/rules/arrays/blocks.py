"""Cut the part that two arrays share into blocks that both can read cheaply."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from binoc_vcs.rules.arrays.model import Variable

Places: TypeAlias = "range | NDArray[np.int64]"
"""Some indexes along one axis."""
_BLOCK_BYTES = 4 << 20
"""The work on a block takes some ten times its size in memory."""
_OVERSIZE = 8
"""A block may be so many times too large, rather than decompress a chunk twice."""
_WORKING_WIDTH = 8
"""However narrow a value is, sums and differences take so many bytes."""


def paired(
    sides: Sequence[Variable], places: Sequence[Sequence[Places]]
) -> Iterator[tuple[tuple[Places, ...], ...]]:
    """For each block, the places of each side. `places` has those of each side, for each axis."""
    pieces = [list(_pieces(*axis)) for axis in zip(places, _block_shape(sides), strict=True)]
    for block in product(*pieces):
        yield tuple(tuple(piece[side] for piece in block) for side in range(len(sides)))


def take(variable: Variable, places: Sequence[Places]) -> NDArray[Any]:
    edges = [(p[0], p[-1]) if isinstance(p, range) else (p.min(), p.max()) for p in places]
    block = variable.read(tuple(slice(int(low), int(high) + 1) for low, high in edges))
    for axis, (wanted, (low, _)) in enumerate(zip(places, edges, strict=True)):
        if not isinstance(wanted, range):
            block = block.take(wanted - low, axis)
    return block


def _pieces(sides: Sequence[Places], length: int) -> Iterator[list[Places]]:
    """Cut wherever a side crosses a multiple of `length`. Ranges are equal and start at 0."""
    count = len(sides[0])
    if isinstance(sides[0], range):
        starts = list(range(0, count, length))
    else:
        crossing = np.diff(np.array(sides) // length, prepend=-1).any(axis=0)
        starts = np.flatnonzero(crossing).tolist()
    for start, stop in zip(starts, [*starts[1:], count], strict=False):
        yield [places[start:stop] for places in sides]


def _block_shape(sides: Sequence[Variable]) -> list[int]:
    """Start from the chunks, and grow in turn along the axes that each side stores together."""
    limits = [max(1, *lengths) for lengths in zip(*(side.shape for side in sides), strict=True)]
    most = max(1, _BLOCK_BYTES // max(_WORKING_WIDTH, *(side.dtype.itemsize for side in sides)))
    shape = [
        min(limit, max(side.chunks[axis] if side.chunks else 1 for side in sides))
        for axis, limit in enumerate(limits)
    ]
    while math.prod(shape) > _OVERSIZE * most:
        longest = shape.index(max(shape))
        shape[longest] = math.ceil(shape[longest] / 2)
    while shape != limits and 2 * math.prod(shape) <= most:
        growing = [axis for axis, limit in enumerate(limits) if shape[axis] < limit]
        for axis in {growing[0 if side.fortran else -1] for side in sides}:
            shape[axis] = min(2 * shape[axis], limits[axis])
    return shape
