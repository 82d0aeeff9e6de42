"""Tables that leave their blank cells out to save memory, such as a sheet that is mostly empty."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from binoc_vcs.sdk.data.artifacts import Batch, Cell, Table

_BATCH_CELLS = 200_000


class WithoutBlanks(Table):
    """A missing cell stands for an empty one. Only compare it with another such table."""


def without_blanks(table: Table) -> Table:
    if isinstance(table, WithoutBlanks):
        return table
    return _respelled(table, WithoutBlanks, lambda cell: cell or None)


def with_blanks(table: Table) -> Table:
    if not isinstance(table, WithoutBlanks):
        return table
    return _respelled(table, Table, lambda cell: cell or "")


def _respelled(table: Table, kind: type[Table], spell: Callable[[Cell], Cell]) -> Table:
    def read() -> Iterator[Batch]:
        for batch in table.read():
            rows = batch if isinstance(batch, Sequence) else batch.rows()
            size = 1 + _BATCH_CELLS // max(1, len(table.columns))
            for start in range(0, len(rows), size):
                yield [list(map(spell, row)) for row in rows[start : start + size]]

    return kind(**vars(replace(table, read=read)))
