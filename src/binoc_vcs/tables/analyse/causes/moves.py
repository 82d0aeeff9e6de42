"""Values that changed places between the columns of their row, or slid sideways."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import comb, log2
from typing import NamedTuple

import numpy as np

from binoc_vcs.sdk.data.artifacts import Cell
from binoc_vcs.tables.analyse.causes.cause import Cause
from binoc_vcs.tables.analyse.pending import Pending
from binoc_vcs.tables.read.cells import Cells, Indexes, ListCells, Mask
from binoc_vcs.tables.read.values import is_blank

_Row = Mapping[str, tuple[Cell, Cell]]
"""The changed fields of one row, each with its old and its new value."""
_SAMPLE_ROWS = 60
"""The rows of a batch, among those with several changes, that suggest moves."""
_MAX_OFFSET = 3
"""The furthest that a stray or missing delimiter is thought to push values."""
_MAX_TRIED = 4
"""The moves that one batch may suggest."""
_EVIDENCE = 12.0
"""In bits, how unlikely it must be that revised values would fall into each other's places."""
_MAX_BITS = 16.0
"""The most that one value counts for, however rare it is."""


class Move(NamedTuple):
    """Each of the `targets` took the old value of the source at its place."""

    sources: tuple[str, ...]
    targets: tuple[str, ...]
    offset: int = 0
    """For a slide, by how many columns to the right. Values that took turns have none."""


class Moved(Cause):
    def __init__(self, move: Move) -> None:
        super().__init__("slid" if move.offset else "swapped", offset=move.offset or None)
        self.move = move
        self.filled: set[str] = set()
        """The sources that held a value in any of its rows."""
        self.lost: set[str] = set()
        """The targets whose own values were pushed out."""

    def explains(self, pending: Pending) -> dict[str, Mask]:
        sources, targets, _ = self.move
        changed = [pending.fields[name].rows for name in targets if name in pending.fields]
        if len(changed) < 2:
            return {}
        rows = np.flatnonzero(np.bincount(np.concatenate(changed)) > 1)
        for source, target in zip(sources, targets, strict=True):
            old, new = _column(pending, source, 0, rows), _column(pending, target, 1, rows)
            rows = rows[_equal(old, new)]

        def filled(name: str, side: int) -> Mask:
            return ~_column(pending, name, side, rows).blanks()[:, 0]

        self.filled |= {name for name in sources if filled(name, 0).any()}
        self.lost |= {name for name in targets if name not in sources and filled(name, 0).any()}
        explained = dict.fromkeys(targets, rows)
        explained |= {name: rows[~filled(name, 1)] for name in sources if name not in targets}
        return {
            name: np.isin(pending.fields[name].rows, where)
            for name, where in explained.items()
            if name in pending.fields
        }


def propose(pending: Pending) -> Iterator[Moved]:
    """Moves that the batch bears out beyond chance. Each must claim its changes before the next."""
    rows, edited = _sample(pending)
    columns = pending.batch.alignment.shared_names
    slides = {n: _slide(pending, n, row) for n, row in rows.items()}
    found: defaultdict[Move, list[_Row]] = defaultdict(list)
    for n, row in rows.items():
        for move in [slide] if (slide := slides[n]) else _cycles(row):
            found[move].append(row)
    longest = sorted(found, key=lambda move: (-len(found[move]) * len(move.targets), move))
    for move in longest[:_MAX_TRIED]:
        chances = comb(edited, len(found[move])) * len(columns)
        if _surprise(pending, move, found[move]) - log2(chances) >= _EVIDENCE:
            yield Moved(move)


def _sample(pending: Pending) -> tuple[dict[int, _Row], int]:
    """The first rows with several changes, and how many edited rows they were found among."""
    fields = {name: c for name, c in pending.fields.items() if "[]" not in name}
    if len(fields) < 2:
        return {}, 0
    counts = np.bincount(np.concatenate([changes.rows for changes in fields.values()]))
    chosen = np.flatnonzero(counts > 1)[:_SAMPLE_ROWS]
    rows: defaultdict[int, dict[str, tuple[Cell, Cell]]] = defaultdict(dict)
    for name, changes in fields.items() if len(chosen) else ():
        some = changes.take(np.flatnonzero(np.isin(changes.rows, chosen)))
        for row, versions in zip(some.rows.tolist(), some.sample, strict=False):
            rows[row][name] = versions
    return dict(rows), int(np.count_nonzero(counts[: chosen.max(initial=0) + 1]))


def _cycles(row: _Row) -> Iterator[Move]:
    """The sets of fields that hold each other's old values. A blank is a value like any other."""
    holders = defaultdict(list)
    for name, (old, _) in row.items():
        holders[None if is_blank(old) else old].append(name)
    givers = {
        name: holders.get(None if is_blank(new) else new, []) for name, (_, new) in row.items()
    }
    # A blank could have come from anywhere, so it only closes a ring that values have led to.
    seen: set[str] = set()
    for start in sorted(row, key=lambda name: not is_blank(row[name][0])):
        ring = [start]
        while not is_blank(row[ring[-1]][1]) and len(givers[ring[-1]]) == 1:
            if (giver := givers[ring[-1]][0]) in ring:
                break
            ring.append(giver)
        if len(ring) > 1 and start in givers[ring[-1]] and seen.isdisjoint(ring):
            seen.update(ring)
            source = dict(zip(ring, [*ring[1:], start], strict=True))
            targets = tuple(name for name in row if name in source)
            yield Move(tuple(source[name] for name in targets), targets)


def _slide(pending: Pending, place: int, row: _Row) -> Move | None:
    """The run of columns that took the values beside them, if that is most of what changed."""
    names = pending.batch.alignment.shared_names
    changed = [n for n, name in enumerate(names) if name in row]
    old_values = {old for old, _ in row.values() if not is_blank(old)}
    if sum(new in old_values for _, new in row.values()) < 2:
        return None
    old, new = (cells.take(np.array([place])).rows()[0] for cells in pending.batch.shared)
    for offset in (sign * step for step in range(1, _MAX_OFFSET + 1) for sign in (1, -1)):
        taking = [
            n for n in changed if 0 <= n - offset < len(old) and _same(old[n - offset], new[n])
        ]
        moved = [n for n in taking if not is_blank(new[n])]
        # Beside the run lie the cells that it left or that were split, and one at its far end.
        if len(moved) > 1 and len(changed) - len(taking) <= abs(offset) + 1:
            run = range(
                moved[0] if offset > 0 else taking[0], (taking if offset > 0 else moved)[-1] + 1
            )
            if all(_same(old[n - offset], new[n]) for n in run) and not _is_ring(row, old_values):
                sources, targets = (tuple(names[n - k] for n in run) for k in (offset, 0))
                return Move(sources, targets, offset)
    return None


def _is_ring(row: _Row, old_values: set[Cell]) -> bool:
    """Whether the changed fields only traded their values, with no blank among them."""
    return {new for _, new in row.values()} == old_values


def _surprise(pending: Pending, move: Move, rows: Sequence[_Row]) -> float:
    """In bits, how unlikely it is that the targets would take just these values by revision."""
    bits = 0.0
    for name in (name for name in move.targets if name in pending.fields):
        usual = Counter(pending.fields[name].field.glances[0])
        for old, new in (row[name] for row in rows if name in row):
            if new and not is_blank(new):
                frequency = usual[new] / max(1, usual.total() - usual[old])
                bits += min(_MAX_BITS, -log2(max(frequency, 10.0 ** -min(len(new), _MAX_BITS))))
    return bits


def _column(pending: Pending, name: str, side: int, rows: Indexes) -> Cells:
    """One side of a field in some rows. A nested field is known only where it changed."""
    batch = pending.batch
    if name in batch.alignment.shared_names:
        cells = batch.shared[side].select([batch.alignment.shared_names.index(name)]).take(rows)
        return ListCells([cells.column(0)], len(rows))
    changes = pending.fields.get(name)
    values = (changes.old, changes.new)[side].column(0) if changes else ()
    known = dict(zip(changes.rows.tolist(), values, strict=True)) if changes else {}
    return ListCells([[known.get(row) for row in rows.tolist()]], len(rows))


def _equal(old: Cells, new: Cells) -> Mask:
    return np.fromiter(map(_same, old.column(0), new.column(0)), np.bool_, len(old))


def _same(old: Cell, new: Cell) -> bool:
    return old == new or (is_blank(old) and is_blank(new))
