"""From two raw snapshots to the two trees that the engine compares."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace

from binoc_vcs.frozen import frozen
from binoc_vcs.git.objects import Objects
from binoc_vcs.sdk.data.patterns import matches_any
from binoc_vcs.sdk.data.semantics import Dataset
from binoc_vcs.sdk.items import Item
from binoc_vcs.sources import annex, filters, lfs
from binoc_vcs.sources.dvc.cache import Cached
from binoc_vcs.sources.dvc.resolve import resolve
from binoc_vcs.sources.git import CleanedFile, GitItem
from binoc_vcs.sources.pathspec import Pathspec
from binoc_vcs.sources.snapshot import (
    UNLISTABLE,
    Overlay,
    PathChange,
    Sides,
    Snapshot,
    changes,
    is_hidden,
)
from binoc_vcs.sources.stored import Stored

MAX_POINTER = 1024
"""Git LFS allows no longer pointer, and those of git-annex are shorter still."""


@frozen
class Scope:
    """The paths that a comparison covers."""

    dataset: Dataset
    changelog: str
    pathspec: Pathspec = Pathspec()
    former: tuple[str, ...] = ()
    """What the old side's config includes. A file that went is covered if it matches."""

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


def with_dvc_data(objects: Objects | None, raw: Sides, scope: Scope, *, verify: bool) -> Sides:
    """Put data in place of the DVC pointers that differ, and fetch their manifests if asked.

    With `verify`, every stored object that is read is first checked against its hash.
    """
    if not objects or raw[0].root.kind != "folder":
        return raw
    left, right = resolve(objects.repository, *raw, scope.pathspec, verify=verify)
    _fetch(objects, left, right, scope)
    return left, right


def prepare(objects: Objects | None, sides: Sides, scope: Scope, *, verify: bool) -> Sides:
    """After `with_dvc_data`: drop what is out of scope, and put data in place of other pointers."""
    left, right = sides
    if left.root.kind == "folder":
        left, right = keep(left, right, lambda change: _in_scope(change, scope), scope.enters)
    if objects:
        left, right = _with_stored_files(objects, left, right, verify)
        _fetch(objects, left, right, scope)
        old, new = filters.overlays(objects.repository, sides, list(changes(left.root, right.root)))
        left, right = left.overlaid(old), right.overlaid(new)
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


def _with_stored_files(objects: Objects, left: Snapshot, right: Snapshot, verify: bool) -> Sides:
    """Replace the LFS and annex pointers that differ by the files they stand for."""
    found = list(changes(left.root, right.root))
    objects.expect([item.oid for _, *items in found for item in items if isinstance(item, GitItem)])
    old: Overlay = {}
    new: Overlay = {}
    for path, before, after in found:
        for overlay, snapshot, item in (old, left, before), (new, right, after):
            if item and (file := pointed_to(objects, snapshot, path, item)):
                file.executable, file.pointer_id, file.verify = item.executable, item.id, verify
                overlay[path] = file
        if path in old and path not in new and isinstance(after, CleanedFile):
            new[path] = after.source  # a store takes the bytes as they are, line endings and all
    return left.overlaid(old), right.overlaid(new)


def pointed_to(objects: Objects, snapshot: Snapshot, path: str, item: Item) -> Stored | None:
    """The file that an item stands for, if it is a pointer of Git LFS or git-annex."""
    if item.external or item.kind not in ("file", "symlink"):
        return None
    try:
        if not 0 < (item.size() or 0) < MAX_POINTER:
            return None
        text = item.read()
    except UNLISTABLE:
        return None
    repository = objects.repository
    return annex.resolve(repository, item.name, text) or lfs.resolve(
        repository, snapshot, path or item.name, text
    )


def _fetch(objects: Objects, left: Snapshot, right: Snapshot, scope: Scope) -> None:
    """If asked to, get what differs and is missing. A file that only moved is not needed.

    Manifests come in the first call, and the files that they list in the second.
    """
    if not objects.fetch:
        return
    every = changes(left.root, right.root, scope.enters)
    found = [change for change in every if not change.path or _in_scope(change, scope)]
    gone = {c.left.id for c in found if c.left and not c.right}
    moved = gone & {c.right.id for c in found if c.right and not c.left}
    needed = [
        (path, item)
        for path, old, new in found
        for item in (old, new)
        if item and ((old and new) or item.id not in moved)
    ]
    download(objects, needed)


def download(objects: Objects, files: Iterable[tuple[str, Item]]) -> None:
    """Get those of some files, each given with its path, that a store lacks."""
    missing = [(p, item) for p, item in files if isinstance(item, Stored) and item.id]
    missing = [(path, item) for path, item in missing if not item.present]
    if cached := [item for _, item in missing if isinstance(item, Cached) and item.fetchable]:
        from binoc_vcs.sources.dvc.fetch import fetch

        fetch(objects.repository, cached)
    for path, item in missing:
        if isinstance(item, lfs.LfsFile):
            lfs.fetch(objects.repository, path or item.name, item)
        elif isinstance(item, annex.AnnexFile) and not item.present:
            annex.fetch(objects.repository, item)
