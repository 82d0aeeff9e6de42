"""A pivot: one version has a row for each value, and the other a column for each of their names."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations

from binoc_vcs.sdk.data.artifacts import Batch, Table, text
from binoc_vcs.tables.read.rows import Rows
from binoc_vcs.tables.read.sides import Sides
from binoc_vcs.tables.read.values import is_blank
from binoc_vcs.tables.reshape.reshaped import Reshape, reshaped

_MAX_NAMES = 20_000
"""No table has more columns than this, so a column with more values names none."""
_SAMPLE_NAMES = 3
"""The values that are looked for in the header, to learn what is put around them there."""


def candidates(sides: Sides) -> Iterator[tuple[Table, Table]]:
    """Both tables in the long shape, without the rows that have no value."""
    for wide in (0, 1):
        long_rows, wide_rows = sides[1 - wide], sides[wide]
        own = [name for name in long_rows.table.columns if name not in wide_rows.table.columns]
        spread = [name for name in wide_rows.table.columns if name not in long_rows.table.columns]
        if (
            len(own) != 2
            or len(spread) < 2
            or len(long_rows.table.columns) == 2 < len(wide_rows.top)
        ):
            continue
        for names, values in permutations(own):
            if len(melted := _melted_columns(long_rows, names, spread)) > 1:
                about = {
                    "names": names,
                    "values": values,
                    "columns": list(melted),
                    "wide": bool(wide),
                }
                reshape = Reshape("pivot", about)
                tables = (
                    _filled(long_rows, reshape),
                    _melted(wide_rows, long_rows.table, melted, reshape),
                )
                yield tables if wide else tables[::-1]


def _melted_columns(long: Rows, names: str, spread: Sequence[str]) -> dict[str, str]:
    """The wide columns that are called after values of the long table, each with its value."""
    place = list(long.table.columns).index(names)
    first = [cell for cell in dict.fromkeys(map(text, long.glance(place))) if cell]
    around = [("", "")] + [
        (before, after)
        for value in first[:_SAMPLE_NAMES]
        for before, found, after in (name.rpartition(value) for name in spread)
        if found
    ]
    header = set(spread)
    before, after = max(
        dict.fromkeys(around), key=lambda a: sum(f"{a[0]}{v}{a[1]}" in header for v in first)
    )
    if 2 * sum(f"{before}{value}{after}" in header for value in first) <= len(first):
        return {}
    known: set[str] = set()
    for cells in long.batches():
        known.update(map(text, cells.column(place)))
        if len(known) > _MAX_NAMES:
            return {}
    shapes = {_shape(value) for value in known if any(map(str.isdigit, value))}
    bare = {name: name.removeprefix(before).removesuffix(after) for name in spread}
    fitting = {name: value for name, value in bare.items() if name == f"{before}{value}{after}"}
    return {name: v for name, v in fitting.items() if v in known or _shape(v) in shapes}


def _shape(value: str) -> str:
    """A year or a date that only one version has is shaped like the others."""
    return re.sub(r"\d", "0", value)


def _filled(long: Rows, reshape: Reshape) -> Table:
    place = list(long.table.columns).index(reshape.params["values"])

    def read() -> Iterator[Batch]:
        for cells in long.exact().batches():
            yield [
                row for row in cells.select(range(long.width)).rows() if not is_blank(row[place])
            ]

    return reshaped(long.table, reshape, read=read)


def _melted(wide: Rows, long: Table, melted: Mapping[str, str], reshape: Reshape) -> Table:
    columns = list(wide.table.columns)
    kept = [n for n, name in enumerate(columns) if name not in melted]
    spread = [(columns.index(name), value) for name, value in melted.items()]
    own = reshape.params["names"], reshape.params["values"]

    def read() -> Iterator[Batch]:
        for cells in wide.exact().batches():
            ids = cells.select(kept).rows()
            for place, name in spread:
                pairs = zip(ids, cells.column(place), strict=True)
                yield [(*row, name, cell) for row, cell in pairs if not is_blank(cell)]

    types = dict(wide.table.types)
    if kind := types.get(next(iter(melted))):
        types[own[1]] = kind
    header = [*(columns[n] for n in kept), *own]
    return reshaped(
        wide.table, reshape, columns=header, read=read, types=types, large=wide.bulk or long.large
    )
