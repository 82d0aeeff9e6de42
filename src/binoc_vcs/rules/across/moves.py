"""Rows that left one table and arrived in another are said once, as a move."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from binoc_vcs.changeset import paths
from binoc_vcs.rules.across.rows import NO_ROWS, ExplainedTable
from binoc_vcs.rules.across.splits import Splits
from binoc_vcs.rules.table import phrases
from binoc_vcs.sdk import Edit, Explanation, Node, Pair, View, words
from binoc_vcs.sdk.data import shard_names
from binoc_vcs.tables import joins
from binoc_vcs.tables.read.cells import Indexes

Explained = tuple[Pair, Explanation]
Routes = dict[ExplainedTable, Indexes]
"""The rows of one table that went to, or came from, each other table."""

_LEAST_SHARE = 0.05
"""Without a key, a smaller share of the rows that came or went may be equal by chance."""
_NAMED = 3
_ROW_TAGS = words.tags("row-removal"), words.tags("row-addition")
_ROW_BLOCKS = ("rows_added", "rows_removed")


def restate(
    families: Mapping[frozenset[str], tuple[Sequence[Explained], Sequence[Explained]]],
    view: View,
) -> Iterator[Explained]:
    """`families` gives, by their columns, the tables that lost rows and those that gained some."""
    tables: dict[Node, ExplainedTable] = {}
    routes: dict[ExplainedTable, tuple[Routes, Routes]] = defaultdict(lambda: ({}, {}))
    for columns, both in families.items():
        lost, gained = (
            [tables.setdefault(pair.node, ExplainedTable(pair, told, view)) for pair, told in side]
            for side in both
        )
        for source, target, left, arrived in _moves(lost, gained, sorted(columns)):
            routes[source][0][target], routes[target][1][source] = left, arrived
    splits = Splits(view)
    for table, (departures, arrivals) in routes.items():
        yield table.pair, _restated(table, departures, arrivals, splits)
        table.release()


def _moves(
    lost: Sequence[ExplainedTable], gained: Sequence[ExplainedTable], columns: Sequence[str]
) -> Iterator[tuple[ExplainedTable, ExplainedTable, Indexes, Indexes]]:
    """For each two tables, the rows that went between them, as numbered in each."""
    sides = [table for table in lost if table.changed.distinctive], gained
    if not sides[0]:
        return
    bulk = any(table.changed.large for side in sides for table in side)
    hashes, numbers, owners = [], [], []
    for side, tables in enumerate(sides):
        rows, found = [table.changed.unpaired(side) for table in tables], []
        for table, own in zip(tables, rows, strict=True):
            found += table.hashes(side, own, [columns], bulk=bulk)
            table.release()
        hashes.append(np.concatenate(found))
        numbers.append(np.concatenate(rows))
        owners.append(np.repeat(np.arange(len(tables)), list(map(len, rows))))
    old, new = joins.pairs(joins.pair_equal(*hashes))
    codes, order = joins.in_order(owners[0][old] * len(gained) + owners[1][new])
    for route in np.split(order, np.flatnonzero(np.diff(codes)) + 1) if len(order) else ():
        source, target = sides[0][owners[0][old[route[0]]]], gained[owners[1][new[route[0]]]]
        fewer = min(source.changed.counts[0], target.changed.counts[1])
        telling = source.changed.key or len(route) >= _LEAST_SHARE * fewer
        if telling and source is not target and (source.pair.link or target.pair.link):
            yield source, target, numbers[0][old[route]], numbers[1][new[route]]


def _restated(
    table: ExplainedTable, departures: Routes, arrivals: Routes, splits: Splits
) -> Explanation:
    told, both = table.explanation, (departures, arrivals)
    moved = [np.sort(np.concatenate([NO_ROWS, *routes.values()])) for routes in both]
    moves = [_edit(table, side, routes, splits) for side, routes in enumerate(both) if routes]
    if not table.pair.link:
        return replace(told, edits=(*told.edits, *moves))
    removed, added = (np.setdiff1d(table.changed.unpaired(n), moved[n]) for n in (0, 1))
    rest = table.story_of((removed, added)) if len(removed) or len(added) else None
    others = [_with_totals(e, told) for e in rest.edits if _tells_of_rows(e)] if rest else []
    if not others:  # they would have given the totals, which need every move in sight
        moves = [_alone(edit, told, totals=len(moves) == 1) for edit in moves]
    place = next((n for n, edit in enumerate(told.edits) if _tells_of_rows(edit)), len(told.edits))
    kept = [edit for edit in told.edits if not _tells_of_rows(edit)]
    blocks = [block for block in (rest.blocks if rest else ()) if block.id in _ROW_BLOCKS]
    if departures and (examples := table.examples(0, moved[0])):
        blocks.insert(0, replace(examples, id="rows_moved", label="Moved"))
    return replace(
        told,
        edits=(*kept[:place], *moves, *others, *kept[place:]),
        blocks=(*blocks, *(block for block in told.blocks if block.id not in _ROW_BLOCKS)),
    )


def _tells_of_rows(edit: Edit) -> bool:
    return edit.tags in _ROW_TAGS


def _with_totals(edit: Edit, told: Explanation) -> Edit:
    """The totals of the first story include the shards that were not read."""
    if "before" not in edit.params:
        return edit
    totals = {when: told.details["table"][f"rows_{when}"] for when in ("before", "after")}
    return phrases.edit(edit.verb, **{**edit.params, **totals})


def _edit(table: ExplainedTable, side: int, routes: Routes, splits: Splits) -> Edit:
    way = "from" if side else "to"
    counts = Counter[str]()
    for other, rows in routes.items():
        counts[_name(other.pair.node, table.pair.node, splits)] += len(rows)
    total = sum(counts.values())
    parts = [f"{way} {name}" for name in counts]
    if len(counts) > _NAMED:
        parts = [f"{way} {len(counts):,} other tables"]
    elif len(counts) > 1:
        shares = (f"{count:,} {part}" for count, part in zip(counts.values(), parts, strict=True))
        parts = [f"({words.series(shares)})"]
    params = {"count": total, way: {other.pair.path: len(rows) for other, rows in routes.items()}}
    said = f"{words.count(total, 'row')} moved {parts[0]}"
    return Edit(f"tabular.move_rows_{'in' if side else 'out'}", said, params, _ROW_TAGS[side])


def _alone(edit: Edit, told: Explanation, *, totals: bool) -> Edit:
    """If nothing else befell the table, an arrival is left to the other table's line."""
    only = all(map(_tells_of_rows, told.edits))
    counts = told.details["table"]
    extent = f" ({counts['rows_before']:,} → {counts['rows_after']:,})" if totals else ""
    return replace(edit, summary=edit.summary + extent, claimed=only and "from" in edit.params)


def _name(node: Node, beside: Node, splits: Splits) -> str:
    """A table in the same folder needs no path, and one in another split goes by that."""
    ours, theirs = splits.of(beside), splits.of(node)
    near = paths.parent(node.path) == paths.parent(beside.path)
    if near and not shard_names.holding((node.like or node).path):
        return paths.name(node.path)
    return theirs.name if ours and theirs and theirs in splits.others(ours) else node.path
