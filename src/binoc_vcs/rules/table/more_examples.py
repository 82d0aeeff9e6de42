"""What a changelog needs beyond the first examples, to name the rows and every changed field."""

from __future__ import annotations

from typing import Any

from binoc_vcs.rules.table import cell_examples
from binoc_vcs.rules.table.examples import Examples
from binoc_vcs.sdk import MAX_EXAMPLES, Block, Example

_MAX_NAMED = 100
"""Up to this many added or removed rows are all named. A longer list is read by nobody."""
_MAX_CHANGES = 80
"""The changed values that are described, over all fields."""


def details(examples: Examples, blocks: list[Block]) -> dict[str, Any]:
    """`details.more_examples`, which has nothing that the blocks already show in full."""
    more: dict[str, Any] = {}
    for side, name in ((1, "rows_added"), (0, "rows_removed")):
        rows = examples.facts.alignment.unpaired[side]
        if MAX_EXAMPLES < len(rows) <= _MAX_NAMED:
            more[name] = examples.named(side, rows.tolist())
    if any(b.id == "cells_changed" and b.total_count > len(b.examples) for b in blocks):
        fields = cell_examples.by_field(examples.facts, examples.namer, _MAX_CHANGES)
        more["cells_changed"] = [
            {"field": field, "count": count, "examples": list(map(_plain, some))}
            for field, count, some in fields
        ]
    return {"more_examples": more} if more else {}


def _plain(example: Example) -> dict[str, Any]:
    versions = {"before": example.before, "after": example.after}
    return {"column": example.locator["column"], **example.fields, **versions}
