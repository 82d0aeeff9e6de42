"""Tell what a merge did itself from what it took from a branch, and from what it left behind."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Sequence
from itertools import chain

from binoc_vcs.history.rows.records import Event


def divide(
    found: Sequence[Iterable[Event]],
) -> tuple[Iterable[Event], list[frozenset[Hashable]]]:
    """Given a commit's events against each source: its own, and what it discarded of each source.

    As in git, a merge changed only what differs from all its parents. Where it has one parent's
    value, the other parent's edits of that cell are not part of the value's history.
    """
    if len(found) == 1:
        return found[0], [frozenset()]
    lists = [list(events) for events in found]
    cells = [set(map(_in_version, events)) for events in lists]
    added = [{e.row.number for e in events if e.action == "add"} for events in lists]

    def differs_from_all(event: Event) -> bool:
        lacking = (event.action == "modify" and event.row.number in rows for rows in added)
        return all(
            lacks or _in_version(event) in some for some, lacks in zip(cells, lacking, strict=True)
        )

    own: dict[Hashable, Event] = {}
    for event in filter(differs_from_all, chain.from_iterable(lists)):
        if event.respelled or _in_version(event) not in own:  # then that source has the value
            own[_in_version(event)] = event

    def is_discarded(event: Event) -> bool:
        kept = own.get(_in_version(event))
        taken_elsewhere = kept is None or (kept.respelled and not event.respelled)
        return taken_elsewhere and bool(event.row.key) and event.action != "remove"

    return own.values(), [frozenset(map(_in_history, filter(is_discarded, e))) for e in lists]


def is_among(event: Event, discarded: Collection[Hashable]) -> bool:
    return bool(discarded) and _in_history(event) in discarded


def _in_version(event: Event) -> Hashable:
    """A removed row has no number in the merge, and is known by its name."""
    row = event.row
    which = (*row.key.values(), row.label, event.old) if event.action == "remove" else row.number
    return event.action, which, event.column


def _in_history(event: Event) -> Hashable:
    """A cell, or the presence of a row."""
    return tuple(event.row.key.values()), event.column if event.action == "modify" else None
