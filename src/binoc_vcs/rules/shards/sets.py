"""A shard, and the item that stands for all the shards of a table."""

from __future__ import annotations

import copy
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from binoc_vcs.changeset import paths
from binoc_vcs.sdk import Context, Node, UnavailableError, UnsupportedError
from binoc_vcs.sdk.data import TABLE, Table, TablePart, shard_names
from binoc_vcs.sdk.data.shard_names import Keys
from binoc_vcs.sdk.items import IN_MEMORY

_PACKED = (*shard_names.COMPRESSIONS, ".parquet", ".pq", ".avro", ".xlsx", ".ods")
_EXPANSION = 5
"""About how many bytes of text one byte of a compressed format stands for."""
_OPENING = 16 << 10
"""Opening a file takes about as long as reading this many bytes of text."""


@dataclass(eq=False)
class Shard:
    """One file of a table."""

    file: Node
    place: str
    """Where it lies within the table, whatever its format. Rows that change place were re-dealt."""
    keys: Keys = ()
    twin: Shard | None = None
    """For an old shard, the new one that has the same content and keys."""
    streamed: bool = False
    _opened: list[Node] = field(default_factory=list)

    @property
    def name(self) -> str:
        """The file's name, after its partition folders if it has any."""
        return self.file.path[len(shard_names.partitioned(self.file.path)[0]) :]

    @property
    def weight(self) -> int:
        """What reading it costs, in bytes of text."""
        packed = self.file.item.name.lower().endswith(_PACKED)
        return _OPENING + (self.file.item.size() or 0) * (_EXPANSION if packed else 1)

    def table(self, context: Context) -> Table:
        artifact = context.artifact(self.inner(context), TABLE)
        if artifact is None:
            raise UnsupportedError(f"{self.name} is not one table")
        table: Table = artifact.value
        return table

    def is_table(self, context: Context) -> bool:
        """Raises if it cannot be read."""
        if self.file.item.kind == "sealed":
            raise UnavailableError("its content is withheld")
        return context.artifact(self.inner(context), TABLE) is not None

    def inner(self, context: Context) -> Node:
        """The file or, if it is compressed or a workbook, the one thing that it holds."""
        if not self._opened:
            node = self.file
            self._opened.append(node)
            while node.item.kind == "file" and len(held := context.expand(node) or ()) == 1:
                path = paths.child(node.path, held[0].name, opened=True)
                self._opened.append(node := replace(node, item=held[0], path=path))
            if self.streamed and node.item.kind == "file":
                self._opened.append(replace(node, item=copy.copy(node.item)))  # others may use it
                self._opened[-1].item.streamed = True
        return self._opened[-1]

    def release(self) -> None:
        while self._opened:
            self._opened.pop().item.release()


class ShardedTable(TablePart):
    """All the shards of one version of a table, in order."""

    def __init__(self, name: str, shards: Sequence[Shard]) -> None:
        super().__init__(name, shards[0].file.item)
        self.shards = shards
        ids = [(shard.keys, shard.file.item.id) for shard in shards]
        if all(id for _, id in ids):  # it proves two versions equal, and never different
            self.id = f"shards-{hashlib.sha256(ascii(ids).encode()).hexdigest()}:"

    def table(self, node: Node, context: Context) -> Table:
        from binoc_vcs.rules.shards.joining import join

        stream_if_large(self.shards)
        return join(self.shards, context).table

    def release(self) -> None:
        super().release()
        for shard in self.shards:
            shard.release()


def set_node(path: str, shards: Sequence[Shard]) -> Node:
    first = shards[0].file
    external = any(shard.file.external for shard in shards)
    return Node(ShardedTable(paths.name(path), shards), first.side, path, external, like=first)


def loose(files: Sequence[Node]) -> list[Shard]:
    """Tables that are taken together though no name says that they are shards."""
    return [Shard(file, file.path) for file in files]


def is_large(shards: Sequence[Shard]) -> bool:
    """Whether some shards are together too large to hold as Python objects."""
    return sum(shard.weight - _OPENING for shard in shards) > IN_MEMORY


def stream_if_large(shards: Sequence[Shard]) -> None:
    """Have each shard read as a large file is, however small it is itself."""
    if len(shards) > 1 and is_large(shards):
        for shard in shards:
            shard.streamed = True
