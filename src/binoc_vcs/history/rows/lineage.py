"""Walk back through the versions of one table, across merges, renames and gaps."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from weakref import WeakValueDictionary

from binoc_vcs.frozen import frozen
from binoc_vcs.git import revisions
from binoc_vcs.git.revisions import Commit
from binoc_vcs.history.rows import reports, versions
from binoc_vcs.history.rows.records import Caveat, Progress
from binoc_vcs.history.rows.sightings import Finder, Sighting
from binoc_vcs.history.rows.versions import Gap, TableVersion
from binoc_vcs.sdk.data.semantics import TableSettings


@frozen
class Derivation:
    """A version and the usable versions that it was made from: several for a merge."""

    version: TableVersion
    sources: Sequence[TableVersion]
    gaps: Sequence[Gap]
    """What lies between, newest first."""
    shallow: bool
    """Whether a shallow clone lacks what came before."""

    @property
    def hidden(self) -> bool:
        """Whether a change that shows here may have been made in a version that cannot be read."""
        return self.shallow or any(gap.hides_changes for gap in self.gaps)

    @property
    def doubt(self) -> Caveat:
        return (Caveat.GAP if self.sources else Caveat.OLDER) if self.hidden else Caveat.NONE

    @property
    def loss(self) -> Gap | None:
        """The gap in which all rows were lost, if there is one."""
        return next((gap for gap in reversed(self.gaps) if not gap.hides_changes), None)


class Lineage:
    """As in `git log FILE`, a merge that kept one parent's version is followed to that alone."""

    def __init__(self, finder: Finder, commits: Sequence[Commit], progress: Progress) -> None:
        """`commits` has each commit before its parents."""
        self.finder = finder
        self.settings = TableSettings()
        self._commits = {commit.oid: commit for commit in commits}
        self._ranks = {commit.oid: rank for rank, commit in enumerate(commits)}
        self._cut = revisions.shallow_boundary(finder.project.repository)
        self._progress = progress
        self._origins: dict[tuple[str, str], Commit] = {}
        self._versions = WeakValueDictionary[tuple[str, str], TableVersion]()
        self._parents: dict[tuple[str, str], list[Sighting]] = {}
        self._unread = False

    @property
    def blind_spot(self) -> str | None:
        """Why something may have been in the table though the walk so far did not see it."""
        if self._cut:
            return "this clone is shallow"
        return "some versions cannot be read" if self._unread else None

    def rank(self, commit: Commit) -> int:
        return self._ranks[commit.oid]

    def newest(self, sighting: Sighting) -> tuple[list[TableVersion], list[Gap]]:
        """The version that a sighting shows or, if that is unusable, the last ones that are not."""
        sources, gaps, _ = self._behind([sighting], over_empty=False)
        return sources, gaps

    def step(self, version: TableVersion) -> Derivation:
        parents = self._renamed_parents(version.sighting)
        sources, gaps, shallow = self._behind(parents, over_empty=bool(version.count))
        if not sources and any(gap.kind == "emptied" for gap in gaps):  # it began without rows
            sources, gaps, shallow = self._behind(parents, over_empty=False)
        for source in sources:
            source.inherit_key(version, {})
        return Derivation(version, sources, gaps, shallow or version.commit.oid in self._cut)

    def _behind(
        self, sightings: Sequence[Sighting], *, over_empty: bool
    ) -> tuple[list[TableVersion], list[Gap], bool]:
        """The first usable version on each way back, the gaps on the way, and if a clone ends."""
        sources, gaps, shallow = list[TableVersion](), list[Gap](), False
        waiting, seen = list(reversed(sightings)), set[tuple[str, str]]()
        while waiting:
            sighting = self._origin(waiting.pop())
            if (place := _place(sighting)) in seen or (
                sighting.absent and not sighting.commit.parents
            ):
                continue
            seen.add(place)
            found = self._versions.get(place) or self._read(sighting)
            if isinstance(found, TableVersion) and over_empty and not found.count:
                cause = "the table was emptied"
                found = Gap(found.commit, found.path, "emptied", cause, len(found.columns))
            if isinstance(found, TableVersion):
                self._versions[place] = found
                sources.append(found)
            else:
                gaps.append(found)
                shallow |= sighting.commit.oid in self._cut
                waiting += reversed(self._renamed_parents(sighting))
        return sources, sorted(gaps, key=lambda gap: self.rank(gap.commit)), shallow

    def _read(self, sighting: Sighting) -> TableVersion | Gap:
        found = versions.read(sighting, self.settings)
        if isinstance(found, Gap) and found.cause == versions.NO_TABLE:
            # Today's config may be the first to say where the records are.
            anew = self.finder.look(sighting.commit, sighting.path, own_config=False)
            found = versions.read(anew, self.settings)
        parent = next(iter(self._parents.get(_place(sighting), ())), None)
        if isinstance(found, TableVersion) and (damage := reports.damage(parent, found)):
            found = Gap(
                found.commit, found.path, "unreadable", f"this version is damaged: {damage}"
            )
        self._unread |= isinstance(found, Gap) and found.hides_changes
        return found

    def _origin(self, sighting: Sighting) -> Sighting:
        """The same version, at the commit that made it."""
        passed = []
        while (place := _place(sighting)) not in self._origins:
            passed.append(place)
            self._progress(self.rank(sighting.commit), len(self._ranks))
            different = []
            for oid in sighting.commit.parents:
                parent, same = self.finder.look_again(self._commits[oid], sighting)
                if same:
                    sighting = parent
                    break
                different.append(parent)
            else:
                self._origins[place], self._parents[place] = sighting.commit, different
        self._origins.update(dict.fromkeys(passed, self._origins[place]))
        return replace(sighting, commit=self._origins[place])

    def _renamed_parents(self, sighting: Sighting) -> list[Sighting]:
        """What the parents of a version's commit hold, under whatever name."""
        parents = self._parents.pop(_place(sighting), None)
        if parents is None:
            commits = (self._commits[oid] for oid in sighting.commit.parents)
            parents = [self.finder.look(commit, sighting.path) for commit in commits]
        found = []
        for parent in parents:
            lost = parent.absent and sighting.located
            found += (self.finder.elsewhere(parent.commit, sighting) if lost else []) or [parent]
        # A branch that left before the table came has no part in it.
        return [parent for parent in found if not parent.absent] or found


def _place(sighting: Sighting) -> tuple[str, str]:
    return sighting.commit.oid, sighting.path
