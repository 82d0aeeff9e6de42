"""The fields by which rows are matched: shared columns, and the values nested inside them."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any
from zlib import crc32

import numpy as np

from binoc_vcs.frozen import frozen
from binoc_vcs.sdk.data import geometry
from binoc_vcs.sdk.data.artifacts import Cell
from binoc_vcs.sdk.data.sparse import existing
from binoc_vcs.tables.align import dates, parameters
from binoc_vcs.tables.align.dates import DateReading
from binoc_vcs.tables.read import values
from binoc_vcs.tables.read.cells import Cells, Respelling
from binoc_vcs.tables.read.rows import Rows

Path = tuple[str, ...]


@frozen
class Field:
    """A column that both tables have or, with a `path`, a value in the objects that it holds."""

    columns: tuple[str, str]
    """The column's old and new name."""
    places: tuple[int, int]
    path: Path = ()
    dates: tuple[DateReading, ...] = ()
    """How to read each side's dates, if the two spell them differently."""
    others: tuple[Field, ...] = ()
    """If there are any, this field is only a digest of these, and has no name."""

    @property
    def names(self) -> list[str]:
        """The field's dotted name on the old side, and on the new."""
        return [".".join((column, *self.path)) for column in self.columns]

    @property
    def name(self) -> str:
        """The field's dotted name on the new side."""
        return self.names[1]

    def inverse(self) -> Field:
        return Field(self.columns[::-1], self.places[::-1], self.path, self.dates[::-1])

    def order(self) -> tuple[int, Path]:
        """Sorts fields as the new table has them."""
        return self.places[1], self.path


def read(fields: Sequence[Field], side: int, rows: Cells) -> Cells:
    """A column for each field, from whole rows of one side."""
    nested = {n: field for n, field in enumerate(fields) if field.path}
    places = {field.places[side] for field in nested.values()}
    objects = {place: list(map(_parsed, rows.column(place))) for place in places}
    return rows.select([field.places[side] for field in fields]).replaced(
        {n: [_at(o, f.path) for o in objects[f.places[side]]] for n, f in nested.items()}
        | {n: _digests(f.others, side, rows) for n, f in enumerate(fields) if f.others}
    )


def _digests(fields: Sequence[Field], side: int, rows: Cells) -> list[Cell]:
    """One text a row, which is blank where all the fields are."""
    cells, sums = comparable(fields, side, rows), [0] * len(rows)
    for place in range(len(fields)):
        if found := dict(existing(cells.column(place))):
            for row, loose in zip(found, values.loose_hashes(found.values()), strict=True):
                sums[row] += loose and crc32(f"{place} {loose}".encode())
    return [f"#{total}" if total else None for total in sums]


def comparable(fields: Sequence[Field], side: int, rows: Cells) -> Cells:
    """As `read`, with dates spelled as on the other side."""
    dated = {n: Respelling(".", field.dates[side]) for n, field in enumerate(fields) if field.dates}
    cells = read(fields, side, rows)
    return cells.respelled(dated) if dated else cells


def every_field(sides: Sequence[Rows], links: Mapping[int, int]) -> list[Field]:
    """In an order that depends neither on the files' own nor on which side is the older."""
    columns = shared_columns(sides, links)
    found = sorted([*columns, *_nested_fields(sides, columns)], key=lambda f: sorted(f.names))
    old, new = (read(found, n, side.top) for n, side in enumerate(sides))
    return [
        replace(field, dates=dates.readings(old.column(n), new.column(n)))
        for n, field in enumerate(found)
    ]


def to_match_by(sides: Sequence[Rows], links: Mapping[int, int]) -> list[Field]:
    """`every_field`, or of very many the fullest and a digest of the others."""
    every = every_field(sides, links)
    if len(every) <= parameters.MAX_FIELDS:
        return every
    blanks = np.add(*(read(every, n, s.top).blanks().sum(axis=0) for n, s in enumerate(sides)))
    ranked = sorted(range(len(every)), key=lambda n: (blanks[n], sorted(every[n].places)))
    fullest = set(ranked[: parameters.MAX_FIELDS])
    others = tuple(field for n, field in enumerate(every) if n not in fullest)
    return [*(every[n] for n in sorted(fullest)), Field(("", ""), others[0].places, others=others)]


def shared_columns(sides: Sequence[Rows], links: Mapping[int, int]) -> list[Field]:
    old, new = (side.names for side in sides)
    return [Field((old[i], new[j]), (i, j)) for i, j in links.items()]


def named(sides: Sequence[Rows], links: Mapping[int, int], name: str) -> Field | None:
    """The field that both tables have under this column name or dotted path."""
    columns = [c for c in shared_columns(sides, links) if c.columns[0] == c.columns[1]]
    if whole := next((column for column in columns if column.columns[1] == name), None):
        return whole
    holders = [column for column in columns if name.startswith(column.columns[1] + ".")]
    return next((field for field in _count_fields(sides, holders) if field.names[1] == name), None)


def of_table(rows: Rows) -> list[Field]:
    """The columns of one table, and the nested fields that most of its rows have, in its order."""
    columns = shared_columns([rows, rows], {n: n for n in range(rows.width)})
    return sorted([*columns, *_nested_fields([rows], columns)], key=lambda field: field.places)


def in_table(rows: Rows, name: str) -> Field | None:
    """The field of one table that has this column name or dotted path."""
    holders = (n for n, column in enumerate(rows.names) if f"{name}.".startswith(f"{column}."))
    return named([rows, rows], {n: n for n in holders}, name)


def _nested_fields(sides: Sequence[Rows], columns: Sequence[Field]) -> list[Field]:
    """The nested fields that most rows have, the shallowest first."""
    counts = _count_fields(sides, columns)
    rows = sum(len(side.top) for side in sides)
    usual = [field for field, count in counts.items() if 2 * count > rows]
    usual.sort(key=lambda field: (len(field.path), -counts[field], sorted(field.names)))
    return usual[: parameters.MAX_NESTED_FIELDS]


def _count_fields(sides: Sequence[Rows], columns: Sequence[Field]) -> Counter[Field]:
    """How many of the first rows have each nested field. Only typed formats can nest."""
    return Counter(
        Field(column.columns, column.places, path)
        for n, side in enumerate(sides)
        for column in columns
        if side.table.types
        for cell in filter(None, side.glance(column.places[n]))
        for path in _paths(_parsed(cell))
    )


def _parsed(cell: Cell) -> Any:
    """The object that a cell spells, with its numbers as written. None for any other cell."""
    try:
        return json.loads(cell, parse_int=str, parse_float=str) if cell and cell[0] == "{" else None
    except (ValueError, RecursionError):
        return None


def _paths(value: Any) -> Iterator[Path]:
    has_fields = isinstance(value, dict) and not geometry.is_geometry(value)
    for name, inner in value.items() if has_fields else ():
        if isinstance(inner, dict):
            yield from ((name, *path) for path in _paths(inner))
        else:
            yield (name,)


def _at(value: Any, path: Path) -> Cell:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value if value is None or isinstance(value, str) else json.dumps(value)
