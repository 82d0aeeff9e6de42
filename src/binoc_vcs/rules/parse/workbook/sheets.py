"""A workbook as a collection, with a table for each sheet."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import islice, pairwise
from typing import Any

from binoc_vcs.frozen import frozen
from binoc_vcs.rules.parse import header, typed
from binoc_vcs.rules.parse.workbook.files import opened
from binoc_vcs.rules.parse.workbook.grid import ErrorValue, SheetGrid
from binoc_vcs.sdk import Artifact, Context, Descriptor, Item, Node
from binoc_vcs.sdk.data import COLLECTION, Table, TablePart, table_settings
from binoc_vcs.sdk.data.artifacts import Batch
from binoc_vcs.sdk.data.blanks import WithoutBlanks
from binoc_vcs.sdk.data.capacity import DEFAULT, Capacity
from binoc_vcs.sdk.data.definitions import Formulas
from binoc_vcs.sdk.data.semantics import Parse, capacity_in
from binoc_vcs.sdk.data.sparse import Sparse, is_sparse

_MAX_GAP = 4
"""So many blank columns in a row are spacers within a table. More lead up to a stray cell."""
_BATCH_CELLS = 200_000
_LARGE_CELLS = 5_000_000
"""A table of more cells is read a batch at a time, and without its blanks if most cells are."""


@frozen
class WorkbookContents:
    """The value of the collection. As text it names the kind of file, as the artifact asks."""

    dialect: str
    unread: str
    """What the file may hold that is neither compared nor mere styling."""
    unread_digest: str | None

    def __str__(self) -> str:
        return "workbook"


class Sheet(TablePart):
    def table(self, node: Node, context: Context) -> Table:
        return table(
            self.file, self.name, table_settings(node, context).parse, capacity_in(context)
        )


class Workbook:
    descriptor = Descriptor(
        name="binoc.parse.workbook",
        suffixes=(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
        formats=(COLLECTION,),
        data=True,
        opens=True,
    )

    def parse(self, node: Node, context: Context) -> Artifact:
        with opened(node.item, capacity_in(context)) as book:
            contents = WorkbookContents(book.dialect, book.unread, book.unread_digest())
        sheets = [Sheet(name, node.item) for name in book.sheets]
        return Artifact(COLLECTION, self.descriptor.name, contents, parts=sheets)


def table(file: Item, sheet: str, parse: Parse, capacity: Capacity = DEFAULT) -> Table:
    """One sheet as a table, without its blank rows and its long runs of blank columns."""
    with opened(file, capacity) as book:
        grid = book.grid(sheet)
    filled, columns = sorted(grid.rows), _used_columns(grid)
    capacity.check_sheet(len(filled) * len(columns))

    def cells(row: int) -> list[str]:
        values = grid.rows.get(row)
        return (
            [typed.cell(values[c]) or "" if c in values else "" for c in columns] if values else []
        )

    top = filled[0] if filled and parse.skip_rows is None else 0
    sample = range(top, filled[-1] + 1 if filled else 0)[: header.sample_size(parse)]
    layout = header.locate(list(map(cells, sample)), parse, [c - columns[0] for c in columns])
    body = [row for row in filled if row >= top + layout.start]

    places, spanned = {column: n for n, column in enumerate(columns)}, len(body) * len(columns)
    held = sum(len(grid.rows[row]) for row in body)
    sparse = spanned > _LARGE_CELLS and is_sparse(held, spanned)

    def filled_cells(row: int) -> Sparse:
        found = {places[c]: cell for c, v in grid.rows[row].items() if (cell := typed.cell(v))}
        return Sparse(found, len(columns))

    def read() -> Iterator[Batch]:
        rows = map(filled_cells if sparse else cells, body)
        size = 1 + _BATCH_CELLS * len(body) // max(1, held if sparse else spanned)
        while batch := list(islice(rows, size)):
            yield batch

    def kinds() -> Iterator[str]:
        rows = (grid.rows[row] for row in body)
        return (str([typed.type_name([type(row[c])]) for c in sorted(row)]) for row in rows)

    return (WithoutBlanks if sparse else Table)(
        columns=layout.columns,
        read=read,
        format="sheet",
        large=spanned > _LARGE_CELLS,
        types=typed.column_types(layout.columns, _kinds(grid, body, columns)),
        form=layout.form,
        guesses=layout.guesses,
        header_in_doubt=layout.header_in_doubt,
        type_digest=lambda: typed.digest(kinds()),
        formulas=Formulas(
            by_place=grid.formulas,
            dialect=book.dialect,
            sheet=sheet,
            above=top + layout.start - 1,
            rows=body,
            columns=columns,
            sheets={name: partial(table, file, name, Parse(), capacity) for name in book.sheets},
        ),
    )


def _used_columns(grid: SheetGrid) -> list[int]:
    filled = sorted({column for row in grid.rows.values() for column in row})
    spacers = (range(a + 1, b) for a, b in pairwise(filled) if b - a - 1 <= _MAX_GAP)
    return sorted([*filled, *(column for gap in spacers for column in gap)])


def _kinds(grid: SheetGrid, rows: list[int], columns: list[int]) -> list[set[type[Any]]]:
    """The types of the values in each column."""
    kinds: dict[int, set[type[Any]]] = {column: set() for column in columns}
    for column, kind in {(c, type(v)) for row in rows for c, v in grid.rows[row].items()}:
        kinds[column].add(kind)
    return [found - {ErrorValue} for found in kinds.values()]
