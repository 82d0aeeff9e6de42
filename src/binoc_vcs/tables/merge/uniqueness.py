"""Whatever identifies rows in all three versions must still do so in the merge."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from binoc_vcs.frozen import frozen
from binoc_vcs.tables import joins
from binoc_vcs.tables.align import fields, key_search, parameters
from binoc_vcs.tables.align.fields import Field
from binoc_vcs.tables.align.keyed import KeyHashes, KeyMeasure
from binoc_vcs.tables.align.samples import Sample
from binoc_vcs.tables.merge.branches import Branches
from binoc_vcs.tables.merge.columns import Columns
from binoc_vcs.tables.merge.conflicts import Conflict, ConflictKind
from binoc_vcs.tables.merge.keys import KeyValues, MergeKey, Parts
from binoc_vcs.tables.merge.versions import (
    ABSENT,
    BASE,
    DISPUTED,
    OURS,
    SIDES,
    THEIRS,
    Places,
    Sources,
    has_any,
)
from binoc_vcs.tables.read import roles
from binoc_vcs.tables.read.cells import Hashes, Indexes, Respelling
from binoc_vcs.tables.read.rows import Rows

_BEYOND_CHANCE = 20
"""Whole numbers that differ in so many rows are treated as ids, whatever they look like."""
_UNPADDED = Respelling(r"^\s|\s$|\.0$", lambda cell: cell.strip().removesuffix(".0"))
"""A program that loads the merge would take ` 9` and `9.0` for the id 9."""


@frozen
class Uniqueness:
    tables: Sequence[Rows]
    branches: Branches
    keys: Sequence[KeyValues]
    columns: Columns

    @cached_property
    def known(self) -> list[MergeKey]:
        """The keys of the alignments or, if the base is too small to show one, of the two sides."""
        if self.keys or not all(self._sample.counts):
            return [values.key for values in self.keys]
        best = next((found.best for found in key_search.rounds(self._sample) if found.best), None)
        key = self._key([self._fields[n] for n in best.fields]) if best else None
        return [key] if key and self._is_unique(key) else []

    def enforced(self, rows: Places, sources: Sources) -> tuple[Places, Sources, list[Conflict]]:
        """Dispute the rows that would share a key. Two such rows that are both new become one.

        Only the numbers of the rows that theirs added change, as they come last.
        """
        rows, sources = rows.copy(), sources.copy()
        kept, found = np.ones(len(rows), np.bool_), dict[int, Conflict]()
        for key, ours, theirs in list(self._collisions(rows, sources)):
            names = tuple(key.names(OURS))
            for i, j in zip(ours.tolist(), theirs.tolist(), strict=True):
                fresh = i not in found and j not in found and kept[j]
                if fresh and {rows[i, THEIRS], rows[j, OURS], *rows[[i, j], BASE]} == {ABSENT}:
                    rows[i, THEIRS], kept[j] = rows[j, THEIRS], False
                    found[i] = Conflict(ConflictKind.ADDED_TWICE, i, names)
                    continue
                for side, row in ((OURS, i), (THEIRS, j)):
                    found.setdefault(row, Conflict(ConflictKind.KEY_REPEATED, row, names, side))
        for key in self.known:  # one that is partly ours and partly theirs is neither's
            cells = sources[:, self._columns_of(key)]
            for row in np.flatnonzero(has_any(cells, OURS) & has_any(cells, THEIRS)):
                found.setdefault(int(row), Conflict(ConflictKind.KEY_CHANGED, int(row)))
        sources[list(found)] = DISPUTED
        number = np.cumsum(kept) - 1
        conflicts = [replace(c, row=int(number[row])) for row, c in found.items() if kept[row]]
        return rows[kept], sources[kept], conflicts

    def _collisions(
        self, rows: Places, sources: Sources
    ) -> Iterator[tuple[MergeKey, Indexes, Indexes]]:
        """The rows to which ours gave a value of a key, and in step those to which theirs gave it.

        Only the values that the sides brought in can collide, so only those are read.
        """
        new = {side: np.flatnonzero(has_any(sources, side)) for side in SIDES}
        if not all(map(len, new.values())):
            return
        keys = list(dict.fromkeys([*self.known, *self._single]))
        hashes = {side: self._hashed(keys, side, rows[new[side], side]) for side in SIDES}
        changed = {side: sources[new[side]] for side in SIDES}
        for number, key in enumerate(keys):
            lines, values = [], []
            for side in SIDES:
                value, blank = hashes[side][number]
                own = ~blank & has_any(changed[side][:, self._columns_of(key)], side)
                lines.append(new[side][own])
                values.append(value[own])
            i, j = joins.pairs(joins.pair_equal(*values))
            apart = lines[0][i] != lines[1][j]
            if apart.any() and (key in self.known or self._identifies(key)):
                yield key, lines[0][i[apart]], lines[1][j[apart]]

    def _columns_of(self, key: MergeKey) -> list[int]:
        return [self.columns.of(BASE).index(column) for column, _ in key.parts]

    @cached_property
    def _fields(self) -> list[Field]:
        """The fields of all three versions, as they lead from ours to theirs."""
        links = {o: t for b, o, t in self.columns.places.tolist() if ABSENT not in (b, o, t)}
        return fields.every_field(self.tables[OURS:], links)

    @cached_property
    def _sample(self) -> Sample:
        return Sample.of_heads((self.tables[OURS], self.tables[THEIRS]), self._fields)

    @cached_property
    def _single(self) -> dict[MergeKey, int]:
        """Each field as a key, with its number in the sample, in the order of the base."""
        keys = {self._key([field]): number for number, field in enumerate(self._fields)}
        return dict(sorted(keys.items(), key=lambda entry: entry[0].parts))

    def _key(self, chosen: Sequence[Field]) -> MergeKey:
        in_base = dict(zip(self.columns.of(OURS), self.columns.of(BASE), strict=True))
        parts: Parts = tuple(sorted((in_base[field.places[0]], field.path) for field in chosen))
        return MergeKey.of(parts, [self.branches[side].alignment for side in SIDES], declared=False)

    def _hashed(self, keys: Sequence[MergeKey], side: int, rows: Indexes) -> list[list[Hashes]]:
        """For each key, the hashes of some rows, and which of those are blank."""
        measures: list[KeyMeasure] = [key.measures[side] for key in keys]
        plain = dict.fromkeys(range(self.tables[side].width), _UNPADDED)
        respelled = (cells.respelled(plain) for cells in self.tables[side].fetch(rows))
        batches = [[m(cells) for m in measures] for cells in respelled]
        return [
            [np.concatenate(arrays) for arrays in zip(*parts, strict=True)]
            for parts in zip(*batches, strict=True)
        ]

    def _identifies(self, key: MergeKey) -> bool:
        """Amounts may differ by chance. In doubt a field counts, as a conflict loses nothing."""
        traits = self._sample.traits_of(self._single[key])
        [(column, _)] = key.parts
        numbered = column == 0 or self.tables[BASE].count >= _BEYOND_CHANCE or traits.coded
        names = key.names(OURS) + key.names(THEIRS)
        amount = any(map(roles.is_called_measure, names))
        fit = traits.role < roles.Role.MEASUREMENT or (traits.whole and numbered and not amount)
        if fit and any(map(roles.is_called_id, names)):
            return self._is_nearly_unique(key)  # an old mistake does not excuse a new one
        return fit and self._is_unique(key)

    def _is_nearly_unique(self, key: MergeKey) -> bool:
        versions = key.over(self.tables).versions
        return all(found.distinct >= parameters.UNIQUE * len(found.hashes) for found in versions)

    def _is_unique(self, key: MergeKey) -> bool:
        """Whether no version repeats a value, and hardly a row lacks one."""
        heads = (m(table.head) for m, table in zip(key.measures, self.tables, strict=True))
        if any(len(KeyHashes(*head).repeated) for head in heads):
            return False  # which spares a pass over large tables
        return all(
            not len(found.repeated) and len(found.filled) >= parameters.UNIQUE * len(found.hashes)
            for found in key.over(self.tables).versions
        )
