"""Values as a report shows them. What is not in the data, such as a size, stands in brackets."""

from __future__ import annotations

import re
from typing import Any

from binoc_vcs.sdk import words
from binoc_vcs.sdk.data import documents, geometry
from binoc_vcs.sdk.data.artifacts import NULL, Cell, byte_count
from binoc_vcs.sdk.values import NULL_SHOWN

MAX_CHARS = 200
"""The most of a value that an example stores."""
_BYTES_IN_JSON = re.compile(r'"⟦(\d+) bytes?⟧ [0-9a-z:]*"')
_GEOMETRY_IN_JSON = re.compile(r'^[\[{].*"coordinates": \[')


def cell(value: Cell) -> str | None:
    if value is None or value == NULL:
        return value and NULL_SHOWN
    if (size := byte_count(value)) is not None:
        return f"({words.count(size, 'byte')})"
    if geometry.may_be_one(value) and (described := _geometry(value)):
        return described
    if _GEOMETRY_IN_JSON.search(value) and not isinstance(held := documents.value_of(value), str):
        value = documents.canonical(_with_geometry_described(held), in_order=True)
    return _BYTES_IN_JSON.sub(lambda found: f"({words.count(int(found[1]), 'byte')})", value)


def value(nested: Any) -> str:
    """A text as it is, and any other value as JSON."""
    plain = _with_geometry_described(documents.plain(nested))
    spelled = plain if isinstance(plain, str) else documents.canonical(plain, in_order=True)
    return cell(NULL if plain is None else spelled) or ""


def versions(old: Cell, new: Cell) -> tuple[str | None, str | None]:
    """Two versions of a cell, cut to the part that differs."""
    before, after = cell(old), cell(new)
    if before == after and (size := byte_count(new)) is not None:
        after = f"({words.count(size, 'other byte')})"
    elif before == after:
        before, after = old, new
    return words.focus_given(before, after, MAX_CHARS)


def _with_geometry_described(nested: Any) -> Any:
    if geometry.is_geometry(nested):
        return _geometry(documents.canonical(nested)) or nested
    if isinstance(nested, dict):
        return {name: _with_geometry_described(inner) for name, inner in nested.items()}
    return list(map(_with_geometry_described, nested)) if isinstance(nested, list) else nested


def _geometry(value: str) -> str | None:
    from binoc_vcs.tables.geometry import naming  # numpy is slow to import

    return (described := naming.of_cell(value)) and f"({described})"
