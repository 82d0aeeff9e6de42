"""What an image's path tells. A dataset has too many images to open them for this."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from binoc_vcs.changeset.model import DiffNode
from binoc_vcs.sdk import Artifact, Context, Descriptor, Hints, Link, Node, View

IMAGE = "binoc.image.v1"
"""The value is the item, which has not been opened."""
ITEM_TYPE = "image"
SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff"),
    *(".webp", ".avif", ".jp2", ".pbm", ".pgm", ".ppm"),
)
_DATA_FOLDER = re.compile(
    r"(^|[/>_ -])(data(sets?)?|raw|train(ing)?|val(id(ation)?)?|test|masks|scans)([\d_ -][^/]*)?/"
    r"|(^|[/>])images/[^/]+/"
)
_SITE_FOLDER = re.compile(
    r"(^|[/>])_?(docs?|assets|static|public|site|www|figures|screenshots|icons)/"
)


def is_image(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


class Images:
    """An image is a data file in a dataset's folders, and not in those of a manual or a site."""

    descriptor = Descriptor(name="binoc.parse.image", suffixes=SUFFIXES, formats=(IMAGE,))

    def parse(self, node: Node, context: Context) -> Artifact:
        path = node.path.lower()
        data = bool(_DATA_FOLDER.search(path)) and not _SITE_FOLDER.search(path)
        return Artifact(IMAGE, self.descriptor.name, node.item, data)


class SameStem:
    """An image that kept its folder and its name, but for the extension."""

    descriptor = Descriptor(name="binoc.pair.image", emits=("binoc.pair.image",), waits=True)

    def pair(self, view: View) -> Iterator[Link]:
        found: dict[tuple[Node, str], list[Node]] = defaultdict(list)
        for node in (*view.unpaired("from"), *view.unpaired("to")):
            if node.item.kind == "file" and is_image(node.item.name):
                parent = view.parent(node)
                if folders := parent and view.link(parent):
                    found[folders.right, node.item.name.rpartition(".")[0]].append(node)
        for nodes in found.values():
            if [node.side for node in nodes] == ["from", "to"]:
                yield Link(nodes[0], nodes[1], self.descriptor.name)


class UnopenedImages:
    """Calls an image that no writer explained, such as one that only moved, an image too."""

    descriptor = Descriptor(name="binoc.annotate.images")

    def annotate(self, node: DiffNode) -> Hints | None:
        unopened = node.item_type == "file" and is_image(node.path)
        return Hints(item_type=ITEM_TYPE) if unopened else None
