"""How much a change matters: whether it breaks what reads the data, and how large it is."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from binoc_vcs.changeset.model import DiffNode
from binoc_vcs.changeset.statements import Statement, statements

_BREAKING = {
    "binoc.table-emptied": "a table was emptied",
    "binoc.column-removal": "a column was removed",
    "binoc.column-rename": "a column was renamed",
    "binoc.column-type-change": "a column changed its type",
    "binoc.column-cleared": "a column was cleared",
    "binoc.reshaped": "a table was reshaped",
}
_BREAKING_IN_MANY_ROWS = {
    "binoc.values-rescaled": "a column was rescaled",
    "binoc.values-swapped": "columns were swapped",
}
_FIELD_VERBS = {
    "tabular.remove_fields": "a nested field was removed",
    "tabular.rename_fields": "a nested field was renamed",
}
_RELOCATED = {
    "binoc.move": "a file was moved or renamed",
    "binoc.path-change": "a file was moved or renamed",
    "binoc.container-reshape": "a file was converted",
    "binoc.tabular_split": "a table was split",
    "binoc.tabular_merge": "tables were merged",
}
_LARGE_SHARES = ((0.2, 10), (0.5, 2))
"""Pairs of a share and a count of rows. What reaches both is no longer the correction of a few."""


def breaks(statement: Statement, node: DiffNode) -> str | None:
    """How an edit of a node breaks a program that reads the data, or an analysis of it."""
    table = node.details.get("table", {})
    if statement.verb == "tabular.add_fields":  # a struct that gains a field has a new type
        return None
    if reason := _first(_BREAKING, statement.tags):
        return reason
    if "binoc.row-removal" in statement.tags and _lost_many_rows(node.details):
        lost = table["rows_before"] - table["rows_after"]
        return f"a table lost {lost:,} of its {table['rows_before']:,} rows"
    total = table.get("rows_after", 0)
    rows = statement.params.get("rows", total)
    reason = _first(_BREAKING_IN_MANY_ROWS, statement.tags) or _FIELD_VERBS.get(statement.verb)
    return reason if reason and (rows >= total or _is_large(rows, total)) else None


def relocation(node: DiffNode) -> str | None:
    """How an item is no longer where, or what, a program expects."""
    return "a file was removed" if node.action == "remove" else _first(_RELOCATED, node.tags)


def breakages(node: DiffNode) -> list[str]:
    """Every way in which a node is a breaking change."""
    reasons = [relocation(node), *(breaks(statement, node) for statement in statements(node))]
    return [reason for reason in reasons if reason]


def weight(node: DiffNode) -> int:
    """Roughly, the rows that a change touches. What is no table counts as one, or as its files."""
    if "binoc.format-only" in node.tags:
        return 0
    tables = [*node.details.get("tables", {}).values()] or [node.details.get("table")]
    rows = sum(_rows_touched(table) for table in tables if table)
    inner = sum(map(weight, node.children)) if node.action in ("add", "remove") else 0
    return max(1, rows, inner, node.details.get("rows", 0))


def _rows_touched(table: Mapping[str, Any]) -> int:
    every = table["columns_added"] or table["columns_removed"] or table["columns_renamed"]
    edited = table["rows_after"] if every else table["rows_added"] + table["rows_modified"]
    return int(edited + table["rows_removed"])


def _lost_many_rows(details: Mapping[str, Any]) -> bool:
    """The net loss counts. Its share is unknown if some shards were not counted."""
    if not (table := details.get("table")) or details.get("shards_uncounted"):
        return False
    return _is_large(table["rows_before"] - table["rows_after"], table["rows_before"])


def _is_large(rows: int, total: int) -> bool:
    return any(rows >= max(share * total, least) for share, least in _LARGE_SHARES)


def _first(reasons: Mapping[str, str], tags: frozenset[str]) -> str | None:
    return next((reason for tag, reason in reasons.items() if tag in tags), None)
