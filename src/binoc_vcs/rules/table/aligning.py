"""Align the two versions of a table under the settings that the config gives it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from binoc_vcs.rules.parse.parts import NO_TABLE
from binoc_vcs.rules.table import metadata
from binoc_vcs.sdk import Context, Pair
from binoc_vcs.sdk.data import Table
from binoc_vcs.sdk.data.semantics import Parse, RowIdentity, TableSettings, settings_in
from binoc_vcs.tables.align.alignment import Alignment
from binoc_vcs.tables.read.sides import Sides, open_sides
from binoc_vcs.tables.reshape.shapes import align_in_any_shape

_ALIGNED = "aligned"


def aligned(
    pair: Pair, old: Table | None, new: Table | None, context: Context
) -> tuple[Sides, Alignment]:
    """The result is kept with the pair's newest item until that is released."""
    known = pair.node.item.cache.get(_ALIGNED)
    if not (known and known[0] is old and known[1] is new):
        known = pair.node.item.cache[_ALIGNED] = old, new, _align(pair, old, new, context)
    found: tuple[Sides, Alignment] = known[2]
    return found


def settle(pair: Pair, old: Table, new: Table, alignment: Alignment) -> None:
    """Have `aligned` give an alignment that is known already, as that of one shard is."""
    sides = open_sides(*metadata.in_one_zone(old, new), TableSettings(Parse(header=True)))
    for side in sides:
        side.hashes(())  # a large table learns its size in a pass
    pair.node.item.cache[_ALIGNED] = old, new, (sides, alignment)


@contextmanager
def supposing(
    pair: Pair, old: Table | None, new: Table | None, context: Context, alignment: Alignment
) -> Iterator[None]:
    """Within, `aligned` gives another alignment of the same rows."""
    real = aligned(pair, old, new, context)
    pair.node.item.cache[_ALIGNED] = old, new, (real[0], alignment)
    try:
        yield
    finally:
        pair.node.item.cache[_ALIGNED] = old, new, real


def _align(
    pair: Pair, old: Table | None, new: Table | None, context: Context
) -> tuple[Sides, Alignment]:
    """A table that came or went is aligned with one that has no rows."""
    settings = settings_in(context.dataset(), pair.node)
    if not (old and new):
        declared = settings.row_identity if new else RowIdentity()
        settings = TableSettings(row_identity=replace(declared, fallback="content"))
    sides = open_sides(*metadata.in_one_zone(old or NO_TABLE, new or NO_TABLE), settings)
    return align_in_any_shape(sides, settings)
