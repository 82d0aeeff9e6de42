"""Notice that the keys of a document's records were sorted, which changes none of their values."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from binoc_vcs.rules.parse.records import as_written
from binoc_vcs.sdk import Context, Edit, Pair, words
from binoc_vcs.sdk.data import Table, records

_Orders = Counter[tuple[str, ...]]
"""How many objects have each sequence of keys."""
_RECORD = ""


def edits(pair: Pair, old: Table, new: Table, context: Context) -> list[Edit]:
    """An edit for the fields in which most objects were unsorted, and now none is."""
    before, after = (
        _orders(as_written(node, table, context))
        for node, table in zip(pair.nodes, (old, new), strict=True)
    )
    fields = [field for field, orders in after.items() if _were_sorted(before[field], orders)]
    if not fields:
        return []
    if _RECORD in fields and not any(map(_count_unsorted, after.values())):
        where = "all keys"
    else:
        outermost = [f for f in fields if not any(f.startswith(f"{other}.") for other in fields)]
        names = (words.quote(field) if field else "the records" for field in outermost)
        where = f"the keys of {words.series(names)}"
    return [Edit("form.keys_sorted", f"{where} are now in alphabetical order")]


def _were_sorted(before: _Orders, after: _Orders) -> bool:
    """Keys that are gone do not count, as removing one may leave the others in order."""
    if before.total() < records.MANY or _count_unsorted(after):
        return False
    kept, unsorted = {key for keys in after for key in keys}, 0
    for keys, count in before.items():
        unsorted += count * (not _is_sorted([key for key in keys if key in kept]))
    return 2 * unsorted > before.total()


def _count_unsorted(orders: _Orders) -> int:
    return sum(count for keys, count in orders.items() if not _is_sorted(list(keys)))


def _is_sorted(keys: list[str]) -> bool:
    return keys in (sorted(keys), sorted(keys, key=str.casefold))


def _orders(rows: Iterable[Any]) -> defaultdict[str, _Orders]:
    """The orders of keys in the records, and in the objects at each dotted path within them."""
    found, objects = defaultdict[str, _Orders](Counter), [(_RECORD, row) for row in rows]
    while objects:
        field, value = objects.pop()
        found[field][tuple(map(str, value))] += 1
        prefix = f"{field}." if field else ""
        objects += ((f"{prefix}{key}", v) for key, v in value.items() if isinstance(v, dict))
    return found
