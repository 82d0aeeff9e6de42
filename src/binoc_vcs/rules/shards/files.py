"""What is said of each shard alone. Reports leave it out, since the whole table's story has it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from binoc_vcs.changeset import paths
from binoc_vcs.rules.shards.flows import Flows, Route
from binoc_vcs.rules.write import form
from binoc_vcs.sdk import Edit, Explanation, Node, Pair, words
from binoc_vcs.tables import joins, sequences

_COUNTED = {
    "columns_added": ("column", "added", "column-addition schema-change"),
    "columns_removed": ("column", "removed", "column-removal schema-change"),
    "columns_renamed": ("column", "renamed", "column-rename schema-change"),
    "rows_added": ("row", "added", "row-addition"),
    "rows_removed": ("row", "removed", "row-removal"),
    "cells_changed": ("cell", "changed", "cell-change"),
}
"""For each count in `details.table`: what it counts, what befell those, and the tags."""


class Numbers:
    """Finds the shard that a node is, or is the content of, among those that were read."""

    def __init__(self, flows: Flows) -> None:
        self._by_path = [{s.file.path: n for n, s in enumerate(j.shards)} for j in flows.joined]

    def of(self, node: Node | None) -> int | None:
        if node is None:
            return None
        known = self._by_path[node.side == "to"]
        return next(
            (known[p] for p in (node.path, *paths.ancestors(node.path)) if p in known), None
        )

    def route(self, pair: Pair) -> Route | None:
        old, new = self.of(pair.left), self.of(pair.right)
        return None if old is None or new is None else (old, new)


def explain(pairs: Sequence[Pair], flows: Flows) -> tuple[Explanation | None, ...]:
    """Folders, compressed files and shards that only moved are left to other writers."""
    numbers = Numbers(flows)
    tables = [p for p in pairs if p.members is None and not (p.link and p.link.identical)]
    routes = {pair.node: route for pair in tables if (route := numbers.route(pair))}
    edits = flows.edits(list(routes.values()))
    told = {node: _modified(route, *edits[route], flows) for node, route in routes.items()}
    for pair in tables:
        if not pair.link and (number := numbers.of(pair.node)) is not None:
            told[pair.node] = _came_or_went(int(pair.right is not None), number, flows)
    return tuple(told.get(pair.node) for pair in pairs)


def is_emptied(route: Route, flows: Flows) -> bool:
    """Whether a shard lost all its rows, and not to another shard."""
    had_rows = flows.rows(0, route[0]) > 0
    return had_rows and not flows.rows(1, route[1]) and not flows.kept[0][route[0]]


def _came_or_went(side: int, shard: int, flows: Flows) -> Explanation:
    rows, kept = flows.rows(side, shard), flows.kept[side][shard]
    size = words.count(rows, "row")
    if kept:
        share = "all" if kept == rows else f"{kept:,} of them"
        size += f", {share} {'from' if side else 'now in'} other shards"
    verb, said = ("item.add", "new shard") if side else ("item.remove", "shard removed")
    edit = Edit(verb, f"{said} ({size})", tags=words.tags("content-changed"), claimed=True)
    columns = len(flows.joined[side].tables[shard].columns)
    return Explanation("tabular", (edit,), {"columns": columns, "rows": rows})


def _modified(route: Route, modified: int, cells: Counter[str], flows: Flows) -> Explanation:
    old, new = (flows.joined[n].tables[route[n]] for n in (0, 1))
    alignment, stayed = flows.within(route), flows.routes[route]
    before, after = alignment.names
    ordered = old.ordered_columns and new.ordered_columns
    table = {
        "rows_before": flows.rows(0, route[0]),
        "rows_after": flows.rows(1, route[1]),
        "rows_added": flows.rows(1, route[1]) - stayed,
        "rows_removed": flows.rows(0, route[0]) - stayed,
        "rows_modified": modified,
        "cells_changed": cells.total(),
        "cells_by_column": {name: cells[name] for name in after if name in cells},
        "columns_added": [after[j] for j in alignment.spare[1] if before],
        "columns_removed": [before[i] for i in alignment.spare[0] if after],
        "columns_renamed": alignment.renamed,
        "columns_reordered": ordered and not sequences.rising(np.array(alignment.places(0))),
        "rows_reordered": not sequences.rising(joins.pairs(alignment.partner)[1]),
        "matched_by": alignment.matched_by,
        "key": alignment.key_names or None,
    }
    elsewhere = {
        "rows_added": flows.kept[1][route[1]] - stayed,
        "rows_removed": flows.kept[0][route[0]] - stayed,
    }
    edits = list(_edits(table, elsewhere))
    if is_emptied(route, flows):
        edits = [replace(edit, tags=edit.tags | words.tags("table-emptied")) for edit in edits]
    edits += form.changes(old.form, new.form, data_changed=bool(edits))
    edits = edits or [Edit("form.only", "the file changed, but no value that is compared did")]
    return Explanation("tabular", tuple(replace(e, claimed=True) for e in edits), {"table": table})


def _edits(table: dict[str, Any], elsewhere: dict[str, int]) -> Iterator[Edit]:
    for field, (noun, befell, tags) in _COUNTED.items():
        if count := table[field] if isinstance(table[field], int) else len(table[field]):
            said = f"{words.count(count, noun)} {befell}"
            if others := elsewhere.get(field):
                said += f" ({others:,} {'from' if befell == 'added' else 'to'} other shards)"
            yield Edit(f"shard.{field}", said, {"count": count}, words.tags(*tags.split()))
    for noun in ("column", "row"):
        if table[f"{noun}s_reordered"]:
            tags_of_order = words.tags(f"{noun}-reorder")
            yield Edit(f"shard.{noun}s_reordered", f"{noun}s reordered", tags=tags_of_order)
