"""Pair the variables of two files, and find how the values of each pair line up."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from binoc_vcs.frozen import frozen
from binoc_vcs.rules.arrays import axes, changes, values
from binoc_vcs.rules.arrays.axes import AxisMatch
from binoc_vcs.rules.arrays.changes import Bounds, ValueTally
from binoc_vcs.rules.arrays.model import ArrayFile, Field, Variable, field_name
from binoc_vcs.sdk.data.semantics import Bound, Tolerance
from binoc_vcs.tables import tolerance

_MOST = 0.5
"""If a larger share of the values differs after a change of shape, they do not line up."""


@frozen
class VariableOutcome:
    """What became of one variable."""

    name: str
    old: Variable
    """With its axes in the order of the new one's."""
    new: Variable
    fate: Literal["compared", "reshaped", "transposed", "unlike", "unread"] = "compared"
    """Reshaped and transposed keep every value. Unlike ones have another shape, and do not."""
    axes: Sequence[AxisMatch] = ()
    tallies: dict[Field, ValueTally] = field(default_factory=dict)


@dataclass
class Versions:
    """Two versions of a file, under the config's settings."""

    old: ArrayFile
    new: ArrayFile
    tolerance: Tolerance | None
    _matches: dict[str, AxisMatch | None] = field(default_factory=dict)

    @cached_property
    def renamed(self) -> dict[str, str]:
        """The new name of each variable that kept its shape, type and every value under it."""
        ours, theirs = self.old.variables, self.new.variables
        gone = [(name, ours[name]) for name in ours if name not in theirs]
        came = [(name, theirs[name]) for name in theirs if name not in ours]
        outlines = [{(v.shape, v.dtype) for _, v in side if v.size > 1} for side in (gone, came)]
        alike: dict[object, list[list[str]]] = defaultdict(lambda: [[], []])
        for side, variables in enumerate((gone, came)):
            for name, found in variables:
                outline = found.shape, found.dtype
                if all(outline in each for each in outlines) and not found.unread:
                    alike[outline, _digest(found)][side].append(name)
        return {old[0]: new[0] for old, new in alike.values() if len(old) == len(new) == 1}

    @cached_property
    def shared(self) -> dict[str, tuple[Variable, Variable]]:
        """By their new names."""
        former = {new: old for old, new in self.renamed.items()}
        found = (
            (name, self.old.variables.get(former.get(name, name))) for name in self.new.variables
        )
        return {name: (old, self.new.variables[name]) for name, old in found if old}

    def outcomes(self) -> Iterator[VariableOutcome]:
        for name, (old, new) in self.shared.items():
            yield self._outcome(name, old, new)
            for release in filter(None, (old.release, new.release)):
                release()

    def bounds(self, name: str, old: Variable, new: Variable) -> Bounds:
        """Whole numbers and coordinates are exact, unless a bound names them."""
        is_coordinate, packed = new.dimensions == (name,), "scale_factor" in new.attributes

        def bound(path: Field) -> Bound | None:
            measured = packed or any(side.fields[path].base.kind == "f" for side in (old, new))
            exact = is_coordinate or not measured
            given = self.tolerance
            return given and tolerance.bound_of(given, field_name(name, path), exact=exact)

        return bound

    def _outcome(self, name: str, old: Variable, new: Variable) -> VariableOutcome:
        same = old.digest and new.digest and old.digest() == new.digest()
        if same and (old.shape, values.decoding(old)) == (new.shape, values.decoding(new)):
            return VariableOutcome(name, old, new)
        if old.unread or new.unread:
            return VariableOutcome(name, old, new, "unread")
        if sorted(old.dimensions) == sorted(set(new.dimensions)) and old.dimensions:
            old = old.transposed([old.dimensions.index(axis) for axis in new.dimensions])
        if len(old.shape) != len(new.shape):
            return VariableOutcome(name, old, new, _rearranged(old, new))
        matches = [self._match(old, new, axis) for axis in range(len(new.shape))]
        loose = [n for n, m in enumerate(matches) if m.basis == "position" and not m.unchanged]
        if len(loose) > 1 and (fate := _rearranged(old, new)) != "unlike":
            return VariableOutcome(name, old, new, fate)
        return self._aligned(VariableOutcome(name, old, new, axes=matches), loose)

    def _aligned(self, first: VariableOutcome, loose: Sequence[int]) -> VariableOutcome:
        """Compare by the first matches, unless slices have moved along an axis without labels.

        `loose` has those of such axes whose length changed.
        """
        found = None if loose else self._tallied(first)
        axis = loose[0] if loose else 0
        if _may_have_moved(first, axis, found):
            fields = values.comparable(first.old, first.new)
            hashes = (values.hashes(side, fields, axis) for side in (first.old, first.new))
            single = first.new.size == first.new.shape[axis] and len(fields) == 1
            if match := axes.by_content(*hashes, single_values=single):
                matches = [match if n == axis else m for n, m in enumerate(first.axes)]
                return self._tallied(replace(first, axes=matches))
        found = found or self._tallied(first)
        counts = [(t.changed - t.rounded, t.compared) for t in found.tallies.values()]
        if loose and sum(c[0] for c in counts) > _MOST * sum(c[1] for c in counts):
            return VariableOutcome(first.name, first.old, first.new, "unlike")
        return found

    def _tallied(self, outcome: VariableOutcome) -> VariableOutcome:
        sides = outcome.old, outcome.new
        bounds = self.bounds(outcome.name, *sides)
        return replace(outcome, tallies=changes.tallies(*sides, outcome.axes, bounds))

    def _match(self, old: Variable, new: Variable, axis: int) -> AxisMatch:
        lengths = old.shape[axis], new.shape[axis]
        name = new.dimensions[axis] if new.dimensions else ""
        if name and name not in self._matches:
            before, after = self.old.coordinate(name), self.new.coordinate(name)
            self._matches[name] = axes.by_coordinate(before, after) if before and after else None
        found = self._matches.get(name) if name in old.dimensions[axis : axis + 1] else None
        return found if found and found.lengths == lengths else axes.by_position(*lengths)


def _may_have_moved(
    outcome: VariableOutcome, axis: int, by_position: VariableOutcome | None
) -> bool:
    """Whether a further pass, to hash the slices across an axis, could show anything."""
    matches, sides = outcome.axes, (outcome.old, outcome.new)
    others_stay = all(m.unchanged for n, m in enumerate(matches) if n != axis)
    if not (matches and others_stay and matches[axis].basis == "position"):
        return False
    if not (all(side.size for side in sides) and values.comparable(*sides)):
        return False
    if not by_position:
        return max(matches[axis].lengths) <= axes.MAX_SLICES
    length, tallies = matches[axis].lengths[0], by_position.tallies.values()
    spans = (t.extent[axis] for t in tallies if t.changed >= _MOST * length and t.extent)
    wide = any(last - first >= _MOST * length for first, last in spans)
    return wide and length <= axes.MAX_SLICES


def _rearranged(old: Variable, new: Variable) -> Literal["reshaped", "transposed", "unlike"]:
    if old.size != new.size or list(old.fields) != values.comparable(old, new):
        return "unlike"
    wanted, reverse = _digest(new), range(len(old.shape))[::-1]
    if old.shape[::-1] == new.shape and _digest(old.transposed(reverse)) == wanted:
        return "transposed"
    return "reshaped" if _digest(old) == wanted else "unlike"


def _digest(variable: Variable) -> int:
    return int(values.hashes(variable, list(variable.fields), None)[0])
