"""Find what a commit holds at a table's path, without reading the table."""

from __future__ import annotations

import posixpath
import stat
from dataclasses import dataclass, replace

from binoc_vcs.changeset import paths
from binoc_vcs.comparison.project import Project
from binoc_vcs.comparison.request import Comparison
from binoc_vcs.comparison.tables import LocatedTable, table_at
from binoc_vcs.config import load
from binoc_vcs.config.model import Config
from binoc_vcs.engine.pairing import pair_up
from binoc_vcs.engine.run import RuleError
from binoc_vcs.engine.trees import Trees
from binoc_vcs.git.objects import MissingObjectError
from binoc_vcs.git.revisions import Commit
from binoc_vcs.history import steps
from binoc_vcs.history.rows.records import UNCOMMITTED
from binoc_vcs.sdk.data import shard_names
from binoc_vcs.sdk.data.semantics import Borrowed
from binoc_vcs.sdk.items import same_id
from binoc_vcs.sources import git
from binoc_vcs.sources.dvc.pointers import is_pointer
from binoc_vcs.sources.snapshot import Snapshot

Footprint = tuple[tuple[str, str], ...]
"""The names and ids of the git objects that decide what lies at a path."""


@dataclass(frozen=True)
class Sighting:
    """What one commit holds at one path. With neither `located` nor `error`, nothing is there."""

    commit: Commit
    path: str
    footprint: Footprint | None
    """None if git's ids do not tell, as for the working tree."""
    located: LocatedTable | None = None
    error: RuleError | None = None
    """Why the archive or folder that should hold the path could not be opened."""

    @property
    def absent(self) -> bool:
        return not (self.located or self.error)

    def shows_same(self, other: Sighting) -> bool:
        """Whether ids alone prove that both commits hold the same at this path."""
        if self.located and other.located:
            mine, theirs = self.located.node, other.located.node
            return mine.path == theirs.path and same_id(mine.item, theirs.item)
        return self.absent and other.absent


class Finder:
    """Looks into commits. Each is parsed by its own config, and by today's rules."""

    def __init__(self, project: Project, key: tuple[str, ...] = ()) -> None:
        self.project = project
        self.config = _unlimited(load.with_key(project.config, key) if key else project.config)
        self._key = key

    def snapshot(self, commit: Commit) -> Snapshot:
        if commit.oid == UNCOMMITTED:
            return git.uncommitted(self.project.objects, staged=False)
        return steps.snapshot(self.project, commit)

    def look(self, commit: Commit, path: str) -> Sighting:
        snapshot = self.snapshot(commit)
        config = self._config_at(snapshot)
        try:
            located = table_at(self.project, snapshot, path, config)
            if located is None:
                self._open_holder(snapshot, path, config)
        except RuleError as error:
            return Sighting(commit, path, self._footprint(commit, path), error=replace(error))
        whole = located.node.path if located and located.node.like else path
        return Sighting(commit, path, self._footprint(commit, whole), located)

    def look_again(self, commit: Commit, known: Sighting) -> tuple[Sighting, bool]:
        """What another commit holds at a sighting's path, and whether that is surely the same."""
        node = known.located and known.located.node
        whole = node.path if node and node.like else known.path
        if known.footprint is not None and known.footprint == self._footprint(commit, whole):
            return replace(known, commit=commit), True
        found = self.look(commit, known.path)
        return found, found.shows_same(known)

    def other_path(self, commit: Commit, known: Sighting) -> str | None:
        """Where the table lies in a commit that lacks its path, as a comparison would pair it."""
        assert known.located
        left, right = self.snapshot(commit), self.snapshot(known.commit)
        comparison = Comparison(self.project.objects, left, right, self.config, data_only=True)
        left, right = comparison.sides
        trees = Trees(comparison.run, left.root, right.root, comparison.stores)
        pair_up(trees)
        links = {link.right.path: link for link in trees.links()}
        path = known.located.node.path
        for place in (path, *paths.ancestors(path)):
            link = links.get(place)
            if link and not link.shared and link.left.path != place:
                inside = path.removeprefix(place)
                if not inside or not trees.opened(link):
                    return link.left.path + inside
        return None

    def _open_holder(self, snapshot: Snapshot, path: str, config: Config) -> None:
        """Raise if a path was not found because what holds it is damaged or not at hand."""
        for above in paths.ancestors(path):
            if holder := table_at(self.project, snapshot, above, config):
                holder.context.expand(holder.node)
                return

    def _config_at(self, snapshot: Snapshot) -> Config:
        own = None if snapshot.live else self.project.usable_config_at(snapshot)
        if own is None:
            lent = self.config.dataset if snapshot.live else Borrowed(**vars(self.config.dataset))
            return replace(self.config, dataset=lent)
        own = _unlimited(load.with_key(own, self._key) if self._key else own)
        return replace(self.config, dataset=own.dataset)

    def _footprint(self, commit: Commit, path: str) -> Footprint | None:
        """The file and its sidecars, or the folder of its shards, and the DVC pointers above."""
        if commit.oid == UNCOMMITTED:
            return None
        file = paths.outermost(path)
        if "\\" in file:  # an escaped name, which git spells otherwise
            return (("", commit.tree),)
        sharded = "*" in file or shard_names.of(file)
        place = posixpath.dirname(file.partition("*")[0]) if sharded else file
        names, tree, found = place.split("/"), commit.tree, list[tuple[str, str]]()
        try:
            for depth, name in enumerate(names, 1):
                entries = {entry.name: entry for entry in self.project.objects.tree(tree)}
                last = (
                    depth == len(names)
                    or name not in entries
                    or not stat.S_ISDIR(entries[name].mode)
                )
                relatives = name, f"{posixpath.splitext(name)[0]}."
                found += [
                    (other, entry.oid)
                    for other, entry in entries.items()
                    if is_pointer(other) or (last and other.startswith(relatives))
                ]
                if last:
                    break
                tree = entries[name].oid
        except MissingObjectError:
            return None
        return tuple(found)


def _unlimited(config: Config) -> Config:
    """A table that is asked for by name is covered, whatever `include` says."""
    return replace(config, dataset=replace(config.dataset, include=("*",)))
