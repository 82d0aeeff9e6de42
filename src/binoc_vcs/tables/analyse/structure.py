"""Count the nested fields and list items that came, went or changed places."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from binoc_vcs.sdk.data import documents
from binoc_vcs.sdk.values import MAX_EXAMPLES
from binoc_vcs.tables.analyse.pending import NestedChange
from binoc_vcs.tables.nested.differences import Action, Difference, ListItem
from binoc_vcs.tables.read.cells import Indexes

_MANY_ROWS = 3
"""What came or went in this many rows is a change of structure, and no longer an example."""
_MAX_RIVALS = 20
"""A row that lost more fields than this is not searched for their new names."""


@dataclass
class Turnover:
    """One thing that happened at one path: a field or list item came or went, or a list turned."""

    path: str
    action: Action
    of_items: bool
    rows: list[int] = field(default_factory=list)
    """The old row of each time that it happened."""
    examples: list[tuple[int, Difference]] = field(default_factory=list)
    empty: bool = True
    """Whether every value that came or went is null."""
    item: str | None = None
    """The text that came or went each time, if it is always the same item of a list."""
    renamed_to: str | None = None
    """For a field that went, the one that came in each of its rows with the same value."""

    @property
    def row_count(self) -> int:
        return len(set(self.rows))


class Structure:
    """Tallies the differences inside nested cells, a batch at a time."""

    def __init__(self) -> None:
        self.by_path: defaultdict[str, Counter[str]] = defaultdict(Counter)
        """The rows in which something was added, removed or changed at each path."""
        self._turnovers: dict[tuple[str, Action], Turnover] = {}
        self._heirs = Counter[tuple[str, str]]()

    def add(self, numbers: Indexes, changes: Sequence[NestedChange]) -> None:
        """`numbers` has the old row at each place of the batch."""
        for _, path, action in dict.fromkeys(map(_counted, changes)):
            self.by_path[path][action] += 1
        fields: defaultdict[int, list[NestedChange]] = defaultdict(list)
        for change in changes:
            if change.difference.action != "changed":
                self._note(int(numbers[change.row]), change)
                if not change.difference.is_item:
                    fields[change.row].append(change)
        for in_row in fields.values():
            self._heirs.update(_heirs(in_row))

    def turnovers(self, matched: int) -> tuple[list[Turnover], list[Turnover]]:
        """Those that are patterns among so many matched rows, the largest first; then the rest."""
        every = dict(self._turnovers)

        def many(turnover: Turnover) -> bool:
            return turnover.row_count >= _MANY_ROWS or turnover.row_count == matched > 1

        for (old, new), count in self._heirs.items():
            gone, came = every.get((old, "removed")), every.get((new, "added"))
            whole = gone and came and len(gone.rows) == len(came.rows) == count
            if gone and whole and many(gone) and not gone.renamed_to:
                gone.renamed_to = new
                del every[new, "added"]
        patterns = sorted(filter(many, every.values()), key=lambda turnover: -turnover.row_count)
        return patterns, [turnover for turnover in every.values() if not many(turnover)]

    def _note(self, row: int, change: NestedChange) -> None:
        difference, key = change.difference, (change.path, change.difference.action)
        if key not in self._turnovers:
            self._turnovers[key] = Turnover(*key, difference.is_item)
        turnover = self._turnovers[key]
        value = difference.new if difference.action == "added" else difference.old
        alike = difference.is_item and (not turnover.rows or value == turnover.item)
        turnover.item = value if alike and isinstance(value, str) else None
        new_row = turnover.rows[-1:] != [row]
        turnover.rows.append(row)
        turnover.empty &= difference.old is None or difference.new is None
        # One row that gains a hundred items must leave room for examples from the others.
        if len(turnover.examples) < (2 * MAX_EXAMPLES if new_row else MAX_EXAMPLES):
            turnover.examples.append((row, difference))


def rows_of(turnovers: Sequence[Turnover]) -> Indexes:
    return np.array([row for turnover in turnovers for row in turnover.rows], np.int64)


def _counted(change: NestedChange) -> tuple[int, str, str]:
    """A list that turned was changed, and so were the items of a vector."""
    difference = change.difference
    if difference.action == "reordered":
        return change.row, change.path, "changed"
    versions = difference.old, difference.new
    vector = all(isinstance(v, list) or (isinstance(v, str) and v[:1] == "[") for v in versions)
    return change.row, change.path + "[]" * vector, difference.action


def _heirs(changes: Sequence[NestedChange]) -> Iterator[tuple[str, str]]:
    """The paths of fields that went from one row, each with that of a field that has its value."""

    def value(change: NestedChange, version: object) -> tuple[str, list[int]]:
        items = [step.number for step in change.difference.steps if isinstance(step, ListItem)]
        return documents.canonical(version), items

    gone = [change for change in changes if change.difference.action == "removed"]
    if 0 < len(gone) <= _MAX_RIVALS:
        came = [
            (c.path, value(c, c.difference.new)) for c in changes if c.difference.action == "added"
        ]
        for change in gone:
            old = value(change, change.difference.old)
            if change.difference.old is not None:
                yield from ((change.path, path) for path, new in came if new == old)
