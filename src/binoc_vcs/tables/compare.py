"""Compare two tables: link the columns, match the rows, then tally what differs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np

from binoc_vcs.sdk.data.artifacts import NO_HEADER, Batch, Cell, Table, column_names
from binoc_vcs.sdk.data.semantics import TableSettings
from binoc_vcs.tables.align import columns
from binoc_vcs.tables.align.columns import Links
from binoc_vcs.tables.align.matching import Matching, Method, match
from binoc_vcs.tables.analyse import health
from binoc_vcs.tables.analyse.tally import Tally
from binoc_vcs.tables.read import conversions, roles
from binoc_vcs.tables.read.cells import Cells, Indexes
from binoc_vcs.tables.read.kinds import Spelling
from binoc_vcs.tables.read.rows import Rows, aligned, both
from binoc_vcs.tables.read.values import loose_hashes


@dataclass(frozen=True)
class Modified:
    """The rows whose cells changed."""

    count: int
    shared: dict[str, Cell]
    """The unchanged columns in which they all have one value, and other rows do not."""
    tallies: dict[str, Tally]

    @property
    def cells(self) -> int:
        return sum(tally.count for tally in self.tallies.values())


@dataclass(frozen=True)
class Comparison:
    sides: tuple[Rows, Rows]
    links: Links
    """In the order of the new table."""
    ignored: frozenset[str]
    matching: Matching
    missing_key: list[str]
    """Declared key columns that a side lacks."""

    @cached_property
    def names(self) -> list[str]:
        """Of the shared columns, as the new table has them."""
        new = self.sides[1].names
        return [new[j] for j in self.links.values()]

    @property
    def key(self) -> list[str]:
        return [self.names[n] for n in self.matching.key]

    @cached_property
    def spare(self) -> list[list[int]]:
        """The removed columns, and the added ones."""
        return columns.unlinked(self.sides, self.links, self.ignored)

    def places(self, side: int) -> list[int]:
        """Where the shared columns stand on one side."""
        return list(self.links.values() if side else self.links)

    def differing(self) -> Iterator[tuple[Indexes, Cells, Cells, dict[int, Indexes]]]:
        """Chunks of edited rows: old numbers, both versions, and where each column differs."""
        edited = self.matching.edited
        for part, old, new in aligned(self.sides, (edited, self.matching.partner[edited])):
            old, new = old.select(self.places(0)), new.select(self.places(1))
            yield edited[part], old, new, old.differences(new)

    def tally(self) -> Modified:
        found, tallies = health.Shared(), dict[int, Tally]()
        for rows, old, new, differences in self.differing():
            touched = np.zeros(len(rows), np.bool_)
            for n, where in differences.items():
                touched[where] = True
                if n not in tallies:
                    tallies[n] = self._new_tally(n)
                before, after = (cells.select([n]).take(where) for cells in (old, new))
                tallies[n].add(rows[where], before, after)
            found.add(new if touched.all() else new.take(np.flatnonzero(touched)))
        shared = {
            self.names[n]: cell
            for n, cell in found.cells.items()
            if n not in tallies and self._tells_apart(1, self.places(1)[n], cell)
        }
        return Modified(found.count, shared, {self.names[n]: tallies[n] for n in sorted(tallies)})

    def _new_tally(self, column: int) -> Tally:
        old, new = self.sides
        glances = [old.glance(self.places(0)[column]), new.glance(self.places(1)[column])]
        codes = roles.has_dotted_codes(self.names[column], glances[0])
        return Tally(glances, Spelling((old.decimal_mark, new.decimal_mark), codes=codes))

    def _tells_apart(self, side: int, column: int, cell: Cell) -> bool:
        """Whether many rows at the top of either side have another value there."""
        twin = dict(zip(self.places(side), self.places(1 - side), strict=True)).get(column)
        theirs = [] if twin is None else self.sides[1 - side].glance(twin)
        glances = self.sides[side].glance(column), theirs
        [value], hashes = loose_hashes([cell]), (list(loose_hashes(cells)) for cells in glances)
        return any(some and 3 * some.count(value) <= 2 * len(some) for some in hashes)

    def keys_that_lost_zeros(self) -> int:
        """A declared key reads 00501 and 501 as two rows, so the fault is not among the cells."""
        matching = self.matching
        if matching.by != "declared-key" or not (len(matching.removed) and len(matching.added)):
            return 0
        keys = [[self.places(side)[n] for n in matching.key] for side in (0, 1)]
        bare = {
            tuple((cell.lstrip("0") or "0") if cell and cell.isdigit() else cell for cell in row)
            for cells in self.sides[0].fetch(matching.removed)
            for key in [cells.select(keys[0])]
            for row in key.take(np.flatnonzero(key.contains(r"(?m)^0[0-9]+$"))).rows()
        }
        added = self.sides[1].fetch(matching.added) if bare else ()
        return sum(tuple(row) in bare for cells in added for row in cells.select(keys[1]).rows())

    def surveys(self) -> tuple[health.Survey, health.Survey]:
        """Of the removed rows, and of the added ones."""

        def survey(side: int) -> health.Survey:
            rows = self.matching.added if side else self.matching.removed
            found = health.survey(self.sides[side], self.sides[side].fetch(rows))
            found.cells = {n: v for n, v in found.cells.items() if self._tells_apart(side, n, v)}
            return found

        return both(self.sides, survey)


def compare(old: Table, new: Table, settings: TableSettings) -> Comparison:
    # An empty file or list has no header, which does not mean that the columns were dropped.
    old, new = (
        replace(old, columns=old.columns or new.columns),
        replace(new, columns=new.columns or old.columns),
    )
    bulk = old.large or new.large
    sides = (
        Rows(old, bulk=bulk, respellings=conversions.respellings(old, new)),
        Rows(new, bulk=bulk, respellings=conversions.respellings(new, old)),
    )
    if settings.parse.header is None and _header_is_data(sides):
        return compare(_headless(old), _headless(new), settings)
    while True:
        width = _share_surplus(sides)
        comparison = _compare(sides, settings)
        if _share_surplus(sides) == width:  # a large table shows its widest row only when read
            return comparison


def _header_is_data(sides: Sequence[Rows]) -> bool:
    """A list of words has no sign of lacking a header, until its first row moves."""
    headers = [tuple(side.table.columns) for side in sides]
    typed = any(side.table.types for side in sides)
    if typed or headers[0] == headers[1] or len(headers[0]) != len(headers[1]):
        return False
    return any(headers[1 - n] in map(tuple, side.head().rows()) for n, side in enumerate(sides))


def _headless(table: Table) -> Table:
    unnamed = column_names([None] * len(table.columns))
    if list(table.columns) == unnamed:
        return table
    first: list[Batch] = [[table.columns]]
    return replace(
        table,
        columns=unnamed,
        read=lambda: chain(first, table.read()),
        guesses=[*table.guesses, NO_HEADER],
    )


def _share_surplus(sides: Sequence[Rows]) -> list[int]:
    """A cell beyond an unchanged header is a changed cell, not a new column."""
    if list(sides[0].table.columns) == list(sides[1].table.columns):
        sides[0].width = sides[1].width = max(side.width for side in sides)
    return [side.width for side in sides]


def _compare(sides: tuple[Rows, Rows], settings: TableSettings) -> Comparison:
    declared = settings.row_identity.columns or ()
    ignored = frozenset(settings.ignore_columns or ()).difference(declared)
    old_names = sides[0].names
    named = {i: j for i, j in columns.by_name(sides).items() if old_names[i] not in ignored}
    spare = columns.unlinked(sides, named, ignored)
    if not all(spare):
        return _matched(sides, named, ignored, settings)
    guessed = columns.likely_renames(sides, spare)
    comparison = _matched(sides, named | guessed, ignored, settings)
    renamed = columns.renames(sides, spare, comparison.matching.partner)
    return comparison if renamed == guessed else _matched(sides, named | renamed, ignored, settings)


def _matched(
    sides: tuple[Rows, Rows], links: Links, ignored: frozenset[str], settings: TableSettings
) -> Comparison:
    links = dict(sorted(links.items(), key=lambda link: link[1]))
    old, new = (side.names for side in sides)
    places = {new[j]: n for n, (i, j) in enumerate(links.items()) if old[i] == new[j]}
    identity = settings.row_identity
    missing = [name for name in identity.columns or () if name not in places]
    primary = sides[1].table.key
    if identity.columns and not missing:
        method = Method("declared-key", tuple(places[n] for n in identity.columns), identity.policy)
    elif primary and all(name in places for name in primary):
        method = Method("schema-key", tuple(places[name] for name in primary), identity.policy)
    elif identity.fallback in ("content", "position"):
        method = Method(identity.fallback)
    else:
        method = Method("inferred-key")
    whole = columns.unlinked(sides, {}, ignored)
    matching = match(sides, (list(links), list(links.values())), whole, method)
    return Comparison(sides, links, ignored, matching, missing)
