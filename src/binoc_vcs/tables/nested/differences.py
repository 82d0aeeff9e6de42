"""The differences between two nested values, each at its path."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

from binoc_vcs.frozen import frozen
from binoc_vcs.sdk.data import documents, geometry
from binoc_vcs.tables.nested import arrays, lists

ABSENT: Any = object()
"""The version of a value that is not there."""
Action = Literal["added", "removed", "changed", "reordered"]


class ListItem(NamedTuple):
    """A step into a list: the new version's, unless the item was removed."""

    number: int
    siblings: Sequence[Any]
    alone: bool = False
    """An XML element that is the only one with its tag in both versions, and so needs no number."""


Steps = tuple[str | ListItem, ...]


class Difference(NamedTuple):
    steps: Steps
    action: Action
    old: Any
    new: Any

    @property
    def path(self) -> str:
        """The dotted path, with `[]` for any item of a list: `terms[].party`."""
        return dotted(self.steps)

    @property
    def is_item(self) -> bool:
        """Whether it concerns a whole item of a list, and not a field of an object."""
        return bool(self.steps) and isinstance(self.steps[-1], ListItem)


def dotted(steps: Steps) -> str:
    parts = (f".{step}" if isinstance(step, str) else "[]" * (not step.alone) for step in steps)
    return "".join(parts).removeprefix(".")


def indexed(steps: Steps) -> str:
    """The dotted path with the index of each list item, from 0: `terms[2].party`."""
    parts = (f".{step}" if isinstance(step, str) else f"[{step.number}]" for step in steps)
    return "".join(parts).removeprefix(".")


@frozen
class Differ:
    """Compares values as `documents.loads` gives them. Numbers are equal by value.

    A geometry is one value.
    """

    in_cells: bool = False
    """Take a vector or matrix as one value, and follow a text into an object that now holds it."""
    hasty: bool = False
    """Match the records of short lists by a simple rule, for when there are very many lists."""

    def compare(self, old: Any, new: Any, steps: Steps = ()) -> Iterator[Difference]:
        if geometry.is_geometry(old) and geometry.is_geometry(new):
            yield from [Difference(steps, "changed", old, new)] * (old != new)
        elif isinstance(old, dict) and isinstance(new, dict):
            yield from self._fields(old, new, steps)
        elif isinstance(old, list) and isinstance(new, list):
            if not (self.in_cells and arrays.are_versions(old, new)):
                yield from self._items(old, new, steps, alone=False)
            elif old != new:
                yield Difference(steps, "changed", old, new)
        elif old is ABSENT or new is ABSENT:
            yield Difference(steps, "added" if old is ABSENT else "removed", old, new)
        elif self.in_cells and (moved := _moved_inside(old, new, steps)):
            yield from moved
        elif old != new:
            yield Difference(steps, "changed", old, new)

    def _fields(
        self, old: dict[str, Any], new: dict[str, Any], steps: Steps
    ) -> Iterator[Difference]:
        element = isinstance(old, documents.Element) and isinstance(new, documents.Element)
        for key in old | new:
            a, b = old.get(key, ABSENT), new.get(key, ABSENT)
            inner = steps if element and key == "#text" else (*steps, str(key))
            if element and isinstance(a if b is ABSENT else b, list):
                a, b = old.get(key, []), new.get(key, [])
                yield from self._items(a, b, inner, alone=max(len(a), len(b)) == 1)
            elif a != b:
                yield from self.compare(a, b, inner)
        before, after = (getattr(side, "order", []) for side in (old, new))
        if before != after and sorted(before) == sorted(after):
            yield Difference(steps, "reordered", before, after)

    def _items(
        self, old: Sequence[Any], new: Sequence[Any], steps: Steps, *, alone: bool
    ) -> Iterator[Difference]:
        same, edited = lists.match(old, new, hasty=self.hasty)
        partner = same | edited
        for i, item in enumerate(old):
            if i in edited:
                yield from self.compare(
                    item, new[edited[i]], (*steps, ListItem(edited[i], new, alone))
                )
            elif i not in same:
                yield Difference((*steps, ListItem(i, old, alone)), "removed", item, ABSENT)
        for j in sorted(set(range(len(new))).difference(partner.values())):
            yield Difference((*steps, ListItem(j, new, alone)), "added", ABSENT, new[j])
        order = [partner[i] for i in sorted(partner)]
        if order != sorted(order):
            yield Difference(steps, "reordered", old, new)


def _moved_inside(old: Any, new: Any, steps: Steps) -> list[Difference]:
    """A text that became one field of an object, or the reverse: it went, and those fields came."""
    if isinstance(old, str) and isinstance(new, dict) and old in new.values():
        came = (Difference((*steps, name), "added", ABSENT, value) for name, value in new.items())
        return [Difference(steps, "removed", old, ABSENT), *came]
    if isinstance(old, dict) and isinstance(new, str) and new in old.values():
        gone = (Difference((*steps, name), "removed", value, ABSENT) for name, value in old.items())
        return [*gone, Difference(steps, "added", ABSENT, new)]
    return []
