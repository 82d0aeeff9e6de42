"""A file that a pointer stands for, kept in a store outside git."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import IO

from binoc_vcs.sdk.items import IN_MEMORY, Item, Kind, UnavailableError


class Stored(Item):
    external = True

    def __init__(self, name: str, id: str | None, length: int | None, remedy: str) -> None:
        super().__init__(name)
        self.id = id
        self.length = length
        self.remedy = remedy
        """What to tell the user if the content is in none of the places."""

    def places(self) -> Sequence[str]:
        """Where the content may be."""
        return ()

    @property
    def present(self) -> Path | None:
        return next((path for path in map(Path, self.places()) if path.is_file()), None)

    def local_path(self) -> Path:
        path = self.present
        if path is None:
            raise UnavailableError(self.remedy)
        if not self._intact:
            raise UnavailableError(
                f"The stored object {path.name} is damaged. Delete it, and fetch it again"
            )
        return path

    def matches(self, path: Path) -> bool:
        """Whether a file has the hash that the pointer gives."""
        raise NotImplementedError

    @cached_property
    def _intact(self) -> bool:
        """A cut-off object would read as removed rows. A large one of the right size is trusted."""
        if (path := self.present) is None:
            return False
        size = path.stat().st_size
        return (size > IN_MEMORY and self.length in (None, size)) or self.matches(path)

    def open(self) -> IO[bytes]:
        return self.local_path().open("rb")

    def size(self) -> int | None:
        path = self.present if self.kind == "file" else None
        return path.stat().st_size if path else self.length


class Unknown(Stored):
    """What a pointer that cannot be read may stand for."""

    def __init__(self, name: str, kind: Kind, reason: str) -> None:
        super().__init__(name, None, None, reason)
        self.kind = kind

    def children(self) -> Sequence[Item]:
        raise UnavailableError(self.remedy)
