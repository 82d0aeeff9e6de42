"""A file that a pointer stands for, kept in a store outside git."""

import contextlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import IO, NamedTuple

from binoc_vcs.sdk.items import IN_MEMORY, Item, Kind, UnavailableError


class Stored(Item):
    external = True
    on_disk = True
    verify = False
    """Whether an object of any size is checked against its hash, as a stored result requires."""

    def __init__(self, name: str, id: str | None, length: int | None, remedy: str) -> None:
        super().__init__(name)
        self.id = id
        self.length = length
        """The size that the pointer gives."""
        self.remedy = remedy
        """What to tell the user if the content is in none of the places."""

    def places(self) -> Sequence[str]:
        """Where the content may be."""
        return ()

    def matches(self, path: Path) -> bool:
        """Whether a file has the hash that the pointer gives."""
        raise NotImplementedError

    def may_be_edited(self, path: Path) -> bool:
        """Whether ordinary work can alter the object, so that its size is no proof."""
        return False

    def repair(self, path: Path) -> str:
        """What to tell the user if the object is damaged."""
        return f"Delete {path}, and fetch it again"

    @property
    def present(self) -> Path | None:
        return next((path for path in map(Path, self.places()) if path.is_file()), None)

    def local_path(self) -> Path:
        path = self.present
        if path is None:
            raise UnavailableError(self.remedy)
        if not self._intact:
            raise UnavailableError(f"The stored object is damaged. {self.repair(path)}")
        return path

    def open(self) -> IO[bytes]:
        return self.local_path().open("rb")

    def size(self) -> int | None:
        path = self.present if self.kind == "file" else None
        if path is None:
            return self.length
        size = path.stat().st_size
        with contextlib.suppress(OSError):  # whoever reads the content reports it
            if self.verify and size != self.length and not self._intact:
                return self.length
        return size

    @cached_property
    def _intact(self) -> bool:
        """A cut-off object would read as removed rows.

        Unless `verify` is set, a large object of the right size is trusted without hashing it.
        """
        if (path := self.present) is None:
            return False
        size = path.stat().st_size
        plausible = size > IN_MEMORY and self.length in (None, size)
        trusted = plausible and not self.verify and not self.may_be_edited(path)
        return trusted or self.matches(path)


class BrokenPointer(NamedTuple):
    path: str
    text: bytes


class Unknown(Stored):
    """What a pointer that cannot be read may stand for."""

    def __init__(
        self, name: str, kind: Kind, reason: str, broken_pointer: BrokenPointer | None = None
    ) -> None:
        super().__init__(name, None, None, reason)
        self.broken_pointer = broken_pointer
        self.kind = kind

    def children(self) -> Sequence[Item]:
        raise UnavailableError(self.remedy)
