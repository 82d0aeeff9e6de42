"""Fractions that differ only in their last digits, as when a calculation is run again."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from itertools import starmap
from typing import NamedTuple

import numpy as np

from binoc_vcs.sdk.data.artifacts import Cell
from binoc_vcs.tables.align import parameters
from binoc_vcs.tables.analyse.causes.cause import Cause
from binoc_vcs.tables.analyse.pending import SAMPLE, FieldChanges, Pending
from binoc_vcs.tables.nested import arrays
from binoc_vcs.tables.read import kinds, numbers
from binoc_vcs.tables.read.cells import Mask
from binoc_vcs.tables.read.numbers import Floats

_IN_ARRAYS = 1e-4
"""In a vector, noise may be this share of the largest number, as others are next to nothing."""
_NEAR_ZERO = 10
"""In a noisy column it may be this many times the typical noise, however small the number."""
_STILL_SMALL = 0.05
"""Even then, a number that moved by more than this share was revised."""
_ROUNDING_ERROR = 1e-12
"""Among coordinates, anything larger is noise only if most have it: one point may be moved."""
_MANY = 3
"""Fewer noisy values than this are shown one by one."""
_MEASURED_DIGITS = 9
"""A number with no more digits may be a measurement, as a coordinate with six places is."""
_SINGLE_PRECISION = 2.4e-7
"""Such a number is noise only within this share, which is two steps of a 32-bit float."""
_is_long = re.compile(r"[.,][0-9]{4}|[0-9][eE]-|[0-9]{13}[.,]").search
"""Whether a number has more digits than anyone would type."""


class _Distances(NamedTuple):
    """For each change of a field: whether it is noise, and how far it moved its numbers."""

    noisy: Mask
    absolute: Floats
    relative: Floats


class Noise(Cause):
    def __init__(self, floors: Mapping[str, float]) -> None:
        """`floors` has each noisy field, with a distance that is noise however small the number."""
        super().__init__("noise", absolute=0.0, relative=0.0)
        self.floors = floors

    def explains(self, pending: Pending) -> dict[str, Mask]:
        explained = {}
        for name in (name for name in self.floors if name in pending.fields):
            found = _distances(pending.fields[name], self.floors[name])
            for bound, sizes in (("absolute", found.absolute), ("relative", found.relative)):
                self.params[bound] = float(sizes[found.noisy].max(initial=self.params[bound]))
            explained[name] = found.noisy
        return explained


def propose(pending: Pending) -> Iterator[Cause]:
    floors, count = {}, 0
    for name, changes in pending.fields.items():
        if not any(_is_long(f"{old} {new}") for old, new in changes.sample):
            continue
        first = changes.take(np.arange(min(SAMPLE, len(changes.rows))))
        found, judge = _distances(first, 0), changes.field.spelling.judge
        noisy = [pair for pair, is_noisy in zip(first.sample, found.noisy, strict=True) if is_noisy]
        # Numbers that were rounded or respelled moved as little, and have a better description.
        unexplained = [p for p in noisy if judge(*p) not in (kinds.ROUNDED, kinds.NUMBER)]
        if 2 * sum(starmap(_looks_computed, unexplained)) > len(noisy):
            throughout = 2 * len(noisy) > len(first.sample)
            floors[name] = _NEAR_ZERO * float(np.median(found.absolute[found.noisy])) * throughout
            count += len(noisy)
    if count >= _MANY:
        yield Noise(floors)


def _looks_computed(old: Cell, new: Cell) -> bool:
    """Whether two numbers that are very near differ in digits that nobody measured."""
    a, b = (numbers.of_cell(cell, ".") for cell in (old, new))
    digits = max(len(re.sub(r"\D", "", cell or "").lstrip("0")) for cell in (old, new))
    corrected = digits <= _MEASURED_DIGITS and abs(a - b) > _SINGLE_PRECISION * max(1, abs(a))
    return bool(_is_long(f"{old} {new}")) and not corrected


def _distances(changes: FieldChanges, floor: float) -> _Distances:
    spelling = changes.field.spelling
    if changes.steps and any(arrays.numbers_in(old or "") for old, _ in changes.sample):
        each = np.array(list(map(_of_arrays, changes.old.column(0), changes.new.column(0))))
        return _Distances(each[:, 0] > 0, each[:, 1], each[:, 2])
    old = numbers.of_column(changes.old, spelling.marks[0])
    new = numbers.of_column(changes.new, spelling.marks[1], ~np.isnan(old))
    with np.errstate(all="ignore"):
        absolute, relative = _apart(old, new)
        small = (relative <= parameters.NOISE) | ((absolute <= floor) & (relative <= _STILL_SMALL))
        fractional = (old % 1 != 0) | (new % 1 != 0)
    return _Distances(small & fractional & spelling.quantities, absolute, relative)


def beyond_noise(old: Floats, new: Floats) -> Mask:
    """Which numbers of an array were really changed."""
    with np.errstate(all="ignore"):
        absolute, relative = _apart(old, new)
        largest, moved = np.abs(old).max(), absolute > 0
        small = (relative <= parameters.NOISE) | (absolute <= _IN_ARRAYS * min(1, largest))
        small &= (old % 1 != 0) | (new % 1 != 0)
    if largest > 1 and 2 * moved.sum() < len(old):
        small &= relative <= _ROUNDING_ERROR
    real: Mask = moved & ~small
    return real


def _of_arrays(before: Cell, after: Cell) -> tuple[float, float, float]:
    """One entry of `_Distances`, for two versions of an array."""
    if not (both := arrays.in_step(before or "", after or "")):
        return False, np.nan, np.nan
    old, new = (np.array(side, np.float64) for side in both)
    with np.errstate(all="ignore"):
        absolute, relative = _apart(old, new)
    return not beyond_noise(old, new).any(), absolute.max(), relative.max()


def _apart(old: Floats, new: Floats) -> tuple[Floats, Floats]:
    absolute = np.abs(old - new)
    return absolute, np.where(absolute == 0, 0, absolute / np.maximum(np.abs(old), np.abs(new)))
