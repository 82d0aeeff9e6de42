"""What moved in a column's profile, both beyond chance and by enough to be worth a sentence."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from math import asin, log, log10, sqrt
from statistics import NormalDist
from typing import Literal

import numpy as np

from binoc_vcs.frozen import frozen
from binoc_vcs.tables.align.alignment import Alignment
from binoc_vcs.tables.analyse.histogram import Histogram
from binoc_vcs.tables.analyse.profiles import ColumnProfiles, profile
from binoc_vcs.tables.read.sides import Sides

FALSE_ALARMS = 0.002
"""The chance, at most, that a fresh sample of the same distribution is said to have moved."""
_LEAST_ROWS = 100
"""Fewer rows have no distribution to speak of."""
_MANY_ROWS, _MANY = 50, 0.05
"""A table is profiled if at least this many rows, and this share of its rows, came or went."""
_ROWS_PER_CATEGORY = 10
_FEW_NUMBERS = 10
"""A column with at most so many different numbers holds classes or ratings."""
_LEAST_EFFECT = 0.1
"""Cohen's h between two shares. It takes 50% to 55%, 5% to 7.4%, or 1% to 2.2%."""
_LEAST_POINTS = 0.01
_LEAST_NEW_SHARE = 0.001
_LEAST_SPREAD = 0.25
"""A median or an end of the range must move by this share of the old interquartile range."""
_LEAST_FACTOR = 1.5
_SAME_FACTOR = 1.1
"""The three quartiles grew by one factor if theirs are within this ratio of their mean."""
_UNITS = (1.609, 2.205, 2.54, 3.281, 60, 3600)
"""Miles, pounds, inches, feet, minutes and hours. Powers of ten are units too."""
_NEAR_UNIT = 1.07
_QUARTILES = (0.25, 0.5, 0.75)

What = Literal["blanks", "share", "new", "vanished", "median", "minimum", "maximum", "scale"]


@frozen
class Shift:
    what: What
    before: float
    after: float
    """Shares of all rows for blanks and categories, and else values. For `scale`, the medians."""
    value: str | None = None
    """The category."""
    beyond: int = 0
    """For an end of the range that moved outwards, how many numbers lie past the old one."""
    factor: float = 1
    unit: bool = False
    """Whether the factor is one between common units."""


Drift = list[tuple[ColumnProfiles, list[Shift]]]


def drift(sides: Sides, alignment: Alignment, edited: Mapping[str, int]) -> Drift:
    """The columns that moved. `edited` counts the changed cells of each column."""
    before, after = (side.count for side in sides)
    removed, added = map(len, alignment.unpaired)
    many = removed + added >= max(_MANY_ROWS, _MANY * max(before, after))
    if not many or min(before, after) < _LEAST_ROWS or sides[1].table.partial:
        return []
    # What befell a column that owes more to edits than to those rows is told by its cells.
    names = [name for name in alignment.shared_names if edited.get(name, 0) <= removed + added]
    columns = profile(sides, alignment, names)
    tests = sum(4 + len(_categories(column)) for column in columns)
    chance = _Chance(before, after, before - removed, FALSE_ALARMS / max(1, tests))
    return [(column, found) for column in columns if (found := list(_shifts(column, chance)))]


@frozen
class _Chance:
    """What sampling alone would do to two tables that have some rows in common."""

    before: int
    after: int
    shared: int
    level: float
    """The chance of a false alarm that one test is allowed."""

    @property
    def variance(self) -> float:
        """Of the difference between the two tables' means of a value whose variance is 1."""
        return 1 / self.before + 1 / self.after - 2 * self.shared / (self.before * self.after)

    def moves_share(self, before: float, after: float, filled: float = 1) -> bool:
        """The shares are of a part of the rows, `filled`."""
        pooled = (before * self.before + after * self.after) / (self.before + self.after)
        noise = sqrt(pooled * (1 - pooled) * self.variance / filled)
        large = _effect(before, after) >= _LEAST_EFFECT and abs(after - before) >= _LEAST_POINTS
        return large and abs(after - before) > -NormalDist().inv_cdf(self.level / 2) * noise

    def confines(self, count: int, side: int) -> bool:
        """Whether so many rows of a kind would hardly all be among one side's own rows."""
        own = (self.before, self.after)[side] - self.shared
        share = own / (self.before + self.after - self.shared)
        return count > 0 and share**count < self.level

    def separates(self, old: Histogram, new: Histogram, variance: float) -> bool:
        """The Kolmogorov-Smirnov test."""
        return old.distance(new) > sqrt(-log(self.level / 2) / 2 * variance)


def _categories(column: ColumnProfiles) -> list[str]:
    """The values of both versions, in order, if the column holds categories."""
    old, new = column.old.categories, column.new.categories
    if not old or not new or _ROWS_PER_CATEGORY * len(old) > column.old.filled:
        return []
    measured = column.old.numbers and column.old.numbers.total
    return [] if measured and len(old | new) > _FEW_NUMBERS else sorted(old | new)


def _shifts(column: ColumnProfiles, chance: _Chance) -> Iterator[Shift]:
    old, new = column.old, column.new
    if categories := _categories(column):
        yield from _in_categories(column, categories, chance)
    elif old.numbers and new.numbers and min(old.numbers.total, new.numbers.total) >= _MANY_ROWS:
        scale = _scale(old.numbers, column.arrivals, chance)
        yield from [scale] if scale else _in_numbers(column, old.numbers, new.numbers, chance)
    blanks = old.blanks / old.rows, new.blanks / new.rows
    if chance.moves_share(*blanks):
        yield Shift("blanks", *blanks)


def _in_categories(
    column: ColumnProfiles, names: Sequence[str], chance: _Chance
) -> Iterator[Shift]:
    """New and vanished values first, and then the others by how far they moved."""
    old, new = column.old, column.new
    before, after = old.categories or Counter(), new.categories or Counter()
    lasting = [name for name in names if before[name] and after[name]]
    # The others' shares are judged among themselves, so that they are not said to make room.
    totals = [max(1, sum(counts[name] for name in lasting)) for counts in (before, after)]
    filled, moved = min(totals[0] / old.rows, totals[1] / new.rows), []
    for name in sorted(names, key=lambda name: -before[name] - after[name]):
        shares = before[name] / old.rows, after[name] / new.rows
        if not all(shares):
            side = int(bool(after[name]))
            if (
                chance.confines(before[name] + after[name], side)
                and max(shares) >= _LEAST_NEW_SHARE
            ):
                yield Shift("new" if side else "vanished", *shares, name)
        elif chance.moves_share(before[name] / totals[0], after[name] / totals[1], filled):
            moved += [Shift("share", *shares, name)] * chance.moves_share(*shares)
    if len(lasting) == len(moved) == 2:  # the share of the rarer one says all
        moved = [min(moved, key=lambda shift: shift.before)]
    yield from sorted(moved, key=lambda shift: -_effect(shift.before, shift.after))


def _in_numbers(
    column: ColumnProfiles, old: Histogram, new: Histogram, chance: _Chance
) -> Iterator[Shift]:
    low, median, high = map(old.quantile, _QUARTILES)
    least = _LEAST_SPREAD * (high - low)
    variance = chance.variance / min(old.total / chance.before, new.total / chance.after)
    if abs(new.quantile(0.5) - median) > least and chance.separates(old, new, variance):
        yield Shift("median", median, new.quantile(0.5))
    # The old numbers beyond the new range are counted by bucket, which can only miss some.
    gone = (
        old.counts[old.values < new.values[0]].sum(),
        old.counts[old.values > new.values[-1]].sum(),
    )
    ends: list[tuple[What, float, float, int, int]] = [
        ("minimum", old.minimum, new.minimum, column.below, int(gone[0])),
        ("maximum", old.maximum, new.maximum, column.above, int(gone[1])),
    ]
    for what, before, after, beyond, lost in ends:
        far = abs(after - before) > least or (before < 0) != (after < 0)
        if far and (chance.confines(beyond, 1) or chance.confines(lost, 0)):
            yield Shift(what, before, after, beyond=beyond)


def _scale(old: Histogram, added: Histogram, chance: _Chance) -> Shift | None:
    """If the numbers in the new rows are like the old ones, multiplied by one factor."""
    if added.total < _MANY_ROWS or not chance.separates(
        old, added, 1 / old.total + 1 / added.total
    ):
        return None
    before, after = (np.array([h.quantile(q) for q in _QUARTILES]) for h in (old, added))
    if not (np.sign(before) * np.sign(after) > 0).all() or before[0] == before[2]:
        return None
    exponents = np.log10(np.abs(after)) - np.log10(np.abs(before))
    size = abs(float(exponents.mean()))
    if size < log10(_LEAST_FACTOR) or np.abs(exponents - exponents.mean()).max() > log10(
        _SAME_FACTOR
    ):
        return None
    units = (*map(log10, _UNITS), max(1, round(size)))
    nearest = min(units, key=lambda unit: abs(unit - size))
    unit = abs(nearest - size) <= log10(_NEAR_UNIT)
    factor = float(f"{10 ** min(300, nearest if unit else size):.{4 if unit else 2}g}")
    grown = factor if exponents[1] > 0 else 1 / factor
    return Shift("scale", float(before[1]), float(after[1]), factor=grown, unit=unit)


def _effect(before: float, after: float) -> float:
    return 2 * abs(asin(sqrt(after)) - asin(sqrt(before)))
