"""A table whose rows were dealt out exactly to several, or gathered exactly from several."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from binoc_vcs.rules.pair.reading import leaves, or_none, table_of
from binoc_vcs.sdk import Descriptor, Link, Node, View, words
from binoc_vcs.sdk.data import Table

if TYPE_CHECKING:
    from binoc_vcs.tables.cells import Hashes

EVIDENCE = "binoc.pair.partition"
SPLIT = "tabular_split"


class Partition:
    descriptor = Descriptor(name=EVIDENCE, emits=(EVIDENCE,), waits=True)

    def pair(self, view: View) -> Iterator[Link]:
        old, new = ([], []) if view.turn else leaves(view)
        if len(old) + len(new) < 3:
            return
        families: dict[frozenset[str], dict[Node, Table]] = {}
        for node in (*old, *new):
            if (table := table_of(node, view)) and table.columns:
                families.setdefault(frozenset(table.columns), {})[node] = table
        for tables in families.values():
            sides = [[node for node in tables if node.side == side] for side in ("from", "to")]
            if all(sides) and len(tables) > 2:
                bulk = any(table.large for table in tables.values())
                rows = {node: _row_hashes(table, bulk=bulk) for node, table in tables.items()}
                yield from _links(sides[0], sides[1], rows)


def _links(old: Sequence[Node], new: Sequence[Node], rows: Mapping[Node, Hashes]) -> Iterator[Link]:
    used: set[Node] = set()
    for whole, parts in _partitions(old, new, rows, used):
        for part in parts:
            yield Link(whole, part, EVIDENCE, action=SPLIT, shared=True, tags=words.tags(SPLIT))
    for whole, parts in _partitions(new, old, rows, used):
        tags = words.tags("tabular_merge")
        yield Link(parts[0], whole, EVIDENCE, action="move", merged=tuple(parts[1:]), tags=tags)


def _partitions(
    wholes: Sequence[Node], pieces: Sequence[Node], rows: Mapping[Node, Hashes], used: set[Node]
) -> Iterator[tuple[Node, list[Node]]]:
    import numpy as np

    from binoc_vcs.tables import joins

    by_first_row: dict[int, list[Node]] = {}
    for piece in pieces:
        if len(rows[piece]):
            by_first_row.setdefault(int(rows[piece][0]), []).append(piece)
    firsts = np.array(list(by_first_row), np.uint64)
    order = {piece: n for n, piece in enumerate(pieces)}
    for whole in wholes:
        starts = joins.distinct(rows[whole][joins.among(rows[whole], firsts)]).tolist()
        size = len(rows[whole])
        near = [p for start in starts for p in by_first_row[start] if len(rows[p]) < size]
        if len(near) < 2 or whole in used:
            continue
        parts = [p for p in near if p not in used and joins.among(rows[p], rows[whole]).all()]
        held = [rows[part] for part in parts]
        if len(parts) > 1 and np.array_equal(np.sort(np.concatenate(held)), rows[whole]):
            used.update([whole, *parts])
            yield whole, sorted(parts, key=order.__getitem__)


def _row_hashes(table: Table, *, bulk: bool) -> Hashes:
    """Sorted, and the same whatever the order of the columns."""
    import numpy as np

    from binoc_vcs.tables.rows import Rows

    def scan() -> Hashes:
        rows = Rows(table, bulk=bulk)
        order = sorted(range(rows.width), key=rows.names.__getitem__)
        return np.sort(rows.scan(lambda cells: [cells.select(order).hashes()])[0])

    hashes = or_none(scan)
    return np.empty(0, np.uint64) if hashes is None else hashes
