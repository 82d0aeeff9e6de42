"""Match the records of a list in a document, by laying them out as the rows of a table."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Sequence
from itertools import product
from typing import Any

from binoc_vcs.sdk.data import Table, documents
from binoc_vcs.sdk.data.semantics import TableSettings
from binoc_vcs.tables import joins
from binoc_vcs.tables.align.matching import align
from binoc_vcs.tables.read import roles
from binoc_vcs.tables.read.rows import Rows

Record = dict[str, Any]
_MAX_FIELDS = 64
"""The shallowest values of a record are enough to recognise it by."""
_MAX_HASTY_PAIRS = 2500
"""Trying more pairs of records than this, one by one, is no quicker than the model."""


def match(old: Sequence[Record], new: Sequence[Record], *, hasty: bool = False) -> dict[int, int]:
    """The new place of each old record that lives on. `hasty` spares a short list the model."""
    sides = [list(map(leaves_of, records)) for records in (old, new)]
    if len(old) == len(new) == 1 and not _ids_differ(sides[0][0], sides[1][0]):
        return {0: 0}  # a lone record is a part of its parent, such as its address
    if len(old) == len(new) and all(map(_is_small_edit, *sides)):
        return {n: n for n in range(len(old))}
    if hasty and len(old) * len(new) <= _MAX_HASTY_PAIRS:
        return _most_alike(*sides)
    counts = Counter(name for side in sides for leaves in side for name in leaves)
    names = sorted(counts, key=lambda name: (-counts[name], name.count("."), name))[:_MAX_FIELDS]
    alignment = align(_rows(sides[0], names), _rows(sides[1], names), TableSettings())
    return dict(zip(*(rows.tolist() for rows in joins.pairs(alignment.partner)), strict=True))


def _is_small_edit(old: dict[str, str], new: dict[str, str]) -> bool:
    """Whether a record kept its ids and names, and all its other values but one."""
    shared = old.keys() & new.keys()
    changed = [name for name in shared if old[name] != new[name]]
    naming = any(roles.is_called_id(name) or roles.is_called_name(name) for name in changed)
    return len(changed) <= 1 and len(changed) < len(shared) and not naming


def _most_alike(old: Sequence[dict[str, str]], new: Sequence[dict[str, str]]) -> dict[int, int]:
    """Pair records that have the same ids and most of their values in common, the nearest first."""
    candidates = sorted(
        (-share, abs(i - j), i, j)
        for (i, a), (j, b) in product(enumerate(old), enumerate(new))
        if (share := len(a.items() & b.items()) / max(len(a), len(b))) > 1 / 2
        and not _ids_differ(a, b)
    )
    partner: dict[int, int] = {}
    for *_, i, j in candidates:
        if i not in partner and j not in partner.values():
            partner[i] = j
    return partner


def _rows(records: Sequence[dict[str, str]], names: Sequence[str]) -> Rows:
    rows = [[leaves.get(name) for name in names] for leaves in records]
    return Rows(Table(columns=names, read=lambda: [rows], format="records"), bulk=False)


def leaves_of(record: Record) -> dict[str, str]:
    """The values of a record by their dotted paths, the shallowest first."""
    leaves: dict[str, str] = {}
    waiting = deque[tuple[str, Any]]((name, record[name]) for name in sorted(record))
    while waiting and len(leaves) < _MAX_FIELDS:
        path, value = waiting.popleft()
        if isinstance(value, dict) and value:
            waiting += ((path if n == "#text" else f"{path}.{n}", value[n]) for n in sorted(value))
        elif isinstance(value, list) and value:
            items = enumerate(value[:_MAX_FIELDS])
            waiting += ((f"{path}.{n}" if n else path, item) for n, item in items)
        else:
            leaves[path] = value if isinstance(value, str) else documents.canonical(value)
    return leaves


def _ids_differ(old: dict[str, str], new: dict[str, str]) -> bool:
    """Whether a field of the records' own, not a nested one, is called an id and has changed."""
    own = (name for name in old.keys() & new.keys() if "." not in name)
    return any(old[name] != new[name] and roles.is_called_id(name) for name in own)
