"""The history of a column or a value, in whichever rows."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from binoc_vcs.frozen import frozen
from binoc_vcs.history.rows import events, lookup, merges
from binoc_vcs.history.rows.events import Focus
from binoc_vcs.history.rows.lineage import Derivation
from binoc_vcs.history.rows.records import Event, Question, Remark
from binoc_vcs.history.rows.subject import Subject, how_matched
from binoc_vcs.history.rows.transition import Transition
from binoc_vcs.history.rows.walk import SHALLOW, Walk


@frozen
class TableThread:
    focus: Focus
    discarded: frozenset[Hashable] = frozenset()
    """What a later merge did not take from this branch."""


def history(
    subject: Subject, question: Question, walk: Walk[TableThread]
) -> Iterator[Event | Remark]:
    focus, newest = Focus(next(iter(question.columns), None), question.value), subject.newest[0]
    closing = list(how_matched(newest))
    unknown = focus.column and lookup.missing_column(newest, focus.column)
    offers = [] if focus.value is None else lookup.near_values(newest, focus.value)
    walk.hold(events.of_gaps(walk.new_gaps(subject.gaps)))
    if loss := next((gap for gap in reversed(subject.gaps) if gap.kind == "deleted"), None):
        walk.hold(events.departures(None, newest, np.arange(newest.count), focus, loss))
    walk.start(subject, TableThread(focus))
    del newest
    walk.searching = bool(unknown)
    for version, threads in walk:
        focus = threads[0].focus
        if unknown and focus.column and version.has_field(focus.column):
            unknown, walk.searching = None, False
        step = subject.lineage.step(version)
        discarded = frozenset.intersection(*(thread.discarded for thread in threads))
        found = _step(step, TableThread(focus, discarded), walk)
        if not unknown:
            yield from walk.due(version)
        for record in found:
            offers = [] if isinstance(record, Event) else offers
            if record.commit is version.commit and walk.includes(version.commit) and not unknown:
                yield record
            else:
                walk.hold([record])
        walk.hold(events.of_gaps(walk.new_gaps(step.gaps), step))
        closing += [Remark(SHALLOW)] * (step.shallow and walk.includes(version.commit))
    if unknown:
        raise lookup.beyond(unknown, subject.lineage.blind_spot)
    yield from walk.due()
    yield from dict.fromkeys(offers or closing)


def _step(
    step: Derivation, thread: TableThread, walk: Walk[TableThread]
) -> Iterator[Event | Remark]:
    """The events of one commit. Its sources are handed to the walk."""
    version, focus = step.version, thread.focus
    if not step.sources and focus.may_show_in(version):
        yield from events.arrivals(step, np.arange(version.count), focus)
    if not step.sources:
        return
    transitions = [Transition(source, version) for source in step.sources]
    found: Sequence[Iterator[Event] | list[Event]] = [_events(step, t, focus) for t in transitions]
    own, discarded = merges.divide(found)
    for transition, more in zip(transitions, discarded, strict=True):
        walk.hand(transition.old, TableThread(focus.before(transition), thread.discarded | more))
    if _matters(transitions[0], focus):
        yield from events.of_transition(transitions[0], [focus.column])
    yield from (event for event in own if not merges.is_among(event, thread.discarded))


def _matters(transition: Transition, focus: Focus) -> bool:
    old, new = transition.old, transition.new
    return focus.may_show_in(new) or (focus.before(transition)).may_show_in(old)


def _events(step: Derivation, transition: Transition, focus: Focus) -> Iterator[Event]:
    if not _matters(transition, focus):
        return
    old, new, earlier = transition.old, transition.new, focus.before(transition)
    removed, added = transition.alignment.unpaired
    yield from events.edits(step, transition, focus)
    if focus.may_show_in(new):
        yield from events.arrivals(step, added, focus)
    if earlier.may_show_in(old):
        yield from events.departures(step, old, removed, earlier, step.loss)
