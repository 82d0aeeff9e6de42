"""The alarms that single cells raise: spreadsheet damage, and values that break the schema."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from binoc_vcs.sdk import (
    MAX_EXAMPLES,
    VALUES,
    Block,
    Context,
    Edit,
    Example,
    Explanation,
    Pair,
    words,
)
from binoc_vcs.sdk.data.artifacts import column_names, text
from binoc_vcs.sdk.data.resources import Resource
from binoc_vcs.sdk.data.semantics import resource_of, settings_in
from binoc_vcs.tables.align.alignment import Alignment
from binoc_vcs.tables.analyse.bad_cells import BadCells
from binoc_vcs.tables.analyse.cell_faults import CellFaults
from binoc_vcs.tables.naming import PairNamer, RowNamer
from binoc_vcs.tables.read.sides import Sides

_DAMAGE, _VIOLATION = "spreadsheet-damage", "schema-violation"
_CAUSES = {_DAMAGE: "spreadsheet damage", _VIOLATION: "against the schema"}
_PREDICATES = {
    "dates": ("became a date", "became dates"),
    "digits": ("lost digits", "lost digits"),
    "errors": ("holds an error value", "hold error values"),
    "required": ("lacks its required value", "lack their required values"),
    "unique": ("repeats a value that must be unique", "repeat values that must be unique"),
    "enum": ("is none of the allowed values", "are none of the allowed values"),
    "type": ("is not of type {}", "are not of type {}"),
}
"""Of one cell, and of several."""
_MAX_COLUMNS = 4
_MAX_CHARS = 200


class _Fault(NamedTuple):
    tag: str
    kind: str
    type: str = ""
    """The schema's type, where that is what the cells break."""


Faults = dict[_Fault, dict[str, BadCells]]
"""The cells that have each fault, by column."""


def schema_of(pair: Pair, context: Context) -> Resource | None:
    """The newest description of a table that has fields."""
    resources = (resource_of(context.dataset(), node) for node in reversed(pair.nodes))
    return next((found for found in resources if found and found.fields), None)


def added_to(
    told: Explanation,
    found: CellFaults,
    pair: Pair,
    sides: Sides,
    alignment: Alignment,
    context: Context,
) -> Explanation:
    """Put the alarms before a table's other edits, in place of what would repeat them."""
    shown, settings = context.shows_values(pair), settings_in(context.dataset(), pair.node)
    secret = not shown and any(side.table.header_in_doubt for side in sides)
    faults = _by_fault(found, column_names([None] * sides[1].width) if secret else sides[1].names)
    alarms = [*(_edit(fault, cells) for fault, cells in faults.items()), *_lost_fields(found)]
    namer = PairNamer(sides, alignment, settings.label)
    tags = dict.fromkeys(fault.tag for fault in faults)
    blocks = [_block(tag, faults, namer.namer(1)) for tag in tags if shown]

    rounded = faults.get(_Fault(_DAMAGE, "digits"), {})
    edits = [edit for edit in told.edits if not _tells_of_digits(edit, rounded)]
    start = 0 if pair.left else 1  # a new table is first introduced
    edits[start:start] = alarms
    details = dict(told.details)
    if details.get("table", {}).get("cells_changed"):  # for the limits on cells
        details |= {"cells_cleared": found.cleared, "columns_before": sides[0].width}
    others = (block for block in told.blocks if not _repeats(block, blocks))
    return replace(told, edits=tuple(edits), details=details, blocks=(*blocks, *others))


def _by_fault(found: CellFaults, columns: Sequence[str]) -> Faults:
    faults: Faults = defaultdict(dict)
    for (harm, place), cells in found.damage.items():
        faults[_Fault(_DAMAGE, harm)][columns[place]] = cells
    for (rule, places), cells in found.violations.items():
        kind = found.fields[places[0]].type if rule == "type" else ""
        faults[_Fault(_VIOLATION, rule, kind)][" + ".join(columns[n] for n in places)] = cells
    return faults


def _lost_fields(found: CellFaults) -> Iterator[Edit]:
    if lost := found.lost_fields:
        names = words.series(map(words.quote, lost), _MAX_COLUMNS)
        said = f"the required {names} went ({_CAUSES[_VIOLATION]})"
        yield Edit("tabular.required_columns_lost", said, {"columns": lost}, words.tags(_VIOLATION))


def _block(tag: str, faults: Faults, namer: RowNamer) -> Block:
    """The examples of all the faults that have one tag, taken from each in turn."""
    groups = [group for f, cells in faults.items() if f.tag == tag for group in cells.items()]
    turns = ((n, name, cell) for name, cells in groups for n, cell in enumerate(cells.examples))
    chosen = sorted(turns, key=lambda turn: turn[0])[:MAX_EXAMPLES]
    names = namer.names(np.array([cell.row for *_, cell in chosen], np.int64))
    examples = []
    for (_, column, cell), name in zip(chosen, names, strict=True):
        old = None if cell.old is None else text(cell.old)
        place = {"at": f"{name}, {column}", "column": column, **name.locator}
        examples.append(Example(place, *words.focus_given(old, text(cell.new), _MAX_CHARS)))
    total = sum(cells.count for _, cells in groups)
    return Block(tag, VALUES, words.sentence(_CAUSES[tag]), total, tuple(examples))


def _edit(fault: _Fault, by_column: dict[str, BadCells]) -> Edit:
    count = sum(cells.count for cells in by_column.values())
    where = words.series(map(words.quote, by_column), _MAX_COLUMNS)
    predicate = _PREDICATES[fault.kind][count > 1].format(fault.type)
    said = f"{words.count(count, 'cell')} in {where} {predicate} ({_CAUSES[fault.tag]})"
    verb = f"tabular.{fault.tag.replace('-', '_')}"
    params = {"cells": count, "columns": list(by_column), "kind": fault.kind}
    return Edit(verb, said, params, words.tags(fault.tag))


def _repeats(block: Block, alarms: Sequence[Block]) -> bool:
    """Whether a block of changed cells shows none but those that an alarm's block shows."""

    def cell(example: Example) -> tuple[object, ...]:
        return example.locator.get("column"), example.before, example.after or ""

    shown = {cell(example) for alarm in alarms for example in alarm.examples}
    few = block.total_count <= sum(alarm.total_count for alarm in alarms)
    return block.id == "cells_changed" and few and shown.issuperset(map(cell, block.examples))


def _tells_of_digits(edit: Edit, columns: Collection[str]) -> bool:
    """Whether an edit is the pattern of lost digits, in none but these columns."""
    return edit.verb == "tabular.cells_digits_lost" and set(edit.params["columns"]) <= set(columns)
