"""Name the records in a list by their labels and ids, as rows are named."""

from __future__ import annotations

from typing import Any

from binoc_vcs.tables.analyse import labels
from binoc_vcs.tables.naming import row_name
from binoc_vcs.tables.nested.differences import ListItem, Steps
from binoc_vcs.tables.nested.records import leaves_of
from binoc_vcs.tables.read import roles

_SAMPLE = 100
"""The first records of a list, from which its label is chosen."""


def record_name(item: ListItem, changed: Steps = ()) -> str | None:
    """None unless the item is a record with a name or an id.

    `changed` leads to a value in it that changed, which names it only if it is called a name.
    """
    record = item.siblings[item.number]
    if not isinstance(record, dict):
        return None
    own = leaves_of(record)
    others = [
        leaves_of(r) for r in item.siblings[:_SAMPLE] if isinstance(r, dict) and r is not record
    ]
    moving = ".".join(step for step in changed if isinstance(step, str))
    columns = {
        name: [leaves.get(name) for leaves in (own, *others)]
        for name in sorted(own, key=_in_order_of(record))
        if roles.is_called_name(name) or (others and name != moving) or _is_id(name)
    }
    key = [n for n, cells in columns.items() if _is_id(n) and len(set(cells)) == len(cells)][:1]
    label = labels.choose(columns, key)
    if not (key or label):
        return None
    named = row_name(item.number, key, label, [own[name] for name in (*key, *label)])
    return (str(named) if named.key else named.label) or None


def path_in_words(steps: Steps, beyond: Steps = ()) -> str:
    """A dotted path with each record named, and any other item numbered from 0.

    `beyond` leads on from its end to what changed.
    """
    parts = []
    for n, step in enumerate(steps):
        if isinstance(step, str):
            parts.append(f".{step}")
        elif not step.alone:
            parts.append(f"[{record_name(step, (*steps[n + 1 :], *beyond)) or step.number}]")
    return "".join(parts).removeprefix(".")


def _is_id(name: str) -> bool:
    return "." not in name and roles.is_called_id(name)


def _in_order_of(record: dict[str, Any]) -> Any:
    """Sorts dotted paths as the record has its fields."""
    places = {name: n for n, name in enumerate(record)}
    return lambda path: places.get(path, places.get(path.partition(".")[0], 0))
