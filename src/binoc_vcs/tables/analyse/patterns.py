"""Decide which kinds of cell change are a pattern, and what is left as exceptions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from binoc_vcs.frozen import frozen
from binoc_vcs.tables.analyse.tally import CellChange, Swap, Tally
from binoc_vcs.tables.read import kinds, values
from binoc_vcs.tables.read.kinds import ChangeKind

_ALWAYS = (
    kinds.NUMBER,
    kinds.DIGITS_LOST,
    kinds.NOISE,
    kinds.ZEROS,
    kinds.DAMAGED,
    kinds.ENCODED,
    kinds.DECODED,
)
"""The kinds that are stated even of one cell."""
_WITHOUT_DETAIL = (
    kinds.FILLED,
    kinds.CLEARED,
    kinds.LISTED,
    kinds.UNLISTED,
    kinds.QUOTED,
    kinds.UNQUOTED,
)
"""The kinds that are stated of many cells, whatever their values."""
_SEVERAL = 2
"""From this many cells on, a respelling or a rounding is a pattern."""
_MANY = 3
"""The same for a replacement, a prefix or a suffix."""
_MANY_NUMBERS = 5
"""The same for what revised numbers or times have in common."""
FEW_ROWS = 5
"""Up to this many rows are named, and their values say more than "filled" or "cleared" would."""
_RARE = 50
"""What happened to fewer than one changed cell in this many is an exception, and no pattern."""
_MAX_PATTERNS = 6
"""The most replacements that are stated, and again the most prefixes and suffixes."""
_OUTLYING = 10
"""A revision that is this many times the typical one leads the examples."""
_WIDE_RANGE = 1000
"""Where values differ by this factor, only the relative size of a revision means anything."""
_DIGITS = {True: 3, False: 6}
"""The significant digits of a size that is a percentage, and of one that is not."""


@frozen
class Pattern:
    name: str
    column: str
    count: int
    examples: list[CellChange]
    params: Mapping[str, Any]

    @property
    def keeps_meaning(self) -> bool:
        return self.name in kinds.SPELLINGS and not self.params.get("century_lost")


@frozen
class Remainder:
    """A column's changes that fit no pattern."""

    column: str
    count: int
    examples: list[CellChange]
    numbers: Mapping[str, Any]
    """Their directions and sizes, if many of them are revised numbers."""
    outlier: CellChange | None
    """A revision far larger than the typical one."""


def find(
    tallies: Mapping[str, Tally], *, strangers: bool = False
) -> tuple[list[Pattern], list[Remainder]]:
    """`strangers` says that a key paired unrelated rows, which share a replacement by chance."""
    total = sum(tally.count for tally in tallies.values())
    swaps = [] if strangers else _replacements(tallies, total)
    counts = {column: _without(tally, swaps) for column, tally in tallies.items()}
    common = _common_kinds(counts, total) - _better_shown(tallies)
    patterns, remainders = [], []
    for column, tally in tallies.items():
        stated = {kind: n for kind, n in counts[column].items() if kind in common}
        for kind in stated.keys() & {kinds.ROUNDED, kinds.REFINED}:
            if _by_chance(kind, tally, counts[column]):
                del stated[kind]
        others = [change for change in tally.examples if (change.old, change.new) not in swaps]
        for swap in filter(tally.swaps.__contains__, swaps):
            cases = [change for change in tally.examples if (change.old, change.new) == swap]
            params = {"values": list(swap)}
            patterns.append(Pattern("replaced", column, tally.swaps[swap], cases, params))
        for kind, count in stated.items():
            cases = [change for change in others if change.kind == kind]
            patterns.append(Pattern(kind.name, column, count, cases, _params(kind, tally)))
        if rest := counts[column].total() - sum(stated.values()):
            examples = [change for change in others if change.kind not in stated]
            moved = [kind for kind in tally.moves if kind not in stated and counts[column][kind]]
            whole = all(counts[column][kind] == tally.kinds[kind] for kind in moved)
            numbers = _numbers(tally, moved) if whole else {}
            if outlier := _outlier(tally, swaps) if numbers else None:
                examples = [outlier, *(change for change in examples if change != outlier)]
            remainders.append(Remainder(column, rest, examples, numbers, outlier))
    return sorted(patterns, key=lambda pattern: -pattern.count), remainders


def _better_shown(tallies: Mapping[str, Tally]) -> set[ChangeKind]:
    """Of the kinds that hide their values, those that happened in few rows or nested records."""

    def record(change: CellChange) -> tuple[int, ...]:
        return change.row, *(step.number for step in change.steps if not isinstance(step, str))

    def rows(kind: ChangeKind) -> int:
        cases = [record(c) for tally in tallies.values() for c in tally.examples if c.kind == kind]
        complete = len(cases) == sum(tally.kinds[kind] for tally in tallies.values())
        return len(set(cases)) if complete else FEW_ROWS + 1

    return {kind for kind in (kinds.FILLED, kinds.CLEARED) if rows(kind) <= FEW_ROWS}


def _by_chance(kind: ChangeKind, tally: Tally, counts: Counter[ChangeKind]) -> bool:
    """Whether these are revisions that only happen to look like a change of precision.

    A price that rose from 9.99 to 10.00 was not rounded, if the others keep their cents.
    """
    least = _MANY_NUMBERS
    if kind == kinds.ROUNDED:
        places, mark = max(filter(None, tally.places), default=0), tally.spelling.marks[1]
        numbers = filter(None, (values.number(cell or "", mark) for cell in tally.glances[1]))
        least = least if any(kinds.decimal_places(n) > places for n in numbers) else 0
    return counts[kind] < max(counts[kinds.REVISED], least)


def _outlier(tally: Tally, swaps: list[Swap]) -> CellChange | None:
    if not tally.largest:
        return None
    size, change = tally.largest
    typical = np.median(np.abs(np.concatenate(tally.moves[kinds.REVISED])[:, 1]))
    return change if size > _OUTLYING * typical and (change.old, change.new) not in swaps else None


def _replacements(tallies: Mapping[str, Tally], total: int) -> list[Swap]:
    """The swaps of one value for another that many cells share, the commonest first."""
    counts, overall = Counter[Swap](), Counter[ChangeKind]()
    for tally in tallies.values():
        counts.update(tally.swaps)
        overall.update(tally.kinds)

    def stands_out(swap: Swap, tally: Tally) -> bool:
        kind, count = tally.spelling.judge(*swap), tally.swaps[swap]
        if kind in tally.moves:
            return swap == tally.commonest and 2 * count > tally.count and kind != kinds.ROUNDED
        if kind == kinds.OTHER and all(values.any_moment(cell or "") for cell in swap):
            return 2 * count > tally.count  # as with numbers, some dates move alike by chance
        if kind == kinds.OTHER:
            same_start = (n for (old, _), n in tally.swaps.items() if old == swap[0])
            return _RARE * count >= tally.count and 2 * count >= sum(same_start)
        exact = kind in _ALWAYS or kind.name in kinds.SPELLINGS
        return not exact and 2 * counts[swap] > overall[kind]

    def counted_exactly(swap: Swap) -> bool:
        return all(tally.has_exact_count(swap) for tally in tallies.values() if swap in tally.swaps)

    fair = {
        swap: None
        for tally in tallies.values()
        for swap, count in tally.swaps.most_common(_MAX_PATTERNS)
        if count > 1 and counts[swap] >= min(_MANY, total) and stands_out(swap, tally)
    }
    return sorted(filter(counted_exactly, fair), key=lambda swap: -counts[swap])[:_MAX_PATTERNS]


def _without(tally: Tally, swaps: list[Swap]) -> Counter[ChangeKind]:
    counts = tally.kinds.copy()
    for swap in filter(tally.swaps.__contains__, swaps):
        kind = tally.spelling.judge(*swap)
        counts[kind if kind in counts else kinds.OTHER] -= tally.swaps[swap]
    return +counts


def _common_kinds(counts: Mapping[str, Counter[ChangeKind]], total: int) -> set[ChangeKind]:
    overall = sum(counts.values(), Counter[ChangeKind]())
    by_name = Counter[str]()
    for kind, count in overall.items():
        by_name[kind.name] += count
    common = {
        kind
        for kind, count in overall.items()
        if kind in _ALWAYS
        or (kind.name in kinds.SPELLINGS and by_name[kind.name] >= min(_SEVERAL, total))
        or (kind in (kinds.ROUNDED, kinds.REFINED) and count >= _SEVERAL)
        or (kind in _WITHOUT_DETAIL and count >= _MANY)
        or (kind.name == kinds.SHIFTED and count >= max(_MANY_NUMBERS, total / _RARE))
    }
    least = max(_MANY, total / _RARE)
    quoting = [k for k, n in overall.most_common() if k.quotes_data and n >= least]
    return common.union(quoting[:_MAX_PATTERNS])


def _params(kind: ChangeKind, tally: Tally) -> dict[str, Any]:
    if kind == kinds.ROUNDED:
        return {
            "places": max(filter(None, tally.places), default=0),
            "varying": len(tally.places) > 1,
        }
    if kind.name == kinds.DATE.name:
        lost = kind == kinds.CENTURY_LOST
        return {"assumed": tally.spelling.assumed_order, "century_lost": lost or None}
    if kind.name == kinds.SHIFTED:
        return {"minutes": int(kind.detail)}
    if kind.name == "whitespace":
        return {"change": kind.detail}
    return {"text": kind.detail} if kind.quotes_data else {}


def _numbers(tally: Tally, moved: list[ChangeKind]) -> dict[str, Any]:
    parts = [part for kind in moved for part in tally.moves[kind]]
    if sum(map(len, parts)) < _MANY_NUMBERS:
        return {}
    old, change = np.concatenate(parts).T
    sizes = np.abs(change)
    relative = bool(0 < _WIDE_RANGE * old.min() < old.max() and sizes.min() < sizes.max())
    if relative:
        sizes = 100 * sizes / old
    smallest, typical, largest = (
        float(f"{size:.{_DIGITS[relative]}g}")
        for size in np.sort(sizes)[[0, (len(sizes) - 1) // 2, -1]]
    )
    return {
        "up": int((change > 0).sum()),
        "down": int((change < 0).sum()),
        "smallest": smallest,
        "typical": typical,
        "largest": largest,
        "percent": relative,
    }
