"""A table whose rows were dealt out to several, or gathered from several."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, product
from typing import TYPE_CHECKING

from binoc_vcs.rules.pair.reading import leaves, or_none, table_of
from binoc_vcs.rules.shards import headers
from binoc_vcs.rules.shards.sets import loose, set_node
from binoc_vcs.sdk import Descriptor, Link, Node, View, words
from binoc_vcs.sdk.data import Table

if TYPE_CHECKING:
    from binoc_vcs.tables.read.cells import Hashes

EVIDENCE = "binoc.pair.partition"
EDITED = "binoc.pair.partition_with_edits"
SPLIT = "tabular_split"
_LOOK_ALIKES = 4
"""Tables with this many times the rows of a whole only resemble it, and could be thousands."""
_MOST = 0.5
"""With edits, this share of the whole's rows and of each part's must be in the other unchanged."""
_REPEATS = 1.1
"""Parts that hold the whole's rows this many times over are excerpts, and no split."""
_MAX_HEADER_PAIRS = 20
"""So many pairs of an old header and another new one are tried. Each takes a pass over the rows."""

Family = dict[Node, Table]


class Partition:
    descriptor = Descriptor(name=EVIDENCE, emits=(EVIDENCE, EDITED), waits=True)

    def pair(self, view: View) -> Iterator[Link]:
        old, new = ([], []) if view.turn else leaves(view)
        if len(old) + len(new) < 3:
            return
        for before, after, columns in _families(old, new, view):
            tables = {n: table for n, table in (before | after).items() if not view.link(n)}
            sides = [[node for node in family if node in tables] for family in (before, after)]
            if all(sides) and len(tables) > 2:
                bulk = any(table.large for table in tables.values())
                rows = {n: _row_hashes(table, columns, bulk=bulk) for n, table in tables.items()}
                alike = all(len(table.columns) == len(columns) for table in tables.values())
                yield from _links(sides[0], sides[1], rows, view, same_columns=alike)


def _families(
    old: Sequence[Node], new: Sequence[Node], view: View
) -> Iterator[tuple[Family, Family, list[str]]]:
    """The old and the new tables that have the same columns, and then those that share most."""
    sides: tuple[dict[frozenset[str], Family], ...] = {}, {}
    for families, nodes in zip(sides, (old, new), strict=True):
        for node in nodes:
            if not node.like and (table := table_of(node, view)) and table.columns:
                families.setdefault(frozenset(table.columns), {})[node] = table
    before, after = sides
    near = (
        (a, b)
        for a, b in product(before, after)
        if a != b and len(before[a]) + len(after[b]) > 2 and 1 in (len(before[a]), len(after[b]))
        if headers.overlap(list(a), list(b))
    )
    for a, b in (*((a, a) for a in before if a in after), *islice(near, _MAX_HEADER_PAIRS)):
        yield before[a], after[b], sorted(a & b)


def _links(
    old: Sequence[Node],
    new: Sequence[Node],
    rows: Mapping[Node, Hashes],
    view: View,
    *,
    same_columns: bool,
) -> Iterator[Link]:
    for wholes, pieces in ((old, new), (new, old)):
        candidates = list(_candidates(wholes, pieces, rows))
        claimants = Counter(part for _, parts in candidates if len(parts) > 1 for part in parts)
        for whole, parts in candidates:
            parts = [part for part in parts if not view.link(part)]
            if view.link(whole) or len(parts) < 2:
                continue
            if same_columns and (exact := _exact(whole, parts, rows)):
                yield from _linked(whole, exact, EVIDENCE, view)
                continue
            near = _with_edits(whole, parts, rows)
            # Rows that were dealt out anew among many files come from no one of them.
            if near and all(claimants[part] == 1 for part in near):
                yield from _linked(whole, near, EDITED, view)


def _linked(whole: Node, parts: Sequence[Node], evidence: str, view: View) -> Iterator[Link]:
    if whole.side == "to":
        first, *others = parts
        tags = words.tags("tabular_merge")
        yield Link(first, whole, evidence, action="move", merged=tuple(others), tags=tags)
        return
    tags = words.tags(SPLIT)
    for part in parts:
        yield Link(whole, part, evidence, action=SPLIT, shared=True, tags=tags)
    if evidence == EDITED:  # the edits are told once, under the path of the whole
        together = set_node(whole.path, loose(parts))
        view.gather(together, parts)
        yield Link(whole, together, evidence, action="modify", shared=True, tags=tags)


def _candidates(
    wholes: Sequence[Node], pieces: Sequence[Node], rows: Mapping[Node, Hashes]
) -> Iterator[tuple[Node, list[Node]]]:
    """Each table with the smaller ones that share a row with it."""
    import numpy as np

    from binoc_vcs.tables import joins

    sizes = np.array([len(rows[piece]) for piece in pieces])
    holders, smallest = joins.Holders([rows[piece] for piece in pieces]), sizes.min()
    for whole in (whole for whole in wholes if len(rows[whole]) > smallest):
        ours, most = joins.distinct(rows[whole]), _LOOK_ALIKES * len(rows[whole])
        starts, counts = holders.runs(ours)
        if counts.sum() <= most:
            places = np.repeat(starts, counts) + joins.ranks(np.repeat(ours, counts))
            sharing = joins.distinct(holders.numbers[places])
            parts = [n for n in sharing if sizes[n] < len(rows[whole])]
            if sizes[parts].sum() <= most:
                yield whole, [pieces[n] for n in parts]


def _exact(whole: Node, parts: Sequence[Node], rows: Mapping[Node, Hashes]) -> list[Node]:
    """The parts that together hold just the rows of the whole, if there are such."""
    import numpy as np

    from binoc_vcs.tables import joins

    within = [part for part in parts if joins.among_sorted(rows[part], rows[whole]).all()]
    held = np.sort(np.concatenate([rows[whole][:0], *(rows[part] for part in within)]))
    return within if np.array_equal(held, rows[whole]) else []


def _with_edits(whole: Node, parts: Sequence[Node], rows: Mapping[Node, Hashes]) -> list[Node]:
    """The parts that are mostly rows of the whole, if together they hold most of it, once."""
    import numpy as np

    from binoc_vcs.tables import joins

    shared = {part: rows[part][joins.among_sorted(rows[part], rows[whole])] for part in parts}
    within = [part for part in parts if len(shared[part]) >= _MOST * len(rows[part])]
    taken = np.concatenate([rows[whole][:0], *(shared[part] for part in within)])
    kept = int(joins.among(rows[whole], taken).sum())
    dealt_out = kept >= _MOST * len(rows[whole]) and len(taken) <= _REPEATS * kept
    return within if dealt_out and len(within) > 1 else []


def _row_hashes(table: Table, columns: Sequence[str], *, bulk: bool) -> Hashes:
    """Sorted, and the same whatever the order of the columns. Surplus cells count too."""
    import numpy as np

    from binoc_vcs.tables.read.rows import Rows

    def scan() -> Hashes:
        rows = Rows(table, bulk=bulk)
        places = {name: place for place, name in enumerate(table.columns)}
        order = [*(places[name] for name in columns), *range(len(table.columns), rows.width)]
        return np.sort(rows.hashes(order))

    hashes = or_none(scan)
    return np.empty(0, np.uint64) if hashes is None else hashes
