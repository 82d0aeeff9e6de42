"""Where the rows, or the columns, of one version of a sheet stand in the next."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher

_MAX_MATCHED = 1_000_000
"""Matching two runs of lines costs the product of their lengths. Longer ones pair in order."""


class LineShift:
    """A line is a row or a column, by its number in the sheet."""

    def __init__(self, pairs: Mapping[int, int], old: Sequence[int], new: Sequence[int]) -> None:
        """`old` and `new` are all the lines of the two tables, of which `pairs` links some."""
        self.pairs = pairs
        self.in_table = set(old), set(new)
        self.kept = sorted(pairs), sorted(pairs.values())
        self.is_still = list(old) == list(new) and all(a == b for a, b in pairs.items())

    def leads(self, old: int, new: int) -> bool:
        """Whether a line went from one place to another. An unpaired one follows a neighbour."""
        if old in self.pairs:
            return self.pairs[old] == new
        at = bisect_left(self.kept[0], old)
        return any(self.pairs[n] - n == new - old for n in self.kept[0][max(0, at - 1) : at + 1])

    def spans_alike(self, old: Sequence[int], new: Sequence[int]) -> bool:
        """Whether two ranges hold the same lines, but for those that came or went."""
        before, after = (
            kept[bisect_left(kept, min(ends)) : bisect_right(kept, max(ends))]
            for kept, ends in zip(self.kept, (old, new), strict=True)
        )
        return not self.is_still and sorted(self.pairs[line] for line in before) == after

    def extended(self, old: Mapping[int, Hashable], new: Mapping[int, Hashable]) -> dict[int, int]:
        """The pairs, and more among unpaired lines that stand between the same neighbours.

        The lines come with a description of each, and those that are described alike pair first.
        """
        pairs = dict(self.pairs)
        gaps: dict[int | None, tuple[list[int], list[int]]] = {}
        for side, lines in enumerate((old, new)):
            kept = self.kept[side]
            for line in sorted(lines):
                before = kept[at - 1] if (at := bisect_left(kept, line)) else None
                gap = before if side or before is None else self.pairs[before]
                gaps.setdefault(gap, ([], []))[side].append(line)
        for gone, came in gaps.values():
            places = _matched([old[line] for line in gone], [new[line] for line in came])
            pairs.update((gone[i], came[j]) for i, j in places)
        return pairs


def _matched(old: Sequence[Hashable], new: Sequence[Hashable]) -> Iterator[tuple[int, int]]:
    if len(old) * len(new) > _MAX_MATCHED:
        yield from zip(range(len(old)), range(len(new)), strict=False)
        return
    for _, i, i_end, j, j_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        yield from zip(range(i, i_end), range(j, j_end), strict=False)
