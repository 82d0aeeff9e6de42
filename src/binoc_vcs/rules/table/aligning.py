"""Align the two versions of a table under the settings that the config gives it."""

from __future__ import annotations

from dataclasses import replace

from binoc_vcs.rules.parse.parts import NO_TABLE
from binoc_vcs.rules.table import metadata
from binoc_vcs.sdk import Context, Pair
from binoc_vcs.sdk.data import Table
from binoc_vcs.sdk.data.semantics import RowIdentity, TableSettings, settings_in
from binoc_vcs.tables.align.alignment import Alignment
from binoc_vcs.tables.align.matching import align
from binoc_vcs.tables.read.sides import Sides, open_sides


def aligned(
    pair: Pair, old: Table | None, new: Table | None, context: Context
) -> tuple[Sides, Alignment]:
    """A table that came or went is aligned with one that has no rows."""
    settings = settings_in(context.dataset(), pair.node)
    if not (old and new):
        declared = settings.row_identity if new else RowIdentity()
        settings = TableSettings(row_identity=replace(declared, fallback="content"))
    sides = open_sides(*metadata.in_one_zone(old or NO_TABLE, new or NO_TABLE), settings)
    return sides, align(*sides, settings)
