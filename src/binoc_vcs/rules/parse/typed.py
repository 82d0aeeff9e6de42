"""Spell typed values as cells, alike in every format."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Sequence
from datetime import date, datetime, time, timedelta
from typing import Any

from binoc_vcs.sdk.data import documents
from binoc_vcs.sdk.data.artifacts import Cell, bytes_cell

_TYPE_NAMES = {
    bool: "boolean",
    str: "text",
    dict: "object",
    list: "list",
    date: "date",
    datetime: "date",
    time: "time",
    timedelta: "duration",
}


def cell(value: Any) -> Cell:
    """A value as text. A nested one is canonical JSON."""
    if value is None or type(value) is str:
        return value
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, datetime):
        return value.isoformat(" ")
    if isinstance(value, bytes):
        return bytes_cell(value)
    return documents.canonical(value) if isinstance(value, dict | list) else str(value)


def digest(texts: Iterable[str]) -> str:
    """One hash of many texts, as `Table.type_digest` wants."""
    running = hashlib.sha256()
    for text in texts:
        running.update(f"{text!a}".encode())
    return running.hexdigest()


def type_name(kinds: Iterable[type]) -> str:
    """The name of a column's type, from those of its values."""
    names = {_TYPE_NAMES.get(kind, "number") for kind in kinds if kind is not type(None)}
    return " or ".join(sorted(names))


def column_types(names: Sequence[str], kinds: Iterable[Iterable[type]]) -> dict[str, str]:
    """`Table.types`, from the Python types of each column's values."""
    typed = zip(names, map(type_name, kinds), strict=False)
    return {name: kind for name, kind in typed if kind}
