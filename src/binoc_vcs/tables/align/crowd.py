"""How much it means that two rows agree, judged by how often rows of one table do."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from binoc_vcs.tables import joins

_MAX_SETS = 256
"""Sets of columns that are measured together. Further ones count as independent."""


class Crowd:
    """Surprise is in bits: n bits means that one pair of rows in 2**n agrees by chance."""

    def __init__(self, sample: NDArray[np.uint32], bits: NDArray[np.float64]) -> None:
        self.sample = sample
        """The loose hashes of some rows of one side."""
        self.bits = bits
        """Of each column alone."""
        self._measured: dict[int, float] = {}

    def surprise(self, agreement: NDArray[np.bool_]) -> NDArray[np.float64]:
        """For pairs of rows, given where each agrees.

        A country's name, code and region together say no more than its code does.
        """
        sets, first, which, counts = np.unique(
            joins.combine(agreement), return_index=True, return_inverse=True, return_counts=True
        )
        bits: NDArray[np.float64] = agreement[first] @ self.bits
        for n in np.argsort(-counts, kind="stable")[:_MAX_SETS]:
            name = int(sets[n])
            if name not in self._measured and len(self._measured) < _MAX_SETS:
                self._measured[name] = self._measure(agreement[first[n]])
            bits[n] = self._measured.get(name, bits[n])
        return bits[which]

    def beyond_chance(self, agreement: NDArray[np.bool_], tried: int) -> NDArray[np.bool_]:
        """Whether far more of these pairs agree in just that way than `tried` random ones would."""
        _, which, counts = np.unique(
            joins.combine(agreement), return_inverse=True, return_counts=True
        )
        expected = tried * np.exp2(-self.surprise(agreement))
        clear: NDArray[np.bool_] = 4 * expected < counts[which]
        return clear

    @cached_property
    def _distinct(self) -> NDArray[np.uint32]:
        return self.sample[np.unique(joins.combine(self.sample), return_index=True)[1]]

    def _measure(self, columns: NDArray[np.bool_]) -> float:
        hashes = joins.combine(self._distinct[:, columns])
        rows = len(hashes)
        repeats = rows - joins.count_distinct(hashes)
        if 2 * repeats < rows:  # one frequent value says little about the other rows
            repeats = len(joins.repeated(hashes))
        apart, seen = self.bits[columns].sum(), np.log2(max(1, rows * (rows - 1) / 2))
        return float(min(apart, seen - np.log2(repeats)) if repeats else max(apart, seen))
