"""The edits that tell of whole rows: those that came or went, and the alarms about them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from binoc_vcs.rules.table.examples import Examples
from binoc_vcs.rules.table.phrases import edit
from binoc_vcs.sdk import Edit
from binoc_vcs.tables.analyse.facts import TableFacts
from binoc_vcs.tables.analyse.health import Survey
from binoc_vcs.tables.analyse.patterns import FEW_ROWS

_FEW_IN_HEADLINE = 3
"""Up to this many faulty rows are all named in the headline."""


def alarms(facts: TableFacts, examples: Examples | None) -> Iterator[Edit]:
    for name, rows in facts.alarms.items():
        size = {"count" if name == "table-emptied" else "rows": rows}
        yield edit(
            f"tabular.{name.replace('-', '_')}", **size, **_faulty(name, rows, facts, examples)
        )


def edits(facts: TableFacts, examples: Examples | None) -> Iterator[Edit]:
    """Without `examples`, no value is quoted, and a row is named only by its number."""
    alignment, merged = facts.alignment, facts.merged
    added, removed = facts.added.count - merged.added, facts.removed.count - merged.removed
    emptied = "table-emptied" in facts.alarms
    totals = {"before": facts.sides[0].count, "after": facts.sides[1].count}

    def in_common(survey: Survey, side: int) -> dict[str, Any]:
        cells = survey.cells if examples and not alignment.uncertain else {}
        shared = {alignment.names[side][n]: cell for n, cell in cells.items()}
        return {"shared": shared or None, "blank": survey.blank == survey.count or None}

    if alignment.uncertain:
        yield edit("tabular.row_correspondence_uncertain")
    if repeated := facts.key.lost_uniqueness:
        where = _faulty("key-repeats", repeated, facts, examples)
        yield edit("tabular.key_repeats", columns=alignment.key_names, count=repeated, **where)
    if merged.added:
        last = {} if added or removed else totals
        yield edit("tabular.merge_rows", count=merged.removed, into=merged.added, **last)
    if added:
        last = {} if removed else totals
        yield edit("tabular.add_rows", count=added, **in_common(facts.added, 1), **last)
    if removed and not emptied:
        copies = min(removed, int(facts.copies[0].sum()))
        mostly = {"copies": copies} if 2 * copies >= removed else in_common(facts.removed, 0)
        yield edit("tabular.remove_rows", count=removed, **mostly, **totals)
    old, new = facts.sides
    if new.count and new.ragged < old.ragged:
        yield edit("tabular.fewer_ragged_rows", **{"from": old.ragged, "to": new.ragged})
    if facts.renumbered:
        yield edit("tabular.renumber_key", columns=alignment.key_names, count=facts.renumbered)
    elif len(facts.rekeyed[0]) and "keys-lost-zeros" not in facts.alarms:
        yield _rekeyed(facts, examples)


def new_categories(facts: TableFacts, examples: Examples | None) -> Iterator[Edit]:
    """A value that a pattern or the examples of edited cells quote is not told again."""
    caused = {name for cause in facts.modified.causes for name in cause.cells}
    for new in facts.new_categories:
        patterns = [pattern for pattern in facts.patterns if pattern.column == new.column]
        recoded = new.column in caused or any(pattern.name != "replaced" for pattern in patterns)
        quoted = recoded or sum(pattern.count for pattern in patterns) >= sum(new.rows.values())
        if new.in_added_rows or not (quoted or facts.modified.rest.rows <= FEW_ROWS):
            values = [list(entry) for entry in new.rows.items()] if examples else None
            yield edit(
                "tabular.new_categories", column=new.column, count=len(new.rows), values=values
            )


def _faulty(name: str, count: int, facts: TableFacts, examples: Examples | None) -> dict[str, Any]:
    rows = facts.faulty_rows.get(name, [])
    complete = len(rows) == count <= _FEW_IN_HEADLINE
    rows = rows if complete else rows[:1]
    by_number = not examples or name == "header-repeated"
    names = (
        examples.named(1, rows) if examples and not by_number else [f"row {n + 1:,}" for n in rows]
    )
    return {"at": names} if complete else {"such_as": names[0]} if names else {}


def _rekeyed(facts: TableFacts, examples: Examples | None) -> Edit:
    count = len(facts.rekeyed[0])
    shown = count if count <= FEW_ROWS else 1
    keys = None
    if examples:
        old, new = (
            examples.named(n, rows[:shown].tolist()) for n, rows in enumerate(facts.rekeyed)
        )
        keys = [list(pair) for pair in zip(old, new, strict=True)]
    return edit("tabular.rekey_rows", count=count, keys=keys)
