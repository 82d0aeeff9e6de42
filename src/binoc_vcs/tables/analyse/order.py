"""Tell whether rows were reordered."""

from __future__ import annotations

import numpy as np

from binoc_vcs.tables import joins, sequences
from binoc_vcs.tables.align.alignment import Alignment
from binoc_vcs.tables.read.sides import Sides


def rows_reordered(sides: Sides, alignment: Alignment, *, keys_in_place: bool) -> bool:
    """False if some choice among identical rows keeps every pair in order."""
    partner, edited = alignment.partner, alignment.edited
    if sequences.rising(partner[partner != joins.UNPAIRED]):
        return False
    if all(side.distinct(alignment.places(n)) == side.count for n, side in enumerate(sides)):
        return True
    old, new = (side.hashes(alignment.places(n)) for n, side in enumerate(sides))
    # A row that was edited into another's twin may be paired crosswise, though none moved.
    if keys_in_place and np.count_nonzero(old != new) <= len(edited):
        return False
    unedited = new.copy()
    unedited[partner[edited]] = old[edited]
    return sequences.in_order(joins.pair_equal(old, unedited), old, unedited) is None
