"""Count and classify one column's changed cells, exactly and in bounded memory."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from binoc_vcs.sdk.data.artifacts import Cell
from binoc_vcs.sdk.values import MAX_EXAMPLES
from binoc_vcs.tables import kinds
from binoc_vcs.tables.cells import Cells, Indexes
from binoc_vcs.tables.kinds import Kind, Spelling

Swap = tuple[Cell, Cell]
_MAX_SWAPS = 20_000
"""Distinct replacements that are counted. Later ones count only towards their kind."""
_MAX_KINDS = 500
_FIRST = 300
"""The first changes are all kept as examples, and show how the column is spelled."""


class Change(NamedTuple):
    row: int
    """In the old table."""
    old: Cell
    new: Cell
    kind: Kind


class Tally:
    def __init__(self, glances: Sequence[Sequence[Cell]], marks: tuple[str, str]) -> None:
        self.glances = glances
        self.spelling = Spelling(marks)
        self.count = 0
        self.kinds = Counter[Kind]()
        self.swaps = Counter[Swap]()
        self.examples: list[Change] = []
        self.places: set[int | None] = set()
        """The decimal places that cells were rounded to."""
        self.moves: dict[Kind, list[NDArray[np.float32]]] = {kinds.REVISED: [], kinds.ROUNDED: []}
        """For numbers, rows of the old value and the difference."""
        self.commonest: Swap = (None, None)
        """Among the first changes. Of a column's numbers, only this one is tracked as a swap."""

    def add(self, rows: Indexes, old: Cells, new: Cells) -> None:
        """`old` and `new` have one column, and differ in every row."""
        if not self.count:
            first = _swaps(old, new, np.arange(min(_FIRST, len(rows))))
            self.spelling = Spelling.of(self.glances, first, self.spelling.marks)
            self.commonest = Counter(first).most_common(1)[0][0]
        slow = self._take_shortcut(old, new)
        self.count += len(rows)
        swaps = _swaps(old, new, slow)
        counts = Counter(swaps)
        judge = self.spelling.judge
        verdicts = [judge(a, b) for a, b in counts]
        known = set(self.kinds)
        for kind, (swap, count) in zip(verdicts, counts.items(), strict=True):
            if kind not in known:
                if len(known) > _MAX_KINDS and kind.detail:
                    kind = kinds.OTHER
                known.add(kind)
            self.kinds[kind] += count
            if swap in self.swaps or len(self.swaps) < _MAX_SWAPS:
                self.swaps[swap] += count
        self._measure(verdicts, counts)
        self._keep_examples(rows[slow].tolist(), swaps, dict(zip(counts, verdicts, strict=True)))

    def has_exact_count(self, swap: Swap) -> bool:
        """Whether the shortcut cannot have skipped any cell with this swap."""
        revised = self.spelling.judge(*swap) == kinds.REVISED
        return not revised or swap == self.commonest or self.count <= _FIRST

    def _take_shortcut(self, old: Cells, new: Cells) -> Indexes:
        """Count in bulk the numbers that were plainly revised. Returns the other rows."""
        if len(old) <= _FIRST or self.spelling.marks != (".", "."):
            return np.arange(len(old))
        a, b = old.plain_numbers(0), new.plain_numbers(0)
        plain = kinds.plainly_revised(a, b)
        plain[: 0 if self.count else _FIRST] = False
        if commonest := self.spelling.numbers(self.commonest[0] or "", self.commonest[1] or ""):
            plain &= (a != float(commonest[0])) | (b != float(commonest[1]))
        if plain.any():
            self.kinds[kinds.REVISED] += int(plain.sum())
            self.moves[kinds.REVISED].append(np.column_stack([a, b - a])[plain].astype(np.float32))
        return np.flatnonzero(~plain)

    def _measure(self, verdicts: Sequence[Kind], counts: Counter[Swap]) -> None:
        for wanted in self.moves.keys() & set(verdicts):
            moves, weights = [], []
            for kind, ((old, new), count) in zip(verdicts, counts.items(), strict=True):
                if kind is wanted and (pair := self.spelling.numbers(old or "", new or "")):
                    moves.append((float(pair[0]), float(pair[1] - pair[0])))
                    weights.append(count)
                    if kind is kinds.ROUNDED:
                        self.places.add(kinds.rounded_to(*pair))
            self.moves[wanted].append(np.repeat(np.array(moves, np.float32), weights, axis=0))

    def _keep_examples(
        self, rows: list[int], swaps: list[Swap], verdicts: dict[Swap, Kind]
    ) -> None:
        """The first changes, and then a few distinct ones of every kind."""
        seen = {change.kind: set[Swap]() for change in self.examples}
        for change in self.examples:
            seen[change.kind].add((change.old, change.new))
        lacking = {
            kind for kind in set(verdicts.values()) if len(seen.get(kind, ())) < MAX_EXAMPLES
        }
        for row, swap in zip(rows, swaps, strict=True):
            early = len(self.examples) < _FIRST
            if not (early or lacking) or len(self.examples) > _FIRST + _MAX_KINDS:
                return
            kind = verdicts[swap]
            if early or (kind in lacking and swap not in seen.get(kind, ())):
                self.examples.append(Change(row, *swap, kind))
                seen.setdefault(kind, set()).add(swap)
                if len(seen[kind]) >= MAX_EXAMPLES:
                    lacking.discard(kind)


def _swaps(old: Cells, new: Cells, rows: Indexes) -> list[Swap]:
    return list(zip(old.take(rows).column(0), new.take(rows).column(0), strict=True))
