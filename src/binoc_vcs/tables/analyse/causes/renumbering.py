"""Ids that were only dealt out anew, as when a row is inserted above them."""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np

from binoc_vcs.sdk.data.artifacts import Cell
from binoc_vcs.tables.analyse.causes.cause import Cause
from binoc_vcs.tables.analyse.pending import FieldChanges, Pending
from binoc_vcs.tables.read import roles
from binoc_vcs.tables.read.cells import Mask
from binoc_vcs.tables.read.sides import Sides

_MANY = 3
"""Fewer ids than this are shown one by one."""
_serial = re.compile(r"(\D*)([0-9]{1,15})").fullmatch
"""A number, perhaps after a prefix, as in ex0042."""
_hash = re.compile(r"[0-9a-fA-F-]{16,}").fullmatch


class Renumbered(Cause):
    def __init__(self, field: str) -> None:
        super().__init__("renumbered")
        self.field = field

    def explains(self, pending: Pending) -> dict[str, Mask]:
        if not (changes := pending.fields.get(self.field)):
            return {}
        old, new = (cells.plain_numbers(0) for cells in (changes.old, changes.new))
        explained = (old % 1 == 0) & (new % 1 == 0) & (old != new)
        rest = changes.take(unread := np.flatnonzero(~explained))
        explained[unread] = list(map(_is_another_id, rest.old.column(0), rest.new.column(0)))
        return {self.field: explained}


def propose(pending: Pending, sides: Sides) -> Iterator[Cause]:
    """The columns of ids that are unique on both sides, and that count the rows or all changed."""
    alignment = pending.batch.alignment
    for name, changes in list(pending.fields.items()):
        called_id = roles.is_called_id(name)
        called = called_id or roles.is_called_row_number(name)
        if changes.field.column is None or not called or len(changes.sample) < _MANY:
            continue
        places = [alignment.places(n)[changes.field.column] for n in (0, 1)]
        if (
            all(_is_another_id(*pair) for pair in changes.sample)
            and (
                _counts_rows(changes, sides[1].count)
                or (called_id and _all_changed(changes, pending, sides))
            )
            and all(side.distinct([p]) == side.count for side, p in zip(sides, places, strict=True))
        ):
            yield Renumbered(name)


def _is_another_id(old: Cell, new: Cell) -> bool:
    """Whether two ids have one form and differ in more than their padding."""
    a, b = _serial(old or ""), _serial(new or "")
    if a and b:
        return a[1] == b[1] and int(a[2]) != int(b[2])
    return bool(old and new and _hash(old) and _hash(new) and len(old) == len(new)) and (
        str(old).lower() != str(new).lower()
    )


def _counts_rows(changes: FieldChanges, rows: int) -> bool:
    """Whether the new ids lie in a range with no more numbers than the table has rows."""
    found = [
        _serial(cell or "") for cell in (*changes.field.glances[1], *(b for _, b in changes.sample))
    ]
    serials = [int(serial[2]) for serial in found if serial]
    return len(serials) == len(found) and max(serials) - min(serials) < rows


def _all_changed(changes: FieldChanges, pending: Pending, sides: Sides) -> bool:
    """Whether every matched row was edited, and each of this batch got another id."""
    alignment = pending.batch.alignment
    every = len(alignment.edited) + len(alignment.unpaired[0]) == sides[0].count
    return every and len(changes.rows) == len(pending.batch.numbers[0])
