"""What befell each changed cell of the first edited rows, in words to filter a preview by."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from binoc_vcs.rules.table import shown
from binoc_vcs.sdk import words
from binoc_vcs.sdk.data.artifacts import Cell, text
from binoc_vcs.sdk.data.semantics import Tolerance
from binoc_vcs.sdk.previews import Described, NestedEdit, Value
from binoc_vcs.tables.align.alignment import Alignment
from binoc_vcs.tables.analyse.pending import FieldSplitter
from binoc_vcs.tables.changes import EditedRows, edited_rows
from binoc_vcs.tables.nested.cells import versions
from binoc_vcs.tables.nested.differences import Difference, indexed
from binoc_vcs.tables.read import kinds
from binoc_vcs.tables.read.sides import Sides

_PATTERNS = {
    "other": "other edits",
    "revised": "number revised",
    "refined": "gained decimal places",
    "filled": "filled in",
    "case": "letter case",
    "whitespace": "spacing",
    "accents": "encoding of accents",
    "leading-zeros": "leading zeros lost",
    "damaged": "garbled characters",
    "noise": "after the 14th digit",
    "shifted": "moved by hours",
    "listed": "became a list",
    "unlisted": "ceased to be a list",
    "quoted": "put in quotes",
    "unquoted": "lost its quotes",
    "overwritten": "number became text",
}
"""The kinds of change whose own names would not be understood."""
_MANY = 3
"""So many cells that went from one value to one other are a pattern of their own."""
_MAX_REPLACEMENTS = 6
_MAX_QUOTED = 24
"""The characters of a value that the name of a pattern holds."""


@dataclass
class Judged:
    patterns: list[str] = field(default_factory=list)
    nested: list[NestedEdit] = field(default_factory=list)


RowEdits = dict[int, dict[int, Judged]]
"""By the row's number in the old table, and then by the column's place among the shared ones."""


def first_edits(
    sides: Sides, alignment: Alignment, tolerance: Tolerance | None, count: int
) -> RowEdits:
    layout, found = FieldSplitter(sides, alignment, tolerance, private=False), RowEdits()
    values: list[tuple[Judged, tuple[Cell, Cell], kinds.ChangeKind]] = []
    for batch in _first_rows(edited_rows(*sides, alignment, tolerance), count):
        rows = [found.setdefault(number, {}) for number in batch.numbers[0].tolist()]
        for column, places in sorted(batch.differences.items()):
            for n in places.tolist():
                rows[n][column] = Judged()
        pending, nested = layout.split(batch)
        for changes in pending.fields.values():
            swaps = zip(changes.old.column(0), changes.new.column(0), strict=True)
            for n, swap in zip(changes.rows.tolist(), swaps, strict=True):
                kind = changes.field.spelling.judge(*swap)
                values.append((rows[n][changes.field.holder], swap, kind))
        holders = {name: n for n, name in layout.nested.names.items()}
        for change in nested:
            cell = rows[change.row][holders[str(change.difference.steps[0])]]
            _add_nested(cell, change.difference)
    replacements = Counter(swap for _, swap, kind in values if kind == kinds.OTHER)
    common = {swap for swap, n in replacements.most_common(_MAX_REPLACEMENTS) if n >= _MANY}
    for cell, swap, kind in values:
        usual = _PATTERNS.get(kind.name) or kind.name.replace("-", " ")
        cell.patterns.append(" → ".join(map(_quoted, swap)) if swap in common else usual)
    return found


def value_of(cell: Cell) -> Value:
    said = shown.cell(cell)
    return cell if said == cell else Described(text(cell), said or "")


def _first_rows(batches: Iterator[EditedRows], count: int) -> Iterator[EditedRows]:
    """So many of the rows in which a cell changed. No more of the table is read."""
    while count and (batch := next(batches, None)):
        kept = batch.touched[:count]
        count -= len(kept)
        yield EditedRows(
            (batch.numbers[0][kept], batch.numbers[1][kept]),
            (batch.cells[0].take(kept), batch.cells[1].take(kept)),
            batch.alignment,
            {n: mask[kept] for n, mask in batch.tolerated.items()},
        )


def _add_nested(cell: Judged, difference: Difference) -> None:
    if difference.action != "changed":
        what = (
            "list"
            if difference.action == "reordered"
            else "item"
            if difference.is_item
            else "field"
        )
        cell.patterns.append(f"{what} {difference.action}")
    if (path := indexed(difference.steps[1:])) or difference.action != "changed":
        cell.nested.append(NestedEdit(path, *map(value_of, versions(difference))))


def _quoted(cell: Cell) -> str:
    return "missing" if cell is None else words.shown(shown.cell(cell) or "", _MAX_QUOTED)
