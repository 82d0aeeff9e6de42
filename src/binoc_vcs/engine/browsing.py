"""Both snapshots in full, for the few rules that must look at what did not change."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Protocol

from binoc_vcs.changeset import paths
from binoc_vcs.changeset.model import Side
from binoc_vcs.engine.run import RuleError, Run, contained
from binoc_vcs.engine.sidecars import joined
from binoc_vcs.sdk.items import Item
from binoc_vcs.sdk.rules import Gatherer
from binoc_vcs.sdk.values import Artifact, Node, Pair


class Store(Protocol):
    """Where a snapshot's folders and files come from. Its paths are names joined by slashes."""

    def listing(self, folder: str) -> Sequence[Item]: ...

    def data(self, files: Mapping[str, Item], *, fetch: bool) -> Mapping[str, Item]:
        """What to read in place of those files that only stand for their content."""


Stores = Mapping[Side, Store]


class WholeTrees:
    """Implements `Browser`. Without `stores`, the two items are all there is."""

    def __init__(self, run: Run, left: Item, right: Item, stores: Stores | None = None) -> None:
        self.run = run
        self._stores = stores
        self._roots = {"from": root_node(left, "from"), "to": root_node(right, "to")}
        self._parents: dict[Node, Node] = {}
        self._contents: dict[Node, Sequence[Node] | None] = {}
        self._found: dict[tuple[Side, str], Node] = {}

    @property
    def new_side_only(self) -> bool:
        return self.run.new_side_only

    def dataset(self, side: Side = "to") -> Any:
        return self.run.dataset(side)

    def options(self, rule: str) -> Mapping[str, Any]:
        return self.run.options(rule)

    def shows_values(self, pair: Pair) -> bool:
        return self.run.shows_values(pair)

    def artifact(self, node: Node, format: str) -> Artifact | None:
        return self.run.artifact(node, format)

    def expand(self, node: Node) -> Sequence[Item] | None:
        return self.run.expand(node)

    def root(self, side: Side) -> Node:
        return self._roots[side]

    def parent(self, node: Node) -> Node | None:
        return self._parents.get(node)

    def contents(self, node: Node) -> Sequence[Node] | None:
        if node not in self._contents:
            found = self._contents[node] = self._list(node)
            self._parents.update(dict.fromkeys(found or (), node))
            self._found.update(((child.side, child.path), child) for child in found or ())
        return self._contents[node]

    def with_data(self, nodes: Sequence[Node], *, fetch: bool = False) -> Sequence[Node]:
        ready: dict[Node, Node] = {}
        for side, store in (self._stores or {}).items():
            places = {self._place(node): node for node in nodes if node.side == side}
            files = {place: node.item for place, node in places.items() if place}
            for place, item in _data(store, files, fetch=fetch).items():
                node = places[place]
                ready[node] = replace(node, item=item, external=node.external or item.external)
                self._parents[ready[node]] = self._parents[node]
        return [ready.get(node, node) for node in nodes]

    def find(self, side: Side, path: str) -> Node | None:
        node: Node | None = self.root(side)
        for step in reversed([path, *paths.ancestors(path)]):
            if node and node.path != step:
                node = self._found.get((side, step)) if self.contents(node) else None
        return node

    def locate(self, side: Side, path: str) -> Node | None:
        """The set that a path belongs to, or else the node at that path, ready to be read."""
        for rule in self.run.rules.pair:
            if isinstance(rule, Gatherer):
                with contained(rule.descriptor.name, "pair"):
                    if whole := rule.enclosing(side, path, self):
                        return whole
        node = self.find(side, path)
        return node and self.with_data([node], fetch=True)[0]

    def _list(self, node: Node) -> Sequence[Node] | None:
        place = self._place(node) if node.item.kind == "folder" else None
        if node.item.kind == "file" and self.run.may_open(node):
            [node] = self.with_data([node], fetch=True)
        try:
            if self._stores is None or place is None:
                items = self.run.expand(node)
            else:
                with contained("folders", "expand", node.side):
                    items = self.run.sidecars.attach(self._stores[node.side].listing(place))
        except RuleError:
            return None
        return None if items is None else nodes_in(node, items)

    def _place(self, node: Node) -> str | None:
        """A node's path in its store. None if it lies inside a file."""
        chain = list(self._ancestry(node))
        if chain[-1].path or any(above.item.kind != "folder" for above in chain[1:]):
            return None
        return "/".join(step.item.name for step in reversed(chain[:-1]))

    def _ancestry(self, node: Node | None) -> Iterator[Node]:
        while node:
            yield node
            node = self._parents.get(node)


def _data(store: Store, files: Mapping[str, Item], *, fetch: bool) -> Mapping[str, Item]:
    """As `Store.data`, where a file's sidecars may only stand for their content too."""
    found = dict(store.data(files, fetch=fetch))
    for place, item in files.items():
        if item.sidecars or item.belongs_to:
            folder = place.removesuffix(item.name)
            data = store.data({folder + s.name: s for s in item.sidecars.values()}, fetch=fetch)
            ready = {end: data.get(folder + s.name, s) for end, s in item.sidecars.items()}
            found[place] = joined(found.get(place, item), ready, item.belongs_to)
    return found


def root_node(item: Item, side: Side) -> Node:
    path = "" if item.kind == "folder" else paths.child("", item.name)
    return Node(item, side, path, item.external)


def nodes_in(node: Node, items: Iterable[Item]) -> list[Node]:
    """Nodes for the items that a node holds, in the order of their names."""

    def child(item: Item) -> Node:
        path = paths.child(node.path, item.name, opened=node.item.kind != "folder")
        return Node(item, node.side, path, node.external or item.external)

    return list(map(child, sorted(items, key=lambda item: (item.name, item.kind))))
