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
_PROBES = 4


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
    """Each table with the smaller ones that share one of their first few row hashes with it."""
    import numpy as np

    from binoc_vcs.tables import joins

    holders: dict[int, list[int]] = {}
    for number, piece in enumerate(pieces):
        for probe in rows[piece][:_PROBES].tolist():
            holders.setdefault(probe, []).append(number)
    probes = np.sort(np.array(list(holders), np.uint64))
    for whole in wholes:
        found = joins.distinct(rows[whole][joins.among_sorted(rows[whole], probes)]).tolist()
        near = (pieces[n] for n in sorted({n for probe in found for n in holders[probe]}))
        parts = [piece for piece in near if len(rows[piece]) < len(rows[whole])]
        # Far more rows than the whole has: these are its look-alikes, and could be thousands.
        if sum(len(rows[part]) for part in parts) <= 4 * len(rows[whole]):
            yield whole, parts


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
        return np.sort(rows.scan(lambda cells: [cells.select(order).hashes()])[0])

    hashes = or_none(scan)
    return np.empty(0, np.uint64) if hashes is None else hashes
