"""gzip, bz2, xz and zstd streams, and tar archives, compressed or not."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator, Sequence
from importlib import import_module
from typing import IO, Any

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

# pzstd starts with a frame that readers skip.
_SIGNATURES = {
    "gzip": rb"\x1f\x8b",
    "bz2": rb"BZh",
    "lzma": rb"\xfd7zXZ",
    "zstd": rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",
}
_STREAMS = (".gz", ".bz2", ".xz", ".zst")
_TARS = (".tar", ".tgz", ".tbz2", ".txz", ".tzst", *(f".tar{suffix}" for suffix in _STREAMS))
_ZSTD_WINDOW_BITS = 31
"""Large dumps are packed with `zstd --long=31`, which the library refuses by default."""


class Decompressed(Member):
    def __init__(self, archive: Item, budget: Budget, codec: str) -> None:
        super().__init__(archive, budget)
        self.codec = codec

    def open(self) -> IO[bytes]:
        if inflated := self._open_copy():
            return inflated
        raw = self.archive.open()
        stream = _zstd(raw) if self.codec == "zstd" else import_module(self.codec).open(raw)

        def read(size: int) -> bytes:
            try:
                data: bytes = stream.read(size)
            except Exception as error:
                if "Dictionary mismatch" in str(error):
                    raise UnsupportedError("the zstd stream needs a dictionary") from error
                raise
            self.budget.check(stream.tell(), "max_gzip_bytes")
            return data

        return guarded(self, read, raw.close, f"{self.codec} stream")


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
    descriptor = Descriptor(name="binoc.expand.gzip", suffixes=_STREAMS, data=True)

    def expand(self, node: Node, context: Context) -> Sequence[Item]:
        inner = _decompressed(node.item, budget_for(node, context))
        if inner is node.item:
            raise DamagedError("it is not a gzip, bz2, xz or zstd stream")
        return arrange([(node.item.name.rpartition(".")[0], inner)])


class Tar:
    descriptor = Descriptor(name="binoc.expand.tar", suffixes=_TARS, data=True)

    def expand(self, node: Node, context: Context) -> Sequence[Item]:
        budget = budget_for(node, context)
        return arrange(_members(_decompressed(node.item, budget), budget))


def _decompressed(item: Item, budget: Budget) -> Item:
    with item.open() as stream:
        start = stream.read(8)
    codec = next((name for name, magic in _SIGNATURES.items() if re.match(magic, start)), None)
    return Decompressed(item, budget, codec) if codec else item


def _zstd(raw: IO[bytes]) -> Any:
    zstd = import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
    return zstd.open(raw, options={zstd.DecompressionParameter.window_log_max: _ZSTD_WINDOW_BITS})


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
