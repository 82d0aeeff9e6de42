"""Notice that the keys of a document's records were sorted, which changes none of their values."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

from binoc_vcs.rules.parse.records import as_written
from binoc_vcs.sdk import Context, Edit, Pair, words
from binoc_vcs.sdk.data.records import MANY, Record
from binoc_vcs.tables import joins
from binoc_vcs.tables.align.alignment import Alignment
from binoc_vcs.tables.read.sides import Sides

_RECORD = ""
"""The path of a record itself. The objects within it have dotted paths."""


def edits(pair: Pair, sides: Sides, alignment: Alignment, context: Context) -> list[Edit]:
    """An edit for the fields in which keys moved, if all their many objects are now sorted."""
    old, new = (
        list(as_written(node, side.table, context)) if node else []
        for node, side in zip((pair.left, pair.right), sides, strict=True)
    )
    if not (old and new):
        return []
    pairs = zip(*(rows.tolist() for rows in joins.pairs(alignment.partner)), strict=True)
    moved = dict.fromkeys(chain.from_iterable(_reordered(old[i], new[j]) for i, j in pairs))
    in_order = _sortedness(new) if moved else {}
    fields = [field for field in moved if len(in_order[field]) >= MANY and all(in_order[field])]
    if not fields:
        return []
    if _RECORD in fields and all(map(all, in_order.values())):
        where = "all keys"
    else:
        outermost = [f for f in fields if not any(f.startswith(f"{other}.") for other in fields)]
        names = (words.quote(field) if field else "the records" for field in outermost)
        where = f"the keys of {words.series(names)}"
    return [Edit("form.keys_sorted", f"{where} are now in alphabetical order")]


def _reordered(old: Record, new: Record, field: str = _RECORD) -> Iterator[str]:
    """The paths of the objects in which the keys that both versions have changed their order."""
    if [key for key in old if key in new] != [key for key in new if key in old]:
        yield field
    for key, inner in new.items():
        if isinstance(inner, dict) and isinstance(old.get(key), dict):
            yield from _reordered(old[key], inner, _within(field, key))


def _sortedness(rows: Iterable[Record]) -> dict[str, list[bool]]:
    """For each path, whether each object there has its keys in order."""
    found, objects = defaultdict[str, list[bool]](list), [(_RECORD, row) for row in rows]
    while objects:
        field, value = objects.pop()
        keys = list(map(str, value))
        found[field].append(keys in (sorted(keys), sorted(keys, key=str.casefold)))
        objects += ((_within(field, k), v) for k, v in value.items() if isinstance(v, dict))
    return found


def _within(field: str, key: object) -> str:
    return f"{field}.{key}" if field else str(key)
