"""The amounts that `limits` bound, as a changeset records them."""

from __future__ import annotations

from typing import NamedTuple

from binoc_vcs.changeset.model import DiffNode


class Measure(NamedTuple):
    amount: int
    total: int
    """The rows or the cells of the old table."""


def measures(node: DiffNode) -> dict[str, Measure]:
    """By the name of their limit. Empty for anything but a table that changed or went."""
    if node.action == "remove" and "rows" in node.details:
        return {"rows_removed": Measure(node.details["rows"], node.details["rows"])}
    if not (table := node.details.get("table")):
        return {}
    rows = table["rows_before"]
    cells = rows * node.details.get("columns_before", 0)
    return {
        "rows_removed": Measure(table["rows_removed"], rows),
        "rows_added": Measure(table["rows_added"], rows),
        "cells_changed": Measure(table["cells_changed"], cells),
        "cells_cleared": Measure(node.details.get("cells_cleared", 0), cells),
    }
