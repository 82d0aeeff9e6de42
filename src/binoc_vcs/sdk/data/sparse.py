"""Rows and columns in which most cells are missing, held without those."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from binoc_vcs.sdk.data.artifacts import Cell

_FEW_CELLS = 100_000
"""Up to this many cells, the missing ones cost too little to matter."""
ONE_IN = 16
"""A cell that is held with its place costs about as much as so many that are held in a list."""


class Sparse(Sequence[Cell]):
    """A row or a column, as its cells by place. Every other place has a missing cell."""

    __slots__ = ("cells", "length")

    def __init__(self, cells: dict[int, str], length: int) -> None:
        self.cells = cells
        self.length = length

    def __len__(self) -> int:
        return self.length

    def __iter__(self) -> Iterator[Cell]:
        return map(self.cells.get, range(self.length))

    def __getitem__(self, index: Any) -> Any:
        places = range(self.length)[index]
        if isinstance(places, int):
            return self.cells.get(places)
        kept = {places.index(n): cell for n, cell in self.cells.items() if n in places}
        return Sparse(kept, len(places))


def existing(cells: Sequence[Cell]) -> Iterable[tuple[int, str]]:
    """The cells that are not missing, each with its place."""
    if isinstance(cells, Sparse):
        return cells.cells.items()
    return ((place, cell) for place, cell in enumerate(cells) if cell is not None)


def is_sparse(held: int, spanned: int) -> bool:
    """Whether so many cells are few for a table that spans so many."""
    return spanned > max(_FEW_CELLS, ONE_IN * held)


def are_sparse(rows: Sequence[Sequence[Cell]], width: int) -> bool:
    """Whether padding some rows to a width would cost far more than they do."""
    if width <= ONE_IN:
        return False
    held = sum(len(row.cells if type(row) is Sparse else row) for row in rows)
    return is_sparse(held, len(rows) * width)
