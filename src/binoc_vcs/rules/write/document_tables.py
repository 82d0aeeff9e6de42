"""Tell the records of a document as tables, each under its name, in the document's one node."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from operator import getitem
from typing import Any

from binoc_vcs.frozen import frozen
from binoc_vcs.rules.compact import merge
from binoc_vcs.rules.parse import records as parsed
from binoc_vcs.rules.table import field_extracts, phrases, story
from binoc_vcs.rules.table.aligning import aligned
from binoc_vcs.rules.write import record_lists
from binoc_vcs.rules.write.record_lists import Place, RecordList
from binoc_vcs.sdk import Block, Context, Edit, Explanation, Item, Node, Pair, words
from binoc_vcs.sdk.data import TABLE, Table, records
from binoc_vcs.sdk.data.semantics import settings_in
from binoc_vcs.tables.reshape.shapes import reshape_of

_COMPACTIONS = merge.COLUMN_CHANGES, merge.CELL_PATTERNS
_LABELS = {"rows_added": "Added to", "rows_removed": "Removed from", "instances": "For example, in"}
_UNNAMED = "a list"
_NO_FIELD = "(name)"
"""The column for the names of groups, if no field of the records has them."""


class _Part(Item):
    kind = "part"


@frozen
class InnerTable:
    """Some records of a document, with a pair of their own that has the document's settings."""

    name: str
    """Empty if the records are all that the document is about."""
    places: tuple[Place, Place]
    pair: Pair
    tables: tuple[Table, Table]
    rest: tuple[Any, Any] = records.PLACEHOLDER, records.PLACEHOLDER
    """As `RecordList.rest`."""


def find(
    pair: Pair, values: Sequence[Any], lists: Sequence[RecordList], format: str, context: Context
) -> list[InnerTable]:
    """A table for each of the changed `lists`, or one for records that were regrouped."""
    if regrouped := _regrouped(pair, values, format, context):
        return [regrouped]
    shown = context.shows_values(pair)
    return [
        InnerTable(
            _UNNAMED if found.named_by_data and not shown else found.name,
            (found.former or found.place, found.place),
            _part_of(pair),
            found.tables(format),
            found.rest,
        )
        for found in lists
    ]


def explain(inner: InnerTable, context: Context) -> Explanation | None:
    """None if the cells do not show what changed."""
    told = story.explain(inner.pair, *inner.tables, context)
    if not (told and told.edits):
        return None
    edits = told.edits
    for rule in _COMPACTIONS:
        edits = tuple(rule.compact(edits))
    # A key that is declared for the file need not fit each of its lists.
    remarks = [d for d in told.diagnostics if d.code != "binoc.key_column_missing"]
    if len(remarks) < len(told.diagnostics):
        told = replace(told, tags=told.tags - words.tags("identity-diagnostic"))
    if not (name := inner.name):
        return replace(told, edits=edits, diagnostics=tuple(remarks))
    if inner.places[0] != inner.places[1]:
        old, new = (place[-1] for place in inner.places)
        said = f"the elements were renamed from {words.quote(old)}"
        edits = (Edit("document.records_renamed", said, {"from": old, "to": new}), *edits)
    details = {**told.details, "tables": {name: told.details["table"]}}
    del details["table"]
    details["fields"] = {f"{name}[].{path}": rows for path, rows in _fields(told).items()}
    return replace(
        told,
        edits=tuple(_under(name, edits)),
        details=details,
        blocks=tuple(_labelled(name, block) for block in told.blocks),
        diagnostics=tuple(
            replace(d, message=f"In {name}: {words.clause(d.message)}") for d in remarks
        ),
    )


def fields_changed(inner: InnerTable, context: Context) -> Iterator[Sequence[str | None]]:
    """Lines of record, field, action, old value and new value. A whole record is a list's item."""
    prefix = f"{inner.name}[]" if inner.name else "[]"
    sides, alignment = aligned(inner.pair, *inner.tables, context)
    tolerance = settings_in(context.dataset(), inner.pair.node).tolerance
    for record, field, *rest in field_extracts.of_records(sides, alignment, tolerance):
        yield record, f"{prefix}.{field}" if field else prefix, *rest


def _fields(told: Explanation) -> dict[str, Any]:
    """`details.fields` for all of a table, whose columns are nested in the document too."""
    counts, nested = told.details["table"], told.details.get("fields", {})
    matched = counts["rows_before"] - counts["rows_removed"]
    holders = {path.replace("[]", ".").partition(".")[0] for path in nested}
    flat = {name: cells for name, cells in counts["cells_by_column"].items() if name not in holders}
    found = {name: {"added": 0, "removed": 0, "changed": cells} for name, cells in flat.items()}
    return found | nested if matched else {}


def _regrouped(
    pair: Pair, values: Sequence[Any], format: str, context: Context
) -> InnerTable | None:
    """Records that were put in groups by name, taken out of them, or grouped by something else."""
    groupings = [record_lists.grouping(value) for value in values]
    if not any(groupings):
        return None
    places, flat = [], []
    for node, value, grouping in zip(pair.nodes, values, groupings, strict=True):
        if grouping:
            places.append(grouping[0])
        elif artifact := context.artifact(node, TABLE):
            places.append(parsed.place_of_records(artifact.value))
        else:
            return None
        flat.append(reduce(getitem, places[-1], value))
    tables = [
        parsed.of_list(
            records.of_map(held, _grouped_by(held, other)) if grouping else list(_records(held)),
            format,
        )
        for held, other, grouping in zip(flat, flat[::-1], groupings, strict=True)
    ]
    if tables[0].columns[:1] == tables[1].columns[:1] and all(groupings):
        return None
    inner = InnerTable("", (places[0], places[1]), _part_of(pair), (tables[0], tables[1]))
    return inner if reshape_of(aligned(inner.pair, *inner.tables, context)[0]) else None


def _records(held: Any) -> Iterator[records.Record]:
    for entry in held.values() if isinstance(held, dict) else held:
        yield from entry if isinstance(entry, list) else [entry]


def _grouped_by(groups: dict[str, Any], other: Any) -> str:
    """The field that holds the names of these groups in the other version's records, if any."""
    own = {name for record in _records(groups) for name in record}
    theirs = list(_records(other))
    votes = Counter(
        n for r in theirs for n, value in r.items() if n not in own and str(value) in groups
    )
    return next(
        (name for name, count in votes.most_common(1) if 2 * count > len(theirs)), _NO_FIELD
    )


def _part_of(pair: Pair) -> Pair:
    def part(node: Node) -> Node:
        stem = node.item.name.rpartition(".")[0]
        return replace(node, item=_Part(stem), path=f"{node.path}/>{stem}")

    old, new = map(part, pair.nodes)
    return Pair(pair.path, old, new)


def _under(name: str, edits: Sequence[Edit]) -> Iterator[Edit]:
    """One edit for the list's headline, and one for each sentence beneath it."""
    if first := [edit for edit in edits if edit.headline]:
        yield phrases.in_list(name, first)
    yield from (phrases.in_list(name, [edit]) for edit in edits if not edit.headline)


def _labelled(name: str, block: Block) -> Block:
    label = f"{_LABELS.get(block.id, 'Changed in')} {name}"
    return replace(block, id=f"{name}.{block.id}", label=label, extract=("fields_changed",))
