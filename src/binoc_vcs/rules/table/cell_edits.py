"""The edits that tell of changed cells: the causes, the count, the patterns, then the rest."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from binoc_vcs.rules.table import cause_edits, cell_examples, nested_edits, shown
from binoc_vcs.rules.table.examples import Examples
from binoc_vcs.rules.table.phrase_parts import MAX_CHARS
from binoc_vcs.rules.table.phrases import edit
from binoc_vcs.sdk import Edit, words
from binoc_vcs.sdk.data.artifacts import NULL
from binoc_vcs.tables.analyse.edited import Rest
from binoc_vcs.tables.analyse.facts import TableFacts
from binoc_vcs.tables.analyse.patterns import FEW_ROWS, Pattern

_MAX_COLUMN_LINES = 8
"""The columns whose changes are counted on a line each."""
_MANY_IN_A_ROW = 5
"""A row with this many changes is named, if it has most of the table's."""


def edits(facts: TableFacts, examples: Examples | None) -> Iterator[Edit]:
    """Without `examples`, no value is quoted and no row named."""
    modified = facts.modified
    yield from cause_edits.edits(facts, examples)
    yield from nested_edits.edits(facts, examples)
    if modified.rest.count:
        yield _count(facts, examples)
    if spared := modified.within_tolerance:
        yield edit("tabular.cells_within_tolerance", count=spared, beside=bool(modified.count))
    if examples and _is_concentrated(modified.rest):
        row, cells = modified.rest.busiest
        yield edit("tabular.busiest_row", count=cells, at=examples.edited([row]))
    yield from _patterns(facts, examples)
    in_one_flat_row = modified.rest.rows == 1 and not modified.by_path
    needless = facts.renumbered or (examples and (cell_examples.says_all(facts) or in_one_flat_row))
    if not needless:
        yield from _by_column(facts, shown=bool(examples))


def _is_concentrated(rest: Rest) -> bool:
    """Whether one of several rows has most of the changes, and twice what the others average."""
    cells = rest.busiest[1]
    most = rest.rows > 1 and cells >= max(_MANY_IN_A_ROW, rest.count / 2)
    return most and cells * (rest.rows - 1) >= 2 * (rest.count - cells)


def _count(facts: TableFacts, examples: Examples | None) -> Edit:
    modified, rest = facts.modified, facts.modified.rest
    unexplained = facts.remainders or modified.rare_turnovers
    spelling_only = not unexplained and all(pattern.keeps_meaning for pattern in facts.patterns)
    telling = examples and rest.rows >= FEW_ROWS and not spelling_only
    in_one_row = examples and rest.rows == 1 and rest.count >= _MANY_IN_A_ROW
    actions = {t.action for t in modified.rare_turnovers} | {"changed" for _ in facts.remainders}
    one_way = not facts.patterns and actions in ({"added"}, {"removed"})
    told = edit(
        "tabular.edit_cells",
        action=actions.pop() if one_way else None,
        cells=rest.count,
        rows=rest.rows,
        spelling_only=spelling_only,
        shared=(telling and dict(list(modified.shared.items())[:1])) or None,
        nested=bool(modified.by_path) or None,
        beside_cause=any(cause.rows for cause in modified.causes) or None,
        at=examples.edited(rest.busiest[:1]) if examples and in_one_row else None,
    )
    return replace(told, tags=told.tags | words.tags("key-change")) if _key_changed(facts) else told


def _key_changed(facts: TableFacts) -> bool:
    """Whether rows were paired across another value of an inferred key, and not a respelled one."""
    replaced = (pattern.column for pattern in facts.patterns if pattern.name == "replaced")
    changed = {*replaced, *(remainder.column for remainder in facts.remainders)}
    return facts.alignment.matched_by == "inferred-key" and not changed.isdisjoint(
        facts.alignment.key_names
    )


def _patterns(facts: TableFacts, examples: Examples | None) -> Iterator[Edit]:
    """Patterns that differ only in their column may be merged, so all name their rows or none."""
    kin: defaultdict[object, list[Pattern]] = defaultdict(list)
    for pattern in facts.patterns:
        kin[_kinship(pattern)].append(pattern)
    few = {kinship: _in_few_rows(patterns) for kinship, patterns in kin.items()}
    for pattern in facts.patterns:
        yield _pattern(pattern, facts, examples, few=few[_kinship(pattern)])


def _kinship(pattern: Pattern) -> object:
    return pattern.name, str(sorted(pattern.params.items()))


def _in_few_rows(patterns: Sequence[Pattern]) -> bool:
    complete = all(len(pattern.examples) == pattern.count for pattern in patterns)
    cases = (change for pattern in patterns for change in pattern.examples)
    return complete and len({cell_examples.line_of(c.row, c.steps) for c in cases}) <= FEW_ROWS


def _pattern(pattern: Pattern, facts: TableFacts, examples: Examples | None, *, few: bool) -> Edit:
    params = dict(pattern.params)
    quoted = params.keys() & {"values", "text"}
    if not examples:
        params = {name: value for name, value in params.items() if name not in quoted}
    elif pattern.examples:
        names = examples.places(pattern.examples if few else pattern.examples[:1])
        params |= {"at": list(dict.fromkeys(names))} if few else {"such_as": names[0]}
        if names[0] == pattern.examples[0].new and not (few or quoted):
            del params["such_as"]  # the example is the row's name
        if not (quoted or params.get("change")):
            first = pattern.examples[0]
            old, new = (cell if cell == NULL else shown.cell(cell) for cell in first[1:3])
            params["example"] = list(words.focus_given(old, new, MAX_CHARS))
    verb = f"tabular.cells_{pattern.name.replace('-', '_')}"
    nested = bool(facts.modified.by_path) or None
    return edit(verb, cells=pattern.count, columns=[pattern.column], nested=nested, **params)


def _by_column(facts: TableFacts, *, shown: bool) -> Iterator[Edit]:
    modified, matched = facts.modified, facts.sides[0].count - facts.removed.count
    largest = sorted(facts.remainders, key=lambda remainder: -remainder.count)
    lines = _MAX_COLUMN_LINES + (len(largest) == _MAX_COLUMN_LINES + 1)
    explained = sum((cause.cells for cause in modified.causes), Counter[str]())
    for rest in largest[:lines]:
        numbers = {k: v for k, v in rest.numbers.items() if shown or k in ("up", "down")}
        yield edit(
            "tabular.column_changed",
            column=rest.column,
            cells=rest.count,
            rows=None if "[]" in rest.column or "*" in rest.column else matched,
            beside_pattern=rest.count
            < modified.tallies[rest.column].count + explained[rest.column],
            **numbers,
        )
    if others := largest[lines:]:
        cells = sum(rest.count for rest in others)
        nested = bool(modified.by_path) or None
        yield edit("tabular.other_columns_changed", count=len(others), cells=cells, nested=nested)
