"""The edits that tell of a table's columns: their names, types and order, and its primary key."""

from __future__ import annotations

from collections.abc import Iterator

from binoc_vcs.rules.table import cause_edits, metadata, nested_edits, nested_types
from binoc_vcs.rules.table.phrases import edit
from binoc_vcs.sdk import Edit
from binoc_vcs.sdk.data import column_names
from binoc_vcs.sdk.data.records import NAME_COLUMN, NamedRecords
from binoc_vcs.tables.align.alignment import Alignment
from binoc_vcs.tables.analyse.facts import TableFacts
from binoc_vcs.tables.reshape.shapes import reshape_of


def structure(facts: TableFacts, *, unquoted: bool) -> Iterator[Edit]:
    """With `unquoted`, the header may be a row of data, so the alignment does not name columns."""
    alignment, (old, new) = facts.alignment, (side.table for side in facts.sides)
    before, after = (side.names for side in facts.sides)
    names = [(before[i], after[j]) for i, j in alignment.columns.items()]
    # The field that records are grouped by is seldom called the same inside and outside a group.
    reshape = reshape_of(facts.sides)
    grouping = [reshape.params.get(side, ()) if reshape else () for side in ("from", "to")]
    keyed = [isinstance(table, NamedRecords) for table in (old, new)]
    if keyed[0] != keyed[1]:
        grouping = [[NAME_COLUMN] * side for side in keyed]
    renames = [[a, b] for a, b in names if a != b and a not in grouping[0] and b not in grouping[1]]
    unnamed = [side == column_names([None] * len(side)) for side in (before, after)]
    if unnamed[0] != unnamed[1] and len(before) == len(after) == len(names):
        yield edit("tabular.add_header" if unnamed[0] else "tabular.remove_header")
    elif renames and unquoted:
        yield edit("tabular.edit_first_row", count=len(renames))
    else:
        yield from (edit("tabular.rename_columns", renames=[rename]) for rename in renames)
    for side, verb in ((1, "tabular.add_columns"), (0, "tabular.remove_columns")):
        told = cause_edits.split_columns(facts, side)
        spare = (alignment.names[side][n] for n in alignment.spare[side] if n not in told)
        yield from (edit(verb, columns=[name]) for name in spare)
    if old.format == new.format and not reshape:
        for (a, b), name in zip(names, alignment.shared_names, strict=True):
            if a in old.types and b in new.types and old.types[a] != new.types[b]:
                yield from _retyped(facts, name, old.types[a], new.types[b])
        if not any(keyed) and [dict(names).get(name) for name in old.key] != list(new.key):
            yield edit("tabular.set_key", **{"from": list(old.key), "to": list(new.key)})


def _retyped(facts: TableFacts, column: str, old: str, new: str) -> Iterator[Edit]:
    """A nested field is told by its path, unless the rows tell already that it came or went."""
    told = nested_edits.fields_told(facts)
    for path, before, after in nested_types.changes(column, old, new):
        if (before and after) or path not in told:
            yield metadata.retyped(path, before or "absent", after or "absent")


def moves(alignment: Alignment, *, alone: bool) -> Iterator[Edit]:
    """An edit for each shared column that does not stand where it did among the others."""
    links, order = alignment.columns, alignment.shared_names
    for name, i, usual in zip(order, links, sorted(links), strict=True):
        if i != usual:
            yield edit(
                "tabular.move_column", columns=[name], place=links[i], order=order, alone=alone
            )
