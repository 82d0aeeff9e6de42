"""Find the items behind the nodes of a changeset again."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property

from binoc_vcs.changeset import paths
from binoc_vcs.changeset.model import DiffNode, Side
from binoc_vcs.engine.browsing import Stores
from binoc_vcs.engine.pairing import Correspondence, correspondences, pair_up
from binoc_vcs.engine.run import Run
from binoc_vcs.engine.trees import Trees, child_nodes, root_node
from binoc_vcs.errors import BinocError
from binoc_vcs.sdk.items import Item
from binoc_vcs.sdk.values import Node, Pair


class Reopened:
    """Two snapshots, of which each folder and file is opened at most once."""

    def __init__(self, run: Run, left: Item, right: Item, stores: Stores | None = None) -> None:
        self.run = run
        self._stores = stores
        self._items = run.sidecars.attach_from_disk(left, right)
        self._roots = {
            "from": root_node(self._items[0], "from"),
            "to": root_node(self._items[1], "to"),
        }
        self._children: dict[Node, Mapping[str, Node]] = {}

    @cached_property
    def correspondences(self) -> list[Correspondence]:
        """All the items, paired anew."""
        trees = Trees(self.run, self._items[0], self._items[1], self._stores)
        pair_up(trees)
        return correspondences(trees)

    def pair(self, node: DiffNode) -> Pair:
        """No one chain of items leads to several files, so for those the files are paired again."""
        merged = sum(source.side == "from" for source in node.sources) > 1
        if node.in_set or node.is_set or merged:
            removed = node.action == "remove"
            for found in self.correspondences:
                if found.pair.path == node.path and (found.action == "remove") == removed:
                    return found.pair
        return Pair(node.path, self._version("from", node), self._version("to", node))

    def _version(self, side: Side, node: DiffNode) -> Node | None:
        if node.action == ("add" if side == "from" else "remove"):
            return None
        path = next((source.path for source in node.sources if source.side == side), node.path)
        found = self._find(side, path)
        if found is None:
            version = "old" if side == "from" else "new"
            raise BinocError(
                f"The {version} snapshot has no {path}. Is it the one that was compared?"
            )
        return found

    def _find(self, side: Side, path: str) -> Node | None:
        """Open only the chain of items that leads to `path`."""
        if path == self._roots[side].path:
            return self._roots[side]
        parent = self._find(side, paths.parent(path)) if path else None
        if parent is None:
            return None
        if parent not in self._children:
            children = child_nodes(self.run, parent) or ()
            self._children[parent] = {child.path: child for child in reversed(children)}
        return self._children[parent].get(path)
