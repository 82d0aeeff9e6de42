"""From two raw snapshots to the two trees that the engine compares."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from binoc_vcs.git.objects import Objects
from binoc_vcs.sdk.data.semantics import Dataset, matches_any
from binoc_vcs.sdk.items import Item
from binoc_vcs.sources import lfs
from binoc_vcs.sources.dvc.cache import Cached
from binoc_vcs.sources.dvc.resolve import resolve
from binoc_vcs.sources.git import GitItem
from binoc_vcs.sources.pathspec import Pathspec
from binoc_vcs.sources.snapshot import PathChange, Snapshot, changes, is_hidden
from binoc_vcs.sources.stored import Stored

Sides = tuple[Snapshot, Snapshot]


@dataclass(frozen=True)
class Scope:
    """The paths that a comparison covers."""

    dataset: Dataset
    changelog: str
    pathspec: Pathspec = Pathspec()
    former: tuple[str, ...] = ()
    """What the old side's config includes. It matters for the files that went."""

    def enters(self, folder: str) -> bool:
        hidden = self.dataset.include is None and is_hidden(folder)
        return not hidden and self.pathspec.may_select_in(folder)

    def covers(self, path: str, *, folder: bool = False) -> bool:
        """A `folder` is one that cannot be listed, so it is covered if any file in it could be."""
        include, exclude = self.dataset.include, self.dataset.exclude
        if folder:
            return self.enters(path) and not matches_any(exclude, path + "/")
        included = not is_hidden(path) if include is None else matches_any(include, path)
        excluded = path == self.changelog or matches_any(exclude, path)
        return included and not excluded and self.pathspec.selects(path)


def prepare(objects: Objects | None, left: Snapshot, right: Snapshot, scope: Scope) -> Sides:
    """Put data in place of pointers, drop what is out of scope, and fetch if asked."""
    if left.root.kind != "folder":
        return left, right
    if objects:
        left, right = resolve(objects.repository, left, right, scope.pathspec)
        if objects.fetch:
            _fetch(objects, left, right, scope)
    left, right = keep(left, right, lambda change: _in_scope(change, scope), scope.enters)
    if objects:
        found = list(changes(left.root, right.root))
        left = _with_lfs(objects, left, {c.path: c.left for c in found})
        right = _with_lfs(objects, right, {c.path: c.right for c in found})
        if objects.fetch:
            _fetch(objects, left, right, scope)
    return left, right


def keep(
    left: Snapshot,
    right: Snapshot,
    wanted: Callable[[PathChange], bool],
    enter: Callable[[str], bool] = bool,
) -> Sides:
    """Take the changes that are not wanted out of both snapshots."""
    unwanted = [change for change in changes(left.root, right.root, enter) if not wanted(change)]
    return (
        left.overlaid({change.path: None for change in unwanted if change.left}),
        right.overlaid({change.path: None for change in unwanted if change.right}),
    )


def _in_scope(change: PathChange, scope: Scope) -> bool:
    folder = any(item and item.kind == "folder" for item in (change.left, change.right))
    if scope.former and not change.right and matches_any(scope.former, change.path):
        scope = replace(scope, dataset=replace(scope.dataset, include=scope.former))
    return scope.covers(change.path, folder=folder)


def _with_lfs(objects: Objects, snapshot: Snapshot, items: dict[str, Item | None]) -> Snapshot:
    objects.expect([item.oid for item in items.values() if isinstance(item, GitItem)])
    return snapshot.overlaid(
        {
            path: file
            for path, item in items.items()
            if item and not item.external
            if (file := lfs.resolve(objects.repository, snapshot, path, item))
        }
    )


def _fetch(objects: Objects, left: Snapshot, right: Snapshot, scope: Scope) -> None:
    """Get what differs and is missing. A file that only moved is not needed.

    Manifests come in the first call, and the files that they list in the second.
    """
    found = [c for c in changes(left.root, right.root, scope.enters) if _in_scope(c, scope)]
    gone = {c.left.id for c in found if c.left and not c.right}
    moved = gone & {c.right.id for c in found if c.right and not c.left}
    missing = [
        (path, item)
        for path, old, new in found
        for item in (old, new)
        if isinstance(item, Stored) and item.id and not item.present
        if (old and new) or item.id not in moved
    ]
    if cached := [item for _, item in missing if isinstance(item, Cached)]:
        from binoc_vcs.sources.dvc.fetch import fetch

        fetch(objects.repository, cached)
    for path, item in missing:
        if isinstance(item, lfs.LfsFile):
            lfs.fetch(objects.repository, path, item)
