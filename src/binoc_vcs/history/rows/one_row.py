"""The history of one row: through changes of its key, and back past its removal."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from binoc_vcs.frozen import frozen
from binoc_vcs.git.revisions import Commit
from binoc_vcs.history.rows import events, lookup, merges, versions
from binoc_vcs.history.rows.events import Focus
from binoc_vcs.history.rows.lineage import Derivation
from binoc_vcs.history.rows.records import Event, Question, Remark, key_text
from binoc_vcs.history.rows.subject import Subject, how_matched
from binoc_vcs.history.rows.transition import Transition
from binoc_vcs.history.rows.versions import TableVersion
from binoc_vcs.history.rows.walk import SHALLOW, Walk
from binoc_vcs.tables import joins


@frozen
class Anchor:
    """A row, by its number in the version of one commit."""

    commit: Commit
    row: int


class RenamedRowError(Exception):
    """The name is one that the row had formerly, so its history must start again at an anchor."""

    def __init__(self, anchor: Anchor) -> None:
        self.anchor = anchor


@frozen
class _Arrival:
    """Where the row was added or, if an earlier version turns out to have it, restored."""

    step: Derivation
    row: int
    focus: Focus
    events: Sequence[Event]


@frozen
class RowThread:
    focus: Focus
    row: int | None
    """None while the row is sought in ever older versions."""
    arrival: _Arrival | None = None
    discarded: frozenset[Hashable] = frozenset()
    """What a later merge did not take from this branch."""


class RowHistory:
    def __init__(
        self, subject: Subject, question: Question, walk: Walk[RowThread], anchor: Anchor | None
    ) -> None:
        assert question.row is not None
        self._subject, self._walk, self._anchor = subject, walk, anchor
        self._name = question.row
        self._focus = Focus(next(iter(question.columns), None), question.value)
        self._closing: list[Remark] = []
        self._found = False
        self._later: dict[str, tuple[Commit, str]] = {}
        """For each commit in which the row is sought, a later one and the table's path there."""
        self._left_out: list[Event] = []
        """The row's removal by a merge, unless one of its branches turns out to have removed it."""
        self._open = False
        """Whether an event that was found may yet have to be told otherwise."""

    def __iter__(self) -> Iterator[Event | Remark]:
        walk, newest, column = self._walk, self._subject.newest[0], self._focus.column
        self._closing += how_matched(newest)
        unknown = column and lookup.missing_column(newest, column)
        self._start()
        never = None if self._found else lookup.no_such_row(newest, self._name, ever=True)
        del newest
        walk.searching = bool(unknown or never)
        for version, threads in walk:
            thread = _joined(threads)
            if unknown and thread.focus.column and version.has_field(thread.focus.column):
                unknown = None
            if self._found and not (unknown or self._open):
                yield from walk.due(version)
            self._visit(self._subject.lineage.step(version), thread)
            walk.searching = bool(unknown or self._open or not self._found)
        if error := (None if self._found else never) or unknown:
            raise lookup.beyond(error, self._subject.lineage.blind_spot)
        walk.hold(self._left_out)
        yield from walk.due()
        yield from dict.fromkeys(self._closing)

    def _start(self) -> None:
        subject, walk = self._subject, self._walk
        walk.hold(events.of_gaps(walk.new_gaps(subject.gaps)))
        loss = next((gap for gap in reversed(subject.gaps) if gap.kind == "deleted"), None)
        while subject.newest:
            version = subject.newest.pop()
            row = self._find(version, None)
            walk.hand(version, RowThread(self._focus, row))
            if loss and row is not None and not self._found:
                walk.hold(events.departures(None, version, np.array([row]), self._focus, loss))
            self._found |= row is not None

    def _visit(self, step: Derivation, thread: RowThread) -> None:
        if thread.row is None:
            self._seek(step, thread, [Transition(source, step.version) for source in step.sources])
        else:
            self._follow(step, thread, thread.row)
            self._walk.hold(events.of_gaps(self._walk.new_gaps(step.gaps), step))
        if step.shallow and self._walk.includes(step.version.commit):
            self._closing.append(Remark(SHALLOW))

    def _follow(self, step: Derivation, thread: RowThread, row: int) -> None:
        """The row's changes in a version that has it."""
        version, focus, walk = step.version, thread.focus, self._walk
        every = [Transition(source, version, np.array([row])) for source in step.sources]
        having = [t for t in every if t.former_rows[row] != joins.UNPAIRED]
        for transition in (having or every)[:1]:
            walk.hold(events.of_transition(transition, [focus.column]))
        if having:
            own, discarded = merges.divide([events.edits(step, t, focus) for t in having])
            walk.hold(event for event in own if not merges.is_among(event, thread.discarded))
            for t, more in zip(having, discarded, strict=True):
                former = int(t.former_rows[row])
                walk.hand(t.old, RowThread(focus.before(t), former, None, thread.discarded | more))
            return
        added = list(events.arrivals(step, np.array([row]), focus))
        walk.hold(added)
        if version.names(np.array([row]))[0].key and every:
            self._open = True
            self._seek(step, RowThread(focus, None, _Arrival(step, row, focus, added)), every)

    def _seek(self, step: Derivation, thread: RowThread, transitions: Sequence[Transition]) -> None:
        """Look for the row in the sources of a version that lacks it, or has just gained it."""
        walk, removals = self._walk, list[list[Event]]()
        for transition in transitions:
            source, focus = transition.old, thread.focus.before(transition)
            self._later.setdefault(
                source.commit.oid, (step.version.commit, step.version.sighting.path)
            )
            if (row := self._find(source, thread.arrival)) is None:
                walk.hand(source, replace(thread, focus=focus))
            elif (heir := int(transition.alignment.partner[row])) != joins.UNPAIRED:
                self._lives_on(step.version, heir)
            else:
                gone = events.departures(step, source, np.array([row]), focus, step.loss)
                removals.append(list(gone))
                if thread.arrival:
                    self._came_back(thread.arrival, source, row)
                walk.hand(source, RowThread(focus, row))
                self._found = True
        if removals and len(removals) == len(transitions):
            walk.hold(removals[0])
            self._left_out, self._open = [], False
        elif removals and not self._left_out:
            self._left_out, self._open = removals[0], True
        if removals or not self._found:
            walk.hold(events.of_gaps(walk.new_gaps(step.gaps), step))

    def _lives_on(self, version: TableVersion, row: int) -> None:
        """A row that had the name which is sought has another name in this version."""
        if not (self._found or self._anchor):
            raise RenamedRowError(self._last_seen(version, row))
        [name] = version.names(np.array([row]))
        said = f"before this, the key was that of another row, which became {name}"
        self._walk.hold([Remark(said, version.commit, warns=False)])

    def _find(self, version: TableVersion, arrival: _Arrival | None) -> int | None:
        if arrival:
            [name] = arrival.step.version.names(np.array([arrival.row]))
            rows = lookup.rows_named(version, key_text(name), by_key_only=True).rows
            return rows[0] if len(rows) == 1 else None
        if self._anchor:
            return self._anchor.row if version.commit.oid == self._anchor.commit.oid else None
        row, remarks = lookup.one_row(version, self._name)
        self._closing += remarks
        return row

    def _came_back(self, arrival: _Arrival, last: TableVersion, row: int) -> None:
        """Tell an addition as a restoration, with whatever differs from the row as it went."""
        transition = Transition(last, arrival.step.version, np.array([arrival.row]))
        if transition.former_rows[arrival.row] != row or any(e.restored for e in arrival.events):
            return
        for event in arrival.events:
            event.restored = True
        if not (arrival.focus.column or arrival.focus.value):
            for event in events.edits(arrival.step, transition, arrival.focus):
                event.since_removal = True
                self._walk.hold([event])

    def _last_seen(self, version: TableVersion, row: int) -> Anchor:
        """Follow a row forward, to the newest version that has it."""
        lineage = self._subject.lineage
        while place := self._later.get(version.commit.oid):
            later = versions.read(lineage.finder.look(*place), lineage.settings)
            assert isinstance(later, TableVersion)
            number = Transition(later, version, np.array([row])).former_rows[row]
            if number == joins.UNPAIRED:
                break
            version, row = later, int(number)
        return Anchor(version.commit, row)


def _joined(threads: Sequence[RowThread]) -> RowThread:
    """Where branches meet, one that has the row outranks one that seeks it."""
    having = [thread for thread in threads if thread.row is not None]
    if not having:
        return threads[0]
    return replace(having[0], discarded=frozenset.intersection(*(t.discarded for t in having)))
