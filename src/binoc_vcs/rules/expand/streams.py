"""gzip, bz2 and xz streams, and tar archives, compressed or not."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from importlib import import_module
from typing import IO

from binoc_vcs.rules.expand.members import Budget, Member, arrange, budget_for, guarded
from binoc_vcs.sdk import (
    Blob,
    Context,
    DamagedError,
    Descriptor,
    Item,
    Node,
    UnsupportedError,
)

_MODULES = {b"\x1f\x8b": "gzip", b"BZh": "bz2", b"\xfd7zXZ": "lzma"}
_TARS = (".tar", ".tgz", ".tbz2", ".txz", ".tar.gz", ".tar.bz2", ".tar.xz")


class Decompressed(Member):
    def __init__(self, archive: Item, budget: Budget, module: str) -> None:
        super().__init__(archive, budget)
        self.module = module

    def open(self) -> IO[bytes]:
        raw = self.archive.open()
        stream = import_module(self.module).open(raw)

        def read(size: int) -> bytes:
            data: bytes = stream.read(size)
            self.budget.check(stream.tell(), "max_gzip_bytes")
            return data

        return guarded(self, read, raw.close, f"{self.module} stream")


class TarMember(Member):
    def __init__(self, archive: Item, budget: Budget, offset: int, length: int) -> None:
        super().__init__(archive, budget, length)
        self.span = offset, offset + length

    def open(self) -> IO[bytes]:
        stream, (start, end) = self.archive.local_path().open("rb"), self.span
        stream.seek(start)
        return guarded(
            self, lambda n: stream.read(min(n, end - stream.tell())), stream.close, "tar"
        )


class Compressed:
    descriptor = Descriptor(name="binoc.expand.gzip", suffixes=(".gz", ".bz2", ".xz"), data=True)

    def expand(self, node: Node, context: Context) -> Sequence[Item]:
        inner = _decompressed(node.item, budget_for(node, context))
        if inner is node.item:
            raise DamagedError("it is not a gzip, bz2 or xz stream")
        return arrange([(node.item.name.rpartition(".")[0], inner)])


class Tar:
    descriptor = Descriptor(name="binoc.expand.tar", suffixes=_TARS, data=True)

    def expand(self, node: Node, context: Context) -> Sequence[Item]:
        budget = budget_for(node, context)
        return arrange(_members(_decompressed(node.item, budget), budget))


def _decompressed(item: Item, budget: Budget) -> Item:
    with item.open() as stream:
        start = stream.read(8)
    module = next((name for magic, name in _MODULES.items() if start.startswith(magic)), None)
    return Decompressed(item, budget, module) if module else item


def _members(plain: Item, budget: Budget) -> Iterator[tuple[str, Item]]:
    import tarfile

    try:
        with (
            plain.local_path().open("rb") as stream,
            tarfile.open(fileobj=stream, mode="r:") as tar,
        ):
            seen: dict[str, tarfile.TarInfo] = {}
            for info in tar:
                data = seen[info.name] = seen[info.linkname] if info.islnk() else info
                if data.issparse():
                    raise UnsupportedError("it holds sparse files. Pack it without --sparse")
                if data.issym():
                    target = data.linkname.encode("utf-8", "surrogateescape")
                    yield info.name, Blob("", target, "symlink")
                elif data.isfile():
                    budget.spend(data.size)
                    yield info.name, TarMember(plain, budget, data.offset_data, data.size)
            # tarfile takes a bad or missing header for the end, which would hide later members.
            stream.seek(tar.offset)
            if stream.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
                raise tarfile.ReadError
    except (tarfile.TarError, KeyError) as error:
        raise DamagedError("it is not a tar archive, or is cut short") from error
