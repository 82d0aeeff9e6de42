"""Turn the facts of a table's change into edits, counts and examples."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from binoc_vcs.rules.geo.edits import GeometryStory
from binoc_vcs.rules.parse.parts import NO_TABLE
from binoc_vcs.rules.table import (
    cause_edits,
    cell_edits,
    column_edits,
    key_order,
    metadata,
    more_examples,
    remarks,
    row_edits,
    shape_edits,
)
from binoc_vcs.rules.table.aligning import aligned
from binoc_vcs.rules.table.examples import Examples
from binoc_vcs.rules.table.phrases import edit
from binoc_vcs.rules.write import form
from binoc_vcs.rules.write.document import as_document, same_document
from binoc_vcs.sdk import Context, Edit, Explanation, Pair, words
from binoc_vcs.sdk.data import Table, column_names, records
from binoc_vcs.sdk.data.semantics import RowIdentity, TableSettings, settings_in
from binoc_vcs.tables.align.alignment import Alignment
from binoc_vcs.tables.align.matching import align, ignored_columns
from binoc_vcs.tables.analyse.facts import TableFacts, summarise
from binoc_vcs.tables.changes import Watcher
from binoc_vcs.tables.read.rows import Rows
from binoc_vcs.tables.read.sides import Sides


def explain(
    pair: Pair,
    old: Table | None,
    new: Table | None,
    context: Context,
    watcher: Watcher | None = None,
) -> Explanation | None:
    sides, alignment = aligned(pair, old, new, context)
    if not new:  # nothing is said of the rows of a table that went, so they are not read again
        return _removed_table(sides)
    shown = context.shows_values(pair)
    secret = not shown and any(side.table.header_in_doubt for side in sides)
    settings = settings_in(context.dataset(), pair.node)
    named = _unnamed(alignment) if secret else alignment
    facts = summarise(*sides, named, settings.tolerance, private=not shown, watcher=watcher)
    facts = shape_edits.without_order(facts)
    blank = remarks.identity(pair, facts, context)
    examples = Examples(facts, settings.label) if shown else None
    alarms = list(row_edits.alarms(facts, examples))
    if not old:
        return _added_table(facts, blank, alarms)

    sorting = key_order.edits(pair, sides, alignment, context)
    structure = list(column_edits.structure(facts, unquoted=secret))
    rows = list(row_edits.edits(facts, examples))
    geometry = GeometryStory(facts, examples.namer if examples else None)
    cells = [*geometry.edits(), *cell_edits.edits(facts, examples)]
    cells += row_edits.new_categories(facts, examples)
    shape = list(shape_edits.edits(facts, shown=shown, alone=not (structure or rows or cells)))
    if shape:
        old, new = shape_edits.comparable(sides)
    about, about_blocks = metadata.changes(
        old, new, alignment.columns, alignment.partner, shown=shown
    )
    order = _order_edits(facts, alone=not (structure or rows or cells))
    edits = [*alarms, *shape, *structure, *rows, *cells, *order, *about]
    edits += geometry.bounds(alone=not edits)
    ignored = ignored_columns(settings)
    ignoring = bool(ignored.intersection([*old.columns, *new.columns]))
    if edits or (ignoring and _differ_at_all(sides)):
        edits += _form_edits(old, new, shown, data_changed=True) + sorting
    elif not (ignoring or same_document(pair, context)):
        return None  # a difference that cells do not show, such as "1" becoming 1
    else:
        saved = _form_edits(old, new, shown, data_changed=False) + sorting
        edits = metadata.no_cell_changed(pair, sides[0].table, sides[1].table, saved, context)
    blocks = examples.blocks() if examples else []
    more = more_examples.details(examples) if examples else {}
    told = replace(
        blank,
        edits=tuple(edits),
        details=_details(facts, settings) | more,
        types=new.types,
        blocks=(*geometry.blocks(), *blocks, *about_blocks),
        diagnostics=(*blank.diagnostics, *geometry.diagnostics()),
    )
    was_document = any(isinstance(table, records.NamedRecords) for table in (old, new))
    return as_document(told, pair, context) if was_document else told


def _unnamed(alignment: Alignment) -> Alignment:
    """Columns by their places alone, where their names may be a row of data."""
    old, new = (column_names([None] * len(names)) for names in alignment.names)
    return replace(alignment, names=(old, new))


def _added_table(facts: TableFacts, blank: Explanation, alarms: list[Edit]) -> Explanation:
    rows = facts.sides[1]
    added = Edit("item.add", f"new table {_size(rows)}", tags=words.tags("content-changed"))
    size = {"columns": rows.width, "rows": rows.count}
    return replace(blank, edits=(added, *alarms), details=size)


def _removed_table(sides: Sides) -> Explanation:
    rows = sides[0]
    removed = Edit(
        "item.remove", f"table removed {_size(rows)}", tags=words.tags("content-changed")
    )
    size = {"columns": rows.width, "rows": rows.count}
    return Explanation("tabular", (removed,), size, diagnostics=tuple(rows.table.guesses))


def _size(rows: Rows) -> str:
    return f"({words.count(rows.width, 'column')}, {words.count(rows.count, 'row')})"


def _differ_at_all(sides: Sides) -> bool:
    """Whether the tables differ once no column is ignored."""
    whole = align(*sides, TableSettings(row_identity=RowIdentity(fallback="position")))
    return bool(len(whole.edited) or any(whole.spare))


def _form_edits(old: Table, new: Table, shown: bool, *, data_changed: bool) -> list[Edit]:
    if old.format == new.format:
        return form.changes(old.form, new.form, data_changed=data_changed, shown=shown)
    if NO_TABLE.format in (old.format, new.format):
        return []
    summary = f"converted from {old.format} to {new.format}"
    params = {"from": old.format, "to": new.format}
    return [Edit("form.format", summary, params, words.tags("serialization-change"))]


def _order_edits(facts: TableFacts, *, alone: bool) -> Iterator[Edit]:
    if facts.columns_reordered and not cause_edits.explains_column_order(facts):
        yield from column_edits.moves(facts.alignment, alone=alone and not facts.rows_reordered)
    if facts.rows_reordered:
        yield edit("tabular.reorder_rows", row_count=facts.sides[1].count, alone=alone)


def _details(facts: TableFacts, settings: TableSettings) -> dict[str, Any]:
    details: dict[str, Any] = {"table": _counts(facts) | shape_edits.as_stored(facts)}
    if by_path := facts.modified.by_path:
        actions = "added", "removed", "changed"
        details["fields"] = {path: {a: rows[a] for a in actions} for path, rows in by_path.items()}
    if (census := facts.key.census) and any(census.blank + census.repeated):
        faults = {"null": census.blank, "duplicate": census.repeated}
        details["key_faults"] = {
            f: {"before": old, "after": new} for f, (old, new) in faults.items()
        }
    if settings.tolerance:
        details["cells_within_tolerance"] = facts.modified.within_tolerance
    return details


def _counts(facts: TableFacts) -> dict[str, Any]:
    alignment, modified = facts.alignment, facts.modified
    before, after = alignment.names
    return {
        "rows_before": facts.sides[0].count,
        "rows_after": facts.sides[1].count,
        "rows_added": facts.added.count,
        "rows_removed": facts.removed.count,
        "rows_modified": modified.count,
        "cells_changed": modified.cells,
        "cells_by_column": dict(modified.by_column),
        "columns_added": [after[j] for j in alignment.spare[1]],
        "columns_removed": [before[i] for i in alignment.spare[0]],
        "columns_renamed": alignment.renamed,
        "columns_reordered": facts.columns_reordered,
        "rows_reordered": facts.rows_reordered,
        "matched_by": alignment.matched_by,
        "key": alignment.key_names or None,
    }
