"""Recognise the records in a document: a list of objects, or an object of them by name."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass
from itertools import chain
from typing import Any

from binoc_vcs.sdk.data import documents
from binoc_vcs.sdk.data.artifacts import Table

Record = dict[str, Any]
MANY = 10
"""So many records are a table, whatever else their document holds."""
NAME_COLUMN = "key"
"""The column for the name that a record, or a group of records, has in its object."""
PLACEHOLDER = "(the records)"
"""Stands for the records when the rest of their document is compared."""


@dataclass(frozen=True, kw_only=True)
class NamedRecords(Table):
    """An object's values as rows, keyed by their names. Their order means nothing."""


def is_list(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def are_alike(records: Collection[Record]) -> bool:
    """Whether most of the values that some objects hold are in fields that most of them have.

    Many objects are also alike if they draw on a few fields, each of which is optional.
    """
    fields = Counter(chain.from_iterable(records))
    usual = sum(n for n in fields.values() if 2 * n > len(records))
    return 2 * usual > fields.total() or 0 < MANY * len(fields) <= len(records)


def is_map(value: Any) -> bool:
    """Whether the values of an object are several records."""
    return _has_only(value, lambda inner: isinstance(inner, dict)) and are_alike(value.values())


def set_apart(value: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The many records of an object, and its few other entries, such as a version or an index."""
    others = {name: inner for name, inner in value.items() if not isinstance(inner, dict)}
    if not others or MANY * len(others) > len(value) or isinstance(value, documents.Element):
        return value, {}
    return {name: inner for name, inner in value.items() if name not in others}, others


def are_plenty_in(document: Any) -> bool:
    """Whether a document has many records at its top level, which makes it a data file.

    Deeper ones do not count, as build files and lock files have those.
    """
    if not isinstance(document, dict):
        return False
    lists = (inner for inner in document.values() if is_list(inner) and len(inner) >= MANY)
    named = set_apart(document)[0]
    return any(are_alike(inner) and len(inner[0]) > 1 for inner in lists) or (
        len(named) >= MANY and is_map(named)
    )


def is_grouping(value: Any) -> bool:
    """Whether the values of an object are several lists of one sort of record."""
    if not _has_only(value, is_list):
        return False
    shapes = [dict.fromkeys(chain.from_iterable(group)) for group in value.values() if group]
    usual = set(shapes[0]).intersection(*shapes) if len(shapes) > 1 else set()
    return bool(usual) and all(2 * len(usual) > len(shape) for shape in shapes)


def of_map(value: dict[str, Any], column: str = NAME_COLUMN) -> list[Record]:
    """A record for each entry of an object, with its name first. A group is the field `records`."""

    def fields(record: Any) -> list[tuple[str, Any]]:
        own = record.items() if isinstance(record, dict) else [("records", record)]
        return [(f"{name} (field)" if name == column else name, inner) for name, inner in own]

    return [documents.mapping([(column, str(name)), *fields(v)]) for name, v in value.items()]


def around(value: Any) -> Any:
    """What a document holds beside its `PLACEHOLDER`, for when the records have moved."""
    if not isinstance(value, dict):
        return {} if value == PLACEHOLDER else value
    rest = {name: around(inner) for name, inner in value.items() if inner != PLACEHOLDER}
    return {name: inner for name, inner in rest.items() if inner != {} or value[name] == {}}


def _has_only(value: Any, test: Callable[[Any], bool]) -> bool:
    is_object = isinstance(value, dict) and not isinstance(value, documents.Element)
    return is_object and len(value) > 1 and all(map(test, value.values()))
