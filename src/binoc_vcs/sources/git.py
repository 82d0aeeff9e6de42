"""Commits, the index and the working tree. Nothing is checked out."""

from __future__ import annotations

import io
import posixpath
import stat
from collections.abc import Sequence
from functools import cached_property
from typing import IO

from binoc_vcs.git import index, revisions
from binoc_vcs.git.objects import MissingObjectError, Objects, TreeEntry
from binoc_vcs.git.repository import Repository, native
from binoc_vcs.sdk.items import IN_MEMORY, Blob, Item, UnavailableError
from binoc_vcs.sources.disk import disk_item
from binoc_vcs.sources.snapshot import Snapshot

_SUBMODULE = 0o160000
_ABSENT = "This clone does not have the data. Run again with --fetch"


class GitItem(Item):
    def __init__(self, objects: Objects, entry: TreeEntry) -> None:
        super().__init__(entry.name)
        self.objects = objects
        self.oid = entry.oid
        self.id = f"git:{entry.oid}"
        if stat.S_ISDIR(entry.mode):
            self.kind = "folder"
        elif stat.S_ISLNK(entry.mode):
            self.kind = "symlink"
        else:
            self.executable = bool(entry.mode & stat.S_IXUSR)

    def children(self) -> Sequence[Item]:
        if self.kind != "folder":
            return ()
        try:
            return [_item(self.objects, entry) for entry in self.objects.tree(self.oid)]
        except MissingObjectError as error:
            raise UnavailableError(_ABSENT) from error

    def size(self) -> int | None:
        return None if self.kind == "folder" else self._size

    def open(self) -> IO[bytes]:
        if self._size is None:
            raise UnavailableError(_ABSENT)
        if self._size > IN_MEMORY:
            return self.local_path().open("rb")
        return io.BytesIO(self.objects.read(self.oid))

    def write_to(self, target: IO[bytes]) -> None:
        try:
            self.objects.copy(self.oid, target)
        except MissingObjectError as error:
            raise UnavailableError(_ABSENT) from error

    @cached_property
    def _size(self) -> int | None:
        try:
            return self.objects.size(self.oid)
        except MissingObjectError:
            return None


class CleanedFile(Item):
    """A working-tree file as `git add` would store it."""

    def __init__(self, name: str, repository: Repository, path: str) -> None:
        super().__init__(name)
        self.repository = repository
        self.path = path

    def open(self) -> IO[bytes]:
        return self.local_path().open("rb")

    def size(self) -> int:
        return self.local_path().stat().st_size

    def write_to(self, target: IO[bytes]) -> None:
        index.clean(self.repository, self.path, target)


def tree(objects: Objects, oid: str, name: str, commit: str | None = None) -> Snapshot:
    return Snapshot(name, GitItem(objects, TreeEntry("", stat.S_IFDIR, oid)), oid, commit)


def revision(objects: Objects, name: str) -> Snapshot:
    commit = revisions.find(objects.repository, name)
    if not commit and ":" in name and (blob := revisions.find(objects.repository, name, "blob")):
        file = posixpath.basename(name.rpartition(":")[2])
        return Snapshot(name, GitItem(objects, TreeEntry(file, stat.S_IFREG, blob)))
    oid = revisions.resolve(objects.repository, commit or name, "tree")
    return tree(objects, oid, name, commit)


def head(objects: Objects) -> Snapshot:
    """HEAD, which before the first commit is empty."""
    if revisions.find(objects.repository, "HEAD"):
        return revision(objects, "HEAD")
    return tree(objects, objects.repository.empty_tree, "HEAD")


def uncommitted(objects: Objects, *, staged: bool) -> Snapshot:
    """The index or the working tree: HEAD, overlaid with what git says differs."""
    repository, base = objects.repository, head(objects)
    root = repository.root
    entries = list(index.changes(repository, base.tree or "", staged=staged))
    entries += [] if staged else index.new_dvc_files(repository)
    dirty = [e.name for e in entries if stat.S_ISREG(e.mode) and not e.oid]
    filtered = index.filtered(repository, dirty)
    items: dict[str, Item | None] = {}
    for path, mode, oid in entries:
        name, location = path.rpartition("/")[2], root / native(path)
        item: Item
        if not mode:
            items[path] = None
            continue
        if mode == _SUBMODULE:
            oid = oid or revisions.resolve(Repository.find(location), "HEAD")
        if oid:
            item = _item(objects, TreeEntry(name, mode, oid))
        elif path in filtered:
            item = CleanedFile(name, repository, path)
        else:
            item = disk_item(name, str(location))
        if stat.S_ISREG(mode):
            item.executable = bool(mode & stat.S_IXUSR)
        items[path] = item
    name = "staged" if staged else "working tree"
    return Snapshot(name, base.overlaid(items, prune=True).root, live=not staged)


def _item(objects: Objects, entry: TreeEntry) -> Item:
    if entry.mode == _SUBMODULE:
        commit = Blob(entry.name, entry.oid.encode(), "submodule")
        commit.id = f"git:{entry.oid}"
        return commit
    return GitItem(objects, entry)
