"""Read again some rows of a table that has been explained: to hash them, or to tell of them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from binoc_vcs.rules.shards import reading
from binoc_vcs.rules.table import aligning, story
from binoc_vcs.rules.table.examples import Examples
from binoc_vcs.rules.table.findings import ChangedRows
from binoc_vcs.sdk import Block, Context, Explanation, Node, Pair
from binoc_vcs.sdk.data import TABLE, Table
from binoc_vcs.sdk.data.semantics import settings_in
from binoc_vcs.tables.align.alignment import Alignment, Basis
from binoc_vcs.tables.analyse.facts import summarise
from binoc_vcs.tables.read.cells import Hashes, Indexes, Pairs
from binoc_vcs.tables.read.rows import RowHashes, Rows
from binoc_vcs.tables.read.sides import Sides

NO_ROWS = np.empty(0, np.int64)


@dataclass(eq=False)
class ExplainedTable:
    pair: Pair
    explanation: Explanation
    context: Context

    @property
    def changed(self) -> ChangedRows:
        found: ChangedRows = self.explanation.findings
        return found

    def table(self, side: int) -> Table | None:
        if reading.is_sharded(self.pair):
            return self._shards[side]
        node: Node | None = (self.pair.left, self.pair.right)[side]
        artifact = node and self.context.artifact(node, TABLE)
        return artifact.value if artifact else None

    @property
    def has_header_in_doubt(self) -> bool:
        return any(table and table.header_in_doubt for table in map(self.table, (0, 1)))

    def hashes(
        self, side: int, numbers: Indexes, columns: Sequence[Sequence[str]], *, bulk: bool
    ) -> list[Hashes]:
        """A hash of each of some rows, for each of some lists of columns.

        Hashes that were taken in `bulk` can be compared only with others that were.
        """
        found = [np.empty(len(numbers), np.uint64) for _ in columns]
        if len(numbers) and (table := self.table(side)):
            order, done = np.argsort(numbers), 0
            for cells in Rows(table, bulk=bulk).fetch(numbers[order]):
                for hashes, names in zip(found, columns, strict=True):
                    hashes[order[done : done + len(cells)]] = cells.select(
                        _places(table, names)
                    ).hashes()
                done += len(cells)
        return found

    def story_of(self, rows: Pairs) -> Explanation | None:
        """The table's story, had it lost and gained just these rows and seen no other change."""
        old, new = self.table(0), self.table(1)
        with aligning.supposing(self.pair, old, new, self.context, self._narrowed(rows)[1]):
            return story.explain(self.pair, old, new, self.context)

    def examples(self, side: int, numbers: Indexes) -> Block | None:
        """Some of these rows, named as the table's story names rows. None if values are secret."""
        if not self.context.shows_values(self.pair):
            return None
        sides, alignment = self._narrowed((NO_ROWS, numbers) if side else (numbers, NO_ROWS))
        label = settings_in(self.context.dataset(), self.pair.node).label
        return Examples(summarise(*sides, alignment), label).blocks()[0]

    def release(self) -> None:
        vars(self).pop("_shards", None)
        for node in self.pair.nodes:
            node.item.release()

    def _narrowed(self, rows: Pairs) -> tuple[Sides, Alignment]:
        sides, whole = aligning.aligned(self.pair, self.table(0), self.table(1), self.context)
        given = {field.name: getattr(whole, field.name) for field in fields(whole)}
        given["basis"] = np.minimum(whole.basis, np.uint8(Basis.IDENTICAL))
        return sides, _Narrowed(**given, rows=rows)

    @cached_property
    def _shards(self) -> tuple[Table | None, Table | None]:
        return reading.read(self.pair, self.context).tables


@dataclass(frozen=True, eq=False, kw_only=True)
class _Narrowed(Alignment):
    """An alignment in which only some rows count as removed or added."""

    rows: Pairs

    @cached_property
    def unpaired(self) -> Pairs:
        return self.rows


def every_hash(table: Table, columns: Sequence[Sequence[str]], *, bulk: bool) -> list[Hashes]:
    """A hash of each row of a table for each of some lists of columns, taken in one pass."""
    measures = (RowHashes(tuple(_places(table, names))) for names in columns)
    return [hashes for [hashes] in Rows(table, bulk=bulk).measure(*measures)]


def _places(table: Table, columns: Sequence[str]) -> list[int]:
    """A name that the header lacks is that of a surplus cell, which stands beyond it."""
    places = {name: place for place, name in enumerate(table.columns)}
    return [places.get(name, len(places)) for name in columns]
