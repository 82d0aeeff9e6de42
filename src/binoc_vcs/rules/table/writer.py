"""Explain a table. The comparison's libraries load only when there is one to explain."""

from __future__ import annotations

from typing import TYPE_CHECKING

from binoc_vcs.sdk import Context, Descriptor, Explanation, Extracted, Node, Pair
from binoc_vcs.sdk.data import TABLE, Table
from binoc_vcs.sdk.data.semantics import capacity_in
from binoc_vcs.sdk.items import reading

if TYPE_CHECKING:
    from binoc_vcs.sdk.previews import Allowance, Tables

CONTENT = ("content", "content_left", "content_right")
ASPECTS = (
    "rows_added",
    "rows_removed",
    "rows_modified",
    "cells_changed",
    "fields_changed",
    "columns_added",
    "columns_removed",
    "column_order",
)


class TableWriter:
    descriptor = Descriptor(
        name="binoc.write.tabular", formats=(TABLE,), aspects=(*ASPECTS, *CONTENT)
    )

    def write(self, pair: Pair, context: Context) -> Explanation | None:
        old, new = _table(pair.left, context), _table(pair.right, context)
        has_columns = any(table and table.columns for table in (old, new))
        if not has_columns and pair.node.item.kind != "part":
            return None
        from binoc_vcs.rules.table import telling

        return telling.explain(pair, old, new, context)

    def extract(self, pair: Pair, aspect: str, context: Context) -> Extracted | None:
        if aspect in CONTENT and pair.node.item.kind != "part":
            return None  # a file's content is its bytes
        from binoc_vcs.rules.table import extracts

        old, new = _table(pair.left, context), _table(pair.right, context)
        return extracts.extract(pair, old, new, aspect, context)

    def preview(self, pair: Pair, allowance: Allowance, context: Context) -> Tables | None:
        from binoc_vcs.rules.table.preview import preview

        old, new = _table(pair.left, context), _table(pair.right, context)
        return {"": preview(pair, old, new, allowance, context)}


def _table(node: Node | None, context: Context) -> Table | None:
    artifact = node and context.artifact(node, TABLE)
    if not (node and artifact):
        return None
    table: Table = artifact.value
    with reading(node.item):
        capacity_in(context).check_columns(len(table.columns))
    return table
