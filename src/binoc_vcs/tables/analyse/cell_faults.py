"""Go through the cells that a change brought, and gather those that are at fault."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import field, replace

from binoc_vcs.frozen import frozen
from binoc_vcs.sdk.data.resources import Resource, SchemaField
from binoc_vcs.tables.align.alignment import Alignment
from binoc_vcs.tables.analyse.bad_cells import BadCells, ColumnChange, ColumnChanges
from binoc_vcs.tables.analyse.spreadsheet_damage import WATCHED, Harm, SpreadsheetDamage
from binoc_vcs.tables.analyse.violations import Columns, Rule, Violations
from binoc_vcs.tables.changes import EditedRows, UnpairedRows
from binoc_vcs.tables.read.sides import Sides


@frozen
class CellFaults:
    """Columns are given by their places in the new table."""

    cleared: int
    """How many cells had a value and now have none."""
    damage: Mapping[tuple[Harm, int], BadCells]
    violations: Mapping[tuple[Rule, Columns], BadCells] = field(default_factory=dict)
    fields: Mapping[int, SchemaField] = field(default_factory=dict)
    lost_fields: Sequence[str] = ()


class Inspection:
    """Is given every batch of `changes`, in their order."""

    def __init__(self, sides: Sides, alignment: Alignment, resource: Resource | None) -> None:
        self.new = sides[1]
        self._damage = SpreadsheetDamage(sides, alignment)
        self._schema = Violations(sides, alignment, resource) if resource else None
        self._columns = ColumnChanges(alignment, None if resource else WATCHED)
        self._cleared = 0

    def add(self, batch: UnpairedRows | EditedRows) -> None:
        self._judge(self._columns.of(batch))

    def finish(self) -> CellFaults:
        """If columns were added, this takes a pass over the new table."""
        self._judge(self._columns.of_new_columns(self.new))
        found, schema = CellFaults(self._cleared, self._damage.found()), self._schema
        if schema is None:
            return found
        return replace(
            found, violations=schema.found(), fields=schema.fields, lost_fields=schema.lost_fields()
        )

    def _judge(self, changes: Iterable[ColumnChange]) -> None:
        for change in changes:
            self._damage.add(change)
            if self._schema:
                self._schema.add(change)
            old, new = change.old, change.new
            if old is not None and new is not None and (blank := new.blanks()).any():
                self._cleared += int((blank & ~old.blanks()).sum())
