"""Pass each cell back through history, until a commit is found that changed its value."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from binoc_vcs.frozen import frozen
from binoc_vcs.git.revisions import Commit
from binoc_vcs.history.rows import events
from binoc_vcs.history.rows.lineage import Derivation, Lineage
from binoc_vcs.history.rows.records import Caveat, Remark
from binoc_vcs.history.rows.transition import Transition
from binoc_vcs.history.rows.versions import TableVersion
from binoc_vcs.history.rows.walk import SHALLOW, Walk
from binoc_vcs.tables import joins
from binoc_vcs.tables.read.cells import Indexes, Mask

_UNSETTLED = -1


@frozen
class _Cells:
    """Cells whose commit is still sought, and where they lie in one version."""

    targets: Indexes
    """The rows of the result."""
    rows: Indexes
    fields: tuple[str | None, ...]
    """For each column of the result, its name in this version, if it has one."""
    open: Mask
    """By target and field."""
    doubts: NDArray[np.uint8]
    """Likewise, the `Caveat` that has gathered on the way here."""

    def where(self, chosen: Mask) -> _Cells:
        rows = np.flatnonzero(chosen.any(axis=1))
        return _Cells(
            self.targets[rows], self.rows[rows], self.fields, chosen[rows], self.doubts[rows]
        )


class Blamer:
    """`found` and `doubts` have a row for each row asked about, and a column for each field.

    For `whole_rows` they have one column, for the newest change to any of the fields.
    """

    def __init__(
        self,
        lineage: Lineage,
        rows: Indexes,
        fields: Sequence[str],
        *,
        whole_rows: bool,
        ignored: Collection[str],
    ) -> None:
        self._lineage, self._whole_rows, self._ignored = lineage, whole_rows, ignored
        self._rows, self._fields = rows, tuple(fields)
        self.commits: list[Commit] = []
        self.found = np.full((len(rows), 1 if whole_rows else len(fields)), _UNSETTLED, np.int32)
        """Places in `commits`."""
        self.doubts = np.zeros(self.found.shape, np.uint8)
        self.remarks: list[Remark] = []
        """On the gaps that were stepped over, the columns that were renamed, and the like."""

    def run(self, newest: TableVersion) -> None:
        walk, shape = Walk[_Cells](self._lineage), (len(self._rows), len(self._fields))
        every = np.ones(shape, np.bool_), np.zeros(shape, np.uint8)
        walk.hand(newest, _Cells(np.arange(shape[0]), self._rows, self._fields, *every))
        for version, loads in walk:
            if unsettled := list(self._unsettled(loads)):
                self._visit(self._lineage.step(version), unsettled, walk)

    def _unsettled(self, loads: Sequence[_Cells]) -> Iterator[_Cells]:
        """Join what several branches handed on. Versions come newest first, so a row that one
        branch has settled is settled for all."""
        by_names = defaultdict(list)
        for cells in loads:
            by_names[cells.fields].append(cells)
        for fields, same in by_names.items():
            parts = ((c.targets, c.rows, c.open, c.doubts) for c in same)
            targets, rows, open, doubts = map(np.concatenate, zip(*parts, strict=True))
            open &= self.found[targets] == _UNSETTLED
            if open.any():
                yield _Cells(targets, rows, fields, open, doubts).where(open)

    def _visit(self, step: Derivation, loads: list[_Cells], walk: Walk[_Cells]) -> None:
        self.remarks += events.of_gaps(walk.new_gaps(step.gaps), step)
        self.remarks += [Remark(SHALLOW)] * step.shallow
        rows = joins.distinct(np.concatenate([cells.rows for cells in loads]))
        transitions = [Transition(source, step.version, rows) for source in step.sources]
        named = () if self._whole_rows else loads[0].fields
        self.remarks += (remark for t in transitions for remark in events.of_transition(t, named))
        ignoring = step.version.commit.oid in self._ignored
        for cells in loads:
            for transition in transitions:
                cells = self._pass_on(cells, transition, walk, changed_too=False)
            for transition in transitions if ignoring else ():
                marked = replace(cells, doubts=cells.doubts | np.uint8(Caveat.IGNORED))
                cells = replace(
                    self._pass_on(marked, transition, walk, changed_too=True), doubts=cells.doubts
                )
            self._settle(step, cells, transitions)

    def _pass_on(
        self, cells: _Cells, transition: Transition, walk: Walk[_Cells], *, changed_too: bool
    ) -> _Cells:
        """Hand a source the cells that have their value from it, and return the others."""
        if not cells.open.any():
            return cells
        former = transition.former_rows[cells.rows]
        fields = tuple(field and transition.former_field(field) for field in cells.fields)
        kept = cells.open & (former != joins.UNPAIRED)[:, None]
        kept &= np.array([field is not None for field in fields])
        if not changed_too:
            kept &= ~_changed(cells, transition, whole_rows=self._whole_rows)
        if kept.any():
            guessed = np.isin(cells.rows, list(transition.guessed)) * np.uint8(Caveat.GUESS)
            earlier = _Cells(cells.targets, former, fields, kept, cells.doubts | guessed[:, None])
            walk.hand(transition.old, earlier)
        return replace(cells, open=cells.open & ~kept)

    def _settle(self, step: Derivation, cells: _Cells, transitions: Sequence[Transition]) -> None:
        if not cells.open.any():
            return
        cells = cells.where(cells.open)
        doubts = cells.doubts | np.uint8(step.doubt)
        if any(transition.unmatched for transition in transitions):
            doubts |= np.uint8(Caveat.UNMATCHED)
        if self._whole_rows:
            cells = replace(cells, doubts=doubts)
            cells = cells.where(cells.open & ~_blank_and_new(cells, step.version, transitions))
            self.doubts[cells.targets, 0] = np.bitwise_or.reduce(cells.doubts * cells.open, axis=1)
            self.found[cells.targets, 0] = len(self.commits)
        else:
            rows, columns = np.nonzero(cells.open)
            self.doubts[cells.targets[rows], columns] = doubts[rows, columns]
            self.found[cells.targets[rows], columns] = len(self.commits)
        self.commits.append(step.version.commit)


def _changed(cells: _Cells, transition: Transition, *, whole_rows: bool) -> Mask:
    """Which of the cells have another value than in the older version."""
    version = transition.new
    places, rows = defaultdict[str | None, list[int]](list), defaultdict[int, list[int]](list)
    for place, field in enumerate(cells.fields):
        places[field and version.holder(field)].append(place)
    for batch in transition.changes(places.keys()):
        for change in batch:
            for place in () if change.respelled else places[change.column]:
                if change.within(cells.fields[place] or ""):
                    rows[place].append(change.row)
    changed = np.zeros(cells.open.shape, np.bool_)
    for place, numbers in rows.items():
        changed[:, place] = np.isin(cells.rows, numbers)
    if whole_rows:
        changed |= np.isin(cells.rows, transition.lost_rare_fields())[:, None]
    return changed


def _blank_and_new(cells: _Cells, version: TableVersion, transitions: Sequence[Transition]) -> Mask:
    """A new column does not change the rows that are blank in it."""
    found = np.zeros(cells.open.shape, np.bool_)
    for transition in transitions:
        paired = np.flatnonzero(transition.former_rows[cells.rows] != joins.UNPAIRED)
        for place, field in enumerate(cells.fields):
            if field and not any(t.former_field(field) for t in transitions):
                found[paired, place] = version.blanks(field)[cells.rows[paired]]
    return found
