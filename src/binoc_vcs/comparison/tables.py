"""The table that a path belongs to in one snapshot, whether it is one file or many."""

from __future__ import annotations

from dataclasses import replace

from binoc_vcs.comparison.project import Project
from binoc_vcs.comparison.request import Comparison
from binoc_vcs.config.model import Config
from binoc_vcs.engine.browsing import WholeTrees
from binoc_vcs.frozen import frozen
from binoc_vcs.sdk import Context, Node
from binoc_vcs.sdk.data import TABLE, Table
from binoc_vcs.sources.snapshot import Snapshot


@frozen
class LocatedTable:
    node: Node
    """For a sharded table, its path is a wildcard, and its item's id stands for all its shards."""
    context: Context

    def read(self) -> Table | None:
        """None if the node is no table. Raises a `RuleError` if it cannot be read."""
        artifact = self.context.artifact(self.node, TABLE)
        return artifact.value if artifact else None


def table_at(
    project: Project, snapshot: Snapshot, path: str, config: Config | None = None
) -> LocatedTable | None:
    """Find a table by its logical path, or None if the snapshot has nothing there.

    A sharded table is found by its wildcard, by its folder, or by the path of any shard, even one
    that only another snapshot has. The snapshot's own config applies, unless one is given.
    """
    comparison = replace(Comparison.of(project, snapshot, snapshot, config), wanted=(path,))
    run = comparison.run
    trees = WholeTrees(run, snapshot.root, snapshot.root, comparison.stores)
    if (node := trees.locate("to", path)) is None:
        return None
    while node.item.kind == "file" and len(held := trees.contents(node) or ()) == 1:
        node = held[0]  # the content of a compressed file, or the only sheet of a workbook
    return LocatedTable(node, run)
