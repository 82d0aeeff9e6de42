"""A table's changed rows, in the form that both the template and the script draw."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from binoc_vcs.renderers.html import values
from binoc_vcs.renderers.html.values import Drawn
from binoc_vcs.sdk import CELLS, ROWS, words
from binoc_vcs.sdk.previews import CellEdit, ChangedRow, TablePreview, Value

_NARROW = 8
"""A table of so few columns has room for all the values of the rows that came or went."""
_PRINTABLE = 6
"""More columns than this do not fit a sheet of paper side by side."""
_SIDE_BY_SIDE = 4
"""About so many columns of old and new values fit on a screen."""
_LONG = 24
"""A value of more characters may be cut short on the screen."""
_ACTIONS = (
    ("add", "Added"),
    ("remove", "Removed"),
    ("modify", "Modified"),
    ("identical", "Only in columns that came or went"),
)


class ColumnHeading(NamedTuple):
    name: str
    label: str
    note: str
    """What befell the column itself."""
    action: str
    edits: int
    folded: bool
    in_row_name: bool


class ValueEdit(NamedTuple):
    """An edit of a cell, or of a value nested in it. A version that is not there is None."""

    path: str
    old: Drawn | None
    new: Drawn | None


class EditedCell(NamedTuple):
    old: str
    patterns: Sequence[str]
    lines: Sequence[ValueEdit]


class Row(NamedTuple):
    action: str
    name: str
    cells: Sequence[str]
    """As `extract` gives them."""
    drawn: Mapping[int, Drawn]
    """By column, for the unchanged cells that do not show as their bare text."""
    edits: Mapping[int, EditedCell]


class RowGrid:
    REPLACES = CELLS, ROWS
    """The kinds of stored example that a grid makes needless."""

    def __init__(self, name: str, preview: TablePreview, total: int) -> None:
        self.name = name
        self.total = total
        """How many rows changed, whether they are held or not."""
        self.naming = ", ".join(preview.naming) or "Row"
        self.rows = list(map(_row, preview.rows))
        self.actions = Counter(row.action for row in self.rows)
        self.patterns = Counter(
            pattern
            for row in self.rows
            for pattern in dict.fromkeys(p for edit in row.edits.values() for p in edit.patterns)
        )
        self.columns = self._headings(preview)

    @property
    def held(self) -> int:
        return len(self.rows) - self.actions["identical"]

    @cached_property
    def listed(self) -> list[Row]:
        """The rows that show at first. Those that only gained or lost columns would bury edits."""
        return [row for row in self.rows if row.action != "identical"] or self.rows

    @cached_property
    def order(self) -> list[int]:
        """The table's own, unless it is mostly edits in many columns. Then the busiest lead."""
        places = list(range(len(self.columns)))
        scattered = sum(column.edits > 0 for column in self.columns) > _SIDE_BY_SIDE
        if scattered and 2 * self.actions["modify"] > self.held:
            places.sort(key=lambda n: -self.columns[n].edits)
        return places

    @property
    def unfolded(self) -> list[int]:
        return [n for n in self.order if not self.columns[n].folded]

    @property
    def wide(self) -> bool:
        return len(self.unfolded) > _PRINTABLE

    @property
    def abridged(self) -> bool:
        """Whether any value is long or nested, and so is not shown whole at first."""
        edits = [edit for row in self.rows for edit in row.edits.values()]
        texts = chain((edit.old for edit in edits), *(row.cells for row in self.rows))
        nested = (line.path or None in line for edit in edits for line in edit.lines)
        return any(nested) or max(map(len, texts), default=0) > _LONG

    @cached_property
    def choices(self) -> dict[str, list[tuple[object, str, int]]]:
        """For each filter, the value, the label and the number of rows of each choice."""
        return {
            "actions": [(a, said, self.actions[a]) for a, said in _ACTIONS if self.actions[a]],
            "columns": [(n, c.label, c.edits) for n, c in enumerate(self.columns) if c.edits],
            "patterns": [(name, name, rows) for name, rows in self.patterns.most_common()],
        }

    @property
    def data(self) -> dict[str, object]:
        columns = [column._asdict() for column in self.columns]
        return {"columns": columns, "rows": self.rows, "order": self.order, "printable": _PRINTABLE}

    def _headings(self, preview: TablePreview) -> list[ColumnHeading]:
        edits = Counter(n for row in self.rows for n in row.edits)
        whole_rows = self.actions["add"] or self.actions["remove"]
        # Of a table that came or went, the columns did not come or go on their own.
        whole_table = len({column.action for column in preview.columns}) == 1 and (
            len(self.actions) == 1 and preview.columns[0].action in self.actions
        )
        actions = ["identical" if whole_table else column.action for column in preview.columns]
        only_rows = not edits and set(actions) <= {"identical"}
        roomy = whole_rows and (only_rows or len(actions) <= _NARROW)
        headings = []
        for n, (column, action) in enumerate(zip(preview.columns, actions, strict=True)):
            note = {"add": "added", "remove": "removed"}.get(action, "")
            if column.former_name is not None:
                note = f"was {words.visible(column.former_name)}"
            shown = edits[n] or note or (roomy and not column.in_row_name)
            label = words.visible(column.name)
            headings.append(
                ColumnHeading(
                    column.name, label, note, action, edits[n], not shown, column.in_row_name
                )
            )
        return headings


def _row(row: ChangedRow) -> Row:
    drawn = {
        n: shown
        for n, cell in enumerate(row.cells)
        if cell and n not in row.edits and not isinstance(shown := values.plain(cell), str)
    }
    edits = {n: _edit(edit, row.cells[n]) for n, edit in row.edits.items()}
    cells = list(map(values.text_of, row.cells))
    return Row(row.action, words.visible(row.name), cells, drawn, edits)


def _edit(edit: CellEdit, new: Value) -> EditedCell:
    lines = [_nested(*inner) for inner in edit.nested] or [
        ValueEdit("", *values.contrast(edit.old, new))
    ]
    return EditedCell(values.text_of(edit.old), list(dict.fromkeys(edit.patterns)), lines)


def _nested(path: str, old: Value, new: Value) -> ValueEdit:
    before, after = values.contrast(old, new)
    return ValueEdit(
        words.visible(path), None if old is None else before, None if new is None else after
    )
