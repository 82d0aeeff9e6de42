"""Regroup a stream of rows into chunks of one size, and into another order, in bounded memory."""

from __future__ import annotations

import pickle
import tempfile
from collections.abc import Iterable, Iterator

import numpy as np

from binoc_vcs.tables.read.cells import Cells, Indexes


def of_size(batches: Iterable[Cells], size: int) -> Iterator[Cells]:
    """Only the last chunk may be smaller."""
    waiting: list[Cells] = []
    for cells in batches:
        waiting.append(cells)
        while sum(map(len, waiting)) >= size:
            joined = waiting[0].followed_by(waiting[1:])
            yield joined.first(size)
            waiting = [joined.take(np.arange(size, len(joined)))]
    if sum(map(len, waiting)):
        yield waiting[0].followed_by(waiting[1:])


def reordered(batches: Iterable[Cells], order: Indexes, size: int) -> Iterator[Cells]:
    """`order` has the place that each row is to take. The rows wait in a temporary file."""
    offsets: list[list[int]] = [[] for _ in range(0, len(order), size)]
    with tempfile.TemporaryFile(prefix="binoc-") as spill:
        for number, cells in enumerate(of_size(batches, size)):
            places = order[number * size : (number + 1) * size]
            chunks = places // size
            for chunk in np.flatnonzero(np.bincount(chunks)):
                chosen = np.flatnonzero(chunks == chunk)
                offsets[chunk].append(spill.tell())
                pickle.dump((places[chosen], cells.take(chosen)), spill)
        for chunk_offsets in offsets:
            parts = []
            for offset in chunk_offsets:
                spill.seek(offset)
                parts.append(pickle.load(spill))
            first, *others = (cells for _, cells in parts)
            joined = first.followed_by(others)
            yield joined.take(np.argsort(np.concatenate([places for places, _ in parts])))
