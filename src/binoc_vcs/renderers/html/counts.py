"""The counts that a changeset gives of its tables, and their totals."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from binoc_vcs.changeset import paths
from binoc_vcs.changeset.model import Changeset, DiffNode

Counts = Mapping[str, Any]
"""The fields of `details.table`."""
ROW_FIELDS = "rows_added", "rows_removed", "rows_modified"
COLUMN_FIELDS = "columns_added", "columns_removed", "columns_renamed"
_FILES = {"add": "added", "remove": "removed", "move": "moved", "copy": "copied"}
_ORDER = (
    *((noun, befell) for noun in ("file", "folder") for befell in ("changed", *_FILES.values())),
    *(("row", befell) for befell in ("added", "removed", "modified")),
    ("cell", "changed"),
    *(("column", befell) for befell in ("added", "removed", "renamed")),
)


class Total(NamedTuple):
    number: int
    noun: str
    befell: str


def tables(node: DiffNode) -> dict[str, Counts]:
    """A node's tables by name. One that came or went whole is counted as its rows."""
    details = node.details
    if node.in_set:
        return {}
    if "table" in details or "tables" in details:
        return {
            **details.get("tables", {}),
            **({"": details["table"]} if "table" in details else {}),
        }
    if "rows" not in details or node.action not in ("add", "remove"):
        return {}
    came, went = (details["rows"], 0) if node.action == "add" else (0, details["rows"])
    rows = {"rows_before": went, "rows_after": came, "rows_added": came, "rows_removed": went}
    none = {"rows_modified": 0, "cells_changed": 0, "cells_by_column": {}}
    return {"": rows | none | dict.fromkeys(COLUMN_FIELDS, ())}


def changed_rows(table: Counts) -> int:
    return sum(table[field] for field in ROW_FIELDS)


def touched_rows(table: Counts) -> int:
    """The changed rows, or all rows if columns came or went."""
    if table["columns_added"] or table["columns_removed"]:
        return int(table["rows_before"] + table["rows_added"])
    return changed_rows(table)


def has_news(node: DiffNode) -> bool:
    return node.action != "identical" and (bool(node.summary) or not node.children)


def totals(changesets: Iterable[Changeset]) -> list[Total]:
    """Each file counts once in a changeset, under what befell it."""
    found: Counter[tuple[str, str]] = Counter()
    for changeset in changesets:
        found.update(_files(changeset.root))
        for table in (t for node in changeset.root.walk() for t in tables(node).values()):
            for field in (*ROW_FIELDS, "cells_changed", *COLUMN_FIELDS):
                plural, befell = field.split("_")
                found[plural[:-1], befell] += (
                    len(table[field]) if field in COLUMN_FIELDS else table[field]
                )
    return [Total(found[kind], *kind) for kind in _ORDER if found[kind]]


def _files(root: DiffNode) -> Iterable[tuple[str, str]]:
    """A folder counts only if it moved, since the files that went along have no nodes."""
    for node in root.walk():
        if node.action == "identical" or node.is_set or node.path != paths.outermost(node.path):
            continue
        if node.item_type != "directory":
            yield "file", _FILES.get(node.action, "changed")
        elif node.action in ("move", "copy") or (node.path and not node.children):
            yield "folder", _FILES.get(node.action, "changed")
