"""Zip archives."""

from __future__ import annotations

import stat
import struct
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from typing import IO

from binoc_vcs.rules.expand.members import Budget, Member, arrange, budget_for, guarded
from binoc_vcs.sdk import (
    Context,
    DamagedError,
    Descriptor,
    Item,
    Node,
    UnsupportedError,
)
from binoc_vcs.sdk.items import reading

_ENCRYPTED, _UTF8_NAME = 1 << 0, 1 << 11
_UNICODE_PATH = 0x7075
_FIELD_HEAD = struct.Struct("<HH")


class ZipMember(Member):
    def __init__(self, archive: Item, budget: Budget, number: int, info: zipfile.ZipInfo) -> None:
        super().__init__(archive, budget, info.file_size)
        self.number = number
        if stat.S_ISLNK(info.external_attr >> 16):
            self.kind = "symlink"

    def open(self) -> IO[bytes]:
        archive = _opened(self.archive)
        with reading(self):
            try:
                stream = archive.open(archive.infolist()[self.number])
            except NotImplementedError as error:
                raise UnsupportedError(
                    "its compression method is not read. Zip it with Deflate"
                ) from error
            except (zipfile.BadZipFile, ValueError) as error:
                raise DamagedError(f"the zip member cannot be opened ({error})") from error
        return guarded(self, stream.read, stream.close, "zip member")


class Zip:
    descriptor = Descriptor(name="binoc.expand.zip", suffixes=(".zip",), data=True)

    def expand(self, node: Node, context: Context) -> Sequence[Item]:
        return arrange(_members(node.item, budget_for(node, context)))


def _members(archive: Item, budget: Budget) -> Iterator[tuple[str, Item]]:
    for number, info in enumerate(_opened(archive).infolist()):
        if info.flag_bits & _ENCRYPTED:
            raise UnsupportedError("the zip archive is encrypted")
        if not info.is_dir():
            budget.spend(info.file_size)
            yield _name(info).replace("\\", "/"), ZipMember(archive, budget, number, info)
    archive.cache.pop(Zip)  # thousands of archives may be listed before one member is read


def _name(info: zipfile.ZipInfo) -> str:
    """A member's name. Info-ZIP and macOS write UTF-8 without setting the flag that says so."""
    if info.flag_bits & _UTF8_NAME:
        return info.filename
    raw = info.orig_filename.encode("cp437")
    # Info-ZIP on Windows adds the name in UTF-8, after a checksum of the name that it replaces.
    start = b"\x01" + struct.pack("<I", zlib.crc32(raw))
    added = _extra_fields(info.extra).get(_UNICODE_PATH, b"")
    try:
        return (added.removeprefix(start) if added.startswith(start) else raw).decode()
    except UnicodeDecodeError:
        return info.filename


def _extra_fields(extra: bytes) -> dict[int, bytes]:
    fields = {}
    while len(extra) >= _FIELD_HEAD.size:
        kind, length = _FIELD_HEAD.unpack_from(extra)
        extra = extra[_FIELD_HEAD.size :]
        fields[kind], extra = extra[:length], extra[length:]
    return fields


def _opened(archive: Item) -> zipfile.ZipFile:
    if Zip not in archive.cache:
        try:
            archive.cache[Zip] = zipfile.ZipFile(archive.seekable())
        except NotImplementedError as error:
            raise UnsupportedError(f"it needs a newer zip reader ({error})") from error
        except (zipfile.BadZipFile, ValueError) as error:
            raise DamagedError("it is not a zip archive, or is cut short") from error
    opened: zipfile.ZipFile = archive.cache[Zip]
    return opened
