"""Pairs that need no judgement: equal names and equal content."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

from binoc_vcs.rules.images.names import is_image
from binoc_vcs.rules.pair.reading import has_rows, or_none
from binoc_vcs.sdk import Descriptor, Item, Link, Node, View
from binoc_vcs.sdk.items import digest, listing
from binoc_vcs.sdk.sameness import same_content, scheme, unchanged

_HEADER_SIZE = 4096
"""A larger file is surely more than a header."""


def link(left: Node, right: Node, evidence: str) -> Link:
    """A link that is settled if nothing differs."""
    identical = left.item.kind != "part" and same_content(left.item, right.item)
    return Link(left, right, evidence, identical, identical and unchanged(left.item, right.item))


class ByHash:
    """Equal content at a new place. A name that lives on is left to `ByName`."""

    descriptor = Descriptor(name="binoc.pair.hash", emits=("binoc.pair.hash",))

    def pair(self, view: View) -> Iterator[Link]:
        old, new = view.unpaired("from"), view.unpaired("to")
        staying = {node.path for node in old} & {node.path for node in new}
        gone, came = (
            [n for n in side if n.path not in staying and _free(n, view)] for side in (old, new)
        )
        for sources, targets in _twins(gone, came, view):
            by_name = {node.item.name: node for node in reversed(sources)}
            for target in targets:
                if source := by_name.pop(target.item.name, None):
                    yield link(source, target, self.descriptor.name)
            free = ([node for node in side if not view.link(node)] for side in (sources, targets))
            for source, target in zip(*free, strict=False):
                yield link(source, target, self.descriptor.name)


class ByName:
    descriptor = Descriptor(name="binoc.pair.name", emits=("binoc.pair.name",))

    def pair(self, view: View) -> Iterator[Link]:
        sources = {}
        for node in view.unpaired("from"):
            if parent := view.parent(node):
                sources[parent, node.item.kind == "folder", node.item.name] = node
                if _sole_member(node, parent):
                    sources[parent, False, ""] = node
        for target in view.unpaired("to"):
            if (parent := view.parent(target)) and (above := view.link(parent)):
                source = sources.get((above.left, target.item.kind == "folder", target.item.name))
                if not source and _sole_member(target, parent):
                    source = sources.get((above.left, False, ""))
                if source:
                    yield link(source, target, self.descriptor.name)


def _sole_member(node: Node, parent: Node) -> bool:
    """The one member of a gzip stream is named after the stream, and is renamed with it."""
    return parent.item.kind == "file" and parent.item.name.rpartition(".")[0] == node.item.name


def _free(node: Node, view: View) -> bool:
    return view.parent(node) is not None and node.item.kind != "part"


def _twins(
    old: Sequence[Node], new: Sequence[Node], view: View
) -> Iterator[tuple[list[Node], list[Node]]]:
    """Groups of nodes with one content. Content is hashed only where ids cannot tell."""
    if not (old and new):
        return
    alike = [(old, new)] if _comparable([*old, *new]) else _grouped(old, new, _outline)
    groups = [group for a, b in alike for group in _grouped(a, b, _content([*a, *b]))]
    for sources, targets in groups:
        if is_evidence(targets[0], view):
            yield sources, targets


def _comparable(nodes: Iterable[Node]) -> bool:
    schemes = {scheme(node.item) for node in nodes}
    return len(schemes) == 1 and None not in schemes


def _content(nodes: Iterable[Node]) -> Callable[[Item], Hashable]:
    if _comparable(nodes):
        return lambda item: (item.kind, item.id)
    return lambda item: or_none(lambda: digest(item)) or item.id


def _outline(item: Item) -> Hashable:
    """Something cheap that equal items share."""
    if item.kind == "folder":
        return or_none(lambda: frozenset(listing(item))) or item.id
    return item.kind, item.size()


def _grouped(
    old: Sequence[Node], new: Sequence[Node], key: Callable[[Item], Hashable]
) -> list[tuple[list[Node], list[Node]]]:
    groups: dict[Hashable, tuple[list[Node], list[Node]]] = defaultdict(lambda: ([], []))
    for side, nodes in enumerate((old, new)):
        for node in nodes:
            groups[key(node.item)][side].append(node)
    return [group for value, group in groups.items() if value is not None and all(group)]


def is_evidence(node: Node, view: View) -> bool:
    """Empty files are all alike, and so are tables that have only a header."""
    if node.item.kind == "folder":
        return or_none(lambda: _has_bytes(node.item)) is not False
    size = node.item.size()
    if size is None or size > _HEADER_SIZE:
        return True
    if is_image(node.item.name):
        return size > 0
    one_line = or_none(lambda: b"\n" not in node.item.read().strip())
    return size > 0 and not (one_line and has_rows(node, view) is False)


def _has_bytes(item: Item) -> bool:
    if item.kind == "folder":
        return any(map(_has_bytes, listing(item).values()))
    return item.size() != 0
