"""The edits that tell of nested fields and list items that came or went in many rows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from binoc_vcs.rules.table import nested_types
from binoc_vcs.rules.table.examples import Examples
from binoc_vcs.rules.table.phrases import edit
from binoc_vcs.sdk import Edit, words
from binoc_vcs.tables.analyse.facts import TableFacts
from binoc_vcs.tables.analyse.patterns import FEW_ROWS
from binoc_vcs.tables.analyse.structure import Turnover

_MAX_IN_HEADLINE = 3
"""The sentences about nested structure that the headline has room for."""
_MAX_SENTENCES = 10
"""The rest of them are only counted."""
_RETYPED = words.tags("column-type-change", "schema-change")
_VERBS = {"added": "add", "removed": "remove", "reordered": "reorder"}


def edits(facts: TableFacts, examples: Examples | None) -> Iterator[Edit]:
    every = _groups(facts)
    for number, group in enumerate(every[:_MAX_SENTENCES]):
        told = _edit(group, facts, examples)
        tags = told.tags | _RETYPED if any(_in_schema(t, facts) for t in group) else told.tags
        yield replace(told, headline=number < _MAX_IN_HEADLINE, tags=tags)
    if paths := {turnover.path for group in every[_MAX_SENTENCES:] for turnover in group}:
        yield edit("tabular.other_fields_changed", count=len(paths))


def fields_told(facts: TableFacts) -> set[str]:
    """The paths of the fields that these edits say came or went."""
    told = (t for group in _groups(facts)[:_MAX_SENTENCES] for t in group if not t.of_items)
    return {path for turnover in told for path in (turnover.path, turnover.renamed_to) if path}


def _groups(facts: TableFacts) -> list[list[Turnover]]:
    """Fields that came or went in equally many rows share a sentence."""
    groups: dict[object, list[Turnover]] = {}
    for turnover in facts.modified.turnovers:
        few = turnover.row_count <= FEW_ROWS
        rows = tuple(dict.fromkeys(turnover.rows)) if few else turnover.row_count
        kinship: object = turnover.action, bool(turnover.renamed_to), turnover.empty, rows
        if turnover.of_items or turnover.action == "reordered":
            kinship = turnover.path, turnover.action
        groups.setdefault(kinship, []).append(turnover)
    return list(groups.values())


def _in_schema(turnover: Turnover, facts: TableFacts) -> bool:
    """Whether the field came or went in its column's declared type too."""
    old, new = facts.sides
    links = zip(facts.alignment.shared_names, facts.alignment.columns.items(), strict=True)
    return old.table.format == new.table.format and any(
        change.path == turnover.path
        for name, (i, j) in links
        if turnover.path.startswith(name)
        for change in nested_types.changes(
            name, old.table.types.get(old.names[i]), new.table.types.get(new.names[j])
        )
    )


def _same_item(turnover: Turnover, examples: Examples) -> dict[str, Any]:
    """The one item that came or went, with all its rows if they are few, or else the first."""
    rows = list(dict.fromkeys(turnover.rows))
    if len(rows) <= FEW_ROWS:
        return {"item": turnover.item, "at": examples.edited(rows)}
    return {"item": turnover.item, "such_as": examples.edited(rows[:1])[0]}


def _edit(group: Sequence[Turnover], facts: TableFacts, examples: Examples | None) -> Edit:
    first = group[0]
    verb, rows = _VERBS[first.action], first.row_count
    if first.of_items or first.action == "reordered":
        path = first.path.removesuffix("[]")
        same = _same_item(first, examples) if examples and first.item is not None else {}
        return edit(f"tabular.{verb}_items", path=path, count=len(first.rows), rows=rows, **same)
    everywhere = (
        rows == facts.sides[0].count == facts.sides[1].count and not facts.sides[1].table.partial
    )
    few = examples and rows <= FEW_ROWS and not everywhere
    return edit(
        f"tabular.{'rename' if first.renamed_to else verb}_fields",
        paths=[" → ".join(dict.fromkeys([t.path, t.renamed_to or t.path])) for t in group],
        rows=rows,
        all=everywhere or None,
        null=first.empty or None,
        at=examples.edited(list(dict.fromkeys(first.rows))) if examples and few else None,
    )
