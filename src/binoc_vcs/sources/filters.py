"""Files that git stores through a filter, such as git-crypt, as a checkout shows them."""

from __future__ import annotations

import hashlib
import posixpath
import re
import shlex
from collections.abc import Sequence
from typing import IO

from binoc_vcs.changeset import paths
from binoc_vcs.git import conversion
from binoc_vcs.git.repository import GitError, Repository, encode
from binoc_vcs.sdk.items import Item, UnavailableError
from binoc_vcs.sdk.sameness import same_content
from binoc_vcs.sources.git import CleanedFile, Converted, GitItem
from binoc_vcs.sources.snapshot import (
    UNLISTABLE,
    Overlay,
    PathChange,
    Sides,
    Snapshot,
    changes,
    content_id,
    opaque_id,
)

_ANY_FILTER = re.compile(rf"filter=(?!(?:{'|'.join(conversion.STORES)})(?!\S))".encode())


class FilteredFile(Converted):
    """The content that a filter gives for what git stores."""

    def __init__(self, stored: Item, repository: Repository, path: str, filter: str) -> None:
        super().__init__(stored, repository, path)
        self.filter = filter
        # Encryption may store one content in many ways, so different blobs prove nothing.
        self.id = stored.id and opaque_id(filter, stored.id)

    def convert(self, target: IO[bytes]) -> None:
        if not _defines(self.repository, self.filter, "smudge", "process"):
            setting = shlex.quote(f"filter.{self.filter}.smudge")
            raise UnavailableError(
                f"The file is stored through the filter '{self.filter}', which your git config "
                f"does not define. Set that filter up or, if the stored form is the data, run "
                f"`git config {setting} cat`"
            )
        if self.source.size() is None:
            self.source.open().close()  # raises, and says how to get the blob
        stored = self.source.oid if isinstance(self.source, GitItem) else self.source.local_path()
        try:
            conversion.smudge(self.repository, self.path, self.filter, stored, target)
        except GitError as error:
            cause = str(error).partition("\n")[0].removeprefix("git cat-file failed: ")
            raise UnavailableError(
                f"The filter '{self.filter}' did not give the content: {cause.rstrip('.')}"
            ) from error


class SealedFile(Item):
    """A filtered file of which only the name and the fact of a change may be told."""

    kind = "sealed"

    def __init__(self, file: Item) -> None:
        super().__init__(file.name)
        self.id = "sealed:" + hashlib.sha256(encode(content_id(file))).hexdigest()
        self.executable = file.executable


def overlays(
    repository: Repository, sides: Sides, found: Sequence[PathChange]
) -> tuple[Overlay, Overlay]:
    """What replaces the filtered files among some changes. `sides` hold the attribute files."""
    old = _filtered(repository, sides[0], {change.path: change.left for change in found})
    new = _filtered(repository, sides[1], {change.path: change.right for change in found})
    for path, left, right in found:
        if (path in old or path in new) and left and right and same_content(left, right):
            old.pop(path, None)  # what is stored did not change, so no filter is needed
            new.pop(path, None)
    return old, new


def sealed(left: Snapshot, right: Snapshot) -> Sides:
    """Close the filtered files to every rule.

    A filter may encrypt, and then even the names of columns and sheets must stay out of git.
    """
    old: Overlay = {}
    new: Overlay = {}
    for path, before, after in changes(left.root, right.root):
        filtered = isinstance(before, FilteredFile) or isinstance(after, FilteredFile)
        if filtered and not (before and after and same_content(before, after)):
            for overlay, item in (old, before), (new, after):
                if item:
                    overlay[path] = SealedFile(item)
    return left.overlaid(old), right.overlaid(new)


def _filtered(repository: Repository, snapshot: Snapshot, items: Overlay) -> Overlay:
    whole, folder = snapshot.part_of or (snapshot, "")
    files = {
        posixpath.join(folder, path).rstrip("/"): (path, item)
        for path, item in items.items()
        if item and item.kind == "file" and not item.external
    }
    overlay: Overlay = {}
    for place, name in _filter_names(repository, whole, list(files)).items():
        path, item = files[place]
        as_stored = isinstance(item, GitItem | CleanedFile)  # git's temporary files are smudged
        smudges = _defines(repository, name, "smudge", "process")
        if as_stored if smudges else not _defines(repository, name, "clean"):
            overlay[path] = FilteredFile(item, repository, place, name)
    return overlay


def _filter_names(repository: Repository, snapshot: Snapshot, files: list[str]) -> dict[str, str]:
    """The filters under the snapshot's own attributes. git is asked only if those name any."""
    if not files:
        return {}
    folders = sorted({"", *(folder for file in files for folder in paths.ancestors(file))})
    names = (posixpath.join(folder, conversion.ATTRIBUTES_FILE) for folder in folders)
    try:
        found = {n: item for n in names if (item := snapshot.find(n)) and item.kind == "file"}
        texts = [conversion.personal_attributes(repository), *(i.read() for i in found.values())]
    except UNLISTABLE:  # a partial clone lacks them, and today's are the best guess
        return conversion.filters(repository, files)
    if not any(map(_ANY_FILTER.search, texts)):
        return {}
    blobs = {name: item.oid for name, item in found.items() if isinstance(item, GitItem)}
    return conversion.filters(repository, files, blobs if len(blobs) == len(found) else None)


def _defines(repository: Repository, filter: str, *commands: str) -> bool:
    return any(repository.content_config.get(f"filter.{filter}.{name}") for name in commands)
