"""The changed rows of a table for a report, from the alignment and the stream behind `extract`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, zip_longest

import numpy as np

from binoc_vcs.rules.table.aligning import aligned
from binoc_vcs.rules.table.preview_edits import RowEdits, first_edits, value_of
from binoc_vcs.sdk import Context, Pair
from binoc_vcs.sdk.data import Table
from binoc_vcs.sdk.data.semantics import settings_in
from binoc_vcs.sdk.previews import (
    Action,
    Allowance,
    CellEdit,
    ChangedRow,
    Column,
    TablePreview,
    fair_shares,
)
from binoc_vcs.tables import joins
from binoc_vcs.tables.align.alignment import Alignment
from binoc_vcs.tables.naming import PairNamer
from binoc_vcs.tables.read.cells import Indexes

_CHARS_IN_A_CELL = 4
"""The least that a cell costs in a page. It bounds how many rows of a wide table are read."""

Places = tuple[int | None, int | None]
"""Where a column stands in the old table and in the new."""
Placed = tuple[float, ChangedRow]
"""A row, after its position among the rows of the new table."""


def preview(
    pair: Pair, old: Table | None, new: Table | None, allowance: Allowance, context: Context
) -> TablePreview:
    """If not all rows fit, the removed, the added and the edited ones get equal room.

    Where columns came or went, the other rows get the room that is left, to show those columns.
    """
    sides, alignment = aligned(pair, old, new, context)
    settings = settings_in(context.dataset(), pair.node)
    reader = _Reader(PairNamer((sides[0].exact(), sides[1].exact()), alignment, settings.label))
    room = allowance.rows
    if allowance.characters is not None:
        room = min(room, 1 + allowance.characters // (_CHARS_IN_A_CELL * len(reader.places) + 1))
    removed, added = map(len, alignment.unpaired)
    shares = fair_shares([removed, added, len(alignment.edited)], room)
    edits = first_edits(sides, alignment, settings.tolerance, shares[2])
    shares = fair_shares([removed, added], room - len(edits))  # a tolerance may have left room
    kinds = [
        *(reader.unpaired(side, alignment.unpaired[side][: shares[side]]) for side in (0, 1)),
        reader.paired("modify", edits),
    ]
    rows = list(filter(None, chain.from_iterable(zip_longest(*kinds))))
    if old and new and any(alignment.spare) and len(rows) < room:
        paired = np.flatnonzero(alignment.partner != joins.UNPAIRED)
        same = np.setdiff1d(paired, list(edits))[: room - len(rows)]
        rows += reader.paired("identical", {row: {} for row in same.tolist()})
    rows = sorted(_fitting(rows, allowance.characters), key=lambda placed: placed[0])
    namer = reader.namer.namer(1 if new else 0)
    naming = [*namer.label, *namer.key]
    named = {field.name for field in naming if not field.path}
    return TablePreview(
        [_column(places, alignment, named) for places in reader.places],
        [row for _, row in rows],
        added,
        removed,
        list(dict.fromkeys(field.name for field in naming)),
    )


class _Reader:
    """Reads rows as their files spell them, into the columns of both tables together."""

    def __init__(self, namer: PairNamer) -> None:
        self.namer = namer
        self.sides, self.alignment = namer.sides, namer.alignment
        self.places = _merged_columns(self.alignment)

    def unpaired(self, side: int, numbers: Indexes) -> list[Placed]:
        if not len(numbers):
            return []
        cells = self.sides[side].take(numbers).select(range(self.sides[side].width))
        names = self.namer.namer(side).names(numbers, cells)
        positions = numbers if side else _former_positions(self.alignment, numbers)
        own = [places[side] for places in self.places]
        action: Action = "add" if side else "remove"
        return [
            (
                position,
                ChangedRow(
                    action, str(name), [None if n is None else value_of(row[n]) for n in own], {}
                ),
            )
            for position, name, row in zip(positions.tolist(), names, cells.rows(), strict=True)
        ]

    def paired(self, action: Action, edits: RowEdits) -> list[Placed]:
        if not edits:
            return []
        old_numbers = np.array(list(edits), np.int64)
        numbers = old_numbers, self.alignment.partner[old_numbers]
        cells = [s.take(n).select(range(s.width)) for s, n in zip(self.sides, numbers, strict=True)]
        names = self.namer.paired(old_numbers, cells)
        shared = [(self.places.index(link), link[0]) for link in self.alignment.columns.items()]
        found = []
        for name, changed, before, after in zip(
            names, edits.values(), cells[0].rows(), cells[1].rows(), strict=True
        ):
            newest = [before[i or 0] if j is None else after[j] for i, j in self.places]
            own = {
                shared[n][0]: CellEdit(value_of(before[shared[n][1]]), edit.patterns, edit.nested)
                for n, edit in changed.items()
            }
            found.append(
                (float(name.number), ChangedRow(action, str(name), [*map(value_of, newest)], own))
            )
        return found


def _merged_columns(alignment: Alignment) -> list[Places]:
    """In the new table's order, with each removed column after the one that it used to follow."""
    former = {j: i for i, j in alignment.columns.items()}
    following: dict[int | None, list[Places]] = {}
    survivor = None
    for i in sorted(alignment.compared(0)):
        if i in alignment.columns:
            survivor = alignment.columns[i]
        else:
            following.setdefault(survivor, []).append((i, None))
    columns = list(following.get(None, ()))
    for j in sorted(alignment.compared(1)):
        columns += [(former.get(j), j), *following.get(j, ())]
    return columns


def _column(places: Places, alignment: Alignment, named: set[str]) -> Column:
    old, new = (None if n is None else alignment.names[s][n] for s, n in enumerate(places))
    name = new or old or ""
    action: Action = "add" if old is None else "remove" if new is None else "identical"
    return Column(name, action, old if old != name else None, name in named)


def _former_positions(alignment: Alignment, removed: Indexes) -> np.typing.NDArray[np.float64]:
    """Just after the new place of the last row before each that is still there."""
    kept = np.flatnonzero(alignment.partner != joins.UNPAIRED)
    places = np.concatenate([[-1], alignment.partner[kept]])
    return np.asarray(places[np.searchsorted(kept, removed)] + 0.5, np.float64)


def _fitting(rows: Sequence[Placed], characters: int | None) -> Iterator[Placed]:
    for placed, used in zip(rows, accumulate(map(_size, rows)), strict=True):
        if characters is not None and used > characters:
            return
        yield placed


def _size(placed: Placed) -> int:
    row = placed[1]
    cells = [*row.cells, *(edit.old for edit in row.edits.values())]
    return sum(_CHARS_IN_A_CELL + len(str(cell)) for cell in cells)
