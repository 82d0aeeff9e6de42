"""Decide which kinds of cell change are a pattern, and what is left as exceptions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from binoc_vcs.tables import kinds
from binoc_vcs.tables.kinds import Kind
from binoc_vcs.tables.tally import Change, Swap, Tally

_ALWAYS = (kinds.NUMBER, kinds.DIGITS_LOST, kinds.NOISE, kinds.ZEROS, kinds.DAMAGED)
_MANY = 3
_MAX_PATTERNS = 6
"""Of replacements, and again of prefixes and suffixes."""
_MANY_NUMBERS = 5


@dataclass(frozen=True)
class Pattern:
    name: str
    column: str
    count: int
    example: Change | None
    params: Mapping[str, Any]


@dataclass(frozen=True)
class Remainder:
    """A column's changes that fit no pattern."""

    column: str
    count: int
    examples: list[Change]
    numbers: Mapping[str, Any]
    """Direction and size, if many of them are revised numbers."""


def find(tallies: Mapping[str, Tally]) -> tuple[list[Pattern], list[Remainder]]:
    total = sum(tally.count for tally in tallies.values())
    swaps = _replacements(tallies, total)
    counts = {column: _without(tally, swaps) for column, tally in tallies.items()}
    common = _common_kinds(counts, total)
    patterns, remainders = [], []
    for column, tally in tallies.items():
        stated = {kind: n for kind, n in counts[column].items() if kind in common}
        if counts[column][kinds.ROUNDED] < counts[column][kinds.REVISED]:
            stated.pop(kinds.ROUNDED, None)  # some revisions look like roundings by chance
        others = [change for change in tally.examples if (change.old, change.new) not in swaps]
        for swap in filter(tally.swaps.__contains__, swaps):
            params = {"values": list(swap)}
            patterns.append(Pattern("replaced", column, tally.swaps[swap], None, params))
        for kind, count in stated.items():
            example = next((change for change in others if change.kind == kind), None)
            patterns.append(Pattern(kind.name, column, count, example, _params(kind, tally)))
        if rest := counts[column].total() - sum(stated.values()):
            examples = [change for change in others if change.kind not in stated]
            moved = [kind for kind in tally.moves if kind not in stated and counts[column][kind]]
            whole = all(counts[column][kind] == tally.kinds[kind] for kind in moved)
            numbers = _numbers(tally, moved) if whole else {}
            remainders.append(Remainder(column, rest, examples, numbers))
    return sorted(patterns, key=lambda pattern: -pattern.count), remainders


def _replacements(tallies: Mapping[str, Tally], total: int) -> list[Swap]:
    """One value that became one other value in many cells."""
    counts, fair = Counter[Swap](), set()
    for tally in tallies.values():
        counts.update(tally.swaps)
        for swap, count in tally.swaps.most_common(_MAX_PATTERNS):
            kind = tally.spelling.judge(*swap)
            if kind in tally.moves:
                dominant = swap == tally.commonest and 2 * count > tally.count
                stands_out = dominant and kind != kinds.ROUNDED
            elif kind == kinds.OTHER:
                stands_out = 50 * count >= tally.count
            else:
                exact = kind in _ALWAYS or kind.name in kinds.SPELLINGS
                stands_out = not exact and 2 * count > tally.kinds[kind]
            if stands_out and count > 1:
                fair.add(swap)

    def counted_exactly(swap: Swap) -> bool:
        return all(tally.has_exact_count(swap) for tally in tallies.values() if swap in tally.swaps)

    many = (s for s in counts if s in fair and (counts[s] >= _MANY or counts[s] == total))
    return sorted(filter(counted_exactly, many), key=lambda swap: -counts[swap])[:_MAX_PATTERNS]


def _without(tally: Tally, swaps: list[Swap]) -> Counter[Kind]:
    counts = tally.kinds.copy()
    for swap in filter(tally.swaps.__contains__, swaps):
        kind = tally.spelling.judge(*swap)
        counts[kind if kind in counts else kinds.OTHER] -= tally.swaps[swap]
    return +counts


def _common_kinds(counts: Mapping[str, Counter[Kind]], total: int) -> set[Kind]:
    overall = sum(counts.values(), Counter[Kind]())
    by_name = Counter[str]()
    for kind, count in overall.items():
        by_name[kind.name] += count
    common = {
        kind
        for kind, count in overall.items()
        if kind in _ALWAYS
        or (kind.name in kinds.SPELLINGS and by_name[kind.name] >= min(2, total))
        or (kind == kinds.ROUNDED and count >= 2)
        or (kind in (kinds.FILLED, kinds.CLEARED) and count >= _MANY)
    }
    least = max(_MANY, total / 50)
    affixes = [k for k, n in overall.most_common() if k.is_affix and n >= least]
    return common.union(affixes[:_MAX_PATTERNS])


def _params(kind: Kind, tally: Tally) -> dict[str, Any]:
    if kind == kinds.ROUNDED:
        return {
            "places": max(filter(None, tally.places), default=0),
            "varying": len(tally.places) > 1,
        }
    if kind == kinds.DATE:
        return {"assumed": tally.spelling.assumed_order}
    if kind.name == "whitespace":
        return {"change": kind.detail}
    return {"affix": kind.detail} if kind.is_affix else {}


def _numbers(tally: Tally, moved: list[Kind]) -> dict[str, Any]:
    parts = [part for kind in moved for part in tally.moves[kind]]
    if sum(map(len, parts)) < _MANY_NUMBERS:
        return {}
    old, change = np.concatenate(parts).T
    sizes = np.abs(change)
    # Where values span orders of magnitude, only a relative size means anything.
    relative = bool(old.min() > 0 and old.max() > 1000 * old.min() and sizes.min() < sizes.max())
    if relative:
        sizes = 100 * sizes / old
    smallest, typical, largest = (
        float(f"{size:.{3 if relative else 6}g}")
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
