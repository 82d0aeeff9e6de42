"""A column that was split into several, or several that were joined into one."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, compress, permutations

import numpy as np

from binoc_vcs.sdk.data.artifacts import Cell, text
from binoc_vcs.tables import joins
from binoc_vcs.tables.align.alignment import Alignment
from binoc_vcs.tables.analyse.causes.cause import Cause
from binoc_vcs.tables.analyse.pending import Pending
from binoc_vcs.tables.read.cells import Cells, Mask
from binoc_vcs.tables.read.rows import aligned
from binoc_vcs.tables.read.sides import Sides

_SAMPLE_ROWS = 30
"""The matched rows on which a split is first tried."""
_FITTING = 0.8
"""The share of the rows with a value that a split must explain."""
_MANY_VALUES = 3
"""The different values that a split must explain, so that it is no coincidence."""
_MAX_PARTS = 4
_MAX_SPARE = 12
"""Among more new columns than this, the combinations are too many to try."""
_MAX_WHOLES = 100
"""The columns that are tried as the whole."""
_is_glue = re.compile(r"[\W_]*0?|T").fullmatch
"""What may stand between the parts: punctuation, and the zero that pads a month or an hour."""


class ColumnSplit(Cause):
    """The `whole` is a column of one side, and the `parts` are columns of the other, in order."""

    def __init__(self, alignment: Alignment, side: int, whole: int, parts: Sequence[int]) -> None:
        super().__init__(
            "joined" if side else "split",
            whole=alignment.names[side][whole],
            parts=[alignment.names[1 - side][part] for part in parts],
        )
        self.side, self.whole, self.parts = side, whole, parts
        self.kept = _counterparts(alignment, side).get(whole)
        """The part that has the name of the whole, if one does."""
        self.fitting = self.filled = 0
        """The matched rows that it explains, and those that have a value in any of its columns."""

    def fits(self, cells: Sequence[Cells]) -> tuple[Mask, Mask]:
        """For paired rows: which of them it explains, and which have any value."""
        wholes, parts = cells[self.side].column(self.whole), cells[1 - self.side].select(self.parts)
        filled = ~(
            cells[self.side].select([self.whole]).blanks()[:, 0] & parts.blanks().all(axis=1)
        )
        return np.fromiter(map(_is_made_of, wholes, parts.rows()), np.bool_) & filled, filled

    def explains(self, pending: Pending) -> dict[str, Mask]:
        if self.kept is None:
            return {}
        name = pending.batch.alignment.names[1][self.whole if self.side else self.kept]
        if not (changes := pending.fields.get(name)):
            return {}
        return {name: self.fits([cells.take(changes.rows) for cells in pending.batch.cells])[0]}


def find(sides: Sides, alignment: Alignment) -> Iterator[ColumnSplit]:
    """Those that a sample suggests are then tested on every matched row, which takes a pass."""
    if not any(0 < len(spare) <= _MAX_SPARE for spare in alignment.spare):
        return
    pairs = joins.pairs(alignment.partner)
    early = np.flatnonzero((pairs[0] < len(sides[0].head)) & (pairs[1] < len(sides[1].head)))
    early = early[:: max(1, len(early) // _SAMPLE_ROWS)]
    sample = [side.head.take(rows[early]) for side, rows in zip(sides, pairs, strict=True)]
    for split in (s for side in (0, 1) if len(early) for s in _suggested(sample, alignment, side)):
        for _, *cells in aligned(sides, pairs):
            fitting, filled = split.fits(cells)
            split.fitting += int(fitting.sum())
            split.filled += int(filled.sum())
        if split.fitting >= _FITTING * split.filled:
            yield split


def _suggested(sample: Sequence[Cells], alignment: Alignment, side: int) -> Iterator[ColumnSplit]:
    spare, kept = list(alignment.spare[1 - side]), _counterparts(alignment, side)
    if not 0 < len(spare) <= _MAX_SPARE:
        return
    changed = (
        n for n in kept if list(sample[side].column(n)) != list(sample[1 - side].column(kept[n]))
    )
    for whole in [*alignment.spare[side], *changed][:_MAX_WHOLES]:
        wholes = sample[side].column(whole)
        own = [kept[whole]] if whole in kept else []
        inside = [n for n in (*own, *spare) if _lies_within(sample[1 - side].column(n), wholes)]
        for parts in _arrangements(inside):
            split = ColumnSplit(alignment, side, whole, parts)
            fitting, filled = split.fits(sample)
            varied = len(set(compress(wholes, fitting))) >= _MANY_VALUES
            if varied and fitting.sum() >= _FITTING * filled.sum() and set(own) <= set(parts):
                spare = [n for n in spare if n not in parts]
                yield split
                break


def _counterparts(alignment: Alignment, side: int) -> dict[int, int]:
    """For each shared column of one side, its place on the other."""
    return dict(zip(alignment.places(side), alignment.places(1 - side), strict=True))


def _arrangements(columns: Sequence[int]) -> Iterator[tuple[int, ...]]:
    some = columns[: _MAX_PARTS + 1]
    for size in range(min(len(some), _MAX_PARTS), 1, -1):
        for chosen in combinations(some, size):
            yield from permutations(chosen)


def _lies_within(parts: Sequence[Cell], wholes: Sequence[Cell]) -> bool:
    pairs = [
        (part, text(w)) for p, w in zip(parts, wholes, strict=True) if (part := text(p).strip())
    ]
    return bool(pairs) and sum(part in whole for part, whole in pairs) >= _FITTING * len(pairs)


def _is_made_of(whole: Cell, parts: Sequence[Cell]) -> bool:
    """Whether a text is these parts, in order, with nothing but glue around them."""
    rest = text(whole)
    for part in filter(None, (text(part).strip() for part in parts)):
        glue, found, rest = rest.partition(part)
        if not (found and _is_glue(glue)):
            return False
    return not any(map(str.isalnum, rest))
