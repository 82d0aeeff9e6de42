"""Plain files and folders."""

from __future__ import annotations

import os
import stat
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from binoc_vcs.errors import BinocError
from binoc_vcs.git.repository import decode
from binoc_vcs.sdk.items import Blob, Item, UnavailableError, UnreadableError
from binoc_vcs.sources.snapshot import Snapshot

CHANGED_WHILE_READ = "The file changed while it was read. Run again when the writing is done"


class DiskFile(Item):
    """A file as it was when `status` was taken. Once it changes, it can no longer be read."""

    on_disk = True
    _version: tuple[int, ...] | None = None
    """A worker gets none, as it may see another mount. The process that listed the file checks."""

    def __init__(self, name: str, path: str, status: os.stat_result) -> None:
        super().__init__(name)
        self.path = path
        self.length = status.st_size
        self._version = _version_of(status)
        self.regular = stat.S_ISREG(status.st_mode)
        if os.name == "posix":
            self.executable = bool(status.st_mode & stat.S_IXUSR)

    def open(self) -> IO[bytes]:
        return open(self.readable_path(), "rb")  # noqa: PTH123  # a Path costs more than the check

    def size(self) -> int:
        return self.length

    def local_path(self) -> Path:
        return Path(self.readable_path())

    def readable_path(self) -> str:
        if not self.regular:
            raise UnreadableError("it is a device, a pipe or a socket")
        if self.has_changed():
            raise UnavailableError(CHANGED_WHILE_READ)
        return self.path

    def has_changed(self) -> bool:
        if not (self.regular and self._version):
            return False
        try:
            return _version_of(os.stat(self.path)) != self._version  # noqa: PTH116
        except OSError:
            return True


def _version_of(status: os.stat_result) -> tuple[int, ...]:
    """What any write or replacement alters. The change time does so even under `cp -p`."""
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


class DiskFolder(Item):
    kind = "folder"

    def __init__(self, name: str, path: str, follow_links: bool) -> None:
        super().__init__(name)
        self.path = path
        self.follow_links = follow_links

    def children(self) -> Sequence[Item]:
        with os.scandir(self.path) as entries:
            return [
                disk_item(name_of(entry.name), entry.path, follow_links=self.follow_links)
                for entry in entries
                if entry.name != ".git"
            ]


def disk_item(name: str, path: str, *, follow_links: bool = False) -> Item:
    """With `follow_links`, a link to a file is that file. A link to a folder is never entered."""
    status = os.lstat(path)
    if stat.S_ISLNK(status.st_mode):
        target = Path(path)
        if not (follow_links and target.is_file()):
            return Blob(name, os.readlink(os.fsencode(path)), "symlink")  # noqa: PTH115
        status = target.stat()
    if stat.S_ISDIR(status.st_mode):
        return DiskFolder(name, path, follow_links)
    return DiskFile(name, path, status)


def name_of(native: str) -> str:
    """A name from the operating system as git would give it, in any locale."""
    return decode(os.fsencode(native))


def from_path(path: str | os.PathLike[str], *, follow_links: bool = False) -> Snapshot:
    given = Path(path)
    name = name_of(given.name)
    try:
        if given.is_fifo():  # process substitution can be read only once
            return Snapshot(name_of(str(path)), Blob(name, given.read_bytes()))
        root = disk_item(name, str(given.resolve(strict=True)), follow_links=follow_links)
    except OSError as error:
        raise BinocError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    if root.kind == "file":
        root.executable = None
    return Snapshot(name_of(str(path)), root)
