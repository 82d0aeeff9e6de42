"""The edits to the shapes of arrays. Each is stated once for the variables that share it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from binoc_vcs.rules.arrays.axes import AxisMatch
from binoc_vcs.rules.arrays.blocks import Places
from binoc_vcs.rules.arrays.labels import Labels, slice_noun
from binoc_vcs.rules.arrays.lists import bounded, of
from binoc_vcs.rules.arrays.model import Shape, shape_text
from binoc_vcs.rules.arrays.variables import VariableOutcome, Versions
from binoc_vcs.sdk import Edit, words

Members = Sequence[tuple[VariableOutcome, int]]
"""Some variables, each with the number of one of its axes."""
_FATES = {
    "reshaped": "reshaped from {} to {}, with the same values",
    "transposed": "transposed from {} to {}, with the same values",
    "unlike": "shape changed from {} to {}, and the values do not line up",
    "unread": "shape changed from {} to {}",
    "compared": "axes reordered from {} to {}",
}


class _Slices(NamedTuple):
    """What happened along one axis."""

    axis: str | int
    noun: str
    lengths: tuple[int, int]
    removed: int
    added: int
    reordered: bool


def edits(versions: Versions, outcomes: Sequence[VariableOutcome], *, shown: bool) -> list[Edit]:
    whole: dict[tuple[str, Shape, Shape], list[str]] = defaultdict(list)
    sliced: dict[_Slices, list[tuple[VariableOutcome, int]]] = defaultdict(list)
    for outcome in outcomes:
        old, new = versions.shared[outcome.name]
        turned = old.dimensions != outcome.old.dimensions
        if turned or (old.shape != new.shape and outcome.fate != "compared"):
            whole[outcome.fate, old.shape, new.shape].append(outcome.name)
        for axis, match in enumerate(outcome.axes):
            if not match.unchanged:
                sliced[_slices(outcome, axis, match)].append((outcome, axis))
    found = [_reshaped(*change, names) for change, names in whole.items()]
    labels = Labels(versions.old, shown), Labels(versions.new, shown)
    for change, members in sliced.items():
        along = [n for n, (_, new) in versions.shared.items() if change.axis in new.dimensions]
        names = [outcome.name for outcome, _ in members]
        found += _sliced(change, members, [] if names == along else names, labels)
    return bounded(found, "shapes changed")


def _slices(outcome: VariableOutcome, axis: int, match: AxisMatch) -> _Slices:
    named = outcome.new.dimensions
    noun = "slice" if named else slice_noun(outcome.new, axis)
    counts = len(match.removed), len(match.added)
    return _Slices(named[axis] if named else axis, noun, match.lengths, *counts, match.reordered)


def _reshaped(fate: str, old: Shape, new: Shape, names: list[str]) -> Edit:
    summary = _FATES[fate].format(shape_text(old), shape_text(new))
    whose = f"{of('', names).strip()}: " if any(names) else ""
    params = {"names": names, "from": list(old), "to": list(new), "values": fate}
    tags = words.tags("schema-change") | (
        words.tags("cell-change") if fate == "unlike" else frozenset()
    )
    return Edit("array.reshape", whose + summary, params, tags)


def _sliced(
    change: _Slices, members: Members, names: list[str], labels: Sequence[Labels]
) -> Iterator[Edit]:
    axis = change.axis
    along = f" along axis {axis}" if axis and change.noun == "slice" else ""
    along = f" along {words.quote(axis)}" if isinstance(axis, str) else along
    before, after = change.lengths
    params = {"names": [o.name for o, _ in members], "axis": axis, "before": before, "after": after}
    totals = f" ({before:,} → {after:,})" if before != after else ""
    for side, count in enumerate((change.removed, change.added)):
        if not count:
            continue
        places = _shared_places(members, side)
        at_end = places is not None and places[0] == change.lengths[side] - count
        said = ("appended" if at_end else "added") if side else "removed"
        whose = of("to" if side else "from", names)
        summary = f"{words.count(count, change.noun)} {said}{along}{whose}"
        summary += totals if side or not change.added else ""
        tags = words.tags("row-addition") if side else words.tags("row-removal")
        verb = "array.add_slices" if side else "array.remove_slices"
        yield Edit(verb, summary, params | {"count": count}, tags)
        outcome, number = members[0]
        labelled = outcome.axes[number].basis == "coordinate" and labels[side].shown
        if places is not None and (labelled or not at_end):
            where = labels[side].slices((outcome.old, outcome.new)[side], number, places)
            yield Edit("array.where", f"{said}{whose}: {where}", headline=False)
    if change.reordered:
        summary = f"{change.noun}s reordered{along}{of('in', names)}"
        yield Edit("array.reorder_slices", summary, params, words.tags("row-reorder"))


def _shared_places(members: Members, side: int) -> Places | None:
    """Where slices went from the old side or came to the new, if all the variables agree."""
    first, *rest = ((o.axes[axis].removed, o.axes[axis].added)[side] for o, axis in members)
    return first if all(p is first or np.array_equal(p, first) for p in rest) else None
