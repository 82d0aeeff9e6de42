"""What each side did to the base, and which of its rows are known to be the base's."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from binoc_vcs.frozen import frozen
from binoc_vcs.sdk.data.artifacts import column_names
from binoc_vcs.sdk.data.merging import VERSIONS, Doubt
from binoc_vcs.sdk.data.semantics import TableSettings
from binoc_vcs.tables import changes, joins
from binoc_vcs.tables.align.alignment import Alignment, Basis
from binoc_vcs.tables.align.matching import align
from binoc_vcs.tables.merge import keys, lookalikes, renumbering
from binoc_vcs.tables.merge.keys import KeyValues
from binoc_vcs.tables.merge.versions import ABSENT, BASE, OURS, SIDES, other
from binoc_vcs.tables.read.cells import Indexes, Mask
from binoc_vcs.tables.read.rows import Rows, both
from binoc_vcs.tables.read.sides import Sides

FIRST_ROWS = 100
"""So many unchanged rows stay at hand beside the changed ones, to show how a table is sorted."""


@frozen
class Branch:
    """One side. Each mask has an entry for every row of the base."""

    reported: Alignment
    """The alignment that a report of this side's change would use."""
    alignment: Alignment
    """The same, with more rows that are only alike."""
    joined: Mask
    """The row lives on for certain: it is identical, or has a key that no version repeats."""
    edits: Mapping[int, Indexes]
    """For each column of the base, the rows whose partner has another value there."""

    @cached_property
    def alike(self) -> Mask:
        """The row's partner only resembles it. That may stop a merge, but joins nothing."""
        return np.asarray((self.alignment.partner != ABSENT) & ~self.joined)

    @cached_property
    def touched(self) -> Mask:
        return np.asarray(self.alignment.basis != Basis.IDENTICAL)


Branches = Mapping[int, Branch]


def compare(tables: Sequence[Rows], settings: TableSettings) -> tuple[Branches, list[KeyValues]]:
    """Align each side with the base. Also returns the keys that this found."""
    found = {side: _aligned(tables, side, settings) for side in SIDES}
    headers = {tuple(table.table.columns) for table in tables}
    if len(headers) > 1 and any(map(_has_unclear_width, tables)):
        raise Doubt("the columns changed, and the rows differ in their number of cells")
    if any(table.width > len(table.table.columns) for table in tables):
        # The second alignment may have widened the base, and the first must know of that.
        found[OURS] = _aligned(tables, OURS, settings)
    values = [key.over(tables) for key in keys.of_alignments(list(found.values()))]
    _hold_changes(tables, found)
    return {side: _branch(tables, found, values, side) for side in SIDES}, values


def _branch(
    tables: Sequence[Rows], found: Mapping[int, Alignment], values: Sequence[KeyValues], side: int
) -> Branch:
    sides, alignment, others = (tables[BASE], tables[side]), found[side], found[other(side)]
    at_stake = (others.basis != Basis.IDENTICAL) | any(others.spare)

    def keyed(key: KeyValues) -> Indexes:
        rows = alignment.edited
        same = key.of(BASE, rows) == key.of(side, alignment.partner[rows])
        return np.compress(same & key.identifies(rows), rows)

    for key in values:
        alignment = renumbering.followed(sides, alignment, key.key, keyed(key), at_stake)
    renumbered = alignment.partner != found[side].partner
    gone = (alignment.partner == ABSENT) & (others.partner == ABSENT)
    if len(unclear := np.flatnonzero(renumbered & gone)):  # only one reading is a conflict
        row = f"row {unclear[0] + 1:,}"
        raise Doubt(f"{VERSIONS[side]} either edited {row} or gave its key to another")
    joined = alignment.basis == Basis.IDENTICAL
    for key in values:
        joined[keyed(key)] = True
    joined &= ~renumbered
    for key in values:
        alignment = lookalikes.with_same_key(alignment, key, side)
    alignment = lookalikes.with_those_at_stake(sides, alignment, at_stake)
    return Branch(found[side], alignment, joined, _edits(sides, alignment))


def _aligned(tables: Sequence[Rows], side: int, settings: TableSettings) -> Alignment:
    """Every column counts, whatever reports ignore, and a row's position is no identity."""
    identity = settings.row_identity
    if identity.fallback == "position":
        identity = replace(identity, fallback="content")
    alignment = align(tables[BASE], tables[side], TableSettings(row_identity=identity))
    if _only_names_moved((tables[BASE], tables[side]), alignment):
        raise Doubt(f"{VERSIONS[side]} moved the names of columns, but not their values")
    if alignment.uncertain:
        raise Doubt(f"too few rows of {VERSIONS[side]} can be matched with the base")
    return alignment


def _has_unclear_width(rows: Rows) -> bool:
    """Whether rows go beyond the header or, without a header, differ in width at all."""
    columns = list(rows.table.columns)
    unnamed = columns == column_names([None] * len(columns))
    return rows.width > len(columns) or (unnamed and bool(rows.ragged))


def _only_names_moved(sides: Sides, alignment: Alignment) -> bool:
    """Whether more rows are unchanged going by the places of their cells than by the names."""
    old, new = sides
    if old.width != new.width or all(i == j for i, j in alignment.columns.items()):
        return False
    unchanged = joins.pair_equal(old.hashes(range(old.width)), new.hashes(range(new.width)))
    identical = np.count_nonzero(alignment.basis == Basis.IDENTICAL)
    return bool(np.count_nonzero(unchanged != ABSENT) > identical)


def _hold_changes(tables: Sequence[Rows], found: Mapping[int, Alignment]) -> None:
    """One pass over each version gathers all the rows that either side touched, if they fit."""
    touched = np.flatnonzero(np.any([a.basis != Basis.IDENTICAL for a in found.values()], axis=0))

    def hold(version: int, *parts: Indexes) -> None:
        table = tables[version]
        rows = np.concatenate([*parts, np.arange(min(FIRST_ROWS, table.count))])
        if table.fits(len(rows)):
            table.hold(rows[rows != ABSENT])

    def hold_side(n: int) -> None:
        alignment = found[SIDES[n]]
        hold(SIDES[n], alignment.partner[touched], alignment.unpaired[1])

    hold(BASE, touched)
    both(tables, hold_side)


def _edits(sides: Sides, alignment: Alignment) -> dict[int, Indexes]:
    columns, found = alignment.places(0), dict[int, list[Indexes]]()
    for batch in changes.edited_rows(*sides, alignment):
        for column, rows in batch.differences.items():
            found.setdefault(columns[column], []).append(batch.numbers[0][rows])
    return {column: np.concatenate(parts) for column, parts in found.items()}
