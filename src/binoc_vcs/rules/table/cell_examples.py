"""Choose the changed values that are shown, and describe each."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import NamedTuple, TypeVar

import numpy as np

from binoc_vcs.rules.table import shown
from binoc_vcs.rules.table.phrase_parts import number
from binoc_vcs.sdk import CELLS, MAX_EXAMPLES, Block, Example, words
from binoc_vcs.tables.analyse.causes import noise
from binoc_vcs.tables.analyse.facts import TableFacts
from binoc_vcs.tables.analyse.patterns import FEW_ROWS
from binoc_vcs.tables.analyse.structure import Turnover
from binoc_vcs.tables.analyse.tally import CellChange
from binoc_vcs.tables.naming import PairNamer, RowName
from binoc_vcs.tables.nested import arrays
from binoc_vcs.tables.nested.differences import Difference, ListItem, Steps, dotted, indexed
from binoc_vcs.tables.nested.naming import path_in_words, record_name

_CELLS_IN_A_ROW = MAX_EXAMPLES // FEW_ROWS
"""Where many rows changed, each shows this many of its cells, so that several rows are seen."""
_FEW_NUMBERS = 3
"""Up to this many numbers of a vector are shown one by one."""

_Item = TypeVar("_Item")
Line = tuple[int, str, tuple[int, ...]]
"""What shares a line: an old row, or the record with this path and these indexes inside it."""


class _Case(NamedTuple):
    """One change: of a value, or of what a nested value holds."""

    row: int
    field: str
    change: CellChange | Difference

    @property
    def line(self) -> Line:
        return line_of(self.row, self.change.steps)


class FieldExamples(NamedTuple):
    """What befell one field in one way."""

    path: str
    action: str
    total: int
    cases: list[_Case]


def exceptions(facts: TableFacts, namer: PairNamer) -> Block:
    """The changes that fit no pattern, and the list items that came or went."""
    modified = facts.modified
    groups = [(field.total, field.cases) for field in _exceptions_by_field(facts)]
    total = sum(count for count, _ in groups)
    leading = [r.outlier.row for r in facts.remainders if r.outlier]
    if 2 * modified.rest.busiest[1] > modified.rest.count:
        leading.insert(0, modified.rest.busiest[0])
    examples = _examples(_chosen(groups, leading, total), namer)
    aspects = ("cells_changed", "rows_modified", *["fields_changed"] * bool(modified.by_path))
    return Block("cells_changed", CELLS, "Changed", total, examples, aspects)


def by_field(
    facts: TableFacts, namer: PairNamer, most: int
) -> list[tuple[FieldExamples, Sequence[Example]]]:
    """The same changes and the blanks that came or went, with up to `most` examples in all.

    The fields take turns, and so do the rows within a field.
    """
    blanks = (
        FieldExamples(p.column, p.name, p.count, [_Case(c.row, p.column, c) for c in p.examples])
        for p in facts.patterns
        if p.name in ("filled", "cleared")
    )
    fields = sorted([*_exceptions_by_field(facts), *blanks], key=lambda field: field.total)
    queues = [[(n, case) for case in _to_list(field)] for n, field in enumerate(fields[:most])]
    chosen = list(islice(_in_turns(queues), most))
    examples: list[list[Example]] = [[] for _ in queues]
    for (n, _), example in zip(chosen, _examples([c for _, c in chosen], namer), strict=True):
        examples[n].append(example)
    return list(zip(fields, examples, strict=False))


def _to_list(field: FieldExamples) -> Iterator[_Case]:
    """All the cases of a field if they can be listed, and else half as many, to stand for them."""
    most = MAX_EXAMPLES if field.total <= MAX_EXAMPLES else MAX_EXAMPLES // 2
    return islice(_in_turns(_by_line(field.cases).values()), most)


def instances(facts: TableFacts, namer: PairNamer) -> Block:
    """One row's worth of each cause, and of the nested fields that came or went."""
    cases: list[_Case] = []
    places = {name: n for n, name in enumerate(facts.alignment.shared_names)}
    for cause in facts.modified.causes:
        if cause.name not in ("noise", "split", "joined"):
            first = (_Case(c.row, name, c) for name, c in cause.examples.items())
            in_row = (case for case in first if case.row == cause.first_rows[0])
            cases += sorted(in_row, key=lambda case: places.get(case.field, 0))
    cases += (
        _cases(t)[0]
        for t in facts.modified.turnovers
        if _is_field(t) and not (t.empty or t.renamed_to)
    )
    rows = islice(_by_line(cases).values(), FEW_ROWS)
    examples = _examples([case for row in rows for case in row[:_CELLS_IN_A_ROW]], namer)
    return Block("instances", CELLS, "For example", len(examples), examples, ("cells_changed",))


def says_all(facts: TableFacts) -> bool:
    """Whether the changes that fit no pattern are so few that every view shows them all."""
    rare = facts.modified.rare_turnovers
    count = sum(r.count for r in facts.remainders) + sum(len(t.rows) for t in rare)
    lines = {line_of(c.row, c.steps) for r in facts.remainders for c in r.examples}
    lines.update(case.line for turnover in rare for case in _cases(turnover))
    complete = all(len(r.examples) == r.count for r in facts.remainders)
    return complete and count <= MAX_EXAMPLES and len(lines) <= FEW_ROWS + 1


def line_of(row: int, steps: Steps) -> Line:
    record = _split(steps)[0]
    return row, dotted(record), tuple(step.number for step in record if isinstance(step, ListItem))


def place(row: RowName, steps: Steps) -> str:
    """The name of a row, and that of the record in one of its lists that holds a change."""
    record, inside = _split(steps)
    return f"{row}, {path_in_words(record, inside)}" if record else str(row)


def _exceptions_by_field(facts: TableFacts) -> Iterator[FieldExamples]:
    for rest in facts.remainders:
        cases = [_Case(change.row, rest.column, change) for change in rest.examples]
        yield FieldExamples(rest.column, "changed", rest.count, cases)
    modified = facts.modified
    untold = (t for t in modified.turnovers if not _is_field(t) and t.item is None)
    for t in (*modified.rare_turnovers, *untold):
        yield FieldExamples(t.path, t.action, len(t.rows), _cases(t))


def _in_turns(queues: Iterable[Iterable[_Item]]) -> Iterator[_Item]:
    return filter(None, chain.from_iterable(zip_longest(*queues)))


def _is_field(turnover: Turnover) -> bool:
    return not turnover.of_items and turnover.action != "reordered"


def _cases(turnover: Turnover) -> list[_Case]:
    return [_Case(row, turnover.path, difference) for row, difference in turnover.examples]


def _by_line(cases: Sequence[_Case]) -> dict[Line, list[_Case]]:
    lines = defaultdict(list)
    for case in cases:
        lines[case.line].append(case)
    return lines


def _chosen(
    groups: Sequence[tuple[int, list[_Case]]], leading: Sequence[int], total: int
) -> list[_Case]:
    """All the cases if they are few. Else the rarest fields take turns first, being the news."""
    lines = _by_line([case for _, cases in groups for case in cases])
    order = sorted(lines)
    if total > MAX_EXAMPLES or len(lines) > FEW_ROWS + 1:
        rarest = [cases[:MAX_EXAMPLES] for _, cases in sorted(groups, key=lambda group: group[0])]
        turns = _in_turns(rarest)
        order = list(
            dict.fromkeys(
                [*(line for line in order if line[0] in leading), *(c.line for c in turns)]
            )
        )
    order.sort(key=lambda line: line[0] not in leading)
    room = MAX_EXAMPLES // (1 if total <= MAX_EXAMPLES else min(len(lines), FEW_ROWS))
    sizes = {case.field: count for count, cases in groups for case in cases[:1]}
    chosen: list[_Case] = []
    for cases in map(lines.__getitem__, order):
        kept = sorted(range(len(cases)), key=lambda n: sizes[cases[n].field])[:room]
        if len(chosen) + len(kept) > MAX_EXAMPLES:
            break
        chosen += (cases[n] for n in sorted(kept))
    return chosen


def _examples(cases: Sequence[_Case], namer: PairNamer) -> tuple[Example, ...]:
    names = namer.paired(np.array([case.row for case in cases], np.int64)) if cases else []
    examples = []
    for case, name in zip(cases, names, strict=True):
        record, inside = _split(case.change.steps)
        where, before, after, said = _described(case, inside)
        locator = name.locator | ({"item": indexed(record)} if record else {}) | {"column": where}
        examples.append(
            Example(locator, before, after, {"row": place(name, case.change.steps)} | said)
        )
    return tuple(examples)


def _split(steps: Steps) -> tuple[Steps, Steps]:
    """The way to the innermost record of a list that holds a change, and the way on from there."""
    ends = (
        n
        for n in range(1, len(steps))
        if isinstance(steps[n - 1], ListItem) and isinstance(steps[n], str)
    )
    end = max(ends, default=0)
    return steps[:end], steps[end:]


def _described(case: _Case, steps: Steps) -> tuple[str, str | None, str | None, dict[str, str]]:
    """Where a change lies, its two versions, and words for it if an arrow will not do."""
    change = case.change
    if isinstance(change, Difference):
        return _turnover(change._replace(steps=steps))
    where = path_in_words(steps) if steps else case.field
    if change.steps and (array := _array(where, change.old or "", change.new or "")):
        return array
    return where, *shown.versions(change.old, change.new), {}


def _turnover(change: Difference) -> tuple[str, str | None, str | None, dict[str, str]]:
    where = path_in_words(change.steps[:-1] if change.is_item else change.steps)
    if change.action == "reordered":
        old, new = words.focus(shown.value(change.old), shown.value(change.new), shown.MAX_CHARS)
        said = f"{where} reordered"
        if not any(isinstance(item, dict) for item in change.old):
            said += ": " + " → ".join(words.focus(old, new, shown.MAX_CHARS // 4))
        return where, old, new, {"change": said}
    added = change.action == "added"
    nested = change.new if added else change.old
    value = words.clip(shown.value(nested), shown.MAX_CHARS)
    literal = (
        words.clip(value, shown.MAX_CHARS // 2)
        if isinstance(nested, dict | list)
        else words.shown(value)
    )
    if isinstance(step := change.steps[-1], ListItem) and (name := record_name(step)):
        where = f"{where}[{name}]"
        said = f"{where} {change.action}: {literal}"
    elif change.is_item:
        said = f"{literal} {'added to' if added else 'removed from'} {where}"
    else:
        said = f"{where} {change.action}: {literal}"
    return where, None if added else value, value if added else None, {"change": said}


def _array(where: str, old: str, new: str) -> tuple[str, str, str, dict[str, str]] | None:
    """A long array is not spelled out, and its noise is not shown beside its real changes."""
    sizes = [len(arrays.numbers_in(side)) for side in (old, new)]
    before, after = (f"({words.count(size, 'number')})" for size in sizes)
    if not (both := arrays.in_step(old, new)):
        return (where, before, after, {}) if min(sizes) > arrays.SHORT and before != after else None
    a, b = (np.array(side, np.float64) for side in both)
    real = noise.beyond_noise(a, b)
    if sizes[0] <= arrays.SHORT and (not real.any() or np.array_equal(real, a != b)):
        return None
    places = np.flatnonzero(real if real.any() else a != b).tolist()
    if len(places) <= _FEW_NUMBERS and old.count("[") == 1 and places:
        said = "; ".join(f"{where}[{n}] '{both[0][n]}' → '{both[1][n]}'" for n in places)
        ours, theirs = (", ".join(side[n] for n in places) for side in both)
        return f"{where}{places}", ours, theirs, {"change": said}
    some = "all" if len(places) == sizes[0] else f"{len(places):,} of the"
    said = f"{some} {sizes[0]:,} numbers in {where} changed"
    if "." in old and np.isfinite(furthest := np.abs(a - b).max()):
        said += f", by up to {number(float(furthest), rounded_up=True)}"
    return where, before, f"({sizes[1]:,} other numbers)", {"change": said}
