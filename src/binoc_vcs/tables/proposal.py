"""Propose what a config could declare for a table: a key without a flaw, and a label."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from binoc_vcs.sdk.data import Table
from binoc_vcs.sdk.data.semantics import TableSettings
from binoc_vcs.tables import joins
from binoc_vcs.tables.align import fields, parameters
from binoc_vcs.tables.align.fields import Field
from binoc_vcs.tables.align.keyed import KeyHashes, KeyMeasure
from binoc_vcs.tables.align.matching import align
from binoc_vcs.tables.align.samples import Sample
from binoc_vcs.tables.align.traits import Traits
from binoc_vcs.tables.naming import RowNamer
from binoc_vcs.tables.read import roles
from binoc_vcs.tables.read.cells import Hashes
from binoc_vcs.tables.read.roles import Role
from binoc_vcs.tables.read.rows import Rows
from binoc_vcs.tables.read.sides import Sides, open_sides

_ROWS_PER_VALUE = 2
"""Whole numbers that divide the rows, as ages or rounds do, each have at least this many."""


class Proposal(NamedTuple):
    key: list[str]
    """Unique and never blank in every row. Empty if the table has no such key."""
    label: list[str]


def propose(table: Table) -> Proposal:
    """The key that a comparison infers comes first, but that one is allowed a few flaws."""
    settings = TableSettings()
    sides = open_sides(table, table, settings)
    rows, key = sides[1], list(align(*sides, settings).key)
    if not (key and _is_flawless(_measured(rows, [key])[0])):
        key = _flawless_key(sides) if rows.count > 1 else []
    names = [field.name for field in key]
    return Proposal(names, [field.name for field in RowNamer(rows, names).label])


def _flawless_key(sides: Sides) -> list[Field]:
    """The most fitting field that is a key alone, or else several of which none can be spared."""
    rows, every = sides[1], fields.of_table(sides[1])
    sample = Sample.of_heads(sides, every)
    head, traits = sample.cells[1], sample.traits
    variety = [joins.count_distinct(head.select([n]).hashes()) for n in range(len(every))]
    blanks = head.blanks()
    usable = [
        n
        for n, field in enumerate(every)
        if not blanks[:, n].any() and _may_identify(field.name, traits[n], len(head) / variety[n])
    ]
    usable.sort(key=lambda n: (parameters.KEY_COST[traits[n].role], not traits[n].called_id))
    # A large file may be sorted, so a field that never varies in its first rows stays in.
    varied = [n for n in usable if variety[n] > 1 or rows.count > len(head)]
    parts = varied[: parameters.KEY_FIELDS_TRIED]
    tried = [n for n in varied if n in parts or variety[n] == len(head)]
    found = dict(zip(tried, _measured(rows, [[every[n]] for n in tried]), strict=True))
    if alone := [n for n in tried if _is_flawless(found[n])]:
        return [every[alone[0]]]
    hashes = {n: found[n].hashes for n in parts if not found[n].blank.any()}
    return [every[n] for n in sorted(_fewest(hashes))]


def _may_identify(name: str, traits: Traits, rows_per_value: float) -> bool:
    """A count may be unique today, but only by chance."""
    if traits.role < Role.MEASUREMENT or traits.coded:
        return True
    return traits.whole and rows_per_value >= _ROWS_PER_VALUE and not roles.is_called_measure(name)


def _fewest(hashes: dict[int, Hashes]) -> list[int]:
    """Drop fields, the last first, as long as the others tell all rows apart. Empty if none do."""

    def unique(some: Sequence[int]) -> bool:
        grid = np.column_stack([hashes[n] for n in some]) if some else None
        return grid is not None and joins.count_distinct(joins.combine(grid)) == len(grid)

    kept = list(hashes) if unique(list(hashes)) else []
    for field in kept[::-1]:
        if unique(fewer := [n for n in kept if n != field]):
            kept = fewer
    return kept


def _measured(rows: Rows, keys: Sequence[Sequence[Field]]) -> list[KeyHashes]:
    """One pass over the table serves all the keys."""
    measures = (KeyMeasure(tuple(key), 1, declared=True) for key in keys)
    return [KeyHashes(hashes, blank) for hashes, blank in rows.measure(*measures)]


def _is_flawless(key: KeyHashes) -> bool:
    return not (key.blank.any() or len(key.repeated))
