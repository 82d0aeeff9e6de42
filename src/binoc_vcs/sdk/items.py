"""Items: the things that snapshots hold."""

from __future__ import annotations

import contextlib
import hashlib
import io
import os
import posixpath
import shutil
import tempfile
import weakref
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import IO, Any, Literal

Kind = Literal["file", "folder", "symlink", "submodule", "part", "sealed"]
IN_MEMORY = 4 << 20
"""Content up to this many bytes is read whole; larger content is streamed."""
CHUNK = 1 << 20
_HASHED_CHUNK = 8 << 20
"""A thread waits 5 ms for the GIL after each call, so one that hashes must make few of them."""


class UnreadableError(Exception):
    """The item is at hand but cannot be understood. It spoils that item alone.

    Raise one of the three subclasses where the reason is known.
    """

    item: Item | None = None
    """What was being read. It tells the engine which version failed, once parsing is over."""


class DamagedError(UnreadableError):
    """The item breaks the rules of its format, or is not what its name says."""


class UnsupportedError(UnreadableError):
    """The item may be sound, but needs a password, an extra or a feature that is lacking."""


class TooLargeError(UnreadableError):
    """The item may be sound, but exceeds a limit."""


class OverCapacityError(TooLargeError):
    """The item is so large that it is not read in any other way either."""


class UnavailableError(Exception):
    """The item's content is not on this machine. The message says how to get it."""


class Item:
    """A file, a folder or a part of a file. Subclasses override `open` or `children`.

    An item is its own address: it pickles without its content, so another process can read it.
    """

    kind: Kind = "file"
    id: str | None = None
    """`scheme:hex`. Equal ids mean equal content; ids of different schemes say nothing."""
    pointer_id: str | None = None
    """The id of the Git LFS or git-annex pointer that stands for this file in git."""
    executable: bool | None = None
    external = False
    """Whether DVC, LFS or git-annex keeps the content outside git."""
    on_disk = False
    """Whether the content is a file on this machine, so that `local_path` copies nothing."""
    streamed = False
    """Whether a parser should stream the content even if it is small, as for one of many shards."""
    partial = False
    """Whether a folder has files that are left out of the comparison."""
    file_count: int | None = None
    """How many files a folder holds, if that is known without listing it."""
    sidecars: Mapping[str, Item] = MappingProxyType({})
    """The files beside this one that hold part of its content, by the endings of their names."""
    belongs_to: str | None = None
    """The name of the file beside this one, if this is one of its sidecars."""

    def __init__(self, name: str) -> None:
        self.name = name

    def open(self) -> IO[bytes]:
        raise UnreadableError(f"a {self.kind} has no bytes of its own")

    def children(self) -> Sequence[Item]:
        return ()

    def size(self) -> int | None:
        """The size in bytes, if it is known without reading the content."""
        return None

    def read(self) -> bytes:
        with self.open() as stream:
            return stream.read()

    def seekable(self) -> IO[bytes]:
        """The content for random access: in memory if it is small, else from a file."""
        size = self.size()
        if size is not None and size <= IN_MEMORY:
            return io.BytesIO(self.read())
        return self.local_path().open("rb")

    def local_path(self) -> Path:
        """A file with the content, to be read only. A copy lasts as long as the item."""
        return self._copy

    def _open_copy(self) -> IO[bytes] | None:
        """The copy that `local_path` made, if it did. That may be quicker to read than the item."""
        copy: Path | None = vars(self).get("_copy")
        return copy.open("rb") if copy else None

    def write_to(self, target: IO[bytes]) -> None:
        with self.open() as stream:
            shutil.copyfileobj(stream, target, CHUNK)

    @property
    def cache(self) -> dict[object, Any]:
        """For what was derived from the content. It stays in this process."""
        return self._cache

    def release(self) -> None:
        """Empty the cache and delete the local copy. Both are made again if needed."""
        self.cache.clear()
        if copy := vars(self).pop("_copy", None):
            _discard(copy)

    @cached_property
    def _cache(self) -> dict[object, Any]:
        return {}

    @cached_property
    def _copy(self) -> Path:
        handle, name = tempfile.mkstemp(prefix="binoc-")
        weakref.finalize(self, _discard, Path(name))
        with os.fdopen(handle, "wb") as target:
            self.write_to(target)
        return Path(name)

    @cached_property
    def _listing(self) -> Mapping[str, Item]:
        return {child.name: child for child in self.children()}

    @cached_property
    def _digest(self) -> str:
        digest = hashlib.sha256(self.kind.encode())
        if self.kind == "folder":
            for name, child in sorted(self._listing.items()):
                digest.update(f"{name!a} {child._digest}\n".encode())
        else:
            large = self.on_disk and (self.size() or 0) > _HASHED_CHUNK
            for chunk in chunks(self, _HASHED_CHUNK if large else CHUNK):
                digest.update(chunk)
        return digest.hexdigest()

    def __getstate__(self) -> dict[str, Any]:
        """Attributes that start with an underscore are caches of this process."""
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}


class Folder(Item):
    """A folder whose children are already known."""

    kind = "folder"

    def __init__(self, name: str, items: Sequence[Item] = ()) -> None:
        super().__init__(name)
        self._items = items

    def children(self) -> Sequence[Item]:
        return self._items


class Blob(Item):
    """An item whose bytes are already known."""

    def __init__(self, name: str, data: bytes, kind: Kind = "file") -> None:
        super().__init__(name)
        self.data = data
        self.kind = kind

    def open(self) -> IO[bytes]:
        return io.BytesIO(self.data)

    def size(self) -> int:
        return len(self.data)


class _LocalFile(Item):
    def __init__(self, path: Path) -> None:
        super().__init__(path.name)
        self.path = path

    def open(self) -> IO[bytes]:
        return self.path.open("rb")


def sidecar_name(name: str, ending: str) -> str:
    """An ending that starts with a dot takes the place of the extension, in its letter case."""
    if not ending.startswith("."):
        return name + ending
    stem, extension = posixpath.splitext(name)
    return stem + (ending.upper() if extension.isupper() else ending)


def beside(item: Item, ending: str) -> Item | None:
    """A sidecar of a file: the one in its snapshot, or else one on disk that git does not track."""
    if ending in item.sidecars:
        return item.sidecars[ending]
    own = item.local_path()
    path = own.with_name(sidecar_name(own.name, ending))
    found = own.name == item.name and path.is_file() and not path.is_symlink()
    return _LocalFile(path) if found else None


@contextlib.contextmanager
def reading(item: Item) -> Iterator[None]:
    """Name the item in any `UnreadableError` that is raised within."""
    try:
        yield
    except UnreadableError as error:
        error.item = item
        raise


def nest(items: Mapping[str, Item]) -> list[Item]:
    """Arrange items, given by their `/`-separated paths, in folders."""
    here: list[Item] = []
    below: dict[str, dict[str, Item]] = {}
    for path, item in items.items():
        first, _, rest = path.partition("/")
        if rest:
            below.setdefault(first, {})[rest] = item
        else:
            here.append(item)
    return here + [Folder(name, nest(inner)) for name, inner in below.items()]


def listing(item: Item) -> Mapping[str, Item]:
    """A folder's children by name, listed once."""
    return item._listing


def digest(item: Item) -> str:
    """A hash of the content that does not depend on where the item is kept."""
    return item._digest


def chunks(item: Item, size: int | None = None) -> Iterator[bytes]:
    with item.open() as stream:
        while chunk := stream.read(size or CHUNK):
            yield chunk


def _discard(path: Path) -> None:
    with contextlib.suppress(OSError):
        path.unlink()
