"""Find what a commit holds at a table's path, without reading the table."""

from __future__ import annotations

import posixpath
import stat
from dataclasses import replace
from fnmatch import fnmatchcase

from binoc_vcs.changeset import paths
from binoc_vcs.comparison.project import Project
from binoc_vcs.comparison.request import Comparison
from binoc_vcs.comparison.tables import LocatedTable, table_at
from binoc_vcs.config import load, packages
from binoc_vcs.config.model import Config
from binoc_vcs.engine.pairing import pair_up
from binoc_vcs.engine.run import RuleError, Run
from binoc_vcs.engine.trees import Trees
from binoc_vcs.frozen import frozen
from binoc_vcs.git.objects import MissingObjectError
from binoc_vcs.git.revisions import Commit
from binoc_vcs.history import steps
from binoc_vcs.history.rows.records import UNCOMMITTED
from binoc_vcs.sdk import Node
from binoc_vcs.sdk.data import shard_names
from binoc_vcs.sdk.data.semantics import Borrowed
from binoc_vcs.sdk.items import Item
from binoc_vcs.sdk.sameness import same_id
from binoc_vcs.sources import git
from binoc_vcs.sources.dvc.pointers import is_pointer
from binoc_vcs.sources.prepare import MAX_POINTER
from binoc_vcs.sources.snapshot import Snapshot

Footprint = tuple[tuple[str, str], ...]
"""The names and ids of the git objects that decide what lies at a path."""
_SETTINGS = load.FILE, "pyproject.toml", packages.FILE, ".gitattributes"
"""The files that bear on how a table is read."""


@frozen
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

    def look(self, commit: Commit, path: str, *, own_config: bool = True) -> Sighting:
        snapshot = self.snapshot(commit)
        config = self._config_at(snapshot) if own_config else self.config
        try:
            located = table_at(self.project, snapshot, path, config)
            if located is None:
                self._open_holder(snapshot, path, config)
        except RuleError as error:
            return Sighting(commit, path, self._footprint(commit, path), error=replace(error))
        path = located.node.path if located else path  # a sheet, say, and not its workbook
        return Sighting(commit, path, self._footprint(commit, path), located)

    def look_again(self, commit: Commit, known: Sighting) -> tuple[Sighting, bool]:
        """What another commit holds at a sighting's path, and whether that is surely the same."""
        footprint = self._footprint(commit, known.path)
        if footprint is not None and footprint == known.footprint:
            return replace(known, commit=commit), True
        found = self._edited_in_place(commit, known, footprint) or self.look(commit, known.path)
        return found, found.shows_same(known)

    def elsewhere(self, commit: Commit, known: Sighting) -> list[Sighting]:
        """The table in a commit that lacks its path, as a comparison would pair the two.

        There are several if it was gathered from several files.
        """
        assert known.located
        left, right = self.snapshot(commit), self.snapshot(known.commit)
        comparison = Comparison(self.project.objects, left, right, self.config, data_only=True)
        left, right = comparison.sides
        trees = Trees(comparison.run, left.root, right.root, comparison.stores)
        pair_up(trees)
        found = (self.look(commit, path) for path in _linked_paths(trees, known.located.node))
        return list({sighting.path: sighting for sighting in found if not sighting.absent}.values())

    def _edited_in_place(
        self, commit: Commit, known: Sighting, footprint: Footprint | None
    ) -> Sighting | None:
        """A shortcut past `look`, where a plain file differs and nothing that bears on it does."""
        if not (known.located and known.footprint and footprint):
            return None
        node, run = known.located.node, known.located.context
        changed = {name for name, _ in set(footprint) ^ set(known.footprint)}
        if changed != {node.item.name} or not _is_plain(node.item) or node.item.sidecars:
            return None
        item = self.snapshot(commit).find(node.path)
        if not (item and _is_plain(item) and isinstance(run, Run)) or run.may_open(node):
            return None
        return Sighting(commit, known.path, footprint, LocatedTable(replace(node, item=item), run))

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
        """The file and its sidecars, or the folder of its shards, and what bears on them."""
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
                    if is_pointer(other)
                    or other in _SETTINGS
                    or (last and other.startswith(relatives))
                ]
                if last:
                    break
                tree = entries[name].oid
        except MissingObjectError:
            return None
        return tuple(found)


def _linked_paths(trees: Trees, node: Node) -> list[str]:
    """The old paths of a node: by its own link, by that of what holds it, or by its shards'."""
    links = [link for link in trees.links() if link.action != "copy"]
    by_path = {
        right.path: link for link in links for right in (link.right.like, link.right) if right
    }
    for place in (node.path, *paths.ancestors(node.path)):
        link, inside = by_path.get(place), node.path.removeprefix(place)
        if link and link.left.path != place and not (inside and trees.opened(link)):
            return [(left.like or left).path + inside for left in (link.left, *link.merged)]
    shards = (link for link in links if node.like and fnmatchcase(link.right.path, node.path))
    return list(dict.fromkeys(link.left.path for link in shards))


def _is_plain(item: Item) -> bool:
    """Whether git holds the data itself, and not a pointer to it."""
    in_git = isinstance(item, git.GitItem) and item.kind == "file"
    return in_git and (item.size() or 0) >= MAX_POINTER


def _unlimited(config: Config) -> Config:
    """A table that is asked for by name is covered, whatever `include` says."""
    return replace(config, dataset=replace(config.dataset, include=("*",)))
