"""Visit a table's versions newest first, as far back as a range or a period reaches."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from typing import Any, Generic, TypeVar

from binoc_vcs.git.revisions import Commit
from binoc_vcs.history.rows.lineage import Lineage
from binoc_vcs.history.rows.subject import Subject
from binoc_vcs.history.rows.versions import Gap, TableVersion

SHALLOW = "This clone is shallow, so its history ends early. `git fetch --unshallow` gets the rest."
_Load = TypeVar("_Load")


class Walk(Generic[_Load]):
    """Holds the versions that are yet to be visited, each with what later ones handed to it."""

    def __init__(self, lineage: Lineage, chosen: Collection[Commit] | None = None) -> None:
        """Only the `chosen` commits are reported on. None chooses all."""
        self.searching = False
        """While this is set, the walk goes on past the oldest of the chosen commits."""
        self._rank = lineage.rank
        self._chosen = None if chosen is None else {commit.oid for commit in chosen}
        self._last = None if chosen is None else max(map(self._rank, chosen), default=-1)
        self._waiting: dict[TableVersion, list[_Load]] = {}
        self._held: list[Any] = []
        self._gaps: set[str] = set()

    def start(self, subject: Subject, load: _Load) -> None:
        while subject.newest:  # the subject lets go of them, so that they can be freed
            self.hand(subject.newest.pop(), load)

    def hand(self, version: TableVersion, load: _Load) -> None:
        self._waiting.setdefault(version, []).append(load)

    def __iter__(self) -> Iterator[tuple[TableVersion, list[_Load]]]:
        """No version comes before one that was made from it."""
        while self._waiting:
            version = min(self._waiting, key=lambda version: self._rank(version.commit))
            if not (
                self.searching or self._last is None or self._rank(version.commit) <= self._last
            ):
                return
            yield version, self._waiting.pop(version)

    def includes(self, commit: Commit) -> bool:
        return self._chosen is None or commit.oid in self._chosen

    def new_gaps(self, gaps: Iterable[Gap]) -> list[Gap]:
        """Those that no other branch has met yet."""
        new = [gap for gap in gaps if gap.commit.oid not in self._gaps]
        self._gaps.update(gap.commit.oid for gap in new)
        return new

    def hold(self, records: Iterable[Any]) -> None:
        """Keep the records of chosen commits until their turn comes."""
        self._held += (record for record in records if self.includes(record.commit))

    def due(self, version: TableVersion | None = None) -> list[Any]:
        """Give up the records that are newer than a version, or else all, newest first."""
        self._held.sort(key=lambda record: self._rank(record.commit))
        newer = (self._rank(r.commit) < self._rank(version.commit) for r in self._held if version)
        count = sum(newer) if version else len(self._held)
        due, self._held = self._held[:count], self._held[count:]
        return due
