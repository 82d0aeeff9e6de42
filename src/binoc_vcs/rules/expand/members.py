"""What all archives share: member names, and the limits on depth and size."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import IO, Any

from binoc_vcs.rules.faults import is_about_content
from binoc_vcs.sdk import (
    Context,
    DamagedError,
    Item,
    Node,
    TooLargeError,
    words,
)
from binoc_vcs.sdk.data.semantics import Containers
from binoc_vcs.sdk.items import nest, reading

_MAX_FOLDER_DEPTH = 50
"""Folders are walked by recursion, which deeper ones could exhaust."""
_BUFFER = 1 << 16


@dataclass
class Budget:
    """The bytes that an outermost archive, with every archive inside it, has expanded to."""

    limits: Containers
    used: int = 0

    def spend(self, size: int) -> None:
        self.used += size
        self.check(size, "max_archive_entry_bytes")
        self.check(self.used, "max_archive_total_bytes")

    def check(self, size: int, setting: str) -> None:
        if size > (limit := getattr(self.limits, setting)):
            raise TooLargeError(
                f"it expands to over {words.size(limit)}. Raise dataset.correspondence.{setting}"
            )


class Member(Item):
    """A file inside an archive."""

    def __init__(self, archive: Item, budget: Budget, length: int | None = None) -> None:
        super().__init__("")
        self.archive = archive
        self.budget = budget
        self.length = length

    def size(self) -> int | None:
        return self.length


def budget_for(node: Node, context: Context) -> Budget:
    limits: Containers = context.dataset(node.side).correspondence
    if node.path.count("/>") >= limits.max_archive_depth:
        raise TooLargeError(
            f"archives are nested over {limits.max_archive_depth} deep. "
            "Raise dataset.correspondence.max_archive_depth"
        )
    return node.item.budget if isinstance(node.item, Member) else Budget(limits)


def arrange(members: Iterable[tuple[str, Item]]) -> list[Item]:
    """Put members in their folders. A name given twice is numbered, so that neither is hidden."""
    found: dict[str, Item] = {}
    for name, item in members:
        segments = [segment for segment in name.split("/") if segment not in ("", ".")]
        if len(segments) > _MAX_FOLDER_DEPTH:
            raise TooLargeError(f"its folders are nested over {_MAX_FOLDER_DEPTH} deep")
        path = unique = "/".join(segments) or "unnamed"
        number = 1
        while unique in found:
            number += 1
            unique = f"{path} ({number})"
        item.name = unique.rpartition("/")[2]
        found[unique] = item
    return nest(found)


class _Guarded(io.RawIOBase):
    def __init__(
        self, member: Item, read: Callable[[int], bytes], close: Callable[[], None], what: str
    ) -> None:
        self._member, self._read, self._close, self._what = member, read, close, what

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with reading(self._member):
            try:
                data = self._read(len(buffer))
            except Exception as error:  # zlib, bz2 and lzma each have their own
                if not is_about_content(error):
                    raise
                raise DamagedError(f"the {self._what} is corrupt or cut short ({error})") from error
        buffer[: len(data)] = data
        return len(data)

    def close(self) -> None:
        self._close()
        super().close()


def guarded(
    member: Item, read: Callable[[int], bytes], close: Callable[[], None], what: str
) -> IO[bytes]:
    """A stream of a member's bytes, whose decompression errors name their cause."""
    return io.BufferedReader(_Guarded(member, read, close, what), _BUFFER)
