"""The edits that tell of nested fields and list items that came or went in many rows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from binoc_vcs.rules.table.examples import Examples
from binoc_vcs.rules.table.phrases import edit
from binoc_vcs.sdk import Edit
from binoc_vcs.tables.analyse.facts import TableFacts
from binoc_vcs.tables.analyse.patterns import FEW_ROWS
from binoc_vcs.tables.analyse.structure import Turnover

_MAX_IN_HEADLINE = 3
"""The sentences about nested structure that the headline has room for."""
_MAX_SENTENCES = 10
"""The rest of them are only counted."""
_VERBS = {"added": "add", "removed": "remove", "reordered": "reorder"}


def edits(facts: TableFacts, examples: Examples | None) -> Iterator[Edit]:
    """Fields that came or went in equally many rows share a sentence."""
    groups: dict[object, list[Turnover]] = {}
    for turnover in facts.modified.turnovers:
        alone = turnover.of_items or turnover.action == "reordered"
        rows = (
            tuple(dict.fromkeys(turnover.rows))
            if turnover.row_count <= FEW_ROWS
            else turnover.row_count
        )
        kinship = turnover.action, bool(turnover.renamed_to), turnover.empty, rows
        groups.setdefault((turnover.path, turnover.action) if alone else kinship, []).append(
            turnover
        )
    every = list(groups.values())
    for number, group in enumerate(every[:_MAX_SENTENCES]):
        yield replace(_edit(group, facts, examples), headline=number < _MAX_IN_HEADLINE)
    if paths := {turnover.path for group in every[_MAX_SENTENCES:] for turnover in group}:
        yield edit("tabular.other_fields_changed", count=len(paths))


def _edit(group: Sequence[Turnover], facts: TableFacts, examples: Examples | None) -> Edit:
    first = group[0]
    verb, rows = _VERBS[first.action], first.row_count
    if first.of_items or first.action == "reordered":
        path = first.path.removesuffix("[]")
        return edit(f"tabular.{verb}_items", path=path, count=len(first.rows), rows=rows)
    everywhere = (
        rows == facts.sides[0].count == facts.sides[1].count and not facts.sides[1].table.partial
    )
    few = examples and rows <= FEW_ROWS and not everywhere
    return edit(
        f"tabular.{'rename' if first.renamed_to else verb}_fields",
        paths=[f"{t.path} → {t.renamed_to}" if t.renamed_to else t.path for t in group],
        rows=rows,
        all=everywhere or None,
        null=first.empty or None,
        at=examples.edited(list(dict.fromkeys(first.rows))) if examples and few else None,
    )
