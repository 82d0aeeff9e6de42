"""The distribution of a column's numbers, in bounded memory and whatever their order."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from binoc_vcs.tables import joins
from binoc_vcs.tables.read.cells import Scores

DIGITS = 4
"""Numbers are counted as rounded to so many significant digits, so a decade has 9,000 buckets."""
_TINY = 1e-300
"""Smaller numbers count as zero, as their scale would overflow."""


class Histogram:
    def __init__(self) -> None:
        self.values: Scores = np.empty(0)
        """The buckets in use, ascending."""
        self.counts: NDArray[np.int64] = np.empty(0, np.int64)
        self.minimum, self.maximum = np.inf, -np.inf
        """These two are exact."""

    @property
    def total(self) -> int:
        return int(self.counts.sum())

    def add(self, numbers: Scores) -> None:
        if not len(numbers):
            return
        exact, counts = np.unique(numbers, return_counts=True)
        self.minimum = min(self.minimum, float(exact[0]))
        self.maximum = max(self.maximum, float(exact[-1]))
        scale = 10.0 ** (np.floor(np.log10(np.maximum(np.abs(exact), _TINY))) - DIGITS + 1)
        values = np.append(self.values, np.rint(exact / scale) * scale)
        order = np.argsort(values, kind="stable")  # which merges two sorted runs in linear time
        starts = np.flatnonzero(joins.run_starts(values[order]))
        self.values = values[order[starts]]
        self.counts = np.add.reduceat(np.append(self.counts, counts)[order], starts)

    def quantile(self, share: float) -> float:
        value = self.values[np.searchsorted(np.cumsum(self.counts), share * self.total)]
        return float(f"{value:.{DIGITS}g}")

    def up_to(self, limits: Scores) -> NDArray[np.int64]:
        """How many numbers are at most each limit."""
        return np.append(0, np.cumsum(self.counts))[np.searchsorted(self.values, limits, "right")]

    def distance(self, other: Histogram) -> float:
        """The Kolmogorov-Smirnov statistic: the widest gap between the cumulative shares."""
        limits = np.union1d(self.values, other.values)
        gaps = self.up_to(limits) / self.total - other.up_to(limits) / other.total
        return float(np.abs(gaps).max())
