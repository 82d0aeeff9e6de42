"""A snapshot, and the two operations from which every view of one is made."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from binoc_vcs.frozen import frozen
from binoc_vcs.git.repository import encode
from binoc_vcs.sdk.items import Folder, Item, UnavailableError, UnreadableError, digest, listing
from binoc_vcs.sdk.sameness import same_id, unchanged
from binoc_vcs.sources.dvc.pointers import is_pointer

UNLISTABLE = (UnavailableError, UnreadableError, OSError)
"""What an item raises when it cannot be listed or read."""
Overlay = dict[str, Item | None]
"""New items by path. None takes the path out."""


@frozen
class Snapshot:
    name: str
    root: Item
    tree: str | None = None
    """The git tree, if the snapshot is exactly one."""
    commit: str | None = None
    live: bool = False
    """Whether this is the working tree, where DVC data is read from the real files."""
    part_of: tuple[Snapshot, str] | None = None
    """For `REV:path`, the whole revision and the path."""

    def find(self, path: str) -> Item | None:
        item: Item | None = self.root
        for name in filter(None, path.split("/")):
            item = listing(item).get(name) if item else None
        return item

    def may_have(self, path: str) -> bool:
        """Whether a path exists, or lies under a folder that cannot be listed."""
        try:
            return self.find(path) is not None
        except UNLISTABLE:
            return True

    def read(self, path: str) -> bytes | None:
        item = self.find(path)
        return item.read() if item and item.kind == "file" else None

    def overlaid(self, changes: Mapping[str, Item | None], *, prune: bool = False) -> Snapshot:
        """This snapshot with some paths replaced or, for None, taken out.

        Only with `prune` does a folder go when its last file does.
        """
        if not changes:
            return self
        if root := changes.get(""):
            return replace(self, root=root)
        return replace(self, root=_overlay("", self.root, changes, prune) or Folder(""))


EMPTY = Snapshot("nothing", Folder(""))
Sides = tuple[Snapshot, Snapshot]


class PathChange(NamedTuple):
    path: str
    left: Item | None
    right: Item | None


def changes(
    left: Item | None, right: Item | None, enter: Callable[[str], bool] = bool, path: str = ""
) -> Iterator[PathChange]:
    """The files whose ids do not prove them equal. No file is read.

    A folder that cannot be listed, or that `enter` refuses, counts as a file.
    """
    if not path and left and right and same_id(left, right):
        return
    folders = [item if item and item.kind == "folder" else None for item in (left, right)]
    try:
        entered = any(folders) and (not path or enter(path))
        old, new = (listing(folder) if folder and entered else {} for folder in folders)
    except UNLISTABLE:
        entered = False
    if not entered:
        yield PathChange(path, left, right)
        return
    files = [None if item and item.kind == "folder" else item for item in (left, right)]
    if any(files):
        yield PathChange(path, *files)
    same = {name for name, item in old.items() if name in new and same_id(item, new[name])}
    for name in sorted((old.keys() | new.keys()) - same):
        yield from changes(old.get(name), new.get(name), enter, f"{path}/{name}" if path else name)


def files(snapshot: Snapshot) -> Iterator[tuple[str, Item]]:
    return ((path, item) for path, _, item in changes(None, snapshot.root) if item)


def identities(left: Snapshot, right: Snapshot) -> tuple[str, str]:
    """What to record of two snapshots, so as to recognise them later.

    Outside git it is a hash of each side's differing files, so it costs only the change.
    """
    hashes = hashlib.sha256(), hashlib.sha256()
    for path, old, new in () if left.tree and right.tree else changes(left.root, right.root):
        if not (old and new and unchanged(old, new)):
            for snapshot, item, running in zip((left, right), (old, new), hashes, strict=True):
                if item and not snapshot.tree:
                    running.update(encode(f"{path}\0{content_id(item)}\0"))
    first, second = (
        f"git:{snapshot.tree}" if snapshot.tree else f"changes:{running.hexdigest()}"
        for snapshot, running in zip((left, right), hashes, strict=True)
    )
    return first, second


def is_hidden(path: str) -> bool:
    return path.startswith(".") or "/." in path


def opaque_id(*facts: object) -> str:
    """An id that proves two items equal and never different, as it is a scheme of its own."""
    return f"opaque-{hashlib.sha256(ascii(facts).encode()).hexdigest()}:"


def content_id(item: Item) -> str:
    """The item's id, or else a hash of its content."""
    try:
        return item.id or digest(item)
    except UNLISTABLE:
        return "unreadable"


def _overlay(
    name: str, base: Item | None, changed: Mapping[str, Item | None], prune: bool
) -> Item | None:
    items = dict(listing(base)) if base and base.kind == "folder" else {}
    direct: dict[str, Item | None] = {}
    deeper: dict[str, dict[str, Item | None]] = {}
    for path, item in changed.items():
        first, _, rest = path.partition("/")
        if rest:
            deeper.setdefault(first, {})[rest] = item
        else:
            direct[first] = item
    result = items | direct
    for first, inner in deeper.items():
        below = result.get(first)
        if any(inner.values()) or not below or below.kind == "folder":
            result[first] = _overlay(first, below, inner, prune)
    kept = [item for item in result.values() if item]
    if prune and not kept:
        return None
    folder = Folder(name, kept)
    folder.external = bool(base and base.external)
    dropped = (path for path, item in changed.items() if not item)
    hides_data = not prune and any(not (is_hidden(p) or is_pointer(p)) for p in dropped)
    folder.partial = hides_data or bool(base and base.partial)
    return folder
