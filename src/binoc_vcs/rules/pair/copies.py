"""A new file with the content of one that stays."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from heapq import heappop, heappush

from binoc_vcs.changeset import paths
from binoc_vcs.rules.pair.exact import ByHash, is_evidence
from binoc_vcs.rules.pair.twins import Index
from binoc_vcs.sdk import Descriptor, Link, Node, View
from binoc_vcs.sdk.sameness import same_content

_SEARCHED = 2000
"""So many files of unchanged folders are searched for a source, which takes no felt time."""
_SEARCHED_PER_FILE = 200
"""So many more are for each new file. Explaining one takes about as long as listing them."""
_LISTING = 20
"""Opening a folder takes as long as listing this many files."""


class Copies:
    descriptor = Descriptor(
        name="binoc.pair.copy", emits=("binoc.pair.copy",), waits=True, sees_beneath_settled=True
    )

    def pair(self, view: View) -> Iterator[Link]:
        came = [node for node in view.unpaired("to") if node.item.kind == "file"]
        if view.turn or not came:
            return
        near = Index(_in_changed_folders(view), across_stores=True)
        yield from self._links(((node, near.twins(node.item)) for node in came), view)
        if rest := [node for node in came if not view.link(node)]:
            far = Index(_in_unchanged_folders(rest, view), across_stores=False)
            yield from self._links(((node, far.rare_twins(node.item)) for node in rest), view)

    def _links(self, found: Iterable[tuple[Node, Sequence[Node]]], view: View) -> Iterator[Link]:
        for target, twins in found:
            ordered = sorted(twins, key=lambda twin: twin.path)
            origin = next((twin for twin in ordered if _stays(twin, target, view)), None)
            if origin and is_evidence(target, view):
                copy = Link(origin, target, self.descriptor.name, identical=True, settled=True)
                yield replace(copy, action="copy", shared=True)


def _stays(origin: Node, target: Node, view: View) -> bool:
    """A file outside the paths that were asked for may have moved, and not been copied."""
    chain = (origin, *_ancestors(origin, view))
    if view.link(origin) or any((link := view.link(n)) and _moved(link) for n in chain):
        return True
    now = view.find("to", origin.path) if origin.path != target.path else None
    return now is not None and same_content(origin.item, now.item)


def _in_changed_folders(view: View) -> Iterator[Node]:
    """The old files that are paired or lie beside one that changed, and those of moved folders."""
    look_inside = view.dataset().correspondence.expand_renamed_unchanged_collections
    for link in view.links():
        nodes: Iterable[Node] = [link.left]
        if link.settled and link.evidence == ByHash.descriptor.name and look_inside:
            nodes = _beneath(link.left, view)
        elif not link.settled and link.left.item.kind == "folder":
            nodes = view.contents(link.left) or ()
        yield from (node for node in nodes if node.item.kind == "file")


def _in_unchanged_folders(came: Sequence[Node], view: View) -> Iterator[Node]:
    """Their files, nearest to the new files first. None is read.

    The search ends after a number of files that grows with the change, and not with the dataset.
    """
    left = _SEARCHED + _SEARCHED_PER_FILE * len(came)
    near = {path for node in came for path in paths.ancestors(node.path)}
    waiting = [(0, "", view.root("from"))] if view.root("from").item.kind == "folder" else []
    while waiting and left > 0:
        distance, _, folder = heappop(waiting)
        link = view.link(folder)
        changed = link and not link.settled
        if (link and _moved(link)) or (not changed and (folder.item.file_count or 0) > left):
            continue
        children = view.contents(folder) or ()
        if not changed:
            left -= _LISTING + len(children)
            yield from (child for child in children if child.item.kind == "file")
        for child in children:
            if child.item.kind == "folder":
                heappush(waiting, (distance - (child.path in near), child.path, child))


def _moved(link: Link) -> bool:
    return link.left.path != link.right.path and not link.shared


def _ancestors(node: Node, view: View) -> Iterator[Node]:
    while above := view.parent(node):
        yield (node := above)


def _beneath(node: Node, view: View) -> Iterator[Node]:
    yield node
    inner = view.contents(node) if node.item.kind == "folder" else view.children(node)
    for child in inner or ():
        yield from _beneath(child, view)
