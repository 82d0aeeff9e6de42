"""Evidence from texts that differ and are nearly the same, such as a name and its correction."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist, cpdist

from binoc_vcs.sdk.data.artifacts import Cell
from binoc_vcs.tables.align import parameters
from binoc_vcs.tables.read.cells import Scores

Texts = Sequence[Cell]
_MAX_CHARS = 200
"""Comparing texts takes time that grows as the square of their length."""


def near_bits(old: Texts, new: Texts, unrelated: Sequence[Texts], rows: int) -> Scores:
    """For pairs of texts of one field, the evidence in how alike they are.

    Web addresses or dates all look alike. So likeness counts by how seldom it is reached within
    each of the `unrelated` lists, between any two texts or between neighbours.
    """
    likeness = cpdist(_plain(old), _plain(new), scorer=Indel.normalized_similarity)
    near = (likeness >= parameters.NEAR_SPELLING) & (likeness < 1)
    if not near.any():
        return np.zeros(len(near), np.float32)
    chance = np.full(len(near), 1 / rows)
    for texts in (list(dict.fromkeys(_plain(texts))) for texts in unrelated):
        if len(texts) > 1:
            table = cdist(texts, texts, scorer=Indel.normalized_similarity)
            for usual in table[np.triu_indices(len(texts), 1)], table.diagonal(1):
                reached = 1 - np.searchsorted(np.sort(usual), likeness) / len(usual)
                chance = np.maximum(chance, reached)
    bits = np.log2(1 - parameters.MISSPELT + parameters.MISSPELT / chance)
    return np.where(near, bits, 0).astype(np.float32)


def _plain(texts: Texts) -> list[str]:
    return [(text or "")[:_MAX_CHARS].casefold() for text in texts]
