"""Read several shards as one table. Partition keys become its first columns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, chain
from typing import TYPE_CHECKING, Any

from binoc_vcs.frozen import frozen
from binoc_vcs.rules.shards import headers
from binoc_vcs.rules.shards.sets import Shard, is_large
from binoc_vcs.sdk import Context
from binoc_vcs.sdk.data import Table
from binoc_vcs.sdk.data.artifacts import Batch, Cell, Picker, Zoned
from binoc_vcs.sdk.data.blanks import with_blanks

if TYPE_CHECKING:
    from numpy.typing import NDArray

_VARIES = "(differs between shards)"


@frozen
class Joined:
    table: Table
    shards: Sequence[Shard]
    tables: Sequence[Table]
    """Of each shard, with its own columns."""
    counts: list[int]
    """The rows of each shard, which a pass over the table fills in."""

    @property
    def starts(self) -> list[int]:
        """The number of each shard's first row, and last the number of rows."""
        return list(accumulate(self.counts, initial=0))


def join(shards: Sequence[Shard], context: Context, sample: Shard | None = None) -> Joined:
    """A `sample` of the shards that are left out gives its columns, and none of its rows."""
    known = [*([sample] if sample else []), *shards]
    every = headers.reconciled([with_blanks(shard.table(context)) for shard in known])
    tables, described = every[bool(sample) :], [table for table in every if table.columns] or every
    own = list(dict.fromkeys(chain(headers.usual(described), *(t.columns for t in described))))
    keys = list(dict.fromkeys(k for shard in known for k, _ in shard.keys if k not in own))
    columns, counts = [*keys, *own], list[int]()
    pieces = [_Piece.of(shard, table, columns) for shard, table in zip(shards, tables, strict=True)]
    read = [table for table in tables if table.columns] or described
    form = _agreed(table.form for table in read)
    table = Table(
        columns=columns,
        read=_Reader(pieces, counts),
        format=_commonest(table.format for table in read),
        large=any(table.large for table in tables) or is_large(shards),
        key=_commonest(tuple(table.key) for table in described),
        types={
            name: _commonest(kinds)
            for name in own
            if (kinds := [table.types[name] for table in described if name in table.types])
        },
        form={aspect: value for aspect, value in form.items() if value != _VARIES},
        about=_agreed(table.about for table in read),
        about_columns={
            name: _agreed(t.about_columns[name] for t in read if name in t.about_columns)
            for name in own
        },
        ordered_columns=all(table.ordered_columns for table in described),
        guesses=list(dict.fromkeys(guess for table in tables for guess in table.guesses)),
        header_in_doubt=headers.in_doubt(described),
    )
    return Joined(table, shards, tables, counts)


def _commonest(values: Iterable[Any]) -> Any:
    return Counter(values).most_common(1)[0][0]


def _agreed(descriptions: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """What each shard says of itself, as one description."""
    every = list(descriptions)
    merged = {name: value for description in every for name, value in description.items()}
    return {
        name: value if all(each.get(name) == value for each in every) else _VARIES
        for name, value in merged.items()
    }


@frozen
class _Piece:
    """One shard's rows, under the columns of the whole table."""

    table: Table
    sources: Sequence[int | Cell]
    """For each column of the whole, its place in the shard, or else the cell that fills it."""

    @classmethod
    def of(cls, shard: Shard, table: Table, columns: Sequence[str]) -> _Piece:
        places = {name: place for place, name in enumerate(table.columns)}
        known: dict[str, int | Cell] = {**dict(shard.keys), **places}
        return cls(table, [known.get(name) for name in columns])

    def batches(self) -> Iterator[Batch]:
        return map(self._conformed, self.table.read())

    def pick(self, ascending: NDArray[Any]) -> Iterator[Batch]:
        if isinstance(self.table.read, Picker):
            yield from map(self._conformed, self.table.read.pick(ascending))
            return
        start = 0
        for batch in self.table.read():
            low, high = ascending.searchsorted([start, start + len(batch)])
            if high > low:
                rows = ascending[low:high] - start
                listed = isinstance(batch, Sequence)
                yield self._conformed([batch[n] for n in rows] if listed else batch[rows])
            start += len(batch)

    def _conformed(self, batch: Batch) -> Batch:
        width = len(self.table.columns)
        fixed = self.sources[: len(self.sources) - width]
        in_order = list(self.sources[len(fixed) :]) == list(range(width))
        if in_order and not fixed:
            return batch
        if isinstance(batch, Sequence):
            if in_order:  # a short row stays short
                return [[*fixed, *row] for row in batch]  # type: ignore[list-item]
            return [[*(_cell(row, s) for s in self.sources), *row[width:]] for row in batch]
        import polars as pl

        def column(source: int | Cell) -> pl.Series:
            if isinstance(source, int) and source < batch.width:
                return batch.to_series(source)
            cell = None if isinstance(source, int) else source
            return pl.repeat(cell, len(batch), dtype=pl.String, eager=True)

        sources = [*self.sources, *range(width, batch.width)]
        return pl.DataFrame({str(n): column(source) for n, source in enumerate(sources)})


def _cell(row: Sequence[Cell], source: int | Cell) -> Cell:
    if not isinstance(source, int):
        return source
    return row[source] if source < len(row) else None


@frozen
class _Reader:
    """Implements `Picker`, which skips the shards that hold no wanted row, and `Zoned`."""

    pieces: Sequence[_Piece]
    counts: list[int]

    def __call__(self) -> Iterator[Batch]:
        counts = []
        for piece in self.pieces:
            counts.append(0)
            for batch in filter(len, piece.batches()):
                counts[-1] += len(batch)
                yield batch
        self.counts[:] = counts

    def pick(self, ascending: NDArray[Any]) -> Iterator[Batch]:
        starts = list(accumulate(self.counts, initial=0))
        edges = ascending.searchsorted(starts)
        for n, piece in enumerate(self.pieces):
            if edges[n + 1] > edges[n]:
                yield from piece.pick(ascending[edges[n] : edges[n + 1]] - starts[n])

    @property
    def zones(self) -> Mapping[str, str]:
        readers: list[object] = [piece.table.read for piece in self.pieces]
        return {c: z for read in readers if isinstance(read, Zoned) for c, z in read.zones.items()}

    def in_utc(self) -> _Reader:
        def moved(table: Table) -> Table:
            if isinstance(table.read, Zoned):
                return replace(table, read=table.read.in_utc())
            return table

        return replace(self, pieces=[replace(p, table=moved(p.table)) for p in self.pieces])
