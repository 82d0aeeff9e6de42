"""One side's rows: scanned in passes, and fetched by number in bounded memory."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, repeat
from operator import countOf
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from binoc_vcs.frozen import frozen
from binoc_vcs.sdk.data.artifacts import Batch, Cell, Picker, Table, column_names
from binoc_vcs.sdk.data.sparse import ONE_IN, are_sparse, is_sparse
from binoc_vcs.sdk.threads import at_once
from binoc_vcs.tables import joins
from binoc_vcs.tables.read import chunks, values
from binoc_vcs.tables.read.cells import WIDE, Cells, Hashes, Indexes, ListCells, Respelling

MAX_HELD_CELLS = 1_000_000
"""How much of a large table is in memory at once."""
_TOP = 100
_HEAD = 2000
_T = TypeVar("_T")
Measure = Callable[[Cells], Sequence[NDArray[Any]]]
"""Gives arrays with an entry for each row of a batch. Equal measures must compare equal."""


@frozen
class RowHashes:
    """The `Measure` behind `Rows.hashes`."""

    columns: tuple[int, ...]

    def __call__(self, rows: Cells) -> list[Hashes]:
        return [rows.select(self.columns).hashes()]


class Rows:
    """A small table is held whole. A `bulk` one is read again for each pass."""

    def __init__(
        self, table: Table, *, bulk: bool, respellings: Mapping[int, Respelling] | None = None
    ) -> None:
        self.table = table
        self.bulk = bulk
        self.respellings = respellings or {}
        self.width = len(table.columns)
        """The widest row so far. Like the two counts, it is final after one pass."""
        self.count = 0
        self.ragged = 0
        self._in_frames = bulk
        self._met_sparse_rows = False
        self._measured: dict[Measure, list[NDArray[Any]]] = {}
        self._summaries: dict[Measure, Any] = {}
        self._distinct: dict[tuple[int, ...], int] = {}
        self._names: Sequence[str] = ()
        self._head: Cells | None = None
        self._held = self._cells([])
        self._held_rows: Indexes = np.empty(0, np.int64)
        if not bulk:
            self._held = self._joined(list(self._read()))
            self._held_rows = np.arange(self.count)

    @property
    def names(self) -> Sequence[str]:
        if len(self._names) != self.width:
            header = self.table.columns
            self._names = column_names([*header, *[None] * (self.width - len(header))])
        return self._names

    @property
    def wastes_frames(self) -> bool:
        """Whether so few cells exist, as far as was read, that data frames would be mostly air."""
        return self._in_frames and (self._met_sparse_rows or self._starts_sparse)

    @cached_property
    def _starts_sparse(self) -> bool:
        first = next(filter(len, self.table.read()), ()) if self.width >= WIDE else ()
        return _is_sparse(first, self.width)

    def leave_frames(self) -> None:
        """Read each batch as lists from now on. Hashes that were taken before no longer agree."""
        self._in_frames, self._head = False, None
        self._held, self._held_rows = self._cells([]), np.empty(0, np.int64)
        self._measured.clear()
        self._summaries.clear()

    def exact(self) -> Rows:
        """These rows as the file spells them."""
        if not self.respellings:
            return self
        rows = Rows(self.table, bulk=self.bulk)
        rows.width, rows.count = self.width, self.count
        if self.bulk and not self._in_frames:
            rows.leave_frames()
        return rows

    @cached_property
    def top(self) -> ListCells:
        """So few of the first rows that their texts can be read one by one."""
        return ListCells.of(self.head.first(_TOP).rows())

    @cached_property
    def decimal_mark(self) -> str:
        """As the first rows use it."""
        columns = self.top.first(20).columns[:50]
        cells = (cell for column in columns for cell in column if cell and cell[-1].isdigit())
        return values.decimal_mark(cells)

    def glance(self, column: int) -> Sequence[Cell]:
        return self.top.column(column)

    @property
    def head(self) -> Cells:
        """The first rows. A pass keeps them as it goes by, and before one, only they are read."""
        batches = iter(self.batches())
        while self._head is None:
            next(batches, None)
        return self._head

    def batches(self) -> Iterable[Cells]:
        return self._read() if self.bulk else [self._held]

    def prepare(self, *measures: Measure) -> None:
        """Take in one pass the measures that will be asked for, whole or as summaries."""
        self.measure(*(m for m in measures if m not in self._summaries))

    def measure(self, *measures: Measure) -> list[list[NDArray[Any]]]:
        """The arrays that each measure gives over all rows. Those not yet known share one pass."""
        wanted = [m for m in dict.fromkeys(measures) if m not in self._measured]
        if not self.bulk:
            self._measured |= {measure: list(measure(self._held)) for measure in wanted}
        elif wanted:
            # Growing one buffer each leaves no second copy, as joining a list of arrays would.
            shapes = [array for measure in wanted for array in measure(self._cells([]))]
            buffers = [bytearray() for _ in shapes]
            for cells in self.batches():
                parts = (array for measure in wanted for array in measure(cells))
                for buffer, part in zip(buffers, parts, strict=True):
                    buffer += np.ascontiguousarray(part).data
            arrays = (np.frombuffer(b, s.dtype) for b, s in zip(buffers, shapes, strict=True))
            for measure in wanted:
                self._measured[measure] = [next(arrays) for _ in measure(self._cells([]))]
        return [self._measured[measure] for measure in measures]

    def summary(self, measure: Measure, of_arrays: Callable[..., _T]) -> _T:
        """What is made of a measure's arrays. It is made once, and is kept in their place."""
        if measure not in self._summaries:
            self.measure(measure)
            self._summaries[measure] = of_arrays(*self._measured.pop(measure))
        return cast(_T, self._summaries[measure])

    def hashes(self, columns: Sequence[int]) -> Hashes:
        """A hash of each row, over some of its columns."""
        return self.measure(RowHashes(tuple(columns)))[0][0]

    def distinct(self, columns: Sequence[int]) -> int:
        """The number of rows that differ in these columns."""
        if (name := tuple(columns)) not in self._distinct:
            self._distinct[name] = joins.count_distinct(self.hashes(columns))
        return self._distinct[name]

    @property
    def cells_a_row(self) -> int:
        """About how many cells a row takes in memory, at most."""
        sparse = self._met_sparse_rows and not self._in_frames
        return self.width // ONE_IN if sparse else self.width

    def fits(self, rows: int) -> bool:
        return not self.bulk or rows * self.cells_a_row <= MAX_HELD_CELLS

    def hold(self, rows: Indexes) -> None:
        """Keep these rows in memory, so that asking for any of them costs no further pass."""
        if not self._holds(rows):
            wanted = joins.distinct(rows)
            self._held = self._joined(list(self._passing(wanted)))
            self._held_rows = wanted

    def take(self, rows: Indexes) -> Cells:
        self.hold(rows)
        return self._held.take(np.searchsorted(self._held_rows, rows))

    def fetch(self, rows: Indexes, size: int | None = None) -> Iterator[Cells]:
        """These rows in the order given, `size` at a time."""
        size = size or chunk_size(self)
        if len(rows) <= size or self._holds(rows):
            for start in range(0, len(rows), size):
                yield self.take(rows[start : start + size])
        elif np.all(rows[1:] > rows[:-1]):
            yield from chunks.of_size(self._passing(rows), size)
        else:
            order = np.argsort(rows).astype(np.int32)
            yield from chunks.reordered(self._passing(rows[order]), order, size)

    def _passing(self, ascending: Indexes) -> Iterator[Cells]:
        if self.count and isinstance(self.table.read, Picker):
            picked = self._bounded(self.table.read.pick(ascending))
            yield from (self._respelled(self._cells(batch)) for batch in picked)
            return
        start = 0
        for cells in self.batches():
            edges = np.array([start, start + len(cells)], ascending.dtype)
            low, high = np.searchsorted(ascending, edges)
            if high > low:
                yield cells.take(ascending[low:high] - start)
            start += len(cells)
            if high == len(ascending):
                return

    def _holds(self, rows: Indexes) -> bool:
        held = self._held_rows
        if not self.bulk or not len(rows):
            return True
        return len(rows) <= len(held) and bool(joins.among_sorted(rows, held).all())

    def _read(self) -> Iterator[Cells]:
        count = ragged = 0
        header, first = len(self.table.columns), list[Cells]()
        for batch in self._bounded(self.table.read()):
            cells = self._cells(batch)
            if isinstance(batch, Sequence):
                ragged += len(batch) - countOf(map(len, batch), header)
            elif batch.width != header:
                ragged += len(batch)
            count += len(cells)
            self.width = max(self.width, cells.width)
            cells = self._respelled(cells)
            if self._head is None:
                first.append(cells.first(_HEAD))
                self._head = self._joined(first).first(_HEAD) if count >= _HEAD else None
            yield cells
        self.count, self.ragged = count, ragged
        if self._head is None:
            self._head = self._joined(first)

    def _bounded(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        """A data frame pads each row to the widest, so sparse rows go into it a few at a time."""
        return chain.from_iterable(map(self._pieces, batches, repeat(self.width)))

    def _pieces(self, batch: Batch, width: int) -> Iterator[Batch]:
        widest = max(map(len, batch), default=0) if isinstance(batch, Sequence) else 0
        sparse = _is_sparse(batch, padded := max(width, widest))
        self._met_sparse_rows |= sparse
        if sparse and self._in_frames and len(batch) > 1 + MAX_HELD_CELLS // padded:
            yield from self._pieces(batch[: len(batch) // 2], width)
            yield from self._pieces(batch[len(batch) // 2 :], width)
        else:
            yield batch

    def _respelled(self, cells: Cells) -> Cells:
        return cells.respelled(self.respellings) if self.respellings else cells

    def _cells(self, batch: Batch) -> Cells:
        if not self._in_frames:
            return ListCells.of(batch if isinstance(batch, Sequence) else batch.rows())
        from binoc_vcs.tables.read.frames import FrameCells

        return FrameCells.of(ListCells.of(batch) if isinstance(batch, Sequence) else batch)

    def _joined(self, parts: Sequence[Cells]) -> Cells:
        return parts[0].followed_by(parts[1:]) if parts else self._cells([])


def _is_sparse(batch: Batch, width: int) -> bool:
    if isinstance(batch, Sequence):
        return are_sparse(batch, width)
    return is_sparse(len(batch) * batch.width, len(batch) * width)


def chunk_size(*sides: Rows) -> int:
    return max(1, MAX_HELD_CELLS // max(1, *(side.cells_a_row for side in sides)))


def both(sides: Sequence[Rows], work: Callable[[int], _T]) -> tuple[_T, _T]:
    """Do something for side 0 and side 1: at once if they are large."""
    if not sides[0].bulk:
        return work(0), work(1)
    return at_once(lambda: work(0), lambda: work(1))


def aligned(sides: Sequence[Rows], rows: Sequence[Indexes]) -> Iterator[tuple[slice, Cells, Cells]]:
    """Paired rows side by side, in chunks, each with its place among the pairs."""
    size = chunk_size(*sides)
    streams = [side.fetch(wanted, size) for side, wanted in zip(sides, rows, strict=True)]
    for start in range(0, len(rows[0]), size):
        yield slice(start, start + size), *both(sides, lambda n: next(streams[n]))
