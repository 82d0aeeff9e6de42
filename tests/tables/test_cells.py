"""The small and the large implementation of `Cells` give the same answers."""

import random

import numpy as np
import pytest

from binoc_vcs.sdk.data.artifacts import NULL
from binoc_vcs.tables.read.cells import ListCells
from binoc_vcs.tables.read.frames import FrameCells

TEXTS = ["a", "12", "~x", "é", "", " ", "\u00a0", " b", NULL, None]


@pytest.mark.parametrize("kinds", range(1, len(TEXTS) + 1))
def test_lists_and_frames_agree(kinds):
    dice = random.Random(kinds)
    lists = ListCells([dice.choices(TEXTS[:kinds], k=6) for _ in range(5)], 6)
    frame = FrameCells.of(lists)
    assert np.array_equal(frame.blanks(), lists.blanks())
    assert np.array_equal(frame.beyond_ascii(), lists.beyond_ascii())
    assert np.array_equal(frame.equal(2, "a"), lists.equal(2, "a"))
    assert frame.tally(1) == lists.tally(1)
    with_digits = {n for n, column in enumerate(lists.columns) if "12" in column}
    assert frame.columns_with("^[0-9]+$") == lists.columns_with("^[0-9]+$") == with_digits
