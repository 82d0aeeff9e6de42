"""Stream the values that differ between two arrays, and keep count of them."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from binoc_vcs.frozen import frozen
from binoc_vcs.rules.arrays import blocks, values
from binoc_vcs.rules.arrays.axes import AxisMatch
from binoc_vcs.rules.arrays.blocks import Places
from binoc_vcs.rules.arrays.model import Field, Variable
from binoc_vcs.rules.arrays.values import Values
from binoc_vcs.sdk import MAX_EXAMPLES
from binoc_vcs.sdk.data.semantics import Bound
from binoc_vcs.tables import tolerance
from binoc_vcs.tables.read.cells import Mask

Bounds = Callable[[Field], Bound | None]
Span = tuple[float, float]
_NO_SPAN = math.inf, -math.inf


@frozen
class ChangedValues:
    """The values of one field that differ in one block, but for those within the tolerance."""

    field: Field
    old: Values
    new: Values
    mask: Mask
    """Where they lie in the block."""
    places: Sequence[Places]
    """Where the block lies in the new array."""
    tolerated: int

    def indexes(self, most: int | None = None) -> list[tuple[int, ...]]:
        """The index of each value in the new array, and within its field if that is an array."""
        found = np.unravel_index(np.flatnonzero(self.mask)[:most], self.mask.shape)
        outer = [_array(places)[inner] for places, inner in zip(self.places, found, strict=False)]
        every = [*outer, *found[len(outer) :]] if self.places or self.mask.size > 1 else []
        return list(zip(*(axis.tolist() for axis in every), strict=True)) if every else [()]


@dataclass
class ValueTally:
    """What changed in one field."""

    compared: int
    changed: int = 0
    rounded: int = 0
    """Those of the changed values that are the old ones in a narrower type."""
    cleared: int = 0
    filled: int = 0
    tolerated: int = 0
    extent: dict[int, Span] = field(default_factory=dict)
    """The first and last index with a change, for each axis."""
    differences: Span = _NO_SPAN
    ratios: Span = _NO_SPAN
    examples: list[tuple[tuple[int, ...], str, str]] = field(default_factory=list)

    def add(self, batch: ChangedValues) -> None:
        self.tolerated += batch.tolerated
        self.changed += len(batch.new.data)
        rounded = _rounded(batch.old, batch.new)
        self.rounded += int(rounded.sum())
        if rounded.all():
            return
        batch = _only(batch, ~rounded, 0) if rounded.any() else batch
        old, new = batch.old, batch.new
        self.cleared += int(new.missing.sum())
        self.filled += int(old.missing.sum())
        for axis, places in enumerate(batch.places):
            others = tuple(n for n in range(batch.mask.ndim) if n != axis)
            touched = _array(places)[batch.mask.any(others)]
            self.extent[axis] = _widened(self.extent.get(axis, _NO_SPAN), touched)
        if old.data.dtype.kind in "iuf" and new.data.dtype.kind in "iuf":
            self._measure(*(side.data[~(old.missing | new.missing)] for side in (old, new)))
        if room := MAX_EXAMPLES - len(self.examples):
            indexes = enumerate(batch.indexes(room))
            self.examples += [(index, old.text(n), new.text(n)) for n, index in indexes]

    def _measure(self, old: NDArray[Any], new: NDArray[Any]) -> None:
        wide: Any = np.float64 if old.dtype.kind == new.dtype.kind == "f" else np.longdouble
        with np.errstate(all="ignore"):
            before, after = old.astype(wide), new.astype(wide)
            self.differences = _widened(self.differences, after - before)
            self.ratios = _widened(self.ratios, after / before)


def batches(
    old: Variable, new: Variable, axes: Sequence[AxisMatch], bounds: Bounds
) -> Iterator[ChangedValues]:
    fields = values.comparable(old, new)
    stored_alike = values.decoding(old) == values.decoding(new) and not new.dtype.hasobject
    for places in blocks.paired((old, new), [axis.pairs for axis in axes]) if fields else ():
        ours, theirs = blocks.take(old, places[0]), blocks.take(new, places[1])
        if stored_alike and ours.tobytes() == theirs.tobytes():
            continue
        for path in fields:
            before, after = values.decoded(ours, old, path), values.decoded(theirs, new, path)
            if (mask := values.differ(before, after)).any():
                batch = ChangedValues(path, before.at(mask), after.at(mask), mask, places[1], 0)
                bound = bounds(path)
                yield _beyond(bound, batch) if bound else batch


def tallies(
    old: Variable, new: Variable, axes: Sequence[AxisMatch], bounds: Bounds
) -> dict[Field, ValueTally]:
    shared = math.prod(axis.lengths[1] - len(axis.added) for axis in axes)
    found = {
        path: ValueTally(shared * math.prod(new.fields[path].shape))
        for path in values.comparable(old, new)
    }
    for batch in batches(old, new, axes, bounds):
        found[batch.field].add(batch)
    return found


def _beyond(bound: Bound, batch: ChangedValues) -> ChangedValues:
    old, new = batch.old, batch.new
    if not {old.data.dtype.kind, new.data.dtype.kind} <= set("iuf"):
        return batch
    close, doubtful = tolerance.closeness(
        bound, old.data.astype(np.float64), new.data.astype(np.float64)
    )
    for n in np.flatnonzero(doubtful).tolist():
        close[n] = tolerance.within(bound, old.text(n), new.text(n))
    close &= ~(old.missing | new.missing) & np.isfinite(old.data) & np.isfinite(new.data)
    return _only(batch, ~close, int(close.sum()))


def _only(batch: ChangedValues, kept: Mask, tolerated: int) -> ChangedValues:
    mask = batch.mask.copy()
    mask[batch.mask] = kept
    return ChangedValues(
        batch.field, batch.old.at(kept), batch.new.at(kept), mask, batch.places, tolerated
    )


def _rounded(old: Values, new: Values) -> Mask:
    before, after = old.data.dtype, new.data.dtype
    if not (before.kind == after.kind == "f" and after.itemsize < before.itemsize):
        return np.zeros(len(old.data), np.bool_)
    with np.errstate(all="ignore"):
        alike: Mask = (old.data.astype(after) == new.data) & np.isfinite(new.data)
    return alike & ~(old.missing | new.missing)


def _widened(span: Span, numbers: NDArray[Any]) -> Span:
    if not len(numbers):
        return span
    return float(np.minimum(span[0], numbers.min())), float(np.maximum(span[1], numbers.max()))


def _array(places: Places) -> NDArray[np.int64]:
    return np.arange(places.start, places.stop) if isinstance(places, range) else places
