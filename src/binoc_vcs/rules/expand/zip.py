"""Zip archives."""

from __future__ import annotations

import stat
import zipfile
from collections.abc import Iterator, Sequence
from typing import IO

from binoc_vcs.rules.expand.members import Budget, Member, arrange, budget_for, guarded
from binoc_vcs.sdk import Context, Descriptor, Item, Node, UnreadableError


class ZipMember(Member):
    def __init__(self, archive: Item, budget: Budget, number: int, info: zipfile.ZipInfo) -> None:
        super().__init__(archive, budget, info.file_size)
        self.number = number
        if stat.S_ISLNK(info.external_attr >> 16):
            self.kind = "symlink"

    def open(self) -> IO[bytes]:
        archive = _opened(self.archive)
        try:
            stream = archive.open(archive.infolist()[self.number])
        except (zipfile.BadZipFile, NotImplementedError) as error:
            raise UnreadableError(f"the zip member cannot be opened ({error})") from error
        return guarded(stream.read, stream.close, "zip member")


class Zip:
    descriptor = Descriptor(name="binoc.expand.zip", suffixes=(".zip",), data=True)

    def expand(self, node: Node, context: Context) -> Sequence[Item]:
        return arrange(_members(node.item, budget_for(node, context)))


def _members(archive: Item, budget: Budget) -> Iterator[tuple[str, Item]]:
    for number, info in enumerate(_opened(archive).infolist()):
        if info.flag_bits & 1:
            raise UnreadableError("the zip archive is encrypted")
        if not info.is_dir():
            budget.spend(info.file_size)
            yield info.filename.replace("\\", "/"), ZipMember(archive, budget, number, info)
    archive.cache.pop(Zip)  # thousands of archives may be listed before one member is read


def _opened(archive: Item) -> zipfile.ZipFile:
    if Zip not in archive.cache:
        try:
            archive.cache[Zip] = zipfile.ZipFile(archive.seekable())
        except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
            raise UnreadableError("it is not a zip archive, or is cut short") from error
    opened: zipfile.ZipFile = archive.cache[Zip]
    return opened
