"""A table whose rows were dealt out exactly to several, or gathered exactly from several."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from binoc_vcs.rules.pair.reading import leaves, or_none, table_of
from binoc_vcs.sdk import Descriptor, Diagnostic, Link, Node, View, words
from binoc_vcs.sdk.data import Table

if TYPE_CHECKING:
    from binoc_vcs.tables.read.cells import Hashes

EVIDENCE = "binoc.pair.partition"
SPLIT = "tabular_split"
_LOOK_ALIKES = 4
"""Tables with this many times the rows of a whole only resemble it, and could be thousands."""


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
                yield from _links(sides[0], sides[1], rows, view)


def _links(
    old: Sequence[Node], new: Sequence[Node], rows: Mapping[Node, Hashes], view: View
) -> Iterator[Link]:
    for wholes, pieces in ((old, new), (new, old)):
        for whole, parts in _candidates(wholes, pieces, rows):
            parts = [part for part in parts if not view.link(part)]
            if view.link(whole) or len(parts) < 2:
                continue
            if not (exact := _exact(whole, parts, rows)):
                _remark(whole, parts, rows, view)
            elif wholes is old:
                tags = words.tags(SPLIT)
                for part in exact:
                    yield Link(whole, part, EVIDENCE, action=SPLIT, shared=True, tags=tags)
            else:
                first, *others = exact
                tags = words.tags("tabular_merge")
                yield Link(first, whole, EVIDENCE, action="move", merged=tuple(others), tags=tags)


def _candidates(
    wholes: Sequence[Node], pieces: Sequence[Node], rows: Mapping[Node, Hashes]
) -> Iterator[tuple[Node, list[Node]]]:
    """Each table with the smaller ones that share a row with it."""
    import numpy as np

    from binoc_vcs.tables import joins

    sizes = np.array([len(rows[piece]) for piece in pieces])
    every, order = joins.in_order(np.concatenate([rows[piece] for piece in pieces]))
    holders = np.repeat(np.arange(len(pieces), dtype=np.int32), sizes)[order]
    for whole in wholes:
        ours, most = joins.distinct(rows[whole]), _LOOK_ALIKES * len(rows[whole])
        starts = np.searchsorted(every, ours)
        counts = np.searchsorted(every, ours, side="right") - starts
        if counts.sum() <= most:
            places = np.repeat(starts, counts) + joins.ranks(np.repeat(ours, counts))
            parts = [n for n in joins.distinct(holders[places]) if sizes[n] < len(rows[whole])]
            if sizes[parts].sum() <= most:
                yield whole, [pieces[n] for n in parts]


def _exact(whole: Node, parts: Sequence[Node], rows: Mapping[Node, Hashes]) -> list[Node]:
    """The parts that together hold just the rows of the whole, if there are such."""
    import numpy as np

    from binoc_vcs.tables import joins

    within = [part for part in parts if joins.among_sorted(rows[part], rows[whole]).all()]
    held = np.sort(np.concatenate([rows[whole][:0], *(rows[part] for part in within)]))
    return within if np.array_equal(held, rows[whole]) else []


def _remark(whole: Node, parts: Sequence[Node], rows: Mapping[Node, Hashes], view: View) -> None:
    """A split with edits is no claim, but must not read as a loss of all rows."""
    import numpy as np

    from binoc_vcs.tables import joins

    shared = [rows[part][joins.among_sorted(rows[part], rows[whole])] for part in parts]
    kept, total = int(joins.among(rows[whole], np.concatenate(shared)).sum()), len(rows[whole])
    if max(map(len, shared)) < 0.75 * total <= kept:
        where = words.series(part.path for part in parts)
        verb = "are now in" if whole.side == "from" else "were in"
        message = f"{kept:,} of the {total:,} rows of {whole.path} {verb} {where}"
        view.report(Diagnostic("suggestion", "binoc.inexact_partition", message), [whole], ())


def _row_hashes(table: Table, *, bulk: bool) -> Hashes:
    """Sorted, and the same whatever the order of the columns."""
    import numpy as np

    from binoc_vcs.tables.read.rows import Rows

    def scan() -> Hashes:
        rows = Rows(table, bulk=bulk)
        order = sorted(range(rows.width), key=rows.names.__getitem__)
        return np.sort(rows.hashes(order))

    hashes = or_none(scan)
    return np.empty(0, np.uint64) if hashes is None else hashes
