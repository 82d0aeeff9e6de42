"""Keys that all three versions have."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from binoc_vcs.frozen import frozen
from binoc_vcs.tables import joins
from binoc_vcs.tables.align import keyed
from binoc_vcs.tables.align.alignment import Alignment
from binoc_vcs.tables.align.fields import Field, Path
from binoc_vcs.tables.align.keyed import KeyHashes, KeyMeasure
from binoc_vcs.tables.merge.versions import BASE, OURS, THEIRS
from binoc_vcs.tables.read.cells import Hashes, Indexes, Mask
from binoc_vcs.tables.read.rows import Rows

Parts = tuple[tuple[int, Path], ...]
"""A key's fields, each as a column of the base and a path within it."""


@frozen
class MergeKey:
    parts: Parts
    declared: bool
    measures: tuple[KeyMeasure, ...]
    """What hashes the key in each version."""

    @classmethod
    def of(cls, parts: Parts, alignments: Sequence[Alignment], *, declared: bool) -> MergeKey:
        """`alignments` lead from the base to ours and to theirs."""

        def in_side(alignment: Alignment) -> tuple[Field, ...]:
            old, new = alignment.names
            links = ((column, alignment.columns[column], path) for column, path in parts)
            return tuple(Field((old[i], new[j]), (i, j), path) for i, j, path in links)

        ours, theirs = map(in_side, alignments)
        versions = (ours, 0), (ours, 1), (theirs, 1)
        return cls(parts, declared, tuple(KeyMeasure(*version, declared) for version in versions))

    def names(self, version: int) -> list[str]:
        measure = self.measures[version]
        return [field.names[measure.side] for field in measure.key]

    def over(self, tables: Sequence[Rows]) -> KeyValues:
        """This takes a pass over each version whose alignment did not hash the same key."""
        return KeyValues(self, list(map(keyed.measured, tables, self.measures)))


@frozen
class KeyValues:
    """The value of a key in every row of each version."""

    key: MergeKey
    versions: Sequence[KeyHashes]

    def of(self, version: int, rows: Indexes) -> Hashes:
        return self.versions[version].hashes[rows]

    def identifies(self, base_rows: Indexes) -> Mask:
        """Which rows of the base have a key that no version repeats."""
        repeated = np.concatenate([self.versions[v].repeated for v in (BASE, OURS, THEIRS)])
        blank = self.versions[BASE].blank[base_rows]
        return ~blank & ~joins.among(self.of(BASE, base_rows), repeated)


def of_alignments(alignments: Sequence[Alignment]) -> list[MergeKey]:
    """The keys that the two alignments used, unless the other side lacks one of their columns."""
    declared: dict[Parts, bool] = {}
    for alignment in alignments:
        parts = tuple((field.places[0], field.path) for field in alignment.key)
        if parts and all(column in a.columns for column, _ in parts for a in alignments):
            known = next((key for key in declared if set(key) == set(parts)), parts)
            declared[known] = declared.get(known) or alignment.matched_by != "inferred-key"
    ordered = sorted(declared, key=lambda parts: (not declared[parts], sorted(parts)))
    return [MergeKey.of(parts, alignments, declared=declared[parts]) for parts in ordered]
