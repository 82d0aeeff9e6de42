"""A column that was multiplied by one factor, as when its unit changes."""

from __future__ import annotations

from collections.abc import Iterator
from math import log10

import numpy as np

from binoc_vcs.tables.analyse.causes.cause import Cause
from binoc_vcs.tables.analyse.pending import FieldChanges, Pending
from binoc_vcs.tables.read import kinds, numbers
from binoc_vcs.tables.read.cells import Mask
from binoc_vcs.tables.read.numbers import Floats

_MANY_VALUES = 5
"""So many different numbers do not share a factor by chance."""
_MANY_FOR_TEN = 3
"""The same for a power of ten, or a change of sign."""
_FITTING = 0.8
"""The share of a column's changed numbers that the factor must explain."""
_EXACT = 1e-6
"""A product that is off by no more than this share is exact, as far as 32-bit floats go."""
_BEYOND_ROUNDING = 10
"""The changes must vary by this many times what rounding allows, or an offset would fit too."""
_LEAST_CHANGE = 1e-3
"""A factor that is nearer to 1 than this is no change of scale."""
_ROUGHLY = 0.1
"""The larger numbers must have ratios this near to each other, before any factor is tried."""
_TINY = 1e-30
"""No change of unit has a smaller factor, or a larger one than its inverse."""
_MAX_DIGITS = 7
"""The most significant digits that a factor is given with."""


class Rescaled(Cause):
    def __init__(self, field: str, factor: float, slack: float, *, divided: bool) -> None:
        """`slack` is how far rounding may have moved a product."""
        super().__init__("rescaled", exact=True, **{"divisor" if divided else "factor": factor})
        self.field = field
        self.multiplier = 1 / factor if divided else factor
        self.slack = slack

    def explains(self, pending: Pending) -> dict[str, Mask]:
        if not (changes := pending.fields.get(self.field)):
            return {}
        marks = changes.field.spelling.marks
        old, new = (
            numbers.of_column(changes.old, marks[0]),
            numbers.of_column(changes.new, marks[1]),
        )
        fitting = self.fits(old, new)
        self.params["exact"] &= bool(self.fits(old, new, exactly=True)[fitting].all())
        return {self.field: fitting}

    def fits(self, old: Floats, new: Floats, *, exactly: bool = False) -> Mask:
        slack = (0 if exactly else self.slack) + _EXACT * np.abs(new)
        with np.errstate(all="ignore"):
            fitting: Mask = (np.abs(new - self.multiplier * old) <= slack) & (old != 0)
        return fitting


def propose(pending: Pending) -> Iterator[Cause]:
    for changes in list(pending.fields.values()):
        if changes.field.spelling.quantities and (cause := _fitted(changes)):
            yield cause


def _fitted(changes: FieldChanges) -> Rescaled | None:
    """The simplest factor that fits as many of the first changes as any does."""
    if len(changes.rows) < _MANY_FOR_TEN:
        return None
    marks = changes.field.spelling.marks
    # 1,500 to 1500 may be a change of separators, whatever the table's decimal mark is.
    pairs = [
        (a, b) for a, b in changes.sample if a and b and a.replace(",", "") != b.replace(",", "")
    ]
    old, new = (np.array([numbers.of_cell(pair[n], marks[n]) for pair in pairs]) for n in (0, 1))
    usable = np.isfinite(old) & np.isfinite(new) & (old != 0) & (old != new)
    old, new = old[usable], new[usable]
    if len(set(old)) < _MANY_FOR_TEN:
        return None
    largest = np.argsort(np.abs(old))[len(old) // 2 :]  # rounding tells least on these
    ratios = new[largest] / old[largest]
    rough = float(np.median(ratios))
    if not _TINY < abs(rough) < 1 / _TINY or abs(rough - 1) < _LEAST_CHANGE:
        return None
    if np.mean(np.abs(ratios / rough - 1) < _ROUGHLY) < _FITTING:
        return None
    slack = _slack(changes, rough)
    best = max(
        _candidates(changes.field.name, _refined(rough, old, new, slack), slack),
        key=lambda cause: (cause.fits(old, new).sum(), cause.fits(old, new, exactly=True).all()),
    )
    fitting = best.fits(old, new)
    exact = best.fits(old, new, exactly=True)[fitting].all()
    least = _MANY_FOR_TEN if exact and log10(abs(best.multiplier)).is_integer() else _MANY_VALUES
    if fitting.mean() < _FITTING or min(len(set(side[fitting])) for side in (old, new)) < least:
        return None
    error = np.abs(new - best.multiplier * old)[fitting].max() if exact else slack
    return best if np.ptp((new - old)[fitting]) > _BEYOND_ROUNDING * error else None


def _refined(rough: float, old: Floats, new: Floats, slack: float) -> float:
    """The middle of the range of factors that fit all the numbers which nearly fit a rough one."""
    near = np.abs(new - rough * old) <= _BEYOND_ROUNDING * slack + _EXACT * np.abs(new)
    ratios, room = new[near] / old[near], slack / np.abs(old[near])
    low, high = (ratios - room).max(initial=-np.inf), (ratios + room).min(initial=np.inf)
    exact = near.any() and np.ptp(ratios) <= _EXACT * abs(rough)
    return float(low + high) / 2 if near.any() and low <= high and not exact else rough


def _candidates(field: str, ratio: float, slack: float) -> Iterator[Rescaled]:
    """The simplest first: "divided by 1,000" before "multiplied by 0.001"."""
    ways = [(ratio, False), (1 / ratio, True)][:: 1 if abs(ratio) >= 1 else -1]
    for digits in range(1, _MAX_DIGITS + 1):
        for value, divided in ways:
            if (factor := float(f"{value:.{digits}g}")) not in (0, 1) and not (
                divided and abs(factor) <= 1
            ):
                yield Rescaled(field, factor, slack, divided=divided)


def _slack(changes: FieldChanges, ratio: float) -> float:
    """Half a unit of the last decimal place that the new numbers have, and of the old ones."""
    spelling = changes.field.spelling
    pairs = list(filter(None, (spelling.numbers(a or "", b or "") for a, b in changes.sample)))
    old, new = (max((kinds.decimal_places(p[n]) for p in pairs), default=0) for n in (0, 1))
    own = 0.5 * 10.0**-new
    return own + (min(own, 0.5 * abs(ratio) * 10.0**-old) if old else 0)
