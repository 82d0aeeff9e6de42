"""The edit that tells how a table was reshaped, and the counts of its files as they are."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from binoc_vcs.rules.table.phrases import edit
from binoc_vcs.sdk import Edit, words
from binoc_vcs.sdk.data import Table, records
from binoc_vcs.sdk.data.records import NamedRecords
from binoc_vcs.tables.analyse.facts import TableFacts
from binoc_vcs.tables.read.rows import Rows
from binoc_vcs.tables.read.sides import Sides
from binoc_vcs.tables.reshape.reshaped import ReshapedTable
from binoc_vcs.tables.reshape.shapes import reshape_of


def edits(facts: TableFacts, *, shown: bool, alone: bool) -> Iterator[Edit]:
    """`alone` says that nothing else changed. A wide table's header is the long one's data."""
    old, new = (isinstance(side.table, NamedRecords) for side in facts.sides)
    if reshape := reshape_of(facts.sides):
        params = dict(reshape.params)
        if reshape.name == "pivot":
            params["count"] = len(params["columns"])
            params["columns"] = params["columns"] if shown else None
        elif reshape.name == "regroup":
            params["count"] = facts.sides[0].count - facts.removed.count
        told = edit(f"tabular.{reshape.name}", **params, alone=alone)
        counts = as_stored(facts)
        tags = [
            f"column-{how}"
            for how, which in (("addition", "added"), ("removal", "removed"))
            if counts[f"columns_{which}"]
        ]
        yield replace(told, tags=told.tags | words.tags(*tags))
    elif (
        old != new
        and facts.sides[0].table.format == facts.sides[1].table.format
        and facts.sides[0].count
    ):
        names = (pair[::-1] if old else pair for pair in facts.alignment.renamed.items())
        by = next((field for field, name in names if name == records.NAME_COLUMN), None)
        yield edit("tabular.key_records", keyed=new, by=by)


def comparable(sides: Sides) -> tuple[Table, Table]:
    """Both tables, without the metadata that only goes with their shapes."""
    shared = set(sides[0].table.about_columns).intersection(sides[1].table.about_columns)
    old, new = (
        replace(
            table,
            about=records.around(dict(table.about)),
            about_columns={name: table.about_columns[name] for name in shared},
        )
        for table in (side.table for side in sides)
    )
    return old, new


def without_order(facts: TableFacts) -> TableFacts:
    """Two shapes have no order in common, and the names of an object have none."""
    reshape = reshape_of(facts.sides)
    keyed = any(isinstance(side.table, NamedRecords) for side in facts.sides)
    rows = facts.rows_reordered and not keyed and (not reshape or reshape.keeps_rows)
    return replace(
        facts, rows_reordered=rows, columns_reordered=facts.columns_reordered and not reshape
    )


def as_stored(facts: TableFacts) -> dict[str, Any]:
    """For a reshaped table, the entries of `details.table` that describe its files."""
    tables = [side.table.original for side in facts.sides if isinstance(side.table, ReshapedTable)]
    if not tables:
        return {}
    old, new = (list(table.columns) for table in tables)
    renamed = {a: b for a, b in facts.alignment.renamed.items() if a in old and b in new}
    sides = [Rows(table, bulk=table.large) for table in tables]
    return {
        "rows_before": len(sides[0].hashes(())),
        "rows_after": len(sides[1].hashes(())),
        "columns_added": [name for name in new if name not in (*old, *renamed.values())],
        "columns_removed": [name for name in old if name not in (*new, *renamed)],
        "columns_renamed": renamed,
    }
