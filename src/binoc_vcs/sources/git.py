"""Commits, the index and the working tree. Nothing is checked out."""

from __future__ import annotations

import io
import posixpath
import stat
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import IO

from binoc_vcs.git import conversion, index, revisions
from binoc_vcs.git.objects import MissingObjectError, Objects, TreeEntry
from binoc_vcs.git.repository import GitError, Repository, native
from binoc_vcs.sdk.items import IN_MEMORY, Blob, Item, UnavailableError
from binoc_vcs.sources.disk import disk_item
from binoc_vcs.sources.snapshot import Overlay, Snapshot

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
        return None if self.kind == "folder" else self.stored_size

    def open(self) -> IO[bytes]:
        if self.stored_size is None:
            raise UnavailableError(_ABSENT)
        if self.stored_size > IN_MEMORY:
            return self.local_path().open("rb")
        return io.BytesIO(self.objects.read(self.oid))

    def write_to(self, target: IO[bytes]) -> None:
        try:
            self.objects.copy(self.oid, target)
        except MissingObjectError as error:
            raise UnavailableError(_ABSENT) from error

    @cached_property
    def stored_size(self) -> int | None:
        """None if the clone lacks the object. It pickles, so a worker need not ask git again."""
        try:
            return self.objects.size(self.oid)
        except MissingObjectError:
            return None


class Converted(Item):
    """A file whose content git makes from another item's, into a temporary copy."""

    failure: str | None = None

    def __init__(self, source: Item, repository: Repository, path: str) -> None:
        super().__init__(source.name)
        self.source = source
        self.repository = repository
        self.path = path
        self.executable = source.executable

    def convert(self, target: IO[bytes]) -> None:
        raise NotImplementedError

    def write_to(self, target: IO[bytes]) -> None:
        if self.failure:  # each rule tries to read the file, and one attempt is enough
            raise UnavailableError(self.failure)
        try:
            self.convert(target)
        except UnavailableError as error:
            self.failure = str(error)
            raise

    def open(self) -> IO[bytes]:
        return self.local_path().open("rb")

    def size(self) -> int | None:
        try:
            return self.local_path().stat().st_size
        except UnavailableError:
            return None


class CleanedFile(Converted):
    """A working-tree file as `git add` would store it."""

    def convert(self, target: IO[bytes]) -> None:
        try:
            conversion.clean(self.repository, self.path, target)
        except GitError as error:
            cause = str(error).partition("\n")[0].partition(" failed: ")[2].rstrip(".")
            raise UnavailableError(f"`git add` would refuse the file: {cause}") from error


def tree(objects: Objects, oid: str, name: str, commit: str | None = None) -> Snapshot:
    return Snapshot(name, GitItem(objects, TreeEntry("", stat.S_IFDIR, oid)), oid, commit)


def revision(objects: Objects, name: str) -> Snapshot:
    """A commit, a tree or, as in `REV:path`, one file."""
    repository = objects.repository
    commit = revisions.find(repository, name)
    if commit or ":" not in name:
        return tree(objects, revisions.resolve(repository, commit or name, "tree"), name, commit)
    start, _, path = name.rpartition(":")
    if path.startswith(("./", "../")):
        path = posixpath.normpath(repository.prefix + path)
    top = revisions.find(repository, start, "tree")
    part_of = (tree(objects, top, start) if top else head(objects)), path
    if blob := revisions.find(repository, name, "blob"):
        file = GitItem(objects, TreeEntry(posixpath.basename(path), stat.S_IFREG, blob))
        return Snapshot(name, file, part_of=part_of)
    folder = tree(objects, revisions.resolve(repository, name, "tree"), name)
    return replace(folder, part_of=part_of)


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
    converted = conversion.may_convert(repository, dirty)
    items: Overlay = {}
    for path, mode, oid in entries:
        name, location = path.rpartition("/")[2], root / native(path)
        if mode == _SUBMODULE:
            oid = oid or revisions.resolve(Repository.find(location), "HEAD")
        if not mode:
            items[path] = None
        elif oid:
            items[path] = _item(objects, TreeEntry(name, mode, oid))
        else:
            file = _working_file(name, location, mode)
            items[path] = CleanedFile(file, repository, path) if path in converted else file
    name = "staged" if staged else "working tree"
    return Snapshot(name, base.overlaid(items, prune=True).root, live=not staged)


def _working_file(name: str, location: Path, mode: int) -> Item:
    """A file with the mode that git sees, which the file system may be unable to hold."""
    item = disk_item(name, str(location))
    if stat.S_ISLNK(mode) and item.kind == "file":  # `core.symlinks` is false
        return Blob(name, item.read(), "symlink")
    if stat.S_ISREG(mode):
        item.executable = bool(mode & stat.S_IXUSR)
    return item


def _item(objects: Objects, entry: TreeEntry) -> Item:
    if entry.mode == _SUBMODULE:
        commit = Blob(entry.name, entry.oid.encode(), "submodule")
        commit.id = f"git:{entry.oid}"
        return commit
    return GitItem(objects, entry)
