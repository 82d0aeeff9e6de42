"""Turn a table comparison into edits, counts and examples."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from binoc_vcs.rules.parse.parts import NO_TABLE
from binoc_vcs.rules.table import cell_edits, metadata, remarks
from binoc_vcs.rules.table.examples import Examples
from binoc_vcs.rules.table.phrases import edit
from binoc_vcs.rules.write import form
from binoc_vcs.rules.write.document import same_document
from binoc_vcs.sdk import Context, Edit, Explanation, Pair, words
from binoc_vcs.sdk.data import Table, column_names
from binoc_vcs.sdk.data.semantics import RowIdentity, TableSettings, settings_in
from binoc_vcs.tables import sequences
from binoc_vcs.tables.analyse import health, patterns
from binoc_vcs.tables.compare import Comparison, Modified, compare

_MAX_RUNS = 5


def compared(pair: Pair, old: Table | None, new: Table | None, context: Context) -> Comparison:
    """A table that came or went is compared with one that has no rows."""
    settings = settings_in(context.dataset(), pair.node)
    if not (old and new):
        declared = settings.row_identity if new else RowIdentity()
        settings = TableSettings(row_identity=replace(declared, fallback="content"))
    return compare(*metadata.in_one_zone(old or NO_TABLE, new or NO_TABLE), settings)


def explain(
    pair: Pair, old: Table | None, new: Table | None, context: Context
) -> Explanation | None:
    comparison = compared(pair, old, new, context)
    shown = context.shows_values(pair)
    tags, diagnostics = remarks.identity(pair, comparison, context)
    guesses = dict.fromkeys(guess for side in comparison.sides for guess in side.table.guesses)
    blank = Explanation("tabular", diagnostics=(*diagnostics, *guesses), tags=tags)
    if not (old and new):
        side = comparison.sides[new is not None]
        size = {"columns": side.width, "rows": side.count}
        return replace(blank, edits=_whole_table(comparison, added=new is not None), details=size)

    removed, added = comparison.surveys()
    modified, examples = comparison.tally(), Examples(comparison)
    found, remainders = patterns.find(modified.tallies)
    alarms = health.alarms(comparison.sides, removed, added, comparison.matching)
    if lost := comparison.keys_that_lost_zeros():
        alarms["keys-lost-zeros"] = lost
    structure = list(_column_edits(comparison))
    rows = list(_row_edits(comparison, removed, added, alarms, shown))
    cells = list(
        cell_edits.edits(comparison, modified, found, remainders, examples if shown else None)
    )
    about, about_blocks = metadata.changes(
        old, new, comparison.links, comparison.matching.partner, shown=shown
    )
    order = _order_edits(comparison, alone=not (structure or rows or cells))
    edits = [*_alarm_edits(alarms), *structure, *rows, *cells, *order, *about]
    if edits:
        edits += _form_edits(old, new, shown, data_changed=True)
    elif not same_document(pair, context) and not comparison.ignored:
        return None  # a difference that cells do not show, such as "1" becoming 1
    else:
        edits = _unchanged(pair, comparison, context)
    blocks = examples.blocks(removed, added, remainders) if shown else []
    return replace(
        blank,
        edits=tuple(edits),
        details={"table": _counts(comparison, modified)},
        blocks=(*blocks, *about_blocks),
        diagnostics=(*blank.diagnostics, *remarks.renumbered(comparison, modified)),
    )


def _whole_table(comparison: Comparison, *, added: bool) -> tuple[Edit, ...]:
    side = comparison.sides[added]
    size = f"({words.count(side.width, 'column')}, {words.count(side.count, 'row')})"
    tags = words.tags("content-changed")
    if not added:
        return (Edit("item.remove", f"table removed {size}", tags=tags),)
    survey = health.survey(side, side.batches())
    alarms = health.alarms(comparison.sides, health.Survey(), survey, None)
    return Edit("item.add", f"new table {size}", tags=tags), *_alarm_edits(alarms)


def _unchanged(pair: Pair, comparison: Comparison, context: Context) -> list[Edit]:
    old, new = (side.table for side in comparison.sides)
    shown = context.shows_values(pair)
    edits = _form_edits(old, new, shown, data_changed=False)
    if comparison.ignored.intersection([*old.columns, *new.columns]):
        whole = compare(old, new, TableSettings(row_identity=RowIdentity(fallback="position")))
        if len(whole.matching.edited) or any(whole.spare):
            return _form_edits(old, new, shown, data_changed=True)
    return metadata.no_cell_changed(pair, old, new, edits, context)


def _form_edits(old: Table, new: Table, shown: bool, *, data_changed: bool) -> list[Edit]:
    if old.format == new.format:
        return form.changes(old.form, new.form, data_changed=data_changed, shown=shown)
    if NO_TABLE.format in (old.format, new.format):
        return []
    summary = f"converted from {old.format} to {new.format}"
    params = {"from": old.format, "to": new.format}
    return [Edit("form.format", summary, params, words.tags("serialization-change"))]


def _alarm_edits(alarms: Mapping[str, int]) -> Iterator[Edit]:
    for name, rows in alarms.items():
        size = {"count" if name == "table-emptied" else "rows": rows}
        yield edit(f"tabular.{name.replace('-', '_')}", **size)


def _column_edits(comparison: Comparison) -> Iterator[Edit]:
    old, new = (side.table for side in comparison.sides)
    before, after = (side.names for side in comparison.sides)
    names = [(before[i], after[j]) for i, j in comparison.links.items()]
    unnamed = [side == column_names([None] * len(side)) for side in (before, after)]
    if unnamed[0] != unnamed[1] and len(before) == len(after) == len(names):
        yield edit("tabular.add_header" if unnamed[0] else "tabular.remove_header")
    else:
        yield from (edit("tabular.rename_columns", renames=[[a, b]]) for a, b in names if a != b)
    yield from (edit("tabular.add_columns", columns=[after[j]]) for j in comparison.spare[1])
    yield from (edit("tabular.remove_columns", columns=[before[i]]) for i in comparison.spare[0])
    if old.format == new.format:
        for a, b in names:
            if a in old.types and b in new.types and old.types[a] != new.types[b]:
                yield metadata.retyped(b, old.types[a], new.types[b])
        if [dict(names).get(name) for name in old.key] != list(new.key):
            yield edit("tabular.set_key", **{"from": list(old.key), "to": list(new.key)})


def _order_edits(comparison: Comparison, *, alone: bool) -> Iterator[Edit]:
    rows_moved, order = comparison.matching.reordered, comparison.names
    if _columns_reordered(comparison):
        links, only = comparison.links, alone and not rows_moved
        for name, i, usual in zip(order, links, sorted(links), strict=True):
            if i != usual:
                yield edit(
                    "tabular.move_column", columns=[name], place=links[i], order=order, alone=only
                )
    if rows_moved:
        yield edit("tabular.reorder_rows", row_count=comparison.sides[1].count, alone=alone)


def _columns_reordered(comparison: Comparison) -> bool:
    ordered = all(side.table.ordered_columns for side in comparison.sides)
    return ordered and not sequences.rising(np.array(list(comparison.links)))


def _row_edits(
    comparison: Comparison,
    removed: health.Survey,
    added: health.Survey,
    alarms: Mapping[str, int],
    shown: bool,
) -> Iterator[Edit]:
    def remarks(survey: health.Survey, side: int) -> dict[str, Any]:
        names = comparison.sides[side].names
        telling = shown and survey.count >= 3 and not comparison.matching.uncertain
        shared = {names[n]: cell for n, cell in list(survey.cells.items())[:2] if telling}
        return {"shared": shared or None, "blank": survey.blank == survey.count or None}

    if comparison.matching.uncertain:
        yield edit("tabular.row_correspondence_uncertain")
    if repeated := comparison.matching.lost_uniqueness:
        yield edit("tabular.key_repeats", columns=comparison.key, count=repeated)
    rows = comparison.matching.added
    breaks = np.flatnonzero(np.diff(rows) > 1) + 1
    if 0 < len(breaks) < _MAX_RUNS:
        for run in np.split(rows, breaks):
            yield edit("tabular.add_rows", count=len(run), start=int(run[0]), **remarks(added, 1))
    elif added.count:
        yield edit("tabular.add_rows", count=added.count, **remarks(added, 1))
    if removed.count and "table-emptied" not in alarms:
        copies = int(comparison.matching.copies[0].sum())
        mostly = {"copies": copies} if 2 * copies >= removed.count else remarks(removed, 0)
        yield edit("tabular.remove_rows", count=removed.count, **mostly)


def _counts(comparison: Comparison, modified: Modified) -> dict[str, Any]:
    matching = comparison.matching
    before, after = (side.names for side in comparison.sides)
    return {
        "rows_before": comparison.sides[0].count,
        "rows_after": comparison.sides[1].count,
        "rows_added": len(matching.added),
        "rows_removed": len(matching.removed),
        "rows_modified": modified.count,
        "cells_changed": modified.cells,
        "cells_by_column": {name: tally.count for name, tally in modified.tallies.items()},
        "columns_added": [after[j] for j in comparison.spare[1]],
        "columns_removed": [before[i] for i in comparison.spare[0]],
        "columns_renamed": {
            before[i]: after[j]
            for i, j in sorted(comparison.links.items())
            if before[i] != after[j]
        },
        "columns_reordered": _columns_reordered(comparison),
        "rows_reordered": matching.reordered,
        "matched_by": matching.by,
        "key": comparison.key or None,
    }
