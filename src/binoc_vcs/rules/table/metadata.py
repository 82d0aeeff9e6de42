"""What changed in a table beside its cells, and what may be said when no cell changed."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from binoc_vcs.rules.geo import layers
from binoc_vcs.rules.table import constraints, formulas
from binoc_vcs.rules.table.phrases import edit
from binoc_vcs.rules.write import form, values
from binoc_vcs.sdk import Block, Context, Edit, Pair, words
from binoc_vcs.sdk.data import DOCUMENT, Table
from binoc_vcs.sdk.data.artifacts import Zoned

if TYPE_CHECKING:
    from binoc_vcs.tables.read.cells import Indexes

_ZONED_TYPE = re.compile(r"Datetime\((\w+), (.+)\)")


def changes(
    old: Table, new: Table, links: Mapping[int, int], partner: Indexes, *, shown: bool
) -> tuple[list[Edit], list[Block]]:
    """The changes to what a file says beside its rows. Two formats say different things.

    `links` gives the new place of each old column, and `partner` that of each old row, or -1.
    """
    if old.format != new.format:
        return [], []
    names = {
        old.columns[i]: new.columns[j]
        for i, j in links.items()
        if i < len(old.columns) and j < len(new.columns)
    }
    edits, blocks = _about(old, new, names, shown)
    edits = [*constraints.edits(old.constraints, new.constraints, names, shown=shown), *edits]
    if old.formulas and new.formulas:
        more, examples = formulas.edits(old.formulas, new.formulas, links, partner, shown=shown)
        return edits + more, blocks + examples
    return edits, blocks


def _about(
    old: Table, new: Table, names: Mapping[str, str], shown: bool
) -> tuple[list[Edit], list[Block]]:
    found = values.Changes()
    (old_file, old_columns), (new_file, new_columns) = layers.rest(old), layers.rest(new)
    found.compare("$", old_file, new_file)
    for before, after in names.items():
        ours, theirs = old_columns.get(before, {}), new_columns.get(after, {})
        if ours or theirs:
            found.compare(f"column {after}", dict(ours), dict(theirs))
    if not found.counts:
        return [], []
    summary = f"metadata: {found.summary()}"
    told = Edit("metadata.change", summary, dict(found.counts), words.tags("metadata-change"))
    return [told], [found.block("Metadata")] if shown else []


def in_one_zone(old: Table, new: Table) -> tuple[Table, Table]:
    """Both tables with their timestamps in UTC, if a time zone changed between them."""
    if not (isinstance(old.read, Zoned) and isinstance(new.read, Zoned)):
        return old, new
    before, after = old.read.zones, new.read.zones
    if not (before and after) or before == after:
        return old, new
    shared = before.keys() & after.keys()
    renamed = before.keys() - shared and after.keys() - shared
    if not renamed and all(before[name] == after[name] for name in shared):
        return old, new
    return replace(old, read=old.read.in_utc()), replace(new, read=new.read.in_utc())


def retyped(column: str, old_type: str, new_type: str) -> Edit:
    """A column's change of type, which is called a change of time zone where it is only that."""
    general = edit("tabular.retype_columns", types=[[column, old_type, new_type]])
    old, new = _ZONED_TYPE.fullmatch(old_type), _ZONED_TYPE.fullmatch(new_type)
    if not (old and new and old[1] == new[1]):
        return general
    summary = f"the time zone of {words.quote(column)} changed from {old[2]} to {new[2]}"
    return replace(general, verb="tabular.set_time_zone", summary=summary)


def no_cell_changed(
    pair: Pair, old: Table, new: Table, form_edits: list[Edit], context: Context
) -> list[Edit]:
    """The edits of a pair with equal cells and metadata. `format-only` is said only if known."""
    is_part = pair.node.item.kind == "part"
    if old.format == new.format and old.type_digest and new.type_digest:
        if old.type_digest() != new.type_digest():
            return [*form_edits, Edit("form.only", "a cell's type changed, but no cell value did")]
    elif new.types and not (form_edits or is_part or context.artifact(pair.node, DOCUMENT)):
        return form.unseen("its metadata, its storage or a cell's type")
    elif old.type_digest and (about := layers.rest(old)[0]) and about != layers.rest(new)[0]:
        return [
            *form_edits,
            Edit("form.only", "cells identical; the metadata was not kept as it was"),
        ]
    if is_part and not form_edits:  # it has no bytes of its own that could have changed
        return []
    return form.only(form_edits, "data identical")
