"""The edits that tell of changed cells: the count, the patterns, then the rest by column."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from binoc_vcs.rules.table.examples import Examples
from binoc_vcs.rules.table.phrases import edit
from binoc_vcs.sdk import Edit, words
from binoc_vcs.sdk.data.artifacts import text
from binoc_vcs.tables.analyse.facts import TableFacts
from binoc_vcs.tables.analyse.patterns import Pattern

_MAX_COLUMN_LINES = 8
_FEW = 5
"""So few cells that naming each says it all."""


def edits(facts: TableFacts, examples: Examples | None) -> Iterator[Edit]:
    """Without `examples`, no value is quoted."""
    yield from _changed(facts, examples)
    if spared := facts.modified.within_tolerance:
        yield edit(
            "tabular.cells_within_tolerance", count=spared, beside=bool(facts.modified.count)
        )


def _changed(facts: TableFacts, examples: Examples | None) -> Iterator[Edit]:
    modified, found, remainders = facts.modified, facts.patterns, facts.remainders
    if not modified.count:
        return
    spelling_only = not remainders and all(pattern.keeps_meaning for pattern in found)
    telling = examples and modified.count >= _FEW and not spelling_only
    yield edit(
        "tabular.edit_cells",
        cells=modified.cells,
        rows=modified.count,
        spelling_only=spelling_only,
        shared=(telling and dict(list(modified.shared.items())[:1])) or None,
    )
    by_name = Counter[str]()
    for pattern in found:
        by_name[pattern.name] += pattern.count
    for pattern in found:
        yield _pattern_edit(pattern, examples, few=by_name[pattern.name] <= _FEW)
    if not examples or sum(remainder.count for remainder in remainders) > _FEW:
        yield from _by_column(facts, shown=bool(examples))


def _pattern_edit(pattern: Pattern, examples: Examples | None, *, few: bool) -> Edit:
    params = dict(pattern.params)
    quoted = params.keys() & {"values", "text"}
    if not examples:
        params = {name: value for name, value in params.items() if name not in quoted}
    elif quoted:
        if few and len(pattern.examples) == pattern.count:
            params["at"] = list(map(str, examples.names(pattern.examples)))
    elif pattern.examples and not params.get("change"):
        first = pattern.examples[0]
        params["example"] = list(words.focus(text(first.old), text(first.new), 80))
    verb = f"tabular.cells_{pattern.name.replace('-', '_')}"
    return edit(verb, cells=pattern.count, columns=[pattern.column], **params)


def _by_column(facts: TableFacts, *, shown: bool) -> Iterator[Edit]:
    matched = facts.sides[0].count - facts.removed.count
    largest = sorted(facts.remainders, key=lambda remainder: -remainder.count)
    lines = _MAX_COLUMN_LINES + (len(largest) == _MAX_COLUMN_LINES + 1)
    for rest in largest[:lines]:
        numbers = {k: v for k, v in rest.numbers.items() if shown or k in ("up", "down")}
        yield edit(
            "tabular.column_changed",
            column=rest.column,
            cells=rest.count,
            rows=matched,
            beside_pattern=rest.count < facts.modified.tallies[rest.column].count,
            **numbers,
        )
    if others := largest[lines:]:
        cells = sum(rest.count for rest in others)
        yield edit("tabular.other_columns_changed", count=len(others), cells=cells)
