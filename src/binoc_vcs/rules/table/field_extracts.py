"""Every changed value of a table by its dotted path, for the aspect `fields_changed`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from binoc_vcs.sdk.data import documents
from binoc_vcs.sdk.data.artifacts import NULL, Cell, text
from binoc_vcs.sdk.data.semantics import Tolerance
from binoc_vcs.tables.align import fields
from binoc_vcs.tables.align.alignment import Alignment
from binoc_vcs.tables.changes import edited_rows, unpaired_rows
from binoc_vcs.tables.nested.cells import NestedColumns, versions
from binoc_vcs.tables.nested.differences import Difference, indexed
from binoc_vcs.tables.read.cells import Cells, Indexes
from binoc_vcs.tables.read.rows import Rows
from binoc_vcs.tables.read.sides import Sides
from binoc_vcs.tables.tolerance import covers

Row = Sequence[Cell]


def header(alignment: Alignment, own: Sequence[str]) -> list[str]:
    """The key's columns, or else one for the row's number, and then the extract's own."""
    key = [f"key_{name}" if name in own else name for name in alignment.key_names]
    return [*(key or ["row"]), *own]


def of_table(sides: Sides, alignment: Alignment, tolerance: Tolerance | None) -> Iterator[Row]:
    yield header(alignment, ["field", "action", "old_value", "new_value", "place"])
    for key, found in _differences(sides, alignment, tolerance):
        yield [*key, found.path, found.action, *versions(found), indexed(found.steps)]


def of_records(
    sides: Sides, alignment: Alignment, tolerance: Tolerance | None
) -> Iterator[list[str]]:
    """Lines of record, field, action, old value and new value. A whole record has no field."""
    for side, action in enumerate(("removed", "added")):
        for batch in unpaired_rows(sides[side], side, alignment):
            keys = _keys(alignment, side, batch.numbers, batch.cells)
            for key, row in zip(keys, batch.cells.rows(), strict=True):
                record = _as_json(sides[side], row)
                yield [
                    ",".join(map(text, key)),
                    "",
                    action,
                    *(("", record) if side else (record, "")),
                ]
    for key, found in _differences(sides, alignment, tolerance):
        yield [",".join(map(text, key)), found.path, found.action, *map(text, versions(found))]


def _differences(
    sides: Sides, alignment: Alignment, tolerance: Tolerance | None
) -> Iterator[tuple[Row, Difference]]:
    """Every changed value with its row's key. A nested cell gives one for each thing in it."""
    nested = NestedColumns(sides, alignment)
    for batch in edited_rows(*sides, alignment, tolerance):
        before, after = (cells.rows() for cells in batch.shared)
        keys = _keys(alignment, 1, batch.numbers[1], batch.cells[1])
        changed = ((n, c) for c, rows in batch.differences.items() for n in rows.tolist())
        for n, column in sorted(changed):
            old, new = before[n][column], after[n][column]
            if column not in nested.names:
                yield keys[n], Difference((alignment.shared_names[column],), "changed", old, new)
                continue
            for difference in nested.differences(column, old, new):
                if not (tolerance and covers(tolerance, difference, alignment.key_names)):
                    yield keys[n], difference


def _keys(alignment: Alignment, side: int, numbers: Indexes, cells: Cells) -> Sequence[Row]:
    if alignment.key:
        return fields.read(alignment.key, side, cells).rows()
    return [[str(number + 1)] for number in numbers.tolist()]


def _as_json(rows: Rows, row: Row) -> str:
    def spelled(name: str, cell: str) -> str:
        kind = rows.table.types.get(name, "")
        nested = documents.is_nested(kind) and not isinstance(documents.value_of(cell), str)
        bare = nested or kind in ("number", "boolean")
        return "null" if cell == NULL else cell if bare else documents.canonical(cell)

    filled = ((name, cell) for name, cell in zip(rows.names, row, strict=False) if cell is not None)
    return "{" + ", ".join(f"{documents.canonical(n)}: {spelled(n, c)}" for n, c in filled) + "}"
