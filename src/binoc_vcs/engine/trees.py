"""Two lazily expanded side trees and the links between them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from binoc_vcs.changeset import paths
from binoc_vcs.changeset.model import Diagnostic, Side
from binoc_vcs.engine.browsing import Stores, WholeTrees, nodes_in
from binoc_vcs.engine.browsing import root_node as root_node
from binoc_vcs.engine.run import RuleError, Run
from binoc_vcs.sdk.items import Item
from binoc_vcs.sdk.sameness import same_id
from binoc_vcs.sdk.values import Link, Node


class Trees(WholeTrees):
    """Implements `View`."""

    def __init__(self, run: Run, left: Item, right: Item, stores: Stores | None = None) -> None:
        super().__init__(run, left, right, stores)
        self.turn = 0
        self.sees_beneath_settled = False
        self.failures: dict[Node, RuleError] = {}
        self.reports: list[tuple[Diagnostic, list[Node], frozenset[str]]] = []
        self.sets: dict[Node, Node] = {}
        """For each node that was gathered, the node of its set."""
        self._unpaired = {side: {root: None} for side, root in self._roots.items()}
        self._waiting = list(self._roots.values())
        self._children: dict[Node, Sequence[Node] | None] = {}
        self._links: dict[Node, Link] = {}
        self._same: dict[Node, list[Item]] = defaultdict(list)
        self._holds_links: set[Node] = set()

    def unpaired(self, side: Side) -> Sequence[Node]:
        return list(self._unpaired[side])

    def links(self) -> Sequence[Link]:
        return [link for node, link in self._links.items() if node is link.right]

    def link(self, node: Node) -> Link | None:
        return self._links.get(node)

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
            return [*(self._children[node] or ()), *nodes_in(node, same)]
        return self._children[node]

    def gather(self, whole: Node, files: Iterable[Node]) -> None:
        self._unpaired[whole.side][whole] = self._children[whole] = None
        for node in files:
            self.sets[node] = whole
            self._unpaired[node.side].pop(node, None)
            if node.item.kind != "folder":  # what a compressed file holds goes with it
                self.gather(whole, self._children.get(node) or ())

    def is_gathered(self, node: Node) -> bool:
        return node in self.sets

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

    def count_files(self, node: Node) -> int:
        """The visible files directly in a container that was expanded, changed or not."""
        items = [*(child.item for child in self._children[node] or ()), *self._same.get(node, ())]
        return sum(item.kind != "folder" and not item.name.startswith(".") for item in items)

    def _list(self, node: Node) -> Sequence[Node] | None:
        """The children that are being compared keep their nodes."""
        known = self._children.get(node)
        if known is not None and node.item.kind != "folder":
            return known
        every = super()._list(node)
        by_path = {child.path: child for child in (*(every or ()), *(known or ()))}
        return every if every is None or not known else list(by_path.values())

    def _closed(self, node: Node) -> bool:
        link = self._links.get(node)
        return link is not None and link.settled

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
        return nodes_in(node, differing)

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
    return None if items is None else nodes_in(node, items)


def descend(run: Run, root: Item, side: Side, path: str) -> Node | None:
    """Open only the chain of items that leads to `path`."""
    candidates: Sequence[Node] = [root_node(root, side)]
    while chain := [node for node in candidates if paths.contains(node.path, path)]:
        if chain[0].path == path:
            return chain[0]
        candidates = child_nodes(run, chain[0]) or ()
    return None
