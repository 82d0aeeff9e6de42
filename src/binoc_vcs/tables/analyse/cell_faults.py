"""Go through the cells that a change brought, and gather those that are at fault."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import field, replace

from binoc_vcs.frozen import frozen
from binoc_vcs.sdk.data.resources import Resource, SchemaField
from binoc_vcs.sdk.data.semantics import Tolerance
from binoc_vcs.tables.align.alignment import Alignment
from binoc_vcs.tables.analyse.bad_cells import BadCells, column_changes
from binoc_vcs.tables.analyse.spreadsheet_damage import WATCHED, Harm, SpreadsheetDamage
from binoc_vcs.tables.analyse.violations import Columns, Rule, Violations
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


def inspect(
    sides: Sides, alignment: Alignment, resource: Resource | None, tolerance: Tolerance | None
) -> CellFaults:
    damage, cleared = SpreadsheetDamage(sides, alignment), 0
    schema = Violations(sides, alignment, resource) if resource else None
    for change in column_changes(sides, alignment, tolerance, None if schema else WATCHED):
        damage.add(change)
        if schema:
            schema.add(change)
        if change.old is not None and change.new is not None and (now := change.new.blanks()).any():
            cleared += int((now & ~change.old.blanks()).sum())
    found = CellFaults(cleared, damage.found())
    if schema is None:
        return found
    return replace(
        found, violations=schema.found(), fields=schema.fields, lost_fields=schema.lost_fields()
    )
