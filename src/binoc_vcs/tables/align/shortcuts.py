"""Spare the model the rows on which a key leaves nothing to weigh."""

from __future__ import annotations

import numpy as np

from binoc_vcs.tables import joins
from binoc_vcs.tables.align import parameters
from binoc_vcs.tables.align.key_choice import InferredKey
from binoc_vcs.tables.align.key_search import CandidateKey
from binoc_vcs.tables.align.leftovers import Leftovers
from binoc_vcs.tables.align.samples import Sample
from binoc_vcs.tables.read.cells import Pairs
from binoc_vcs.tables.read.sides import Sides


def single_edits(rest: Leftovers, key: CandidateKey) -> Pairs | None:
    """The key's pairs, if they use up one side and each differs in one field.

    No rival can outdo such pairs, and most commits are like this. With too few fields beside the
    key, though, that one change would say nothing.
    """
    if 2 * len(key.fields) >= len(rest.sample.fields):
        return None
    old, new = key.join(rest.grids)
    changes = np.count_nonzero(rest.grids[0][old] != rest.grids[1][new])
    return (old, new) if changes == len(old) == min(map(len, rest.grids)) else None


def is_sound(sides: Sides, sample: Sample, key: InferredKey, pairs: Pairs) -> bool:
    """Whether a trial of a key's many pairs shows that all of them can be taken unread.

    Each must agree in most of the fields that were not rewritten throughout. Row numbers that
    shift do so up to the end of the table, so the last pairs are always tried.
    """
    tried = joins.drawn(pairs[0] + pairs[1], parameters.SAMPLE_ROWS)
    tried |= np.maximum(*pairs) > np.maximum(*pairs).max() - parameters.GLANCE_ROWS
    old, new = Leftovers.read(sides, sample, (pairs[0][tried], pairs[1][tried])).grids
    equal = np.delete(old == new, key.candidate.fields, axis=1)
    bits = np.delete(sample.field_bits, key.candidate.fields) * (equal.mean(axis=0) > 1 / 2)
    strangers = np.mean(2 * (equal @ bits) < bits.sum())
    if key.candidate.bits < parameters.KEY_BITS:
        return bool(bits.any() and not strangers)
    return bool(strangers <= parameters.UNSTABLE)
