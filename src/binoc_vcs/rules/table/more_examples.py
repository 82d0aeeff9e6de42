"""What a changelog needs beyond the first examples, to name the rows and every changed field."""

from __future__ import annotations

from typing import Any

from binoc_vcs.rules.table import cell_examples
from binoc_vcs.rules.table.examples import Examples
from binoc_vcs.sdk import MAX_EXAMPLES, Example
from binoc_vcs.tables.analyse.facts import TableFacts

_MAX_NAMED = 100
"""Up to this many added or removed rows are all named. A longer list is read by nobody."""
_MAX_CHANGES = 120
"""The changed values that are described, over all fields."""


def details(examples: Examples) -> dict[str, Any]:
    """`details.more_examples`, for a table whose blocks do not show everything."""
    more: dict[str, Any] = {}
    for side, name in ((1, "rows_added"), (0, "rows_removed")):
        rows = examples.facts.alignment.unpaired[side]
        if MAX_EXAMPLES < len(rows) <= _MAX_NAMED:
            more[name] = examples.named(side, rows.tolist())
    if not cell_examples.says_all(examples.facts) or _by_the_many(examples.facts):
        more["fields"] = [
            {
                "field": field.path,
                "action": field.action,
                "count": field.total,
                "examples": list(map(_plain, some)),
            }
            for field, some in cell_examples.by_field(examples.facts, examples.namer, _MAX_CHANGES)
        ]
    return {"more_examples": more} if more else {}


def _by_the_many(facts: TableFacts) -> bool:
    """Whether a sentence counts list items or blanks, whose rows it does not all name."""
    blanks = any(pattern.name in ("filled", "cleared") for pattern in facts.patterns)
    return blanks or any(t.of_items or t.action == "reordered" for t in facts.modified.turnovers)


def _plain(example: Example) -> dict[str, Any]:
    versions = {"before": example.before, "after": example.after}
    return {"locator": dict(example.locator), "fields": dict(example.fields), **versions}
