"""Records that were grouped in lists or taken out of them, and fields that were put in objects."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from binoc_vcs.sdk.data import documents, records
from binoc_vcs.sdk.data.artifacts import NULL, Batch, Cell, Table, column_names
from binoc_vcs.tables.nested.cells import cell_of, is_nested
from binoc_vcs.tables.read.rows import Rows
from binoc_vcs.tables.read.sides import Sides
from binoc_vcs.tables.reshape.reshaped import Reshape, reshaped

_MAX_LEVELS = 3
"""How many lists within lists are opened, as for towns in districts in regions."""
_MAX_FIELDS = 1000
"""Objects with more names than this are keyed by data, and have no columns to offer."""
_Parts = Callable[[Any], Sequence[records.Record]]
"""Gives the records that one nested value is laid out as."""


def regrouped(sides: Sides) -> Iterator[tuple[Table, Table]]:
    """Both tables with a row for each record of their lists, where the other has their fields."""
    rows, lists = list(sides), (list[str](), list[str]())
    for _ in range(_MAX_LEVELS):
        found = [_misplaced_list(rows[n], rows[1 - n]) for n in (0, 1)]
        if not any(found):
            break
        for n, column in enumerate(found):
            if column:
                lists[n].append(column)
                table = _laid_out(rows[n], column, lambda items: items or [{}], {})
                rows[n] = Rows(table, bulk=rows[n].bulk)
    if any(lists):
        # The columns outside the lists are what the records are grouped by.
        by = [
            [name for name in side.table.columns if name not in opened] if opened else []
            for side, opened in zip(sides, lists, strict=True)
        ]
        reshape = Reshape("regroup", {"from": by[0], "to": by[1], "lists": list(map(bool, lists))})
        yield reshaped(rows[0].table, reshape), reshaped(rows[1].table, reshape)


def nested(sides: Sides) -> Iterator[tuple[Table, Table]]:
    """Both tables with a column for each field of the objects that the other has as columns."""
    for side in (0, 1):
        rows, other = sides[side], sides[1 - side].table
        spare = [name for name in other.columns if name not in rows.table.columns]
        objects = {}
        for column, first in _nested_columns(rows).items():
            paths = list(dict.fromkeys(p for v in first if isinstance(v, dict) for p in _leaves(v)))
            named = {path: name for path in paths if (name := _namesake(column, path, spare))}
            if column not in other.columns and 2 * len(named) > len(paths):
                objects[column] = named
                spare = [name for name in spare if name not in named.values()]
        for column, named in objects.items():
            table = _laid_out(rows, column, lambda v: [_leaves(v)], named, prefix=f"{column}.")
            rows = Rows(table, bulk=rows.bulk)
        if objects:
            moved = {column: list(named.values()) for column, named in objects.items()}
            reshape = Reshape("nest", {"objects": moved, "flattened": not side})
            tables = reshaped(rows.table, reshape), reshaped(other, reshape)
            yield tables[::-1] if side else tables


def _nested_columns(rows: Rows) -> dict[str, list[Any]]:
    """The first values of each column that holds only lists or objects."""
    found = {
        name: [documents.value_of(cell) for cell in rows.glance(n) if cell not in (None, NULL)]
        for n, name in enumerate(rows.table.columns)
        if is_nested(rows, n)
    }
    return {n: first for n, first in found.items() if not any(isinstance(v, str) for v in first)}


def _lists(rows: Rows) -> dict[str, set[str]]:
    """The columns that hold lists of records, each with the names that those have at any depth."""
    columns = _nested_columns(rows).items()
    return {name: _names(first) for name, first in columns if all(map(records.is_list, first))}


def _names(value: Any) -> set[str]:
    items = value if isinstance(value, list) else ()
    own = [
        {*item, *_names(list(item.values()))} if isinstance(item, dict) else _names(item)
        for item in items
    ]
    return set().union(*own)


def _misplaced_list(rows: Rows, other: Rows) -> str | None:
    """A list whose records have fields that the other version keeps outside its own such list."""
    theirs, outside = _lists(other), set(other.table.columns) - set(rows.table.columns)
    anywhere = set(other.table.columns).union(*theirs.values())
    gained = set().union(*theirs.values()) & (set(rows.table.columns) - set(other.table.columns))
    for column, names in _lists(rows).items():
        same_records = 2 * len(names & anywhere) > len(names)
        if same_records and (names & outside or gained):
            return column
    return None


def _leaves(value: Any, path: str = "") -> records.Record:
    if not isinstance(value, dict):
        return {path.removeprefix("."): value} if path else {}
    return {p: v for name in value for p, v in _leaves(value[name], f"{path}.{name}").items()}


def _namesake(column: str, path: str, names: Iterable[str]) -> str | None:
    """The column that is called as a nested field is, with or without the names around it."""

    def plain(name: str) -> str:
        return "".join(filter(str.isalnum, name.casefold()))

    spellings = [
        plain(column + path),
        plain(path + column),
        plain(path),
        plain(path.rpartition(".")[2]),
    ]
    return next((name for spelling in spellings for name in names if plain(name) == spelling), None)


def _laid_out(
    rows: Rows, column: str, parts: _Parts, called: Mapping[str, str], prefix: str = ""
) -> Table:
    """The table with the fields of one column's records as columns, and a row for each record."""
    table, place = rows.table, list(rows.table.columns).index(column)
    outer = [n for n in range(len(table.columns)) if n != place]
    null = NULL if table.format in ("JSON", "YAML") else None  # others have no absent fields

    def each() -> Iterator[list[tuple[Sequence[Cell], records.Record]]]:
        for cells in rows.exact().batches():
            pairs = zip(
                cells.select(outer).rows(),
                map(documents.value_of, cells.column(place)),
                strict=True,
            )
            yield [(row, part) for row, value in pairs for part in _records(parts, value, column)]

    types: dict[str, str] = {}
    for name, value in (
        entry for batch in each() for _, record in batch for entry in record.items()
    ):
        if len(types) < _MAX_FIELDS or name in types:
            types[name] = _type(value) or types.get(name, "")

    def read() -> Iterator[Batch]:
        for batch in each():
            yield [
                (
                    *row,
                    *(
                        null
                        if record.get(n, "") is None
                        else cell_of(record[n])
                        if n in record
                        else None
                        for n in types
                    ),
                )
                for row, record in batch
            ]

    inner = [called.get(name, prefix + name) for name in types]
    names = column_names(
        [*inner, *(table.columns[n] for n in outer)]
    )  # the records keep their names
    columns = [*names[len(inner) :], *names[: len(inner)]]
    kinds = [*(table.types.get(table.columns[n], "") for n in outer), *types.values()]
    laid_out = reshaped(table, Reshape("nest"), columns=columns, read=read)
    return replace(
        laid_out, types={name: kind for name, kind in zip(columns, kinds, strict=True) if kind}
    )


def _records(parts: _Parts, value: Any, column: str) -> Sequence[records.Record]:
    """A value of an unexpected sort stays in a column of its own, so that nothing is lost."""
    if value is None or value == NULL:
        return [{}]
    found = parts(value) if isinstance(value, dict | list) else None
    return (
        found if records.is_list(found) and found and (found[0] or not value) else [{column: value}]
    )


def _type(value: Any) -> str:
    kinds = {dict: "object", list: "list", documents.Number: "number", bool: "boolean", str: "text"}
    return kinds.get(type(value), "")
