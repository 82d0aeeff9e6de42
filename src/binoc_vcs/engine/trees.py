"""Two lazily expanded side trees and the links between them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from binoc_vcs.changeset import paths
from binoc_vcs.changeset.model import Diagnostic, Side
from binoc_vcs.engine.run import RuleError, Run
from binoc_vcs.sdk.items import Item, same_id
from binoc_vcs.sdk.values import Artifact, Link, Node, Pair


class Trees:
    """Implements `View`."""

    def __init__(self, run: Run, left: Item, right: Item) -> None:
        self.run = run
        self.turn = 0
        self.sees_beneath_settled = False
        self.failures: dict[Node, RuleError] = {}
        self.reports: list[tuple[Diagnostic, list[Node], frozenset[str]]] = []
        self._roots = {"from": root_node(left, "from"), "to": root_node(right, "to")}
        self._unpaired = {side: {root: None} for side, root in self._roots.items()}
        self._waiting = list(self._roots.values())
        self._parents: dict[Node, Node] = {}
        self._children: dict[Node, Sequence[Node] | None] = {}
        self._links: dict[Node, Link] = {}
        self._same: dict[Node, list[Item]] = defaultdict(list)
        self._holds_links: set[Node] = set()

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

    def root(self, side: Side) -> Node:
        return self._roots[side]

    def unpaired(self, side: Side) -> Sequence[Node]:
        return list(self._unpaired[side])

    def links(self) -> Sequence[Link]:
        return [link for node, link in self._links.items() if node is link.right]

    def link(self, node: Node) -> Link | None:
        return self._links.get(node)

    def parent(self, node: Node) -> Node | None:
        return self._parents.get(node)

    def children(self, node: Node) -> Sequence[Node] | None:
        closed = any(self._closed(above) for above in self._ancestry(node))
        if closed and not self.sees_beneath_settled:
            return None
        if node not in self._children:
            found = self._children[node] = self._expand(node)
            self._parents.update(dict.fromkeys(found or (), node))
            if not closed:
                self._unpaired[node.side].update(dict.fromkeys(found or ()))
                self._waiting += found or ()
        if self.sees_beneath_settled and (same := self._same.get(node)):
            return [*(self._children[node] or ()), *_nodes(node, same)]
        return self._children[node]

    def report(self, diagnostic: Diagnostic, nodes: Iterable[Node], tags: Iterable[str]) -> None:
        self.reports.append((diagnostic, list(nodes), frozenset(tags)))

    def add(self, link: Link) -> bool:
        """Take a proposed link, unless one of its nodes is spoken for."""
        exclusive = [link.right, *link.merged, *([] if link.shared else [link.left])]
        if any(node not in self._unpaired[node.side] for node in exclusive):
            return False
        if link.settled and self._holds_links.intersection(exclusive):
            return False  # settling would hide a link made beneath it
        for node in (link.left, link.right, *link.merged):
            self._links.setdefault(node, link)
            self._unpaired[node.side].pop(node, None)
            self._holds_links.update(self._ancestry(self.parent(node)))
        if link.settled:
            for node in exclusive:
                self._withdraw(node)
        return True

    def expand_waiting(self) -> bool:
        """Expand one more level of both trees. False if that found nothing."""
        waiting, self._waiting = self._waiting, []
        for node in waiting:
            if not self._closed(node):
                self.children(node)
        for node in waiting:
            # If only one side opened, its children are not additions or removals.
            if (link := self.link(node)) and node is link.right and not self.opened(link):
                self._withdraw(link.left)
                self._withdraw(link.right)
        return bool(self._waiting)

    def opened(self, link: Link) -> bool:
        """Whether a link is explained through the children of both its nodes."""
        both = (link.left, link.right)
        return not link.settled and all(self._children.get(n) is not None for n in both)

    def known_children(self, node: Node) -> Sequence[Node] | None:
        return self._children.get(node)

    def _closed(self, node: Node) -> bool:
        link = self._links.get(node)
        return link is not None and link.settled

    def _ancestry(self, node: Node | None) -> Iterator[Node]:
        while node:
            yield node
            node = self._parents.get(node)

    def _withdraw(self, node: Node) -> None:
        for child in self._children.get(node) or ():
            self._unpaired[child.side].pop(child, None)
            self._withdraw(child)

    def _expand(self, node: Node) -> Sequence[Node] | None:
        try:
            items = self.run.expand(node)
        except RuleError as error:
            self.failures[node] = error
            return None
        if items is None:
            return None
        # What a linked folder holds under the same name and id is settled without a link.
        theirs, differing = self._counterparts(node), list[Item]()
        for item in items:
            other = theirs.get(item.name)
            (self._same[node] if other and same_id(item, other) else differing).append(item)
        return _nodes(node, differing)

    def _counterparts(self, node: Node) -> Mapping[str, Item]:
        link = self.link(node)
        other = link and (link.left if node is link.right else link.right)
        # If the other side is already expanded in full, this one must be too.
        expanded = other in self._children and other not in self._same
        if not other or expanded or {node.item.kind, other.item.kind} != {"folder"}:
            return {}
        try:
            return {item.name: item for item in self.run.expand(other) or ()}
        except RuleError:
            return {}


def child_nodes(run: Run, node: Node) -> Sequence[Node] | None:
    items = run.expand(node)
    return None if items is None else _nodes(node, items)


def _nodes(node: Node, items: Iterable[Item]) -> list[Node]:
    def child(item: Item) -> Node:
        path = paths.child(node.path, item.name, opened=node.item.kind != "folder")
        return Node(item, node.side, path, node.external or item.external)

    return list(map(child, sorted(items, key=lambda item: (item.name, item.kind))))


def descend(run: Run, root: Item, side: Side, path: str) -> Node | None:
    """Open only the chain of items that leads to `path`."""
    candidates: Sequence[Node] = [root_node(root, side)]
    while chain := [node for node in candidates if paths.contains(node.path, path)]:
        if chain[0].path == path:
            return chain[0]
        candidates = child_nodes(run, chain[0]) or ()
    return None


def root_node(item: Item, side: Side) -> Node:
    path = "" if item.kind == "folder" else paths.child("", item.name)
    return Node(item, side, path, item.external)
