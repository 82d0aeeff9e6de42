"""Pair the roots, and the containers whose children are paired."""

from collections import Counter
from collections.abc import Iterator

from binoc_vcs.rules.pair.exact import link
from binoc_vcs.sdk import Descriptor, Link, Node, View, words

RESHAPED = "container_representation_change"


class Root:
    descriptor = Descriptor(name="binoc.pair.root", emits=("binoc.pair.root",))

    def pair(self, view: View) -> Iterator[Link]:
        if not view.turn:
            yield link(view.root("from"), view.root("to"), self.descriptor.name)


class ContainerFromChildren:
    """Two containers are one if at least half the children of each went from one to the other."""

    descriptor = Descriptor(
        name="binoc.pair.container_from_children",
        emits=("binoc.pair.container_from_children",),
        waits=True,
    )

    def pair(self, view: View) -> Iterator[Link]:
        votes = Counter[tuple[Node, Node]]()
        for found in view.links():
            old, new = view.parent(found.left), view.parent(found.right)
            moved = found.action in (None, RESHAPED)  # not copied, split or declared
            if old and new and moved and not (view.link(old) or view.link(new)):
                votes[old, new] += 1
        for (old, new), count in votes.most_common():
            if 2 * count >= max(len(view.children(node) or ()) for node in (old, new)):
                if _sort(old) == _sort(new):
                    yield Link(old, new, self.descriptor.name)
                else:
                    tags = words.tags("container-reshape", "serialization-change")
                    yield Link(old, new, self.descriptor.name, action=RESHAPED, tags=tags)


def _sort(container: Node) -> str:
    item = container.item
    return "folder" if item.kind == "folder" else item.name.lower().rpartition(".")[2]
