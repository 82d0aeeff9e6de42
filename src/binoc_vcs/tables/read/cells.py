"""A batch of rows, and the few bulk operations on it. This is the small implementation."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import chain, zip_longest
from operator import ne
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from binoc_vcs.sdk.data.artifacts import Cell
from binoc_vcs.sdk.data.sparse import Sparse, are_sparse, existing
from binoc_vcs.tables.read.values import is_blank, loose_hashes

Hashes = NDArray[np.uint64]
Indexes = NDArray[np.signedinteger[Any]]
Mask = NDArray[np.bool_]
Pairs = tuple[Indexes, Indexes]
"""Old rows, and in step with them the new rows that they go with."""
Scores = NDArray[np.floating[Any]]
Grid = NDArray[np.uint32]
"""The loose hashes of some rows, with a column for each of theirs."""
WIDE = 256
"""In a table of so many columns, it pays to pass over the cells that are missing."""


class Respelling(NamedTuple):
    """A missing cell becomes empty, and one that `pattern` finds goes through `function`."""

    pattern: str
    function: Callable[[str], str]

    def apply(self, cell: Cell) -> str:
        return self.function(cell) if cell and re.search(self.pattern, cell) else cell or ""


class Cells(Protocol):
    """Hashes agree only within one implementation and one process. Never store them."""

    @property
    def width(self) -> int: ...

    def __len__(self) -> int: ...

    def take(self, rows: Indexes) -> Self: ...

    def first(self, count: int) -> Self: ...

    def select(self, columns: Sequence[int]) -> Self:
        """A column beyond the width is all missing."""

    def followed_by(self, others: Sequence[Self]) -> Self: ...

    def replaced(self, columns: Mapping[int, Sequence[Cell]]) -> Self: ...

    def respelled(self, respellings: Mapping[int, Respelling]) -> Self: ...

    def column(self, column: int) -> Sequence[Cell]: ...

    def rows(self) -> Sequence[Sequence[Cell]]: ...

    def tally(self, column: int) -> Mapping[Cell, int]:
        """How often each cell of a column occurs. Do not rely on the order."""

    def hashes(self) -> Hashes:
        """One per row."""

    def loose_hashes(self) -> Grid:
        """One per cell, as `values.loose_hashes` reads it. A blank cell gives 0."""

    def blanks(self) -> NDArray[np.bool_]:
        """One per cell."""

    def beyond_ascii(self) -> Mask:
        """Per row, whether any cell has a character that is not ASCII."""

    def equal(self, column: int, cell: str) -> Mask:
        """Per row, whether a column holds this cell."""

    def contains(self, pattern: str) -> Mask:
        """Per row, whether a regular expression is found in any cell."""

    def columns_with(self, pattern: str) -> set[int]:
        """The columns in which a regular expression is found, and perhaps a few more."""

    def differences(self, other: Self) -> dict[int, Indexes]:
        """Per column that differs, the rows where it does."""

    def plain_numbers(self, column: int) -> NDArray[np.float64]:
        """A shortcut: NaN wherever a cell is left to be read one by one."""

    def floats(self, column: int) -> NDArray[np.float64]:
        """The same shortcut where codes and long numbers may be read as `float` reads them."""


class ListCells:
    """Where few of the cells exist, the columns are `Sparse`. That changes no result."""

    def __init__(self, columns: Sequence[Sequence[Cell]], length: int) -> None:
        self.columns = columns
        self.length = length

    @classmethod
    def of(cls, rows: Sequence[Sequence[Cell]]) -> ListCells:
        width = max(map(len, rows), default=0)
        if not are_sparse(rows, width):
            return cls(list(zip_longest(*rows)), len(rows))
        columns = [Sparse({}, len(rows)) for _ in range(width)]
        for number, row in enumerate(rows):
            for place, cell in existing(row):
                columns[place].cells[number] = cell
        return cls(columns, len(rows))

    @property
    def width(self) -> int:
        return len(self.columns)

    def __len__(self) -> int:
        return self.length

    def take(self, rows: Indexes) -> ListCells:
        wanted = rows.tolist()
        if len(wanted) == self.length and wanted == list(range(self.length)):
            return self  # as when a small table is sampled
        places: dict[int, list[int]] = {}
        missing = Sparse({}, len(wanted))

        def taken(column: Sequence[Cell]) -> Sequence[Cell]:
            if type(column) is not Sparse:
                return [column[n] for n in wanted]
            if len(column.cells) >= len(wanted) > 0:
                return list(map(column.cells.get, wanted))
            for place, row in () if places else enumerate(wanted):
                places.setdefault(row, []).append(place)
            if places.keys().isdisjoint(column.cells):
                return missing
            cells = {n: cell for row, cell in existing(column) for n in places.get(row, ())}
            return Sparse(cells, len(wanted))

        return ListCells(list(map(taken, self.columns)), len(wanted))

    def first(self, count: int) -> ListCells:
        return ListCells([column[:count] for column in self.columns], min(count, self.length))

    def select(self, columns: Sequence[int]) -> ListCells:
        return ListCells([self.column(column) for column in columns], self.length)

    def followed_by(self, others: Sequence[ListCells]) -> ListCells:
        if not others:
            return self
        parts = [self, *others]
        width = max(part.width for part in parts)
        columns = [_joined([part.column(n) for part in parts]) for n in range(width)]
        return ListCells(columns, sum(map(len, parts)))

    def replaced(self, columns: Mapping[int, Sequence[Cell]]) -> ListCells:
        return ListCells([columns.get(n, old) for n, old in enumerate(self.columns)], self.length)

    def respelled(self, respellings: Mapping[int, Respelling]) -> ListCells:
        columns = [
            list(map(respellings[n].apply, column)) if n in respellings else column
            for n, column in enumerate(self.columns)
        ]
        return ListCells(columns, self.length)

    def column(self, column: int) -> Sequence[Cell]:
        return self.columns[column] if column < self.width else Sparse({}, self.length)

    def rows(self) -> Sequence[Sequence[Cell]]:
        return list(zip(*self.columns, strict=True)) or [()] * self.length

    def tally(self, column: int) -> Mapping[Cell, int]:
        return Counter(self.column(column))

    def hashes(self) -> Hashes:
        return self._per_row(hash, np.int64, with_places=True).view(np.uint64)

    def loose_hashes(self) -> Grid:
        return self._per_cell(loose_hashes, np.uint32)

    def blanks(self) -> NDArray[np.bool_]:
        return self._per_cell(partial(map, is_blank), np.bool_)

    def beyond_ascii(self) -> Mask:
        return self._per_row(lambda row: not "".join(filter(None, row)).isascii(), np.bool_)

    def equal(self, column: int, cell: str) -> Mask:
        return np.fromiter((own == cell for own in self.column(column)), np.bool_, self.length)

    def columns_with(self, pattern: str) -> set[int]:
        search = re.compile(pattern, re.MULTILINE).search
        cells = (c.cells.values() if type(c) is Sparse else c for c in self.columns)
        return {n for n, column in enumerate(cells) if search("\n".join(filter(None, column)))}

    def contains(self, pattern: str) -> Mask:
        search = re.compile(pattern).search
        return self._per_row(lambda row: bool(search("\n".join(filter(None, row)))), np.bool_)

    def differences(self, other: ListCells) -> dict[int, Indexes]:
        return {
            n: np.flatnonzero(list(map(ne, ours, theirs)))
            for n, (ours, theirs) in enumerate(zip(self.columns, other.columns, strict=True))
            if list(ours) != list(theirs)
        }

    def plain_numbers(self, column: int) -> NDArray[np.float64]:
        return np.full(self.length, np.nan)

    floats = plain_numbers

    def _per_cell(
        self, read: Callable[[Iterable[Cell]], Iterable[Any]], kind: type
    ) -> NDArray[Any]:
        if Sparse not in map(type, self.columns):
            cells = chain.from_iterable(map(read, self.columns))
            return np.fromiter(cells, kind).reshape(self.width, self.length).T
        results: NDArray[Any] = np.full((self.width, self.length), next(iter(read([None]))), kind)
        for result, column in zip(results, self.columns, strict=True):
            if found := dict(existing(column)):
                result[list(found)] = list(read(found.values()))
        return results.T

    def _per_row(
        self, read: Callable[[tuple[Any, ...]], Any], kind: type, *, with_places: bool = False
    ) -> NDArray[Any]:
        """A wide table's rows are read without their missing cells, but may say where each is."""
        rows: dict[int, Any] = {}
        if self.width >= WIDE:
            blank: tuple[Cell, ...] = ()
            for place, column in enumerate(self.columns):
                for row, cell in existing(column):
                    rows.setdefault(row, []).extend((place, cell) if with_places else (cell,))
        elif all(type(column) is Sparse for column in self.columns):
            blank = (None,) * self.width
            for place, column in enumerate(self.columns):
                for row, cell in existing(column):
                    rows.setdefault(row, list(blank))[place] = cell
        else:
            return np.fromiter(map(read, zip(*self.columns, strict=True)), kind, self.length)
        results: NDArray[Any] = np.full(self.length, read(blank), kind)
        results[list(rows)] = [read(tuple(row)) for row in rows.values()]
        return results


def _joined(columns: Sequence[Sequence[Cell]]) -> Sequence[Cell]:
    if Sparse not in map(type, columns):
        return list(chain.from_iterable(columns))
    whole = Sparse({}, 0)
    for column in columns:
        whole.cells.update((whole.length + row, cell) for row, cell in existing(column))
        whole.length += len(column)
    return whole
