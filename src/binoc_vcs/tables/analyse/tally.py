"""Count and classify one field's changed values, exactly and in bounded memory."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import compress, islice, starmap
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from binoc_vcs.sdk.data.artifacts import Cell
from binoc_vcs.sdk.values import MAX_EXAMPLES
from binoc_vcs.tables.nested.differences import Steps
from binoc_vcs.tables.read import kinds
from binoc_vcs.tables.read.cells import Cells, Indexes
from binoc_vcs.tables.read.kinds import ChangeKind, Spelling

Swap = tuple[Cell, Cell]
_MAX_SWAPS = 20_000
"""Distinct replacements that are counted. Later ones count only towards their kind."""
_MOVES = kinds.REVISED, kinds.ROUNDED, kinds.REFINED
_MAX_KINDS = 500
"""Each prefix and suffix is a kind of its own. Those past this many are counted as OTHER."""
_FIRST = 300
"""The first changes are all kept as examples."""


class CellChange(NamedTuple):
    row: int
    """The row's number in the old table."""
    old: Cell
    new: Cell
    kind: ChangeKind
    steps: Steps = ()
    """The way to the value, if it is nested."""


class Tally:
    def __init__(self, glances: Sequence[Sequence[Cell]], spelling: Spelling) -> None:
        self.glances = glances
        self.spelling = spelling
        self.count = 0
        self.kinds = Counter[ChangeKind]()
        self.swaps = Counter[Swap]()
        self.examples: list[CellChange] = []
        self._shown: defaultdict[ChangeKind, set[Swap]] = defaultdict(set)
        self.places: set[int | None] = set()
        """The decimal places that cells were rounded to."""
        self.moves: dict[ChangeKind, list[NDArray[np.float32]]] = {kind: [] for kind in _MOVES}
        """For each kind of change to numbers, arrays with each old value and how far it moved."""
        self.largest: tuple[float, CellChange] | None = None
        """The revision that moved a number furthest, and how far."""
        self.commonest: Swap = (None, None)
        """The commonest of the first changes. No other revision is sure to be counted by itself."""

    def add(self, rows: Indexes, old: Cells, new: Cells, steps: Sequence[Steps] = ()) -> None:
        """`old` and `new` have one column, and differ in every row."""
        if not self.count:
            first = _swaps(old, new, np.arange(min(_FIRST, len(rows))))
            self.commonest = Counter(first).most_common(1)[0][0]
        slow = self._take_shortcut(old, new)
        self.count += len(rows)
        swaps = _swaps(old, new, slow)

        def change(n: int, kind: ChangeKind) -> CellChange:
            return CellChange(int(rows[slow[n]]), *swaps[n], kind, steps[slow[n]] if steps else ())

        counts = Counter(swaps)
        verdicts = list(starmap(self.spelling.judge, counts))
        found = self._count_kinds(counts, verdicts)
        self._count_swaps(counts)
        for kind in self.moves.keys() & found:
            moved = dict(compress(counts.items(), (k is kind for k in verdicts)))
            size, swap = self._measure(kind, moved)
            if kind is kinds.REVISED and (not self.largest or size > self.largest[0]):
                self.largest = size, change(swaps.index(swap), kind)
        if lacking := self._lacking(found):
            by_swap = dict(zip(counts, verdicts, strict=True))
            self._keep_examples(swaps, by_swap, lacking, change)

    def has_exact_count(self, swap: Swap) -> bool:
        """Whether the shortcut cannot have skipped any cell with this swap."""
        revised = self.spelling.judge(*swap) == kinds.REVISED
        return not revised or swap == self.commonest or self.count <= _FIRST

    def _take_shortcut(self, old: Cells, new: Cells) -> Indexes:
        """Count in bulk the numbers that were plainly revised. Returns the other rows."""
        if len(old) <= _FIRST or self.spelling.marks != (".", ".") or not self.spelling.quantities:
            return np.arange(len(old))
        a, b = old.plain_numbers(0), new.plain_numbers(0)
        plain = kinds.plainly_revised(a, b)
        plain[: 0 if self.count else _FIRST] = False
        if self._lacking([kinds.REVISED]):
            plain[np.flatnonzero(plain)[:MAX_EXAMPLES]] = False
        plain[np.where(plain, np.abs(b - a), 0).argmax()] = False  # it may be the largest
        if commonest := self.spelling.numbers(self.commonest[0] or "", self.commonest[1] or ""):
            plain &= (a != float(commonest[0])) | (b != float(commonest[1]))
        if plain.any():
            self.kinds[kinds.REVISED] += int(plain.sum())
            self.moves[kinds.REVISED].append(np.column_stack([a, b - a])[plain].astype(np.float32))
        return np.flatnonzero(~plain)

    def _count_kinds(self, counts: Counter[Swap], verdicts: list[ChangeKind]) -> list[ChangeKind]:
        """`verdicts` are those of the swaps in `counts`. Returns the kinds among them."""
        found = Counter(verdicts)
        if len(counts) < counts.total():
            for kind, count in zip(verdicts, counts.values(), strict=True):
                if count > 1:
                    found[kind] += count - 1
        for kind, count in found.items():
            crowded = kind.detail and kind not in self.kinds and len(self.kinds) > _MAX_KINDS
            self.kinds[kinds.OTHER if crowded else kind] += count
        return list(found)

    def _count_swaps(self, counts: Counter[Swap]) -> None:
        room = _MAX_SWAPS - len(self.swaps)
        newcomers = islice((swap for swap in counts if swap not in self.swaps), room)
        for swap in [*(counts.keys() & self.swaps.keys()), *newcomers]:
            self.swaps[swap] += counts[swap]

    def _measure(self, kind: ChangeKind, counts: Mapping[Swap, int]) -> tuple[float, Swap]:
        """Keep how far some numbers moved. Returns the largest distance, and its swap."""
        pairs = [self.spelling.numbers(old or "", new or "") for old, new in counts]
        numbers = [pair for pair in pairs if pair]
        moves = np.array([(float(old), float(new - old)) for old, new in numbers], np.float32)
        self.moves[kind].append(np.repeat(moves, list(counts.values()), axis=0))
        if kind is kinds.ROUNDED:
            self.places.update(starmap(kinds.rounded_to, numbers))
        furthest = int(np.abs(moves[:, 1]).argmax())
        return abs(float(moves[furthest, 1])), list(counts)[furthest]

    def _lacking(self, found: Iterable[ChangeKind]) -> set[ChangeKind]:
        """The kinds that could do with more examples."""
        if len(self.examples) > _FIRST + _MAX_KINDS:
            return set()
        early = len(self.examples) < _FIRST
        return {kind for kind in found if early or len(self._shown[kind]) < MAX_EXAMPLES}

    def _keep_examples(
        self,
        swaps: list[Swap],
        verdicts: dict[Swap, ChangeKind],
        lacking: set[ChangeKind],
        change: Callable[[int, ChangeKind], CellChange],
    ) -> None:
        """Keep the first changes, and then a few distinct ones of every kind."""
        for n, swap in enumerate(swaps):
            kind = verdicts[swap]
            if len(self.examples) < _FIRST or (kind in lacking and swap not in self._shown[kind]):
                self.examples.append(change(n, kind))
                self._shown[kind].add(swap)
                if not (lacking := self._lacking(lacking)):
                    return


def _swaps(old: Cells, new: Cells, rows: Indexes) -> list[Swap]:
    return list(zip(old.take(rows).column(0), new.take(rows).column(0), strict=True))
