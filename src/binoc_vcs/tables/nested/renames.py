"""Recognise a field of a document that kept its value under another name."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from binoc_vcs.sdk.data import documents
from binoc_vcs.tables.nested.differences import Difference


class Rename(NamedTuple):
    gone: Difference
    came: Difference

    @property
    def action(self) -> str:
        return "renamed"


def with_renames(differences: Sequence[Difference]) -> Iterator[Difference | Rename]:
    """The differences, with each rename in the place of its two halves."""
    halves = defaultdict(list)
    for place, difference in enumerate(differences):
        if difference.action in ("added", "removed") and not difference.is_item:
            value = difference.new if difference.action == "added" else difference.old
            # Unrelated fields often share a number, a truth value or a blank.
            if value and not isinstance(value, bool | documents.Number):
                holder = tuple(s if isinstance(s, str) else s.number for s in difference.steps[:-1])
                halves[holder, documents.canonical(value)].append(place)
    heirs = {
        places[0]: places[1]
        for places in halves.values()
        if [differences[place].action for place in places] == ["removed", "added"]
    }
    taken = set(heirs.values())
    for place, difference in enumerate(differences):
        if place not in taken:
            yield Rename(difference, differences[heirs[place]]) if place in heirs else difference
